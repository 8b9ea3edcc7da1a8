"""Probes of vertex fetch and shading."""

from itertools import product

from validation.probe_builder import (
    ASSET_DIRECTORY,
    CONSTANT_SHADER,
    GRADIENT_SHADER,
    NamedScenes,
    make_fma_shader,
    make_fma_statements,
    make_program,
    make_scene,
)


def generate_scenes() -> NamedScenes:
    meshes = {"rows": {"grid": [128, 128]}} | {
        name: {"file": str(ASSET_DIRECTORY / f"{name}.glb")} for name in ("shuffled", "knot")
    }
    for (name, mesh), count, cull in product(meshes.items(), (0, 128, 512, 1024, 2048), ("front", "none")):
        vertex_code = f"vec4 v = vec4(uv, uv.yx * 0.5); {make_fma_statements(count)} z += 0.001 * dot(v, v);"
        yield (
            f"{name}-fma{count}-{cull}",
            make_scene(make_program(vertex_code=vertex_code), 256, cull=cull) | {"meshes": {"surface": mesh}},
        )
    attribute_readers = {
        "1": ("", CONSTANT_SHADER),
        "2": ("", GRADIENT_SHADER),
        "3": ("z += normal.x + normal.y + 0.01 * normal.z;", GRADIENT_SHADER),
    }
    for (name, mesh), (attribute_count, (vertex_code, pixel_code)) in product(
        meshes.items(), attribute_readers.items()
    ):
        offscreen_scene = make_scene(
            make_program(pixel_code, vertex_code), 64, uniforms={"placement": [9, 0, 1, 1]}
        )
        yield f"{name}-attributes{attribute_count}", offscreen_scene | {"meshes": {"surface": mesh}}
    for count in (256, 1024):
        vertex_code = f"vec4 v = vec4(uv, uv.yx * 0.5); {make_fma_statements(count)} z += 0.001 * dot(v, v);"
        yield (
            f"both-fma{count}",
            make_scene(make_program(make_fma_shader(256), vertex_code), grid=(128, 128), instances=1),
        )
