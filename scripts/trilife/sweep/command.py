"""Simulates or searches the design points of a sweep file, and tabulates and plots the results."""

import argparse
import logging
import math
import signal
import sys
from pathlib import Path

from trilife.resolver import Resolver
from trilife.sweep.plan import WARNING_PREFIX, format_point
from trilife.sweep.runner import Runner
from trilife.sweep.session import SweepResult, plan_sweep, run_sweep
from trilife.sweep.sweep_file import Sweep
from trilife.sweep.table_formats import format_table

MAX_PRINTED_ROW_COUNT = 24
MAX_PRINTED_DESIGN_COUNT = 5


def add_runner_options(parser: argparse.ArgumentParser) -> None:
    execution_group = parser.add_mutually_exclusive_group()
    execution_group.add_argument(
        "-j", "--jobs", type=int, metavar="N", help="number of parallel local runs (default: one per core)"
    )
    execution_group.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask scheduler, e.g. tcp://HOST:PORT"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="wall-clock timeout per point")


def create_runner(options: argparse.Namespace) -> Runner:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Dask leaves timers pending on close, which asyncio would log.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    return Runner(options.jobs, options.scheduler, options.timeout)


def print_result(sweep: Sweep, result: SweepResult) -> None:
    table, ranking = result.table, result.ranking
    if ranking is None:
        return
    goals = [goal.text for goal, _ in sweep.goals]
    names = dict.fromkeys([*table.axes, "cycles", *goals, *sweep.columns, "pareto"])
    rows = table.frame.loc[table.is_ok, [name for name in names if name in table.frame]]
    if (has_warnings := table.frame.loc[table.is_ok, "warnings"] != "").any():
        rows = rows.assign(warnings=has_warnings)
    if len(rows) > MAX_PRINTED_ROW_COUNT:
        rows = rows[rows.pop("pareto")]
        print(
            "Pareto front"
            + (
                f", {MAX_PRINTED_ROW_COUNT} of {len(rows)} points:"
                if len(rows) > MAX_PRINTED_ROW_COUNT
                else ":"
            )
        )
    rows.insert(0, "#", rows.index + 1, allow_duplicates=True)
    print(format_table(rows[:MAX_PRINTED_ROW_COUNT]))
    if len(ranking := ranking[ranking["scene"] == ""]):
        print(f"\nEffect on {sweep.rank.text} (worst / best):")
        print(format_table(ranking.drop(columns="scene")) + "\n")


def print_search_result(sweep: Sweep, result: SweepResult) -> None:
    assert result.search
    designs = result.search.designs
    if message := result.search.first_validation_error:
        print(f"{WARNING_PREFIX}the search skipped invalid designs, such as: {message}", file=sys.stderr)
    if not designs["feasible"].any():
        print(f"{WARNING_PREFIX}no simulated design meets the constraints", file=sys.stderr)
        return
    is_single_goal = len(result.search.goals) == 1
    name, is_maximized = next(iter(result.search.goals.items()))
    rows = designs[designs["feasible" if is_single_goal else "best"]].drop(columns=["feasible", "best"])
    rows = rows.sort_values(name, ascending=not is_maximized, kind="stable")
    print("Best designs:" if is_single_goal else "Pareto-optimal designs:")
    print(format_table(rows[: MAX_PRINTED_DESIGN_COUNT if is_single_goal else MAX_PRINTED_ROW_COUNT]))
    print(
        f"Searched {len(designs)} of {count_designs(sweep)} designs, and rejected "
        f"{result.search.rejected_count} more without a simulation."
    )


def count_designs(sweep: Sweep) -> int:
    return math.prod(map(len, sweep.space.factors))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("trilife sweep", description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path, metavar="FILE", help="sweep file (YAML)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="output directory (default: out/NAME)")
    parser.add_argument("--check", action="store_true", help="validate every point without simulating")
    parser.add_argument("--no-plots", action="store_true", help="write the tables only")
    add_runner_options(parser)
    options = parser.parse_args(arguments)
    output_directory = options.out or Path("out", options.file.stem)

    with Resolver() as resolver, create_runner(options) as runner:
        plan = plan_sweep(resolver, options.file)
        invalid_count = sum(bool(job.validation_error) for job in plan.jobs)
        if options.check and plan.sweep.search:
            print(f"The search can select among {count_designs(plan.sweep)} designs")
            return 0
        if options.check:
            print(
                f"{len(plan.jobs) - invalid_count} points can run"
                + f", {invalid_count} are impossible" * bool(invalid_count)
            )
            return 0
        result = run_sweep(plan, runner, output_directory, not options.no_plots)
    (print_search_result if result.search else print_result)(plan.sweep, result)
    frame = result.table.frame
    point_count = len(frame if result.search else plan.jobs)
    failed_rows = frame.index[frame["status"] == "failed"]
    for row in failed_rows[:5]:
        print(
            f"trilife: {format_point(result.table.jobs[row].point)}: {frame['error'][row]}", file=sys.stderr
        )
    counts = {
        "simulated": runner.simulated_count,
        "reused": runner.reused_count,
        "impossible": invalid_count,
        "failed": len(failed_rows),
        "removed by 'where'": point_count - len(frame),
    }
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count)
    print(f"{point_count} points: {summary}. Results are in {output_directory}")
    return 1 if len(failed_rows) else 0
