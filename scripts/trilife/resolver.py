"""Parses YAML, numbers and configs through the simulator, so that all commands interpret them identically."""

import difflib
import functools
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from trilife.errors import InputError
from trilife.installation import get_program_path

Value = bool | int | float | str


def normalize_name(name: str) -> str:
    return name.lower().replace("-", "_")


def find_nearest_name(name: str, names: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(name[:200], list(names), 1, 0)), "")


class Resolver:
    """Client of the `trilife resolve` subprocess. An error response raises InputError."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self._server = subprocess.Popen(
            [get_program_path(), "resolve"],
            stdin=pipe,
            stdout=pipe,
            encoding="utf-8",
            errors="surrogateescape",
        )
        self.defaults: dict[str, str] = self.send_request(defaults=True)["defaults"]
        self.parse_value = functools.cache(self._parse_value)

    def __enter__(self) -> "Resolver":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._server:
            self._server.kill()

    def send_request(self, **request: object) -> dict[str, Any]:
        assert self._server.stdin and self._server.stdout
        print(json.dumps(request, ensure_ascii=False), file=self._server.stdin, flush=True)
        if not (line := self._server.stdout.readline()):
            raise OSError("`trilife resolve` exited unexpectedly")
        response: dict[str, Any] = json.loads(line)
        if "error" in response:
            raise InputError(response["error"])
        return response

    def load_yaml(self, path: Path) -> "Node":
        return Node(self, str(path), *self.send_request(file=str(path))["tree"])

    def parse_yaml(self, text: str, name: str) -> "Node":
        return Node(self, name, *self.send_request(yaml=text, name=name)["tree"])

    def parse_number(self, text: str, key: str = "") -> int | float:
        """Parses `text` as a number in the unit of the parameter `key`."""
        number = float(self.send_request(number=text, key=key)["number"])
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _parse_value(self, text: str, key: str = "") -> Value:
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        try:
            return self.parse_number(text, key)
        except InputError:
            return text


@functools.cache
def load_parameter_descriptions() -> dict[str, str]:
    """Returns the description of each parameter of the simulator, by dotted key."""
    with Resolver() as resolver:
        descriptions: dict[str, str] = resolver.send_request(descriptions=True)["descriptions"]
    return descriptions


@dataclass(frozen=True)
class Node:
    """A YAML value with its source file and line."""

    resolver: Resolver
    file: str
    line: int
    content: str | list[Any] | dict[str, Any] | None

    @property
    def origin(self) -> str:
        return f"{self.file}:{self.line}" if self.line > 0 else self.file

    @property
    def is_map(self) -> bool:
        return isinstance(self.content, dict)

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.origin}: {message}")

    def _fail_expected(self, expectation: str) -> NoReturn:
        type_names = {dict: "a map", list: "a list", type(None): "nothing"}
        actual = type_names.get(type(self.content)) or repr(str(self.content)[:60])
        self.fail(f"expected {expectation}, found {actual}")

    def _make_child(self, tree: list[Any]) -> "Node":
        return Node(self.resolver, self.file, *tree)

    def as_text(self) -> str:
        if not isinstance(self.content, str):
            self._fail_expected("a string")
        if "\0" in self.content:
            self.fail("a string must not contain a NUL byte")
        return self.content

    def as_number(self, key: str = "") -> int | float:
        text = self.as_text()
        try:
            return self.resolver.parse_number(text, key)
        except InputError as error:
            self.fail(str(error))

    def as_integer(self, min_value: int, max_value: int) -> int:
        number = self.as_number()
        if not isinstance(number, int) or not min_value <= number <= max_value:
            self._fail_expected(f"an integer from {min_value} to {max_value}")
        return number

    def as_choice(self, *names: str) -> str:
        if normalize_name(self.as_text()) not in names:
            self._fail_expected("one of " + ", ".join(names))
        return normalize_name(self.as_text())

    def as_list(self) -> list["Node"]:
        """Returns the items of a list. Null gives an empty list, and any other value a one-item list."""
        if self.content is None:
            return []
        return [self._make_child(item) for item in self.content] if isinstance(self.content, list) else [self]

    def get_entries(self) -> list[tuple["Node", "Node"]]:
        if self.content is not None and not isinstance(self.content, dict):
            self._fail_expected("a map of keys and values")
        pairs = (self.content or {}).items()
        return [(self._make_child([line, key]), self._make_child(tree)) for key, (line, tree) in pairs]

    def get_fields(self, *optional: str, required: tuple[str, ...] = ()) -> dict[str, "Node"]:
        """Returns the entries of a map with fixed, case-insensitive keys. Rejects unknown or missing keys."""
        result: dict[str, Node] = {}
        for key, value in self.get_entries():
            name = normalize_name(key.as_text())
            if name not in optional + required:
                suggestion = find_nearest_name(name, optional + required)
                key.fail(f"unknown key '{key.as_text()[:60]}'; the nearest valid key is '{suggestion}'")
            if result.setdefault(name, value) is not value:
                key.fail(f"duplicate key '{key.as_text()}'")
        for name in required:
            if name not in result:
                self.fail(f"the key '{name}' is missing")
        return result

    def with_text(self, text: str) -> "Node":
        """Returns a scalar node with the content `text` and this node's source location."""
        return replace(self, content=text)

    def to_yaml(self, quoted: bool = True) -> str:
        """Formats the value as single-line YAML. With `quoted=False` the result is for display only."""
        if isinstance(self.content, list):
            return "[" + ", ".join(item.to_yaml(quoted) for item in self.as_list()) + "]"
        if self.is_map:
            return (
                "{"
                + ", ".join(
                    f"{key.to_yaml(quoted)}: {value.to_yaml(quoted)}" for key, value in self.get_entries()
                )
                + "}"
            )
        if self.content is None:
            return "~"
        return json.dumps(self.as_text(), ensure_ascii=False) if quoted else self.as_text()
