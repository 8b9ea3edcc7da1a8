"""Fixtures shared by the script tests."""

import subprocess

import pytest

from trilife.installation import get_program_path
from trilife.resolver import Resolver


@pytest.fixture(scope="module")
def resolver():
    with Resolver() as resolver:
        yield resolver


@pytest.fixture
def trilife(tmp_path):
    """Returns a function that runs the simulator in `tmp_path` and asserts that it exits with `status`."""

    def run_trilife(*arguments, status=0):
        process = subprocess.run(
            [get_program_path(), *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    return run_trilife
