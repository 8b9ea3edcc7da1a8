"""Tests of sweep file parsing: equivalent spellings and invalid input."""

import pytest
from sweep_helpers import SWEEP_HEADER, write_sweep

from trilife.errors import InputError
from trilife.sweep.session import plan_sweep

CANONICAL_SWEEP = """grid:
  clock: [701, 1100]
  memory.l2.size: [2097152, 65536]
  sm.policy: [two_level]
  sm.warps: {from: 32, to: 64, step: 32}
"""
SPELLINGS = {
    "crlf": CANONICAL_SWEEP.replace("\n", "\r\n"),
    "blanks": CANONICAL_SWEEP.replace("\n", "  \n\n"),
    "case": CANONICAL_SWEEP.upper(),
    "numbers": CANONICAL_SWEEP.replace("701", "0701")
    .replace("1100", "1.1GHz")
    .replace("2097152", "2 MiB")
    .replace("64", "0x40"),
    "exponent": CANONICAL_SWEEP.replace("1100", "1.1e3"),
    "nested": CANONICAL_SWEEP.replace(
        "memory.l2.size: [2097152, 65536]", "memory: {l2: {size: [2097152, 65536]}}"
    ),
    "merge": "anchors: {a: &half {from: 32, step: 32}}\n"
    + CANONICAL_SWEEP.replace("from: 32, to: 64, step: 32", "<<: *half, to: 64"),
}
ALIAS_BOMB = "anchors:\n  a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"  a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 8)}]\n" for i in range(12)
)

# Each case is (text, line of the error, expected message). The text follows the two lines of SWEEP_HEADER.
INVALID_SWEEPS = [
    ("gird: {sms: [1]}", 3, "unknown key 'gird'; the nearest valid key is 'grid'"),
    ("grid: {sms: [1]}\ngrid: {gpcs: [1]}", 4, "duplicate key"),
    ("grid:\n  sm.warps: [32]\n  sm: {Warps: [64]}", 5, "duplicate key"),
    ("grid:\n  sms: [1,\n", 5, ""),
    ("grid: [sms]", 3, "expected a map"),
    ("grid: {sms: []}", 3, "has no values"),
    ("grid:\n  sms: [1, 2,\n    0x1]", 5, "twice"),
    ("grid:\n  sms: [1,\n    -2]", 5, "sms"),
    ("grid:\n  sms: [1, many]", 4, "many"),
    ("grid:\n  sm.wraps: [32]", 4, "sm.warps"),
    ("grid:\n  scene.sise: [32]", 4, "'size'"),
    ("grid: {sms: {from: 4, to: 1}}", 3, "less than"),
    ("grid: {sms: {from: 1, to: 4, step: 0}}", 3, "above 0"),
    ("grid: {sms: {from: 1, to: 4, setp: 2}}", 3, "'step'"),
    ("grid: {clock: {from: 1, to: 1e300, step: 1e-300}}", 3, "limit of 100000 points"),
    ("grid: {clock: {from: 1e-300, to: 1e300, factor: 1e200}}", 3, ""),
    ("grid:\n  clock: {from: 1, to: 400}\n  sms: {from: 1, to: 400}", 5, "limit of 100000 points"),
    ("grid: {sms: [1]}\nlist: [{sms: 2}]", 3, "also varied"),
    ("sample: {points: -1, of: {sms: [1]}}", 3, "integer from 1"),
    ("sample: {points: 1e9, of: {sms: [1]}}", 3, "to 100000"),
    ("sample: {of: {sms: [1]}}", 3, "'points' is missing"),
    ("list: []", 1, "no points"),
    ("frames: 0", 3, "an integer"),
    ("config: gtx981", 3, "gtx980"),
    ("options: [--out, elsewhere]", 3, "--out is reserved"),
    ("options: [--heat-mop]", 3, "--heat-mop"),
    ("grid: {scene: [absent.yaml]}", 3, "also varied"),
    ("grid: {sms: [1]}\nwhere: sms > 1", 4, "no point matches"),
    ("columns:\n  a: cycels / 2", 4, "the nearest is 'cycles'"),
    ("columns:\n  a: b\n  b: cycles", 4, "unknown column or parameter 'b'"),
    ("columns:\n  a: query('absent')", 4, "no scene has a query or timestamp 'absent'"),
    ("columns:\n  a: stat('verdict.lod')", 4, "at the path 'verdict.lod'"),
    ("columns:\n  a: stat('verdict')", 4, "at the path 'verdict'"),
    ("columns:\n  a: heat('samples', 'total')", 4, "--heat-map, samples"),
    ("options: [--heat-map, all]\ncolumns:\n  a: heat('sample', 'total')", 5, "no kind 'sample'"),
    ("options: [--heat-map, all]\ncolumns:\n  a: heat('samples', 'sum')", 5, "column 'sum'"),
    ("options: [--fst]\ncolumns:\n  a: peak('draws_in_flight')", 5, "--vcd"),
    ("rank: limit", 3, "not a number"),
    ("columns: {area: sms}\nwhere: aera > 0", 4, "'aera'; the nearest is 'area'"),
    ("where: cycels > 0", 3, "the nearest is 'cycles'"),
    ("where: sm.wraps > 0", 3, "the nearest is 'sm.warps'"),
    ("where: cycles > 0 and cycels > 0", 3, "the nearest is 'cycles'"),
    ("columns: {cycles: 1}", 3, "already"),
    ("columns: {pareto: 1}", 3, "already"),
    ("grid: {status: {cases: {a: {}}}}", 1, "built-in column"),
    ("columns: {a: 'first(cycles, sms)'}", 3, "not one of the axes"),
    ("plots:\n  - {x: sms, y: microsecond}", 4, "'microseconds'"),
    ("rank: cycles +", 3, "syntax"),
    ("rank: __import__('os').getpid()", 3, "unknown function"),
    ("rank: " + "(" * 500 + "1" + ")" * 500, 3, "nest"),
    ("pareto: {minimize: cycles}", 3, "two goals"),
    ("format_version: 2", 3, "later version"),
    ("list: &self [*self]", 3, ""),
    (ALIAS_BOMB, r"\d+", "limit"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_equivalent_spellings_give_the_same_points(resolver, tmp_path, spelling):
    canonical = write_sweep(tmp_path / "canonical", CANONICAL_SWEEP)
    variant = write_sweep(tmp_path / "mes scènes", SPELLINGS[spelling], "\ufeff" + SWEEP_HEADER)
    expected, actual = ([job.key for job in plan_sweep(resolver, file).jobs] for file in (canonical, variant))
    assert actual == expected and len(set(expected)) == 8


@pytest.mark.parametrize(
    ("text", "line", "message"), INVALID_SWEEPS, ids=[text[:40] for text, _, _ in INVALID_SWEEPS]
)
def test_invalid_file_is_rejected_with_line_number(resolver, tmp_path, text, line, message):
    with pytest.raises(InputError, match=rf"^{tmp_path}/sweep.yaml:{line}: ") as error:
        plan_sweep(resolver, write_sweep(tmp_path, text))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "contents", [b"", b"# nothing\n", b"\x89PNG\0\xff\xfe", b"[1, 2]", b"scenes: absent.yaml"]
)
def test_error_for_non_sweep_file_names_the_file(resolver, tmp_path, contents):
    (tmp_path / "sweep.yaml").write_bytes(contents)
    with pytest.raises(InputError, match=rf"^{tmp_path}/sweep.yaml"):
        plan_sweep(resolver, tmp_path / "sweep.yaml")


def test_one_invalid_point_prevents_all_runs(trilife, tmp_path):
    write_sweep(tmp_path, "grid: {sms: [1, 2], scene.size: [16, 0]}")
    stderr = trilife("sweep", "sweep.yaml", status=2).stderr
    assert "scene.size=0" in stderr and "2 of 4 points are invalid" in stderr
    assert not (tmp_path / "out").exists()
