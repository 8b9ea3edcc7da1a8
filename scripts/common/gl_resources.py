"""Creates OpenGL objects for the meshes, images, samplers and programs of a scene file."""

from __future__ import annotations

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from common.gl_context import GL

Spec = dict[str, Any]
Mesh = tuple[dict[str, np.ndarray], np.ndarray]

TEXTURE_MAX_ANISOTROPY = 0x84FE
COMPARE_FUNCTIONS = {
    "never": GL.GL_NEVER,
    "less": GL.GL_LESS,
    "equal": GL.GL_EQUAL,
    "less_equal": GL.GL_LEQUAL,
    "greater": GL.GL_GREATER,
    "not_equal": GL.GL_NOTEQUAL,
    "greater_equal": GL.GL_GEQUAL,
    "always": GL.GL_ALWAYS,
}
FILTERS = {"nearest": ("nearest", "none"), "bilinear": ("linear", "none"), "trilinear": ("linear", "linear")}
WRAP_MODES = {
    "repeat": "repeat",
    "clamp": "clamp_to_edge",
    "mirror": "mirrored_repeat",
    "border": "clamp_to_border",
}
TEXTURE_TARGETS = {
    "2d": "texture_2d",
    "array": "texture_2d_array",
    "cube": "texture_cube_map",
    "3d": "texture_3d",
}
GLTF_ATTRIBUTES = {"POSITION": "position", "NORMAL": "normal", "TEXCOORD_0": "uv"}
ATTRIBUTE_TYPES = {
    "float32": ("<f4", "float"),
    "float16": ("<f2", "half_float"),
    "unorm8": ("u1", "unsigned_byte"),
    "snorm8": ("i1", "byte"),
    "unorm16": ("<u2", "unsigned_short"),
    "snorm16": ("<i2", "short"),
    "int32": ("<i4", "int"),
    "uint32": ("<u4", "unsigned_int"),
}
# Formats that are not listed here have the same name in OpenGL.
FORMAT_NAMES = {
    "srgba8": "srgb8_alpha8",
    "d16": "depth_component16",
    "d24s8": "depth24_stencil8",
    "d32f": "depth_component32f",
}
# Maps each format name to its DXGI_FORMAT value, its OpenGL enum and its block size in bytes.
BLOCK_FORMATS = {
    "bc1": (71, 0x83F1, 8),
    "bc1_srgb": (72, 0x8C4D, 8),
    "bc2": (74, 0x83F2, 16),
    "bc2_srgb": (75, 0x8C4E, 16),
    "bc3": (77, 0x83F3, 16),
    "bc3_srgb": (78, 0x8C4F, 16),
    "bc4": (80, 0x8DBB, 8),
    "bc5": (83, 0x8DBD, 16),
}


def get_gl_enum(name: str) -> int:
    return getattr(GL, "GL_" + name.upper())


def get_gl_format(name: str) -> int:
    return get_gl_enum(FORMAT_NAMES.get(name, name))


def check_supported_keys(spec: Spec, supported_keys: str) -> None:
    if unsupported_keys := set(spec) - set(supported_keys.split()):
        raise ValueError(f"keys not supported by the OpenGL renderer: {', '.join(sorted(unsupported_keys))}")


def make_grid_mesh(column_count: int, row_count: int) -> Mesh:
    uv = np.stack(
        np.meshgrid(np.arange(column_count + 1) / column_count, np.arange(row_count + 1) / row_count), -1
    )
    uv = uv.reshape(-1, 2)
    corner_indices = (np.arange(row_count)[:, None] * (column_count + 1) + np.arange(column_count)).reshape(
        -1, 1
    )
    indices = corner_indices + [0, 1, column_count + 1, column_count + 1, 1, column_count + 2]
    position = np.column_stack([uv * 2 - 1, np.zeros(len(uv))])
    return {"position": position, "normal": np.tile([0, 0, 1], (len(uv), 1)), "uv": uv}, indices


def load_glb_mesh(path: Path) -> Mesh:
    """Loads the first primitive of a .glb file. Only tightly packed buffer views are supported."""
    data = path.read_bytes()
    (json_bytes,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20 : 20 + json_bytes]), data[28 + json_bytes :]

    def read_accessor(index: int) -> np.ndarray:
        accessor = gltf["accessors"][index]
        offset = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        component_count = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(binary, dtype, accessor["count"] * component_count, offset).reshape(
            -1, component_count
        )

    primitive = gltf["meshes"][0]["primitives"][0]
    attributes = {
        GLTF_ATTRIBUTES[name]: read_accessor(accessor_index)
        for name, accessor_index in primitive["attributes"].items()
    }
    return attributes, read_accessor(primitive["indices"])


def make_buffer(array: np.ndarray) -> int:
    buffer = GL.glGenBuffers(1)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, np.ascontiguousarray(array).view(np.uint8), GL.GL_STATIC_DRAW)
    return buffer


class Attribute:
    def __init__(self, values: Any, format: str = "float32", divisor: int = 0) -> None:
        dtype, component_type = ATTRIBUTE_TYPES[format]
        array = np.array(values).reshape(len(values), -1)
        self.is_normalized = "norm" in format
        if self.is_normalized:
            array = np.rint(array * np.iinfo(dtype).max)
        self.element_count, self.component_count = array.shape
        self.buffer = make_buffer(array.astype(dtype))
        self.component_type = get_gl_enum(component_type)
        self.is_integer = "int" in format
        self.divisor = divisor
        self.component_bytes = np.dtype(dtype).itemsize

    def bind(self, location: int) -> None:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self.buffer)
        column_count = {9: 3, 16: 4}.get(self.component_count, 1)
        stride = self.component_count * self.component_bytes
        for column in range(column_count):
            layout = location + column, self.component_count // column_count, self.component_type
            offset = GL.GLvoidp(column * stride // column_count)
            GL.glEnableVertexAttribArray(location + column)
            GL.glVertexAttribDivisor(location + column, self.divisor)
            if self.is_integer:
                GL.glVertexAttribIPointer(*layout, stride, offset)
            else:
                GL.glVertexAttribPointer(*layout, self.is_normalized, stride, offset)


class Geometry:
    def __init__(self, spec: Spec, directory: Path) -> None:
        check_supported_keys(spec, "grid file attributes indices index_size topology")
        base_attributes: dict[str, np.ndarray] = {}
        indices: Any = None
        if "grid" in spec or "file" in spec:
            base_attributes, indices = (
                make_grid_mesh(*spec["grid"]) if "grid" in spec else load_glb_mesh(directory / spec["file"])
            )
        attribute_specs: Spec = {name: {"values": values} for name, values in base_attributes.items()}
        for name, value in spec.get("attributes", {}).items():
            attribute_specs[name] = attribute_specs.get(name, {}) | (
                value if isinstance(value, dict) else {"values": value}
            )
        self.attributes = {name: Attribute(**fields) for name, fields in attribute_specs.items()}
        self.has_restart_index = "restart" in spec.get("indices", [])
        if "indices" in spec:
            indices = [-1 if index == "restart" else index for index in spec["indices"]]
        if indices is None:
            indices = range(
                next(
                    attribute.element_count for attribute in self.attributes.values() if not attribute.divisor
                )
            )
        self.index_bytes = {"none": 0, 16: 2, 32: 4}[spec.get("index_size", 32)]
        self.index_buffer = make_buffer(np.array(indices).astype(f"<u{self.index_bytes or 4}"))
        self.index_count = np.size(indices)
        self.topology = get_gl_enum(spec.get("topology", "triangles"))


@dataclass
class Texture:
    target: int
    name: int
    format: str
    size: tuple[int, int]


def make_compressed_image(data: bytes) -> Texture:
    """Creates a 2D texture from a block-compressed DDS file with a DX10 header."""
    height, width, _, _, level_count = struct.unpack_from("<5I", data, 12)
    dxgi_format = struct.unpack_from("<I", data, 128)[0] if data[84:88] == b"DX10" else None
    name = next((name for name, properties in BLOCK_FORMATS.items() if properties[0] == dxgi_format), None)
    if not name:
        raise ValueError("the OpenGL renderer supports only BC1 to BC5 DDS files with a DX10 header")
    _, internal_format, block_bytes = BLOCK_FORMATS[name]
    image = Texture(GL.GL_TEXTURE_2D, GL.glGenTextures(1), name, (width, height))
    GL.glBindTexture(image.target, image.name)
    GL.glTexParameteri(image.target, GL.GL_TEXTURE_MAX_LEVEL, level_count - 1)
    offset = 148
    for level in range(level_count):
        level_width, level_height = max(width >> level, 1), max(height >> level, 1)
        level_bytes = (level_width + 3) // 4 * ((level_height + 3) // 4) * block_bytes
        GL.glCompressedTexImage2D(
            image.target,
            level,
            internal_format,
            level_width,
            level_height,
            0,
            data[offset : offset + level_bytes],
        )
        offset += level_bytes
    return image


def read_texels(spec: Spec, directory: Path) -> np.ndarray | None:
    """Returns RGBA texels indexed by slice, row and column, or None if the image has no initial contents."""
    if "texels" in spec:
        rows = [[*texel, *[0, 0, 0, 1][len(texel) :]] for texel in map(np.ravel, spec["texels"])]
        return np.array(rows, np.float32).reshape(-1, spec["height"], spec["width"], 4)
    names = spec.get("files", [spec["file"]] if "file" in spec else [])
    return (
        np.stack([np.asarray(Image.open(directory / name).convert("RGBA")) for name in names])
        if names
        else None
    )


def make_image(spec: Spec, directory: Path) -> Texture:
    if spec.get("file", "").endswith(".dds"):
        return make_compressed_image((directory / spec["file"]).read_bytes())
    shape = spec.get("shape", "array" if "layers" in spec or "files" in spec else "2d")
    texels = read_texels(spec, directory)
    slice_count, height, width = (
        (spec.get("layers", 1), spec["height"], spec["width"]) if texels is None else texels.shape[:3]
    )
    target = GL.GL_TEXTURE_2D_MULTISAMPLE if "samples" in spec else get_gl_enum(TEXTURE_TARGETS[shape])
    image = Texture(target, GL.glGenTextures(1), spec.get("format", "rgba8"), (width, height))
    GL.glBindTexture(target, image.name)
    if "samples" in spec:
        GL.glTexImage2DMultisample(target, spec["samples"], get_gl_format(image.format), width, height, True)
        return image
    max_level_count = max(width, height, slice_count if shape == "3d" else 1).bit_length()
    level_count = spec.get("levels", 1 if texels is None else max_level_count)
    if shape in ("array", "3d"):
        GL.glTexStorage3D(target, level_count, get_gl_format(image.format), width, height, slice_count)
    else:
        GL.glTexStorage2D(target, level_count, get_gl_format(image.format), width, height)
    if texels is not None:
        upload_texels(image, texels)
    if texels is not None and level_count > 1:
        GL.glGenerateMipmap(target)
    return image


def upload_texels(image: Texture, texels: np.ndarray) -> None:
    is_depth = image.format.startswith("d")
    texels = np.ascontiguousarray(texels[..., 0] if is_depth else texels)
    format_and_type = (
        GL.GL_DEPTH_COMPONENT if is_depth else GL.GL_RGBA,
        GL.GL_UNSIGNED_BYTE if texels.dtype == np.uint8 else GL.GL_FLOAT,
    )
    if image.target in (GL.GL_TEXTURE_2D_ARRAY, GL.GL_TEXTURE_3D):
        GL.glTexSubImage3D(image.target, 0, 0, 0, 0, *image.size, len(texels), *format_and_type, texels)
        return
    first_target = (
        GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X if image.target == GL.GL_TEXTURE_CUBE_MAP else image.target
    )
    for face, rows in enumerate(texels):
        GL.glTexSubImage2D(first_target + face, 0, 0, 0, *image.size, *format_and_type, rows)


def make_sampler(spec: Spec, is_shadow: bool) -> int:
    default_filter, mip = FILTERS[spec.get("filter", "trilinear")]
    minify, mip = spec.get("minify", default_filter), spec.get("mip", mip)
    wraps = [get_gl_enum(WRAP_MODES[name]) for name in np.ravel(spec.get("wrap", "repeat"))]
    sampler = GL.glGenSamplers(1)
    for key, enum_value in (
        (GL.GL_TEXTURE_MIN_FILTER, get_gl_enum(minify if mip == "none" else f"{minify}_mipmap_{mip}")),
        (GL.GL_TEXTURE_MAG_FILTER, get_gl_enum(spec.get("magnify", default_filter))),
        (GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE if is_shadow else GL.GL_NONE),
        (GL.GL_TEXTURE_COMPARE_FUNC, COMPARE_FUNCTIONS[spec.get("compare", "less_equal")]),
        *(
            (get_gl_enum("texture_wrap_" + axis), wraps[min(i, len(wraps) - 1)])
            for i, axis in enumerate("str")
        ),
    ):
        GL.glSamplerParameteri(sampler, key, enum_value)
    for key, float_value in (
        (TEXTURE_MAX_ANISOTROPY, spec.get("anisotropy", 1)),
        (GL.GL_TEXTURE_LOD_BIAS, spec.get("lod_bias", 0)),
        (GL.GL_TEXTURE_MIN_LOD, spec.get("min_lod", -1000)),
        (GL.GL_TEXTURE_MAX_LOD, spec.get("max_lod", 1000)),
    ):
        GL.glSamplerParameterf(sampler, key, float_value)
    GL.glSamplerParameterfv(sampler, GL.GL_TEXTURE_BORDER_COLOR, spec.get("border", [0] * 4))
    return sampler


def read_shader_source(text: str, directory: Path) -> str:
    return text if "\n" in text else (directory / text).read_text()


def make_program(spec: Spec, directory: Path) -> int:
    check_supported_keys(spec, "vertex tess_control tess_evaluation geometry fragment compute")
    program = GL.glCreateProgram()
    for stage in spec:
        source = read_shader_source(spec[stage], directory)
        # NVIDIA exposes the float16_t types through a different extension.
        if b"NVIDIA" in GL.glGetString(GL.GL_VENDOR):
            source = source.replace("GL_EXT_shader_explicit_arithmetic_types_float16", "GL_NV_gpu_shader5")
        shader = GL.glCreateShader(get_gl_enum(stage + "_shader"))
        GL.glShaderSource(shader, source)
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            raise ValueError(GL.glGetShaderInfoLog(shader).decode())
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
        raise ValueError(GL.glGetProgramInfoLog(program).decode())
    return program
