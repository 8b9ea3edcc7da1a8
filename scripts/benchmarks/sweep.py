"""Measure the overhead of a 200-point sweep on a Dask cluster with two worker processes.

The overhead is the CPU time of the sweep command (including validation and plots), the scheduler and the
workers, relative to that of the simulations. Exits with status 1 if it is 10% or more.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from common.dask_cluster import start_dask_cluster
from trilife.installation import get_program_path

MAX_OVERHEAD = 0.1
SWEEP_TEMPLATE = """scenes: {scene}
frames: 1
sample:
  points: 200
  of:
    gpcs: [1, 2, 4]
    sms: {{from: 1, to: 4}}
    memory.l2.size: {{from: 64 KiB, to: 512 KiB, factor: 2}}
    sm.fp32.latency: {{from: 4, to: 20}}
    clock: {{from: 800, to: 1500}}
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scene", default="gearbox", help="a shipped scene, or an absolute path")
    scene = parser.parse_args().scene
    with (
        tempfile.TemporaryDirectory() as directory,
        start_dask_cluster(Path(directory), 2) as (address, scheduler, workers),
    ):
        Path(directory, "sweep.yaml").write_text(SWEEP_TEMPLATE.format(scene=scene))
        start_time = time.monotonic()
        command = [str(get_program_path()), "sweep", "sweep.yaml", "--scheduler", address]
        subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
        wall_seconds = time.monotonic() - start_time
        cpu_times = [psutil.Process(process.pid).cpu_times() for process in (scheduler, *workers)]
        overhead_seconds = {
            "sweep command": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
            "scheduler": cpu_times[0].user + cpu_times[0].system,
            "workers": sum(worker_times.user + worker_times.system for worker_times in cpu_times[1:]),
        }
    simulation_seconds = sum(
        worker_times.children_user + worker_times.children_system for worker_times in cpu_times[1:]
    )
    overhead = sum(overhead_seconds.values()) / simulation_seconds
    print(f"{wall_seconds:.1f} s of wall time. CPU seconds: simulations {simulation_seconds:.1f}")
    print(
        ", ".join(f"{component} {seconds:.1f}" for component, seconds in overhead_seconds.items())
        + f": {overhead:.1%} overhead"
    )
    return 0 if overhead < MAX_OVERHEAD else 1
