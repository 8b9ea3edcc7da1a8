"""Builds the Debian package, and tests its contents after extraction to a different prefix."""

import ast
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from programs import BIN_DIRECTORY, ROOT, SCENE, read_vcd, run_program


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    directory = tmp_path_factory.mktemp("package")
    run_program(
        "cpack", "-B", directory, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd", cwd=BIN_DIRECTORY.parent
    )
    [deb] = directory.glob("*.deb")
    return deb


@pytest.fixture(scope="module")
def prefix(package):
    run_program("dpkg-deb", "--extract", package, package.parent / "path with spaces")
    return package.parent / "path with spaces/usr"


@pytest.fixture(scope="module", params=["installed", "version1"])
def examples(request, prefix, tmp_path_factory):
    """Builds the installed examples, or those of release 0.1.0, against the package.

    Returns the build directory.
    """
    source_directory = {
        "installed": prefix / "share/trilife/examples",
        "version1": ROOT / "tests/compatibility/version1/examples",
    }[request.param]
    build_directory = tmp_path_factory.mktemp("examples")
    sanitizers = re.findall(r"-fsanitize=\S+", (BIN_DIRECTORY.parent / "CMakeCache.txt").read_text())
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={' '.join(sanitizers)}"]
    run_program("cmake", "-S", source_directory, "-B", build_directory, *options)
    run_program("cmake", "--build", build_directory)
    (build_directory / "scene.yaml").write_text(SCENE)
    return build_directory


def test_installed_programs_use_installed_files(prefix, tmp_path):
    data_directory = prefix / "share/trilife"
    (data_directory / "configs/chips/added.yaml").write_text("gpcs: 1")
    (data_directory / "waves/added.gtkw").write_text("gpu.distributor.state")
    (tmp_path / "scene.yaml").write_text(SCENE)
    run_program(
        prefix / "bin/trilife", "run", "scene.yaml", "--config=added", "--wave-view=added", cwd=tmp_path
    )
    run_program(prefix / "bin/trilife-raster", "shared-edges", cwd=tmp_path)
    for command in ("report", "sweep", "experiment"):
        assert "usage" in run_program(prefix / "bin/trilife", command, "--help", cwd=tmp_path).lower()
    assert not [path for path in prefix.rglob("*.cmake") if str(ROOT) in path.read_text()]


def test_installed_exec_uses_the_installed_vulkan_driver(prefix, tmp_path):
    command = [prefix / "bin/trilife", "exec", "--functional", "--"]
    manifest = run_program(*command, "printenv", "VK_DRIVER_FILES", cwd=tmp_path)
    assert str(prefix / "libexec/trilife/trilife_icd.json") in manifest
    run_program("xvfb-run", "--auto-servernum", *command, "vkcube", "--c", "2", cwd=tmp_path)
    assert len(json.loads((tmp_path / "out/stats.json").read_text())["frames"]) == 2


def test_external_programs_use_the_installed_shader_parser(prefix, examples, tmp_path):
    helper = prefix / "libexec/trilife/trilife-glslang"
    moved_helper = helper.rename(tmp_path / helper.name)
    try:
        assert str(helper) in run_program(
            examples / "page_policy", "compile", examples / "scene.yaml", expected_status=1
        )
    finally:
        moved_helper.rename(helper)
    assert "pixel shader" in run_program(examples / "page_policy", "compile", examples / "scene.yaml")


def test_tutorial_commands_produce_the_documented_output(prefix, tmp_path):
    page = (prefix / "share/doc/trilife/docs/tutorial.md").read_text()
    [sweep] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    (tmp_path / "next.yaml").write_text(sweep)
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    output = run_program("/bin/bash", "-ec", f'PATH="$0:$PATH"\n{commands}', prefix / "bin", cwd=tmp_path)
    expected_summaries = re.findall(r"^    (Limited by .*) for", page, re.MULTILINE)
    assert len(expected_summaries) == 2 and all(summary in output for summary in expected_summaries)
    assert (tmp_path / "out/next/pareto.png").is_file()


def test_package_declares_its_dependencies(package, prefix):
    dependencies = set(
        re.findall(r"(?:^|, )([^ ,\n]+)", run_program("dpkg-deb", "--field", package, "Depends"))
    )
    assert {"libsystemc", "libassimp5", "gtkwave"} <= dependencies
    assert set(re.findall(r"\blib[\w.-]+-dev\b", (ROOT / "scripts/setup.sh").read_text())) - dependencies == {
        "libgmock-dev",
        "libgtest-dev",
        "librapidcheck-dev",
    }
    modules = set()
    for script in prefix.rglob("*.py"):
        for node in ast.walk(ast.parse(script.read_text())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                modules.add(node.module.split(".")[0])
    files = [Path(find_spec(name).origin) for name in modules - sys.stdlib_module_names - {"trilife"}]
    assert {
        line.split(":")[0] for line in run_program("dpkg-query", "--search", *files).splitlines()
    } <= dependencies


def test_examples_configure_with_fetch_content(tmp_path):
    fetch_options = [f"-DTRILIFE_GIT_URL=file://{ROOT}", f"-DFETCHCONTENT_SOURCE_DIR_TRILIFE={ROOT}"]
    # CMake's file API lists every target, independently of the generator.
    api_directory = tmp_path / ".cmake/api/v1"
    (api_directory / "query").mkdir(parents=True)
    (api_directory / "query/codemodel-v2").touch()
    run_program("cmake", "-S", ROOT / "tb/examples", "-B", tmp_path, *fetch_options)
    targets = {json.loads(path.read_text())["name"] for path in api_directory.glob("reply/target-*.json")}
    assert {"own_main", "trilife"} <= targets and "test_gpu" not in targets


def test_own_main_draws_and_traces(examples, tmp_path):
    assert "128 samples" in run_program(examples / "own_main", cwd=tmp_path)
    gpu_vcd = read_vcd(tmp_path / "out/waves.vcd")
    ticks = re.findall(r"^#(\d+)\nb([01]+) ", (tmp_path / "own.vcd").read_text(), re.MULTILINE)
    assert [(int(time), int(value, 2)) for time, value in ticks[:3]] == [(i * 10**6, i) for i in (1, 2, 3)]
    assert int(ticks[-1][0]) + 10**6 > gpu_vcd.find_first_time("gpu.front_end.draws_retired", 1)


@pytest.mark.parametrize(
    "example, options, unit, counter",
    [
        ("warp_scheduler", ["--set=sm.policy=fewest_issued"], "gpc0.sm0.core", "resident_warp_cycles"),
        (
            "page_policy",
            ["--set=dram.page_policy=close_unless_wanted"],
            "memory.partition0.dram",
            "activates",
        ),
        ("ideal_texture_unit", [], "gpc0.sm0.texture", "busy_cycles"),
    ],
)
def test_extension_changes_timing_but_not_the_image(
    example, options, unit, counter, prefix, examples, tmp_path
):
    def simulate_scene(program, *extra_options):
        run_program(
            program,
            "run",
            examples / "scene.yaml",
            "--config=tegra-x1",
            "--frames=1",
            "--set=memory.l2.enabled=false",  # The scene is so small that little else would reach the DRAM.
            *extra_options,
            cwd=tmp_path,
        )
        frame = json.loads((tmp_path / "out/stats.json").read_text())["frames"][0]
        return (tmp_path / "out/frame.png").read_bytes(), frame["units"][f"gpu.{unit}"][counter]

    baseline, extended = simulate_scene(prefix / "bin/trilife"), simulate_scene(examples / example, *options)
    assert extended[0] == baseline[0] and extended[1] != baseline[1]


@pytest.mark.parametrize("examples", ["installed"], indirect=True)
def test_plug_ins_have_their_own_parameters_and_counters(examples, tmp_path):
    def simulate_scene(program, *settings):
        scene = ROOT / "configs/validation/scenes/texture-unmipped.yaml"
        options = [
            f"--set={setting}" for setting in ("scene.target.width=256", "scene.target.height=256", *settings)
        ]
        run_program(
            examples / program, "run", scene, "--config=tegra-x1", "--frames=1", *options, cwd=tmp_path
        )
        frame = json.loads((tmp_path / "out/stats.json").read_text())["frames"][0]
        pictures.add((tmp_path / "out/frame.png").read_bytes())
        return frame["units"]["gpu.gpc0.sm0.texture.cache"] | {"cycles": frame["cycles"]}

    pictures = set()
    stock = simulate_scene("texture_prefetcher")
    eager, lazy = (
        simulate_scene(
            "texture_prefetcher", "texture.cache.prefetcher=region", f"texture.cache.region.misses={count}"
        )
        for count in (1, 64)
    )
    assert eager["prefetched_regions"] > lazy["prefetched_regions"]
    assert eager["useful_prefetches"] > 0 and eager["misses"] < stock["misses"]
    assert simulate_scene("throttled_texture_unit", "throttle.pause_cycles=0") == stock
    assert simulate_scene("throttled_texture_unit", "throttle.pause_cycles=900")["cycles"] > stock["cycles"]
    assert len(pictures) == 1


def test_external_programs_use_the_installed_presets(prefix, examples, tmp_path):
    (prefix / "share/trilife/configs/chips/newer.yaml").write_text("gpcs: 1")
    run_program(examples / "page_policy", "run", examples / "scene.yaml", "--config=newer", cwd=tmp_path)
