"""Tests waveform output: signals, views, time windows, file formats and interrupted runs."""

import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from programs import BIN_DIRECTORY, ROOT, SCENE, VcdFile, read_gtkw_signals, read_vcd, run_program

LAYOUTS = sorted(path.stem for path in (ROOT / "waves").glob("*.gtkw"))
ASYMMETRIC_CHIP = ["--set=gpcs=3", "--set=sms=[1,2,1]", "--set=memory.partitions=3", "--set=rop.count=5"]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "scene.yaml"
    path.write_text(SCENE)
    return path


def simulate_scene(scene, output_directory, *options, **run_options):
    return run_program(
        "trilife",
        "run",
        scene,
        "--frames=2",
        *ASYMMETRIC_CHIP,
        "--out",
        output_directory,
        *options,
        **run_options,
    )


@pytest.fixture(scope="module")
def default_output(scene):
    simulate_scene(scene, scene.parent / "default", "--vcd", "--fst")
    return scene.parent / "default"


@pytest.fixture(scope="module")
def full_vcd(default_output):
    return read_vcd(default_output / "waves.vcd")


def test_default_waves_have_states_queues_draws_and_commands(full_vcd):
    assert {"busy", "starved"} <= set(full_vcd.get_values("gpu.gpc2.raster.state"))
    assert max(max(full_vcd.get_values(name)) for name in full_vcd.widths if name.endswith("_depth")) > 1
    assert set(full_vcd.get_values("gpu.gpc1.sm1.core.draw")) == {0, 1, 2, 3, 4}
    commands = {
        value for i in range(3) for value in full_vcd.get_values(f"gpu.memory.partition{i}.dram.command")
    }
    assert {"NOP", "ACT"} <= commands and commands & {"RD", "RDA"}
    assert not any("scheduler" in name for name in full_vcd.widths)


def test_states_and_utilization_match_the_counters(default_output, full_vcd):
    stats = json.loads((default_output / "stats.json").read_text())
    end = full_vcd.find_first_time("gpu.front_end.frames_done", 2)
    for unit in stats["frames"][0]["units"]:
        if f"{unit}.state" in full_vcd.widths and not unit.endswith("dram"):
            expected_cycles = sum(frame["units"][unit]["busy_cycles"] for frame in stats["frames"])
            actual_cycles = (
                full_vcd.get_time_at_value(f"{unit}.state", "busy", end) * stats["clock_mhz"] / 1e6
            )
            assert actual_cycles == pytest.approx(expected_cycles, abs=1), unit
    utilization_samples = full_vcd.changes["gpu.gpc0.sm0.core.busy_percent"][3:]
    assert len(utilization_samples) > 2
    for end_time, percent in utilization_samples:
        busy_times = [
            full_vcd.get_time_at_value("gpu.gpc0.sm0.core.state", "busy", timestamp)
            for timestamp in (end_time - 500_000, end_time)
        ]
        assert percent == pytest.approx((busy_times[1] - busy_times[0]) / 5000, abs=0.5)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_pattern_matches_signals(layout, scene, default_output, tmp_path):
    simulate_scene(scene, tmp_path, "--wave-view", layout)
    vcd = read_vcd(tmp_path / "waves.vcd")
    names = "\n".join(vcd.get_gtkwave_names())
    expected = []
    for line in (ROOT / "waves" / f"{layout}.gtkw").read_text().splitlines():
        if line[0] not in "[@-^*":
            assert "*" in line, "GTKWave treats a pattern without * as a literal signal name"
            expected += run_program("grep", "-ie", line, input=names).split()
    assert read_gtkw_signals(tmp_path / "waves.gtkw") == expected
    assert layout != "warps" or len(set(expected)) == len(expected), "a signal is displayed twice"
    for result in ("frame.png", "stats.json"):
        assert (tmp_path / result).read_bytes() == (default_output / result).read_bytes()


def test_warps_show_every_opcode_and_divergence(scene, default_output, tmp_path):
    simulate_scene(scene, tmp_path, "--wave-units", "GPC1.sm1.core, rop[34]")
    vcd = read_vcd(tmp_path / "waves.vcd")
    assert {name.split(".")[1] for name in vcd.widths} == {"gpc1", "rop3", "rop4", "memory"}
    assert all(".sm1.core." in name for name in vcd.widths if ".gpc1." in name)
    opcodes = {value for name in vcd.widths if name.endswith("opcode") for value in vcd.get_values(name)}
    assert {"tex", "bra", "exit", "-"} <= opcodes
    lanes = {value for name in vcd.widths if name.endswith(".lanes") for value in vcd.get_values(name)}
    assert {8, 16, 24, 32} <= lanes


@pytest.mark.parametrize("window", ["time=3us..4500", "Frame=2", "draws=2..3", "draw=4..", "frame=..1"])
def test_window_matches_the_same_interval_of_the_full_dump(window, scene, full_vcd, tmp_path):
    def find_front_end_time(name, value):
        return full_vcd.find_first_time(f"gpu.front_end.{name}", value)

    start, end = {
        "time=3us..4500": (3_000_000, 4_500_000),
        "Frame=2": (find_front_end_time("frames_done", 1), find_front_end_time("frames_done", 2)),
        "draws=2..3": (find_front_end_time("draw", 2), find_front_end_time("draws_retired", 3)),
        "draw=4..": (find_front_end_time("draw", 4), None),
        "frame=..1": (0, find_front_end_time("frames_done", 1)),
    }[window]
    simulate_scene(scene, tmp_path, "--wave-window", window)
    window_vcd = read_vcd(tmp_path / "waves.vcd")
    # An open-ended window has a trailing margin for GTKWave.
    end = end or max(window_vcd.times[-1], find_front_end_time("frames_done", 2))
    assert (window_vcd.times[0], window_vcd.times[-1]) == (start, end)
    for name, changes in full_vcd.changes.items():
        if not name.endswith("busy_percent"):
            initial_value = [value for timestamp, value in changes if timestamp <= start][-1]
            assert window_vcd.changes[name] == [
                (start, initial_value),
                *(change for change in changes if start < change[0] <= end),
            ], name


def test_fst_matches_vcd(default_output, full_vcd):
    converted = VcdFile(run_program("fst2vcd", default_output / "waves.fst"))
    assert converted.changes == full_vcd.changes
    assert '[dumpfile] "waves.fst"' in (default_output / "waves.gtkw").read_text()


def test_wave_numbers_produces_standard_vcd_without_strings(scene, full_vcd, tmp_path):
    simulate_scene(scene, tmp_path, "--wave-numbers")
    vcd = read_vcd(tmp_path / "waves.vcd", allow_strings=False)
    names = re.search(r"\$comment command counts from 0: (.*) \$end", (tmp_path / "waves.vcd").read_text())
    command = "gpu.memory.partition0.dram.command"
    assert [names[1].split()[value] for value in vcd.get_values(command)] == full_vcd.get_values(command)


def test_user_save_file_is_accepted_as_a_view(scene, tmp_path):
    save_file = tmp_path / "my view.gtkw"
    name = "gpu.gpc0.sm0.core.scheduler1.warp[9:0]"
    save_file.write_bytes(f'\ufeff[dumpfile] "old.vcd"\r\n\r\n@22\r\n+{{my warp}} {name} \r\n'.encode())
    simulate_scene(scene, tmp_path / "out", "--wave-view", save_file)
    assert read_gtkw_signals(tmp_path / "out/waves.gtkw") == [name]
    assert name in read_vcd(tmp_path / "out/waves.vcd").get_gtkwave_names()


@pytest.mark.parametrize(
    "options, expected_message",
    [
        (["--wave-units=gpc0.rastor"], "the nearest unit is 'gpc0.raster'"),
        (["--wave-view=warp"], "the layouts are all, crossbar"),
        (["--wave-view=warps", "--wave-units=rop0"], "none of the signals"),
        (["--wave-window=frame=0"], "integers from 1"),
        (["--wave-window=draw=3..2"], "ends before it starts"),
        (["--wave-window=time=5"], "time=FROM..TO"),
        (["--wave-window=3"], "expected time="),
    ],
)
def test_rejects_invalid_options(options, expected_message, scene, tmp_path):
    assert expected_message in simulate_scene(scene, tmp_path, *options, expected_status=2)
    assert not list(tmp_path.iterdir())


def get_cpu_seconds(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().split()[13]) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("file_format", ["vcd", "fst"])
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_run_preserves_partial_waves_and_previous_result(stop_signal, file_format, tmp_path):
    run_program("trilife-dram", "--set=traffic.requests=10", "--vcd", "--out", tmp_path)
    previous_files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    long_command = [
        BIN_DIRECTORY / "trilife-dram",
        "--set=traffic.requests=1e9",
        f"--{file_format}",
        "--out",
        tmp_path,
    ]
    with subprocess.Popen(long_command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and get_cpu_seconds(process.pid) < 0.15:
            time.sleep(0.01)
        process.send_signal(stop_signal)
        process.communicate()  # The FST converter keeps the pipe open until it exits.
    assert previous_files == {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    [directory] = tmp_path.glob("unfinished-waves-*")
    assert "dram.command" in read_gtkw_signals(directory / "waves.gtkw")
    if file_format == "vcd":
        run_program("vcd2fst", directory / "waves.vcd", directory / "waves.fst")
    assert "\nsACT " in run_program("fst2vcd", directory / "waves.fst")


def test_write_failure_leaves_only_complete_lines(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_001, 300_001))

    assert "cannot write" in run_program(
        "trilife-dram", "--vcd", "--out", tmp_path, expected_status=1, preexec_fn=limit_file_size
    )
    [truncated_path] = tmp_path.glob("unfinished-waves-*/waves.vcd")
    assert "ACT" in read_vcd(truncated_path).get_values("dram.command")
    run_program("trilife-dram", "--fst", "--out", tmp_path, expected_status=1, preexec_fn=limit_file_size)
    assert not (tmp_path / "stats.json").exists()
