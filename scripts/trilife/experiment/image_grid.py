"""Arranges an experiment's images in a grid. A VCD file is drawn as a timeline."""

import math
import textwrap
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from trilife.sweep import plots
from trilife.sweep.waves import Waves

IMAGES_PER_ROW = 4
TIME_STEP_COUNT = 900
PICOSECONDS_PER_MICROSECOND = 1e6
PIPELINE_STAGES = [
    "front_end",
    "distributor",
    "vertex_fetch",
    "viewport",
    "work_crossbar",
    "raster",
    "attribute_setup",
    "core",
    "pre_rop",
    "rop",
]


def get_stage_name(unit: str) -> str:
    return unit.rpartition(".")[2].rstrip("0123456789")


def draw_timeline(subplot: Any, path: Path) -> None:
    """Draws one row per unit, coloured by the draw that the unit is processing."""
    waves = Waves(path, lambda name: name.endswith((".draw", ".state")))
    units = [
        pair
        for pair in waves.find_signal_pairs("draw", "state")
        if get_stage_name(pair[0]) in PIPELINE_STAGES
    ]
    units.sort(key=lambda pair: PIPELINE_STAGES.index(get_stage_name(pair[0])))
    draws = np.zeros((len(units), TIME_STEP_COUNT), int)
    for row, (_, *signals) in enumerate(units):
        for start, duration, draw, state in waves.get_intervals(*signals):
            if state == "busy":
                first, last = (time * TIME_STEP_COUNT // waves.end_time for time in (start, start + duration))
                draws[row, first : last + 1] = draw
    colors = matplotlib.colormaps["tab10"]((draws - 1) % 10)
    colors[draws == 0] = 1
    extent = (0, waves.end_time / PICOSECONDS_PER_MICROSECOND, len(units), 0)
    subplot.imshow(colors, aspect="auto", interpolation="nearest", extent=extent)
    stages = [get_stage_name(unit) for unit, _, _ in units]
    names = list(dict.fromkeys(stages))
    subplot.set_yticks([stages.index(name) + stages.count(name) / 2 for name in names], names, size=7)
    subplot.hlines([stages.index(name) for name in names], *extent[:2], "0.8", linewidth=0.5)
    subplot.set_xlabel("microseconds")
    subplot.grid(False)


def render_image_grid(images: list[tuple[str, Path]]) -> bytes:
    if any(path.suffix == ".vcd" for _, path in images):
        column_count, width, height = 1, 8.0, 3.2
    else:
        column_count = 3 if len(images) in (5, 6) else min(len(images), IMAGES_PER_ROW)
        width = 2.2 if column_count == IMAGES_PER_ROW else 2.7
        sizes = [Image.open(path).size for _, path in images]
        height = width * min(max(y / x for x, y in sizes), 2) + 0.4
    row_count = math.ceil(len(images) / column_count)
    with plots.use_plot_style():
        figure = Figure(figsize=(width * column_count, height * row_count), layout="constrained")
        for index, (caption, path) in enumerate(images):
            subplot = figure.add_subplot(row_count, column_count, index + 1, anchor="N")
            subplot.set_title(textwrap.fill(caption, round(width * 13)))
            if path.suffix == ".vcd":
                draw_timeline(subplot, path)
            else:
                subplot.imshow(Image.open(path).convert("RGB"))
                subplot.set_axis_off()
        return plots.encode_png(figure)
