"""Builds the specs of graphics probes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

Spec = dict[str, Any]
NamedScenes = Iterator[tuple[str, Spec]]

ASSET_DIRECTORY = Path(__file__).resolve().parents[2] / "configs/validation/scenes/assets"
CLEAR = {"color": [0.1, 0.1, 0.2, 1], "depth": 1, "stencil": 0}
DEPTH_LESS = {"test": "less"}
ALPHA_BLEND = {"src": "src_alpha", "dst": "one_minus_src_alpha"}
GRADIENT_SHADER = "color = vec4(st, 0.25, 0.5);"
CONSTANT_SHADER = "color = k;"
INITIALIZE_V = "vec4 v = vec4(st, st.yx * 0.5);"


def repeat_statement(statement: str, repeat_count: int) -> str:
    return " ".join([statement] * repeat_count)


def make_fma_statements(count: int) -> str:
    return repeat_statement("v = v * k.x + k.y;", count // 4)


def make_fma_shader(count: int) -> str:
    return f"{INITIALIZE_V} {make_fma_statements(count)} color = v;"


def make_program(
    pixel_code: str = GRADIENT_SHADER, vertex_code: str = "", varyings: int = 0, qualifier: str = ""
) -> Spec:
    """Returns a program that passes `varyings` scalars in addition to `st`, and adds them to the color."""
    widths = [min(4, varyings - first) for first in range(0, varyings, 4)]
    extra_varyings = [(f"vec{width}" if width > 1 else "float", f"e{i}") for i, width in enumerate(widths)]
    version_line = "#version 330 core\n"
    fp16_extension = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n" * (
        "f16" in pixel_code
    )
    common_uniforms = "uniform vec4 k; uniform int n; uniform ivec2 cell;\n"
    return {
        "vertex": f"{version_line}{common_uniforms}in vec3 position, normal; in vec2 uv; out vec2 st;\n"
        "uniform float z0, dz; uniform vec4 warp, placement;\n"
        + "".join(f"{qualifier} out {glsl_type} {name};\n" for glsl_type, name in extra_varyings)
        + "void main() { st = mat2(warp) * uv; float z = z0 + dz * float(gl_InstanceID);\n"
        + "".join(f"{glsl_type} t{name} = {glsl_type}(vec4(uv, position.xy) * (k.x + {i}.5));"
                  f" {name} = t{name};\n"
                  for i, (glsl_type, name) in enumerate(extra_varyings))
        + f"{vertex_code}\ngl_Position = vec4(position.xy * placement.zw + placement.xy, z, 1.0); }}\n",
        "fragment": f"{version_line}{fp16_extension}{common_uniforms}"
        "uniform sampler2D map; in vec2 st; out vec4 color;\n"
        + "".join(f"{qualifier} in {glsl_type} {name};\n" for glsl_type, name in extra_varyings)
        + f"void main() {{ {pixel_code}\n"
        + "".join(f"color.{'xyzw'[:width]} += e{i} * 0.02;\n" for i, width in enumerate(widths))
        + "}\n",
    }  # fmt: skip


def make_draw(uniforms: Spec | None = None, **state: Any) -> Spec:
    default_uniforms = {"z0": 0.8, "dz": -0.05, "warp": [1, 0, 0, 1], "placement": [0, 0, 1, 1]}
    default_uniforms["k"] = [0.99, 0.004, 0.985, 0.01]
    options = {key: value for key, value in state.items() if value is not None}
    return {
        "draw": {"program": "main", "mesh": "surface", "uniforms": default_uniforms | (uniforms or {})}
        | options
    }


def make_scene(
    shaders: Spec | None = None,
    size: int | tuple[int, int] = 512,
    samples: int = 1,
    grid: tuple[int, int] = (1, 1),
    texture: Spec | None = None,
    clear: Spec | None = CLEAR,
    draws: list[Spec] | None = None,
    **state: Any,
) -> Spec:
    width, height = (size, size) if isinstance(size, int) else size
    state = {"instances": 2} | state | ({"textures": {"map": "map"}} if texture else {})
    return {
        "target": {"width": width, "height": height, "samples": samples},
        "meshes": {"surface": {"grid": list(grid)}},
        "textures": {"map": texture} if texture else {},
        "programs": {"main": shaders or make_program()},
        "commands": ([{"clear": clear}] if clear else [])
        + ([make_draw(**state)] if draws is None else draws),
    }


def make_texture(name: str, filtering: str = "trilinear", anisotropy: int = 1) -> Spec:
    return {"file": str(ASSET_DIRECTORY / f"{name}.png"), "filter": filtering, "anisotropy": anisotropy}
