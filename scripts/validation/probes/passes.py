"""Probes of small frames with several passes: target switches, barriers and dispatches."""

from validation.probe_builder import CLEAR, DEPTH_LESS, NamedScenes, Spec, make_draw, make_program, make_scene

STORE_SHADER = """#version 430 core
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) writeonly uniform image2D result;
void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy), vec4(0.5)); }
"""
# Each image's size relative to the main target, and its format.
IMAGES = {
    "a": (1, "rgba8"),
    "b": (1, "rgba8"),
    "h": (1, "rgba16f"),
    "g": (1, "rgba16f"),
    "s": (0.5, "rgba8"),
    "z": (1, "d24s8"),
    "y": (2, "d32f"),
}


def make_filter_pass(source: str, destination: str) -> list[Spec]:
    attachments = destination if destination == "target" else {"color": [destination]}
    return [{"pass": attachments}, make_draw(program="sampled", textures={"map": source})]


def make_filter_chain(images: str) -> list[Spec]:
    """Returns passes that copy each of `images` to the next, and the last to the main target."""
    pairs = zip(images, [*images[1:], "target"], strict=True)
    return [command for pair in pairs for command in make_filter_pass(*pair)]


def generate_scenes() -> NamedScenes:
    draw, tested_draw = make_draw(), make_draw(depth=DEPTH_LESS)
    dispatch = {"dispatch": {"program": "store", "groups": [1, 1], "images": {"result": "b"}}}
    color_pass: list[Spec] = [{"pass": {"color": ["a"]}}, draw]
    shadow_pass: list[Spec] = [{"pass": {"depth": "y"}}, {"clear": {"depth": 1}}, tested_draw]
    scene_pass: list[Spec] = [{"pass": {"color": ["h"], "depth": "z"}}, {"clear": CLEAR}, tested_draw]
    sequences: dict[str, list[Spec | str]] = {
        "barrier1": [draw, "barrier"],
        "barrier-cleared": [{"clear": CLEAR}, tested_draw, "barrier"],
        "dispatch2": [draw, dispatch, "barrier", dispatch, "barrier"],
        "dispatch-post": [*color_pass, dispatch, "barrier", *make_filter_chain("b")],
        "color-sampled": [*color_pass, *make_filter_chain("a")],
        "chain2": [*color_pass, *make_filter_chain("ab")],
        "chain6": [*color_pass, *make_filter_chain("ababab")],
        "sizes": [*color_pass, *make_filter_chain("asb")],
        "formats": [*color_pass, *make_filter_chain("ahb")],
        "depth-post": [*scene_pass, *make_filter_chain("h")],
        "shadow": [*shadow_pass, {"pass": "target"}, {"clear": CLEAR}, tested_draw],
        "shadow-post": [*shadow_pass, *scene_pass, *make_filter_chain("h")],
        "shadow-bloom": [*shadow_pass, *scene_pass, *make_filter_chain("hsg")],
    }
    for name, commands in sequences.items():
        is_size_varied = name not in ("barrier-cleared", "dispatch2", "chain6", "sizes", "formats")
        for size in (64, 256) if is_size_varied else (64,):
            spec: Spec = make_scene(size=size) | {"commands": commands}
            spec["images"] = {
                image: {"width": int(size * scale), "height": int(size * scale), "format": image_format}
                for image, (scale, image_format) in IMAGES.items()
            }
            spec["programs"] |= {
                "sampled": make_program("color = texture(map, st);"),
                "store": {"compute": STORE_SHADER},
            }
            yield f"{name}-{size}", spec
