"""Compares exact cycles, counters and image hashes with those in pinned_results.yaml.

A change that is meant to move them runs scripts/update_pinned_results.sh, in a commit that says why.
"""

import hashlib
import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import yaml
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TRILIFE_PROGRAM", ROOT / "build/bin/trilife")
PINNED_FILE = Path(__file__).with_name("pinned_results.yaml")

SMALL_TARGET = "--set scene.target.width=320 --set scene.target.height=180"

# Each case is a scene file under configs/, a preset and further options.
CASES = [
    f"scenes/still-life gtx980 {SMALL_TARGET}",
    "scenes/city gtx680",
    f"scenes/colonnade gtx980 {SMALL_TARGET}",
    "scenes/gearbox tegra-x1",
    f"scenes/highlands gtx480 {SMALL_TARGET}",
    "experiments/scenes/decals geforce4-ti4600",
    "experiments/scenes/occlusion geforce4-mx460",
    "experiments/scenes/half-pairs tegra-x1",
    "experiments/scenes/surface gtx980 --set display.enabled=true --set display.refresh_rate=20000",
    "validation/scenes/branch-4x4 gtx680",
    "validation/scenes/draws-switching h100-graphics",
    "validation/scenes/registers-many gtx480 --set scene.target.width=64 --set scene.target.height=64",
    "validation/scenes/world-msaa-aniso h100-graphics",
    "validation/scenes/world-prepass-fence gtx980",
]


def compute_digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def simulate_case(case, output_directory):
    """Returns the cycles of a cold and a warm frame, and the warm frame's image hash and nonzero counters."""
    scene, preset, *options = case.split()
    command = [PROGRAM, "run", ROOT / f"configs/{scene}.yaml", "--config", preset, "--frames", "2", *options]
    subprocess.run([*command, "--out", output_directory], check=True, stdout=subprocess.DEVNULL)
    frames = json.loads((output_directory / "stats.json").read_text())["frames"]
    counters = sorted(
        (unit, name, value)
        for unit, values in frames[-1]["units"].items()
        for name, value in values.items()
        if value
    )
    totals = defaultdict(Counter)
    for unit, name, value in counters:
        totals[re.sub(r"(?<=[a-z]{2})\d+", "*", unit)][name] += value
    return {
        "cycles": [frame["cycles"] for frame in frames],
        "image_hash": compute_digest(Image.open(output_directory / "frame.png").tobytes()),
        # The totals show what changed. This hash also detects a shift between units of one kind.
        "counter_hash": compute_digest(repr(counters).encode()),
    } | {unit_kind: dict(values) for unit_kind, values in totals.items()}


@pytest.fixture(scope="module")
def pinned_results():
    results = yaml.load(PINNED_FILE.read_text(), yaml.CSafeLoader)
    yield results
    if os.environ.get("TRILIFE_UPDATE_PINNED_RESULTS"):
        current_results = {case: results[case] for case in CASES}
        PINNED_FILE.write_text(
            yaml.dump(current_results, default_flow_style=None, sort_keys=False, width=10**6)
        )


@pytest.mark.parametrize("case", CASES)
def test_results_equal_pinned_results(case, pinned_results, tmp_path):
    actual = simulate_case(case, tmp_path)
    if os.environ.get("TRILIFE_UPDATE_PINNED_RESULTS"):
        pinned_results[case] = actual
    assert actual == pinned_results[case]
