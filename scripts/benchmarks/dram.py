"""Compare the requests per CPU second of trilife-dram and DRAMsim3 on traces that saturate the channel.

Each time is the user and system time of the process, including start-up and trace parsing. DRAMsim3 runs
for a fixed cycle count, so it is run for the cycles that trilife-dram needed, and its request count is
the number of reads and writes that it issued in those cycles.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.resource_usage import measure_cpu_seconds
from benchmarks.runner import ROOT
from validation.dram_traces import DEFAULT_REQUEST_COUNT, write_traces

TRACES = ("seq_read", "seq_write", "rand_read", "rand_mix", "row_conflict", "four_streams", "runs_256")
# Maps each device to DRAMsim3's config file and the overrides that the dramsim3-* presets assume.
DEVICES = {
    "gddr5": ("GDDR5_8Gb_x32.ini", {"bus_width": "64", "channel_size": "2048"}),
    "ddr4": ("DDR4_8Gb_x8_3200.ini", {"channel_size": "8192"}),
}
PAGE_POLICIES = {"open": "OPEN_PAGE", "closed": "CLOSE_PAGE"}
MIN_RELATIVE_SPEED = 8
DEFAULT_REPEAT_COUNT = 3


class RequestRates(NamedTuple):
    """Requests per CPU second of both simulators on one workload."""

    workload: str
    trilife: float
    dramsim3: float

    @property
    def relative_speed(self) -> float:
        return self.trilife / self.dramsim3


def find_config_directory(dramsim3: Path) -> Path:
    """Returns the `configs` directory next to the executable `dramsim3`, or one level above it."""
    for parent in dramsim3.parents[:2]:
        if (parent / "configs" / DEVICES["ddr4"][0]).is_file():
            return parent / "configs"
    raise ValueError(f"no configs directory was found next to or above {dramsim3}")


def write_dramsim3_config(config_directory: Path, device: str, policy: str, path: Path) -> None:
    file_name, device_overrides = DEVICES[device]
    text = (config_directory / file_name).read_text()
    # A long epoch keeps DRAMsim3 from spending time on intermediate statistics.
    overrides = device_overrides | {"row_buf_policy": PAGE_POLICIES[policy], "epoch_period": "2000000000"}
    for key, value in overrides.items():
        text, match_count = re.subn(rf"(?m)^{key} *=.*$", f"{key} = {value}", text)
        if match_count != 1:
            raise ValueError(f"{config_directory / file_name} sets {key} {match_count} times; expected once")
    path.write_text(text)


def measure_rates(
    trilife_dram: Path,
    dramsim3: Path,
    config_directory: Path | None = None,
    request_count: int = DEFAULT_REQUEST_COUNT,
    repeat_count: int = DEFAULT_REPEAT_COUNT,
) -> Iterator[RequestRates]:
    """Yields the rates for each combination of device, page policy and trace."""
    config_directory = config_directory or find_config_directory(dramsim3)
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        write_traces(directory, request_count)
        config_path, output_directory = directory / "device.ini", directory / "out"
        for device, policy, trace_name in product(DEVICES, PAGE_POLICIES, TRACES):
            write_dramsim3_config(config_directory, device, policy, config_path)
            trace, preset = directory / f"{trace_name}.trace", f"dramsim3-{device}-{policy}"
            trilife_seconds = measure_cpu_seconds(
                [trilife_dram, trace, "--config", preset, "--out", output_directory], repeat_count
            )
            stats = json.loads((output_directory / "stats.json").read_text())
            dramsim3_seconds = measure_cpu_seconds(
                [dramsim3, config_path, "-t", trace, "-c", str(stats["cycles"]), "-o", directory],
                repeat_count,
            )
            channel_stats = json.loads((directory / "dramsim3.json").read_text())["0"]
            yield RequestRates(
                f"{device} {policy} {trace_name}",
                stats["requests"] / trilife_seconds,
                (channel_stats["num_read_cmds"] + channel_stats["num_write_cmds"]) / dramsim3_seconds,
            )


def compute_mean_rates(results: list[RequestRates]) -> RequestRates:
    return RequestRates(
        "geometric mean",
        statistics.geometric_mean(rates.trilife for rates in results),
        statistics.geometric_mean(rates.dramsim3 for rates in results),
    )


def print_rates(rates: RequestRates) -> None:
    print(
        f"{rates.workload:28}{rates.trilife:12,.0f}{rates.dramsim3:12,.0f}{rates.relative_speed:15.1f}x",
        flush=True,
    )


def main() -> int:
    epilog = f"Exits with status 1 if the mean speed relative to DRAMsim3 is below {MIN_RELATIVE_SPEED}x."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    parser.add_argument("dramsim3", type=Path, help="path of DRAMsim3's executable, dramsim3main")
    parser.add_argument(
        "--configs", type=Path, help="DRAMsim3's configs directory (default: next to or above the executable)"
    )
    parser.add_argument("--trilife-dram", type=Path, default=ROOT / "build/bin/trilife-dram")
    parser.add_argument(
        "--requests",
        type=int,
        default=DEFAULT_REQUEST_COUNT,
        help="requests per trace (default: %(default)s)",
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=DEFAULT_REPEAT_COUNT,
        help="report the fastest of this many runs (default: %(default)s)",
    )
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    print(f"{'requests per CPU second':28}{'trilife':>12}{'DRAMsim3':>12}{'relative speed':>16}")
    results = []
    try:
        for rates in measure_rates(
            args.trilife_dram.resolve(), args.dramsim3.resolve(), args.configs, args.requests, args.repeats
        ):
            print_rates(rates)
            results.append(rates)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    mean_rates = compute_mean_rates(results)
    print_rates(mean_rates)
    if mean_rates.relative_speed < MIN_RELATIVE_SPEED:
        print(f"missed target: the mean relative speed is below {MIN_RELATIVE_SPEED}x", file=sys.stderr)
        return 1
    return 0
