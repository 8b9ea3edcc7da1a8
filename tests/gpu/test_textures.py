"""Tests texture types, filters, sampling instructions and formats."""

import itertools

import numpy as np
import pytest
from PIL import Image

from common.gl_resources import BLOCK_FORMATS
from common.scene_builder import make_draw, make_random_texture, write_random_dds

# These coordinates are rotated and in perspective, and span magnification to several mip levels.
PERSPECTIVE_COORDINATES = "vec2 uv = (mat2(0.93, 0.31, -0.27, 0.89) * st - 0.213) / (4.1 - 3.7 * st.y);"
AFFINE_COORDINATES = "vec2 uv = mat2(2.03, 0.31, -0.27, 1.89) * st - 0.513;"
DIRECTION_COORDINATES = (
    "vec3 direction = "
    "vec3(sin(st.x * 6.3) * sin(st.y * 3.1), cos(st.y * 3.1), cos(st.x * 6.3) * sin(st.y * 3.1));"
)


def make_sampling_draw(expression, texture, coordinates=AFFINE_COORDINATES, sampler="sampler2D", **options):
    return make_draw(
        f"{coordinates} color = vec4({expression});",
        f"uniform {sampler} map;",
        textures={"map": texture},
        **options,
    )


def test_filters_and_wrapping_at_any_size(atlas):
    sizes = [(8, 8), (13, 7), (1, 5)]
    for size, filter in itertools.product(sizes, ("nearest", "bilinear")):
        for wrap in ("repeat", "clamp", "mirror", ["border", "repeat"]):
            texture = make_random_texture(*size, filter=filter, wrap=wrap, border=[1, 0.6, 0, 0.2])
            atlas.add_cell((size, filter, str(wrap)), make_sampling_draw("texture(map, uv)", texture))
    atlas.assert_matches_mesa(tolerance=2, max_outliers=1)


def test_levels_of_detail(atlas):
    atlas.images["noise"] = make_random_texture(64, 32)
    for minify, mip in itertools.product(("nearest", "linear"), ("none", "nearest", "linear")):
        texture = {"image": "noise", "minify": minify, "mip": mip}
        atlas.add_cell((minify, mip), make_sampling_draw("textureLod(map, uv, st.x * 7.1 - 1.03)", texture))
    for options in ({}, {"lod_bias": -1.3}, {"min_lod": 3.2}, {"max_lod": 0.7}):
        atlas.add_cell(str(options), make_sampling_draw("texture(map, uv)", {"image": "noise", **options}))
    for expression in (
        "texture(map, uv, -0.7)",
        "texture(map, uv * 0.41, st.x)",
        "textureProj(map, vec3(uv, 1.3))",
        "textureGrad(map, uv, vec2(0.04, 0.01), vec2(0, 0.02))",
        "textureGrad(map, uv, vec2(0.01, 0), vec2(0.03, 0.19))",
        "textureQueryLod(map, uv) / 4, 0, 1",
    ):
        atlas.add_cell(expression, make_sampling_draw(expression, {"image": "noise"}))
    atlas.add_cell(
        "perspective", make_sampling_draw("texture(map, uv)", {"image": "noise"}, PERSPECTIVE_COORDINATES)
    )
    atlas.assert_matches_mesa(tolerance=4, max_outliers=2)


def test_offsets_fetches_and_gathers(atlas):
    texture = make_random_texture(16, 8)
    for expression in (
        "textureLodOffset(map, uv, 0, ivec2(-8, 7))",
        "textureLodOffset(map, uv, 1, ivec2(1, -2))",
        "textureOffset(map, uv * 0.2, ivec2(3, 1))",
        "texelFetch(map, ivec2(st * vec2(15.9, 7.9)), 0)",
        "texelFetch(map, ivec2(st * vec2(7.9, 3.9)), 1)",
        "texelFetchOffset(map, ivec2(st * 3.9), 0, ivec2(5, 2))",
        "textureGather(map, uv)",
        "textureGather(map, uv, 3)",
        "textureGatherOffset(map, uv, ivec2(st * 5.1) - 2, 1)",
        "textureGatherOffsets(map, uv, ivec2[](ivec2(0), ivec2(2, -1), ivec2(-3, 1), ivec2(1, 4)), 2)",
        "vec4(textureSize(map, 1), textureQueryLevels(map), 0) / 16",
    ):
        atlas.add_cell(expression, make_sampling_draw(expression, texture))
    # Hardware rounds coordinates to 1/256 of a texel before it selects texels.
    atlas.assert_matches_mesa(tolerance=2, max_outliers=8)


def test_arrays_cubes_and_volumes(atlas):
    shapes = {
        "sampler2DArray": (
            make_random_texture(8, 8, 5),
            AFFINE_COORDINATES + "vec3 direction = vec3(uv, st.x * 6.3 - 1.1);",
        ),
        "samplerCube": (make_random_texture(8, 8, 6, shape="cube"), DIRECTION_COORDINATES),
        "sampler3D": (
            make_random_texture(8, 4, 16, shape="3d", wrap=["repeat", "clamp", "mirror"]),
            DIRECTION_COORDINATES,
        ),
    }
    for sampler, (texture, coordinates) in shapes.items():
        for filter, level in (("nearest", 0), ("bilinear", 0), ("trilinear", 1.4)):
            expression = f"textureLod(map, direction, {level})"
            atlas.add_cell(
                (sampler, filter),
                make_sampling_draw(expression, texture | {"filter": filter}, coordinates, sampler),
            )
        expression = "texture(map, vec3(st * 3.1 - 0.7, 2.9 - st.x * 0.3), 1.3)"
        atlas.add_cell((sampler, "implicit"), make_sampling_draw(expression, texture, "", sampler))
        expression = (
            "textureGather(map, direction, 1)"
            if sampler != "sampler3D"
            else "texelFetch(map, ivec3(st.xyx * 3.9), 0)"
        )
        atlas.add_cell((sampler, expression), make_sampling_draw(expression, texture, coordinates, sampler))
    atlas.assert_matches_mesa(tolerance=4, max_outliers=6)


def test_shadow_comparisons(atlas):
    for compare in (
        "never",
        "less",
        "equal",
        "less_equal",
        "greater",
        "not_equal",
        "greater_equal",
        "always",
    ):
        texture = {"width": 3, "height": 1, "texels": [0.25, 0.5, 0.75], "format": "d32f", "compare": compare}
        atlas.add_cell(
            compare,
            make_sampling_draw(
                "texture(map, vec3(uv, 0.5))",
                texture | {"filter": "bilinear"},
                AFFINE_COORDINATES,
                "sampler2DShadow",
            ),
        )
    for seed, format in enumerate(("d16", "d24s8", "d32f")):
        texture = make_random_texture(5 + seed, 6, format=format, filter="bilinear", levels=1)
        atlas.add_cell(
            format,
            make_sampling_draw(
                "texture(map, vec3(uv, st.x * 1.2 - 0.1))", texture, AFFINE_COORDINATES, "sampler2DShadow"
            ),
        )
    atlas.add_cell(
        "gather",
        make_sampling_draw("textureGather(map, uv, st.y)", texture, AFFINE_COORDINATES, "sampler2DShadow"),
    )
    for shape, sampler in (("array", "sampler2DArrayShadow"), ("cube", "samplerCubeShadow")):
        texture = make_random_texture(4, 4, 6, shape=shape, format="d16", filter="bilinear", levels=1)
        atlas.add_cell(
            shape,
            make_sampling_draw(
                "texture(map, vec4(direction * 2, 0.51))", texture, DIRECTION_COORDINATES, sampler
            ),
        )
    atlas.assert_matches_mesa(tolerance=2, max_outliers=4)


def test_vertex_shaders_read_textures(atlas):
    for expression in (
        "texture(map, st * 0.9)",
        "textureLod(map, st, 1.5)",
        "texelFetch(map, ivec2(st * 7.9), 0)",
    ):
        body = f"vertex_color = {expression}; gl_Position.xy *= 0.8 + 0.2 * textureLod(map, st, 4).r;"
        vertex_stage = {"vertex_declarations": "uniform sampler2D map;", "vertex_body": body}
        atlas.add_cell(
            expression,
            make_draw(mesh={"grid": [7, 7]}, textures={"map": make_random_texture(16, 16)}, **vertex_stage),
        )
    atlas.assert_matches_mesa(tolerance=3, max_outliers=1)


def test_formats(atlas):
    uncompressed_formats = (
        "r8 rg8 rgba8 srgba8 rgb565 r16 rg16 rgba16 r16f rg16f rgba16f r32f rg32f rgba32f d16 d24s8 d32f"
    )
    for i, format in enumerate(uncompressed_formats.split()):
        texture = make_random_texture(2 + i, 4, format=format, filter="bilinear", levels=1)
        atlas.add_cell(format, make_sampling_draw("texture(map, uv)", texture))
    for format in BLOCK_FORMATS:
        texture = write_random_dds(atlas.directory / f"{format}.dds", format, 22, 13)
        atlas.add_cell(format, make_sampling_draw("textureLod(map, uv * 0.5, floor(st.x * 4.9))", texture))
    atlas.assert_matches_mesa(tolerance=3)


def test_16_and_32_bit_formats_preserve_precision_and_range(atlas):
    texels = {"rgba16": [0.1234, 0.5, 0.9, 1e-3], "rgba16f": [-700.3, 3.14159, 6e4, 1e-3]}
    texels["rgba32f"] = texels["rgba16f"]
    expected_texels = {
        "rgba16": np.rint(np.array(texels["rgba16"]) * 65535) / 65535,
        "rgba16f": np.float16(texels["rgba16f"]),
        "rgba32f": np.float32(texels["rgba32f"]),
    }
    for format, texel in texels.items():
        texture = {"width": 1, "height": 1, "texels": [texel], "format": format}
        body = "color = vec4(lessThan(abs(texture(map, st) / stored - 1), vec4(1e-6)));"
        options = {"textures": {"map": texture}, "uniforms": {"stored": expected_texels[format].tolist()}}
        atlas.add_cell(format, make_draw(body, "uniform sampler2D map; uniform vec4 stored;", **options))
    assert {format: cell.min() for format, cell in atlas.render().items()} == dict.fromkeys(texels, 255)


def test_image_files(atlas):
    gradients = np.stack([*np.meshgrid(np.arange(24) * 10, np.arange(16) * 15)] * 2, -1).astype(np.uint8)
    file_formats = [
        ("RGBA", "png"),
        ("LA", "png"),
        ("P", "png"),
        ("L", "jpg"),
        ("RGB", "jpg"),
        ("RGBA", "tga"),
        ("RGB", "bmp"),
    ]
    for index, (mode, suffix) in enumerate(file_formats):
        name = f"{mode}.{suffix}"
        Image.fromarray(np.roll(gradients, 8 * index, axis=index % 2) // (1 + index // 3)).convert(mode).save(
            atlas.directory / name, subsampling=0
        )
        atlas.add_cell(name, make_sampling_draw("texture(map, st)", {"file": name, "filter": "bilinear"}))
    layers = {"files": ["RGBA.png", "RGB.bmp"], "filter": "bilinear"}
    atlas.add_cell(
        "files",
        make_sampling_draw("texture(map, vec3(uv, st.x))", layers, AFFINE_COORDINATES, "sampler2DArray"),
    )
    atlas.assert_matches_mesa(tolerance=3)


def test_anisotropic_filter_averages_only_along_the_major_axis(atlas):
    """A pixel's footprint is 1 x 16 texels. Red has stripes two texels wide, and green two texels high."""
    texels = [[x // 2 % 2, y // 2 % 2, 0, 1] for y in range(32) for x in range(32)]
    atlas.images["stripes"] = {"width": 32, "height": 32, "texels": texels}
    for max_anisotropy in (1, 2, 4, 8, 16):
        atlas.add_cell(
            max_anisotropy,
            make_sampling_draw(
                "texture(map, st * vec2(24, 24 * 16) / 32)",
                {"image": "stripes", "anisotropy": max_anisotropy},
            ),
        )
    cells = atlas.render()
    contrast = {max_anisotropy: np.ptp(cell[..., 0]) for max_anisotropy, cell in cells.items()}
    # EXT_texture_filter_anisotropic reads level log2(16 / max_anisotropy). Level 1 has half the contrast.
    assert contrast == pytest.approx({1: 0, 2: 0, 4: 0, 8: 128, 16: 255}, abs=2)
    assert all(abs(cell[..., 1] - 127.5).max() <= 2 for cell in cells.values())


FILTER_COSTS = {
    "nearest": ({"filter": "nearest"}, 1),
    "bilinear": ({"filter": "bilinear"}, 1),
    "trilinear": ({}, 2),
    "2x": ({"anisotropy": 2}, 4),
    "16x": ({"anisotropy": 16}, 16 + 12),  # The footprint is 12 texels long in the coarser level.
    "fp16": ({"filter": "bilinear", "format": "rgba16f"}, 1),
    "fp32": ({"filter": "bilinear", "format": "rgba32f"}, 2),
}


def test_filter_time_scales_with_pass_count(render_commands):
    """A footprint is 1.5 x 24 texels. Filtering is the bottleneck, and each pass adds 8 cycles per pixel."""
    # A single triangle covers the target, so no edge crosses a quad.
    fullscreen_triangle = {"attributes": {"position": [[-1, -1], [3, -1], [-1, 3]]}}
    commands = []
    for name, (options, _) in FILTER_COSTS.items():
        command = make_sampling_draw(
            "texture(map, st * vec2(1.5, 24))",
            make_random_texture(32, 32, **options),
            "",
            mesh=fullscreen_triangle,
        )
        commands += ["barrier", {"timestamp": "start " + name}, command, {"timestamp": "end " + name}]
    settings = ["gpcs=1", "sms=1", "texture.filter_rate=0.125"]
    result = render_commands(commands, (32, 32), settings=settings)
    for name, (_, pass_count) in FILTER_COSTS.items():
        extra_cycles = result.get_elapsed_cycles(name) - result.get_elapsed_cycles("bilinear")
        assert extra_cycles / (8 * 32 * 32) == pytest.approx(pass_count - 1, abs=0.25), name
    assert result.sum_counter("filter_passes") == 32 * 32 * sum(
        pass_count for _, pass_count in FILTER_COSTS.values()
    )
