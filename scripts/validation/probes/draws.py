"""Probes of draw and state-change costs."""

from itertools import product

from validation.probe_builder import (
    ALPHA_BLEND,
    CLEAR,
    DEPTH_LESS,
    GRADIENT_SHADER,
    NamedScenes,
    Spec,
    make_draw,
    make_program,
    make_scene,
    make_texture,
)


def generate_scenes() -> NamedScenes:
    sampling_program = make_program("color = texture(map, st);")
    state_sequences: dict[str, list[Spec]] = {
        "uniform": [{}],
        "program": [{}, {"program": "other"}],
        "programs": [{}, {"program": "other"}, {"program": "third"}, {"program": "fourth"}],
        "blend": [{}, {"blend": ALPHA_BLEND}],
        "depth": [{}, {"depth": DEPTH_LESS}],
        "tested": [{"depth": DEPTH_LESS}],
        "late": [{"depth": DEPTH_LESS}, {"depth": DEPTH_LESS, "program": "late"}],
        "mesh": [{}, {"mesh": "other"}],
        "textured": [{"program": "sampled", "textures": {"map": "a"}}],
        "texture": [{"program": "sampled", "textures": {"map": name}} for name in "ab"],
    }
    for (name, states), (tiles_per_side, pixels) in product(
        state_sequences.items(), ((5, 8), (10, 8), (10, 32))
    ):
        placements = [
            [
                (2 * x + 1) / tiles_per_side - 1,
                (2 * y + 1) / tiles_per_side - 1,
                1 / tiles_per_side,
                1 / tiles_per_side,
            ]
            for y in range(tiles_per_side)
            for x in range(tiles_per_side)
        ]
        spec = make_scene(
            size=tiles_per_side * pixels,
            draws=[
                make_draw({"placement": placement}, **states[i % len(states)])
                for i, placement in enumerate(placements)
            ],
        )
        spec["meshes"]["other"] = {"grid": [1, 1]}
        spec["textures"] = {key: make_texture("bricks256") for key in "ab"}
        spec["programs"] |= {
            key: make_program(f"color = vec4(st, 0.{i}, 1.0);")
            for i, key in enumerate(("other", "third", "fourth"))
        }
        spec["programs"] |= {
            "sampled": sampling_program,
            "late": make_program(f"if (st.x > 2.0) discard; {GRADIENT_SHADER}"),
        }
        yield f"{name}-{tiles_per_side * tiles_per_side}-{pixels}px", spec
    for count, is_cleared in product((1, 2, 8), (True, False)):
        yield (
            f"tiny-{count}{'-cleared' * is_cleared}",
            make_scene(size=16, clear=CLEAR if is_cleared else None, draws=[make_draw()] * count),
        )
    for count in (16, 256):
        yield f"instances{count}", make_scene(size=16, instances=count)
