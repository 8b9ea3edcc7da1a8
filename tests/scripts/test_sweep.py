"""Tests of a sweep's points, result table and result store."""

import csv
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from sweep_helpers import CHIP_SETTINGS, SCENE, SHADER, list_stored_points, read_results, write_sweep

from trilife import sweep
from trilife.errors import InputError
from trilife.installation import HELPER_DIRECTORY, find_helper_executables, get_program_path
from trilife.sweep.analysis import find_nondominated, rank_axes
from trilife.sweep.measure_check import is_counter
from trilife.sweep.measures import FRAME_COLUMNS
from trilife.sweep.plots import draw_pareto_subplot
from trilife.sweep.runner import Runner
from trilife.sweep.session import plan_sweep, run_sweep


@pytest.fixture
def plan_coordinates(resolver, tmp_path):
    return lambda text: pd.DataFrame(
        job.point.coordinates for job in plan_sweep(resolver, write_sweep(tmp_path, text)).jobs
    )


@pytest.fixture
def count_simulated(resolver, tmp_path):
    """Returns a function that runs a sweep file into out/ and returns the number of simulated points."""

    def run_file(file):
        with Runner(jobs=1) as runner:
            run_sweep(plan_sweep(resolver, file), runner, tmp_path / "out", plots=False)
        return runner.simulated_count

    return run_file


def test_sweep_table_matches_standalone_run_and_plots_are_written(trilife, tmp_path):
    write_sweep(
        tmp_path,
        """grid:
  scene.iterations: 100
  sm.fp32.lanes: [32, 128]
  memory.l2.size: [64 KiB, 128 KiB]
  sms: [1, 2]
columns: {area: sms * sm.fp32.lanes, issued: count('core.warp_instructions')}
pareto: {minimize: [cycles, area]}
plots: [{x: sms, y: cycles, panels: sm.fp32.lanes}]""",
    )
    assert "8 points: 8 simulated" in trilife("sweep", "sweep.yaml", "-j1").stdout
    output_directory = tmp_path / "out/sweep"
    table = read_results(output_directory)
    row = table.set_index(["sm.fp32.lanes", "memory.l2.size", "sms"]).loc[32, 65536, 2]
    settings = CHIP_SETTINGS | {
        "scene.iterations": 100,
        "sm.fp32.lanes": 32,
        "memory.l2.size": 65536,
        "sms": 2,
    }
    trilife(
        "run",
        "tile.yaml",
        "--out",
        "standalone",
        *(f"--set={key}={value}" for key, value in settings.items()),
    )
    frame = json.loads((tmp_path / "standalone/stats.json").read_text())["frames"][-1]
    assert {name: row[name] for name in FRAME_COLUMNS} == pytest.approx(
        {name: frame[name] for name in FRAME_COLUMNS}
    )
    assert (row["area"], row["issued"]) == (64, frame["warp_instructions"])
    assert (output_directory / row["folder"] / "frame.png").read_bytes() == (
        tmp_path / "standalone/frame.png"
    ).read_bytes()

    costs = table[["cycles", "area"]].to_numpy()
    assert list(table["pareto"]) == [
        not any((other <= cost).all() and (other < cost).any() for other in costs) for cost in costs
    ]
    effects = pd.read_csv(output_directory / "ranking.csv").set_index("parameter")["effect"]
    assert effects["sm.fp32.lanes"] > 1.02 > effects["memory.l2.size"]
    for name in ("pareto", "ranking", "parameters", "plot-1"):
        assert len(Image.open(output_directory / f"{name}.png").getcolors()) > 20


def test_python_api_returns_table_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(write_sweep(tmp_path, "").parent)
    before = set(tmp_path.iterdir())
    grid = {"scene.size": np.array([8, 16]), "sms": range(1, 3)}
    table = sweep.run({"scenes": tmp_path / "tile.yaml", "set": CHIP_SETTINGS, "grid": grid}, jobs=1)
    assert table[["scene.size", "sms", "fragment_invocations"]].values.tolist() == [
        [8, 1, 64],
        [8, 2, 64],
        [16, 1, 256],
        [16, 2, 256],
    ]
    assert set(tmp_path.iterdir()) == before
    with pytest.raises(InputError, match="the nearest valid key is 'gpcs'"):
        sweep.run({"grid": {"gpc": [1, 2]}})


def test_grids_lists_and_ranges_form_cartesian_product(plan_coordinates):
    points = plan_coordinates("""list: [{gpcs: 1}, {gpcs: 2, sm: {warps: 32}}]
grid: {sms: {from: 1, to: 5, step: 2}, memory.l2.size: {from: 64 KiB, to: 256 KiB, factor: 4}}
where: gpcs * sms != 10""")
    assert points[["gpcs", "sms", "memory.l2.size"]].values.tolist() == [
        [gpcs, sms, size]
        for gpcs in (1, 2)
        for sms in (1, 3, 5)
        for size in (65536, 262144)
        if gpcs * sms != 10
    ]


def test_sample_is_deterministic_and_stratified(plan_coordinates):
    def plan_sample(seed):
        axes = (
            "{sms: {from: 1, to: 4}, clock: {from: 100.0, to: 1600, scale: log},"
            " raster.z_cull: [true, false]}"
        )
        return plan_coordinates(f"sample: {{points: 20, seed: {seed}, of: {axes}}}")

    points = plan_sample(7)
    assert points.equals(plan_sample(7)) and not points.equals(plan_sample(8))
    assert points["sms"].value_counts().to_dict() == {1: 5, 2: 5, 3: 5, 4: 5}
    assert points["raster.z_cull"].sum() == 10
    assert list(np.histogram(points["clock"], [100, 200, 400, 800, 1600])[0]) == [5, 5, 5, 5]


def test_expressions_can_reference_other_rows(tmp_path):
    columns = {
        "fragment_invocations / first(fragment_invocations, scene.size)": [1, 1, 4, 4],
        "fragment_invocations[scene.size == 16]": [256] * 4,
        "sum(sms, sms) + highest(scene.size)": [19] * 4,
        "previous(scene.size, scene.size) if sms > 1 else -1": [-1, 8, -1, 8],
        "near(scene.size, 15, 0.1) and not 1 < sms <= 2": [False, False, True, False],
        "units('core.busy_cycles') * sm.warps": [64, 64, 64, 64],
    }
    names = ", ".join(f'c{i}: "{text}"' for i, text in enumerate(columns))
    grid = "{scene.size: [8, 16], sms: [1, 2]}"
    table = sweep.run(write_sweep(tmp_path, f"frames: 1\ngrid: {grid}\ncolumns: {{{names}}}"), jobs=1)
    assert {text: list(table[f"c{i}"]) for i, text in enumerate(columns)} == columns


def test_pareto_front_matches_brute_force():
    random = np.random.default_rng(1)
    for goals in (2, 3, 4):
        costs = random.integers(0, 6, (80, goals))
        expected = [
            not any((other <= cost).all() and (other < cost).any() for other in costs) for cost in costs
        ]
        assert list(find_nondominated(costs)) == expected


def test_ranking_recovers_known_factors_and_omits_collinear_axes():
    random = np.random.default_rng(1)
    points = pd.DataFrame(
        {name: random.choice([1, 2, 4], 60) for name in ("big", "small", "none", "collinear")}
    )
    points["also_collinear"] = 3 * points["collinear"]
    effects = rank_axes(points, points["small"] ** 0.5 / points["big"]).set_index("parameter")
    assert list(effects["effect"][:3].items()) == [("big", 4), ("small", 2), ("none", 1)]
    assert list(effects.loc["big", ["best", "worst"]]) == [4, 1]
    assert effects["effect"][["collinear", "also_collinear"]].isna().all()


def test_only_missing_or_corrupt_points_are_rerun(count_simulated, tmp_path):
    assert count_simulated(write_sweep(tmp_path, "grid: {sms: [1, 2]}")) == 2
    assert count_simulated(write_sweep(tmp_path, "grid: {SMS: [0x2, 3, 1]}")) == 1
    table = (tmp_path / "out/results.csv").read_bytes()
    first, second, _ = (path.parent for path in list_stored_points(tmp_path / "out"))
    (first / "stats.json").write_text("{")
    (second / "frame.png").unlink()
    assert count_simulated(tmp_path / "sweep.yaml") == 2
    assert (tmp_path / "out/results.csv").read_bytes() == table


def test_stale_result_is_never_reused(count_simulated, tmp_path, monkeypatch):
    file = write_sweep(tmp_path, "config: chip.yaml")
    edits = [
        ("base.yaml", "sm: {warps: 32}"),
        ("tint.frag", SHADER.replace("0.25", "0.75")),
        ("tile.yaml", SCENE.replace("size: 16", "size: 12")),
        ("base.yaml", "sm: {warps: 16}"),
        ("sweep.yaml", file.read_text() + "\nframes: 2"),
    ]
    (tmp_path / "chip.yaml").write_text("include: base.yaml")
    for name, text in edits:
        (tmp_path / name).write_text(text)
        assert (count_simulated(file), count_simulated(file)) == (1, 0), name
    with open(shutil.copy(get_program_path(), tmp_path), "ab") as modified_program:
        modified_program.write(b"\0")
    monkeypatch.setenv("TRILIFE_PROGRAM", modified_program.name)
    assert count_simulated(file) == 1


def test_helper_executables_are_part_of_the_key_and_of_the_snapshot(resolver, tmp_path, monkeypatch):
    prefix = tmp_path / "prefix"
    shutil.copytree(find_helper_executables()[0].parent, prefix / HELPER_DIRECTORY)
    (prefix / "bin").mkdir()
    monkeypatch.setenv("TRILIFE_PROGRAM", shutil.copy(get_program_path(), prefix / "bin"))
    file = write_sweep(tmp_path, "")
    original_key = plan_sweep(resolver, file).jobs[0].key

    # The wrapper records which copy of the helper a run executes.
    helper = prefix / HELPER_DIRECTORY / "trilife-glslang"
    helper.rename(helper.with_suffix(".real"))
    helper.write_text(f'#!/bin/sh\necho "$0" > "{tmp_path}/started"\nexec "$0.real" "$@"\n')
    helper.chmod(0o700)
    plan = plan_sweep(resolver, file)
    assert plan.jobs[0].key != original_key
    shutil.rmtree(prefix)
    with Runner(jobs=1) as runner:
        assert list(run_sweep(plan, runner, tmp_path / "out", plots=False).table.frame["status"]) == ["ok"]
    assert (tmp_path / "started").read_text().startswith(str(tmp_path / "out"))


def test_run_reads_inputs_from_snapshot(resolver, tmp_path):
    file = write_sweep(tmp_path / "in", "")
    (file.parent / "tile.yaml").write_text(SCENE.replace("tint.frag", str(file.parent / "tint.frag")))
    plan = plan_sweep(resolver, file)
    shutil.rmtree(file.parent)
    with Runner(jobs=1) as runner:
        assert list(run_sweep(plan, runner, tmp_path / "out", plots=False).table.frame["status"]) == ["ok"]


def test_failed_point_is_recorded_and_sweep_continues(trilife, count_simulated, tmp_path):
    file = write_sweep(
        tmp_path, "grid: {sm.watchdog: 10000, scene.iterations: [1, -1, 2], sms: [1, 0]}\nimpossible: skip"
    )
    process = trilife("sweep", file, "-j1", "--no-plots", "--out", "out", status=1)
    assert "6 points: 2 simulated, 3 impossible, 1 failed" in process.stdout
    table = read_results(tmp_path / "out")
    assert list(table["status"]) == ["ok", "refused", "failed", "refused", "ok", "refused"]
    assert "tint.frag:6" in table["error"][2] and table["error"][2] in process.stderr
    assert ".trilife" not in table["error"][2]
    assert count_simulated(file) == 0 and list(read_results(tmp_path / "out")["status"]) == list(
        table["status"]
    )


@pytest.mark.parametrize("sizes", [[256, 65536], [65536, 256]])
def test_driver_parameters_are_validated_per_point(tmp_path, sizes):
    file = write_sweep(tmp_path, f"grid: {{driver.constant_ring_bytes: {sizes}}}\nimpossible: skip")
    large_uniform_shader = SHADER.replace("out vec4", "uniform vec4 tints[64]; out vec4").replace(
        "0.99", "tints[i].x"
    )
    (tmp_path / "tint.frag").write_text(large_uniform_shader)
    assert list(sweep.run(file)["status"]) == ["refused" if size == 256 else "ok" for size in sizes]


def test_table_is_written_when_plot_fails(trilife, tmp_path):
    file = write_sweep(tmp_path, "grid: {sms: [1, 2]}\nplots: [{x: sms, y: cycles, where: cycles < 0}]")
    trilife("sweep", file, "-j1", "--out", "out", status=2)
    assert len(read_results(tmp_path / "out")) == 2


def test_column_that_fails_after_the_runs_is_left_empty(trilife, tmp_path):
    columns = "columns:\n  absent: stat('draws.7.cycles')\n  double: 2 * cycles"
    file = write_sweep(tmp_path, "grid: {sms: [1, 2]}\n" + columns)
    stderr = trilife("sweep", file, "-j1", "--out", "out", status=2).stderr
    assert "sweep.yaml:5" in stderr and "results.csv" in stderr
    table = read_results(tmp_path / "out")
    assert table["absent"].isna().all() and list(table["double"]) == list(2 * table["cycles"])


def test_queries_statistics_and_heat_maps_pass_the_check(tmp_path):
    file = write_sweep(
        tmp_path,
        """options: [--heat-map, "nan,Overdraw=9"]
columns:
  seen: query('all')
  drawn: stat('draws.0.samples_passed')
  shaded: heat('overdraw', 'total')""",
    )
    scene = SCENE.replace("commands:\n", "commands:\n  - begin_query: all\n") + "  - end_query\n"
    (tmp_path / "tile.yaml").write_text(scene)
    assert sweep.run(file)[["seen", "drawn", "shaded"]].values.tolist() == [[256, 256, 256]]


def test_warnings_are_reported_for_simulated_and_reused_points(trilife, tmp_path):
    file = write_sweep(
        tmp_path, "options: [--heat-map, instructions=100]\ngrid: {scene.iterations: [1, 100]}"
    )
    for summary in ("2 simulated", "2 reused"):
        process = trilife("sweep", file, "-j1", "--no-plots", "--out", "out")
        first, second = read_results(tmp_path / "out")["warnings"]
        assert pd.isna(first) and "256 pixels exceed the threshold of 100" in second
        assert f"{second} (at 1 point)" in process.stderr and summary in process.stdout


def test_sweep_reports_the_steady_frame_unless_frames_is_set(tmp_path):
    (steady,) = sweep.run(write_sweep(tmp_path, ""), tmp_path / "out")["cycles"]
    cold, second = sweep.run(write_sweep(tmp_path, "grid: {frames: [1, 2]}"), tmp_path / "out", jobs=1)[
        "cycles"
    ]
    assert steady == second < cold


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        ('design: {cases: {"007": {}, "1e3": {}, "2.10": {}}}', ["007", "1e3", "2.10"]),
        ('design: {cases: {"1.1": {}, "1.10": {}}}', ["1.1", "1.10"]),
        ('design: {cases: {"True": {}, "0x10": {}, 2 KiB: {}}}', ["True", "0x10", "2 KiB"]),
        ('design: {cases: {1: {}, "true": {}}}', ["1", "true"]),
        ("design: {cases: {8: {}, 16: {}}}", [8, 16]),
        ('scene.iterations: ["007", "010"]', ["007", "010"]),
    ],
)
def test_case_names_keep_their_spelling(tmp_path, axis, expected):
    name = axis.partition(":")[0]
    table = sweep.run(write_sweep(tmp_path, f"grid: {{{axis}}}"), tmp_path / "out", jobs=1)
    assert list(table[name]) == expected
    with open(tmp_path / "out/results.csv", newline="") as file:
        assert [row[name] for row in csv.DictReader(file)] == list(map(str, expected))


@pytest.mark.parametrize(
    ("where", "expected"),
    [("design == '1.10'", ["1.10"]), ("design > 1.5", ["2.0"]), ("sms == '1'", ["1.1"])],
)
def test_case_names_compare_as_text_and_as_numbers(plan_coordinates, where, expected):
    cases = '{"1.1": {sms: 1}, "1.10": {sms: 2}, "2.0": {sms: 3}}'
    assert (
        list(plan_coordinates(f"grid: {{design: {{cases: {cases}}}}}\nwhere: {where}")["design"]) == expected
    )


@pytest.mark.parametrize("where", ["cores <= 2", "warps <= 128", "cores * sm.warps <= 128"])
def test_where_reads_columns_and_parameters_before_any_run(plan_coordinates, where):
    columns = "{cores: gpcs * sms, warps: cores * sm.warps, cost: cores * cycles}"
    points = plan_coordinates(f"grid: {{gpcs: [1, 2], sms: [1, 2]}}\ncolumns: {columns}\nwhere: {where}")
    assert points[["gpcs", "sms"]].values.tolist() == [[1, 1], [1, 2], [2, 1]]


def test_where_does_not_hide_an_impossible_point_that_it_cannot_evaluate(plan_coordinates):
    with pytest.raises(InputError, match="1 of 2 points are invalid"):
        plan_coordinates("grid: {sms: [0, 1]}\nwhere: sm.warps > 1")


def test_where_filters_the_table_by_a_column_of_results(tmp_path):
    text = "grid: {scene.size: [4, 8, 16]}\ncolumns: {quads: fragment_invocations / 4}\nwhere: quads >= 16"
    table = sweep.run(write_sweep(tmp_path, text), jobs=1)
    assert table[["scene.size", "quads", "pareto"]].values.tolist() == [[8, 16, True], [16, 64, False]]


@pytest.mark.parametrize("where", ["ratio > 1", "ratio * sm.warps > sm.warps", "ratio > 1 and cycles > 0"])
@pytest.mark.parametrize("baseline", ["first(sms)", "sms[sms == 1]"])
def test_table_keeps_the_column_values_that_where_read(tmp_path, where, baseline):
    text = f"grid: {{sms: [1, 2, 4]}}\ncolumns:\n  ratio: sms / {baseline}\nwhere: {where}"
    table = sweep.run(write_sweep(tmp_path, text), jobs=1)
    assert table[["sms", "ratio"]].values.tolist() == [[2, 2], [4, 4]]


@pytest.mark.parametrize("where", ["scene.size > 4", "scene.size * sms > 4 * sms"])
def test_subscript_reads_a_point_that_where_removes(count_simulated, tmp_path, where):
    column = "ratio: fragment_invocations / fragment_invocations[scene.size == 4]"
    text = f"grid: {{scene.size: [4, 8, 16]}}\ncolumns:\n  {column}\nwhere: {where}"
    assert count_simulated(write_sweep(tmp_path, text)) == 3
    assert list(read_results(tmp_path / "out")["ratio"]) == [4, 16]


def test_where_skips_points_that_no_subscript_reads(plan_coordinates):
    text = "grid: {sms: [1, 2, 4]}\ncolumns:\n  speedup: cycles[sms == 1] / cycles\nwhere: sms < 4"
    assert list(plan_coordinates(text)["sms"]) == [1, 2]


def test_config_overridden_by_every_point_gives_warning(resolver, tmp_path):
    plan = plan_sweep(resolver, write_sweep(tmp_path, "config: tegra-x1\ngrid: {config: [hbm2-2000]}"))
    (warning,) = plan.warnings
    assert "sweep.yaml:3: 'config' has no effect" in warning


@pytest.mark.parametrize("signs", [[1, 1], [1, -1]])
def test_pareto_subplot_fills_only_points_nondominated_in_its_two_goals(signs):
    costs = np.random.default_rng(3).random((40, 3))
    values = pd.DataFrame(costs[:, :2] * signs)
    front = values.index[find_nondominated(costs)]
    legend = draw_pareto_subplot(Figure().subplots(), values, signs, front, front[:0])
    filled, hollow, grey = ({tuple(point[::-1]) for point in line.get_xydata()} for line in legend.values())
    is_best = [not (costs[:, :2] < cost).all(axis=1).any() for cost in costs[:, :2]]
    assert filled == set(map(tuple, values[is_best].to_numpy()))
    assert len(filled) + len(hollow) == len(front) == 40 - len(grey)


def test_point_fails_on_timeout(tmp_path):
    file = write_sweep(tmp_path, "grid: {scene.iterations: 60000, scene.size: 1024}")
    assert list(sweep.run(file, timeout=0.2)["error"]) == ["timed out after 0.2 seconds"]


def test_names_are_escaped_in_csv_and_plots(tmp_path):
    names = ["=1+1", "@SUM(A1)", "-x", " +y", 'a,"b"\nc', "$\\frac$", "_é$(touch pwned)"]
    cases = json.dumps(dict.fromkeys(names, {}))
    text = (
        f'grid: {{"@axis": {{cases: {cases}}}, sms: [1, 2]}}\n'
        'columns: {"=c": -1}\nplots: {x: sms, y: cycles}'
    )
    table = sweep.run(write_sweep(tmp_path, text), tmp_path / "out", jobs=1, plots=True)
    assert list(table["@axis"][::2]) == names
    with open(tmp_path / "out/results.csv", newline="") as file:
        rows = list(csv.DictReader(file))[::2]
    assert [row["'@axis"] for row in rows] == [f"'{name}" for name in names[:4]] + names[4:]
    assert rows[0]["'=c"] == "-1"
    assert ",'@axis," in (tmp_path / "out/ranking.csv").read_text()


@pytest.mark.parametrize(
    ("expression", "counter"),
    [
        ("count('l2.read_mises')", "l2.read_mises"),
        ("count('l3.read_misses')", "l3.read_misses"),
        ("most('raster.read_misses')", "raster.read_misses"),
        ("least('raster1.busy_cycles')", "raster1.busy_cycles"),
        ("units('l2.read_misse?')", "l2.read_misse?"),
        ("busy('rastre')", "rastre.busy_cycles"),
    ],
)
def test_misspelt_unit_or_counter_is_found_before_any_run(tmp_path, expression, counter):
    file = write_sweep(tmp_path, f"columns:\n  invalid: {expression}")
    with pytest.raises(InputError, match=re.escape(f"sweep.yaml:4: no unit has the counter '{counter}'")):
        sweep.run(file, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_every_counter_of_a_larger_chip_passes_the_check(trilife, tmp_path):
    write_sweep(tmp_path, "")
    larger = ("gpcs=5", "sms=5", "memory.partitions=11", "display.enabled=true")
    trilife("run", "tile.yaml", *(f"--set={setting}" for setting in larger))
    units = json.loads((tmp_path / "out/stats.json").read_text())["frames"][-1]["units"]
    last_of_kind = {re.sub(r"(?<!\.l)\d+", "", unit): unit for unit in units}
    names = [f"{unit}.{counter}" for unit in last_of_kind.values() for counter in units[unit]]
    assert "gpu.gpc4.sm4.core.fp32_instructions" in names
    assert [
        name for name in [*names, "sm.l1.cache.misses", "l2.read_*", "hits"] if not is_counter(name)
    ] == []
