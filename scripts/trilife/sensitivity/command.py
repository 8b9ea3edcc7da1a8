"""Simulates candidate changes to a design, and ranks them by speed-up, with their area and power."""

import argparse
import json
import shlex
import sys
from pathlib import Path

import pandas as pd

from trilife.errors import InputError
from trilife.resolver import Node, Resolver, normalize_name
from trilife.results import FORMAT_VERSION, Run
from trilife.sensitivity.study import Measurement, Study, parse_setting_value
from trilife.sweep.command import add_runner_options, create_runner
from trilife.sweep.plan import BUILT_IN_SCENE, RUN_KEYS, WARNING_PREFIX, Plan
from trilife.sweep.runner import BatchRunner
from trilife.sweep.store import Store
from trilife.sweep.sweep_file import Sweep
from trilife.sweep.table_formats import encode_csv

DEFAULT_RUN_COUNT = 20
MAX_PRINTED_ROW_COUNT = 10
COLUMNS = (
    "settings",
    "speedup",
    "area_ratio",
    "power_ratio",
    "energy_ratio",
    "cycles",
    "microseconds",
    "estimated_area_mm2",
    "estimated_power_w",
    "kind",
    "cause",
    "evidence",
    "limit",
    "folder",
)


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("trilife sensitivity", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "input",
        nargs="?",
        default=str(BUILT_IN_SCENE),
        metavar="INPUT",
        help="a scene file, a 3D model, a capture or a shipped scene (default: the built-in scene)",
    )
    parser.add_argument(
        "--config", action="append", default=[], metavar="NAME|FILE", help="as for `trilife run`"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="as for `trilife run`"
    )
    parser.add_argument("--frames", metavar="N", help="submit N frames, and compare the last")
    parser.add_argument(
        "--timed-frames", metavar="FIRST[-[LAST]]", help="time only these frames, and compare the last"
    )
    parser.add_argument(
        "--runs",
        type=int,
        default=DEFAULT_RUN_COUNT,
        metavar="N",
        help="maximum number of changes to simulate (default: %(default)s)",
    )
    parser.add_argument(
        "--out", type=Path, default=Path("out"), metavar="DIR", help="output directory (default: out)"
    )
    add_runner_options(parser)
    options = parser.parse_args(arguments)
    if options.runs < 1:
        parser.error(f"--runs must be at least 1, not {options.runs}")
    return options


def plan_baseline(resolver: Resolver, options: argparse.Namespace) -> Plan:
    """Returns the plan of a sweep whose only point is the design that the options describe."""
    settings: dict[str, list[object]] = {}
    for setting in options.set:
        key, separator, value = setting.partition("=")
        if not separator or normalize_name(key.strip()) in RUN_KEYS:
            raise InputError(f"--set {setting}: expected KEY=VALUE, where KEY is a parameter or scene.NAME")
        settings.pop(key, None)
        settings[key] = [0, [0, parse_setting_value(resolver, value).content]]
    scene = Node(resolver, "INPUT", 0, options.input)
    fields = {
        "config": Node(resolver, "--config", 0, [[0, name] for name in options.config]),
        "set": Node(resolver, "--set", 0, settings),
        "list": Node(resolver, "INPUT", 0, [[0, {}]]),
    }
    for key, text in (("frames", options.frames), ("timed_frames", options.timed_frames)):
        if text is not None:
            fields[key] = Node(resolver, "--" + key.replace("_", "-"), 0, text)
    return Plan(Sweep(scene, fields, Path()), {"scene": scene})


def tabulate_measurements(baseline: Run, measurements: list[Measurement], directory: Path) -> pd.DataFrame:
    rows = [
        {key: item.run.frame[key] for key in ("cycles", "microseconds", "estimated_power_w", "limit")}
        | {
            "settings": item.change.format_settings(),
            "speedup": item.speedup,
            "area_ratio": item.run.stats["estimated_area_mm2"] / baseline.stats["estimated_area_mm2"],
            "power_ratio": item.run.frame["estimated_power_w"] / baseline.frame["estimated_power_w"],
            "energy_ratio": item.run.frame["estimated_energy_uj"] / baseline.frame["estimated_energy_uj"],
            "estimated_area_mm2": item.run.stats["estimated_area_mm2"],
            "kind": item.change.kind,
            "cause": item.change.cause,
            "evidence": item.change.evidence,
            "folder": str(item.run.directory.relative_to(directory)),
        }
        for item in measurements
    ]
    return pd.DataFrame(rows, columns=COLUMNS).round(6)


def print_ranking(baseline: Run, table: pd.DataFrame) -> None:
    frame = baseline.frame
    print(
        f"Baseline: {frame['microseconds']:.1f} us, {baseline.stats['estimated_area_mm2']:.1f} mm2, "
        f"{frame['estimated_power_w']:.1f} W, limited by {frame['limit']}"
    )
    print(f"{'speed-up':>8}{'area':>9}{'power':>9}  settings")
    for row in table[:MAX_PRINTED_ROW_COUNT].itertuples():
        print(f"{row.speedup:7.3f}x{row.area_ratio - 1:+9.1%}{row.power_ratio - 1:+9.1%}  {row.settings}")


def main(arguments: list[str]) -> int:
    options = parse_options(arguments)
    with Resolver() as resolver, create_runner(options) as runner:
        plan = plan_baseline(resolver, options)
        with Store(options.out) as store, BatchRunner(runner, plan.snapshot, store) as batch_runner:
            store.check_overwrite(["sensitivity.csv", "sensitivity.json"])
            study = Study(plan, batch_runner, store)
            for warning in study.baseline.warnings:
                print(WARNING_PREFIX + warning, file=sys.stderr)
            table = tabulate_measurements(study.baseline, study.measure_changes(options.runs), options.out)
            baseline_directory = study.baseline.directory.relative_to(options.out)
            description = {"format_version": FORMAT_VERSION, "baseline": str(baseline_directory)}
            store.publish_results(
                {"sensitivity.json": json.dumps(description).encode(), "sensitivity.csv": encode_csv(table)}
            )
    print_ranking(study.baseline, table)
    for settings, error in study.failures.items():
        print(f"trilife: {settings}: {error}", file=sys.stderr)
    print(
        f"{len(table)} changes are in {options.out / 'sensitivity.csv'}; "
        f"`trilife report {shlex.quote(str(options.out))}` generates an HTML report"
    )
    return 1 if study.failures else 0
