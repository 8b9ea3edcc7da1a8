"""The output directory of a sweep: each point's results under its key, and the tables and plots."""

import fcntl
import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from trilife.errors import InputError
from trilife.results import SWEEP_MANIFEST_FILE
from trilife.sweep.worker import Outcome

FORMAT_VERSION = 1
POINT_METADATA_FILE = "point.json"
COMPLETION_MARKER_FILE = "results.csv"


class Store:
    """Locks `directory` against concurrent sweeps. All writes are atomic."""

    def __init__(self, directory: Path):
        self.directory = directory
        self.temporary_directory = directory / ".trilife-sweep-running"
        try:
            directory.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(directory, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(self.temporary_directory, ignore_errors=True)
            self.temporary_directory.mkdir()
            (directory / "points").mkdir(exist_ok=True)
        except OSError as error:
            if hasattr(self, "_lock"):
                os.close(self._lock)
            reason = "another sweep is using it" if isinstance(error, BlockingIOError) else error.strerror
            raise InputError(f"{directory}: cannot write results there: {reason}") from None

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self.temporary_directory, ignore_errors=True)
        os.close(self._lock)

    def get_point_directory(self, key: str) -> Path:
        return self.directory / "points" / key

    def has_point(self, key: str) -> bool:
        """Returns True if the point is stored. Comparing file sizes detects truncated or modified results."""
        try:
            metadata = json.loads((self.get_point_directory(key) / POINT_METADATA_FILE).read_bytes())
            sizes = {
                name: (self.get_point_directory(key) / name).stat().st_size for name in metadata["sizes"]
            }
            return bool(metadata["format_version"] == FORMAT_VERSION and sizes == metadata["sizes"])
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def add_point(self, key: str, command: list[str], outcome: Outcome) -> None:
        staging_directory = self.temporary_directory / key
        staging_directory.mkdir()
        files = {Path(name).name: contents for name, contents in outcome["files"].items()}
        sizes = {name: (staging_directory / name).write_bytes(files[name]) for name in files}
        sizes = {name: size for name, size in sizes.items() if not name.startswith(".")}
        metadata = {"format_version": FORMAT_VERSION, "command": command, "seconds": outcome["seconds"]}
        (staging_directory / POINT_METADATA_FILE).write_text(
            json.dumps(metadata | {"sizes": sizes}, indent=1)
        )
        if not self.get_point_directory(key).exists():
            staging_directory.rename(self.get_point_directory(key))
            return
        (self.get_point_directory(key) / POINT_METADATA_FILE).unlink(missing_ok=True)
        for name in [*files, POINT_METADATA_FILE]:
            (staging_directory / name).replace(self.get_point_directory(key) / name)

    def _read_manifest(self) -> set[str]:
        path = self.directory / SWEEP_MANIFEST_FILE
        return {Path(name).name for name in path.read_text().split()} if path.exists() else set()

    def check_overwrite(self, names: Iterable[str]) -> None:
        """Raises InputError if any of `names` exists and was not written by a previous sweep."""
        for name in set(names) - self._read_manifest():
            if os.path.lexists(self.directory / name):
                raise InputError(
                    f"{self.directory / name}: not created by a previous sweep, and would be overwritten"
                )

    def publish_results(self, files: dict[str, bytes]) -> None:
        """Replaces the previous results. results.csv is deleted first and written last, to mark a complete
        set.
        """
        self.check_overwrite(files)
        staging_directory = Path(tempfile.mkdtemp(dir=self.temporary_directory))
        for name, contents in files.items():
            (staging_directory / name).write_bytes(contents)

        def write_manifest(names: Iterable[str]) -> None:
            (staging_directory / SWEEP_MANIFEST_FILE).write_text("\n".join(sorted(names)))
            (staging_directory / SWEEP_MANIFEST_FILE).replace(self.directory / SWEEP_MANIFEST_FILE)

        previous_names = self._read_manifest()
        write_manifest(previous_names | set(files))
        for name in sorted(previous_names, key=lambda name: name != COMPLETION_MARKER_FILE):
            (self.directory / name).unlink(missing_ok=True)
        for name in sorted(files, key=lambda name: name == COMPLETION_MARKER_FILE):
            (staging_directory / name).replace(self.directory / name)
        write_manifest(files)
