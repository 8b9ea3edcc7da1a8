"""Without `--frames`, a run reports the scene's first frame after an unreported warm-up run of it."""

import csv
import itertools
import json

import pytest
from programs import SCENE, read_vcd, run_program

SMALL_CHIP = ["--set=gpcs=1", "--set=sms=2", "--set=memory.partitions=2", "--set=rop.count=2"]
WORK_COUNTERS = ("triangles", "vertex_invocations", "fragment_invocations", "samples_passed")
RESOURCES = """
anchors:
  - &fill {program: fill, mesh: quad, uniforms: {tint: [0.25, 0.125, 0.5, 0.25]}}
  - &add {<<: *fill, blend: {src: one, dst: one}}
  - &copy {program: copy, mesh: quad}
target: {width: 16, height: 16}
meshes: {quad: {grid: [1, 1]}}
images:
  empty: {width: 16, height: 16}
  layers: {width: 16, height: 16, shape: array, layers: 2}
  multisampled: {width: 16, height: 16, samples: 4}
  filled: {width: 2, height: 1, texels: [[0.125, 0, 0, 1], [0, 0.375, 0, 1]]}
programs:
  fill:
    vertex: &vertex |
      #version 330
      in vec2 position; void main() { gl_Position = vec4(position, 0, 1); }
    fragment: |
      #version 330
      uniform vec4 tint; out vec4 color; void main() { color = tint + 0.0625; }
  copy:
    vertex: *vertex
    fragment: |
      #version 330
      uniform sampler2D map; out vec4 color;
      void main() { color = texture(map, gl_FragCoord.xy / 16) + 0.125; }
  copy_layer:
    vertex: *vertex
    fragment: |
      #version 330
      uniform sampler2DArray map; out vec4 color; void main() { color = texture(map, vec3(0.5, 0.5, 1)); }
commands:
"""
# The second frame of each of these scenes differs from its first.
FRAME_DEPENDENT_SCENES = {
    "animation": ["draw: {<<: *fill, uniforms: {tint: {start: [0, 0, 0, 0], per_frame: [0.5, 0, 0, 0]}}}"],
    "blend": ["draw: *add"],
    "partial_clear": ["clear: {color: [0, 0, 0, 0], scissor: [0, 0, 16, 8]}", "draw: *add"],
    "depth": ["draw: {<<: *fill, depth: {test: greater}}"],
    "stencil": ["clear: {depth: 1}", "draw: {<<: *fill, stencil: {test: equal, ref: 0, pass: incr}}"],
    "uniform": ["draw: {program: fill, mesh: quad}", "draw: {<<: *fill, scissor: [0, 0, 4, 4]}"],
    "feedback": [
        "draw: {<<: *copy, textures: {map: empty}}",
        "pass: {color: empty}",
        "draw: {<<: *copy, textures: {map: target}}",
    ],
    "layer": [
        "draw: {program: copy_layer, mesh: quad, textures: {map: layers}}",
        "pass: {color: {image: layers, layer: 1}}",
        "clear: {color: [1, 1, 1, 1]}",
    ],
    "initial_contents": [
        "pass: {color: filled}",
        "draw: *add",
        "pass: target",
        "draw: {<<: *copy, textures: {map: filled}}",
    ],
    "sampled_before_upload": [
        "draw: {<<: *copy, textures: {map: filled}}",
        "upload: {texture: filled}",
        "pass: {color: filled}",
        "draw: *fill",
    ],
    "resolve": ["pass: {color: multisampled}", "draw: *add", "resolve: {from: multisampled, to: target}"],
    "condition": [
        "clear: {color: [0, 0, 0, 0]}",
        "begin_query: visible",
        "draw: {<<: *fill, depth: {test: greater}, color_write: r}",
        "end_query",
        "draw: {<<: *fill, if_visible: visible}",
        "wait",
    ],
}


@pytest.fixture
def run_scene(tmp_path):
    """Returns the output directory and the contents of its stats.json."""
    run_numbers = itertools.count()

    def simulate_scene(scene, *options):
        (tmp_path / "scene.yaml").write_text(scene)
        output_directory = tmp_path / f"out{next(run_numbers)}"
        run_program(
            "trilife", "run", tmp_path / "scene.yaml", *SMALL_CHIP, *options, "--out", output_directory
        )
        return output_directory, json.loads((output_directory / "stats.json").read_text())

    return simulate_scene


def build_scene(commands):
    return RESOURCES + "".join(f"  - {command}\n" for command in commands)


@pytest.mark.parametrize("case", FRAME_DEPENDENT_SCENES)
def test_steady_frame_has_the_image_and_work_counters_of_the_first_frame(run_scene, case):
    def get_outcome(*options):
        directory, stats = run_scene(
            build_scene(FRAME_DEPENDENT_SCENES[case]), "--set=memory.check_stale_reads=true", *options
        )
        counts = {name: stats["frames"][-1][name] for name in WORK_COUNTERS}
        return (directory / "frame.png").read_bytes(), counts, stats["queries"]

    assert get_outcome() == get_outcome("--frames=1") != get_outcome("--frames=2")


@pytest.mark.parametrize(
    "scene",
    [SCENE, build_scene(["upload: {texture: filled}", *FRAME_DEPENDENT_SCENES["initial_contents"]])],
    ids=["cleared", "uploaded"],
)
def test_steady_frame_of_a_static_scene_is_the_second_of_two(run_scene, scene):
    _, steady_stats = run_scene(scene)
    _, two_frame_stats = run_scene(scene, "--frames=2")
    assert steady_stats["frames"] == two_frame_stats["frames"][1:]
    assert steady_stats["frames"][0]["cycles"] < two_frame_stats["frames"][0]["cycles"]
    assert (steady_stats["warm_up_frames"], two_frame_stats["warm_up_frames"]) == (1, 0)


def test_timestamps_count_from_the_start_of_the_steady_frame(run_scene):
    scene = SCENE + "  - timestamp: end\n"
    _, steady_stats = run_scene(scene)
    _, two_frame_stats = run_scene(scene, "--frames=2")
    warm_up_end = round(two_frame_stats["frames"][0]["microseconds"] * 1e6)
    assert steady_stats["queries"]["end"] == two_frame_stats["queries"]["end"] - warm_up_end


def test_analysis_outputs_describe_only_the_steady_frame(run_scene):
    options = ["--heat-map=all", "--color-by=draw,sm", "--follow-triangle=2,3", "--profile"]
    directory, stats = run_scene(SCENE, *options)
    reference_directory, _ = run_scene(SCENE, "--frames=2", *options)
    for name in ("heat-maps.csv", "heat-overdraw.png", "by-draw.png", "by-sm.png", "follow.json"):
        assert (directory / name).read_bytes() == (reference_directory / name).read_bytes(), name
    lines = csv.DictReader((directory / "profile.csv").read_text().splitlines())
    assert sum(int(line["warp_instructions"]) for line in lines) == stats["frames"][0]["warp_instructions"]


def test_waves_count_time_frames_and_draws_from_the_end_of_the_warm_up(run_scene):
    directory, stats = run_scene(SCENE, "--vcd")
    actual = read_vcd(directory / "waves.vcd")
    second_frame = read_vcd(run_scene(SCENE, "--frames=2", "--wave-window=frame=2")[0] / "waves.vcd")
    origin, end = second_frame.times[0], actual.find_first_time("gpu.front_end.frames_done", 1)
    assert (actual.times[0], end) == (0, round(stats["frames"][0]["microseconds"] * 1e6))
    for name, changes in second_frame.changes.items():
        offset = {"draw": 2, "draws_retired": 2, "frames_done": 1}.get(name.rpartition(".")[2])
        expected = [(time - origin, max(value - offset, 0) if offset else value) for time, value in changes]
        if not name.endswith("busy_percent"):
            assert [change for change in actual.changes[name] if change[0] <= end] == expected, name


def test_wave_windows_select_parts_of_the_steady_frame(run_scene):
    full_vcd = read_vcd(run_scene(SCENE, "--vcd")[0] / "waves.vcd")
    expected_ranges = {
        "time=100ns..700ns": (100_000, 700_000),
        "frame=1": (0, full_vcd.find_first_time("gpu.front_end.frames_done", 1)),
        "draw=2": (
            full_vcd.find_first_time("gpu.front_end.draw", 2),
            full_vcd.find_first_time("gpu.front_end.draws_retired", 2),
        ),
    }
    for window, expected in expected_ranges.items():
        times = read_vcd(run_scene(SCENE, f"--wave-window={window}")[0] / "waves.vcd").times
        assert (times[0], times[-1]) == expected, window


@pytest.mark.parametrize(
    ("color", "pixel_bytes", "samples"),
    [("rgba8", 4, 1), ("rgba8", 4, 4), ("r8", 1, 2), ("rgb565", 2, 8), ("srgba8", 4, 2), ("rgba32f", 16, 8)],
)
def test_display_scans_out_every_sample_of_the_target(run_scene, color, pixel_bytes, samples):
    scene = f"target: {{width: 16, height: 16, color: {color}, samples: {samples}}}\n"
    scene += "commands: [{clear: {color: [1, 0, 0, 1]}}]"
    settings = ("display.enabled=true", "display.refresh_rate=1e5", "driver.submit_time=1e5")
    _, stats = run_scene(scene, *(f"--set={setting}" for setting in settings))
    display = stats["frames"][0]["units"]["gpu.display"]
    assert display["refreshes"] >= 8 and display["underruns"] == 0
    scanned_surfaces = display["scanned_bytes"] / (16 * 16 * pixel_bytes * samples)
    assert scanned_surfaces == pytest.approx(display["refreshes"], abs=1)
