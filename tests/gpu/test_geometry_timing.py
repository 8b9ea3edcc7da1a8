"""Checks the time of each geometry stage, on a GPU with one SM in which that stage is very slow."""

import numpy as np
import pytest

from common.scene_builder import ALPHA_BLEND, make_draw, make_random_mesh

# Each of the 512 triangles covers one quad of a 32x32 target.
GRID = {"grid": [16, 16]}
TRIANGLE_COUNT = 512
PATCH_CONTROL = """layout(vertices = 1) out; uniform float level;
void main() { for (int i = 0; i < 4; ++i) gl_TessLevelOuter[i] = gl_TessLevelInner[i / 2] = level; }"""


def make_program_draw(stages, **options):
    command = make_draw(**options)
    sources = {"vertex": "void main() {}", "fragment": "out vec4 color; void main() { color = vec4(1); }"}
    command["draw"]["program"] = {
        stage: f"#version 450 core\n{text}\n" for stage, text in (sources | stages).items()
    }
    return command


def make_varying_draw(varying_count, **options):
    names = [f"v{i}" for i in range(varying_count)]
    assignments = "".join(f"{name} = position.x * {i + 2};" for i, name in enumerate(names))
    stages = {
        "vertex": f"in vec4 position; out float {', '.join(names)};"
        f"void main() {{ gl_Position = position; {assignments} }}",
        "fragment": f"in float {', '.join(names)}; out vec4 color;"
        f"void main() {{ color = vec4({' + '.join(names)}); }}",
    }
    return make_program_draw(stages, mesh=GRID, **options)


def make_point_mesh(point_count, topology):
    return {"attributes": {"position": [[0, 0]] * point_count}, "topology": topology}


@pytest.fixture
def render_draw(render_commands):
    return lambda draw, *settings: render_commands([draw], (32, 32), settings=("gpcs=1", "sms=1", *settings))


def expect_cycles(result, expected_cycles):
    assert result.frame["cycles"] == pytest.approx(expected_cycles, rel=0.04)


# A record of 4 words never crosses a boundary of 8 words, and one of 5 words does so in half of the lanes.
@pytest.mark.parametrize(("varying_count", "groups_per_vertex"), [(3, 1), (4, 1.5), (8, 2)])
def test_gather_reads_aligned_groups(render_draw, varying_count, groups_per_vertex):
    result = render_draw(
        make_varying_draw(varying_count), "polymorph.gather_rate=0.01", "polymorph.gather_width=8"
    )
    expect_cycles(result, TRIANGLE_COUNT * groups_per_vertex * 8 / 0.01)


def test_planes_are_computed_in_groups(render_draw):
    result = render_draw(make_varying_draw(4), "polymorph.setup_rate=0.01", "polymorph.setup_width=4")
    expect_cycles(result, TRIANGLE_COUNT * 8 / 0.01)


def test_plane_storage_limits_running_warps(render_draw):
    """A warp of 8 triangles with 4 planes each takes 384 bytes."""
    results = [
        render_draw(make_varying_draw(3), "sm.fp32.latency=200", f"polymorph.plane_bytes={byte_count}")
        for byte_count in (1, 4 * 384, 0)
    ]
    one_warp, four_warps, unlimited = (result.frame["cycles"] for result in results)
    assert one_warp > 3 * four_warps > 4 * unlimited
    assert all(np.array_equal(result.pixels, results[0].pixels) for result in results)


def test_only_visible_vertices_write_varyings(render_draw):
    visible, culled = (
        render_draw(make_varying_draw(3, cull=face), "polymorph.varying_write_rate=0.01")
        for face in ("back", "front")
    )
    expect_cycles(visible, visible.frame["vertex_invocations"] * 4 / 0.01)
    assert culled.sum_counter("viewport.varying_bytes") == 0
    assert culled.frame["cycles"] < visible.frame["cycles"] / 20


def make_patch_draw(level):
    stages = {"tess_control": PATCH_CONTROL, "tess_evaluation": "layout(quads) in; void main() {}"}
    return make_program_draw(
        stages, mesh=make_point_mesh(256, "patches"), patch_vertices=1, uniforms={"level": level}
    )


def test_evaluation_warps_take_points_in_half_warps(render_draw):
    """A quad at level 6 has warps of 32, 12 and 25 points."""
    result = render_draw(
        make_patch_draw(6), "polymorph.domain_point_rate=0.01", "polymorph.evaluation_warp_cycles=1000"
    )
    expect_cycles(result, 256 * (3 * 1000 + (32 + 16 + 32) / 0.01))


def test_patch_rate_limits_small_patches(render_draw):
    result = render_draw(make_patch_draw(4), "distributor.patch_rate=0.001", "distributor.task_warps=1")
    expect_cycles(result, 256 / 0.001)


@pytest.mark.parametrize(
    ("vertex_count", "setting", "cycles_per_invocation"),
    [
        (2, "geometry_rate=0.01", 2 / 0.01),
        (5, "geometry_rate=0.01", 8 / 0.01),
        (9, "geometry_rate=0.01", 12 / 0.01),
        (5, "geometry_width=0.1", 5 * 16 / 0.1),
        (5, "geometry_warp_cycles=4096", 4096 / 32 + 8),
    ],
)
def test_geometry_assembly_time(render_draw, vertex_count, setting, cycles_per_invocation):
    shader = f"layout(points) in; layout(points, max_vertices = {vertex_count}) out; void main() {{"
    shader += "gl_Position = vec4(9, 0, 0, 1); EmitVertex();" * vertex_count + "}"
    draw = make_program_draw({"geometry": shader}, mesh=make_point_mesh(1024, "points"))
    result = render_draw(draw, "polymorph.geometry_vertex_group=4", f"polymorph.{setting}")
    expect_cycles(result, 1024 * cycles_per_invocation)


def test_packed_instances_give_the_same_image_from_fewer_batches(render_draw):
    mesh = make_random_mesh(3, 9, 0.6)
    offsets = np.random.default_rng(1).uniform(-0.4, 0.4, (10, 2)).round(3).tolist()
    mesh["attributes"]["offset"] = {"values": offsets, "divisor": 2}
    draw = make_draw(
        vertex_declarations="in vec2 offset;",
        vertex_body="gl_Position.xy += offset; vertex_color.r = gl_InstanceID / 20.0;",
        mesh=mesh,
        instances=20,
        blend=ALPHA_BLEND,
    )
    separate, packed = (render_draw(draw, f"distributor.batch_instances={count}") for count in (1, 32))
    assert np.array_equal(separate.pixels, packed.pixels)
    # A batch holds 10 of the 60 unconnected triangles.
    assert [result.sum_counter("distributor.batches") for result in (separate, packed)] == [20, 6]
