"""Probes of how quads are packed into warps and spread over the SMs, under a shader of 512 FMAs."""

import random

from validation.probe_builder import NamedScenes, make_fma_shader, make_program, make_scene


def generate_scenes() -> NamedScenes:
    program = make_program(make_fma_shader(512))
    for grid in ((1, 1), (8, 8), (11, 11), (23, 23), (45, 45), (1, 128), (64, 1), (4, 64)):
        yield f"grid{grid[0]}x{grid[1]}", make_scene(program, 192, grid=grid, instances=1, clear=None)
    for width, height in ((16, 64), (48, 48)):
        yield f"tile{width}x{height}", make_scene(program, (width, height), instances=64, clear=None)
    rng = random.Random(1)
    for topology, count, extent in (("lines", 300, 0.5), ("lines", 2000, 0.06), ("points", 4000, 0)):
        positions = []
        for _ in range(count):
            center = [rng.uniform(extent - 1, 1 - extent) for _ in "xy"]
            for _ in range(1 if topology == "points" else 2):
                positions.append(
                    [round(coordinate + rng.uniform(-extent, extent), 4) for coordinate in center]
                )
        mesh = {"attributes": {"position": positions, "uv": positions}, "topology": topology}
        yield (
            f"{topology}{count}",
            make_scene(program, 256, instances=1, clear=None) | {"meshes": {"surface": mesh}},
        )
