"""Builds the sections of a sweep's report: the designs of a search, the plots and the result table."""

from trilife.report.markup import Markup, build_tag, embed_png, join_markup
from trilife.report.widgets import build_card, build_hint, build_section, build_table
from trilife.results import SUMMARY_KEYS, ResultDirectory

MAX_ROW_COUNT = 500
HIDDEN_COLUMNS = {*SUMMARY_KEYS, "picture", "folder", "estimated_static_power_w"} - {"cycles", "microseconds"}
PLOT_TITLES = {
    "pareto.png": "Pareto front",
    "ranking.png": "Effect of each axis",
    "parameters.png": "The ranked measure against each axis",
}


def parse_cell(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def build_csv_table(rows: list[dict[str, str]], highlight_column: str) -> Markup:
    """Highlights the rows in which `highlight_column` is true, and lists them first."""
    names = [name for name in rows[0] if name not in HIDDEN_COLUMNS and any(row[name] for row in rows)]
    numeric_names = {name for name in names if all(parse_cell(row[name] or "0") is not None for row in rows)}

    def build_cell(row: dict[str, str], name: str) -> object:
        text = row[name]
        if name in numeric_names and "." in text and len(text) > 6:
            return f"{float(text):.5g}"
        return build_tag("b.best", text) if name == highlight_column and text == "true" else text

    sorted_rows = sorted(rows, key=lambda row: row.get(highlight_column) != "true")
    table = build_table(
        [(">" if name in numeric_names else " ") + name for name in names],
        ([build_cell(row, name) for name in names] for row in sorted_rows[:MAX_ROW_COUNT]),
    )
    return build_card(
        None,
        build_tag("div.scroll-y", table),
        build_hint(f"{MAX_ROW_COUNT} of {len(rows):,} rows are shown.")
        if len(rows) > MAX_ROW_COUNT
        else None,
    )


def build_plot_card(results: ResultDirectory, name: str, title: str | None) -> Markup | None:
    if not results.has_file(name):
        return None
    return build_card(title, embed_png(results.read_bytes(name), title or name, **{"class": "plot"}))


def build_search_section(results: ResultDirectory) -> Markup | None:
    if not (designs := results.read_csv("search.csv")):
        return None
    feasible_count = sum(design["feasible"] == "true" for design in designs)
    return build_section(
        "Search",
        f"{len(designs)} designs were simulated, and {feasible_count} of them meet the constraints.",
        build_csv_table(designs, "best"),
        build_plot_card(results, "search.png", "Progress"),
    )


def build_sweep_sections(results: ResultDirectory) -> Markup:
    custom_plots = sorted(results.directory.glob("plot-*.png"), key=lambda path: (len(path.name), path.name))
    titles = PLOT_TITLES | dict.fromkeys(path.name for path in custom_plots)
    plots = [card for name, title in titles.items() if (card := build_plot_card(results, name, title))]
    points = results.read_csv("results.csv")
    return join_markup(
        build_search_section(results),
        build_section("Plots", "", plots) if plots else None,
        build_section(
            "Points",
            "The Pareto-optimal points come first. results.csv has further columns.",
            build_csv_table([{"row": str(number)} | row for number, row in enumerate(points, 1)], "pareto"),
        ),
    )
