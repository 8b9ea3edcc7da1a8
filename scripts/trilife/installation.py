"""Locates the simulator executable and its data files."""

import os
from pathlib import Path

from trilife.errors import InputError

# The data directory is share/trilife in an installation, and the repository root in a checkout.
DATA_DIRECTORY = Path(__file__).resolve().parents[2]
HELPER_DIRECTORY = "libexec/trilife"


def find_helper_executables() -> list[Path]:
    """Returns the executables that the simulator spawns, such as the shader parser.

    The search starts in the simulator's own prefix. A user-built simulator falls back to the prefix of the
    installation or build.
    """
    for prefix in (
        get_program_path().resolve().parent.parent,
        DATA_DIRECTORY / "../..",
        DATA_DIRECTORY / "build",
    ):
        if (directory := prefix / HELPER_DIRECTORY).is_dir():
            return sorted(path for path in directory.resolve().iterdir() if path.is_file())
    return []


def get_program_path() -> Path:
    """Returns the path of the simulator: TRILIFE_PROGRAM if set, otherwise the built or installed one."""
    if override := os.environ.get("TRILIFE_PROGRAM"):
        return Path(override).absolute()
    for path in (DATA_DIRECTORY / "build/bin/trilife", DATA_DIRECTORY / "../../bin/trilife"):
        if path.is_file():
            return path.resolve()
    raise InputError("trilife executable not found: build it, or set TRILIFE_PROGRAM to its path")
