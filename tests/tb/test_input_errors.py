"""Tests that a mistake in the input produces either the intended result or an error message."""

import json
import shutil
import subprocess

import pytest
from PIL import Image
from programs import BIN_DIRECTORY, ROOT, read_vcd

SCENE = """variables: {n: 010}
target: {width: 8, height: 8}
meshes: {triangle: {attributes: {position: [[-1, -1], [3, -1], [-1, 3]]}}}
programs:
  plain:
    vertex: |
      #version 330
      in vec4 position; void main() { gl_Position = position; }
    fragment: |
      #version 330
      uniform vec4 tint; out vec4 color;
      void main() { color = vec4($n) / 255; }
commands:
  - clear: {color: [0, 0, 1, 1]}
  - draw: {program: plain, mesh: triangle}
"""


@pytest.fixture
def run_trilife(tmp_path):
    def run_command(scene, command, *options, stdout=subprocess.PIPE):
        (tmp_path / "a.yaml").write_text(scene)
        arguments = [BIN_DIRECTORY / "trilife", command, "a.yaml", *options]
        return subprocess.run(arguments, cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, text=True)

    return run_command


def test_variable_with_leading_zero_is_decimal_in_a_shader(run_trilife, tmp_path):
    assert run_trilife(SCENE, "run").stderr == ""
    assert Image.open(tmp_path / "out/frame.png").getpixel((0, 0))[0] == 10


def test_watchdog_stops_an_infinite_loop(run_trilife):
    infinite_loop_scene = SCENE.replace(
        "color = vec4($n)", "vec4 c = tint; for (int i = 0; i < 4;) c += tint; color = c"
    )
    process = run_trilife(infinite_loop_scene, "run", "--set=sm.watchdog=100000")
    assert process.returncode == 1 and "a.yaml:12" in process.stderr


def test_misspelled_attribute_is_reported(run_trilife):
    process = run_trilife(SCENE.replace("{position:", "{postion:"), "run")
    assert process.returncode == 2 and "a.yaml:15: the mesh has no attribute 'position'" in process.stderr


def test_oversized_repeat_is_reported_with_its_line(run_trilife):
    process = run_trilife(SCENE + "  - repeat: {over: {a: 1000, b: 1000}, commands: [flush]}\n", "run")
    assert process.returncode == 2 and "a.yaml:16:" in process.stderr


@pytest.mark.parametrize("window_unit", ["frame", "draw"])
def test_rejects_wave_window_after_the_end_of_the_run(run_trilife, window_unit):
    assert run_trilife(SCENE, "run", f"--wave-window={window_unit}=2").returncode == 2
    assert run_trilife(SCENE, "run", f"--wave-window={window_unit}=2", "--frames=2e0").returncode == 0


@pytest.mark.parametrize("setting", ["host.rate=128Gb/s", "sm.l1.cache.size=24 Kib"])
def test_rejects_bit_units_for_byte_quantities(run_trilife, setting):
    process = run_trilife(SCENE, "run", "--check", f"--set={setting}")
    assert process.returncode == 2 and "bits" in process.stderr
    assert run_trilife(SCENE, "run", "--check", f"--set={setting.lower()}").returncode == 0


def test_rejects_setting_without_a_value(run_trilife):
    assert run_trilife(SCENE, "run", "--check", "--set=sm=").returncode == 2


@pytest.mark.parametrize("chip", sorted((ROOT / "configs/chips").glob("*.yaml")), ids=lambda chip: chip.stem)
def test_preset_resolves_identically_by_name_by_path_and_as_a_copy(run_trilife, tmp_path, chip):
    configs = set()
    for config_argument in (chip.stem, chip, shutil.copy(chip, tmp_path / "copy.yaml")):
        assert run_trilife(SCENE, "run", "--config", config_argument).returncode == 0
        configs.add((tmp_path / "out/config.yaml").read_text())
    assert len(configs) == 1


def test_define_can_expand_to_a_built_in_function(run_trilife, tmp_path):
    scene = SCENE.replace("vec4($n) / 255", "vec4(WAVE(tint.x))")
    assert run_trilife(scene.replace("plain:\n", "plain:\n    defines: {WAVE: cos}\n"), "run").stderr == ""
    assert Image.open(tmp_path / "out/frame.png").getpixel((0, 0))[0] == 255


def test_16_bit_png_preserves_low_bits(run_trilife, tmp_path):
    Image.new("I;16", (1, 1), 100).save(tmp_path / "dim.png")
    scene = SCENE.replace("vec4 tint", "sampler2D map").replace("vec4($n)", "65535 * texture(map, vec2(0))")
    scene = (
        scene.replace("mesh: triangle", "mesh: triangle, textures: {map: dim}")
        + "textures: {dim: {file: dim.png}}"
    )
    assert run_trilife(scene, "run").stderr == ""
    assert Image.open(tmp_path / "out/frame.png").getpixel((0, 0))[0] == 100


def test_results_and_waves_use_the_same_draw_numbers(run_trilife, tmp_path):
    extra_commands = """  - draw: {program: plain, mesh: triangle, count: 0}
  - begin_query: nothing
  - end_query
  - draw: {program: plain, mesh: triangle, if_visible: nothing}
  - draw: {program: plain, mesh: triangle}
"""
    assert run_trilife(SCENE + extra_commands, "run", "--vcd").stderr == ""
    draws = json.loads((tmp_path / "out/stats.json").read_text())["frames"][0]["draws"]
    scene_draws = json.loads((tmp_path / "out/scene.json").read_text())["draws"]
    assert [scene_draws[draw["draw"] - 1]["line"] for draw in draws] == [15, 20]
    waves = read_vcd(tmp_path / "out/waves.vcd")
    draw_numbers = {
        value for name in waves.widths if name.endswith(".draw") for value in waves.get_values(name)
    }
    assert draw_numbers == {0, 1, 3} and waves.get_values("gpu.front_end.draws_retired")[-1] == 3


def test_bottleneck_analysis_recommends_only_valid_settings(run_trilife, tmp_path):
    def get_recommended_settings(*settings):
        run_trilife(SCENE, "run", "--frames=2", "--set=driver.submit_time=1e6", *settings)
        return json.loads((tmp_path / "out/stats.json").read_text())["frames"][-1]["verdict"]["relief"]

    assert {"driver.draw_time=50", "driver.staging_rate=20"} <= set(get_recommended_settings())
    remaining_parameters = {
        setting.split("=")[0]
        for setting in get_recommended_settings("--set=driver.draw_time=0", "--set=driver.staging_rate=1e4")
    }
    assert remaining_parameters == {"driver.submit_time", "driver.state_time", "driver.call_time"}


def test_compile_applies_scene_settings_and_reports_write_failure(run_trilife):
    assert "vec4(77)" in run_trilife(SCENE, "compile", "--set=scene.n=77").stdout
    with open("/dev/full", "w") as full_device:
        assert run_trilife(SCENE, "compile", stdout=full_device).returncode == 1
