"""Measure the board power of an NVIDIA GPU while each scene file runs back to back.

The script only reads NVML's sensors. It prints a CSV table with one row for each scene, and one row
named `idle` for the GPU with a context and no work. It needs the nvidia-ml-py package, besides those of
`validate.py opengl`.
"""

from __future__ import annotations

import argparse
import csv
import statistics
import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import pynvml

from common.gl_context import GL, create_context
from common.gl_scene import Scene

SAMPLE_INTERVAL_SECONDS = 0.02
BATCH_SECONDS = 0.004
QUEUED_BATCH_COUNT = 4
COLUMNS = ("scene", "watts", "spread", "cycles", "sm_mhz", "memory_mhz", "celsius", "throttle_reasons")


class Sample(NamedTuple):
    watts: float
    sm_mhz: int
    memory_mhz: int
    celsius: int
    throttle_reasons: int


def read_samples(settling_seconds: float, sampling_seconds: float) -> list[Sample]:
    """Waits for `settling_seconds`, and then reads the first GPU's sensors for `sampling_seconds`."""
    device = pynvml.nvmlDeviceGetHandleByIndex(0)
    time.sleep(settling_seconds)
    end_time = time.monotonic() + sampling_seconds
    samples: list[Sample] = []
    while not samples or time.monotonic() < end_time:
        # nvmlDeviceGetPowerUsage averages over a second, so it would include the previous scene.
        (power,) = pynvml.nvmlDeviceGetFieldValues(device, [pynvml.NVML_FI_DEV_POWER_INSTANT])
        if power.nvmlReturn != pynvml.NVML_SUCCESS:
            raise pynvml.NVMLError(power.nvmlReturn)
        samples.append(
            Sample(
                power.value.uiVal / 1000,
                pynvml.nvmlDeviceGetClockInfo(device, pynvml.NVML_CLOCK_SM),
                pynvml.nvmlDeviceGetClockInfo(device, pynvml.NVML_CLOCK_MEM),
                pynvml.nvmlDeviceGetTemperature(device, pynvml.NVML_TEMPERATURE_GPU),
                pynvml.nvmlDeviceGetCurrentClocksThrottleReasons(device),
            )
        )
        time.sleep(SAMPLE_INTERVAL_SECONDS)
    return samples


def measure_frame_seconds(scene: Scene, frame_count: int) -> float:
    start_time = time.monotonic()
    scene.render(frame_count)
    GL.glFinish()
    return (time.monotonic() - start_time) / frame_count


def measure_scene(
    scene: Scene, sampler: ProcessPoolExecutor, settling_seconds: float, sampling_seconds: float
) -> tuple[list[Sample], float]:
    """Returns the samples, and the mean time of a frame in seconds."""
    measure_frame_seconds(scene, 1)
    batch_frame_count = max(1, round(BATCH_SECONDS / measure_frame_seconds(scene, 8)))
    samples = sampler.submit(read_samples, settling_seconds, sampling_seconds)
    fences: deque[int] = deque()
    start_time, frame_count = time.monotonic(), 0
    while not samples.done():
        scene.render(batch_frame_count)
        frame_count += batch_frame_count
        fences.append(GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0))
        GL.glFlush()
        if len(fences) > QUEUED_BATCH_COUNT:
            GL.glClientWaitSync(fences[0], 0, 10**10)
            GL.glDeleteSync(fences.popleft())
    GL.glFinish()
    return samples.result(), (time.monotonic() - start_time) / frame_count


def make_row(name: str, samples: list[Sample], frame_seconds: float) -> list[object]:
    powers = [sample.watts for sample in samples]
    watts, sm_mhz = statistics.fmean(powers), statistics.fmean(sample.sm_mhz for sample in samples)
    return [
        name,
        f"{watts:.1f}",
        f"{(max(powers) - min(powers)) / watts:.3f}",
        round(frame_seconds * sm_mhz * 1e6),
        round(sm_mhz),
        samples[-1].memory_mhz,
        samples[-1].celsius,
        max(sample.throttle_reasons for sample in samples),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--settle", type=float, default=1, help="seconds before the first sample")
    parser.add_argument("--sample", type=float, default=1, help="seconds of samples for each scene")
    args = parser.parse_args()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(COLUMNS)
    # The sampler is a process, so that it does not take the interpreter's lock from the render loop.
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=pynvml.nvmlInit) as sampler:
        sampler.submit(read_samples, 0, 0).result()
        create_context()
        for path in args.scenes:
            writer.writerow(
                make_row(path.stem, *measure_scene(Scene(path), sampler, args.settle, args.sample))
            )
            sys.stdout.flush()
        writer.writerow(make_row("idle", sampler.submit(read_samples, args.settle, args.sample).result(), 0))
    return 0
