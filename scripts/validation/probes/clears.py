"""Probes of clears."""

from itertools import product

from validation.probe_builder import CLEAR, NamedScenes, make_scene


def generate_scenes() -> NamedScenes:
    aspects = {
        "c": ["color"],
        "z": ["depth"],
        "s": ["stencil"],
        "zs": ["depth", "stencil"],
        "czs": list(CLEAR),
    }
    shapes = [(size, 1) for size in (16, 80, 256, 500, 1024)] + [(256, samples) for samples in (2, 4, 8)]
    for (name, keys), (size, samples) in product(aspects.items(), shapes):
        clear = {key: CLEAR[key] for key in keys}
        yield f"{name}-{size}-{samples}x", make_scene(size=size, samples=samples, clear=clear, draws=[])
