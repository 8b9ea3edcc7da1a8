import re

from programs import SCENE, run_program


def get_logging_modules(output):
    return set(re.findall(r"^\d+ ps: ([\w.]+): ", output, re.MULTILINE))


def simulate_scene(directory, *options, status=0):
    directory.mkdir(exist_ok=True)
    (directory / "scene.yaml").write_text(SCENE)
    return run_program(
        "trilife",
        "run",
        directory / "scene.yaml",
        "--out",
        directory / "out",
        *options,
        expected_status=status,
    )


def test_pattern_selects_modules_and_their_children(tmp_path):
    output = simulate_scene(tmp_path, "--debug-log", "FRONT_END, gpc0.sm0.tex*")
    assert get_logging_modules(output) == {
        "gpu.front_end",
        "gpu.gpc0.sm0.texture",
        "gpu.gpc0.sm0.texture.cache",
    }
    assert re.search(r"gpu.front_end: cycle \d+: retire draw 1: 6144 samples passed", output)


def test_log_changes_no_result(tmp_path):
    assert not get_logging_modules(simulate_scene(tmp_path / "off"))
    assert len(get_logging_modules(simulate_scene(tmp_path / "on", "--debug-log", "*"))) > 50
    assert (tmp_path / "on/out/stats.json").read_text() == (tmp_path / "off/out/stats.json").read_text()


def test_unknown_module_is_input_error(tmp_path):
    assert "the nearest is 'front_end'" in simulate_scene(tmp_path, "--debug-log", "frontend", status=2)


def test_unit_bench_accepts_option(tmp_path):
    output = run_program(
        "trilife-host", "small-submissions", "--debug-log", "host_interface", "--out", tmp_path
    )
    assert get_logging_modules(output) == {"host_interface"}
