"""Defines the chip's blocks and their colours, and builds the block diagram shaded by utilisation."""

from typing import NamedTuple

from trilife.report.markup import Markup, build_tag, join_markup
from trilife.report.widgets import (
    IDLE_COLOR,
    PALETTE,
    build_card,
    build_figures,
    build_hint,
    build_legend_entry,
    build_meter,
    build_section,
    build_table,
    format_name,
    format_si,
)
from trilife.results import Run

HOST_COLOR, GEOMETRY_COLOR, SHADER_COLOR, TEXTURE_COLOR, RASTER_COLOR, PIXEL_COLOR, MEMORY_COLOR = (
    "#6b7686",
    *PALETTE[:6],
)
ACTIVITY_COLORS = {"busy": "#2f4a73", "blocked": "#d9534f", "starved": IDLE_COLOR}
DRAM_STAGE = "dram_bandwidth"


class Block(NamedTuple):
    title: str
    color: str
    make_column: int
    row: int


# The row of the tessellation, geometry and feedback stages. A row without a used block is hidden.
OPTIONAL_ROW = 4
BLOCKS = {
    "host_interface": Block("Host interface", HOST_COLOR, 0, 0),
    "front_end": Block("Front end", HOST_COLOR, 1, 0),
    "distributor": Block("Distributor", GEOMETRY_COLOR, 2, 0),
    "vertex_fetch": Block("Vertex fetch", GEOMETRY_COLOR, 3, 0),
    "workgroup_distributor": Block("Workgroup distr.", SHADER_COLOR, 4, 0),
    "viewport": Block("Viewport, clip", GEOMETRY_COLOR, 2, 1),
    "work_crossbar": Block("Work crossbar", GEOMETRY_COLOR, 1, 1),
    "raster": Block("Raster engine", RASTER_COLOR, 0, 1),
    "pre_rop": Block("Pre-ROP", RASTER_COLOR, 0, 2),
    "attribute_setup": Block("Attribute setup", RASTER_COLOR, 2, 2),
    "core": Block("Shader core", SHADER_COLOR, 3, 1),
    "texture": Block("Texture unit", TEXTURE_COLOR, 4, 1),
    "l1": Block("L1", SHADER_COLOR, 4, 2),
    "pixel_crossbar": Block("Pixel crossbar", PIXEL_COLOR, 0, 3),
    "rop": Block("ROP", PIXEL_COLOR, 1, 3),
    "copy_engine": Block("Copy engine", MEMORY_COLOR, 2, OPTIONAL_ROW + 1),
    "binner": Block("Binner", RASTER_COLOR, 0, OPTIONAL_ROW + 1),
    "crossbar": Block("Memory crossbar", MEMORY_COLOR, 2, 3),
    "l2": Block("L2", MEMORY_COLOR, 3, 3),
    "dram": Block("DRAM", MEMORY_COLOR, 4, 3),
    "tess_control": Block("Tess. control", GEOMETRY_COLOR, 0, OPTIONAL_ROW),
    "task_distributor": Block("Task distributor", GEOMETRY_COLOR, 1, OPTIONAL_ROW),
    "tessellator": Block("Tessellator", GEOMETRY_COLOR, 2, OPTIONAL_ROW),
    "geometry": Block("Geometry unit", GEOMETRY_COLOR, 3, OPTIONAL_ROW),
    "stream_output": Block("Stream output", GEOMETRY_COLOR, 4, OPTIONAL_ROW),
}
# The blocks that are shown only in a frame that uses them, with a counter that is then nonzero.
OPTIONAL_BLOCK_COUNTERS = {
    "workgroup_distributor": ("workgroup_distributor", "distributed_workgroups"),
    "copy_engine": ("copy_engine", "transfers"),
    "binner": ("gpc.binner", "binned_triangles"),
    "tess_control": ("gpc.sm.tess_control", "patches_shaded"),
    "task_distributor": ("task_distributor", "tessellation_tasks"),
    "tessellator": ("task_distributor", "tessellation_tasks"),
    "geometry": ("gpc.sm.geometry", "geometry_invocations"),
    "stream_output": ("stream_output", "busy_cycles"),
}
OPTIONAL_UNIT_FIGURES = {
    "workgroups": ("workgroup_distributor", "distributed_workgroups"),
    "patches": ("gpc.sm.tess_control", "patches_shaded"),
    "tessellated primitives": ("gpc.sm.tessellator", "tessellated_primitives"),
    "geometry shader invocations": ("gpc.sm.geometry", "geometry_invocations"),
    "emitted primitives": ("gpc.sm.geometry", "emitted_primitives"),
    "feedback bytes": ("stream_output", "feedback_bytes"),
    "bytes written by the copy engine": ("copy_engine", "written_bytes"),
}
BLOCK_WIDTH, BLOCK_HEIGHT, PITCH_X, PITCH_Y, MARGIN = 132, 70, 160, 104, 6
# Data paths through the pipeline. Consecutive blocks are joined by a straight or right-angled arrow.
DATA_PATHS = (
    "host_interface front_end distributor vertex_fetch core viewport work_crossbar raster pre_rop",
    "pre_rop attribute_setup core texture",
    "pre_rop pixel_crossbar rop crossbar l2 dram",
    "core l1",
    "tess_control task_distributor tessellator geometry stream_output",
)


def find_block(run: Run, limit: str) -> Block | None:
    return BLOCKS.get(run.limits[limit]["block"])


def find_shown_blocks(run: Run) -> list[str]:
    def is_used(name: str) -> bool:
        module_type, counter = OPTIONAL_BLOCK_COUNTERS[name]
        return run.get_counters(module_type)[counter] > 0

    return [
        name
        for name in BLOCKS
        if name in run.frame["blocks"] and (name not in OPTIONAL_BLOCK_COUNTERS or is_used(name))
    ]


def get_limit_color(run: Run, limit: str) -> str:
    block = find_block(run, limit)
    return block.color if block else "#b6bdc9" if limit == "latency" else "#3c4554"


def load_to_color(load: float) -> str:
    """Interpolates a colour from near-white at a `load` of 0% to dark orange at 100%."""
    stops = ((247, 248, 250), (253, 226, 166), (246, 156, 76), (205, 62, 40))
    position = min(max(load, 0), 99.99) / 100 * (len(stops) - 1)
    low, high, fraction = stops[int(position)], stops[int(position) + 1], position % 1
    return "#" + "".join(f"{round(a + (b - a) * fraction):02x}" for a, b in zip(low, high, strict=True))


def get_load_name(stage: str) -> str:
    """Returns the display name. The DRAM load is an occupancy, as it includes clocks without data."""
    return "DRAM bus occupancy" if stage == DRAM_STAGE else format_name(stage)


def get_stage_loads(run: Run) -> dict[str, int]:
    """Returns the utilisation of each stage in percent, in descending order."""
    loads = {
        name: usage["load"]
        for name, usage in run.frame["resources"].items()
        if run.limits[name]["kind"] == "stage"
    }
    return dict(sorted(loads.items(), key=lambda item: -item[1]))


def build_arrow(start: Block, end: Block) -> Markup:
    x1, y1 = (
        MARGIN + start.make_column * PITCH_X + BLOCK_WIDTH // 2,
        MARGIN + start.row * PITCH_Y + BLOCK_HEIGHT // 2,
    )
    x2, y2 = (
        MARGIN + end.make_column * PITCH_X + BLOCK_WIDTH // 2,
        MARGIN + end.row * PITCH_Y + BLOCK_HEIGHT // 2,
    )
    direction_x, direction_y = (x2 > x1) - (x2 < x1), (y2 > y1) - (y2 < y1)
    offset_x, offset_y = direction_x * (BLOCK_WIDTH // 2 + 2), direction_y * (BLOCK_HEIGHT // 2 + 2)
    if not direction_x or not direction_y:
        path = f"M{x1 + offset_x} {y1 + offset_y}L{x2 - offset_x} {y2 - offset_y}"
    elif direction_y < 0:
        path = f"M{x1 + offset_x} {y1}H{x2 - 20}V{y2 - offset_y}"
    else:
        path = f"M{x1 + 20} {y1 + offset_y}V{y2}H{x2 - offset_x}"
    return build_tag("path.flow", d=path, marker_end="url(#arrowhead)")


def build_block(run: Run, name: str, block: Block) -> Markup:
    activity = run.frame["blocks"][name]
    stages = {
        stage: load for stage, load in get_stage_loads(run).items() if run.limits[stage]["block"] == name
    }
    load = max(stages.values(), default=0)
    tooltip = [f"{get_load_name(stage)}: {value}%" for stage, value in stages.items()]
    tooltip.append(", ".join(f"{activity[state]}% {state}" for state in ACTIVITY_COLORS))
    bar, x = [], 10.0
    for state, color in ACTIVITY_COLORS.items():
        width = (BLOCK_WIDTH - 20) * activity[state] / 100
        bar.append(build_tag("rect", x=x, y=BLOCK_HEIGHT - 14, width=width, height=6, fill=color))
        x += width
    is_bottleneck = name == run.limits[run.frame["limit"]]["block"]
    return build_tag(
        "g.block" + (".limiting" if is_bottleneck else "") + (".high-load" if load > 80 else ""),
        build_tag("title", "\n".join(tooltip)),
        build_tag(
            "rect.block-outline", width=BLOCK_WIDTH, height=BLOCK_HEIGHT, rx=8, fill=load_to_color(load)
        ),
        build_tag("text", block.title, x=10, y=20),
        build_tag("text.load", f"{load}%", x=10, y=46),
        build_tag(
            "text.count", f"×{activity['count']}" if activity["count"] > 1 else "", x=BLOCK_WIDTH - 10, y=46
        ),
        bar,
        transform=f"translate({MARGIN + block.make_column * PITCH_X} {MARGIN + block.row * PITCH_Y})",
        data_block=name,
    )


def build_block_diagram(run: Run) -> Markup:
    arrowhead = build_tag("path", d="M0 0L8 4L0 8z", fill="#8b94a3")
    marker = build_tag(
        "marker",
        arrowhead,
        id="arrowhead",
        viewBox="0 0 8 8",
        refX=7,
        refY=4,
        markerWidth=6,
        markerHeight=6,
        orient="auto",
    )
    names = find_shown_blocks(run)
    rows = sorted({BLOCKS[name].row for name in names})
    blocks = {name: BLOCKS[name]._replace(row=rows.index(BLOCKS[name].row)) for name in names}
    height = 2 * MARGIN + (len(rows) - 1) * PITCH_Y + BLOCK_HEIGHT
    paths = [[blocks[name] for name in path.split() if name in names] for path in DATA_PATHS]
    svg = build_tag(
        "svg",
        build_tag("defs", marker),
        (build_arrow(start, end) for path in paths for start, end in zip(path, path[1:], strict=False)),
        (build_block(run, name, block) for name, block in blocks.items()),
        viewBox=f"0 0 {2 * MARGIN + 4 * PITCH_X + BLOCK_WIDTH} {height}",
        role="img",
        aria_label="Block diagram shaded by utilisation",
    )
    return join_markup(
        svg,
        build_tag(
            "div.legend", (build_legend_entry(color, state) for state, color in ACTIVITY_COLORS.items())
        ),
    )


def build_optional_unit_figures(run: Run) -> Markup | None:
    figures = {
        title: format_si(count)
        for title, (module_type, counter) in OPTIONAL_UNIT_FIGURES.items()
        if (count := run.get_counters(module_type)[counter])
    }
    return build_figures(figures) if figures else None


def build_pipeline_section(run: Run) -> Markup:
    rows = (
        (get_load_name(name), build_meter(load / 100, get_limit_color(run, name)), f"{load}%")
        for name, load in list(get_stage_loads(run).items())[:13]
        if load > 0
    )
    return build_section(
        "Pipeline",
        "A block is shaded by the utilisation of its busiest stage, averaged over the frame and its units.",
        build_tag(
            "div.columns.wide-left",
            build_card(
                None,
                build_block_diagram(run),
                build_hint("Vertex fetch, texture units, L1s and the copy engine also use the crossbar."),
            ),
            build_card(None, build_table(("Stage utilisation", "", ">Frame mean"), rows)),
        ),
        build_optional_unit_figures(run),
    )
