"""Tests that host memory and time scale with the workload, not with modelled capacity or idle time."""

import json
import resource

import pytest
from programs import BIN_DIRECTORY, ROOT, SCENE, read_vcd, run_program

CHIP_PRESETS = sorted(path.stem for path in (ROOT / "configs/chips").glob("*.yaml"))
IS_SANITIZED = "-fsanitize" in (BIN_DIRECTORY.parent / "CMakeCache.txt").read_text()

UNWRITTEN_IMAGE_SCENE = """
target: {width: 32, height: 32}
images: {big: {width: 8192, height: 8192}}
meshes: {quad: {grid: [1, 1]}}
programs:
  p:
    vertex: |
      #version 330
      in vec3 position;
      void main() { gl_Position = vec4(position, 1); }
    fragment: |
      #version 330
      uniform sampler2D m;
      out vec4 c;
      void main() { c = textureLod(m, gl_FragCoord.xy / 32.0, 0.0); }
commands:
  - draw: {program: p, mesh: quad, textures: {m: big}}
"""


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.mark.skipif(IS_SANITIZED, reason="sanitizers reserve terabytes of shadow memory")
@pytest.mark.parametrize("preset", CHIP_PRESETS)
def test_small_scene_runs_in_2_gib_of_address_space(preset, tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text(SCENE)
    run_program(
        "trilife", "run", scene, "--config", preset, "--out", tmp_path, preexec_fn=limit_address_space
    )
    assert json.loads((tmp_path / "stats.json").read_text())["frames"][0]["samples_passed"] > 0


def test_unwritten_image_is_mapped_for_sampling(tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text(UNWRITTEN_IMAGE_SCENE)
    run_program("trilife", "run", scene, "--out", tmp_path)
    assert json.loads((tmp_path / "stats.json").read_text())["frames"][0]["samples_passed"] == 32 * 32


def test_long_idle_period_counts_every_refresh_with_waves_and_checker(tmp_path):
    trace = tmp_path / "idle.trace"
    trace.write_text("0x0 READ 0\n0x100 READ 999999999999\n")
    run_program("trilife-dram", trace, "--vcd", "--set", "dram.check=true", "--out", tmp_path)
    refresh_interval_clocks = 3325
    assert json.loads((tmp_path / "stats.json").read_text())["refreshes"] == 10**12 // refresh_interval_clocks
    assert read_vcd(tmp_path / "waves.vcd").get_values("dram.command").count("RD") == 2
