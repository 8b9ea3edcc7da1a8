"""Tests chips on which only some of the GPCs and SMs draw."""

import json

import pytest
from programs import SCENE, run_program

DISPATCH_SCENE = """
buffers: {output: {type: uint32, count: 4096}}
programs:
  main:
    compute: |
      #version 430
      layout(local_size_x = 64) in;
      layout(std430) buffer B { uint b[]; };
      void main() { b[gl_GlobalInvocationID.x] = 1u; }
commands: [{dispatch: {program: main, groups: [64], buffers: {B: output}}}]
"""
SMALL_CHIP = ["--set=gpcs=2", "--set=sms=[2, 1]"]
RESTRICTED_CHIP = ["--set=gpcs=3", "--set=sms=[4, 1, 3]", "--set=graphics_gpcs=2", "--set=graphics_sms=2"]


def run_scene(directory, text, *options):
    """Returns the statistics of the last frame."""
    directory.mkdir(exist_ok=True)
    (directory / "scene.yaml").write_text(text)
    run_program("trilife", "run", directory / "scene.yaml", "--out", directory / "out", *options)
    return json.loads((directory / "out/stats.json").read_text())["frames"][-1]


def get_launch_counts(frame, counter):
    return {name: unit[counter] for name, unit in frame["units"].items() if unit.get(counter)}


def test_draws_run_as_on_a_chip_with_only_the_graphics_sms(tmp_path):
    expected = run_scene(tmp_path / "small", SCENE, *SMALL_CHIP)
    actual = run_scene(tmp_path / "restricted", SCENE, *RESTRICTED_CHIP)
    for counter in ("vertex_warps_launched", "pixel_warps_launched"):
        assert get_launch_counts(actual, counter) == get_launch_counts(expected, counter)
    assert len(get_launch_counts(actual, "pixel_warps_launched")) == 3
    assert actual["cycles"] == pytest.approx(expected["cycles"], rel=0.03)
    run_scene(tmp_path / "functional", SCENE, *RESTRICTED_CHIP, "--functional")
    assert len({path.read_bytes() for path in tmp_path.glob("*/out/frame.png")}) == 1


def test_dispatches_use_every_sm(tmp_path):
    frame = run_scene(tmp_path, DISPATCH_SCENE, *RESTRICTED_CHIP)
    assert len(get_launch_counts(frame, "compute_warps_launched")) == 8
