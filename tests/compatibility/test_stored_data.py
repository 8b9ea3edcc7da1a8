"""Opens the configs, scenes, results and sweeps in version1/, which release 0.1.0 shipped or saved.

Nothing in version1/ or captures/ may be edited. tests/tb/test_install.py builds version1/examples against
the package.
"""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from PIL import Image

DIRECTORY = Path(__file__).resolve().parent
BIN = Path(os.environ.get("TRILIFE_PROGRAM", DIRECTORY.parents[1] / "build/bin/trilife")).resolve().parent


@pytest.fixture(autouse=True)
def enter_copy_of_stored_data(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DIRECTORY / "version1", tmp_path / "version1"))


def run_program(program, *arguments):
    process = subprocess.run([BIN / program, *arguments], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def read_json(path):
    return json.loads(Path(path).read_text())


def flatten_config(config, prefix=""):
    for key, value in config.items():
        if isinstance(value, dict):
            yield from flatten_config(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def assert_config_is_preserved(stored_directory, new_directory):
    expected, actual = (
        dict(flatten_config(yaml.safe_load(Path(directory, "config.yaml").read_text())))
        for directory in (stored_directory, new_directory)
    )
    assert expected == {key: actual.get(key) for key in expected}


def test_stored_scene_and_config_give_the_stored_picture():
    run_program("trilife", "run", "scenes/all-features.yaml", "--config=result/config.yaml", "--frames=1")
    assert_config_is_preserved("result", "out")
    expected = Image.open("result/frame.png")
    # These pixels of the anisotropic texture differ by one step in green; see CHANGELOG.md.
    expected.putpixel((6, 6), (130, 95, 137, 255))
    expected.putpixel((7, 6), (127, 98, 138, 255))
    assert Image.open("out/frame.png").tobytes() == expected.tobytes()
    expected, actual = (read_json(f"{directory}/stats.json") for directory in ("result", "out"))
    assert expected.keys() <= actual.keys()
    assert expected["frames"][0].keys() <= actual["frames"][0].keys()
    for unit, counters in expected["frames"][0]["units"].items():
        assert counters.keys() <= actual["frames"][0]["units"][unit].keys()


def test_shipped_scene_loads():
    run_program("trilife", "run", "scenes/city.yaml", "--check")


def test_stored_dram_config_gives_the_stored_traffic():
    run_program("trilife-dram", "--config=dram-result/config.yaml")
    assert_config_is_preserved("dram-result", "out")
    assert read_json("out/stats.json")["requests"] == read_json("dram-result/stats.json")["requests"]


def test_stored_result_is_reported_and_compared():
    run_program("trilife", "report", "result")
    cycles = read_json("result/stats.json")["frames"][0]["cycles"]
    assert f"{cycles:,}" in Path("result/report.html").read_text()
    run_program("trilife", "run", "scenes/all-features.yaml", "--config=tegra-x1")
    run_program("trilife", "report", "result", "out")


def test_stored_sweep_runs_again_and_keeps_its_points():
    def read_rows():
        return list(csv.DictReader(Path("sweep/results.csv").read_text().splitlines()))

    stored_rows = read_rows()
    run_program("trilife", "sweep", "sweep.yaml", "--out=sweep", "--no-plots", "--jobs=1")
    for expected, actual in zip(stored_rows, read_rows(), strict=True):
        assert expected.keys() <= actual.keys()
        for column in ("scene", "clock", "status", "triangles", "picture"):
            assert actual[column] == expected[column]
        run_program("trilife", "report", f"sweep/{expected['folder']}")


def test_stored_capture_replays():
    """The capture has format version 1, and records the Compute and Render tests of tests/driver/vulkan."""
    run_program("trilife", "run", DIRECTORY / "captures/format1.capture", "--functional")
    frames = read_json("out/stats.json")["frames"]
    assert len(frames) == 6
    expected_counts = {"triangles": 11, "samples_passed": 2016, "compute_invocations": 47}
    assert expected_counts.items() <= frames[0].items()
    assert Image.open("out/frame.png").convert("RGB").getcolors() == [(16 * 16, (255, 0, 0))]
