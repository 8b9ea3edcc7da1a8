"""Renders the plots of a sweep as PNG files."""

import contextlib
import io
import itertools
import math
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from PIL import Image

from trilife.sweep.analysis import evaluate_numeric, find_nondominated
from trilife.sweep.expression import Expression, to_boolean
from trilife.sweep.sweep_file import Plot
from trilife.sweep.table import Table
from trilife.sweep.table_formats import format_cell

MAX_SUBPLOTS = MAX_LEGEND_ENTRIES = MAX_TICKS = 12
MAX_PARETO_SUBPLOTS = 36
MARKERS = "osD^vP<>"
STYLE = {
    # User-supplied names must not be parsed as TeX.
    "text.parse_math": False,
    "figure.dpi": 100,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.markersize": 4,
}


def format_label(value: Any) -> str:
    text = format_cell(value, 4)
    return text if len(text) <= 48 else text[:47] + "…"


def format_caption(row: dict[str, Any]) -> str:
    """Formats axis values for a legend or title. Only non-string values are prefixed with the axis name."""
    return ", ".join(
        format_label(value) if isinstance(value, str) else f"{format_label(axis)} {format_label(value)}"
        for axis, value in row.items()
    )


def format_tick(value: float, _: object = None) -> str:
    for size, prefix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4):
            return f"{value / size:.4g}{prefix}"
    return f"{value:.4g}"


def encode_png(figure: Figure) -> bytes:
    """Encodes `figure` as a palette PNG, which is about a third of the size of an RGB one."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image, file = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"), io.BytesIO()
    image.quantize(255, Image.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    return file.getvalue()


class SubplotGrid:
    """A figure with up to three subplots per row and a shared legend."""

    def __init__(self, count: int, share_y: bool = False, max_subplots: int = MAX_SUBPLOTS):
        count = min(count, max_subplots)
        column_count = 2 if count == 4 else min(count, 3)
        row_count = math.ceil(count / column_count)
        self.figure = Figure(figsize=(2.2 + 2.9 * column_count, 0.5 + 2.6 * row_count), layout="constrained")
        subplots = self.figure.subplots(row_count, column_count, squeeze=False, sharey=share_y).ravel()
        self.subplots = list(subplots[:count])
        for index, subplot in enumerate(subplots):
            subplot.set_visible(index < count)
        self.legend: dict[str, Any] = {}

    def render_png(self) -> bytes:
        if 1 < len(self.legend) <= MAX_LEGEND_ENTRIES:
            first_row = [subplot for subplot in self.subplots if subplot.get_subplotspec().is_first_row()]
            # The leading space keeps Matplotlib from hiding a label that starts with "_".
            names = [" " + name for name in self.legend]
            first_row[-1].legend(self.legend.values(), names, loc="upper left", bbox_to_anchor=(1, 1))
        return encode_png(self.figure)


@contextlib.contextmanager
def use_plot_style() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # Matplotlib warns about missing glyphs and crowded layouts.
        warnings.simplefilter("ignore", UserWarning)
        yield


def configure_axis(subplot: Any, name: str, values: pd.Series, is_logarithmic: bool) -> None:
    """Sets the scale, limits and ticks of the numeric axis `name` ("x" or "y"). Call it after plotting."""
    axis = getattr(subplot, f"{name}axis")
    if is_logarithmic:
        getattr(subplot, f"set_{name}scale")(
            "log", base=2 if name == "x" or values.max() < 50 * values.min() else 10
        )
        axis.set_minor_formatter(NullFormatter())
    elif name == "y" and values.min() >= 0 and 0 < values.max() < math.inf:
        subplot.set_ylim(0, 1.06 * values.max())
    if name == "x" and is_logarithmic and values.nunique() <= MAX_TICKS:
        axis.set_ticks(values.dropna().unique())
    axis.set_major_formatter(FuncFormatter(format_tick))


def get_axis_positions(values: pd.Series, is_categorical: bool) -> tuple[pd.Series, list[str]]:
    """Returns each value's position on the axis, and the category labels (empty for a numeric axis)."""
    if values.dtype.kind in "if" and not is_categorical:
        return values, []
    codes, names = pd.factorize(values.map(format_label))
    return pd.Series(codes, index=values.index), list(names)


def set_category_labels(subplot: Any, names: list[str]) -> None:
    stride = math.ceil(len(names) / (2 * MAX_TICKS))
    rotation_options = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 30 else {}
    subplot.set_xticks(range(0, len(names), stride), names[::stride], **rotation_options)
    subplot.grid(False, axis="x")


def render_custom_plot(table: Table, plot: Plot) -> bytes:
    """Renders `plot`. A varied axis that `x` and `panels` do not determine splits the rows into series."""
    selected = table.is_ok & (to_boolean(plot.where(table)) if plot.where else True)
    if not selected.any():
        (plot.where or plot.x).source.fail("no point matches the plot's filter")
    is_bar_chart = plot.kind in ("bars", "stack")
    xs = plot.x(table)[selected]
    titles = plot.panels(table)[selected] if plot.panels else table.make_column("")[selected]
    ys = {y.text: evaluate_numeric(table, y)[selected] for y in plot.ys}
    series_axes: list[str] = []
    for axis in sorted(table.varied_axes, key=lambda axis: table.frame[axis].nunique()):
        # An axis that is determined by those already plotted would only lengthen the legend.
        group_keys = [
            xs.map(repr),
            titles.map(repr),
            *(table.frame[other][selected].map(repr) for other in series_axes),
        ]
        if table.frame[axis][selected].groupby(group_keys).nunique(dropna=False).max() > 1:
            series_axes.append(axis)
    rows = table.frame.loc[selected, series_axes].to_dict("records") if series_axes else [{}] * len(xs)
    series = pd.Series(map(format_caption, rows), index=xs.index)
    if plot.kind == "stack" and series_axes:
        xs, series[:] = xs.map(format_label) + ", " + series, ""
    positions, names = get_axis_positions(xs, is_bar_chart)
    groups = list(series.unique())
    heights = sum(ys.values()) if plot.kind == "stack" else pd.concat(ys.values())

    with use_plot_style():
        grid = SubplotGrid(titles.nunique(dropna=False), share_y=True)
        for subplot, (title, subplot_positions) in zip(
            grid.subplots, positions.groupby(titles, sort=False, dropna=False), strict=False
        ):
            for group, x in subplot_positions.sort_values(kind="stable").groupby(series, sort=False):
                bottom = np.zeros(len(x))
                for y_index, (name, y) in enumerate(ys.items()):
                    index = groups.index(group) * len(ys) + y_index
                    color, width = f"C{index % 10}", 0.8 / (len(groups) * len(ys))
                    if plot.kind == "stack":
                        artist = subplot.bar(x, y[x.index], 0.7, bottom, color=color)
                        bottom = bottom + y[x.index].fillna(0).to_numpy()
                    elif is_bar_chart:
                        artist = subplot.bar(x - 0.4 + width * (index + 0.5), y[x.index], width, color=color)
                    else:
                        line = {"marker": MARKERS[index % len(MARKERS)], "ls": "-" * (plot.kind == "lines")}
                        (artist,) = subplot.plot(x, y[x.index], color=color, **line)
                    grid.legend[", ".join(filter(None, [group, format_label(name) * (len(ys) > 1)]))] = artist
            if names:
                set_category_labels(subplot, names)
            else:
                configure_axis(subplot, "x", positions, "x" in plot.log)
            configure_axis(subplot, "y", heights, "y" in plot.log)
            subplot.set(
                xlabel=format_label(plot.x.text),
                title=format_caption({plot.panels.text: title}) if plot.panels else "",
            )
            if subplot.get_subplotspec().is_first_col():
                subplot.set_ylabel(plot.unit or (format_label(plot.ys[0].text) if len(ys) == 1 else ""))
        return grid.render_png()


def get_scene_labels(table: Table) -> pd.Series:
    return (table.frame["scene"].map(format_label) if "scene" in table.axes else table.make_column(""))[
        table.is_ok
    ]


def render_parameters_plot(table: Table, measure: Expression, axes: list[str]) -> bytes:
    """Plots `measure` against each axis, with a line through the geometric means."""
    values, scenes = evaluate_numeric(table, measure)[table.is_ok], get_scene_labels(table)
    has_multiple_scenes = scenes.nunique() > 1
    if has_multiple_scenes:
        values = values / values.groupby(scenes).transform("min")
    with use_plot_style():
        grid = SubplotGrid(len(axes), share_y=True)
        for subplot, axis in zip(grid.subplots, axes, strict=False):
            positions, names = get_axis_positions(table.frame[axis][table.is_ok], is_categorical=False)
            for index, (scene, y) in enumerate(values.groupby(scenes, sort=False)):
                (artist,) = subplot.plot(positions[y.index], y, ".", color=f"C{index % 10}", alpha=0.35)
                means = np.exp(np.log(y[y > 0]).groupby(positions).mean())
                if len(means) <= MAX_TICKS or len(means) == len(y) and len(axes) == 1:
                    (artist,) = subplot.plot(means.index, means, "o-", color=f"C{index % 10}")
                grid.legend[scene] = artist
            if names:
                set_category_labels(subplot, names)
            else:
                configure_axis(
                    subplot, "x", positions, positions.min() > 0 and positions.max() >= 8 * positions.min()
                )
            configure_axis(subplot, "y", values, False)
            subplot.set_xlabel(format_label(axis))
            if subplot.get_subplotspec().is_first_col():
                subplot.set_ylabel(
                    format_label(measure.text) + ",\nrelative to the scene's minimum" * has_multiple_scenes
                )
        return grid.render_png()


def draw_pareto_subplot(
    subplot: Any, values: pd.DataFrame, signs: list[int], front: pd.Index, infeasible: pd.Index
) -> dict[str, Any]:
    """Plots two goals, the columns y and x of `values`, and returns the legend entries.

    The sign of a maximised goal is -1. A row of `front` that is dominated in these two goals is
    Pareto-optimal because of another goal, and is drawn hollow.
    """
    y, x = values.iloc[:, 0], values.iloc[:, 1]
    front = x[front].sort_values().index
    is_visible = find_nondominated(values.loc[front].to_numpy() * signs)
    visible, hidden = front[is_visible], front[~is_visible]
    dominated = values.index.difference(front).difference(infeasible)
    legend = {"front of this pair": subplot.plot(x[visible], y[visible], "o-", color="C3", zorder=4)[0]}
    if len(hidden):
        (legend["overall front only"],) = subplot.plot(
            x[hidden], y[hidden], "D", color="C0", markerfacecolor="none", zorder=3
        )
    (legend["dominated"],) = subplot.plot(x[dominated], y[dominated], "o", color="0.75")
    if len(infeasible):
        (legend["breaks a constraint"],) = subplot.plot(x[infeasible], y[infeasible], "x", color="0.6")
    labels = pd.Series(visible + 1, index=visible).groupby([x[visible], y[visible]]).first()
    for position, label in labels.iloc[:: math.ceil(len(labels) / MAX_TICKS) or 1].items():
        subplot.annotate(label, position, (4, 3), textcoords="offset points", size=8)
    subplot.xaxis.set_major_formatter(FuncFormatter(format_tick))
    subplot.yaxis.set_major_formatter(FuncFormatter(format_tick))
    return legend


def render_pareto_plot(table: Table, goals: list[tuple[Expression, bool]]) -> bytes:
    """Renders one subplot per scene and pair of goals. Labels are 1-based row numbers of results.csv."""
    values = pd.concat([evaluate_numeric(table, goal) for goal, _ in goals], axis=1)
    signs = [-1 if is_maximized else 1 for _, is_maximized in goals]
    titles = [format_label(goal.text) + ", maximised" * is_maximized for goal, is_maximized in goals]
    scenes = get_scene_labels(table)
    views = [
        (scene, rows.index, pair)
        for scene, rows in scenes.groupby(scenes, sort=False)
        for pair in itertools.combinations(range(len(goals)), 2)
    ]
    with use_plot_style():
        grid = SubplotGrid(len(views), max_subplots=MAX_PARETO_SUBPLOTS)
        for subplot, (scene, rows, (y, x)) in zip(grid.subplots, views, strict=False):
            front = rows[table.frame["pareto"][rows]]
            grid.legend |= draw_pareto_subplot(
                subplot,
                values.loc[rows].iloc[:, [y, x]],
                [signs[y], signs[x]],
                front,
                rows[~table.is_feasible[rows]],
            )
            subplot.set(xlabel=titles[x], ylabel=titles[y], title=scene)
        return grid.render_png()


def render_search_plot(designs: pd.DataFrame, goals: dict[str, bool]) -> bytes:
    """Plots each goal against the number of the design. `goals` maps a column to True if it is maximised."""
    with use_plot_style():
        grid = SubplotGrid(len(goals))
        grid.figure.set_figwidth(max(grid.figure.get_figwidth(), 7))
        for subplot, (name, is_maximized) in zip(grid.subplots, goals.items(), strict=False):
            for label, selected, style in (
                ("feasible", designs["feasible"], {"marker": "o", "color": "C0", "alpha": 0.5}),
                ("breaks a constraint", ~designs["feasible"], {"marker": "x", "color": "0.6"}),
                ("best", designs["best"], {"marker": "*", "color": "C3", "markersize": 10, "zorder": 4}),
            ):
                if selected.any():
                    rows = designs[selected]
                    (grid.legend[label],) = subplot.plot(rows["design"], rows[name], ls="", **style)
            values = designs[name].where(designs["feasible"])
            best_values = (values.cummax() if is_maximized else values.cummin()).ffill()
            (grid.legend["best so far"],) = subplot.step(designs["design"], best_values, "C3", where="post")
            subplot.yaxis.set_major_formatter(FuncFormatter(format_tick))
            subplot.xaxis.set_major_locator(MaxNLocator(integer=True))
            subplot.set(xlabel="design, in order of simulation", ylabel=format_label(name))
        return grid.render_png()


def render_ranking_plot(ranking: pd.DataFrame, measure: Expression) -> bytes:
    order = list(ranking["parameter"].unique()[: 2 * MAX_TICKS])
    parts = list(ranking[ranking["parameter"].isin(order)].groupby("scene", sort=False))[:MAX_LEGEND_ENTRIES]
    with use_plot_style():
        grid = SubplotGrid(1)
        grid.figure.set_size_inches(6.5, max(2, 0.8 + len(order) * (0.2 + 0.1 * len(parts))))
        subplot, height = grid.subplots[0], 0.8 / len(parts)
        for index, (scene, rows) in enumerate(parts):
            y = rows["parameter"].map(order.index) - 0.4 + height * (index + 0.5)
            color = f"C{(index - 1) % 10}" if scene else "0.3"
            grid.legend[format_label(scene) or "all scenes"] = subplot.barh(
                y, rows["effect"] - 1, height, 1, color=color
            )
        subplot.set_yticks(range(len(order)), [format_label(name) for name in order])
        subplot.grid(False, axis="y")
        subplot.set(xlabel=f"{format_label(measure.text)} (worst / best)", ylim=(len(order) - 0.5, -0.5))
        return grid.render_png()
