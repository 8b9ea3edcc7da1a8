"""The result table of a sweep, with one row per point."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from trilife.errors import InputError
from trilife.sweep.expression import Expression, Scope, to_boolean
from trilife.sweep.measures import ESTIMATE_COLUMNS, FRAME_COLUMNS, MEASURES, RESULT_COLUMNS, PointResult
from trilife.sweep.plan import WARNING_PREFIX, Plan
from trilife.sweep.store import Store
from trilife.sweep.sweep_file import PointFilter

STUB_RESULT = dict.fromkeys([*FRAME_COLUMNS, "dram_bytes"], 1) | {"limit": "", "picture": "", "warnings": ""}
MAX_PRINTED_WARNINGS = 20


class Table(Scope):
    """`expressions` lists every expression to be evaluated, so that each point's files are read only once.

    If `store` is None, the results are stubs, on which expressions can be validated before any run. A column
    that cannot be evaluated stays empty, and its error is appended to `errors`. `jobs` holds the job of each
    row.
    """

    def __init__(
        self, plan: Plan, store: Store | None, failures: dict[str, str], expressions: Iterable[Expression]
    ):
        for axis in set(plan.sweep.axes) & {*RESULT_COLUMNS, *ESTIMATE_COLUMNS}:
            plan.sweep.file.fail(f"the axis '{axis}' has the name of a built-in column")
        self.jobs, self._is_search = plan.jobs, bool(plan.sweep.search)
        self.errors: list[InputError] = []
        self._warning_counts: Counter[str] = Counter()
        measures = {measure for expression in expressions for measure in expression.measures}
        rows, measurements = [], []
        for job in self.jobs:
            error = job.validation_error or failures.get(job.key, "")
            row: dict[str, Any] = plan.get_coordinates(job)
            row["status"] = "refused" if job.validation_error else "failed" if error else "ok"
            measurement = {}
            if not store:
                row, measurement = STUB_RESULT | row, dict.fromkeys(measures, 1)
            elif not error:
                result = PointResult(store.get_point_directory(job.key))
                row = result.get_summary() | row
                measurement = {measure: MEASURES[measure[0]][1](result, *measure[1:]) for measure in measures}
                self._warning_counts.update(result.warnings)
            rows.append(
                row | job.estimates | {"folder": "" if error else f"points/{job.key}", "error": error}
            )
            measurements.append(measurement)
        super().__init__(
            pd.DataFrame(rows), plan.sweep.axes, lambda key: plan.get_parameter_column(self.jobs, key)
        )
        self.measured = {
            measure: self.make_column([point_values.get(measure, math.nan) for point_values in measurements])
            for measure in measures
        }

        if self.is_ok.any():
            self._add_columns(plan.sweep.columns, plan.filter_columns)
            if store and plan.result_filter and not self.errors:
                self._filter_rows(plan.result_filter)
        leading_columns = [name for name in (*self.axes, "status", *plan.sweep.columns) if name in self.frame]
        trailing_columns = ["picture", "folder", "error", "warnings"]
        other_columns = [name for name in self.frame if name not in leading_columns + trailing_columns]
        self.frame = self.frame.reindex(columns=leading_columns + other_columns + trailing_columns)

    @property
    def is_ok(self) -> pd.Series:
        return self.frame["status"] == "ok"

    @property
    def is_feasible(self) -> pd.Series:
        """Whether each point ran, and in a search, whether its design meets the constraints."""
        return self.frame["feasible"] if self._is_search else self.is_ok

    @property
    def varied_axes(self) -> list[str]:
        return [axis for axis in self.axes if self.frame[axis].nunique(dropna=False) > 1]

    def raise_first_error(self) -> None:
        if self.errors:
            raise self.errors[0]

    def print_warnings(self) -> None:
        for warning, count in self._warning_counts.most_common(MAX_PRINTED_WARNINGS):
            print(f"{WARNING_PREFIX}{warning} (at {count} point{'s' * (count > 1)})", file=sys.stderr)
        if (omitted_count := len(self._warning_counts) - MAX_PRINTED_WARNINGS) > 0:
            print(f"{WARNING_PREFIX}results.csv has {omitted_count} more warnings", file=sys.stderr)

    def _add_columns(self, columns: dict[str, Expression], filter_columns: pd.DataFrame) -> None:
        for name, expression in columns.items():
            if name in self.frame or name in RESULT_COLUMNS:
                expression.source.fail(f"the column '{name}' already exists")
            try:
                self.frame[name] = filter_columns[name] if name in filter_columns else expression(self)
            except InputError as error:
                self.frame[name] = math.nan
                self.errors.append(error)

    def _filter_rows(self, point_filter: PointFilter) -> None:
        """Keeps a point without results, so that its failure is reported."""
        try:
            selected = to_boolean(point_filter.expression(self)) & self.is_ok
            point_filter.require_rows(selected)
        except InputError as error:
            self.errors.append(error)
            return
        selected |= ~self.is_ok
        self.jobs = list(itertools.compress(self.jobs, selected))
        self.frame = self.frame[selected].reset_index(drop=True)
        self.measured = {
            measure: values[selected].reset_index(drop=True) for measure, values in self.measured.items()
        }
