"""Probes of the storage and setup of varyings."""

from itertools import product
from typing import Any

from validation.probe_builder import (
    CONSTANT_SHADER,
    DEPTH_LESS,
    NamedScenes,
    Spec,
    make_fma_shader,
    make_program,
    make_scene,
)


def make_grid_scene(
    varying_count: int,
    size: int,
    cells_per_side: int,
    pixel_code: str = CONSTANT_SHADER,
    qualifier: str = "",
    **state: Any,
) -> Spec:
    shaders = make_program(pixel_code, varyings=varying_count, qualifier=qualifier)
    state.setdefault("clear", None)
    return make_scene(shaders, size, grid=(cells_per_side, cells_per_side), **state)


def generate_scenes() -> NamedScenes:
    for count in (1, 2, 3, 4, 6, 7, 8, 11, 12, 20):
        yield f"smooth{count}", make_grid_scene(count, 128, 64)
    for count in (4, 8, 16):
        yield f"flat{count}", make_grid_scene(count, 128, 64, qualifier="flat")
        yield f"one-tile{count}", make_grid_scene(count, 16, 8, instances=32)
        yield f"subpixel{count}", make_grid_scene(count, 31, 63)
        yield f"hidden{count}", make_grid_scene(count, 128, 64, clear={"depth": 0}, depth=DEPTH_LESS)
    # The dependent instructions make the time inversely proportional to the number of resident warps.
    chain_shader = f"float x = k.x + gl_FragCoord.x; {'x = exp2(-x); ' * 128}color = vec4(x);"
    for count, cells_per_side in product((2, 8, 16, 28), (16, 64)):
        yield (
            f"chain{count}-{cells_per_side}",
            make_grid_scene(count, 128, cells_per_side, chain_shader, instances=1),
        )
    for count, cells_per_side in product((2, 8), (16, 45, 64)):
        yield (
            f"fma128-{count}-{cells_per_side}",
            make_grid_scene(count, 256, cells_per_side, make_fma_shader(128)),
        )
