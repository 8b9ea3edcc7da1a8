"""Tests of sweeps on Dask and of interrupted sweeps. All sockets use the loopback interface."""

import json
import os
import resource
import signal
import socket
import subprocess
import time

import psutil
import pytest
from sweep_helpers import list_stored_points, read_results, start_sweep, wait_until, write_sweep

from common.dask_cluster import start_dask_cluster
from trilife import sweep
from trilife.errors import InputError
from trilife.installation import get_program_path
from trilife.sweep.store import Store

# Two points finish immediately, and two would take hours.
LONG_RUNNING_POINTS = "list: [{scene.size: 8}, {scene.size: 16}, {scene.size: 4096}, {scene.size: 4000}]\n"
LONG_RUNNING_HEADER = "scenes: tile.yaml\nset: {gpcs: 1, sms: 1, scene.iterations: 2000}\n"


def get_simulator_processes(process):
    return [child for child in psutil.Process(process.pid).children() if "run" in child.cmdline()]


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_200_points_match_serial_run_after_worker_is_killed(trilife, tmp_path):
    file = write_sweep(
        tmp_path / "in", "grid: {sm.fp32.latency: {from: 4, to: 23}, sm.warps: {from: 8, to: 44, step: 4}}"
    )
    trilife("sweep", file, "-j1", "--no-plots", "--out", "serial")
    output_directory = tmp_path / "shared"
    with start_dask_cluster(tmp_path, worker_count=2) as (address, _, workers):
        process = start_sweep(file, "--scheduler", address, "--out", output_directory)
        wait_until(lambda: len(list_stored_points(output_directory)) >= 20, process)
        # Deleting the inputs proves that the workers read the snapshot.
        for name in ("tile.yaml", "tint.frag"):
            (file.parent / name).unlink()
        wait_until(lambda: psutil.Process(workers[0].pid).children(), process)
        workers[0].kill()
        assert len(list_stored_points(output_directory)) < 200
        output = process.communicate()
        assert process.returncode == 0, output
        assert not list(tmp_path.glob("worker-1/**/trilife-*"))
    assert (
        read_results(output_directory)["cycles"].nunique() >= 20
        and len(read_results(output_directory)) == 200
    )
    assert (output_directory / "results.csv").read_bytes() == (tmp_path / "serial/results.csv").read_bytes()
    for stats in output_directory.glob("points/*/stats.json"):
        assert stats.read_bytes() == (tmp_path / "serial" / stats.relative_to(output_directory)).read_bytes()


def test_local_sweep_continues_after_suspension(tmp_path, monkeypatch):
    # The default is five minutes.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL", "1s")
    file, output_directory = (
        write_sweep(tmp_path, "grid: {sm.fp32.latency: {from: 4, to: 23}}"),
        tmp_path / "out",
    )
    process = start_sweep(file, "-j2", "--no-plots", "--out", output_directory)
    try:
        wait_until(lambda: list_stored_points(output_directory), process)
        process.send_signal(signal.SIGSTOP)
        # Dask also waits for ten missed heartbeats.
        time.sleep(6)
        process.send_signal(signal.SIGCONT)
        output = process.communicate(timeout=60)
    finally:
        process.kill()
    assert process.returncode == 0 and len(read_results(output_directory)) == 20, output


def test_terminated_worker_fails_no_point_and_lost_scheduler_aborts_sweep(tmp_path):
    file, output_directory = (
        write_sweep(tmp_path, "grid: {scene.size: 4096}", LONG_RUNNING_HEADER),
        tmp_path / "out",
    )
    with start_dask_cluster(tmp_path, worker_count=2) as (address, scheduler, workers):
        process = start_sweep(file, "--scheduler", address, "--out", output_directory)
        wait_until(lambda: any(map(get_simulator_processes, workers)), process)
        first, second = sorted(workers, key=lambda worker: not get_simulator_processes(worker))
        os.killpg(first.pid, signal.SIGTERM)
        wait_until(lambda: get_simulator_processes(second), process)
        scheduler.kill()
        _, stderr = process.communicate()
    assert (
        process.returncode == 1
        and "lost the connection to the scheduler" in stderr
        and "Traceback" not in stderr
    )
    assert not (output_directory / "results.csv").exists()


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_local_sweep_binds_only_loopback_and_resumes_after_signal(trilife, tmp_path, stop_signal):
    file, output_directory = (
        write_sweep(tmp_path, "grid: {scene.size: 8}", LONG_RUNNING_HEADER),
        tmp_path / "out",
    )
    sweep.run(file, output_directory)
    previous_results = (output_directory / "results.csv").read_bytes()
    file.write_text(LONG_RUNNING_HEADER + LONG_RUNNING_POINTS)
    process = start_sweep(file, "-j3", "--out", output_directory)
    try:
        wait_until(
            lambda: (
                len(list_stored_points(output_directory)) == 2 and len(get_simulator_processes(process)) == 2
            ),
            process,
        )
        runs = get_simulator_processes(process)
        sockets = psutil.Process(process.pid).connections("inet")
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}
        with pytest.raises(InputError, match="another sweep is using it"):
            Store(output_directory)
    finally:
        os.killpg(process.pid, stop_signal)
    _, stderr = process.communicate()
    assert (process.returncode, stderr) == (
        (130, "trilife: interrupted\n") if stop_signal == signal.SIGINT else (-stop_signal, "")
    )
    wait_until(lambda: all(map(has_exited, runs)))
    assert (output_directory / "results.csv").read_bytes() == previous_results

    file.write_text(LONG_RUNNING_HEADER + "grid: {scene.size: [8, 16, 4]}")
    assert "1 simulated, 2 reused" in trilife("sweep", file, "--no-plots", "--out", output_directory).stdout
    assert not list(output_directory.glob(".trilife-sweep-running"))


@pytest.mark.parametrize("address", ["pigeon://127.0.0.1", "tcp://127.0.0.1", "127.0.0.1:port"])
def test_invalid_address_gives_one_line_error(trilife, tmp_path, address):
    [stderr] = trilife(
        "sweep", write_sweep(tmp_path, ""), "--scheduler", address, status=2
    ).stderr.splitlines()
    assert f"'{address}' is not a valid Dask scheduler address" in stderr


def test_unresponsive_scheduler_gives_connection_error(tmp_path, monkeypatch):
    file = write_sweep(tmp_path, "")
    monkeypatch.setattr("trilife.sweep.cluster.CONNECT_TIMEOUT_SECONDS", 1)
    with socket.socket() as unresponsive_socket, pytest.raises(OSError, match="connect to tcp://127.0.0.1"):
        unresponsive_socket.bind(("127.0.0.1", 0))
        sweep.run(file, scheduler=f"tcp://127.0.0.1:{unresponsive_socket.getsockname()[1]}")


def test_user_files_are_kept_and_invalid_output_directory_is_rejected(tmp_path):
    file = write_sweep(tmp_path, "")
    (tmp_path / "results.csv").write_text("user data")
    for output_directory, message in (
        (tmp_path, "would be overwritten"),
        (file / "below", "cannot write results there"),
    ):
        with pytest.raises(InputError, match=message):
            sweep.run(file, output_directory)
    assert (tmp_path / "results.csv").read_text() == "user data" and not list_stored_points(tmp_path)


@pytest.mark.parametrize("jobs", [1, 2])
def test_full_disk_preserves_previous_results(tmp_path, jobs):
    file, output_directory = write_sweep(tmp_path, ""), tmp_path / "out"
    sweep.run(file, output_directory)
    previous_results = (output_directory / "results.csv").read_bytes()
    write_sweep(tmp_path, "grid: {sms: [1, 2, 3]}")
    process = subprocess.run(
        [get_program_path(), "sweep", file, f"-j{jobs}", "--out", output_directory],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        capture_output=True,
        text=True,
    )
    assert (
        process.returncode == 1 and "File too large" in process.stderr and "Traceback" not in process.stderr
    )
    assert (output_directory / "results.csv").read_bytes() == previous_results
    assert [
        json.loads(path.read_text())["format_version"] for path in list_stored_points(output_directory)
    ] == [1]
