"""Runs a sweep that optimises. A design is one value of every axis except `scene`, and runs on all scenes."""

import functools
import itertools
import math
import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trilife.errors import InputError
from trilife.sweep.analysis import evaluate_numeric, find_nondominated
from trilife.sweep.expression import Expression
from trilife.sweep.optimizer import Axis, Design, Optimizer, iterate_designs_randomly
from trilife.sweep.plan import Job, Plan, format_point
from trilife.sweep.points import Point
from trilife.sweep.progress import show_progress
from trilife.sweep.runner import BatchRunner, Runner
from trilife.sweep.store import Store
from trilife.sweep.table import Table

SEARCH_COLUMNS = ("design", "feasible", "best")
MAX_EXAMPLE_ATTEMPT_COUNT = 200


@dataclass(frozen=True)
class SearchResult:
    table: Table
    # One row per simulated design.
    designs: pd.DataFrame
    # Maps each goal's column of `designs` to True if the goal is maximised.
    goals: dict[str, bool]
    # The designs that were invalid or broke a constraint that is known beforehand.
    rejected_count: int
    first_validation_error: str


def get_numeric_coordinate(part: Point) -> float | None:
    match list(part.coordinates.values()):
        case [int() | float() as value]:
            return value
    return None


class DesignSpace:
    """Converts a design, which has an index for each axis, to its jobs."""

    def __init__(self, plan: Plan):
        assert plan.sweep.search
        self._plan, self._settings = plan, plan.sweep.search
        self._factors: list[list[Point]] = []
        self.axes: list[Axis] = []
        for parts in plan.sweep.space.factors:
            if scene_part := next((part for part in parts if "scene" in part.coordinates), None):
                scene_part.settings.get("scene", self._settings.source).fail(
                    "a search would optimise the axis 'scene'; "
                    "list the scenes under 'scenes' to run each design on all of them"
                )
            is_ordered = None not in map(get_numeric_coordinate, parts)
            self._factors.append(
                sorted(parts, key=lambda part: get_numeric_coordinate(part) or 0) if is_ordered else parts
            )
            self.axes.append(Axis(len(parts), is_ordered))
        if not self.axes:
            self._settings.source.fail("a search needs axes: specify 'grid', 'list' or 'sample'")
        self.get_jobs = functools.cache(self._create_jobs)
        self.known_violations: dict[Design, float] = {}
        self.first_validation_error = ""

    def _create_jobs(self, design: Design) -> list[Job]:
        space = self._plan.sweep.space
        parts = [factor[index] for factor, index in zip(self._factors, design, strict=True)]
        return [self._plan.create_job(space.make_point((scene, *parts))) for scene in space.scenes]

    def check_validity(self, design: Design) -> bool:
        """Returns False if a job of `design` is invalid, or raises InputError for `impossible: refuse`."""
        invalid_job = next((job for job in self.get_jobs(design) if job.validation_error), None)
        if not invalid_job:
            return True
        message = f"{invalid_job.validation_error}\n  at {format_point(invalid_job.point)}"
        if not self._plan.sweep.skip_impossible:
            raise InputError(message)
        self.first_validation_error = self.first_validation_error or message
        self.known_violations[design] = math.inf
        return False

    def get_known_violation(self, design: Design) -> float:
        """Returns the total violation of the constraints that need no simulation; infinite if invalid."""
        if design not in self.known_violations and self.check_validity(design):
            scope = self._plan.make_config_scope(self.get_jobs(design))
            # The static power is a lower bound of the power.
            scope.frame["estimated_power_w"] = scope.lookup("estimated_static_power_w")
            self.known_violations[design] = 0
            for constraint in self._settings.constraints:
                if not constraint.needs_results or constraint.expression.is_upper_limit_of(
                    "estimated_power_w"
                ):
                    constraint.add_columns(scope)
                    self.known_violations[design] += max(constraint.expression.compute_excess(scope), 0)
        return self.known_violations[design]


def plan_example_design(plan: Plan) -> Plan:
    """Returns the plan of one valid design, on which the sweep's expressions can be validated."""
    for name in {*plan.sweep.axes, *plan.sweep.columns}.intersection(SEARCH_COLUMNS):
        plan.sweep.file.fail(f"'{name}' is the name of a built-in column of a search")
    space = DesignSpace(plan)
    designs = iterate_designs_randomly(space.axes, random.Random(0))
    for design in itertools.islice(designs, MAX_EXAMPLE_ATTEMPT_COUNT):
        plan.check_scenes(space.get_jobs(design))
        if space.check_validity(design):
            return plan.with_jobs(space.get_jobs(design))
    raise InputError(
        f"{space.first_validation_error}\nnone of {len(space.known_violations)} designs is valid"
    )


def combine_scenes(table: Table, goal: Expression) -> float:
    """Returns the geometric mean of `goal` over the scenes of one design."""
    values = evaluate_numeric(table, goal)
    if values.nunique(dropna=False) == 1:
        return float(values.iloc[0])
    if (values < 0).any():
        goal.source.fail(f"'{goal.text}' is negative, so it has no geometric mean; use mean(..., scene)")
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(values).mean(skipna=False)))


class Search:
    """The search is deterministic, so it resumes by repeating its proposals on the stored results."""

    def __init__(self, plan: Plan, batch_runner: BatchRunner, store: Store):
        assert plan.sweep.search
        self._plan, self._settings = plan, plan.sweep.search
        self._batch_runner, self._store = batch_runner, store
        self._space = DesignSpace(plan)
        self._optimizer = Optimizer(
            self._space.axes, len(self._settings.goals), self._settings.seed, self._space.get_known_violation
        )
        self._goals = {goal.text: is_maximized for goal, is_maximized in self._settings.goals}
        self._jobs: list[Job] = []
        self._design_rows: list[dict[str, object]] = []

    def run(self) -> SearchResult:
        design_count = self._settings.run_count // len(self._plan.sweep.space.scenes)
        batch: list[Design] = []
        for _ in show_progress(range(design_count), "searching"):
            if (design := self._select_design()) is None:
                break
            batch.append(design)
            if len(batch) == self._settings.batch_size:
                self._simulate_batch(batch)
                batch = []
        self._simulate_batch(batch)
        if not self._jobs:
            self._settings.source.fail(self._describe_rejections())
        return self._make_result()

    def _describe_rejections(self) -> str:
        violations = self._space.known_violations
        message = f"none of {len(violations)} designs is valid and meets the constraints"
        nearest_design = min(violations, key=violations.__getitem__)
        if math.isinf(violations[nearest_design]):
            return f"{message}: {self._space.first_validation_error}"
        job = self._space.get_jobs(nearest_design)[0]
        estimates = ", ".join(f"{name}={value:.4g}" for name, value in job.estimates.items())
        return f"{message}; the nearest has {estimates}\n  at {format_point(job.point)}"

    def _select_design(self) -> Design | None:
        while (design := self._optimizer.propose_design()) is not None:
            self._plan.check_scenes(self._space.get_jobs(design))
            if self._space.check_validity(design):
                break
        return design

    def _make_table(self, jobs: list[Job], expressions: list[Expression]) -> Table:
        return Table(self._plan.with_jobs(jobs), self._store, self._batch_runner.failures, expressions)

    def _simulate_batch(self, designs: list[Design]) -> None:
        self._batch_runner.run_batch([job for design in designs for job in self._space.get_jobs(design)])
        for design in designs:
            jobs = self._space.get_jobs(design)
            self._jobs += jobs
            table = self._make_table(jobs, self._plan.sweep.expressions)
            coordinates = self._plan.get_coordinates(jobs[0])
            coordinates.pop("scene", None)
            row: dict[str, object] = {"design": len(self._design_rows) + 1, **coordinates, "feasible": False}
            self._design_rows.append(row)
            if not table.is_ok.all():
                continue
            goal_values = [combine_scenes(table, goal) for goal, _ in self._settings.goals]
            row |= dict(zip(self._goals, goal_values, strict=True))
            row.setdefault("estimated_area_mm2", table.frame["estimated_area_mm2"].max())
            row.setdefault("estimated_power_w", table.frame["estimated_power_w"].max())
            if not np.isfinite(goal_values).all():
                continue
            excesses = [item.expression.compute_excess(table) for item in self._settings.constraints]
            row["feasible"] = max(excesses, default=0) <= 0
            self._optimizer.record_result(design, (self._get_cost_signs() * goal_values).tolist(), excesses)

    def _get_cost_signs(self) -> np.ndarray:
        return np.where(list(self._goals.values()), -1, 1)

    def _make_result(self) -> SearchResult:
        axes = [axis for axis in self._plan.sweep.axes if axis != "scene"]
        columns = ["design", *axes, *self._goals, "estimated_area_mm2", "estimated_power_w", "feasible"]
        designs = pd.DataFrame(self._design_rows, columns=list(dict.fromkeys(columns)))
        costs = designs.loc[designs["feasible"], list(self._goals)] * self._get_cost_signs()
        designs["best"] = designs.index.isin(costs.index[find_nondominated(costs.to_numpy(float))])
        table = self._make_table(self._jobs, self._plan.sweep.expressions)
        for offset, name in enumerate(SEARCH_COLUMNS, len(table.axes) + 1):
            table.frame.insert(
                offset, name, designs[name].repeat(len(self._plan.sweep.space.scenes)).to_numpy()
            )
        rejected_count = sum(violation > 0 for violation in self._space.known_violations.values())
        return SearchResult(table, designs, self._goals, rejected_count, self._space.first_validation_error)


def run_search(plan: Plan, runner: Runner, store: Store) -> SearchResult:
    with BatchRunner(runner, plan.snapshot, store) as batch_runner:
        result = Search(plan, batch_runner, store).run()
    return result
