"""Probes of topologies and of small instanced meshes."""

from itertools import product

from validation.probe_builder import NamedScenes, make_fma_statements, make_program, make_scene


def generate_scenes() -> NamedScenes:
    placements = {"outside": [9, 0, 1, 1], "drawn": [0, 0, 1, 1]}
    for topology, (name, placement) in product(
        ("points", "lines", "line_strip", "triangle_strip"), placements.items()
    ):
        spec = make_scene(size=256, grid=(64, 64), clear=None, instances=1, uniforms={"placement": placement})
        spec["meshes"]["surface"]["topology"] = topology
        yield f"{topology}-{name}", spec
    for (columns, rows), fma_count in product(((1, 1), (2, 2), (5, 5)), (0, 1024)):
        vertex_code = (
            f"vec4 v = vec4(uv, uv.yx * 0.5); {make_fma_statements(fma_count)} z += 0.001 * dot(v, v);"
        )
        yield (
            f"instances{columns}x{rows}-fma{fma_count}",
            make_scene(
                make_program(vertex_code=vertex_code),
                64,
                grid=(columns, rows),
                clear=None,
                instances=8192 // (columns * rows),
                uniforms={"placement": placements["outside"], "dz": 0},
            ),
        )
