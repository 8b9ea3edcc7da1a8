"""Probes of Z-cull's update delay and precision, and of a depth prepass."""

from itertools import product

from validation.probe_builder import (
    CONSTANT_SHADER,
    DEPTH_LESS,
    NamedScenes,
    Spec,
    make_draw,
    make_program,
    make_scene,
)


def generate_scenes() -> NamedScenes:
    hidden_layers: Spec = {"instances": 4, "depth": DEPTH_LESS, "color_write": ""}
    shaders = {"early": CONSTANT_SHADER, "keep": f"if (st.x > k.x + 1.0) discard; {CONSTANT_SHADER}"}
    for (name, pixel_code), size in product(shaders.items(), (192, 320)):
        uniforms = {"z0": 0.1, "dz": 0.05}
        yield f"{name}{size}", make_scene(make_program(pixel_code), size, uniforms=uniforms, **hidden_layers)
    yield "gap", make_scene(size=256, uniforms={"z0": 0.9, "dz": 1e-4}, **hidden_layers)
    sloped_program = make_program(vertex_code="z += 0.3 * (uv.x - 1.0);")
    for test, grid_size in product(("equal", "less_equal"), (16, 48)):
        draws = [
            make_draw({"z0": 0.4}, depth=DEPTH_LESS, color_write=""),
            make_draw({"z0": 0.4, "dz": 0.1}, instances=4, depth={"test": test, "write": False}),
        ]
        yield (
            f"prepass-{test}-grid{grid_size}",
            make_scene(sloped_program, 256, grid=(grid_size, grid_size), draws=draws),
        )
