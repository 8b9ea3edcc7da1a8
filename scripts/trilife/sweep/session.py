"""Runs a sweep end to end: plans it, simulates it, and writes its tables and plots."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from trilife.errors import InputError
from trilife.resolver import Resolver
from trilife.sweep.analysis import compute_pareto_front, evaluate_numeric, rank_axes_by_scene
from trilife.sweep.measure_check import check_measures
from trilife.sweep.plan import Plan
from trilife.sweep.runner import Runner
from trilife.sweep.store import Store
from trilife.sweep.sweep_file import SWEEP_KEYS, Sweep
from trilife.sweep.table import Table
from trilife.sweep.table_formats import encode_csv

if TYPE_CHECKING:
    from trilife.sweep.search import SearchResult

SweepSource = Path | str | Mapping[str, Any]
RESULT_FILE_NAMES = ("results.csv", "ranking.csv", "ranking.png", "parameters.png", "pareto.png")
SEARCH_FILE_NAMES = ("search.csv", "search.png")


@dataclass(frozen=True)
class SweepResult:
    table: Table
    ranking: pd.DataFrame | None
    search: "SearchResult | None"


def to_json_value(value: Any) -> Any:
    """Converts a path, a range or a NumPy value to a JSON-serialisable value."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, range) else str(value)


def validate_expressions(plan: Plan) -> None:
    """Evaluates every expression on stub results, so that errors are reported before any simulation."""
    sweep = plan.sweep
    check_measures(plan, sweep.expressions)
    table = Table(plan, None, {}, sweep.expressions)
    table.raise_first_error()
    if sweep.search:  # The search evaluates these before it adds its columns.
        for constraint in sweep.search.constraints:
            constraint.expression.compute_excess(table)
        for goal, _ in sweep.search.goals:
            evaluate_numeric(table, goal)
        table.frame = table.frame.assign(design=1, feasible=True, best=True)
    if sweep.result_filter:  # The Pareto front is computed after the filter, which cannot read it.
        sweep.result_filter.expression(table)
    table.frame["pareto"] = True
    for expression in sweep.expressions:
        if expression not in sweep.columns.values():  # `Table` has evaluated the columns.
            expression(table)
    for expression in (
        sweep.rank,
        *(goal for goal, _ in sweep.goals),
        *(y for plot in sweep.plots for y in plot.ys),
    ):
        evaluate_numeric(table, expression)


def plan_sweep(resolver: Resolver, source: SweepSource) -> Plan:
    if isinstance(source, Mapping):
        text = json.dumps(source, default=to_json_value, ensure_ascii=False)
        file, directory = resolver.parse_yaml(text, "the sweep"), Path()
    else:
        file, directory = resolver.load_yaml(Path(source)), Path(source).parent
    plan = Plan(Sweep(file, file.get_fields(*SWEEP_KEYS, "search"), directory))
    if plan.sweep.search:
        # The import is deferred because Optuna takes a second to load.
        from trilife.sweep.search import plan_example_design

        plan = plan_example_design(plan)
    validate_expressions(plan)
    for warning in plan.warnings:
        print(warning, file=sys.stderr)
    return plan


def get_plot_file_names(sweep: Sweep) -> list[str]:
    return [f"plot-{index + 1}.png" for index in range(len(sweep.plots))]


def render_custom_plots(sweep: Sweep, table: Table) -> dict[str, bytes]:
    # The import is deferred because Matplotlib takes half a second to load.
    from trilife.sweep.plots import render_custom_plot

    return {
        name: render_custom_plot(table, plot)
        for name, plot in zip(get_plot_file_names(sweep), sweep.plots, strict=True)
    }


def render_standard_plots(
    sweep: Sweep, table: Table, ranking: pd.DataFrame | None, search: "SearchResult | None"
) -> dict[str, bytes]:
    from trilife.sweep import plots

    files = {"pareto.png": plots.render_pareto_plot(table, sweep.goals)}
    if search:
        files["search.png"] = plots.render_search_plot(search.designs, search.goals)
    if ranking is not None and len(ranking):
        files["ranking.png"] = plots.render_ranking_plot(ranking, sweep.rank)
        files["parameters.png"] = plots.render_parameters_plot(
            table, sweep.rank, list(ranking["parameter"].unique())
        )
    return files


def run_sweep(plan: Plan, runner: Runner, output_directory: Path, plots: bool) -> SweepResult:
    sweep = plan.sweep
    with Store(output_directory) as store:
        search_file_names = SEARCH_FILE_NAMES if sweep.search else ()
        store.check_overwrite([*RESULT_FILE_NAMES, *search_file_names, *get_plot_file_names(sweep)])
        files, ranking, search = {}, None, None
        if sweep.search:
            from trilife.sweep.search import run_search

            search = run_search(plan, runner, store)
            table = search.table
            files["search.csv"] = encode_csv(search.designs)
        else:
            table = Table(plan, store, runner.run(plan, store), sweep.expressions)
        table.print_warnings()
        try:
            if table.is_ok.any():
                table.frame.insert(len(table.axes) + 1, "pareto", compute_pareto_front(table, sweep.goals))
                # A search's points are too few and too correlated to separate the effects of the axes.
                if not search:
                    ranking = rank_axes_by_scene(table, sweep.rank)
                    files["ranking.csv"] = encode_csv(ranking)
                if plots and not table.errors:
                    files |= render_standard_plots(sweep, table, ranking, search)
                    files |= render_custom_plots(sweep, table)
        # The table is still written if an analysis or plot fails.
        except InputError as error:
            table.errors.append(error)
        store.publish_results(files | {"results.csv": encode_csv(table.frame)})
        if table.errors:
            raise InputError(
                f"{table.errors[0]}\n{output_directory / 'results.csv'} was still written. "
                "The points are stored, so the corrected sweep does not simulate them again."
            )
    return SweepResult(table, ranking, search)
