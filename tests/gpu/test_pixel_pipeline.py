"""Tests that trivial accept, tile bins and load balancing change the work, but not the image."""

import numpy as np
import pytest

from common.scene_builder import ALPHA_BLEND, make_draw, make_random_mesh

SIZE = (96, 64)
VIEWPORT = [0, 0, *SIZE]
SMALL_CHIP = ["gpcs=2", "sms=6", "rop.count=3"]
MECHANISMS = [
    "raster.z_cull_accept=true",
    "raster.z_cull_update_queue=5",
    "pre_rop.tile_bins=3",
    "pre_rop.bin_warps=2",
    "pre_rop.load_balancing=true",
    "rop.separate_stencil=true",
    "rop.skip_unchanged=true",
    "rop.clean_delay=10",
]
SHADERS = [
    "color = vertex_color;",
    "if (fract(st.x * 9) < 0.4) discard; color = vertex_color;",
    "color = vertex_color; gl_FragDepth = st.y;",
    "color = vertex_color; for (int i = 0; i < int(st.x * 60); ++i) color = fract(color * 1.01);",
]
STENCIL_STATES = [
    {},
    {"test": "always", "ref": 1, "pass": "replace"},
    {"test": "equal", "ref": 0, "fail": "incr"},
]


def make_random_commands(seed):
    rng = np.random.default_rng(seed)
    commands = []
    for i in range(40):
        if i % 4 == 0:
            commands.append({"clear": {"depth": float(rng.choice([0, 0.5, 1]))}})
        test = str(rng.choice(["less", "less_equal", "greater", "greater_equal", "always", "equal"]))
        state = {"depth": {"test": test, "write": bool(rng.integers(4))}, "blend": ALPHA_BLEND}
        if stencil := STENCIL_STATES[rng.integers(3)]:
            state["stencil"] = stencil
        mesh = make_random_mesh(100 * seed + i, 12, topology="lines" if i % 7 == 6 else "triangles")
        commands.append(make_draw(SHADERS[rng.integers(4)], mesh=mesh, viewport=VIEWPORT, **state))
    return commands


@pytest.mark.parametrize("samples", [1, 4])
def test_mechanisms_preserve_the_image(render_commands, samples):
    commands = make_random_commands(samples)
    expected = render_commands(commands, SIZE, samples, settings=[*SMALL_CHIP, "raster.z_cull=false"])
    actual = render_commands(commands, SIZE, samples, settings=SMALL_CHIP + MECHANISMS)
    assert actual.sum_counter("z_accepted_tiles") > 100
    assert actual.frame["samples_passed"] == expected.frame["samples_passed"]
    assert np.array_equal(actual.pixels, expected.pixels)


def test_accepted_tiles_read_no_depth(render_commands):
    mesh = {"attributes": {"position": [[-1, -1], [3, -1], [-1, 3]]}}
    commands = ["barrier", make_draw(mesh=mesh, viewport=VIEWPORT, depth={"test": "less"})]
    for is_enabled, expected_bytes in (("false", 4 * SIZE[0] * SIZE[1]), ("true", 0)):
        result = render_commands(
            commands, SIZE, settings=["rop.count=1", f"raster.z_cull_accept={is_enabled}"]
        )
        assert result.sum_counter("rop0.cache.fill_bytes") == expected_bytes


def test_load_balancing_spreads_one_screen_tile_over_the_sms(render_commands):
    commands = [make_draw(viewport=[0, 0, 16, 16], instances=32)]
    for is_enabled, expected_sm_count in (("false", 1), ("true", 4)):
        settings = ["gpcs=1", "sms=4", "pre_rop.tile_bins=4", f"pre_rop.load_balancing={is_enabled}"]
        result = render_commands(commands, (16, 16), settings=settings)
        assert np.count_nonzero(result.get_counter_values("attribute_setup.busy_cycles")) == expected_sm_count


def make_covering_draw(shader="color = vertex_color;", z=0.0, viewport=VIEWPORT, test="less"):
    mesh = {"attributes": {"position": [[-1, -1, z], [3, -1, z], [-1, 3, z]]}}
    return make_draw(shader, mesh=mesh, viewport=viewport, depth={"test": test})


@pytest.mark.parametrize(("samples", "expected_count"), [(1, 1), (4, 4)])
def test_trivial_accept_tracks_blocks_of_64_samples(render_commands, samples, expected_count):
    commands = [make_covering_draw(viewport=[x, y, 4, 4]) for x in (0, 4) for y in (0, 4)]
    result = render_commands(commands, (8, 8), samples, settings=["raster.z_cull_accept=true"])
    assert result.sum_counter("z_accepted_tiles") == expected_count


@pytest.mark.parametrize("samples", [1, 4])
def test_z_cull_update_queue_counts_blocks(render_commands, samples):
    commands = [make_covering_draw(z=-0.5), "barrier", make_covering_draw(z=0.5)]
    settings = ["gpcs=1", "sms=4", "raster.z_cull_update_queue=40"]
    result = render_commands(commands, SIZE, samples, settings=settings)
    tile_count = SIZE[0] * SIZE[1] // 64
    assert result.sum_counter("z_culled_tiles") == pytest.approx(tile_count - 40 // samples, abs=2)


@pytest.mark.parametrize(
    ("shader_index", "samples", "test", "is_accept_enabled", "is_limited"),
    [
        (1, 4, "less", "false", True),
        (1, 4, "less", "true", False),
        (1, 4, "greater", "false", False),
        (1, 1, "less", "false", False),
        (0, 4, "less", "false", False),
        (2, 4, "less", "false", False),
    ],
)
def test_late_multisample_rate_limits_only_unaccepted_writes(
    render_commands, shader_index, samples, test, is_accept_enabled, is_limited
):
    commands = [make_covering_draw(SHADERS[shader_index], test=test)]
    settings = ["rop.count=1", "raster.z_cull=" + is_accept_enabled, "raster.z_cull_accept=true"]
    fast, slow = (
        render_commands(commands, SIZE, samples, settings=[*settings, f"rop.late_multisample_rate={rate}"])
        for rate in (1024, 0.25)
    )
    assert np.array_equal(slow.pixels, fast.pixels)
    if is_limited:
        assert slow.frame["cycles"] >= slow.frame["samples_passed"] / 0.25 > 2 * fast.frame["cycles"]
    else:
        assert slow.frame["cycles"] == fast.frame["cycles"]
