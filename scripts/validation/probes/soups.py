"""Probes of unconnected triangles."""

import random
from itertools import product

from validation.probe_builder import (
    ALPHA_BLEND,
    DEPTH_LESS,
    NamedScenes,
    Spec,
    make_fma_shader,
    make_program,
    make_scene,
)


def make_triangle_soup(count: int, extent: float) -> Spec:
    """Returns `count` unconnected random triangles, with vertices within `extent` of their centers."""
    rng = random.Random(count)
    centers = [[rng.uniform(extent - 1, 1 - extent) for _ in "xy"] for _ in range(count)]
    positions = [
        [round(coordinate + rng.uniform(-extent, extent), 4) for coordinate in center]
        for center in centers
        for _ in range(3)
    ]
    return {"attributes": {"position": positions, "normal": positions, "uv": positions}}


def generate_scenes() -> NamedScenes:
    states: dict[str, Spec] = {
        "color": {},
        "blend": {"blend": ALPHA_BLEND},
        "depth": {"depth": DEPTH_LESS},
        "nothing": {"color_write": ""},
    }
    for (count, pixels), (name, state), samples in product(
        ((2000, 4), (1000, 12), (300, 32), (60, 100)), states.items(), (1, 4)
    ):
        spec = make_scene(size=256, samples=samples, **state)
        yield (
            f"{name}-reach{pixels}-{samples}x",
            spec | {"meshes": {"surface": make_triangle_soup(count, pixels / 128)}},
        )
    for count, pixels in ((2000, 4), (1000, 12), (300, 32)):
        spec = make_scene(make_program(make_fma_shader(512)), 256)
        yield f"fma512-reach{pixels}", spec | {"meshes": {"surface": make_triangle_soup(count, pixels / 128)}}
