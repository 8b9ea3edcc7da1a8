"""Tests of sweeps that search."""

import itertools
import math

import pandas as pd
import pytest
from sweep_helpers import list_stored_points, write_sweep

from trilife import sweep
from trilife.errors import InputError
from trilife.report.command import main as write_report
from trilife.sweep.optimizer import Axis, Optimizer

HEADER = "scenes: tile.yaml\nset: {gpcs: 1, rop.count: 1, memory.partitions: 1, scene.iterations: 40}\n"
GRID = "grid: {sms: [1, 2, 3], sm.fp32.latency: [12, 4, 8], sm.warps: [2, 8]}\n"


def run_sweep(directory, text, header=HEADER, **options):
    return sweep.run(write_sweep(directory, text, header), directory / "out", **{"jobs": 1} | options)


def test_optimizer_comes_within_3_percent_of_enumeration():
    """The cost is a roofline of five resources with different prices, on 7,776 designs."""

    def compute_cost(design):
        return math.hypot(*(work / (index + 1) for work, index in zip((9, 1, 5, 2, 3), design, strict=True)))

    def compute_violation(design):
        return max(sum(price * index for price, index in zip((3, 1, 2, 4, 1), design, strict=True)) - 20, 0)

    feasible_designs = [item for item in itertools.product(range(6), repeat=5) if not compute_violation(item)]
    optimizer, designs = Optimizer([Axis(6, True)] * 5, 1, 1, compute_violation), []
    for _ in range(12):
        designs += (batch := [optimizer.propose_design() for _ in range(4)])
        for design in batch:
            optimizer.record_result(design, [compute_cost(design)], [])
    assert len(set(designs) & set(feasible_designs)) == 48
    assert min(map(compute_cost, designs)) <= 1.03 * min(map(compute_cost, feasible_designs))


def test_optimizer_covers_pareto_front_within_simulated_constraint():
    """The first axis trades the two costs, the second worsens both, and the third must be 1."""
    optimizer = Optimizer([Axis(8, True), Axis(12, True), Axis(3, False)], 2, 1, lambda _: 0)
    front = set()
    for _ in range(32):
        trade, waste, category = design = optimizer.propose_design()
        costs = [(1 + trade) * (1 + waste), (8 - trade) * (1 + waste)]
        optimizer.record_result(design, costs, [-1 if category == 1 else 1])
        if (waste, category) == (0, 1):
            front.add(trade)
    # 32 random designs include 0.9 of the 8 optimal ones on average.
    assert len(front) >= 5


def test_search_of_whole_space_finds_constrained_optimum_and_skips_known_violations(tmp_path):
    points = run_sweep(tmp_path, GRID + "impossible: skip").query("status == 'ok'")
    max_area = points.query("sms == 2")["estimated_area_mm2"].max()
    within_area = points[points["estimated_area_mm2"] <= max_area]
    min_time = within_area["microseconds"].median()
    constraints = f"[estimated_area_mm2 <= {max_area}, microseconds >= {min_time}]"
    rows = run_sweep(tmp_path, GRID + f"search: {{runs: 18, constraints: {constraints}}}", plots=True)
    # Two warps are invalid for four schedulers.
    assert sorted(rows["folder"]) == sorted(within_area["folder"]) and len(rows) == 6
    assert list(rows["feasible"]) == list(rows["microseconds"] >= min_time)
    expected_time = within_area.query("microseconds >= @min_time")["microseconds"].min()
    assert set(rows.query("best")["microseconds"]) == {expected_time}
    assert not (rows["pareto"] & ~rows["feasible"]).any()
    assert write_report([str(tmp_path / "out")]) == 0
    page = (tmp_path / "out/report.html").read_text()
    assert "6 designs were simulated" in page and page.count("<img") == 2


def test_search_is_independent_of_worker_count_and_resumes(tmp_path):
    def run_search(name, run_count, jobs):
        text = "grid: {sms: {from: 1, to: 8}, sm.fp32.latency: {from: 4, to: 99}}\n"
        return run_sweep(tmp_path / name, text + f"search: {{runs: {run_count}, seed: 5}}", jobs=jobs)

    run_search("resumed", 10, 1)
    stored_times = {path: path.stat().st_mtime_ns for path in list_stored_points(tmp_path / "resumed/out")}
    pd.testing.assert_frame_equal(run_search("resumed", 16, 1), run_search("parallel", 16, 3))
    assert len(list_stored_points(tmp_path / "resumed/out")) == 16
    assert stored_times == {path: path.stat().st_mtime_ns for path in stored_times}


def test_goal_is_geometric_mean_over_scenes_and_budget_counts_each_scene(tmp_path):
    header = HEADER.replace("tile.yaml", "{small: tile.yaml, large: large.yaml}")
    (tmp_path / "large.yaml").write_text(
        write_sweep(tmp_path, "").with_name("tile.yaml").read_text().replace("size: 16", "size: 32")
    )
    text = "grid: {sms: [1, 2, 4]}\nsearch: {runs: 5, maximize: 1 / cycles, minimize: estimated_area_mm2}"
    rows = run_sweep(tmp_path, text, header)
    designs = pd.read_csv(tmp_path / "out/search.csv")
    assert list(rows["design"]) == [1, 1, 2, 2] and designs["best"].all()
    assert list(designs["1 / cycles"]) == pytest.approx(list(rows.groupby("design")["cycles"].prod() ** -0.5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID + "search: {seed: 1}", r"sweep.yaml:4: the key 'runs' is missing"),
        (GRID + "search: {runs: 4, minimize: cycels}", r"sweep.yaml:4: .*the nearest is 'cycles'"),
        (GRID + "search: {runs: 4, constraints: cycles + 1}", r"sweep.yaml:4: .*Boolean"),
        (GRID + "search: {runs: 4, constraints: estimated_power_w < 0.001}", r"sweep.yaml:4: none of 18"),
        (GRID + "search: {runs: 4, constraints: estimated_area_mm2 < 1}", r"nearest has .*\n.* sms=1,"),
        (GRID + "search: {runs: 4, constraints: area < 60}", r"the nearest is 'estimated_area_mm2'"),
        (GRID + "search: {runs: 4, constraints: memory.l2.size <= 1 MiB}", r"sweep.yaml:4: .*in bytes"),
        (GRID + "search: {runs: 4, minimize: 'cycles / cycles[sms == 1]'}", r"sweep.yaml:4: .*other designs"),
        (GRID + "search: {runs: 4, constraints: cycles < mean(cycles)}", r"sweep.yaml:4: .*other designs"),
        (
            GRID + "search: {runs: 4, maximize: gain}\ncolumns: {gain: 'first(cycles, sms) / cycles'}",
            r"sweep.yaml:5: .*'first\(cycles, sms\)' reads other designs",
        ),
        (GRID + "search: {runs: 18}\nimpossible: refuse", r"warp slot"),
        ("grid: {sm.wraps: [8, 16]}\nsearch: {runs: 4}", r"sweep.yaml:3: .*sm.warps"),
        ("search: {runs: 4}", r"sweep.yaml:3: a search needs axes"),
    ],
)
def test_invalid_search_is_reported_without_a_simulation(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        run_sweep(tmp_path, text)
    assert not list_stored_points(tmp_path / "out")


def test_scene_is_not_a_design_axis(tmp_path):
    with pytest.raises(InputError, match=r"sweep.yaml:1: .*under 'scenes'"):
        run_sweep(tmp_path, "grid: {scene: [tile.yaml, gearbox], sms: [1, 2]}\nsearch: {runs: 4}", "")


def test_goal_may_aggregate_over_scenes(tmp_path):
    header = HEADER.replace("tile.yaml", "{a: tile.yaml, b: tile.yaml}")
    rows = run_sweep(tmp_path, GRID + "search: {runs: 2, minimize: 'sum(cycles, scene)'}", header)
    assert list(pd.read_csv(tmp_path / "out/search.csv")["sum(cycles, scene)"]) == [rows["cycles"].sum()]
