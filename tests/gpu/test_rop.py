"""Tests depth, stencil, blending, render target formats and types, and occlusion queries."""

import itertools

from common.gl_context import GL
from common.scene_builder import ALPHA_BLEND, make_draw, make_random_mesh

COMPARE_FUNCTIONS = [
    "never",
    "less",
    "equal",
    "less_equal",
    "greater",
    "not_equal",
    "greater_equal",
    "always",
]
STENCIL_OPERATIONS = ["keep", "zero", "replace", "incr", "decr", "invert", "incr_wrap", "decr_wrap"]
BLEND_FACTORS = ["zero", "one", "src_alpha_saturate"] + [
    f"{prefix}{source}_{component}"
    for prefix in ("", "one_minus_")
    for source in ("src", "dst", "constant")
    for component in ("color", "alpha")
]
BLEND_EQUATIONS = ["add", "subtract", "reverse_subtract", "min", "max"]
MAIN_PASS = {"pass": "target"}
GRADIENT_DRAW = make_draw("color = vec4(st, 1 - st.yx) * 0.8;")


def make_fill_draw(color, z=0, **options):
    vertex_stage = {"vertex_declarations": "uniform float z;", "vertex_body": "gl_Position.z = z;"}
    return make_draw(
        "color = fill_color;",
        "uniform vec4 fill_color;",
        uniforms={"fill_color": color, "z": z},
        **vertex_stage,
        **options,
    )


def make_display_draw(image, value="texture(map, st)", sampler="sampler2D"):
    return make_draw(f"color = {value};", f"uniform {sampler} map;", textures={"map": image})


def make_image(format="rgba8", **options):
    return {"format": format, "width": 24, "height": 24, **options}


def test_depth_functions_in_each_format(atlas):
    """Three bands have depths less than, equal to and greater than the draw's. A final draw shows its
    writes.
    """
    atlas.images["color"] = make_image()
    for blue, format in enumerate(("d16", "d24s8", "d32f")):
        atlas.images[format] = make_image(format)
        for test in COMPARE_FUNCTIONS:
            atlas.add_cell(
                (format, test),
                {"pass": {"color": "color", "depth": format}},
                {"clear": {"color": [0, 0, blue / 2, 1], "depth": 0.25}},
                make_fill_draw([0] * 4, 0, scissor=[8, 0, 8, 24], depth={"test": "always"}, color_write=""),
                {"clear": {"depth": 0.75, "scissor": [16, 0, 8, 24]}},
                make_fill_draw([1] * 4, scissor=[0, 0, 24, 12], depth={"test": test}, color_write="r"),
                make_fill_draw(
                    [1] * 4, scissor=[0, 12, 24, 12], depth={"test": test, "write": False}, color_write="r"
                ),
                make_fill_draw([1] * 4, depth={"test": "equal"}, color_write="g"),
                MAIN_PASS,
                make_display_draw("color"),
            )
    atlas.assert_matches_mesa(tolerance=0)


def test_depth_format_precision(atlas):
    """Two surfaces near depth 0 differ by `gap`. The second passes only if the format resolves the gap."""
    atlas.images["color"] = make_image()
    gaps = {"d16": 2**-16, "d24s8": 2**-24, "d32f": 2**-40}
    for format, gap in itertools.product(gaps, gaps.values()):
        atlas.images[format] = make_image(format)
        near_draw = make_draw("gl_FragDepth = 0; color = vec4(1);", depth={"test": "less"})
        clear_command = {"clear": {"color": [0] * 4, "depth": gap}}
        atlas.add_cell(
            (format, gap),
            {"pass": {"color": "color", "depth": format}},
            clear_command,
            near_draw,
            MAIN_PASS,
            make_display_draw("color"),
        )
    for (format, gap), cell in atlas.render().items():
        assert (cell == (255 if gap >= gaps[format] else 0)).all(), (format, gap)


def make_stencil_display_draws():
    """Returns draws that convert the stencil value to a gray level, by additive blending of one bit each."""
    tests = ({"test": "equal", "ref": 255, "read_mask": 1 << bit} for bit in range(8))
    return [make_fill_draw([0] * 4)] + [
        make_fill_draw([test["read_mask"] / 255] * 4, stencil=test, blend={"src": "one", "dst": "one"})
        for test in tests
    ]


def make_stencil_band_clears(*values):
    return [{"clear": {"stencil": value, "scissor": [6 * i, 0, 6, 24]}} for i, value in enumerate(values)]


def test_stencil_functions_and_operations(atlas):
    for test in COMPARE_FUNCTIONS:
        stencil = {"test": test, "ref": 0x35, "read_mask": 0x0F}
        atlas.add_cell(
            test,
            *make_stencil_band_clears(0xF4, 0x05, 0x16, 0x35),
            make_fill_draw([1, 0, 0, 1], stencil=stencil),
        )
    for i, operation in enumerate(STENCIL_OPERATIONS):
        # The three rows, bottom first, cover stencil failure, depth failure, and both tests passing.
        stencil = {
            "ref": 77,
            "fail": operation,
            "depth_fail": STENCIL_OPERATIONS[i - 3],
            "pass": STENCIL_OPERATIONS[i - 5],
        }
        atlas.add_cell(
            operation,
            *make_stencil_band_clears(0, 1, 200, 255),
            make_fill_draw([0] * 4, scissor=[0, 0, 24, 8], stencil=stencil | {"test": "never"}),
            make_fill_draw([0] * 4, scissor=[0, 8, 24, 8], stencil=stencil, depth={"test": "never"}),
            make_fill_draw([0] * 4, scissor=[0, 16, 24, 8], stencil=stencil),
            *make_stencil_display_draws(),
        )
    for name, stencil in {
        "masked": {"pass": "invert", "write_mask": 0x5A},
        "shadow volume": {"depth_fail": "incr_wrap", "back": {"depth_fail": "decr_wrap"}},
        "two-sided": {
            "test": "less",
            "ref": 90,
            "pass": "replace",
            "back": {"test": "greater", "ref": 170, "write_mask": 15},
        },
    }.items():
        triangles = make_draw(mesh=make_random_mesh(1, 30), stencil=stencil, depth={"test": "less"})
        atlas.add_cell(
            name, *make_stencil_band_clears(0, 100, 200, 255), triangles, *make_stencil_display_draws()
        )
    atlas.assert_matches_mesa(tolerance=0, max_outliers=1)


def test_blend_factors_equations_and_masks(atlas):
    source = {
        "body": "color = vec4(1.2 - st.y * 1.4, st.x, 0.3, st.y * 0.9);",
        "blend_constant": [0.9, 0.2, 0.5, 0.35],
    }
    for i, factor in enumerate(BLEND_FACTORS):
        other_factors = (BLEND_FACTORS[(i + step) % len(BLEND_FACTORS)] for step in (4, 7, 11))
        blend = dict(zip(("src", "dst", "src_alpha", "dst_alpha"), (factor, *other_factors), strict=True))
        atlas.add_cell(factor, GRADIENT_DRAW, make_draw(**source, blend=blend))
    for i, equation in enumerate(BLEND_EQUATIONS):
        blend = ALPHA_BLEND | {"equation": equation, "equation_alpha": BLEND_EQUATIONS[i - 2]}
        atlas.add_cell(equation, GRADIENT_DRAW, make_draw(**source, blend=blend))
    for mask in ("", "r", "ga", "rgb"):
        atlas.add_cell(mask, GRADIENT_DRAW, make_draw(**source, color_write=mask))
    atlas.add_cell("masked blend", GRADIENT_DRAW, make_draw(**source, color_write="ba", blend=ALPHA_BLEND))
    atlas.assert_matches_mesa(tolerance=2)


def test_target_formats(atlas):
    """The shader's colors exceed the range 0..1, and only floating-point targets store them unclamped."""
    formats = [
        "r8",
        "rg8",
        "rgba8",
        "srgba8",
        "rg16",
        "rgba16",
        "r16f",
        "rgba16f",
        "rg32f",
        "rgba32f",
        "rgb565",
    ]
    out_of_range_shader = "color = vec4(vertex_color.rgb * 3 - 1, vertex_color.a);"
    for seed, format in enumerate(formats):
        atlas.images[format] = make_image(format)
        scale = 0.25 if format.endswith("f") else 1 / 8 if format == "rgb565" else 1
        atlas.add_cell(
            format,
            {"pass": {"color": format}},
            {"clear": {"color": [0.2, 1.5, -0.5, 0.6]}},
            make_draw(out_of_range_shader, mesh=make_random_mesh(seed, 9), color_write="rba"),
            make_draw(
                out_of_range_shader,
                mesh=make_random_mesh(seed + 20, 9),
                blend={"src": "dst_alpha", "dst": "one_minus_src_alpha"},
            ),
            MAIN_PASS,
            make_display_draw(format, f"(texture(map, st) - 0.5) * {scale} + 0.5"),
        )
    atlas.assert_matches_mesa(tolerance=3, max_outliers=1)


def test_multiple_render_targets(atlas):
    formats = ["rgba8", "rgba16f", "r32f", "srgba8", "rg8", "rgba32f", "rgba16", "rg16f"]
    atlas.images = {format: make_image(format) for format in [*formats, "d16"]}
    declarations = "layout(location = 1) out vec4 outputs[7];"
    body = "color = vertex_color; for (int i = 0; i < 7; ++i) outputs[i] = vertex_color.gbar * (1 - i / 9.0);"
    blends = [
        ALPHA_BLEND,
        {},
        {"src": "one", "dst": "one"},
        ALPHA_BLEND,
        {"equation": "max"},
        ALPHA_BLEND,
        {},
        {},
    ]
    masks = ["rgba", "rb", "r", "rgba", "rg", "gba", "rgba", ""]
    atlas.commands += [
        {"pass": {"color": formats, "depth": "d16"}},
        {"clear": {"color": [0.2, 0.4, 0.2, 1], "depth": 1}},
        {"clear": {"color": [0.8, 0, 0.4, 0], "attachment": 5, "scissor": [3, 2, 15, 17]}},
        make_draw(
            body,
            declarations,
            mesh=make_random_mesh(2, 18),
            blend=blends,
            color_write=masks,
            depth={"test": "less"},
        ),
        MAIN_PASS,
    ]
    for name in atlas.images:
        atlas.add_cell(name, make_display_draw(name))
    atlas.assert_matches_mesa(tolerance=2, max_outliers=1)


def test_rendering_to_levels_layers_and_faces(atlas):
    cases = {
        "2d": ("sampler2D", {}, 0, "st"),
        "array": ("sampler2DArray", {"layers": 3}, 2, "vec3(st, 2)"),
        "cube": ("samplerCube", {}, 4, "vec3(st * 1.7 - 0.85, 1)"),
        "3d": ("sampler3D", {"layers": 8}, 1, "vec3(st, 1.5 / textureSize(map, level).z)"),
    }
    for (shape, (sampler, options, layer, coordinates)), level in itertools.product(cases.items(), (0, 1)):
        atlas.images[shape] = make_image(shape=shape, levels=2, **options)
        atlas.add_cell(
            (shape, level),
            {"pass": {"color": {"image": shape, "level": level, "layer": layer}}},
            {"clear": {"color": [0, 0.2, 0.4, 1]}},
            make_draw(mesh=make_random_mesh(layer, 9)),
            MAIN_PASS,
            make_display_draw(
                shape, f"textureLod(map, {coordinates}, level)".replace("level", str(level)), sampler
            ),
        )
    atlas.assert_matches_mesa(tolerance=3, max_outliers=1)


def test_occlusion_queries_and_conditional_rendering(atlas):
    depth_less = {"test": "less"}
    for name, seed, z, body in (
        ("visible", 4, -0.5, ""),
        ("occluded", 6, 0.9, ""),
        ("partly discarded", 5, -0.5, "if (st.x < 0.4) discard;"),
    ):
        query_draw = make_draw(
            body, vertex_body=f"gl_Position.z = {z};", depth=depth_less | {"write": False}, color_write=""
        )
        occluder_draw = make_draw(mesh=make_random_mesh(seed, 9), depth=depth_less)
        conditional_draw = make_fill_draw([1] * 4, viewport=[2, 2, 6, 6], if_visible=name)
        atlas.add_cell(
            name,
            {"clear": {"depth": 0.6}},
            occluder_draw,
            {"begin_query": name},
            query_draw,
            {"end_query": None},
            conditional_draw,
        )
    atlas.assert_matches_mesa(tolerance=2, max_outliers=1, samples=4)
    expected_counts = {
        name: GL.glGetQueryObjectuiv(query, GL.GL_QUERY_RESULT)
        for name, query in atlas.mesa_scene.queries.items()
    }
    assert (
        atlas.result.queries == expected_counts
        and expected_counts["occluded"] == 0 < expected_counts["partly discarded"]
    )
