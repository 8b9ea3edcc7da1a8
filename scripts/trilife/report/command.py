"""Implements `trilife report DIR [OTHER_DIR]`."""

import argparse
import base64
import hashlib
import re
from pathlib import Path

from trilife.report.changes import build_change_section
from trilife.report.comparison import build_comparison
from trilife.report.costs import build_cost_section
from trilife.report.energy import build_energy_section
from trilife.report.heat_maps import build_heat_map_section
from trilife.report.markup import Markup, build_tag, join_markup
from trilife.report.memory import build_memory_section
from trilife.report.overview import build_overview_section, describe_chip
from trilife.report.pipeline import build_pipeline_section
from trilife.report.shaders import build_shader_section
from trilife.report.sweep import build_sweep_sections
from trilife.report.timeline import build_timeline_section
from trilife.report.triangle_traces import build_triangle_trace_section
from trilife.results import (
    RUN_MANIFEST_FILE,
    SWEEP_MANIFEST_FILE,
    ResultDirectory,
    Run,
    handle_malformed_results,
    write_result_file,
)

SIGNATURE = build_tag("meta", name="generator", content="trilife report")
SECTION_BUILDERS = (
    build_overview_section,
    build_pipeline_section,
    build_timeline_section,
    build_cost_section,
    build_shader_section,
    build_memory_section,
    build_energy_section,
    build_heat_map_section,
    build_triangle_trace_section,
)


def build_page(title: str, subtitles: list[str], body: Markup) -> str:
    style, script = (
        Markup(Path(__file__).with_name(name).read_text("utf-8")) for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    links = (
        build_tag("a", anchor.replace("-", " "), href=f"#{anchor}")
        for anchor in re.findall(r'<section id="([a-z-]+)"', body)
    )
    head = build_tag(
        "head",
        build_tag("meta", charset="utf-8"),
        SIGNATURE,
        build_tag("meta", http_equiv="Content-Security-Policy", content=policy),
        build_tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        build_tag("title", f"{title} · trilife"),
        build_tag("style", style),
    )
    heading = build_tag("header", build_tag("h1", title), (build_tag("p", line) for line in subtitles))
    content = build_tag(
        "body",
        build_tag("nav", build_tag("b", "trilife"), links),
        build_tag("main", heading, body),
        build_tag("script", script),
    )
    return f"<!DOCTYPE html>\n{build_tag('html', head, content, lang='en')}\n"


def format_subtitle(run: Run) -> str:
    if run.is_vulkan_program and run.first_program_frame > 1:
        frame = f"Frame {run.first_program_frame + run.frame_number - 1}"
        frame += f" ({run.frame_number} of {len(run.frames)} timed)"
    elif run.has_warm_up and len(run.frames) == 1:
        frame = "Steady frame"
    else:
        frame = f"Frame {run.frame_number} of {len(run.frames)}"
    return f"{frame}{', cold' * run.is_cold} · {describe_chip(run)}"


def build_run_sections(run: Run) -> Markup:
    return join_markup(build_section(run) for build_section in SECTION_BUILDERS)


def build_run_page(runs: list[Run]) -> str:
    if len(runs) == 1:
        return build_page(runs[0].scene["name"], [format_subtitle(runs[0])], build_run_sections(runs[0]))
    subtitles = [
        f"{name}: {side.directory} · {side.scene['name']} · {format_subtitle(side)}"
        for name, side in zip("AB", runs, strict=True)
    ]
    return build_page("Comparison of two runs", subtitles, build_comparison(*runs))


def build_sensitivity_page(results: ResultDirectory) -> str:
    baseline = Run(results.directory / results.read_json("sensitivity.json")["baseline"])
    changes = build_change_section(baseline, results.read_csv("sensitivity.csv"))
    return build_page(
        baseline.scene["name"],
        [format_subtitle(baseline)],
        join_markup(changes, build_run_sections(baseline)),
    )


def find_latest_results(directory: Path) -> str:
    """Returns the main result file of the command that wrote to `directory` last."""
    paths = [directory / name for name in ("stats.json", "sensitivity.csv", "results.csv")]
    if not (directory / SWEEP_MANIFEST_FILE).is_file():
        return paths[0].name
    return max(paths, key=lambda path: path.stat().st_mtime_ns if path.is_file() else 0).name


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="trilife report",
        description="Presents a run, a sweep or a sensitivity analysis in one HTML page, or compares runs.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "directory",
        type=Path,
        metavar="DIR",
        help="output directory of `trilife run`, `sweep` or `sensitivity`",
    )
    parser.add_argument(
        "other", type=Path, metavar="OTHER_DIR", nargs="?", help="a second run, to compare with"
    )
    parser.add_argument(
        "--frame", type=int, metavar="N", help="1-based among the reported frames (default: the last)"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: DIR/report.html")
    options = parser.parse_args(arguments)
    directories = [directory for directory in (options.directory, options.other) if directory]
    result_file_name = "stats.json" if options.other else find_latest_results(options.directory)
    if options.frame is not None and result_file_name != "stats.json":
        parser.error(f"--frame applies to a run, but {options.directory} has {result_file_name}")
    with handle_malformed_results(*directories):
        if result_file_name == "results.csv":
            results = ResultDirectory(options.directory)
            text = build_page(options.directory.resolve().name, [], build_sweep_sections(results))
        elif result_file_name == "sensitivity.csv":
            text = build_sensitivity_page(ResultDirectory(options.directory))
        else:
            text = build_run_page([Run(directory, options.frame) for directory in directories])
    manifest_name = RUN_MANIFEST_FILE if result_file_name == "stats.json" else SWEEP_MANIFEST_FILE
    print(write_result_file(options.directory / manifest_name, "report.html", options.out, text, SIGNATURE))
    return 0
