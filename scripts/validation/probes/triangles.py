"""Probes of triangle size, varyings and clipping."""

from itertools import product

from validation.probe_builder import (
    ALPHA_BLEND,
    CONSTANT_SHADER,
    DEPTH_LESS,
    NamedScenes,
    Spec,
    make_fma_shader,
    make_program,
    make_scene,
)


def generate_scenes() -> NamedScenes:
    states: dict[str, Spec] = {
        "color": {},
        "depth": {"depth": DEPTH_LESS},
        "zonly": {"depth": DEPTH_LESS, "color_write": ""},
        "nothing": {"color_write": ""},
        "blend": {"blend": ALPHA_BLEND},
    }
    for grid_size, (name, state) in product((4, 16, 32, 48, 64, 90, 128, 180, 256), states.items()):
        yield f"{name}-{grid_size}", make_scene(grid=(grid_size, grid_size), **state)
    for grid_size, name in product((16, 32, 64, 128), ("color", "depth", "zonly")):
        yield (
            f"{name}-{grid_size}-4x",
            make_scene(size=256, samples=4, grid=(grid_size, grid_size), **states[name]),
        )
    for size, name in product((16, 32, 64, 128), ("color", "depth", "zonly")):
        yield f"{name}-128-on{size}", make_scene(size=size, grid=(128, 128), **states[name])
    for grid, name in product(
        ((512, 1), (128, 1), (1, 512), (1, 128), (256, 16), (16, 256)), ("color", "depth")
    ):
        yield f"{name}-{grid[0]}x{grid[1]}", make_scene(grid=grid, **states[name])
    for count, size in product((0, 1, 2, 3, 4, 6, 8, 12, 16, 28), (64, 256, 512)):
        yield (
            f"varyings{count}-on{size}",
            make_scene(make_program(CONSTANT_SHADER, varyings=count), size, grid=(128, 128)),
        )
    for count in (0, 2, 4, 8, 12, 16, 28):
        shaders = make_program(CONSTANT_SHADER, varyings=count)
        yield f"varyings{count}-culled", make_scene(shaders, 64, grid=(128, 128), cull="front")
        yield f"varyings{count}-large", make_scene(shaders, grid=(64, 64))
    yield (
        "flat8",
        make_scene(make_program(CONSTANT_SHADER, varyings=8, qualifier="flat"), 256, grid=(128, 128)),
    )
    yield "outside", make_scene(size=64, grid=(128, 128), uniforms={"placement": [3, 0, 1, 1]})
    yield "scissored", make_scene(size=256, grid=(128, 128), scissor=[0, 0, 16, 16])
    yield (
        "near-plane",
        make_scene(make_program(vertex_code="z = -1.0 + sin(uv.x * 201.0);"), 256, grid=(64, 64)),
    )
    for count, grid_size in product((64, 256), (16, 48, 90, 256)):
        yield (
            f"fma{count}-{grid_size}",
            make_scene(make_program(make_fma_shader(count)), grid=(grid_size, grid_size), instances=1),
        )
    for size in (64, 128):
        yield (
            f"fma1024-128-on{size}",
            make_scene(make_program(make_fma_shader(1024)), size, grid=(128, 128), instances=1),
        )
