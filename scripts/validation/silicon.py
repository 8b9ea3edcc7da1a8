"""Simulates the scenes, kernels and programs that were timed on an H100."""

import csv
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from trilife.installation import DATA_DIRECTORY, get_program_path
from validation import programs

REFERENCE_DIRECTORY = DATA_DIRECTORY / "configs/validation"
MAX_TIMING_SPREAD = 0.1  # A scene whose hardware timings have a larger relative spread is not scored.

Row = dict[str, str]


class Comparison(NamedTuple):
    row: Row
    simulated_cycles: int

    @property
    def name(self) -> str:
        return self.row["scene"]

    @property
    def hardware_cycles(self) -> int:
        return int(self.row["cycles"])

    @property
    def error(self) -> float:
        return self.simulated_cycles / self.hardware_cycles - 1

    @property
    def is_scored(self) -> bool:
        return float(self.row["spread"]) <= MAX_TIMING_SPREAD


class ErrorLimits(NamedTuple):
    mean: float
    maximum: float

    def are_met_by(self, results: list[Comparison]) -> bool:
        errors = get_scored_errors(results)
        return statistics.fmean(errors) <= self.mean and max(errors) <= self.maximum


SCENE_LIMITS, KERNEL_LIMITS = ErrorLimits(0.03, 0.1), ErrorLimits(0.06, 0.2)


def get_scored_errors(results: Iterable[Comparison]) -> list[float]:
    return [abs(result.error) for result in results if result.is_scored]


def load_references(table_name: str) -> list[Row]:
    return list(csv.DictReader((REFERENCE_DIRECTORY / f"{table_name}.csv").read_text().splitlines()))


def simulate_last_frame(input_path: Path, *options: str) -> int:
    with tempfile.TemporaryDirectory() as directory:
        command = [str(get_program_path()), "run", str(input_path), *options, "--out", directory]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return int(json.loads(Path(directory, "stats.json").read_text())["frames"][-1]["cycles"])


def compare_rows(rows: list[Row], simulate: Callable[[Row], int]) -> list[Comparison]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(map(Comparison, rows, pool.map(simulate, rows)))


def compare_scenes(rows: list[Row], directory: Path) -> list[Comparison]:
    """Compares the second of two frames, so that caches are warm as in the hardware measurement."""

    def simulate_scene(row: Row) -> int:
        path = directory / f"{row['scene']}.yaml"
        preset = "h100" if "dispatch:" in path.read_text() else "h100-graphics"
        return simulate_last_frame(path, "--config", preset, "--frames", "2")

    return compare_rows(rows, simulate_scene)


def compare_programs(rows: list[Row], directory: Path) -> list[Comparison]:
    def simulate_program(row: Row) -> int:
        capture = programs.record_program(row["scene"], directory)
        return simulate_last_frame(capture, "--config", "h100-graphics", "--timed-frames", row["frame"])

    return compare_rows(rows, simulate_program)
