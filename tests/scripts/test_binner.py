"""Tests of tiled caching, against functional mode, which rasterizes in API order."""

import json
import random

import pytest
import yaml

# An L2 of 16 KiB gives the smallest cache tiles, of 32x32 pixels.
BINNER_SETTINGS = ["binner.enabled=true", "memory.partitions=2", "memory.l2.size=8KiB", "gpcs=2", "sms=[2,1]"]
VERTEX_SHADER = """#version 450
in vec3 position; in vec4 tint; out vec4 vertex_color; uniform vec2 offset;
void main() { vertex_color = tint; gl_Position = vec4(position + vec3(offset, 0), 1); }"""
FRAGMENT_BODIES = {
    "plain": "color = vertex_color + vec4(fwidth(vertex_color.rgb), 0);",
    "discarding": "if (fract(gl_FragCoord.x * 0.3) < 0.3) discard; color = vertex_color;",
    "storing": "atomicAdd(counts[int(gl_FragCoord.x) % 16], 1u); color = vertex_color;",
    "voting": "color = vertex_color * float(subgroupBallotBitCount(subgroupBallot(true))) / 32.0;",
}
FULL_SCREEN_MESH = {
    "attributes": {"position": [[-1, -1, 0], [3, -1, 0], [-1, 3, 0]], "tint": [[1, 0, 0, 0.5]] * 3}
}
BLEND = {"src": "src_alpha", "dst": "one_minus_src_alpha"}


def make_scene(meshes, commands, **target):
    header = """#version 450
        #extension GL_KHR_shader_subgroup_ballot : require
        in vec4 vertex_color; out vec4 color; layout(std430) buffer Counts { uint counts[]; };
    """
    return {
        "target": {"width": 128, "height": 96} | target,
        "buffers": {"counts": {"type": "uint32", "count": 16}},
        "meshes": meshes,
        "programs": {
            name: {"vertex": VERTEX_SHADER, "fragment": f"{header}void main() {{ {body} }}"}
            for name, body in FRAGMENT_BODIES.items()
        },
        "commands": [{"clear": {"color": [0.1, 0.2, 0.3, 1], "depth": 0.8, "stencil": 0}}, *commands],
        "outputs": ["counts"],
    }


def make_draw(program="plain", mesh="mesh", **options):
    return {
        "draw": {"program": program, "mesh": mesh, "buffers": {"Counts": "counts"}, "blend": BLEND} | options
    }


def make_random_mesh(generator):
    size, positions = generator.choice([0.2, 0.6, 2]), []
    for _ in range(generator.choice([1, 5, 40]) if size < 2 else 3):
        center = [generator.uniform(-0.8, 0.8) for _ in range(3)]
        positions += [[value + generator.uniform(-size, size) / 2 for value in center] for _ in range(3)]
    tints = [[generator.random() for _ in range(4)] for _ in positions]
    topology = generator.choice(["triangles"] * 4 + ["line_strip"])
    return {"attributes": {"position": positions, "tint": tints}, "topology": topology}


def make_random_scene(generator):
    """Returns a scene whose draws come in runs with one program, so that most bins hold several."""
    commands = []
    for run_index in range(8):
        program = generator.choice(
            ["plain", "plain", "plain", "discarding", "discarding", "storing", "voting"]
        )
        commands.append({"begin_query": f"query{run_index}"})
        for _ in range(generator.randint(1, 6)):
            depth = {
                "test": generator.choice(["less", "less", "greater", "less_equal"]),
                "write": generator.random() < 0.7,
            }
            offset = [generator.uniform(-0.5, 0.5) for _ in range(2)]
            cull = generator.choice(["none", "none", "back"])
            commands.append(
                make_draw(
                    program,
                    f"mesh{generator.randrange(6)}",
                    depth=depth,
                    cull=cull,
                    uniforms={"offset": offset},
                )
            )
        commands += ["end_query", *generator.choice([[], [], [], ["barrier"], [{"clear": {"depth": 0.5}}]])]
    meshes = {f"mesh{index}": make_random_mesh(generator) for index in range(6)}
    return make_scene(meshes, commands, samples=generator.choice([1, 1, 4]))


@pytest.fixture
def simulate_scene(trilife, tmp_path):
    """Returns a function that gives the results of one frame, and the binners' counters."""

    def run_scene(scene, settings=(), *options):
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump(scene))
        all_settings = [*BINNER_SETTINGS, "driver.queued_beforehand=true", *settings]
        trilife("run", "scene.yaml", "--frames=1", *(f"--set={item}" for item in all_settings), *options)
        stats = json.loads((tmp_path / "out/stats.json").read_text())
        (frame,) = stats["frames"]
        results = [(tmp_path / "out" / name).read_bytes() for name in ("frame.png", "counts.bin")]
        binners = [counters for name, counters in frame.get("units", {}).items() if name.endswith(".binner")]
        totals = {key: sum(counters[key] for counters in binners) for key in (binners[0] if binners else ())}
        return [*results, stats.get("queries"), frame["samples_passed"]], totals

    return run_scene


@pytest.mark.parametrize("seed", range(8))
def test_random_scene_has_results_of_functional_mode(simulate_scene, seed):
    generator = random.Random(seed)
    scene = make_random_scene(generator)
    choices = {
        "binner.triangles": [1, 7, 4096, 4096],
        "binner.draws": [1, 3, 64, 64],
        "binner.timeout": [0, 256, 5000, 5000],
        "binner.batches.depth": [1, 16],
        "raster.batches.depth": [1, 16],
        "pre_rop.warps": [1, 96],
        "front_end.contexts": [2, 128, 128],
    }
    settings = [f"{key}={generator.choice(values)}" for key, values in choices.items()]
    expected, _ = simulate_scene(scene, settings, "--functional")
    actual, counters = simulate_scene(scene, [*settings, "memory.check_stale_reads=true"])
    assert actual == expected
    assert counters["replayed_triangles"] > counters["binned_triangles"] > 0


@pytest.mark.parametrize(
    ("settings", "second_draw", "expected"),
    [
        ([], {}, {"timeout_flushes": 1, "cache_tiles": 12, "binned_triangles": 2, "replayed_triangles": 24}),
        (["binner.l2_share=2"], {}, {"timeout_flushes": 1, "cache_tiles": 4, "replayed_triangles": 8}),
        (["binner.triangles=1"], {}, {"full_flushes": 1, "timeout_flushes": 1, "cache_tiles": 24}),
        (["binner.draws=1"], {}, {"full_flushes": 1, "timeout_flushes": 1, "cache_tiles": 24}),
        ([], {"depth": {"test": "less"}}, {"state_flushes": 1, "timeout_flushes": 1, "cache_tiles": 24}),
        ([], {"program": "storing"}, {"state_flushes": 1, "bypassed_draws": 1, "binned_triangles": 1}),
        ([], {"cull": "front"}, {"timeout_flushes": 1, "culled": 1, "binned_triangles": 1}),
        (["binner.l2_share=16"], {}, {"bypassed_draws": 2, "binned_triangles": 0}),
    ],
)
def test_two_full_screen_draws_are_counted(simulate_scene, settings, second_draw, expected):
    scene = make_scene({"mesh": FULL_SCREEN_MESH}, [make_draw(), make_draw(**second_draw)])
    _, counters = simulate_scene(scene, ["gpcs=1", "sms=2", "binner.timeout=5000", *settings])
    expected = {"full_flushes": 0, "state_flushes": 0, "timeout_flushes": 0} | expected
    assert {key: counters[key] for key in expected} == expected
