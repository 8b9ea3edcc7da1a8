"""Tests that each warning appears on standard error and in stats.json, and that `--version` works."""

import json
import re

import pytest
from programs import BIN_DIRECTORY, ROOT, SCENE, run_program

WARNING_PREFIX = "trilife: warning: "
# Each case is a scene, its options, and a substring that all of its warnings must contain.
WARNING_CASES = {
    "attribute": (
        SCENE.replace("in vec2 position;", "in vec2 corner;").replace("4(position", "4(corner"),
        ["--set=scene.allow_unknown_names=true"],
        "'corner'",
    ),
    "compiler": (
        SCENE.replace("textureLod(noise, color.xy, 0.0)", "texture(noise, color.xy)"),
        [],
        "derivative",
    ),
    "heat_map": (SCENE, ["--heat-map=overdraw=1"], "6144 pixels exceed the threshold of 1"),
    "wave_window": (SCENE, ["--wave-window=time=1ms..2ms"], "ended before --wave-window"),
    "uncleared_depth": (
        SCENE.replace(", depth: 1}", "}"),
        [],
        "scene.yaml:27: the depth image 'target_depth'",
    ),
    "idle_display": (SCENE, ["--frames=1", "--set=display.enabled=true"], "display.enabled has no effect"),
}


def collect_warnings(directory, scene, options):
    """Returns the printed warnings and those in stats.json."""
    (directory / "scene.yaml").write_text(scene)
    output = run_program("trilife", "run", "scene.yaml", *options, cwd=directory)
    printed_warnings = re.findall(f"^{WARNING_PREFIX}(.*)", output, re.MULTILINE)
    return printed_warnings, json.loads((directory / "out/stats.json").read_text())["warnings"]


@pytest.mark.parametrize("case", WARNING_CASES)
def test_warning_is_printed_and_saved(tmp_path, case):
    scene, options, expected = WARNING_CASES[case]
    printed_warnings, saved_warnings = collect_warnings(tmp_path, scene, options)
    assert printed_warnings == saved_warnings
    assert saved_warnings and all(expected in warning for warning in saved_warnings)


def test_warning_list_is_empty_without_warnings(tmp_path):
    assert collect_warnings(tmp_path, SCENE, []) == ([], [])
    run_program("trilife-dram", "--set=traffic.requests=10", cwd=tmp_path)
    assert json.loads((tmp_path / "out/stats.json").read_text())["warnings"] == []


@pytest.mark.parametrize("program", sorted(path.name for path in BIN_DIRECTORY.glob("trilife*")))
def test_version_matches_the_cmake_project(program):
    version = re.search(r"project\(trilife VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert run_program(program, "--version") == f"trilife {version}\n"
