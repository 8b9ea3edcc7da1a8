"""Runs a Dask cluster on the loopback interface, for tests and benchmarks."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

Process = subprocess.Popen[bytes]
LOOPBACK_OPTIONS = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextlib.contextmanager
def start_dask_cluster(directory: Path, worker_count: int) -> Iterator[tuple[str, Process, list[Process]]]:
    """Yields the scheduler's address, the scheduler process and the worker processes.

    The processes run in Python's isolated mode, so they cannot import trilife. They are killed on exit.
    """
    with contextlib.ExitStack() as stack:

        def start_process(name: str, *arguments: str) -> Process:
            (directory / name).mkdir()
            process = subprocess.Popen(
                ["/usr/bin/python3", "-I", "-m", "dask", *arguments, *LOOPBACK_OPTIONS],
                cwd=directory / name,
                env=os.environ | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"},
                stderr=stack.enter_context((directory / name / "log").open("w")),
                process_group=0,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler_file = directory / "scheduler.json"
        scheduler = start_process(
            "scheduler", "scheduler", "--port", "0", "--scheduler-file", str(scheduler_file)
        )
        while not (scheduler_file.exists() and scheduler_file.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise OSError((directory / "scheduler/log").read_text())
            time.sleep(0.05)
        address = json.loads(scheduler_file.read_text())["address"]
        options = [address, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        yield (
            address,
            scheduler,
            [start_process(f"worker-{i}", "worker", *options) for i in range(worker_count)],
        )
