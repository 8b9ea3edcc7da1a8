"""Measure simulation speed, and print the tables of docs/performance.md.

Run this on an idle host. Every ratio is a relative speed, so higher is faster. Markdown goes to standard
output; progress and missed targets go to standard error.
"""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks import dram
from benchmarks.resource_usage import Command, measure_usage
from benchmarks.runner import ROOT, BenchmarkRunner
from common.markdown import format_table

VALIDATION_DIRECTORY = ROOT / "configs/validation"
MIN_FRAGMENT_COUNT = 100_000  # A scene with fewer fragments is too short to time reliably.
VERTEX_SHADER = """#version 330 core
in vec3 position;
out vec2 st;
void main() { st = position.xy; gl_Position = vec4(position, 1); }
"""
PIXEL_SHADER = """#version 330 core
in vec2 st;
out vec4 color;
void main() { color = vec4(st, sin(9 * st.x * st.y), 1); }
"""


class Measurement(NamedTuple):
    """One row of the summary table, and the target that it is checked against."""

    workload: str
    value: str
    target: str
    meets_target: bool


# A benchmark yields summary rows, and Markdown tables that are printed after the summary.
Results = Iterator[Measurement | str]


def make_speed_measurement(workload: str, relative_speed: float, min_speed: float) -> Measurement:
    return Measurement(workload, f"{relative_speed:.2f}x", f"{min_speed:.2f}x", relative_speed >= min_speed)


def get_scene_path(name: str) -> Path:
    return VALIDATION_DIRECTORY / "scenes" / f"{name}.yaml"


def write_multisampled_scene(runner: BenchmarkRunner, name: str, sample_count: int) -> Path:
    """Writes a copy of the validation scene `name` with `sample_count` samples per pixel."""
    scene = yaml.safe_load(get_scene_path(name).read_text())
    scene["target"]["samples"] = sample_count
    for resource in (*scene["meshes"].values(), *scene.get("textures", {}).values()):
        if "file" in resource:
            resource["file"] = str(VALIDATION_DIRECTORY / "scenes" / resource["file"])
    return runner.write_yaml(f"{name}-{sample_count}", scene)


def write_mesh_scene(
    runner: BenchmarkRunner, width: int, height: int, mesh: object, draw_count: int = 1
) -> Path:
    """Writes a scene that draws `mesh` `draw_count` times, with a depth test that always passes."""
    draw = {"draw": {"program": "main", "mesh": "surface", "depth": {"test": "less_equal"}}}
    commands = [{"repeat": {"over": {"draw": draw_count}, "commands": [draw]}}]
    scene = {
        "target": {"width": width, "height": height},
        "meshes": {"surface": mesh},
        "programs": {"main": {"vertex": VERTEX_SHADER, "fragment": PIXEL_SHADER}},
        "commands": [{"clear": {"color": [0, 0, 0, 1], "depth": 1}}, *commands],
    }
    return runner.write_yaml("mesh", scene)


def is_supported_by_softpipe(path: Path) -> bool:
    """Returns false for a scene that uses multisampling or 16-bit floats."""
    scene = yaml.safe_load(path.read_text())
    return scene["target"].get("samples", 1) == 1 and "f16vec" not in str(scene.get("programs"))


def measure_scenes(runner: BenchmarkRunner) -> Results:
    with open(VALIDATION_DIRECTORY / "h100.csv") as file:
        names = [
            row["scene"]
            for row in csv.DictReader(file)
            if int(row["fragment_invocations"]) >= MIN_FRAGMENT_COUNT
            and fnmatch(row["scene"], runner.args.scenes)
            and is_supported_by_softpipe(get_scene_path(row["scene"]))
        ]
    if not names:
        raise ValueError(f"--scenes {runner.args.scenes} matches no scene that can be timed on softpipe")
    softpipe_ratios, llvmpipe_ratios, rows = {}, [], []
    for name in names:
        scene = get_scene_path(name)
        softpipe_seconds = runner.measure_mesa_frame_seconds(scene, "softpipe")
        llvmpipe_seconds = runner.measure_mesa_frame_seconds(scene, "llvmpipe")
        trilife_seconds = runner.measure_frame_seconds(scene, extra_frame_count=2)
        softpipe_ratios[name] = softpipe_seconds / trilife_seconds
        llvmpipe_ratios.append(llvmpipe_seconds / trilife_seconds)
        times = [f"{1000 * time:,.1f}" for time in (trilife_seconds, softpipe_seconds, llvmpipe_seconds)]
        rows.append([f"`{name}`", *times, f"{softpipe_ratios[name]:.2f}x"])
    header = ["Scene", "trilife (ms)", "softpipe (ms)", "llvmpipe (ms)", "Speed relative to softpipe"]
    yield format_table(header, rows)

    mean_ratio = statistics.geometric_mean(softpipe_ratios.values())
    yield Measurement(
        f"Frame speed, geometric mean of {len(names)} scenes",
        f"{mean_ratio:.2f}x softpipe, {statistics.geometric_mean(llvmpipe_ratios):.2f}x llvmpipe",
        "2x softpipe",
        mean_ratio >= 2,
    )
    slowest_scene = min(names, key=lambda name: softpipe_ratios[name])
    yield make_speed_measurement(
        f"Lowest speed relative to softpipe, `{slowest_scene}`", softpipe_ratios[slowest_scene], 0.25
    )
    if world_ratios := [ratio for name, ratio in softpipe_ratios.items() if name.startswith("world-")]:
        yield Measurement(
            "Speed relative to softpipe, `world-*` scenes",
            ", ".join(f"{ratio:.2f}x" for ratio in world_ratios),
            "1.5x each",
            min(world_ratios) >= 1.5,
        )


def measure_multisampling(runner: BenchmarkRunner) -> Results:
    for name in ("fill-msaa4", "world-msaa-aniso"):
        baseline_seconds, msaa_seconds = (
            runner.measure_frame_seconds(write_multisampled_scene(runner, name, count)) for count in (1, 4)
        )
        workload = f"Speed with 4 samples relative to 1 sample, `{name}`"
        yield make_speed_measurement(workload, baseline_seconds / msaa_seconds, 1 / 3)


def measure_instruction_rate(runner: BenchmarkRunner) -> Results:
    seconds = runner.measure_frame_seconds(get_scene_path("alu-fma-256"))
    rate = runner.read_last_frame_stats()["warp_instructions"] / seconds / 1e6
    workload = "Warp instructions per second, `alu-fma-256`"
    yield Measurement(workload, f"{rate:.0f} million", "30 million", rate >= 30)


def measure_large_model(runner: BenchmarkRunner) -> Results:
    model = runner.args.model
    if not model:
        print("skipped: this benchmark requires --model", file=sys.stderr)
        return
    scene = {"target": {"width": 1920, "height": 1080}, "commands": [{"model": str(model)}]}
    seconds, _, peak_mib = runner.measure_run(runner.write_yaml("model", scene))
    yield Measurement(
        f"`{model.name}`, {runner.read_last_frame_stats()['triangles']:,} triangles, at 1920x1080",
        f"{seconds:.2f} s and {peak_mib:.0f} MiB",
        "5 s and 400 MiB",
        seconds <= 5 and peak_mib <= 400,
    )


def measure_startup(runner: BenchmarkRunner) -> Results:
    mesh = {"attributes": {"position": [[-1, -1], [1, -1], [0, 1]]}}
    seconds = runner.measure_run(write_mesh_scene(runner, 512, 512, mesh)).cpu_seconds
    workload = "Total run time for one triangle at 512x512"
    yield Measurement(workload, f"{1000 * seconds:.0f} ms", "100 ms", seconds <= 0.1)


def measure_workload_scaling(runner: BenchmarkRunner) -> Results:
    min_ratio = 10 / 11  # Ten times the work may take eleven times as long.
    scene_writers: dict[str, Callable[[int], Path]] = {
        "8 million pixels relative to 0.8 million": lambda scale: write_mesh_scene(
            runner, 4000, 200 * scale, {"grid": [1, 1]}
        ),
        "1,000,000 triangles relative to 100,000": lambda scale: write_mesh_scene(
            runner, 512, 512, {"grid": [500, 100 * scale]}
        ),
        "10,000 draws relative to 1,000": lambda scale: write_mesh_scene(
            runner, 16, 16, {"grid": [1, 1]}, 1000 * scale
        ),
    }
    for description, write_scene in scene_writers.items():
        baseline, scaled = (runner.measure_run(write_scene(scale)) for scale in (1, 10))
        ratio = 10 * baseline.cpu_seconds / scaled.cpu_seconds
        yield make_speed_measurement(f"Throughput at {description}", ratio, min_ratio)
    scene = get_scene_path("world-lit")
    baseline, scaled = (runner.measure_run(scene, frame_count=count) for count in (4, 40))
    ratio = 10 * baseline.cpu_seconds / scaled.cpu_seconds
    yield Measurement(
        "Throughput at 40 frames relative to 4",
        f"{ratio:.2f}x; {scaled.peak_mib:.0f} MiB and {baseline.peak_mib:.0f} MiB",
        f"{min_ratio:.2f}x, with at most 5% more memory",
        ratio >= min_ratio and scaled.peak_mib <= 1.05 * baseline.peak_mib,
    )


def measure_chip_scaling(runner: BenchmarkRunner) -> Results:
    for name in ("world-lit", "alu-fma-64", "fill-depth"):
        scene = get_scene_path(name)
        baseline_seconds = runner.measure_frame_seconds(scene)
        scaled_seconds = runner.measure_frame_seconds(scene, "--set=gpcs=16", "--set=sms=8")
        workload = f"Speed with 16 GPCs x 8 SMs relative to 4 x 4, `{name}`"
        yield make_speed_measurement(workload, baseline_seconds / scaled_seconds, 1 / 1.5)


def measure_dram(runner: BenchmarkRunner) -> Results:
    dramsim3 = runner.args.dramsim3
    if not dramsim3:
        print("skipped: this benchmark requires --dramsim3", file=sys.stderr)
        return
    program = runner.args.trilife.with_name("trilife-dram")
    rates = dram.compute_mean_rates(list(dram.measure_rates(program, dramsim3)))
    yield Measurement(
        "Speed of `trilife-dram` relative to DRAMsim3, saturated",
        f"{rates.relative_speed:.1f}x: {rates.trilife:,.0f} and {rates.dramsim3:,.0f} requests per second",
        f"{dram.MIN_RELATIVE_SPEED}x",
        rates.relative_speed >= dram.MIN_RELATIVE_SPEED,
    )


def measure_sweep(runner: BenchmarkRunner) -> Results:
    grid = {"sm.fp32.latency": {"from": 1, "to": 60}}
    path = runner.write_yaml("sweep", {"scenes": str(get_scene_path("world-lit")), "frames": 2, "grid": grid})
    serial_seconds, parallel_seconds = (
        measure_usage(
            [
                runner.args.trilife,
                "sweep",
                path,
                "--jobs",
                job_count,
                "--out",
                runner.work_directory / job_count,
            ]
        ).wall_seconds
        for job_count in ("1", "2")
    )
    workload = "Speed of a 60-point sweep on two cores relative to one"
    yield make_speed_measurement(workload, serial_seconds / parallel_seconds, 1.9)


def measure_build(runner: BenchmarkRunner) -> Results:
    build_directory = runner.work_directory / "build"
    seconds = measure_usage(["cmake", "-S", ROOT, "-B", build_directory]).wall_seconds
    seconds += measure_usage(
        ["env", "CCACHE_DISABLE=1", "cmake", "--build", build_directory, "--parallel", "2"]
    ).wall_seconds
    workload = "Clean build on two cores, including the tests"
    yield Measurement(workload, f"{seconds / 60:.1f} minutes", "5 minutes", seconds <= 300)


def measure_interfaces(runner: BenchmarkRunner) -> Results:
    """Yields a table of the time and memory of each option, preset and program. These have no targets."""
    trilife, world_scene = runner.args.trilife, get_scene_path("world-lit")
    runs: dict[str, Command] = {"`world-lit`": [world_scene]}
    for options in ("--profile", "--heat-map all", "--color-by all", "--vcd", "--fst"):
        runs[f"`world-lit {options}`"] = [world_scene, *options.split()]
    for preset in sorted((ROOT / "configs/chips").glob("*.yaml")):
        runs[f"`world-lit --config {preset.stem}`"] = [world_scene, "--config", preset.stem]
    for scene in sorted((ROOT / "configs/scenes").glob("*.yaml")):
        runs[f"`{scene.stem}`"] = [scene]
    usages = {name: runner.measure_run(*arguments) for name, arguments in runs.items()}
    runner.measure_run(world_scene, "--profile", "--heat-map", "all")
    usages["`trilife report` on `world-lit` with all heat maps"] = measure_usage(
        [trilife, "report", runner.output_directory]
    )
    for program in sorted(trilife.parent.glob("trilife-*")):
        usages[f"`{program.name}`"] = measure_usage([program, "--out", runner.work_directory / program.name])
    subprocess.run(
        ["cmake", "--build", trilife.parents[1], "--target", "own_main"], check=True, stdout=sys.stderr
    )
    usages["`own_main`, the C++ API example, with waveforms"] = measure_usage(
        ["env", "--chdir", runner.work_directory, trilife.with_name("own_main")]
    )
    rows = [[name, f"{usage.cpu_seconds:.2f}", f"{usage.peak_mib:.0f}"] for name, usage in usages.items()]
    yield format_table(["Run of one frame", "CPU time (s)", "Peak memory (MiB)"], rows)


BENCHMARKS = {
    "scenes": measure_scenes,
    "samples": measure_multisampling,
    "arithmetic": measure_instruction_rate,
    "model": measure_large_model,
    "triangle": measure_startup,
    "scaling": measure_workload_scaling,
    "idle": measure_chip_scaling,
    "dram": measure_dram,
    "sweep": measure_sweep,
    "build": measure_build,
    "interfaces": measure_interfaces,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Exits with status 1 if a target is missed.")
    names = ", ".join(BENCHMARKS)
    parser.add_argument("benchmarks", nargs="*", metavar="BENCHMARK", help=f"{names} (default: all)")
    parser.add_argument("--scenes", default="*", metavar="PATTERN", help="filter for the `scenes` benchmark")
    parser.add_argument("--model", type=Path, help="path of Khronos's MetalRoughSpheresNoTextures.glb")
    parser.add_argument("--dramsim3", type=Path, help="path of DRAMsim3's executable, dramsim3main")
    parser.add_argument("--trilife", type=Path, default=ROOT / "build/bin/trilife")
    parser.add_argument(
        "--repeats", type=int, default=2, help="report the fastest of this many runs (default: %(default)s)"
    )
    args = parser.parse_intermixed_args()
    if unknown_names := [name for name in args.benchmarks if name not in BENCHMARKS]:
        parser.error(f"unknown benchmark {unknown_names[0]}; expected one of {names}")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    for option in ("model", "dramsim3", "trilife"):
        if path := getattr(args, option):
            if not path.is_file():
                parser.error(f"--{option}: file not found: {path}")
            setattr(args, option, path.resolve())
    return args


def main() -> int:
    args = parse_arguments()
    results: list[Measurement | str] = []
    exit_status = 0
    with tempfile.TemporaryDirectory() as work_directory:
        runner = BenchmarkRunner(args, Path(work_directory))
        for name in dict.fromkeys(args.benchmarks or BENCHMARKS):
            print(f"{name} ...", file=sys.stderr)
            try:
                results += BENCHMARKS[name](runner)
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                print(f"benchmark {name} failed: {error}", file=sys.stderr)
                exit_status = 2
    measurements = [result for result in results if isinstance(result, Measurement)]
    tables = [result for result in results if isinstance(result, str)]
    if measurements:
        tables.insert(
            0, format_table(["Workload", "Measured"], [[row.workload, row.value] for row in measurements])
        )
    print(*tables, sep="\n\n")
    for workload, value, target, meets_target in measurements:
        if not meets_target:
            print(f"missed target: {workload}: measured {value}, target {target}", file=sys.stderr)
            exit_status = max(exit_status, 1)
    return exit_status
