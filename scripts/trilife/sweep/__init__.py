"""Python API for sweeps:

from trilife import sweep
table = sweep.run({"scenes": ["gearbox"], "grid": {"gpcs": [1, 2, 4]}}, out="out/gpcs")
"""

import tempfile
from pathlib import Path

import pandas as pd

from trilife.resolver import Resolver
from trilife.sweep.runner import Runner
from trilife.sweep.session import SweepSource, plan_sweep, run_sweep


def run(
    sweep: SweepSource,
    out: Path | str | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    plots: bool = False,
) -> pd.DataFrame:
    """Runs a sweep file, or a dict with the same keys, and returns its result table.

    If `out` is None, no files are kept. The other arguments match the options of `trilife sweep`. Invalid
    input raises `trilife.errors.InputError`.
    """
    with Resolver() as resolver, Runner(jobs, scheduler, timeout) as runner:
        if out is None:
            out = runner.enter_context(tempfile.TemporaryDirectory(prefix="trilife-"))
        return run_sweep(plan_sweep(resolver, sweep), runner, Path(out), plots).table.frame
