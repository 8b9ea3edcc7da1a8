"""Builds scene files from draw commands that define their programs, meshes and textures inline."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from common.gl_resources import BLOCK_FORMATS, Spec

FULLSCREEN_QUAD = {"grid": [1, 1]}
ALPHA_BLEND = {"src": "src_alpha", "dst": "one_minus_src_alpha"}
VERTEX_TEMPLATE = """#version {version} core
{declarations}
in vec4 position, tint;
out vec4 vertex_color;
out vec2 st;
void main() {{
    gl_Position = position; vertex_color = tint; st = position.xy * 0.5 + 0.5;
    {body}
}}
"""
FRAGMENT_TEMPLATE = """#version {version} core
{declarations}
in vec4 vertex_color;
in vec2 st;
layout(location = 0) out vec4 color;
void main() {{ {body} }}
"""


def make_draw(
    body: str = "color = vertex_color;",
    declarations: str = "",
    *,
    vertex_body: str = "",
    vertex_declarations: str = "",
    mesh: Spec = FULLSCREEN_QUAD,
    version: int = 450,
    **options: Any,
) -> Spec:
    """Returns a draw command with an inline program. `options` are further keys of the command.

    `body` is the code of the fragment shader's `main`, and `declarations` precede it. Its inputs are `st`,
    which runs from 0 to 1 over the viewport, and `vertex_color`, the interpolated attribute `tint`.
    """
    program = {
        "vertex": VERTEX_TEMPLATE.format(version=version, declarations=vertex_declarations, body=vertex_body),
        "fragment": FRAGMENT_TEMPLATE.format(version=version, declarations=declarations, body=body),
    }
    return {"draw": {"program": program, "mesh": mesh, **options}}


def make_random_mesh(seed: int, vertex_count: int, extent: float = 1, **options: Any) -> Spec:
    rng = np.random.default_rng(seed)
    position = rng.uniform(-extent, extent, (vertex_count, 3)).round(4)
    tint = rng.uniform(0.05, 0.95, (vertex_count, 4)).round(3)
    return {"attributes": {"position": position.tolist(), "tint": tint.tolist()}, **options}


def make_random_texture(width: int, height: int, layer_count: int = 1, **options: Any) -> Spec:
    texels = np.random.default_rng(width).integers(0, 256, (width * height * layer_count, 4)) / 255
    layers = {"layers": layer_count} if layer_count > 1 else {}
    return {"width": width, "height": height, **layers, "texels": texels.round(6).tolist(), **options}


def write_random_dds(path: Path, format: str, width: int, height: int) -> Spec:
    """Writes a block-compressed DDS file with a full mip chain, and returns its texture spec.

    The blocks are random bytes, so that every block mode occurs.
    """
    dxgi_format, _, block_bytes = BLOCK_FORMATS[format]
    level_count = max(width, height).bit_length()
    block_count = sum(
        (max(width >> i, 1) + 3) // 4 * ((max(height >> i, 1) + 3) // 4) for i in range(level_count)
    )
    header = struct.pack(
        "<4s7I44x2I4s20xI16x",
        b"DDS ",
        124,
        0x21007,
        height,
        width,
        0,
        0,
        level_count,
        32,
        4,
        b"DX10",
        0x401008,
    )
    dx10_header = struct.pack("<5I", dxgi_format, 3, 0, 1, 0)
    path.write_bytes(
        header + dx10_header + np.random.default_rng(dxgi_format).bytes(block_count * block_bytes)
    )
    return {"file": path.name}


def write_scene(path: Path, target: Spec, commands: list[Any], images: Spec | None = None) -> Path:
    """Writes a scene file, moving the inline programs, meshes and textures of draws into named sections."""
    sections: dict[str, Spec] = {"meshes": {}, "textures": {}, "programs": {}}
    names: dict[str, str] = {}

    def register_resource(section: str, resource: Spec | str) -> str:
        if isinstance(resource, str):
            return resource
        name = names.setdefault(json.dumps(resource), f"resource{len(names)}")
        sections[section][name] = resource
        return name

    def replace_inline_resources(options: Spec) -> Spec:
        textures = {
            sampler: register_resource("textures", texture)
            for sampler, texture in options.get("textures", {}).items()
        }
        program = register_resource("programs", options["program"])
        mesh = register_resource("meshes", options["mesh"])
        return {"draw": options | {"program": program, "mesh": mesh, "textures": textures}}

    commands = [
        replace_inline_resources(command["draw"])
        if isinstance(command, dict) and "draw" in command
        else command
        for command in commands
    ]
    path.write_text(
        yaml.dump(
            {"target": target, "images": images or {}, **sections, "commands": commands},
            Dumper=yaml.CSafeDumper,
            default_flow_style=None,
        )
    )
    return path
