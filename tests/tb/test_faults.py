"""Tests that interrupted, failing and concurrent runs update results atomically and keep other files."""

import json
import resource
import shlex
import signal
import subprocess
import time

import pytest
from programs import BIN_DIRECTORY, SCENE, run_program


@pytest.fixture
def scene(tmp_path):
    path = tmp_path / "scene.yaml"
    path.write_text(SCENE)
    return path


@pytest.fixture
def output_directory(tmp_path, scene):
    """Returns a directory that contains a previous result and a user file."""
    directory = tmp_path / "l'été 1"
    run_program("trilife", "run", scene, "--profile", "--out", directory)
    (directory / "notes.txt").write_text("user data")
    return directory


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def start_run(scene, output_directory, *options):
    """Starts a run, and returns its process once it has created its staging directory or exited."""
    existing_paths = set(output_directory.glob(".trilife-running-*/config.yaml"))
    process = subprocess.Popen(
        [BIN_DIRECTORY / "trilife", "run", scene, "--out", output_directory, *options],
        stdout=subprocess.DEVNULL,
    )
    while (
        process.poll() is None
        and set(output_directory.glob(".trilife-running-*/config.yaml")) <= existing_paths
    ):
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupted_run_preserves_previous_result_and_next_run_cleans_up(
    stop_signal, scene, output_directory
):
    previous_files = read_files(output_directory)
    process = start_run(scene, output_directory, "--frames=1000000")
    process.send_signal(stop_signal)
    assert process.wait() != 0
    assert read_files(output_directory) == previous_files
    run_program("trilife", "run", scene, "--out", output_directory)
    assert not list(output_directory.glob(".trilife-running-*"))
    assert "profile.txt" in previous_files and not (output_directory / "profile.txt").exists()
    assert (output_directory / "notes.txt").read_text() == "user data"


def test_file_saved_during_a_run_is_preserved(scene, output_directory):
    process = start_run(scene, output_directory, "--frames=300")
    while not list(output_directory.glob(".trilife-running-*/stats.json")):
        time.sleep(0.002)
    process.send_signal(signal.SIGSTOP)
    (output_directory / "config.yaml").write_text("gpcs: 2")
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0
    assert (output_directory / "your-config.yaml").read_text() == "gpcs: 2"
    assert "format_version" in (output_directory / "config.yaml").read_text()


@pytest.mark.parametrize("size_fraction", [0, 0.5, 0.999])
def test_write_failure_preserves_previous_result(size_fraction, scene, output_directory):
    previous_files = read_files(output_directory)
    max_file_bytes = int(size_fraction * len(previous_files["stats.json"]))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    assert "cannot write" in run_program(
        "trilife", "run", scene, "--out", output_directory, expected_status=1, preexec_fn=limit_file_size
    )
    assert read_files(output_directory) == previous_files
    assert len(list(output_directory.iterdir())) == len(previous_files)


def test_last_concurrent_run_to_finish_determines_the_result(scene, output_directory):
    suspended_process = start_run(scene, output_directory, "--frames=30", "--set=sms=3")
    suspended_process.send_signal(signal.SIGSTOP)
    try:
        assert suspended_process.poll() is None
        run_program("trilife", "run", scene, "--color-by=sm", "--out", output_directory, timeout=60)
    finally:
        suspended_process.send_signal(signal.SIGCONT)
    assert suspended_process.wait() == 0
    assert len(json.loads((output_directory / "stats.json").read_text())["frames"]) == 30
    assert "\nsms: 3 " in (output_directory / "config.yaml").read_text()
    assert not (output_directory / "by-sm.png").exists()


@pytest.mark.parametrize("name", ["config.yaml", "frame.png", "stats.json"])
def test_name_conflict_with_user_file_is_rejected_before_simulation(name, scene, tmp_path):
    (tmp_path / name).write_text("user data")
    previous_files = read_files(tmp_path)
    assert name in run_program(
        "trilife", "run", scene, "--frames=1000000", "--out", tmp_path, expected_status=2, timeout=60
    )
    assert read_files(tmp_path) == previous_files


@pytest.mark.parametrize("directory", ["/proc", "/dev/null/out"])
def test_unwritable_directory_is_rejected_before_simulation(directory, scene):
    output = run_program(
        "trilife", "run", scene, "--frames=1000000", "--out", directory, expected_status=2, timeout=60
    )
    assert f"{directory}: cannot write results there" in output


def test_suggested_command_quotes_the_output_directory(scene, output_directory):
    suggested_command = run_program("trilife", "run", scene, "--out", output_directory).split("`")[-2]
    assert shlex.split(suggested_command) == ["trilife", "report", str(output_directory)]


def test_edited_result_file_is_treated_as_a_user_file(scene, output_directory):
    run_program("trilife", "run", scene, "--vcd", "--out", output_directory)
    (output_directory / "waves.gtkw").write_text("user data")
    run_program("trilife", "run", scene, "--out", output_directory)
    assert (output_directory / "waves.gtkw").read_text() == "user data"
    assert not (output_directory / "waves.vcd").exists()
    (output_directory / "config.yaml").write_text("gpcs: 1")
    assert start_run(scene, output_directory).wait() == 2
    assert (output_directory / "config.yaml").read_text() == "gpcs: 1"
