#!/usr/bin/python3
"""Run a benchmark of simulation speed. `benchmark.py NAME --help` lists its options."""

import sys

from common.subcommands import run_subcommand

SUBCOMMANDS = {
    "simulator": "frame time, start-up, scaling and build time",
    "features": "frame time of each pipeline feature, the functional mode and `trilife exec`",
    "formats": "time of a texture sample in each format, relative to rgba8",
    "kernels": "warp instructions per CPU second of compute kernels",
    "compiler": "compile time of large shaders",
    "dram": "throughput of trilife-dram, relative to DRAMsim3",
    "sweep": "overhead of a sweep on a Dask cluster",
    "search": "result of a search of 100 runs, relative to an enumeration",
}

if __name__ == "__main__":
    sys.exit(run_subcommand("benchmarks", SUBCOMMANDS))
