"""Times scenes on trilife and on Mesa's software renderers."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from benchmarks.resource_usage import Command, ResourceUsage, measure_usage

ROOT = Path(__file__).resolve().parents[2]


class BenchmarkRunner:
    """Runs `args.trilife` `args.repeats` times per measurement, with its files in `work_directory`."""

    def __init__(self, args: argparse.Namespace, work_directory: Path) -> None:
        self.args = args
        self.work_directory = work_directory
        self.output_directory = work_directory / "out"

    def measure_run(self, *arguments: str | Path, frame_count: int = 1) -> ResourceUsage:
        options: Command = [f"--frames={frame_count}", "--out", self.output_directory]
        return measure_usage([self.args.trilife, "run", *arguments, *options], self.args.repeats)

    def read_last_frame_stats(self) -> dict[str, Any]:
        return json.loads((self.output_directory / "stats.json").read_text())["frames"][-1]

    def measure_frame_seconds(self, *arguments: str | Path, extra_frame_count: int = 8) -> float:
        """Returns the CPU time per frame after the first, which excludes start-up and shader compilation."""
        baseline_seconds = self.measure_run(*arguments).cpu_seconds
        total_seconds = self.measure_run(*arguments, frame_count=1 + extra_frame_count).cpu_seconds
        if total_seconds <= baseline_seconds:
            raise ValueError(
                f"{arguments[0]}: {1 + extra_frame_count} frames took {total_seconds:.3f} s and one frame "
                f"took {baseline_seconds:.3f} s; run the benchmark on an idle host"
            )
        return (total_seconds - baseline_seconds) / extra_frame_count

    def measure_mesa_frame_seconds(self, scene: Path, driver: str) -> float:
        """Returns the minimum CPU time per frame on the Gallium driver named `driver`."""
        command: Command = [sys.executable, ROOT / "scripts/validate.py", "opengl", scene, "--time"]
        environment = os.environ | {"GALLIUM_DRIVER": driver, "LIBGL_ALWAYS_SOFTWARE": "1"}
        subprocess.run([*command, "--out", self.work_directory], check=True, env=environment)
        report = json.loads((self.work_directory / f"{scene.stem}.json").read_text())
        if driver not in report["renderer"]:
            raise ValueError(f"expected the OpenGL renderer {driver}, but it is {report['renderer']}")
        return min(report["frame_ns_runs"]) / 1e9

    def write_yaml(self, name: str, content: object) -> Path:
        path = self.work_directory / f"{name}.yaml"
        path.write_text(yaml.safe_dump(content))
        return path
