"""Probes of texture formats and instructions."""

from itertools import product

from validation.probe_builder import NamedScenes, Spec, make_program, make_scene, make_texture

SAMPLE = "texture(map, c)"
FETCH = "texelFetch(map, ivec2(gl_FragCoord.xy) + ivec2(i, 1), 0)"


def make_reading_scene(expression: str, image_format: str | None = None, scale: float = 1) -> Spec:
    """Returns a scene that evaluates `expression` 8 times per pixel, at `scale` texels per pixel."""
    sampler_type = "sampler2DShadow" if image_format == "d24s8" else "sampler2D"
    reads = " ".join(
        f"{{ const int i = {i}; vec2 c = st + 0.0137 * i; v += {expression}; }}" for i in range(8)
    )
    fragment_shader = (
        f"#version 430 core\nuniform {sampler_type} map; uniform vec4 k; in vec2 st; out vec4 color;\n"
        f"void main() {{ vec4 v = vec4(0.0); {reads} color = v * 0.1; }}\n"
    )
    spec = make_scene(
        make_program() | {"fragment": fragment_shader},
        128,
        clear=None,
        texture=make_texture("bricks256"),
        instances=4,
        uniforms={"warp": [scale / 2, 0, 0, scale / 2]},
    )
    if image_format:
        spec |= {"textures": {}, "images": {"map": {"width": 256, "height": 256, "format": image_format}}}
    return spec


def generate_scenes() -> NamedScenes:
    for image_format in ("r8", "srgba8", "rgba16f", "r32f", "rg32f", "rgba32f"):
        yield image_format, make_reading_scene(SAMPLE, image_format)
    for image_format, scale in product(("rgba8", "rgba16f", "rgba32f"), (2, 3)):
        yield f"{image_format}-scale{scale}", make_reading_scene(SAMPLE, image_format, scale)
    yield "rgba32f-red", make_reading_scene(f"{SAMPLE}.xxxx", "rgba32f")
    for image_format in ("rgba8", "rgba16f", "rgba32f"):
        yield f"{image_format}-fetch", make_reading_scene(FETCH, image_format)
    yield "shadow", make_reading_scene("vec4(texture(map, vec3(c, k.x)))", "d24s8")
    yield "shadow-gather", make_reading_scene("textureGather(map, c, k.x)", "d24s8")
    instructions = {
        "gather": "textureGather(map, c)",
        "offset": "textureOffset(map, st, ivec2(i % 3, i / 3))",
        "bias": "texture(map, c, k.x * 0.5)",
        "level": "textureLod(map, c, k.x * 0.5)",
        "level-per-pixel": "textureLod(map, c, floor(mod(gl_FragCoord.x, 2.0)))",
        "gradient": "textureGrad(map, c, k.yw * 0.1, k.wy * 0.1)",
    }
    for name, expression in instructions.items():
        yield name, make_reading_scene(expression)
