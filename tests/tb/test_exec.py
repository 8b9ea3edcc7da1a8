"""Runs unmodified programs under `trilife exec`, replays their captures, and tests failures of both sides."""

import json
import os
import signal
import struct
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from PIL import Image, ImageChops, ImageStat
from programs import BIN_DIRECTORY, run_program

TRILIFE = BIN_DIRECTORY / "trilife"
PRESENT_FRAMES = BIN_DIRECTORY.parent / "tests/present_frames"
CAPTURE_COMMAND = [TRILIFE, "exec", "--capture=test.capture"]
XVFB_RUN = ["xvfb-run", "--auto-servernum"]


@pytest.fixture(autouse=True)
def enter_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start_process():
    """Returns a function that starts a command in a new process group, which is killed after the test."""
    processes = []

    def start(*command):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, text=True, start_new_session=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def find_descendant(process, name):
    [descendant] = [
        child for child in psutil.Process(process.pid).children(recursive=True) if child.name() == name
    ]
    return descendant


def read_frames(directory):
    return json.loads(Path(directory, "stats.json").read_text())["frames"]


def read_picture(directory):
    return Image.open(Path(directory, "frame.png")).convert("RGB")


def assert_replay_equals_live_run(*options):
    run_program(TRILIFE, "run", "test.capture", "--out=replay", *options)
    assert read_frames("replay") == read_frames("out")
    assert read_picture("replay") == read_picture("out")


def assert_three_frames_are_usable():
    assert len(read_frames("out")) == 3 and read_picture("out").getpixel((0, 0)) == (3, 255, 0)
    assert_replay_equals_live_run()
    assert sorted(os.listdir()) == ["out", "replay", "test.capture"]


def assert_program_replays_on_two_presets(minimum_color_count):
    assert len(set(read_picture("out").getdata())) >= minimum_color_count
    assert_replay_equals_live_run("--timed-frames=3-")
    run_program(TRILIFE, "run", "test.capture", "--out=mobile", "--timed-frames=3-", "--config=tegra-x1")
    for live, mobile in zip(read_frames("out"), read_frames("mobile"), strict=True):
        assert live["cycles"] != mobile["cycles"]
    assert read_picture("mobile") == read_picture("out")


def test_vkcube_replays_with_the_live_cycles():
    vkcube = ["vkcube", "--c", "4", "--width", "96", "--height", "64"]
    run_program(*XVFB_RUN, *CAPTURE_COMMAND, "--timed-frames=3-", "--", *vkcube)
    assert_program_replays_on_two_presets(minimum_color_count=100)


def test_glxgears_replays_with_the_live_cycles(start_process):
    process = start_process(
        *XVFB_RUN, *CAPTURE_COMMAND, "--timed-frames=3-", "--", "glxgears", "-geometry", "64x64"
    )
    # glxgears never ends, so it is stopped once the statistics of a frame are being written.
    while not any(b'"units"' in path.read_bytes() for path in Path().rglob("*stats.json*")):
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    find_descendant(process, "glxgears").terminate()
    assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert_program_replays_on_two_presets(minimum_color_count=20)


def test_output_and_exit_status_pass_through():
    script = f'"{PRESENT_FRAMES}" 2; "{PRESENT_FRAMES}" 1; cat; echo message >&2; exit 7'
    process = subprocess.run(
        [TRILIFE, "exec", "--", "sh", "-c", script], input="input\n", capture_output=True, text=True
    )
    assert (process.returncode, process.stdout) == (7, "presented\npresented\ninput\n")
    assert process.stderr.startswith("message\n")
    assert len(read_frames("out")) == 3


def test_program_that_never_uses_the_gpu_is_reported():
    assert "true submitted no work to the GPU" in run_program(*CAPTURE_COMMAND, "--", "true")
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_missing_program_is_an_input_error():
    output = run_program(*CAPTURE_COMMAND, "--", "./missing", expected_status=2)
    assert "./missing: the program cannot be started: No such file" in output
    assert "must follow `--`" in run_program(TRILIFE, "exec", "vkcube", expected_status=2)
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_capture_does_not_replace_another_file():
    Path("test.capture").write_text("notes")
    assert "is not a capture" in run_program(*CAPTURE_COMMAND, "--", PRESENT_FRAMES, expected_status=2)
    assert Path("test.capture").read_text() == "notes"


def test_crash_keeps_the_completed_frames():
    run_program(*CAPTURE_COMMAND, "--", PRESENT_FRAMES, 3, "crash", expected_status=128 + signal.SIGSEGV)
    assert_three_frames_are_usable()


@pytest.mark.parametrize(
    "target, signal_number",
    [("program", signal.SIGKILL), ("process group", signal.SIGINT), ("simulator", signal.SIGTERM)],
)
def test_signal_keeps_the_completed_frames_and_leaves_no_process(target, signal_number, start_process):
    process = start_process(*CAPTURE_COMMAND, "--", PRESENT_FRAMES, "3", "pause")
    assert process.stdout.readline() == "presented\n"
    children = psutil.Process(process.pid).children(recursive=True)
    program = find_descendant(process, PRESENT_FRAMES.name)
    target_id = {"program": program.pid, "process group": -process.pid, "simulator": process.pid}[target]
    os.kill(target_id, signal_number)
    assert process.wait(timeout=60) == 128 + signal_number
    assert psutil.wait_procs(children, timeout=10)[1] == []
    assert_three_frames_are_usable()


def test_sighup_stays_ignored_under_nohup(start_process):
    process = start_process("nohup", *CAPTURE_COMMAND, "--", PRESENT_FRAMES, "3", "pause")
    assert process.stdout.readline() == "presented\n"
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    assert int(status["SigIgn"], 16) >> (signal.SIGHUP - 1) & 1


@pytest.mark.parametrize(
    "failure, cause", [("endless-shader", "watchdog"), ("invalid-call", "vkCmdDispatch: the bound pipeline")]
)
def test_stopped_simulator_loses_the_device_and_prints_the_cause(failure, cause):
    output = run_program(
        *CAPTURE_COMMAND, "--set=sm.watchdog=10000", "--", PRESENT_FRAMES, 3, failure, expected_status=1
    )
    assert "VK_ERROR_DEVICE_LOST" in output and "stopped in frame 4" in output and cause in output
    assert_three_frames_are_usable()


def test_killed_simulator_loses_the_device(start_process):
    process = start_process(TRILIFE, "exec", "--functional", "--", PRESENT_FRAMES, "1", "endless-wait")
    assert process.stdout.readline() == "presented\n"
    process.kill()
    assert "VK_ERROR_DEVICE_LOST" in process.communicate(timeout=60)[0]


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data[:100] + bytes([data[100] ^ 1]) + data[101:], "damaged"),
        (lambda data: data[:-8] + struct.pack("<q", 2), "damaged"),
        (lambda data: data[:-8] + struct.pack("<q", 4), "damaged"),
        (lambda data: data[:20] + struct.pack("<I", 99) + data[24:], "format version 99"),
    ],
)
def test_damaged_capture_is_an_input_error(damage, message):
    run_program(*CAPTURE_COMMAND, "--functional", "--", PRESENT_FRAMES, 3)
    Path("bad.capture").write_bytes(damage(Path("test.capture").read_bytes()))
    output = run_program(TRILIFE, "run", "bad.capture", "--functional", "--out=replay", expected_status=2)
    assert "bad.capture: " in output and message in output


def test_capture_replays_on_another_vulkan_driver():
    run_program(*XVFB_RUN, *CAPTURE_COMMAND, "--functional", "--", "vkcube", "--c", "3", "--use_staging")
    [lavapipe] = Path("/usr/share/vulkan/icd.d").glob("lvp_icd.*.json")
    replay_command = [BIN_DIRECTORY / "trilife-replay", "test.capture", "--picture=native.png"]
    rows = subprocess.check_output(replay_command, text=True, env=os.environ | {"VK_DRIVER_FILES": lavapipe})
    assert len(rows.splitlines()) == 1 + 3
    difference = ImageChops.difference(read_picture("out"), Image.open("native.png").convert("RGB"))
    assert max(ImageStat.Stat(difference).mean) < 1 < max(ImageStat.Stat(read_picture("out")).stddev)


def test_native_replay_rejects_other_files():
    Path("scene.yaml").write_text("commands: []")
    message = run_program(BIN_DIRECTORY / "trilife-replay", "scene.yaml", expected_status=2)
    assert "scene.yaml: this is not a capture" in message
