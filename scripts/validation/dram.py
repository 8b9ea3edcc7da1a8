"""Compare trilife-dram, with its protocol checker enabled, with recorded results of DRAMsim3 and Ramulator 2.

Where device timing is the bottleneck, cycles and activates must be within 3% of DRAMsim3's, or 6% of
Ramulator's. On the other traces the result depends on the queues, so the cycle count need only be at most
that much higher. Under light load, read latency must be within 15%.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.dram_ramulator import DEVICES, write_device_trace
from validation.dram_traces import write_traces

ROOT = Path(__file__).resolve().parents[2]
METRICS = ("cycles", "activates", "mean_read_latency")


@dataclass(frozen=True)
class Run:
    name: str
    reference: dict[str, str]  # The peer's row of results.
    trace_path: Path
    config: str
    settings: Iterable[str] = ()


def read_references(file_name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(file_name).read_text().splitlines()))


def prepare_dramsim3_runs(work_directory: Path) -> Iterator[Run]:
    write_traces(work_directory)
    for row in read_references("dramsim3_results.csv"):
        device, policy, trace = row["device"], row["policy"], row["trace"]
        file_name = f"{trace}.{device}.trace" if "load" in trace else f"{trace}.trace"
        yield Run(
            f"{device} {policy} {trace}", row, work_directory / file_name, f"dramsim3-{device}-{policy}"
        )


def prepare_ramulator_runs(work_directory: Path) -> Iterator[Run]:
    for row in read_references("ramulator2_results.csv"):
        device, refresh, trace = row["device"], row["refresh"], row["trace"]
        trace_path = work_directory / f"{trace}.{device}.trace"
        if not trace_path.exists():
            write_device_trace(trace_path, trace, DEVICES[device])
        yield Run(
            f"{device} {refresh} {trace}", row, trace_path, device, DEVICES[device].list_settings(refresh)
        )


# Each peer's runs and tolerance.
PEERS = {"dramsim3": (prepare_dramsim3_runs, 0.03), "ramulator2": (prepare_ramulator_runs, 0.06)}


def simulate_run(program: Path, run: Run, output_directory: Path) -> dict[str, Any]:
    command = [str(program), str(run.trace_path), "--config", run.config, "--out", str(output_directory)]
    for setting in ("dram.check=true", *run.settings):
        command += ["--set", setting]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads((output_directory / "stats.json").read_text())


def is_within_tolerance(trace: str, errors: dict[str, float], tolerance: float) -> bool:
    if trace == "rand_read_load10" and abs(errors["mean_read_latency"]) > 0.15:
        return False
    if trace.startswith(("rand_", "row_")):
        return abs(errors["cycles"]) <= tolerance and abs(errors["activates"]) <= tolerance
    return errors["cycles"] <= tolerance


def validate_against_peer(program: Path, peer: str, work_directory: Path) -> bool:
    prepare_runs, tolerance = PEERS[peer]
    print(f"{f'error relative to {peer}':40}" + "".join(f"{metric:>19}" for metric in METRICS))
    pass_flags = []
    for run in prepare_runs(work_directory):
        stats, row = simulate_run(program, run, work_directory / "out"), run.reference
        errors = {metric: stats[metric] / float(row[metric]) - 1 for metric in METRICS if row[metric]}
        pass_flags.append(
            stats["requests"] == int(row["requests"]) and is_within_tolerance(row["trace"], errors, tolerance)
        )
        cells = "".join(f"{error:+19.1%}" for error in errors.values())
        print(f"{run.name:40}{cells}{'' if pass_flags[-1] else '  FAILED'}", flush=True)
    print(f"{sum(pass_flags)} of {len(pass_flags)} runs are within tolerance")
    return all(pass_flags)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trilife-dram", type=Path, default=ROOT / "build/bin/trilife-dram")
    parser.add_argument("--peer", choices=PEERS, help="compare with this simulator only")
    args = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as work_directory:
            pass_flags = [
                validate_against_peer(args.trilife_dram.resolve(), peer, Path(work_directory))
                for peer in ([args.peer] if args.peer else PEERS)
            ]
            return 0 if all(pass_flags) else 1
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
