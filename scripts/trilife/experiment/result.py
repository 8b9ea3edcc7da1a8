"""The result of an experiment: its table, figures, checks and images."""

from pathlib import Path

import pandas as pd

from trilife.experiment.experiment_file import Check, Experiment, Figure
from trilife.sweep.expression import Expression, to_boolean
from trilife.sweep.measure_check import check_measures
from trilife.sweep.plan import Plan, format_point
from trilife.sweep.runner import Runner
from trilife.sweep.store import Store
from trilife.sweep.table import Table
from trilife.sweep.table_formats import format_cell


class ExperimentResult:
    """Runs the experiment on construction. Raises OSError if a point fails."""

    def __init__(self, experiment: Experiment, runner: Runner, store: Store, mechanism_off: bool = False):
        self.experiment, self._store = experiment, store
        self._plan = Plan(
            experiment.sweep,
            experiment.checker_settings | (experiment.mechanism_off if mechanism_off else {}),
        )
        check_measures(self._plan, experiment.expressions)
        failures = runner.run(self._plan, store)
        for job in self._plan.jobs:
            if job.key in failures:
                raise OSError(f"{experiment.name}: {format_point(job.point)}: {failures[job.key]}")
        self.table = Table(self._plan, store, failures, experiment.expressions)
        self.table.raise_first_error()

    def _select_rows(self, where: Expression | None) -> pd.Series:
        return self.table.is_ok & (to_boolean(where(self.table)) if where else True)

    def _select_nonempty_rows(self, where: Expression | None) -> pd.Series:
        if not (rows := self._select_rows(where)).any() and where:
            where.source.fail("no point matches the filter")
        return rows

    def evaluate_check(self, check: Check) -> str:
        """Returns a message that names the failing points, or an empty string if `check` passes."""
        rows, passed = self._select_nonempty_rows(check.where), check.condition(self.table)
        if not pd.api.types.is_bool_dtype(passed.dropna().infer_objects()):
            check.condition.source.fail("a check must be a Boolean expression, such as a comparison")
        failed_rows = passed.index[rows & ~to_boolean(passed)]
        if not len(failed_rows):
            return ""
        suffix = f" and {len(failed_rows) - 1} more" if len(failed_rows) > 1 else ""
        return f"fails at {format_point(self.table.jobs[failed_rows[0]].point)}{suffix}"

    def get_failed_checks(self) -> dict[str, str]:
        """Returns the failure message of each failed check, by its description."""
        return {
            check.description: message
            for check in self.experiment.checks
            if (message := self.evaluate_check(check))
        }

    def format_figure(self, figure: Figure) -> str:
        """Formats the measured value of `figure`, or its range if several points match."""
        rows = self._select_rows(figure.where)
        if (values := figure.measured(self.table)[rows].dropna()).empty:
            return "not measured at this size"
        bounds = dict.fromkeys(format_cell(value, 3) for value in (values.min(), values.max()))
        separator = "" if figure.unit in ("", "%", "x") else " "
        return " to ".join(bounds) + separator + figure.unit

    def get_display_table(self) -> pd.DataFrame:
        table, columns = self.table, self.experiment.displayed_columns
        if columns:
            return table.frame[table.varied_axes].assign(**{column.text: column(table) for column in columns})
        return table.frame[
            list(dict.fromkeys([*table.varied_axes, "cycles", *self.experiment.sweep.columns]))
        ]

    def get_images(self) -> list[tuple[str, Path]]:
        """Returns the caption and path of each image, taken from the first matching point."""
        images = []
        for image in self.experiment.images:
            for directory in self.table.frame["folder"][self._select_rows(image.where)][:1]:
                if not (path := self._store.directory / directory / image.file.as_text()).is_file():
                    image.file.fail(f"the run did not write '{image.file.as_text()}'; check 'options'")
                images.append((image.caption, path))
        return images
