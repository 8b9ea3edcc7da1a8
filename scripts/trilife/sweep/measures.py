"""Measures: the functions through which an expression reads one point's results."""

import csv
import functools
import hashlib
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from trilife.results import SUMMARY_KEYS
from trilife.sweep.waves import Waves

# A function name followed by its arguments.
Measure = tuple[str, ...]

# Keys of a frame in stats.json that are columns of every table.
FRAME_COLUMNS = (*SUMMARY_KEYS, "estimated_power_w", "limit")
# Table columns that the resolver derives from a point's config, without a simulation.
ESTIMATE_COLUMNS = ("estimated_area_mm2", "estimated_static_power_w")
# Table columns that exist only after a point has run.
RESULT_COLUMNS = (*FRAME_COLUMNS, "dram_bytes", "picture", "warnings", "status", "pareto", "folder", "error")


@functools.cache
def compile_unit_pattern(name: str) -> re.Pattern[str]:
    """Compiles a pattern that matches a suffix of a module path.

    Instance numbers are optional and `*` matches any text, so `sm.l1` matches gpu.gpc0.sm3.l1.
    """
    parts = [re.escape(part) + ("" if part[-1:].isdigit() else r"\d*") for part in name.split(".")]
    return re.compile(r"(.*\.)?" + r"\.".join(parts).replace(r"\*", ".*") if name else ".*")


class PointResult:
    """The results of the last frame of the run in `directory`."""

    def __init__(self, directory: Path):
        self._directory = directory
        self._stats = json.loads((directory / "stats.json").read_bytes().decode(errors="replace"))
        self._frame = self._stats["frames"][-1]
        self.warnings: list[str] = self._stats.get("warnings", [])

    def get_summary(self) -> dict[str, Any]:
        return {name: self._frame[name] for name in FRAME_COLUMNS} | {
            "dram_bytes": self._frame["dram_read_bytes"] + self._frame["dram_write_bytes"],
            "picture": self._hash_results(),
            "warnings": "; ".join(self.warnings),
        }

    def _hash_results(self) -> str:
        """Returns a digest of the image and of the output buffers; a scene may have either or both."""
        digest = hashlib.sha256()
        for path in (*self._directory.glob("frame.png"), *sorted(self._directory.glob("*.bin"))):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]

    def get_counter_values(self, name: str) -> list[float]:
        """Returns the value of the counter `name` for each matching unit."""
        unit, _, counter = name.rpartition(".")
        matches_counter = re.compile(re.escape(counter).replace(r"\*", ".*")).fullmatch
        unit_values = []
        for module, counters in self._frame["units"].items():
            if compile_unit_pattern(unit).fullmatch(module):
                values = [value for key, value in counters.items() if matches_counter(key)]
                unit_values += [sum(values)] if values else []
        return unit_values

    def get_busy_fraction(self, unit: str) -> float:
        busy, starved, blocked = (
            sum(self.get_counter_values(f"{unit}.{state}_cycles")) for state in ("busy", "starved", "blocked")
        )
        return busy / (busy + starved + blocked or math.nan)

    def get_query_result(self, name: str) -> float:
        return float(self._stats["queries"].get(name, math.nan))

    def has_stat(self, path: str) -> bool:
        """Returns True if `path` names a scalar. Any index is accepted, because list sizes depend on the
        scene.
        """
        value = self._frame
        for component in path.split("."):
            if isinstance(value, list) and re.fullmatch(r"-?\d+", component):
                value = value[0] if value else None
            elif isinstance(value, dict) and component in value:
                value = value[component]
            else:
                return False
        return not isinstance(value, dict | list)

    def get_stat(self, path: str) -> Any:
        value = self._frame
        try:
            for component in path.split("."):
                value = value[int(component) if isinstance(value, list) else component]
        except (LookupError, TypeError, ValueError):
            return math.nan
        return math.nan if isinstance(value, dict | list) else value

    def get_heat_map_value(self, kind: str, column: str) -> float:
        path = self._directory / "heat-maps.csv"
        rows = csv.DictReader(path.read_text().splitlines() if path.exists() else [])
        return float(next((row.get(column, "nan") for row in rows if row.pop("kind") == kind), "nan"))

    def get_signal_peak(self, signal: str) -> float:
        if not (path := self._directory / "waves.vcd").exists():
            return math.nan
        signals = Waves(path, compile_unit_pattern(signal).fullmatch).signals.values()
        return max(
            (value for changes in signals for _, value in changes if isinstance(value, int)), default=math.nan
        )

    def get_overlap_fraction(self, first_signal: str, second_signal: str) -> float:
        """Returns the fraction of time in which both signals are non-zero, averaged over the units."""
        if not (path := self._directory / "waves.vcd").exists():
            return math.nan
        waves = Waves(path, lambda name: name.endswith((first_signal, second_signal)))
        units = [
            waves.get_intervals(*signals)
            for _, *signals in waves.find_signal_pairs(first_signal, second_signal)
        ]
        overlap_time = sum(duration for spans in units for _, duration, *values in spans if all(values))
        return overlap_time / (len(units) * waves.end_time or math.nan)


def make_counter_reducer(reduce: Callable[[list[float]], float]) -> Callable[[PointResult, str], float]:
    return lambda result, name: reduce(counts) if (counts := result.get_counter_values(name)) else math.nan


# Maps each measure to its argument count and implementation, which returns NaN for a missing value.
MEASURES: dict[str, tuple[int, Callable[..., Any]]] = {
    "count": (1, make_counter_reducer(sum)),
    "most": (1, make_counter_reducer(max)),
    "least": (1, make_counter_reducer(min)),
    "units": (1, make_counter_reducer(lambda counts: sum(count > 0 for count in counts))),
    "busy": (1, PointResult.get_busy_fraction),
    "query": (1, PointResult.get_query_result),
    "stat": (1, PointResult.get_stat),
    "heat": (2, PointResult.get_heat_map_value),
    "peak": (1, PointResult.get_signal_peak),
    "together": (2, PointResult.get_overlap_fraction),
}
