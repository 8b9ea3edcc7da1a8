"""Probes that load several units at once. The `large-*` ones exceed the L2."""

import math

import numpy as np
from PIL import Image

from validation.probe_builder import (
    ALPHA_BLEND,
    ASSET_DIRECTORY,
    DEPTH_LESS,
    INITIALIZE_V,
    NamedScenes,
    Spec,
    make_draw,
    make_fma_shader,
    make_program,
    make_scene,
    make_texture,
    repeat_statement,
)
from validation.probes.soups import make_triangle_soup

LIGHTING_SHADER = (
    "vec3 facing = normalize(e0.xyz + vec3(0.1, 0.2, 0.9)); vec4 base = texture(map, st);"
    "vec3 light = normalize(k.xyz * 3.0 - vec3(st, e0.w));"
    "color = vec4(base.rgb * max(dot(facing, light), 0.1) + pow(max(facing.z, 0.0), 24.0), 0.6);"
)


def make_knot_scene(count: int, size: tuple[int, int], samples: int = 1, **state: object) -> Spec:
    """Returns a scene of `count` lit knot meshes arranged in a circle."""
    angles = [2 * math.pi * i / count for i in range(count)]
    placements = [[0.55 * math.cos(angle), 0.55 * math.sin(angle), 0.4, 0.4] for angle in angles]
    draws = [
        make_draw({"placement": placement}, textures={"map": "map"}, **state) for placement in placements
    ]
    shaders = make_program(LIGHTING_SHADER, "z = 0.3 * position.z + 0.001 * normal.x;", varyings=4)
    spec = make_scene(shaders, size, samples, texture=make_texture("bricks256"), draws=draws)
    return spec | {"meshes": {"surface": {"file": str(ASSET_DIRECTORY / "knot.glb")}}}


def generate_l2_resident_scenes() -> NamedScenes:
    yield "knots", make_knot_scene(5, (900, 700), depth=DEPTH_LESS, cull="back")
    yield "knots-blended", make_knot_scene(3, (640, 640), blend=ALPHA_BLEND)
    yield "knots-4x", make_knot_scene(4, (500, 400), 4, depth=DEPTH_LESS, cull="back")
    yield "tested-blend", make_scene(size=(720, 400), instances=5, depth=DEPTH_LESS, blend=ALPHA_BLEND)
    yield (
        "grid-20px",
        make_scene(
            make_program(make_fma_shader(96), varyings=5), (700, 500), grid=(150, 110), depth=DEPTH_LESS
        ),
    )
    yield (
        "soup",
        make_scene(make_program(make_fma_shader(128)), 384, depth=DEPTH_LESS)
        | {"meshes": {"surface": make_triangle_soup(1500, 0.08)}},
    )
    sine_statements = repeat_statement("v = sin(v * k.x) * v.yzwx + k.y; v = v * v.wxyz + k.z;", 6)
    yield "waves", make_scene(make_program(f"{INITIALIZE_V} {sine_statements} color = v;"), 448)
    reads = " ".join(f"color += 0.3 * texture(map, st * {1 + i}.0);" for i in range(3))
    yield (
        "three-maps",
        make_scene(make_program(f"color = k; {reads}"), 600, texture=make_texture("bricks1024")),
    )
    tiles = [[x / 4 - 0.875, y / 4 - 0.875, 0.125, 0.125] for x in range(8) for y in range(8)]
    yield (
        "tiles",
        make_scene(
            size=128,
            grid=(3, 3),
            draws=[make_draw({"placement": placement}, depth=DEPTH_LESS) for placement in tiles],
        ),
    )


def generate_large_scenes() -> NamedScenes:
    yield "large-fill", make_scene(size=4096, instances=1)
    yield "large-blend", make_scene(size=4096, instances=1, blend=ALPHA_BLEND)
    yield "large-depth", make_scene(size=(4096, 3072), depth=DEPTH_LESS)
    texels = np.random.default_rng(1).integers(0, 256, (4096, 4096, 4), np.uint8)
    sampling_program = make_program("color = texture(map, st);")
    large_texture: Spec = {"file": Image.fromarray(texels), "filter": "bilinear"}
    yield "large-texture", make_scene(sampling_program, 2048, texture=large_texture, instances=1)
    yield "large-texture-minified", make_scene(sampling_program, 1024, texture=large_texture, instances=1)
    dependent_read_program = make_program(
        f"{INITIALIZE_V} {repeat_statement('v = textureLod(map, v.xy + st * 0.004, 0.0);', 3)} color = v;"
    )
    yield (
        "large-texture-dependent",
        make_scene(dependent_read_program, 512, texture=large_texture | {"filter": "nearest"}, instances=1),
    )


def generate_scenes() -> NamedScenes:
    yield from generate_l2_resident_scenes()
    yield from generate_large_scenes()
