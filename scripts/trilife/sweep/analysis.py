"""Pareto fronts and sensitivity rankings of a sweep's results."""

import numpy as np
import pandas as pd

from trilife.sweep.expression import Expression
from trilife.sweep.table import Table

MAX_LEVEL_COUNT = 8
POLYNOMIAL_DEGREE = 3
RANKING_COLUMNS = ["parameter", "effect", "best", "worst"]


def evaluate_numeric(table: Table, expression: Expression) -> pd.Series:
    values = expression(table)
    try:
        return values.astype(float)
    except ValueError:
        expression.source.fail(f"'{expression.text}' is not a number")


def find_nondominated(costs: np.ndarray) -> np.ndarray:
    """Returns a mask of the rows for which no other row is as low in every cost and lower in at least one."""
    front: list[int] = []
    # Lexicographic order visits a row after all rows that dominate it.
    for row in np.lexsort(costs.T):
        front_costs = costs[front]
        if not ((front_costs <= costs[row]).all(axis=1) & (front_costs < costs[row]).any(axis=1)).any():
            front.append(row)
    return np.isin(np.arange(len(costs)), front)


def compute_pareto_front(table: Table, goals: list[tuple[Expression, bool]]) -> pd.Series:
    """Returns a mask of the Pareto-optimal rows. The front is computed separately for each scene."""
    costs = pd.concat(
        [evaluate_numeric(table, goal) * (-1 if is_maximized else 1) for goal, is_maximized in goals], axis=1
    )
    costs = costs[table.is_feasible].dropna()
    front = table.make_column(False)
    for _, rows in costs.groupby(table.get_group_ids([axis for axis in table.axes if axis != "scene"])):
        front[rows.index] = find_nondominated(rows.to_numpy())
    return front


def encode_axis(values: pd.Series, is_balanced: bool) -> np.ndarray:
    """Returns an axis's columns of the design matrix.

    They are one-hot, except for a numeric axis with many levels and few points per level, which gets a
    polynomial in the rank of its values.
    """
    if (
        not is_balanced
        and values.nunique() > MAX_LEVEL_COUNT
        and values.dtype.kind in "if"
        and values.notna().all()
    ):
        centered_rank = values.rank().to_numpy() / len(values) - 0.5
        return np.column_stack([centered_rank**power for power in range(1, POLYNOMIAL_DEGREE + 1)])
    return np.asarray(pd.get_dummies(values.map(repr), drop_first=True), float)


def rank_axes(coordinates: pd.DataFrame, measure: pd.Series) -> pd.DataFrame:
    """Ranks the axes by their effect on `measure`, which is fitted as a product of one factor per axis.

    An axis's effect is its maximum factor divided by its minimum factor. The effect is NaN if the axis is
    collinear with other axes.
    """
    is_valid = np.isfinite(measure) & (measure > 0)
    coordinates, log_values = coordinates[is_valid], np.log(measure[is_valid].to_numpy())
    axes = [axis for axis in coordinates if coordinates[axis].nunique(dropna=False) > 1]
    terms = {}
    for axis in axes:
        level_count = coordinates[axis].nunique()
        terms[axis] = encode_axis(
            coordinates[axis], level_count <= 64 and len(coordinates) >= 4 * level_count
        )

    def build_design_matrix(included_axes: list[str]) -> np.ndarray:
        return np.hstack([np.ones((len(log_values), 1)), *(terms[axis] for axis in included_axes)])

    rows = []
    if axes:
        weights, _, rank, _ = np.linalg.lstsq(build_design_matrix(axes), log_values, rcond=None)
        start = 1
        for axis in axes:
            width = terms[axis].shape[1]
            factor = terms[axis] @ weights[start : start + width]
            start += width
            if (
                rank - np.linalg.matrix_rank(build_design_matrix([other for other in axes if other != axis]))
                < width
            ):
                rows.append([axis, np.nan, None, None])
                continue
            effect = round(float(np.exp(np.ptp(factor))), 6)
            best, worst = coordinates[axis].iloc[[factor.argmin(), factor.argmax()]]
            rows.append([axis, effect, *((best, worst) if effect > 1 else (None, None))])
    frame = pd.DataFrame(rows, columns=RANKING_COLUMNS, dtype=object).astype({"effect": float})
    return frame.sort_values("effect", ascending=False, kind="stable")


def rank_axes_by_scene(table: Table, measure: Expression) -> pd.DataFrame:
    """Returns the ranking over all scenes (with an empty `scene`), followed by the ranking for each scene."""
    coordinates, values = table.frame[table.varied_axes], evaluate_numeric(table, measure).where(table.is_ok)
    parts = {"": rank_axes(coordinates, values).query("parameter != 'scene'")}
    if "scene" in coordinates:
        parts |= {
            scene: rank_axes(rows, values[rows.index])
            for scene, rows in coordinates.groupby("scene", sort=False)
        }
    return pd.concat(parts, names=["scene"]).reset_index("scene").reset_index(drop=True)
