"""Tests primitive assembly, vertex attributes, interpolation, clipping and the viewport transform."""

import itertools
import math

import numpy as np
import pytest

from common.scene_builder import ALPHA_BLEND, FULLSCREEN_QUAD, make_draw, make_random_mesh

# The color encodes the provoking vertex, the facing and the primitive ID.
FLAT_SHADING = {
    "body": "color = vec4(flat_color.rg, gl_FrontFacing ? flat_color.b : 0, 0.9 - 0.05 * gl_PrimitiveID);",
    "declarations": "flat in vec4 flat_color;",
    "vertex_body": "flat_color = tint;",
    "vertex_declarations": "flat out vec4 flat_color;",
    "blend": ALPHA_BLEND,
}
INDEX_OPTIONS = {
    "no indices": {"index_size": "none"},
    "16 bits": {"index_size": 16, "indices": [8, 0, 3, 5, 1, 7, 4, 6]},
    "16 bits, restarted": {"index_size": 16, "indices": [0, 1, 2, 3, "restart", 4, "restart", 5, 6, 7, 8]},
    "32 bits, restarted": {"indices": ["restart", 8, 6, 4, "restart", "restart", 7, 5, 3, 1, 0, "restart"]},
}


def make_mesh(positions, **options):
    mesh = make_random_mesh(1, len(positions), **options)
    mesh["attributes"]["position"] = positions
    return mesh


@pytest.mark.parametrize(
    "topologies, max_outliers",
    # OpenGL allows a line's endpoint to differ by one pixel.
    [
        (("triangles", "triangle_strip", "triangle_fan", "points"), 0),
        (("lines", "line_strip", "line_loop"), 5),
    ],
    ids=["triangles and points", "lines"],
)
def test_topologies_and_indices(atlas, topologies, max_outliers):
    for topology, (name, index_options) in itertools.product(topologies, INDEX_OPTIONS.items()):
        mesh = make_random_mesh(len(name), 9, 0.85, topology=topology, **index_options)
        atlas.add_cell((topology, name), make_draw(mesh=mesh, point_size=3, **FLAT_SHADING))
    atlas.assert_matches_mesa(max_outliers=max_outliers)


def test_strips_and_fans_continue_across_batches(atlas):
    angles = np.linspace(0, 6.2, 150)
    for topology, size in itertools.product(("triangle_strip", "triangle_fan"), ("none", 16)):
        radii = np.where(
            np.arange(150) % 2 & (topology == "triangle_strip"), 0.4, 0.95 if size == 16 else 0.8
        )
        circle_positions = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]).round(4).tolist()
        mesh = make_mesh([[0.1, 0.1], *circle_positions], topology=topology, index_size=size)
        atlas.add_cell(
            (topology, size),
            make_draw(mesh=mesh, **FLAT_SHADING | {"body": FLAT_SHADING["body"].replace("0.05", "0.004")}),
        )
    atlas.assert_matches_mesa()


def test_points_and_wide_lines(atlas):
    points = make_random_mesh(2, 5, 0.7, topology="points")
    for size in (1, 2, 4.5):
        atlas.add_cell(("fixed", size), make_draw(mesh=points, point_size=size))
    sprite_shader = "color = vec4(gl_PointCoord, vertex_color.ba);"
    atlas.add_cell(
        "sized", make_draw(sprite_shader, mesh=points, vertex_body="gl_PointSize = 3 + gl_VertexID;")
    )
    for width in (1, 2, 3):
        lines = make_mesh([[-0.81, -0.62], [0.77, -0.33], [0.52, 0.83], [0.21, -0.09]], topology="lines")
        atlas.add_cell(("wide", width), make_draw(mesh=lines, line_width=width, **FLAT_SHADING))
    atlas.assert_matches_mesa(max_outliers=3)


def test_draw_ranges_and_instancing(atlas):
    rng = np.random.default_rng(3)
    declarations = "in vec2 offset; in mat4 transform;"
    body = """gl_Position = transform * position + vec4(offset, 0, 0);
        vertex_color.rg = vec2(gl_InstanceID / 7.0, gl_VertexID / 9.0);"""
    for size, divisor in itertools.product(("none", 16), (1, 3)):
        mesh = make_random_mesh(3, 9, 0.6, index_size=size)
        transforms = np.eye(4) + rng.uniform(-0.2, 0.2, (9, 4, 4))
        mesh["attributes"] |= {
            "offset": {"values": rng.uniform(-0.4, 0.4, (9, 2)).round(3).tolist(), "divisor": divisor},
            "transform": {"values": transforms.reshape(9, 16).round(3).tolist(), "divisor": 2},
        }
        for options in ({}, {"first": 3, "count": 5}, {"first_instance": 2}):
            command = make_draw(
                vertex_declarations=declarations,
                vertex_body=body,
                mesh=mesh,
                instances=7,
                blend=ALPHA_BLEND,
                **options,
            )
            atlas.add_cell((size, divisor, *options), command)
    atlas.assert_matches_mesa(tolerance=2, max_outliers=1)


def test_only_gl_instance_index_includes_first_instance(atlas):
    for name in ("gl_InstanceID", "gl_InstanceIndex"):
        atlas.add_cell(
            name,
            make_draw(vertex_body=f"vertex_color = vec4({name} / 255.0);", instances=3, first_instance=10),
        )
    assert [np.unique(cell).tolist() for cell in atlas.render().values()] == [[2], [12]]


def test_attribute_formats(atlas):
    """The color shows the low bits of each value, which makes rounding to the format visible."""
    values = np.random.default_rng(4).uniform(0, 1, (4, 4)).round(5)
    shading_options = FLAT_SHADING | {"body": "color = abs(fract(flat_color * 61) * 2 - 1);", "blend": {}}
    formats = ("float32", "float16", "unorm8", "snorm8", "unorm16", "snorm16")
    for (format_index, format), component_count in itertools.product(enumerate(formats), (1, 2, 3, 4)):
        attribute_values = (
            values[:, :component_count] * (1 - format_index / 7) * (-1 if format.startswith("s") else 1)
        )
        mesh = FULLSCREEN_QUAD | {
            "attributes": {"tint": {"values": attribute_values.tolist(), "format": format}}
        }
        atlas.add_cell((format, component_count), make_draw(mesh=mesh, **shading_options))
    for format, glsl_type, value in (("int32", "ivec4", -123456789), ("uint32", "uvec4", 4023456789)):
        mesh = FULLSCREEN_QUAD | {
            "attributes": {"integers": {"values": [[value, value // 5]] * 4, "format": format}}
        }
        body = "vertex_color = vec4(integers.xxy >> ivec3(0, 24, 0) & 255, integers.w * 200) / 255;"
        atlas.add_cell(
            format, make_draw(mesh=mesh, vertex_declarations=f"in {glsl_type} integers;", vertex_body=body)
        )
    atlas.assert_matches_mesa()


def test_interpolation(atlas):
    mesh = make_mesh([[-0.9, -0.9, 0, 1], [2.7, -2.1, 1, 3], [0.1, 0.45, -0.2, 0.5]])
    for qualifier in ("smooth", "noperspective", "flat"):
        vertex_stage = {"vertex_declarations": f"{qualifier} out vec4 value;", "vertex_body": "value = tint;"}
        atlas.add_cell(
            qualifier, make_draw("color = value;", f"{qualifier} in vec4 value;", mesh=mesh, **vertex_stage)
        )
    atlas.add_cell(
        "fragment coordinates",
        make_draw("color = fract(gl_FragCoord * vec4(0.03, 0.03, 1, 0.4));", mesh=mesh),
    )
    atlas.add_cell("derivatives", make_draw("color = vec4(dFdxFine(st), dFdyFine(st)) * 2 + 0.5;", mesh=mesh))
    atlas.assert_matches_mesa()


def test_fp16_varyings_are_rounded_and_use_less_attribute_memory(render_commands):
    def render_with_varying_type(glsl_type):
        fp16_extension = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n"
        vertex_stage = {
            "vertex_declarations": f"{fp16_extension} out {glsl_type} value;",
            "vertex_body": f"value = {glsl_type}(tint);",
        }
        mesh = {"grid": [7, 7], "attributes": {"tint": [values.tolist()] * 64}}
        return render_commands(
            [
                make_draw(
                    "color = (vec4(value) - 1000) / 2;",
                    f"{fp16_extension} in {glsl_type} value;",
                    mesh=mesh,
                    **vertex_stage,
                )
            ]
        )

    values = np.array([1000.2, 1000.3, 1001.1, 1001.7])
    fp32_result, fp16_result = render_with_varying_type("vec4"), render_with_varying_type("f16vec4")
    assert abs(fp32_result.pixels - (values - 1000) / 2 * 255).max() <= 1
    assert abs(fp16_result.pixels - (values.astype(np.float16) - 1000) / 2 * 255).max() <= 1
    saved_bytes = fp32_result.sum_counter("attribute_bytes") - fp16_result.sum_counter("attribute_bytes")
    assert saved_bytes >= 4 * 2 * fp16_result.frame["vertex_invocations"]


def test_batch_shades_each_vertex_once(render_commands):
    def count_vertex_invocations(indices):
        mesh = make_random_mesh(5, 300, 0.1, indices=indices)
        return render_commands([make_draw(mesh=mesh)]).frame["vertex_invocations"]

    assert count_vertex_invocations([0, 1, 2, 2, 1, 3] * 4) == 4
    # Shaded vertices are not reused across batches.
    assert count_vertex_invocations(list(range(300)) * 2) == 600


def test_clipping(atlas):
    cases = {
        "near": [[-0.8, -0.7, -2, 1], [0.9, -0.5, 0.5, 1], [0.1, 0.8, 0.2, 1]],
        "far": [[-0.8, -0.7, 0, 1], [0.9, -0.5, 2.5, 1], [0.1, 0.8, 1.7, 1]],
        "both": [[-0.8, -0.7, -3, 1], [0.9, -0.5, 3, 1], [0.1, 0.8, 0, 1]],
        "behind the eye": [[-0.8, -0.7, 0.5, 1], [0.9, -0.5, 0.5, 1], [0.1, 0.8, -3, -1]],
        "in the guard band": [[-30, -20.3, 0, 1], [30, 20.1, 0, 1], [-30, 40, 0, 1]],
        "past the guard band": [[-3e4, 2e4, 0, 1], [0.3, -0.4, 0, 1], [5e4, 7e4, 0, 1]],
    }
    for name, positions in cases.items():
        atlas.add_cell(name, make_draw(mesh=make_mesh(positions)))
    for count in (1, 3, 8):
        planes = [f"vec4({math.cos(2.4 * i):.3f}, {math.sin(2.4 * i):.3f}, 0, 0.61)" for i in range(count)]
        body = "".join(f"gl_ClipDistance[{i}] = dot(position, {plane});" for i, plane in enumerate(planes))
        atlas.add_cell(count, make_draw("color = vec4(st, 0, 1);", vertex_body=body))
    for topology in ("points", "lines"):
        mesh = make_random_mesh(6, 8, 0.8, topology=topology)
        body = "flat_color = tint; gl_Position.z *= 2; gl_ClipDistance[0] = position.x + 0.4;"
        atlas.add_cell(topology, make_draw(mesh=mesh, point_size=3, **FLAT_SHADING | {"vertex_body": body}))
    atlas.assert_matches_mesa(tolerance=2, max_outliers=3)


@pytest.mark.parametrize("samples", [1, 4])
def test_degenerate_huge_and_nan_primitives_have_expected_coverage(render_commands, samples):
    non_finite_values = [math.nan, math.inf, -math.inf]
    corners = [[-1, -1, 0, 1], [1, -1, 0, 1], [0, 1, 0, 1]]
    non_finite_triangles = [
        [[*corners[0][:i], number, *corners[0][i + 1 :]], *corners[1:]]
        for number in non_finite_values
        for i in range(4)
    ]
    degenerate_triangles = [
        [corners[0]] * 3,
        [[-1, -1, 0, 1], [0, 0, 0, 1], [1, 1, 0, 1]],
        [[0, 0, 0, 0]] * 3,
    ]
    huge_triangle = [[-3e38, -3e38, 0, 1], [3e38, -3e38, 0, 1], [0, 3e38, 0, 1]]
    rng = np.random.default_rng(7)
    extreme_positions = rng.choice([*non_finite_values, 0, 1, -1, 0.3, 1e-38, 3e38, -3e38], (600, 4)).tolist()
    commands = [
        make_draw(mesh=make_mesh(extreme_positions, topology=topology))
        for topology in ("triangles", "lines", "points")
    ]
    for name, positions in (
        ("huge", huge_triangle),
        ("none", sum(non_finite_triangles + degenerate_triangles, [])),
    ):
        commands += [
            {"begin_query": name},
            make_draw("color = vec4(1);", mesh=make_mesh(positions)),
            "end_query",
        ]
    result = render_commands(commands, samples=samples)
    assert result.queries == {"huge": 24 * 24 * samples, "none": 0}
    assert (result.pixels == 255).all()


def test_viewport_scissor_and_culling(atlas):
    mesh = make_random_mesh(8, 18, 1.3)
    for options in (
        {},
        {"viewport": [3, 5, 13, 17]},
        {"viewport": [-9, -4, 41, 30]},
        {"scissor": [5, 3, 11, 7]},
        {"scissor": [5, 3, 0, 7]},
        {"cull": "back"},
        {"cull": "front"},
    ):
        atlas.add_cell(str(options), make_draw(mesh=mesh, **FLAT_SHADING, **options))
    atlas.add_cell("clockwise", make_draw(mesh=mesh, cull="back", front_face="cw", **FLAT_SHADING))
    atlas.add_cell("range", make_draw("color = vec4(gl_FragCoord.z);", mesh=mesh, depth_range=[0.9, 0.2]))
    depth_range_shader = "color = vec4(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff, 1);"
    for near in (0.1, 0.5):
        atlas.add_cell(("limits", near), make_draw(depth_range_shader, depth_range=[near, 0.8]))
    points = make_random_mesh(8, 9, 0.8, topology="points")
    atlas.add_cell(
        "all culled",
        *(make_draw(mesh=culled_mesh, cull="front_and_back", point_size=2) for culled_mesh in (points, mesh)),
    )
    atlas.assert_matches_mesa(tolerance=2, max_outliers=2)


def test_depth_bias_scales_with_format_resolution_and_max_slope(atlas):
    """Depths range from 0.5 to 0.75, where one ULP of a float is 2^-24."""
    slope_code = "gl_Position.z = 0.125 * st.x + 0.375 * st.y;"
    depth_resolutions = {"d16": 1 / 65535, "d24s8": 2**-24, "d32f": 2**-24}
    for format, resolution in depth_resolutions.items():
        atlas.images[format] = {"format": format, "width": 24, "height": 24}
        for name, bias in (
            ("none", {}),
            ("units", {"bias": round(0.05 / resolution)}),
            ("slope", {"slope_bias": -16}),
        ):
            atlas.add_cell(
                (format, name),
                {"pass": {"depth": format}},
                make_draw(vertex_body=slope_code, depth={"test": "always", **bias}),
                {"pass": "target"},
                make_draw(
                    "color = texture(map, st).rrrr;", "uniform sampler2D map;", textures={"map": format}
                ),
            )
    cells = atlas.render()
    for format in depth_resolutions:
        assert abs(cells[format, "units"] - cells[format, "none"] - 0.05 * 255).max() <= 1
        assert abs(cells[format, "slope"] - cells[format, "none"] + 16 * 0.375 / 2 / 24 * 255).max() <= 1
