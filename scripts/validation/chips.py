"""Run the scenes in configs/microbenchmarks on the chip presets, and compare with chip_references.csv.

Prints a Markdown table. Exits with status 1 if a result differs from its reference by more than 10%.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from common.markdown import format_table

ROOT = Path(__file__).resolve().parents[2]
REFERENCE_FILE = Path(__file__).with_name("chip_references.csv")
SCENE_DIRECTORY = ROOT / "configs/microbenchmarks"
TOLERANCE = 0.1

FrameStats = dict[str, Any]  # A frame from stats.json, with the resolved config added under the key "config".


@dataclass(frozen=True)
class Benchmark:
    scene: str
    unit: str
    compute_metric: Callable[[FrameStats], float]
    settings: str = ""


def make_rate_metric(*counters: str, scale: int = 1) -> Callable[[FrameStats], float]:
    """Returns a function that computes `scale` times the sum of `counters`, in billions per second."""
    return lambda frame: scale * sum(frame[name] for name in counters) / frame["microseconds"] / 1000


def compute_load_latency(frame: FrameStats) -> float:
    """Returns the cycles per dependent load, excluding the integer instruction that wraps its index."""
    return float(frame["cycles"] / 4096 - frame["config"]["sm"]["integer"]["latency"])


DISABLE_L1 = "sm.l1.cache.enabled=false"
BENCHMARKS = {
    "fill": Benchmark("fill", "Gpixel/s", make_rate_metric("fragment_invocations")),
    "blend": Benchmark("blend", "Gpixel/s", make_rate_metric("fragment_invocations")),
    "texels": Benchmark("texels", "Gtexel/s", make_rate_metric("fragment_invocations", scale=16)),
    "triangles": Benchmark("triangles", "Gtriangle/s", make_rate_metric("triangles")),
    "fp32": Benchmark("arithmetic", "GFLOPS", make_rate_metric("fragment_invocations", scale=2048)),
    "fp16": Benchmark("arithmetic-fp16", "GFLOPS", make_rate_metric("fragment_invocations", scale=2048)),
    # The references were measured on buffers, which are not compressed.
    "bandwidth": Benchmark(
        "copy",
        "GB/s",
        make_rate_metric("dram_read_bytes", "dram_write_bytes"),
        "memory.l2.color_compression=false",
    ),
    "fp32-latency": Benchmark("arithmetic-latency", "cycles", lambda frame: frame["cycles"] / 32768),
    "l1-latency": Benchmark("load-latency", "cycles", compute_load_latency),
    "l2-latency": Benchmark("load-latency", "cycles", compute_load_latency, DISABLE_L1),
    "dram-latency": Benchmark(
        "load-latency", "cycles", compute_load_latency, f"{DISABLE_L1} memory.l2.enabled=false"
    ),
}


def load_references() -> list[dict[str, str]]:
    return list(csv.DictReader(REFERENCE_FILE.read_text().splitlines()))


def simulate_benchmark(program: Path, row: dict[str, str]) -> float:
    """Returns the result of the second of two frames, which has warm caches and no uploads."""
    benchmark = BENCHMARKS[row["benchmark"]]
    settings = f"driver.queued_beforehand=true {benchmark.settings} {row['settings']}".split()
    with tempfile.TemporaryDirectory() as output_directory:
        command = [
            str(program),
            "run",
            str(SCENE_DIRECTORY / f"{benchmark.scene}.yaml"),
            "--config",
            row["preset"],
        ]
        command += ["--frames", "2", "--out", output_directory, *(f"--set={setting}" for setting in settings)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        frame = json.loads(Path(output_directory, "stats.json").read_text())["frames"][-1]
        return benchmark.compute_metric(
            frame | {"config": yaml.safe_load(Path(output_directory, "config.yaml").read_text())}
        )


def validate_presets(program: Path, rows: list[dict[str, str]]) -> tuple[str, bool]:
    """Returns a Markdown table of the results, and whether all of them are within `TOLERANCE`."""
    pass_count, table_rows = 0, []
    for row in rows:
        actual = simulate_benchmark(program, row)
        error = actual / float(row["reference"]) - 1
        pass_count += (is_within_tolerance := abs(error) <= TOLERANCE)
        name = f"{row['benchmark']}, {BENCHMARKS[row['benchmark']].unit}"
        error_text = f"{error:+.1%}{'' if is_within_tolerance else ' FAILED'}"
        table_rows.append((row["preset"], name, f"{actual:.4g}", row["reference"], error_text, row["source"]))
    table = format_table(
        ["Preset", "Benchmark", "Simulated", "Reference", "Error", "Source of the reference"], table_rows
    )
    summary = f"{pass_count} of {len(rows)} results are within {TOLERANCE:.0%}."
    return f"{table}\n\n{summary}", pass_count == len(rows)


def main() -> int:
    rows = load_references()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trilife", type=Path, default=ROOT / "build/bin/trilife")
    parser.add_argument(
        "--preset", choices=sorted({row["preset"] for row in rows}), help="run only this preset"
    )
    parser.add_argument("--benchmark", choices=BENCHMARKS, help="run only this benchmark")
    args = parser.parse_args()
    rows = [row for row in rows if args.preset in (None, row["preset"])]
    rows = [row for row in rows if args.benchmark in (None, row["benchmark"])]
    if not rows:
        parser.error(f"{args.preset} has no reference for {args.benchmark}")
    try:
        table, all_passed = validate_presets(args.trilife.resolve(), rows)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    print(table)
    return 0 if all_passed else 1
