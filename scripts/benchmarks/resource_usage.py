"""Measures the time and memory that a command uses."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]


class ResourceUsage(NamedTuple):
    cpu_seconds: float  # User and system time, including that of reaped child processes.
    wall_seconds: float
    peak_mib: float


def measure_usage(command: Command, repeat_count: int = 1) -> ResourceUsage:
    """Runs `command` `repeat_count` times, and returns the minimum of each field."""
    samples: list[ResourceUsage] = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        wall_seconds = time.perf_counter() - start_time
        samples.append(ResourceUsage(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024))
    return ResourceUsage._make(min(values) for values in zip(*samples, strict=True))


def measure_cpu_seconds(command: Command, repeat_count: int) -> float:
    return measure_usage(command, repeat_count).cpu_seconds
