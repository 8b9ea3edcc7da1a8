"""Code that runs on a worker. It is pickled by value with its tasks, so it must not import trilife."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, TypedDict

TEXT_FILE_SUFFIXES = (".csv", ".json", ".txt")
MAX_MESSAGE_LENGTH = 4000


class Outcome(TypedDict):
    error: str
    seconds: float
    files: dict[str, bytes]


class Snapshot:
    """The simulator and its input files, by absolute path. Runs use a copy in a temporary directory."""

    def __init__(self, program: str, files: dict[str, bytes]):
        self.program, self.files = program, files
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._root_directory: tempfile.TemporaryDirectory[str] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.program, self.files)

    def unpack_files(self, parent_directory: str | None) -> str:
        """Writes the files under `parent_directory` on the first call, and returns the root of the copy."""
        with self._lock:
            if not self._root_directory:
                root_directory = tempfile.TemporaryDirectory(prefix="trilife-", dir=parent_directory)
                for name, contents in self.files.items():
                    os.makedirs(os.path.dirname(root_directory.name + name), exist_ok=True)
                    Path(root_directory.name + name).write_bytes(contents)
                prefix = Path(root_directory.name + self.program).parent.parent
                for executable in (
                    Path(root_directory.name + self.program),
                    *prefix.glob("libexec/trilife/*"),
                ):
                    os.chmod(executable, 0o700)
                self._root_directory = root_directory
            return self._root_directory.name

    def close(self) -> None:
        for process in list(self._processes):
            process.kill()
        if self._root_directory:
            self._root_directory.cleanup()

    def simulate(
        self, scene: str, options: list[str], timeout: float | None, parent_directory: str | None
    ) -> Outcome:
        root = self.unpack_files(parent_directory)
        with tempfile.TemporaryDirectory(prefix="out-", dir=root) as output_directory:
            start = time.monotonic()
            command = [root + self.program, "run", *options, "--out", output_directory, "--", root + scene]
            error = self._run_process(command, root, timeout).replace(root, "")[:MAX_MESSAGE_LENGTH]
            seconds = time.monotonic() - start
            files = (
                {} if error else {path.name: path.read_bytes() for path in Path(output_directory).iterdir()}
            )
        for name in files:
            if name.endswith(TEXT_FILE_SUFFIXES):
                files[name] = files[name].replace(os.fsencode(root), b"")
        return {"error": error, "seconds": seconds, "files": files}

    def _run_process(self, command: list[str], root: str, timeout: float | None) -> str:
        """Returns the error message, or "" on success. The subprocess is killed if its parent dies."""
        environment = os.environ | {"TRILIFE_INPUT_ROOT": root}
        wrapped_command = ["setpriv", "--pdeathsig", "KILL", *command]
        devnull = subprocess.DEVNULL
        # Use a separate process group, so that a signal to the worker is not reported as a failed point.
        with subprocess.Popen(
            wrapped_command,
            env=environment,
            stdin=devnull,
            stdout=devnull,
            stderr=subprocess.PIPE,
            process_group=0,
        ) as process:
            self._processes.add(process)
            try:
                stderr = process.communicate(timeout=timeout)[1].decode(errors="replace").strip()
            except subprocess.TimeoutExpired:
                return f"timed out after {timeout:g} seconds"
            finally:
                process.kill()
                self._processes.discard(process)
        return format_failure(process.returncode, stderr) if process.returncode else ""


def format_failure(exit_status: int, stderr: str) -> str:
    if exit_status < 0:
        return f"{signal.strsignal(-exit_status)} {stderr}".strip()
    return stderr.removeprefix("trilife: ") or f"exit status {exit_status}"


def create_snapshot(program: str, files: dict[str, bytes]) -> Snapshot:
    return Snapshot(program, files)


def simulate_on_worker(snapshot: Snapshot, scene: str, options: list[str], timeout: float | None) -> Outcome:
    from distributed import get_worker

    return snapshot.simulate(scene, options, timeout, get_worker().local_directory)


def close_on_worker(key: str, dask_worker: Any) -> None:
    with contextlib.suppress(KeyError):
        dask_worker.data[key].close()
