"""Tests of the suggestions of a run, and of `trilife sensitivity`."""

import csv
import json
import os

import pytest
import yaml
from bottleneck_scenes import CHIP_SETTINGS, SCENES
from planted_bottlenecks import CHIPS, SCENE, plant_bottleneck, simulate

from trilife.errors import InputError
from trilife.installation import DATA_DIRECTORY
from trilife.sensitivity.command import main as run_sensitivity

PLANTED_SEEDS = range(int(os.environ.get("TRILIFE_PLANTED_BOTTLENECKS", "2")))


@pytest.fixture(autouse=True)
def write_scene(tmp_path, monkeypatch):
    (tmp_path / "scene.yaml").write_text(yaml.safe_dump(SCENE))
    monkeypatch.chdir(tmp_path)


def read_changes(directory):
    with (directory / "sensitivity.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def get_keys(settings):
    return {setting.partition("=")[0] for setting in settings}


@pytest.mark.parametrize("seed", PLANTED_SEEDS)
def test_remedy_of_planted_bottleneck_is_among_first_three_changes(tmp_path, seed):
    options, setting, slowdown = plant_bottleneck(tmp_path, seed)
    assert run_sensitivity(["scene.yaml", *options, "--out=changes", "--jobs=1"]) == 0
    changes = read_changes(tmp_path / "changes")
    print(f"{setting} is {slowdown:.2f}x slower", [(row["settings"], row["speedup"]) for row in changes[:5]])
    assert any(get_keys([setting]) <= get_keys(row["settings"].split()) for row in changes[:3])
    assert len(list(tmp_path.glob("changes/points/*"))) <= 21


@pytest.mark.parametrize(
    ("settings", "kind", "limit", "remedy"),
    [
        (["texture.requests.depth=1"], "link", "texture_requests_link", "texture.requests.depth=12"),
        (["memory.crossbar.clients.depth=1"], "link", None, "memory.crossbar.clients.depth=128"),
        (["sm.warps=8"], "occupancy", "warp_slots", "sm.warps=64"),
        (["sm.sfu.lanes=1"], "stage", "special_function_units", "sm.sfu.lanes=16"),
        (["memory.l2.size=16KiB", "dram.data_rate=1600"], "cache", None, "memory.l2.size"),
        (["memory.l2.size=16KiB", "dram.page_policy=closed"], "policy", None, "dram.page_policy=open"),
    ],
)
def test_run_names_cause_and_suggests_its_remedy(tmp_path, settings, kind, limit, remedy):
    options = [*CHIPS[0], *(f"--set={setting}" for setting in settings)]
    frame = simulate(tmp_path, options).frame
    assert limit in (None, frame["limit"])
    (suggestion,) = (item for item in frame["suggestions"][:4] if item["settings"][0].startswith(remedy))
    assert suggestion["kind"] == kind
    faster = simulate(tmp_path, [*options, *(f"--set={setting}" for setting in suggestion["settings"])])
    assert frame["cycles"] > 1.1 * faster.frame["cycles"]


def test_cache_without_capacity_misses_is_not_suggested(tmp_path):
    frame = simulate(tmp_path, [*CHIPS[0], "--set=memory.l2.size=1MiB"]).frame
    assert "memory.l2.size" not in get_keys(item["settings"][0] for item in frame["suggestions"])


def test_dram_limits_are_ranked_by_their_sum(tmp_path):
    frame = simulate(
        tmp_path, [*CHIPS[0], "--set=memory.l2.size=16KiB", "--set=dram.page_policy=closed"]
    ).frame
    shares = {name: usage["share"] for name, usage in frame["resources"].items() if name.startswith("dram_")}
    assert {frame["limit"], *frame["verdict"]["related"]} >= {name for name in shares if shares[name]}
    assert frame["verdict"]["total_share"] == pytest.approx(sum(shares.values()), abs=2)


@pytest.mark.parametrize("preset", sorted(path.stem for path in DATA_DIRECTORY.glob("configs/chips/*.yaml")))
def test_suggestions_are_valid_design_changes_on_every_preset(tmp_path, resolver, preset):
    suggestions = simulate(tmp_path, [f"--config={preset}", "--frames=1"]).frame["suggestions"]
    baseline = resolver.send_request(configs=[preset], settings=[])["changed"]
    assert len(suggestions) >= 5
    for suggestion in suggestions:
        settings = suggestion["settings"]
        assert resolver.send_request(configs=[preset], settings=settings)["changed"] != baseline
        assert not any(" " in item or item.startswith(("energy.", "area.", "process.")) for item in settings)


def test_changes_equal_separate_runs_and_are_ranked_by_speedup(trilife, tmp_path):
    (tmp_path / "scene.yaml").write_text(yaml.safe_dump(SCENES["fp64_units"][0]))
    options = [*(f"--set={setting}" for setting in CHIP_SETTINGS), "--frames=2"]
    trilife("sensitivity", "scene.yaml", *options, "--out=changes", "--runs=3", "--jobs=1")
    changes = read_changes(tmp_path / "changes")
    speedups = [float(row["speedup"]) for row in changes]
    assert 2 <= len(changes) <= 3 and speedups == sorted(speedups, reverse=True)
    baseline = simulate(tmp_path, options)
    best = simulate(tmp_path, [*options, *(f"--set={item}" for item in changes[0]["settings"].split())])
    assert speedups[0] == pytest.approx(baseline.frame["microseconds"] / best.frame["microseconds"])
    area_ratio = best.stats["estimated_area_mm2"] / baseline.stats["estimated_area_mm2"]
    assert float(changes[0]["area_ratio"]) == pytest.approx(area_ratio) and area_ratio > 1
    assert float(changes[0]["estimated_power_w"]) == pytest.approx(best.frame["estimated_power_w"])
    assert json.loads((tmp_path / "changes" / changes[0]["folder"] / "stats.json").read_text()) == best.stats
    trilife("report", "changes")
    assert "sm.fp64.lanes=8" in (tmp_path / "changes/report.html").read_text().partition("</section>")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.yaml"], "missing.yaml"),
        (["scene.yaml", "--set=sm.wraps=8"], "sm.warps"),
        (["scene.yaml", "--set=sm.warps"], "KEY=VALUE"),
        (["scene.yaml", "--config=no-chip"], "no-chip"),
        (["scene.yaml", "--frames=0"], "--frames"),
    ],
)
def test_invalid_input_is_reported_before_any_output(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        run_sensitivity(arguments)
    assert not (tmp_path / "out").exists()
