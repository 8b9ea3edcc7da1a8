"""Compare the H100's presets with cycle counts measured on an H100, and all presets with published figures.

Regenerates the tables and the plot of docs/validation.md. Exits with status 1 if an error is too large.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from common.markdown import DOCS_DIRECTORY, format_table, replace_block
from trilife.installation import get_program_path
from validation import chips, probe_scenes
from validation.silicon import (
    KERNEL_LIMITS,
    REFERENCE_DIRECTORY,
    SCENE_LIMITS,
    Comparison,
    compare_programs,
    compare_scenes,
    get_scored_errors,
    load_references,
)

Groups = dict[str, list[Comparison]]

HELD_OUT_PREFIXES = ("world-", "frame-")


def format_summary_table(groups: Groups) -> str:
    aggregates: list[Callable[[list[float]], float]] = [statistics.fmean, statistics.median, max]
    errors = {name: get_scored_errors(group) for name, group in groups.items()}
    rows = [
        [name, str(len(values)), *(f"{aggregate(values):.1%}" for aggregate in aggregates)]
        for name, values in errors.items()
    ]
    return format_table(["Work", "Scored", "Mean error", "Median error", "Maximum error"], rows)


def format_result_table(results: list[Comparison], work_kind: str) -> str:
    has_predictions = "predicted" in results[0].row
    rows = [
        [
            f"`{result.name}`",
            f"{result.hardware_cycles:,}",
            f"{result.simulated_cycles:,}",
            f"{result.error:+.1%}{'' if result.is_scored else ', not scored'}",
            *([f"{get_prediction(result).error:+.1%}"] if has_predictions else []),
        ]
        for result in results
    ]
    header = [work_kind, "H100 cycles", "Simulated cycles", "Error", *["First error"] * has_predictions]
    return format_table(header, rows)


def get_prediction(result: Comparison) -> Comparison:
    return Comparison(result.row, int(result.row["predicted"]))


def plot_errors(groups: Groups, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="tight")
    axes = figure.add_subplot(xscale="log", xlabel="H100 cycles", ylabel="Error (%)")
    axes.axhspan(-100 * SCENE_LIMITS.mean, 100 * SCENE_LIMITS.mean, color="0.9")
    for (name, group), marker in zip(groups.items(), "osD^v*", strict=True):
        points = [(result.hardware_cycles, 100 * result.error) for result in group if result.is_scored]
        axes.scatter([x for x, _ in points], [y for _, y in points], 22, marker=marker, label=name)
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=100)


def compare_probes(directory: Path) -> Groups:
    families = {}
    for family in probe_scenes.list_families():
        probe_scenes.write_scenes(probe_scenes.generate_family(family), directory)
        families[f"`{family}`"] = compare_scenes(load_references(f"probes/{family}"), directory)
    return families


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as directory:
        programs = compare_programs(load_references("h100-programs"), Path(directory))
        families = compare_probes(Path(directory))
    scenes, kernels, unseen_scenes, unseen_kernels = (
        compare_scenes(load_references(table_name), REFERENCE_DIRECTORY / directory_name)
        for table_name, directory_name in [
            ("h100", "scenes"),
            ("h100-kernels", "kernels"),
            ("h100-unseen", "unseen"),
            ("h100-unseen-kernels", "unseen"),
        ]
    )
    groups = {
        "Scenes, calibrated": [result for result in scenes if not result.name.startswith(HELD_OUT_PREFIXES)],
        "Kernels, calibrated": kernels,
        "Whole frames, held out": [result for result in scenes if result.name.startswith(HELD_OUT_PREFIXES)],
        "Unseen scenes": unseen_scenes,
        "Unseen kernels": unseen_kernels,
        "Real programs": programs,
    }
    predictions = {
        f"{name}, first prediction": list(map(get_prediction, groups[name]))
        for name in ("Unseen scenes", "Unseen kernels")
    }
    chip_table, chips_passed = chips.validate_presets(get_program_path(), chips.load_references())

    blocks = {
        "summary": format_summary_table(groups | predictions),
        "scenes": format_result_table(scenes, "Scene"),
        "kernels": format_result_table(kernels, "Kernel"),
        "predictions": format_result_table(unseen_scenes + unseen_kernels, "Scene or kernel"),
        "programs": format_result_table(programs, "Program"),
        "probes": format_summary_table(families),
        "chips": chip_table,
    }
    for name, text in blocks.items():
        replace_block(DOCS_DIRECTORY / "validation.md", name, text)
    plot_errors(groups, DOCS_DIRECTORY / "images/validation.png")
    print(blocks["summary"])
    return 0 if SCENE_LIMITS.are_met_by(scenes) and KERNEL_LIMITS.are_met_by(kernels) and chips_passed else 1
