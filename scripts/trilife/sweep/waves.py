"""Reads signals from a run's waves.vcd."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

# The (time, value) changes of a signal. A value with unknown bits is read as 0.
Signal = list[tuple[int, int | str]]


class Waves:
    """The signals whose dotted names `name_filter` accepts. Times are in the file's time unit."""

    def __init__(self, path: Path, name_filter: Callable[[str], object]):
        self.signals: dict[str, Signal] = {}
        self.end_time = 0
        signals_by_code: dict[str, Signal] = {}
        scopes: list[str] = []
        with path.open(errors="replace") as file:
            tokens = (token for line in file for token in line.split())
            for token in itertools.takewhile(lambda token: token != "$enddefinitions", tokens):
                body = list(itertools.takewhile(lambda token: token != "$end", tokens))
                if token == "$scope":
                    scopes.append(body[1])
                elif token == "$upscope":
                    scopes.pop()
                elif token == "$var" and name_filter(name := ".".join([*scopes, body[3]])):
                    self.signals[name] = signals_by_code.setdefault(body[2], [])
            for token in tokens:
                if token[0] == "#":
                    self.end_time = int(token[1:])
                elif token[0] != "$":
                    text, code = (token[1:], next(tokens)) if token[0] in "bsr" else (token[0], token[1:])
                    if code in signals_by_code:
                        number = 0 if text.strip("01") else int(text or "0", 2)
                        signals_by_code[code].append((self.end_time, text if token[0] in "sr" else number))

    def get_intervals(self, first: str, second: str) -> Iterator[tuple[int, int, int | str, int | str]]:
        """Yields (start, duration, first value, second value) for each interval without a change."""
        changes = [
            (time, i, value) for i, name in enumerate((first, second)) for time, value in self.signals[name]
        ]
        changes.sort(key=lambda change: change[0])
        values: list[int | str] = [0, 0]
        for (time, signal_index, value), (next_time, _, _) in itertools.pairwise(
            [*changes, (self.end_time, 0, 0)]
        ):
            values[signal_index] = value
            if next_time > time:
                yield time, next_time - time, values[0], values[1]

    def find_signal_pairs(self, first: str, second: str) -> Iterator[tuple[str, str, str]]:
        """Yields the name of each unit that has both signals, followed by the signals' full names."""
        for name in self.signals:
            unit, _, signal = name.rpartition(".")
            if signal == first and f"{unit}.{second}" in self.signals:
                yield unit, name, f"{unit}.{second}"
