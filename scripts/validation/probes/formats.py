"""Probes of render target formats, with and without blending.

Each frame binds the main target without drawing to it, which takes time only on the H100.
"""

from validation.probe_builder import (
    ALPHA_BLEND,
    CLEAR,
    DEPTH_LESS,
    NamedScenes,
    Spec,
    make_draw,
    make_program,
    make_scene,
)


def make_offscreen_scene(color_formats: list[str], depth_format: str | None, commands: list[Spec]) -> Spec:
    colors = {f"c{i}": color_format for i, color_format in enumerate(color_formats)}
    depths = {"z": depth_format} if depth_format else {}
    attachments: Spec = ({"color": list(colors)} if colors else {}) | ({"depth": "z"} if depths else {})
    extra_indices = range(1, len(colors))
    program = make_program(
        "".join(f"color{i} = vec4(st.yx, 0.{i}, 0.5); " for i in extra_indices)
        + "color = vec4(st, 0.25, 0.5);"
    )
    outputs = [f"layout(location = {i}) out vec4 color{i or ''};" for i in (0, *extra_indices)]
    program["fragment"] = program["fragment"].replace("out vec4 color;", " ".join(outputs))
    spec = make_scene(program, 16, clear=None, draws=[{"pass": attachments}, *commands])
    images = {
        name: {"width": 256, "height": 256, "format": value} for name, value in (colors | depths).items()
    }
    return spec | {"images": images}


def generate_scenes() -> NamedScenes:
    for name in ("r8", "rgba8", "r32f", "rgba16f", "rgba32f"):
        for mode, blend in (("write", None), ("blend", ALPHA_BLEND)):
            yield f"{name}-{mode}", make_offscreen_scene([name], None, [make_draw(instances=4, blend=blend)])
    yield "4x8-write", make_offscreen_scene(["rgba8"] * 4, None, [make_draw(instances=2)])
    commands: list[Spec] = [{"clear": CLEAR}, make_draw(instances=2, depth=DEPTH_LESS)]
    yield "gbuf-depth", make_offscreen_scene(["rgba8", "rgba16f", "rgba16f"], "d24s8", commands)
    commands = [{"clear": {"depth": 1}}, make_draw(instances=4, depth=DEPTH_LESS)]
    for name in ("d16", "d32f"):
        yield f"{name}-pass", make_offscreen_scene([], name, commands)
