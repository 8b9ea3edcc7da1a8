"""Tests multisampling, early and late Z, and the mapping of screen tiles to SMs."""

import itertools

import numpy as np
import pytest

from common.scene_builder import ALPHA_BLEND, make_draw, make_random_mesh

# Vulkan's standard sample locations, in sixteenths of a pixel.
SAMPLE_POSITIONS = {
    1: [(8, 8)],
    2: [(12, 12), (4, 4)],
    4: [(6, 2), (14, 6), (2, 10), (10, 14)],
    8: [(9, 5), (7, 11), (13, 9), (5, 3), (3, 13), (1, 7), (11, 15), (15, 1)],
}
CLEAR_TO_BLACK = {"clear": {"color": [0, 0, 0, 0]}}


def get_sample_positions(samples):
    """Returns sample positions indexed by row, column and sample, normalized to 0..1 over a cell."""
    corners = np.stack(np.meshgrid(np.arange(24), np.arange(24)), -1)
    return (corners[:, :, None] + np.array(SAMPLE_POSITIONS[samples]) / 16) / 24


@pytest.mark.parametrize("samples", SAMPLE_POSITIONS)
def test_coverage_depth_and_shading_use_each_sample_position(atlas, samples):
    points = get_sample_positions(samples)
    x, y = points[..., 0], points[..., 1]
    triangle = {"attributes": {"position": [[-1, -1], [1, -1], [1, 0.37]]}}
    stripe_shader = "color = vec4(step(0.5, fract(st.x * 31.1 + st.y * 17.3)));"
    atlas.add_cell("covered", CLEAR_TO_BLACK, make_draw("color = vec4(1);", mesh=triangle))
    atlas.add_cell(
        "depth tested",
        make_draw("color = vec4(0);", depth={"test": "less"}),
        make_draw(
            "color = vec4(1);",
            vertex_body="gl_Position.z = st.y - 0.61 * st.x - 0.1;",
            depth={"test": "less"},
        ),
    )
    atlas.add_cell("per pixel", make_draw(stripe_shader))
    atlas.add_cell("per sample", make_draw(stripe_shader, sample_shading=True))
    atlas.add_cell("masked", CLEAR_TO_BLACK, make_draw("color = vec4(1);", sample_mask=0b10110100))
    atlas.add_cell(
        "masked by the shader", CLEAR_TO_BLACK, make_draw("color = vec4(1); gl_SampleMask[0] = 0x6e;")
    )
    atlas.add_cell("sample ID", make_draw("color = vec4(gl_SamplePosition.x * gl_SampleID / 7);"))

    def is_on_stripe(positions):
        return (positions[..., 0] * 31.1 + positions[..., 1] * 17.3) % 1 >= 0.5

    expected = {
        "covered": y < 0.685 * x,
        "depth tested": y < 0.61 * x + 0.1,
        "per pixel": is_on_stripe(get_sample_positions(1)),
        "per sample": is_on_stripe(points),
        "masked": 0b10110100 >> np.arange(samples) & 1 | (samples == 1),
        "masked by the shader": 0x6E >> np.arange(samples) & 1 | (samples == 1),
        "sample ID": np.array(SAMPLE_POSITIONS[samples])[:, 0] / 16 * np.arange(samples) / 7,
    }
    for name, cell in atlas.render(samples).items():
        # One outlier is allowed, because a sample may be within rounding error of an edge.
        assert (abs(cell[..., 0] - 255 * expected[name].mean(axis=-1)) > 1).sum() <= 1, name


def test_4x_multisampling(atlas):
    mesh = make_random_mesh(1, 18)
    atlas.add_cell("blended", make_draw(mesh=mesh, blend=ALPHA_BLEND))
    atlas.add_cell("depth tested", make_draw(mesh=mesh, depth={"test": "less"}))
    atlas.add_cell("coverage", make_draw("color = vec4(gl_SampleMaskIn[0] / 15.0);", mesh=mesh))
    atlas.add_cell(
        "discarded",
        make_draw(
            "if (vertex_color.a < 0.5) discard; color = vertex_color;", mesh=mesh, depth={"test": "less"}
        ),
    )
    sine_shader = "color = sin(value * 40) * 0.5 + 0.5;"
    for qualifier in ("smooth", "sample"):
        vertex_stage = {
            "vertex_declarations": f"{qualifier} out vec4 value;",
            "vertex_body": "value = position.xyxy;",
        }
        atlas.add_cell(
            qualifier, make_draw(sine_shader, f"{qualifier} in vec4 value;", mesh=mesh, **vertex_stage)
        )
    for function_suffix in ("Sample(value, int(st.x * 3.9))", "Offset(value, st - 0.5)"):
        interpolation_shader = sine_shader.replace("value", "interpolateAt" + function_suffix)
        atlas.add_cell(
            function_suffix,
            make_draw(
                interpolation_shader,
                "in vec4 value;",
                **vertex_stage | {"vertex_declarations": "out vec4 value;"},
            ),
        )
    atlas.add_cell("sample count", make_draw("color = vec4(gl_NumSamples / 5.0);"))
    depth_export_shader = (
        "gl_FragDepth = fract(gl_SampleID * 0.3 + gl_PrimitiveID * 0.43); color = vec4(gl_FragDepth);"
    )
    atlas.add_cell("depth of each sample", make_draw(depth_export_shader, mesh=mesh, depth={"test": "less"}))
    atlas.add_cell("points", make_draw(mesh=make_random_mesh(2, 6, 0.7, topology="points"), point_size=3.5))
    atlas.assert_matches_mesa(tolerance=2, max_outliers=2, samples=4)


def test_multisampled_line_is_a_rectangle(atlas):
    start, end = np.array([0.15, 0.2]), np.array([0.9, 0.65])
    line = {
        "attributes": {"position": [(start * 2 - 1).tolist(), (end * 2 - 1).tolist()]},
        "topology": "lines",
    }
    atlas.add_cell("line", CLEAR_TO_BLACK, make_draw("color = vec4(1);", mesh=line, line_width=2.5))
    length = np.linalg.norm(end - start)
    direction, offsets = (end - start) / length, get_sample_positions(8) - start
    is_inside = (abs(offsets @ direction - length / 2) < length / 2) & (
        abs(offsets @ [-direction[1], direction[0]]) < 1.25 / 24
    )
    assert (abs(atlas.render(8)["line"][..., 0] - 255 * is_inside.mean(axis=-1)) > 1).sum() <= 1


def test_centroid_is_inside_the_triangle(atlas):
    mesh = make_random_mesh(3, 3)
    mesh["attributes"]["tint"] = np.eye(3).tolist()
    for qualifier in ("centroid", "smooth"):
        vertex_stage = {
            "vertex_declarations": f"{qualifier} out vec3 value;",
            "vertex_body": "value = tint.rgb;",
        }
        extrapolation_shader = "color = vec4(any(lessThan(value, vec3(-1e-3))));"
        atlas.add_cell(
            qualifier,
            CLEAR_TO_BLACK,
            make_draw(extrapolation_shader, f"{qualifier} in vec3 value;", mesh=mesh, **vertex_stage),
        )
    cells = atlas.render(4)
    assert not cells["centroid"].any() and cells["smooth"].any()


@pytest.mark.parametrize("samples", [2, 4, 8])
def test_alpha_to_coverage_is_proportional_to_alpha(atlas, samples):
    alphas = [-1, 0, 0.1, 0.25, 0.5, 0.8, 1, 2]
    for alpha in alphas:
        options = {"uniforms": {"alpha": alpha}, "alpha_to_coverage": True, "depth": {"test": "less"}}
        background_draw = make_draw(
            "color = vec4(0, 1, 0, 1);", vertex_body="gl_Position.z = 0.5;", depth={"test": "less"}
        )
        atlas.add_cell(
            alpha,
            make_draw("color = vec4(1, 0, 0, alpha);", "uniform float alpha;", **options),
            background_draw,
        )
    for alpha, cell in atlas.render(samples).items():
        expected_coverage = np.clip(alpha, 0, 1)
        assert cell[..., :2].mean(axis=(0, 1)) / 255 == pytest.approx(
            [expected_coverage, 1 - expected_coverage], abs=1 / 8 / samples + 0.003
        )


def test_resolve_and_sample_fetch(atlas):
    for format in ("rgba8", "srgba8", "rgb565", "rgba16f", "r32f"):
        atlas.images[format] = {"format": format, "width": 24, "height": 24}
        atlas.images[f"{format} x 4"] = atlas.images[format] | {"samples": 4}
        atlas.add_cell(
            format,
            {"pass": {"color": f"{format} x 4"}},
            {"clear": {"color": [0, 0.2, 1, 0.4]}},
            make_draw(mesh=make_random_mesh(len(atlas.images), 12)),
            {"resolve": {"from": f"{format} x 4", "to": format}},
            {"pass": "target"},
            make_draw("color = texture(map, st);", "uniform sampler2D map;", textures={"map": format}),
        )
    for sample in (0, 3):
        fetch = f"color = texelFetch(map, ivec2(st * textureSize(map)), {sample});"
        atlas.add_cell(sample, make_draw(fetch, "uniform sampler2DMS map;", textures={"map": "rgba8 x 4"}))
    atlas.assert_matches_mesa(tolerance=9, max_outliers=2)


def test_resolve_time_scales_with_sample_count(render_commands):
    images = {str(samples): {"width": 128, "height": 128, "samples": samples} for samples in (1, 2, 8)}
    commands = []
    for name in ("2", "8"):
        commands += [
            {"pass": {"color": name}},
            make_draw("color = vec4(st, st);"),
            "barrier",
            {"timestamp": "start " + name},
        ]
        commands += [{"resolve": {"from": name, "to": "1"}}, {"timestamp": "end " + name}]
    result = render_commands(commands, images=images, settings=["rop.clear_width=4"])
    assert result.sum_counter("resolved") == 2 * 128 * 128
    for samples in (2, 8):
        # Each of the eight ROP groups reads or writes one sample per cycle.
        assert 1 <= result.get_elapsed_cycles(samples) / (128 * 128 * (samples + 1) / 8) < 1.15


SHADERS = {
    "plain": ("color = vertex_color;", ""),
    "discard": ("if (fract(st.x * 5) < 0.4) discard; color = vertex_color;", ""),
    "export": ("gl_FragDepth = vertex_color.g; color = vertex_color;", ""),
    "forced early": (
        "if (fract(st.y * 5) < 0.4) discard; color = vertex_color;",
        "layout(early_fragment_tests) in;",
    ),
}


def test_early_and_late_z_in_any_order(atlas):
    stencil = {"test": "greater", "ref": 3, "pass": "incr", "depth_fail": "incr"}
    for first, second in itertools.product(SHADERS, repeat=2):
        shader_sequence = enumerate((first, second, first))
        test_state = {"depth": {"test": "less"}, "stencil": stencil}
        atlas.add_cell(
            (first, second),
            *(
                make_draw(*SHADERS[name], mesh=make_random_mesh(i, 12), **test_state)
                for i, name in shader_sequence
            ),
        )
    atlas.assert_matches_mesa(tolerance=2, max_outliers=2)


@pytest.mark.parametrize(
    "name, expected_invocations", [("plain", 0), ("forced early", 0), ("export", 24 * 24)]
)
def test_occluded_pixels_are_shaded_only_with_late_z(render_commands, name, expected_invocations):
    result = render_commands([{"clear": {"depth": 0}}, make_draw(*SHADERS[name], depth={"test": "less"})])
    assert (result.frame["fragment_invocations"], result.frame["samples_passed"]) == (expected_invocations, 0)


def test_tile_mapping_changes_work_distribution_but_not_the_image(render_commands):
    commands = [make_draw(mesh=make_random_mesh(4, 30), blend=ALPHA_BLEND, viewport=[0, 0, 128, 40])]
    screen_configs = [
        ("diagonal", 16),
        ("columns", 16),
        ("rows", 16),
        ("scattered", 16),
        ("diagonal", 8),
        ("diagonal", 128),
    ]
    results = [
        render_commands(
            commands, (128, 128), settings=[f"screen.mapping={mapping}", f"screen.tile_size={size}"]
        )
        for mapping, size in screen_configs
    ]
    assert all((result.pixels == results[0].pixels).all() for result in results)
    warp_counts = [tuple(result.get_counter_values("pixel_warps_launched")) for result in results]
    assert len(set(warp_counts)) == len(screen_configs)
    assert np.count_nonzero(warp_counts[-1]) == 1
