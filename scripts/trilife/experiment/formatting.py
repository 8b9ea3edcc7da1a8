"""Formats the result of an experiment as terminal text and as Markdown."""

import re
import textwrap

import pandas as pd

from trilife.experiment.experiment_file import GROUP_TITLES
from trilife.experiment.result import ExperimentResult
from trilife.sweep.table_formats import format_cell, format_table

LINE_WIDTH = 110

GALLERY_HEADER = """# Effects

Each effect emerges from the modelled hardware, and is compared with published descriptions of that
hardware. `trilife experiment P3` runs one, and `trilife experiment --all --gallery docs` generates this page.
The files are in `configs/experiments`, and [Experiments](experiments.md) describes their format. A test runs
each at a reduced size, and verifies that its checks fail when its mechanism is disabled."""


def wrap_paragraphs(text: str) -> str:
    fill = textwrap.TextWrapper(LINE_WIDTH, break_long_words=False, break_on_hyphens=False).fill
    return "\n\n".join(map(fill, text.split("\n\n")))


def build_figure_table(result: ExperimentResult) -> pd.DataFrame:
    rows = [
        [figure.description, figure.expected, result.format_figure(figure)]
        for figure in result.experiment.figures
    ]
    return pd.DataFrame(rows, columns=["Figure", "Expected", "trilife"])


def format_terminal_text(result: ExperimentResult) -> str:
    experiment = result.experiment
    figures = [
        f"{description}: {measured} (expected: {expected})"
        for description, expected, measured in build_figure_table(result).values
    ]
    failures = result.get_failed_checks()
    checks = [
        f"FAILED  {check.description}: {failures[check.description]}"
        if check.description in failures
        else f"ok      {check.description}"
        for check in experiment.checks
    ]
    parts = [
        f"{experiment.label}: {experiment.title}",
        wrap_paragraphs(experiment.about),
        format_table(result.get_display_table()),
        wrap_paragraphs(f"Expected: {experiment.expected}"),
        "\n".join(figures),
        wrap_paragraphs(experiment.explanation),
        "\n".join(checks),
    ]
    return "\n\n".join(parts)


def format_markdown_table(frame: pd.DataFrame) -> str:
    def format_row(cells: list[object]) -> str:
        return "| " + " | ".join(re.sub(r"([|<*])", r"\\\1", format_cell(cell, 4)) for cell in cells) + " |"

    rows = frame.astype(object).values.tolist()
    return "\n".join([format_row(list(frame)), "|" + "---|" * frame.shape[1], *map(format_row, rows)])


def format_markdown(result: ExperimentResult, images: list[str], heading_level: int) -> str:
    experiment = result.experiment
    parts = [
        f"{'#' * heading_level} {experiment.label}: {experiment.title}",
        wrap_paragraphs(experiment.about),
        wrap_paragraphs(f"**Expected:** {experiment.expected}"),
        format_markdown_table(build_figure_table(result)),
        "\n".join(f"![{experiment.label}]({image})" for image in images),
        wrap_paragraphs(experiment.explanation),
        *(
            wrap_paragraphs(f"**Failed:** {description} ({message}).")
            for description, message in result.get_failed_checks().items()
        ),
        f"<details><summary>Table</summary>\n\n{format_markdown_table(result.get_display_table())}\n\n</details>",
    ]
    return "\n\n".join(parts) + "\n"


def format_gallery(sections: list[tuple[ExperimentResult, list[str]]]) -> str:
    """Formats the gallery page. `sections` holds each experiment's result and image paths, in order."""
    index, body = [], []
    for letter, group in GROUP_TITLES.items():
        members = [section for section in sections if section[0].experiment.name.startswith(letter)]
        links = []
        body += [f"## {group}\n"] * bool(members)
        for result, images in members:
            heading = f"{result.experiment.label}: {result.experiment.title}"
            anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            links.append(f"[{heading.replace(':', '', 1)}](#{anchor})")
            body.append(format_markdown(result, images, 3))
        index += [f"| {group} | {' · '.join(links)} |"] * bool(members)
    return "\n".join([GALLERY_HEADER, "", "| Group | Experiments |", "|---|---|", *index, "", *body])
