"""Reproduces known GPU hardware effects, with a table, plots, and expected and measured figures."""

import argparse
from pathlib import Path

from trilife.errors import InputError
from trilife.experiment import formatting
from trilife.experiment.experiment_file import Experiment, find_experiment, list_shipped_experiments
from trilife.experiment.image_grid import render_image_grid
from trilife.experiment.result import ExperimentResult
from trilife.resolver import Resolver
from trilife.sweep.command import add_runner_options, create_runner
from trilife.sweep.runner import Runner
from trilife.sweep.session import get_plot_file_names, render_custom_plots
from trilife.sweep.store import Store
from trilife.sweep.table_formats import encode_csv


def run_experiment(
    experiment: Experiment, runner: Runner, output_directory: Path, mechanism_off: bool
) -> tuple[ExperimentResult, list[str]]:
    """Runs `experiment` and writes its files. Returns the result and the file names of its images."""
    with Store(output_directory) as store:
        store.check_overwrite(
            ["results.csv", "findings.md", "pictures.png", *get_plot_file_names(experiment.sweep)]
        )
        result = ExperimentResult(experiment, runner, store, mechanism_off)
        result.table.print_warnings()
        images = render_custom_plots(experiment.sweep, result.table)
        if captioned_images := result.get_images():
            images["pictures.png"] = render_image_grid(captioned_images)
        page = formatting.format_markdown(result, list(images), 1).encode(errors="surrogateescape")
        store.publish_results(images | {"findings.md": page, "results.csv": encode_csv(result.table.frame)})
    return result, list(images)


def write_gallery(
    docs_directory: Path, output_directory: Path, results: list[tuple[ExperimentResult, list[str]]]
) -> None:
    (docs_directory / "images/effects").mkdir(parents=True, exist_ok=True)
    sections = []
    for result, images in results:
        name = result.experiment.name
        gallery_paths = {image: f"images/effects/{name}-{image}" for image in images}
        for image, gallery_path in gallery_paths.items():
            (docs_directory / gallery_path).write_bytes((output_directory / name / image).read_bytes())
        sections.append((result, list(gallery_paths.values())))
    (docs_directory / "effects.md").write_text(formatting.format_gallery(sections))


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("trilife experiment", description=__doc__, allow_abbrev=False)
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiment (e.g. P3 or scaling) or file")
    parser.add_argument("--all", action="store_true", help="run every shipped experiment")
    parser.add_argument("--list", action="store_true", help="list the shipped experiments")
    parser.add_argument("--small", action="store_true", help="use the reduced size of the tests")
    parser.add_argument(
        "--mechanism-off", action="store_true", help="disable the mechanism under study; checks should fail"
    )
    parser.add_argument(
        "--out", type=Path, default="out", metavar="DIR", help="write results to DIR/NAME (default: out)"
    )
    parser.add_argument(
        "--gallery", type=Path, metavar="DIR", help="with --all, write effects.md and images/"
    )
    add_runner_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if bool(options.names) + options.all + options.list != 1:
        parser.error("specify exactly one of NAME, --all and --list")
    if options.gallery and (not options.all or options.small or options.mechanism_off):
        parser.error("--gallery requires --all, and excludes --small and --mechanism-off")
    page = options.gallery and options.gallery / "effects.md"
    if page and page.exists() and "--gallery" not in page.read_text(errors="replace"):
        raise InputError(f"{page}: not a generated gallery, and would be overwritten")
    return options


def main(arguments: list[str]) -> int:
    options = parse_options(arguments)
    with Resolver() as resolver, create_runner(options) as runner:
        paths = list(dict.fromkeys(map(find_experiment, options.names))) or list_shipped_experiments()
        experiments = [Experiment(resolver, path, options.small) for path in paths]
        if options.list:
            for experiment in experiments:
                print(f"{experiment.name:28}{experiment.title}")
            return 0
        results = []
        for experiment in experiments:
            output_directory = options.out / (
                experiment.name + "-small" * options.small + "-off" * options.mechanism_off
            )
            results.append(run_experiment(experiment, runner, output_directory, options.mechanism_off))
            print(
                f"{formatting.format_terminal_text(results[-1][0])}\nResults are in {output_directory}\n",
                flush=True,
            )
    if options.gallery:
        write_gallery(options.gallery, options.out, results)
    failed_labels = [result.experiment.label for result, _ in results if result.get_failed_checks()]
    if len(results) > 1:
        print(
            f"{len(results)} experiments: "
            + (f"checks failed in {', '.join(failed_labels)}" if failed_labels else "all checks passed")
        )
    return 1 if failed_labels else 0
