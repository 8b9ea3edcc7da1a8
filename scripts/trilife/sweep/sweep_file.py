"""Parses a sweep file: the points to run, and the columns, plots and goals derived from their results."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from trilife.resolver import Node
from trilife.sweep.expression import Expression, Scope, to_boolean
from trilife.sweep.measures import ESTIMATE_COLUMNS, RESULT_COLUMNS
from trilife.sweep.points import MAX_POINT_COUNT, read_space

FORMAT_VERSION = 1
POINT_KEYS = (
    "scenes",
    "config",
    "set",
    "frames",
    "timed_frames",
    "options",
    "grid",
    "list",
    "sample",
    "where",
)
SWEEP_KEYS = (*POINT_KEYS, "impossible", "columns", "plots", "pareto", "rank", "anchors", "format_version")
MAX_SEARCH_POINT_COUNT = 10**18
MAX_SEARCH_RUN_COUNT = 10_000
DEFAULT_BATCH_SIZE = 4

# An expression, paired with True if it is maximised.
Goal = tuple[Expression, bool]


@dataclass(frozen=True)
class Plot:
    x: Expression
    ys: list[Expression]
    panels: Expression | None
    where: Expression | None
    kind: str
    log: str
    unit: str

    @property
    def expressions(self) -> list[Expression]:
        return [item for item in (self.x, *self.ys, self.panels, self.where) if item]


def read_optional_expression(fields: dict[str, Node], key: str) -> Expression | None:
    return Expression(fields[key]) if key in fields else None


def read_plot(plot: Node) -> Plot:
    fields = plot.get_fields("panels", "where", "kind", "log", "unit", required=("x", "y"))
    return Plot(
        x=Expression(fields["x"]),
        ys=[Expression(y) for y in fields["y"].as_list() or [fields["y"]]],
        panels=read_optional_expression(fields, "panels"),
        where=read_optional_expression(fields, "where"),
        kind=fields["kind"].as_choice("lines", "points", "bars", "stack") if "kind" in fields else "lines",
        log=fields["log"].as_choice("x", "y", "xy") if "log" in fields else "",
        unit=fields["unit"].as_text() if "unit" in fields else "",
    )


class PointFilter:
    """The sweep's `where`, with the user's `columns` that it reads directly or through other columns."""

    def __init__(self, expression: Expression, columns: dict[str, Expression]):
        self.expression = expression
        self._all_columns = columns
        self.columns: dict[str, Expression] = {}
        # The axes, parameters and result columns that the filter reads.
        self.inputs = set(expression.names)
        for name, column in reversed(columns.items()):
            if name in self.inputs:
                self.inputs = self.inputs - {name} | column.names
                self.columns = {name: column} | self.columns
        self.needs_results = not self.inputs.isdisjoint(RESULT_COLUMNS) or any(
            item.measures for item in (expression, *self.columns.values())
        )

    def add_columns(self, scope: Scope) -> None:
        parameters = self.expression.source.resolver.defaults
        scope.suggested_names = [*self._all_columns, *RESULT_COLUMNS, *ESTIMATE_COLUMNS, *parameters]
        for name, column in self.columns.items():
            scope.frame[name] = column(scope)

    def select_rows(self, scope: Scope) -> pd.Series:
        """Adds the columns to `scope`, and returns whether each row passes."""
        self.add_columns(scope)
        return to_boolean(self.expression(scope))

    def get_column_values(self, scope: Scope, selected: pd.Series) -> pd.DataFrame:
        """Returns the values that `select_rows` computed for the `selected` rows.

        The table must reuse them, because a column that reads other rows changes when rows are removed.
        """
        return scope.frame.loc[selected, list(self.columns)].reset_index(drop=True)

    def removes_referenced_rows(self, scope: Scope, selected: pd.Series) -> bool:
        """Returns True if a column has a subscript, such as `[gpcs == 1]`, that matches only removed rows."""
        return any(
            matches.any() and not (matches & selected).any()
            for name, column in self._all_columns.items()
            if name not in self.columns
            for matches in column.match_subscripts(scope)
        )

    def require_rows(self, selected: pd.Series) -> None:
        if not selected.any():
            self.expression.source.fail("no point matches the filter")


def read_goals(fields: dict[str, Node]) -> list[Goal]:
    return [
        (Expression(goal), direction == "maximize")
        for direction in fields
        if direction in ("minimize", "maximize")
        for goal in fields[direction].as_list()
    ]


class SearchSettings:
    """The sweep's `search`. The sweep's `where` is one more constraint."""

    def __init__(
        self, source: Node, where: Expression | None, columns: dict[str, Expression], scene_count: int
    ):
        fields = source.get_fields("minimize", "maximize", "constraints", "seed", "batch", required=("runs",))
        self.source = source
        self.run_count = fields["runs"].as_integer(scene_count, MAX_SEARCH_RUN_COUNT)
        self.seed = fields["seed"].as_integer(0, 2**32 - 1) if "seed" in fields else 1
        self.batch_size = (
            fields["batch"].as_integer(1, MAX_SEARCH_RUN_COUNT) if "batch" in fields else DEFAULT_BATCH_SIZE
        )
        self.goals = read_goals(fields) or [(Expression(source.with_text("microseconds")), False)]
        if len({goal.text for goal, _ in self.goals}) < len(self.goals):
            source.fail("the search has the same goal twice")
        conditions = map(Expression, fields["constraints"].as_list() if "constraints" in fields else [])
        self.constraints = [PointFilter(item, columns) for item in (*conditions, where) if item]
        for expression in self.expressions:
            for item in (expression, *PointFilter(expression, columns).columns.values()):
                item.require_single_design()

    @property
    def expressions(self) -> list[Expression]:
        return [*(goal for goal, _ in self.goals), *(item.expression for item in self.constraints)]


class Sweep:
    """A parsed sweep. `fields` are the top-level entries of `file`, and `overrides` replaces some of them.

    Relative paths are resolved against `directory`.
    """

    def __init__(
        self, file: Node, fields: dict[str, Node], directory: Path, overrides: dict[str, Node] | None = None
    ):
        def get_field(key: str, default: str) -> Node:
            return fields.get(key) or file.resolver.parse_yaml(default, file.file)

        if get_field("format_version", "1").as_integer(1, 2**30) > FORMAT_VERSION:
            fields["format_version"].fail("this file requires a later version of trilife")
        self.file, self.resolver, self.directory = file, file.resolver, directory
        is_search = "search" in fields
        impossible = get_field("impossible", "skip" if is_search else "refuse")
        self.skip_impossible = impossible.as_choice("refuse", "skip") == "skip"
        self.columns = {
            name.as_text(): Expression(value) for name, value in get_field("columns", "").get_entries()
        }
        self.plots = [read_plot(plot) for plot in get_field("plots", "").as_list()]
        self.rank = Expression(get_field("rank", "microseconds"))
        max_point_count = MAX_SEARCH_POINT_COUNT if is_search else MAX_POINT_COUNT
        self.space = read_space(file, fields, overrides or {}, max_point_count)
        # A search selects its points while it runs.
        self.points = [] if is_search else self.space.list_points()
        self.axes = (
            self.space.axes
            if is_search
            else list(dict.fromkeys(axis for point in self.points for axis in point.coordinates))
        )
        where = read_optional_expression(fields | (overrides or {}), "where")
        self.search = (
            SearchSettings(fields["search"], where, self.columns, len(self.space.scenes))
            if is_search
            else None
        )
        pareto = get_field("pareto", "minimize: [microseconds, dram_bytes]")
        self.goals = read_goals(pareto.get_fields("minimize", "maximize"))
        if len(self.goals) < 2:
            pareto.fail("a Pareto front requires at least two goals")
        if self.search and "pareto" not in fields:
            area_goal = (Expression(pareto.with_text("estimated_area_mm2")), False)
            self.goals = self.search.goals + [area_goal] * (len(self.search.goals) == 1)

        # `Plan` applies a filter that reads resolved configs, and `Table` applies one that reads results.
        self.config_filter: PointFilter | None = None
        self.result_filter: PointFilter | None = None
        # The columns that a filter on axes has evaluated, with one row per point.
        self.filter_columns = pd.DataFrame()
        if where and not is_search:
            self._add_filter(PointFilter(where, self.columns))
        self.warnings = [
            f"{fields[key].origin}: '{key}' has no effect, because every point replaces it with its own"
            for key in ("config", "frames", "timed_frames", "options")
            if key in fields
            and not overrides
            and self.points
            and all(point.settings[key] is not fields[key] for point in self.points)
        ]

    def _add_filter(self, point_filter: PointFilter) -> None:
        """A filter that reads only axes applies at once, so no config is resolved for a removed point."""
        if point_filter.needs_results:
            self.result_filter = point_filter
        elif any(point_filter.inputs - point.coordinates.keys() for point in self.points):
            self.config_filter = point_filter
        else:
            scope = Scope(pd.DataFrame([point.coordinates for point in self.points]), self.axes)
            selected = point_filter.select_rows(scope)
            point_filter.require_rows(selected)
            if point_filter.removes_referenced_rows(scope, selected):
                self.result_filter = point_filter
            else:
                self.filter_columns = point_filter.get_column_values(scope, selected)
                self.points = list(itertools.compress(self.points, selected))

    @property
    def expressions(self) -> list[Expression]:
        plotted = [expression for plot in self.plots for expression in plot.expressions]
        filters = [self.result_filter.expression] if self.result_filter else []
        goals = [goal for goal, _ in self.goals]
        searched = self.search.expressions if self.search else []
        return [*self.columns.values(), *filters, *plotted, self.rank, *goals, *searched]
