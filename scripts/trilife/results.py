"""Reads the output directory of `trilife run`, and adds files to it."""

import csv
import io
import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from trilife.errors import InputError

Record = dict[str, Any]
FORMAT_VERSION = 1
# The files that list what a run or a sweep has written to its output directory.
RUN_MANIFEST_FILE, SWEEP_MANIFEST_FILE = ".trilife-results", ".trilife-sweep-results"
# Keys of the chip-wide totals of a frame in stats.json.
SUMMARY_KEYS = (
    "cycles",
    "microseconds",
    "triangles",
    "vertex_invocations",
    "fragment_invocations",
    "samples_passed",
    "warp_instructions",
    "dram_read_bytes",
    "dram_write_bytes",
    "estimated_energy_uj",
)


class ResultDirectory:
    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def has_file(self, name: str) -> bool:
        return (self.directory / name).is_file()

    def read_bytes(self, name: str) -> bytes:
        try:
            return (self.directory / name).read_bytes()
        except OSError as error:
            raise InputError(f"{self.directory / name}: {error.strerror}") from None

    def read_text(self, name: str) -> str:
        return self.read_bytes(name).decode("utf-8-sig", errors="replace")

    def read_json(self, name: str) -> Record:
        try:
            record: Record = json.loads(self.read_text(name))
        except json.JSONDecodeError as error:
            raise InputError(f"{self.directory / name}:{error.lineno}: {error.msg}") from None
        if not isinstance(record, dict) or record.get("format_version") != FORMAT_VERSION:
            raise InputError(f"{self.directory / name}: expected format_version {FORMAT_VERSION}")
        return record

    def read_csv(self, name: str) -> list[dict[str, str]]:
        csv.field_size_limit(sys.maxsize)
        return (
            list(csv.DictReader(io.StringIO(self.read_text(name), newline=""))) if self.has_file(name) else []
        )


class Run(ResultDirectory):
    """The results of a run, with one frame selected. `frame` is 1-based, and None selects the last frame."""

    def __init__(self, directory: Path, frame: int | None = None) -> None:
        super().__init__(directory)
        if not (directory / "stats.json").is_file():
            raise InputError(f"{directory}: no stats.json; expected an output directory of `trilife run`")
        self.stats = self.read_json("stats.json")
        if self.stats.get("functional"):
            raise InputError(f"{directory}: a --functional run has no timing; use --timed-frames")
        if not self.stats.get("frames") or "limits" not in self.stats:
            raise InputError(f"{directory / 'stats.json'}: contains no frame statistics")
        self.frames: list[Record] = self.stats["frames"]
        self.frame_number = len(self.frames) if frame is None else frame
        if not 1 <= self.frame_number <= len(self.frames):
            raise InputError(f"{directory}: no frame {frame}; valid frames are 1 to {len(self.frames)}")
        self.frame = self.frames[self.frame_number - 1]
        self.limits: Record = self.stats["limits"]
        self.scene = self.read_json("scene.json")
        self.is_vulkan_program = "frames" in self.scene
        # The number that the program's first reported frame has in `--timed-frames`.
        self.first_program_frame: int = self.scene.get("first_frame", 1)
        # Results that lack these optional keys have no warm-up, so their first frame is cold.
        self.warnings: list[str] = self.stats.get("warnings", [])
        self.has_warm_up = bool(self.stats.get("warm_up_frames"))
        self.is_cold = self.frame_number == 1 and not self.has_warm_up

    def has_image(self) -> bool:
        """Returns false for a scene without a target, which writes no `frame.png`."""
        return bool(self.scene.get("has_target", True))

    @cached_property
    def config(self) -> dict[str, str]:
        """The value of each parameter as spelled in config.yaml, by dotted key."""
        text = self.read_text("config.yaml")
        lines = text.split("\n")

        def flatten_mapping(node: Any, prefix: str) -> Iterator[tuple[str, str]]:
            for key, value in node.value:
                if isinstance(value, yaml.MappingNode):
                    yield from flatten_mapping(value, f"{prefix}{key.value}.")
                else:
                    start, end = value.start_mark, value.end_mark
                    yield prefix + key.value, lines[start.line][start.column : end.column]

        try:
            return dict(flatten_mapping(yaml.compose(text, Loader=yaml.CSafeLoader), ""))
        except yaml.YAMLError as error:
            raise InputError(f"{self.directory / 'config.yaml'}: {error}") from None

    @cached_property
    def counter_totals(self) -> dict[str, Counter[str]]:
        """The frame's counters by module type, summed over all instances of that type."""
        totals: dict[str, Counter[str]] = {}
        for module, counters in self.frame["units"].items():
            module_type = re.sub(r"(?<!\.l)\d+", "", module.removeprefix("gpu."))
            totals.setdefault(module_type, Counter()).update(counters)
        return totals

    def get_counters(self, module_type: str) -> Counter[str]:
        return self.counter_totals.get(module_type, Counter())

    def get_launch_sources(self, frame_number: int) -> list[Record]:
        """Returns the entries of scene.json for a frame. All frames of a scene have the same ones."""
        sources: list[Record] = (
            self.scene["frames"][frame_number - 1] if self.is_vulkan_program else self.scene["draws"]
        )
        return sources

    def get_launches(self, frame_number: int | None = None) -> list[Record]:
        """Returns a frame's draws and dispatches, each merged with its entry of scene.json.

        The default is the selected frame.
        """
        frame_number = frame_number or self.frame_number
        sources = self.get_launch_sources(frame_number)
        return [
            {"is_dispatch": "workgroups" in draw} | draw | sources[draw["draw"] - 1]
            for draw in self.frames[frame_number - 1]["draws"]
        ]

    def write_file(self, name: str, output_path: Path | None, text: str, signature: str) -> Path:
        return write_result_file(self.directory / RUN_MANIFEST_FILE, name, output_path, text, signature)


def write_result_file(
    manifest_path: Path, name: str, output_path: Path | None, text: str, signature: str
) -> Path:
    """Atomically writes `text` to `output_path`, or by default to `name` beside `manifest_path`.

    A file in the default location is added to that result manifest, so that the next run deletes it. An
    existing file is overwritten only if its first 512 bytes contain `signature`.
    """
    path = output_path or manifest_path.with_name(name)
    try:
        if path.exists():
            with path.open("rb") as existing_file:
                if signature.encode() not in existing_file.read(512):
                    raise InputError(f"{path}: not created by this command, and would be overwritten")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".trilife-") as staging_directory:
            Path(staging_directory, name).write_text(text, encoding="utf-8", errors="replace")
            os.replace(Path(staging_directory, name), path)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    if (
        not output_path
        and manifest_path.is_file()
        and name not in (names := manifest_path.read_text().splitlines())
    ):
        manifest_path.write_text("".join(f"{entry}\n" for entry in (*names, name)))
    return path


@contextmanager
def handle_malformed_results(*directories: Path) -> Iterator[None]:
    """Converts an exception caused by a missing or mistyped field into an InputError naming `directories`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        directory_names = " or ".join(map(str, directories))
        raise InputError(f"{directory_names}: malformed results ({error!r})") from error
