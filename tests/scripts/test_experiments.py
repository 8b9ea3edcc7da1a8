"""Runs every shipped experiment in-process at its reduced size. `pytest -k p3` selects one."""

import pytest
from sweep_helpers import list_stored_points, write_sweep

from trilife.experiment.experiment_file import Experiment, list_shipped_experiments
from trilife.experiment.result import ExperimentResult
from trilife.resolver import Resolver
from trilife.sweep.runner import Runner
from trilife.sweep.store import Store
from trilife.sweep.table_formats import format_table


@pytest.mark.parametrize("path", list_shipped_experiments(), ids=lambda path: path.stem)
def test_checks_pass_with_mechanism_and_fail_without(path, tmp_path):
    with Resolver() as resolver, Runner(jobs=1) as runner, Store(tmp_path) as store:
        Experiment(resolver, path)
        experiment = Experiment(resolver, path, small=True)

        result = ExperimentResult(experiment, runner, store)
        assert not result.get_failed_checks(), format_table(result.get_display_table())
        assert all(result.format_figure(figure) for figure in experiment.figures)
        assert all(image_path.is_file() for _, image_path in result.get_images())

        disabled_result = ExperimentResult(experiment, runner, store, mechanism_off=True)
        assert disabled_result.get_failed_checks(), format_table(disabled_result.get_display_table())


def test_misspelt_unit_is_found_before_any_run(trilife, tmp_path):
    write_sweep(
        tmp_path,
        """title: T
about: A
expected: E
explanation: X
mechanism_off: {raster.z_cull: false}
plots: {x: sms, y: cycles}
figures: {what: W, expected: E, ours: cycles}
checks: {that: T, holds: count('rastre.z_culled_tiles') > 0}""",
    )
    stderr = trilife("experiment", "sweep.yaml", "-j1", status=2).stderr
    assert "sweep.yaml:10: no unit has the counter 'rastre.z_culled_tiles'" in stderr
    assert not list_stored_points(tmp_path / "out/sweep")
