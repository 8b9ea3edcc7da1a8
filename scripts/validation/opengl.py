"""Render scene files (see docs/scenes.md) with an OpenGL driver, through EGL.

Writes DIR/NAME.json for each scene, and DIR/NAME.png if it has a target.
The driver is Mesa's llvmpipe by
default, softpipe with GALLIUM_DRIVER=softpipe, and the hardware driver if a GPU is present.
Needs Debian's python3-opengl, python3-numpy, python3-pil, python3-yaml, libegl1 and
libgl1-mesa-dri.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from common.gl_context import GL, create_context
from common.gl_resources import Spec
from common.gl_scene import GlCall, Scene

QUERY_TARGETS = {
    "triangles": 0x82EF,
    "vertex_invocations": 0x82F0,
    "fragment_invocations": 0x82F4,
    "samples_passed": 0x8914,
}


def run_query(target: int, render: GlCall) -> int:
    (name,) = GL.glGenQueries(1)
    GL.glBeginQuery(target, name)
    render()
    GL.glEndQuery(target)
    return int(GL.glGetQueryObjectuiv(name, GL.GL_QUERY_RESULT))


def measure_gpu_frame_times(scene: Scene, blocker: Scene) -> list[float]:
    """Returns samples of the GPU time per frame in nanoseconds, from the slope between 4 and 12 frames.

    Rendering `blocker` keeps the GPU busy while the frames are queued, so the host is never the
    bottleneck.
    """
    blocker_nanoseconds = run_query(GL.GL_TIME_ELAPSED, blocker.render)
    start_time = time.perf_counter_ns()
    scene.render(12)
    blocker_count = 1 + 2 * (time.perf_counter_ns() - start_time) // max(blocker_nanoseconds, 1)

    def measure_nanoseconds(frame_count: int) -> int:
        blocker.render(blocker_count)
        scene.render()
        return run_query(GL.GL_TIME_ELAPSED, partial(scene.render, frame_count))

    return [(measure_nanoseconds(12) - measure_nanoseconds(4)) / 8 for _ in range(7)]


def measure_cpu_frame_times(scene: Scene) -> list[float]:
    def measure_nanoseconds() -> float:
        start_time = time.process_time_ns()
        scene.render()
        GL.glFinish()
        return time.process_time_ns() - start_time

    return [measure_nanoseconds() for _ in range(3)]


def render_scene(path: Path, output_directory: Path, should_time: bool, blocker: Scene | None) -> None:
    scene = Scene(path)
    renderer = GL.glGetString(GL.GL_RENDERER).decode()
    result: Spec = {"renderer": renderer}
    # OpenGL allows only one active occlusion query, so the scene's queries take precedence.
    counters = QUERY_TARGETS.keys() - ({"samples_passed"} if scene.queries else set())
    result |= {name: run_query(QUERY_TARGETS[name], scene.render) for name in sorted(counters)}
    if scene.has_target:
        scene.read_image().save(output_directory / f"{path.stem}.png")
    if should_time:
        times = measure_gpu_frame_times(scene, blocker) if blocker else measure_cpu_frame_times(scene)
        result |= {"frame_ns": statistics.median(times), "frame_ns_runs": sorted(times)}
    (output_directory / f"{path.stem}.json").write_text(json.dumps(result) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument(
        "--time", action="store_true", help="measure the CPU time per frame, over all threads"
    )
    parser.add_argument(
        "--blocker",
        type=Path,
        help="measure GPU time instead, queueing frames behind this long-running scene",
    )
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    create_context()
    blocker = Scene(args.blocker) if args.blocker else None
    exit_status = 0
    for path in args.scenes:
        try:
            render_scene(path, args.out, args.time, blocker)
        except (ValueError, GL.GLError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            exit_status = 1
    return exit_status
