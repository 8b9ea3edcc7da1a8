"""Renders a scene file (see docs/scenes.md) with an OpenGL driver.

Unsupported features: procedural meshes other than grids, noise textures, models, `repeat`, and animated or
transform uniforms.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

from common.gl_buffers import make_buffer
from common.gl_context import GL
from common.gl_resources import (
    COMPARE_FUNCTIONS,
    Geometry,
    Spec,
    check_supported_keys,
    get_gl_enum,
    get_gl_format,
    make_image,
    make_program,
    make_sampler,
    read_shader_source,
)

GlCall = Callable[[], Any]

SHADOW_SAMPLERS = (GL.GL_SAMPLER_2D_SHADOW, GL.GL_SAMPLER_2D_ARRAY_SHADOW, GL.GL_SAMPLER_CUBE_SHADOW)
IMAGE_KEYS = "file files texels format width height layers shape levels samples"
SAMPLER_KEYS = "filter minify magnify mip wrap border anisotropy lod_bias min_lod max_lod compare"
DRAW_KEYS = """program mesh uniforms textures buffers images first count instances first_instance depth
    stencil blend blend_constant color_write cull front_face viewport scissor depth_range line_width
    point_size alpha_to_coverage sample_shading sample_mask if_visible patch_vertices"""


def make_enable_call(capability: int, is_enabled: object) -> GlCall:
    return partial(GL.glEnable if is_enabled else GL.glDisable, capability)


def make_uniform_call(uniform_type: int, location: int, value: Any) -> GlCall:
    name = GL_TYPE_NAMES[uniform_type]
    components = np.array(value, dtype=np.float64).ravel()
    if "MAT" in name:
        shape = name.split("MAT")[1]
        count = components.size // (int(shape[0]) * int(shape[-1]))
        setter = getattr(GL, f"glUniformMatrix{shape}fv")
        return partial(setter, location, count, False, components.astype(np.float32))
    component_count = int(name[-1]) if "VEC" in name else 1
    suffix, dtype = {"F": ("f", np.float32), "U": ("ui", np.uint32)}.get(name[0], ("i", np.int32))
    values = components.astype(dtype) if suffix == "f" else components.astype(np.int64).astype(dtype)
    return partial(
        getattr(GL, f"glUniform{component_count}{suffix}v"),
        location,
        components.size // component_count,
        values,
    )


GL_TYPE_NAMES = {
    int(getattr(GL, "GL_" + name)): name
    for name in [
        base + vec
        for base in ("FLOAT", "INT", "UNSIGNED_INT", "BOOL")
        for vec in ("", "_VEC2", "_VEC3", "_VEC4")
    ]
    + ["FLOAT_MAT" + dimensions for dimensions in ["2", "3", "4", "2x3", "2x4", "3x2", "3x4", "4x2", "4x3"]]
}


def make_blend_calls(spec: Spec, target: int | None = None) -> list[GlCall]:
    factors = [get_gl_enum(spec.get(key, default)) for key, default in (("src", "one"), ("dst", "zero"))]
    factors += [
        get_gl_enum(spec[key]) if key in spec else factors[i]
        for i, key in enumerate(("src_alpha", "dst_alpha"))
    ]
    names = [spec.get("equation", "add"), spec.get("equation_alpha", spec.get("equation", "add"))]
    equations = [get_gl_enum(name if name in ("min", "max") else "func_" + name) for name in names]
    if target is None:
        return [partial(GL.glBlendFuncSeparate, *factors), partial(GL.glBlendEquationSeparate, *equations)]
    return [
        partial(GL.glEnablei if spec else GL.glDisablei, GL.GL_BLEND, target),
        partial(GL.glBlendFuncSeparatei, target, *factors),
        partial(GL.glBlendEquationSeparatei, target, *equations),
    ]


def make_stencil_calls(face: int, spec: Spec) -> list[GlCall]:
    test = COMPARE_FUNCTIONS[spec.get("test", "always")]
    operations = [get_gl_enum(spec.get(key, "keep")) for key in ("fail", "depth_fail", "pass")]
    return [
        partial(GL.glStencilFuncSeparate, face, test, spec.get("ref", 0), spec.get("read_mask", 255)),
        partial(GL.glStencilOpSeparate, face, *operations),
        partial(GL.glStencilMaskSeparate, face, spec.get("write_mask", 255)),
    ]


def make_state_calls(spec: Spec) -> list[GlCall]:
    depth, blend, stencil = spec.get("depth"), spec.get("blend"), spec.get("stencil")
    cull, scissor, masks = spec.get("cull", "none"), spec.get("scissor"), spec.get("color_write", "rgba")
    calls: list[GlCall] = [
        make_enable_call(GL.GL_DEPTH_TEST, depth),
        make_enable_call(GL.GL_BLEND, isinstance(blend, dict) and blend),
        make_enable_call(GL.GL_STENCIL_TEST, stencil),
        make_enable_call(GL.GL_CULL_FACE, cull != "none"),
        make_enable_call(GL.GL_SCISSOR_TEST, scissor),
        partial(GL.glColorMask, *(isinstance(masks, list) or channel in masks for channel in "rgba")),
    ]
    for target, mask in enumerate(masks if isinstance(masks, list) else []):
        calls.append(partial(GL.glColorMaski, target, *(channel in mask for channel in "rgba")))
    if isinstance(blend, list):
        calls += [
            call
            for target, target_blend in enumerate(blend)
            for call in make_blend_calls(target_blend, target)
        ]
    elif blend:
        calls += make_blend_calls(blend)
    if depth:
        calls.append(partial(GL.glDepthFunc, COMPARE_FUNCTIONS[depth.get("test", "less")]))
        calls.append(partial(GL.glDepthMask, depth.get("write", True)))
    if stencil:
        calls += make_stencil_calls(GL.GL_FRONT, stencil) + make_stencil_calls(
            GL.GL_BACK, stencil | stencil.get("back", {})
        )
    if cull != "none":
        calls.append(partial(GL.glCullFace, get_gl_enum(cull)))
    if scissor:
        calls.append(partial(GL.glScissor, *scissor))
    return calls


def wrap_with_optional_state(
    draw: GlCall, spec: Spec, size: tuple[int, int], capabilities: list[int]
) -> list[GlCall]:
    """Surrounds `draw` with calls that set and restore rarely used state.

    Draws that do not use such state then need no extra calls, which would distort their timing.
    """
    depth = spec.get("depth", {})
    bias = [depth.get("slope_bias", 0), depth.get("bias", 0)]
    state = spec | ({"bias": bias} if any(bias) else {})
    settings: dict[str, tuple[Callable[..., Any], Any]] = {
        "bias": (GL.glPolygonOffset, [0, 0]),
        "blend_constant": (GL.glBlendColor, [0, 0, 0, 0]),
        "depth_range": (GL.glDepthRange, [0, 1]),
        "front_face": (lambda name: GL.glFrontFace(get_gl_enum(name)), "ccw"),
        "line_width": (GL.glLineWidth, 1),
        "point_size": (GL.glPointSize, 1),
        "sample_mask": (partial(GL.glSampleMaski, 0), 255),
        "sample_shading": (GL.glMinSampleShading, 0),
        "viewport": (partial(GL.glViewportIndexedf, 0), [0, 0, *size]),
    }
    capability_by_key = {
        "bias": GL.GL_POLYGON_OFFSET_FILL,
        "sample_mask": GL.GL_SAMPLE_MASK,
        "sample_shading": GL.GL_SAMPLE_SHADING,
        "alpha_to_coverage": GL.GL_SAMPLE_ALPHA_TO_COVERAGE,
    }
    calls = [draw]
    for key, (setter, default) in settings.items():
        if key in state:
            set_call, restore_call = (
                partial(setter, *np.ravel(value).tolist()) for value in (state[key], default)
            )
            calls = [set_call, *calls, restore_call]
    for capability in capabilities + [
        capability_by_key[key] for key in capability_by_key if state.get(key, False) is not False
    ]:
        calls = [make_enable_call(capability, True), *calls, make_enable_call(capability, False)]
    return calls


def get_required_capabilities(source: str) -> list[int]:
    """Returns the capabilities that OpenGL needs enabled to use the outputs of the vertex shader `source`."""
    clip_distance_indices = set(re.findall(r"gl_ClipDistance\[(\d)\] *=", source))
    point_size_capabilities = [GL.GL_PROGRAM_POINT_SIZE] if "gl_PointSize" in source else []
    return point_size_capabilities + [GL.GL_CLIP_DISTANCE0 + int(index) for index in clip_distance_indices]


class Scene:
    """A scene whose resources are uploaded to the driver, and whose frame is a list of prepared GL calls."""

    def __init__(self, path: Path) -> None:
        spec = yaml.load(path.read_text(), yaml.CSafeLoader)
        check_supported_keys(spec, "target anchors meshes images textures buffers programs commands outputs")
        self.has_target = "target" in spec
        target = spec.get("target", {"width": 1, "height": 1})
        check_supported_keys(target, "width height samples")
        directory, programs = path.parent, spec.get("programs", {})
        self.size = self.pass_size = target["width"], target["height"]
        self.framebuffer = self.make_target_framebuffer(target.get("samples", 1))
        self.buffers = {name: make_buffer(entry) for name, entry in spec.get("buffers", {}).items()}
        self.meshes = {name: Geometry(entry, directory) for name, entry in spec.get("meshes", {}).items()}
        self.textures = {
            name: entry | {"wrap": "clamp"} for name, entry in spec.get("images", {}).items()
        } | spec.get("textures", {})
        for texture in self.textures.values():
            check_supported_keys(texture, f"image {IMAGE_KEYS} {SAMPLER_KEYS}")
        self.images = {
            name: make_image(entry, directory)
            for name, entry in self.textures.items()
            if "image" not in entry
        }
        self.samplers = {
            (name, is_shadow): make_sampler(entry, is_shadow)
            for name, entry in self.textures.items()
            for is_shadow in (False, True)
        }
        self.programs = {name: make_program(entry, directory) for name, entry in programs.items()}
        self.capabilities = {
            name: get_required_capabilities(read_shader_source(entry["vertex"], directory))
            for name, entry in programs.items()
            if "vertex" in entry
        }
        self.queries: dict[str, int] = {}
        call_builders: dict[str, Callable[[Any], list[GlCall]]] = {
            "clear": self.make_clear_calls,
            "draw": self.make_draw_calls,
            "dispatch": self.make_dispatch_calls,
            "barrier": lambda _: [partial(GL.glMemoryBarrier, GL.GL_ALL_BARRIER_BITS)],
            "pass": self.make_pass_calls,
            "resolve": self.make_resolve_calls,
            "begin_query": self.make_begin_query_calls,
            "end_query": lambda _: [partial(GL.glEndQuery, GL.GL_SAMPLES_PASSED)],
        }
        self.calls = self.make_pass_calls("target") if self.has_target else []
        for command in spec["commands"]:
            ((command_name, body),) = command.items() if isinstance(command, dict) else [(command, None)]
            check_supported_keys({command_name: body}, " ".join(call_builders))
            self.calls += call_builders[command_name](body)

    def make_target_framebuffer(self, sample_count: int) -> int:
        framebuffer = GL.glGenFramebuffers(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        for attachment, internal_format in (
            (GL.GL_COLOR_ATTACHMENT0, GL.GL_RGBA8),
            (GL.GL_DEPTH_STENCIL_ATTACHMENT, GL.GL_DEPTH24_STENCIL8),
        ):
            buffer = GL.glGenRenderbuffers(1)
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            GL.glRenderbufferStorageMultisample(
                GL.GL_RENDERBUFFER, sample_count if sample_count > 1 else 0, internal_format, *self.size
            )
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
        return framebuffer

    def make_image_framebuffer(self, views: list[Any]) -> tuple[int, tuple[int, int]]:
        """Creates a framebuffer with the image views `views` attached, and returns it with its size."""
        framebuffer = GL.glGenFramebuffers(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        color_attachments: list[int] = []
        for view in views:
            view = view if isinstance(view, dict) else {"image": view}
            image, level, layer = self.images[view["image"]], view.get("level", 0), view.get("layer", 0)
            if image.format.startswith("d"):
                attachment = get_gl_enum(
                    "depth_stencil_attachment" if image.format == "d24s8" else "depth_attachment"
                )
            else:
                color_attachments.append(attachment := GL.GL_COLOR_ATTACHMENT0 + len(color_attachments))
            if image.target in (GL.GL_TEXTURE_2D_ARRAY, GL.GL_TEXTURE_3D):
                GL.glFramebufferTextureLayer(GL.GL_FRAMEBUFFER, attachment, image.name, level, layer)
            else:
                is_cube = image.target == GL.GL_TEXTURE_CUBE_MAP
                texture_target = GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer if is_cube else image.target
                GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, texture_target, image.name, level)
        GL.glDrawBuffers(color_attachments or [GL.GL_NONE])
        return framebuffer, (max(image.size[0] >> level, 1), max(image.size[1] >> level, 1))

    def make_pass_calls(self, spec: Any) -> list[GlCall]:
        if spec == "target":
            self.pass_framebuffer, self.pass_size = self.framebuffer, self.size
        else:
            colors = spec.get("color", [])
            views = (colors if isinstance(colors, list) else [colors]) + (
                [spec["depth"]] if "depth" in spec else []
            )
            self.pass_framebuffer, self.pass_size = self.make_image_framebuffer(views)
        return [
            partial(GL.glBindFramebuffer, GL.GL_FRAMEBUFFER, self.pass_framebuffer),
            partial(GL.glViewport, 0, 0, *self.pass_size),
        ]

    def make_resolve_calls(self, spec: Spec) -> list[GlCall]:
        (source, size), (destination, _) = (
            self.make_image_framebuffer([spec[key]]) for key in ("from", "to")
        )
        return [
            make_enable_call(GL.GL_SCISSOR_TEST, False),
            partial(GL.glBindFramebuffer, GL.GL_READ_FRAMEBUFFER, source),
            partial(GL.glBindFramebuffer, GL.GL_DRAW_FRAMEBUFFER, destination),
            partial(GL.glBlitFramebuffer, 0, 0, *size, 0, 0, *size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST),
            partial(GL.glBindFramebuffer, GL.GL_FRAMEBUFFER, self.pass_framebuffer),
        ]

    def make_begin_query_calls(self, name: str) -> list[GlCall]:
        (self.queries[name],) = GL.glGenQueries(1)
        return [partial(GL.glBeginQuery, GL.GL_SAMPLES_PASSED, self.queries[name])]

    def make_clear_calls(self, spec: Spec) -> list[GlCall]:
        check_supported_keys(spec, "color depth stencil attachment scissor")
        calls: list[GlCall] = [
            make_enable_call(GL.GL_SCISSOR_TEST, "scissor" in spec),
            partial(GL.glColorMask, 1, 1, 1, 1),
            partial(GL.glDepthMask, 1),
            partial(GL.glStencilMask, 255),
        ]
        if "scissor" in spec:
            calls.append(partial(GL.glScissor, *spec["scissor"]))
        aspects = set(spec) & {"color", "depth", "stencil"}
        if "attachment" in spec:
            calls.append(partial(GL.glClearBufferfv, GL.GL_COLOR, spec["attachment"], spec["color"]))
            aspects.remove("color")
        return calls + [
            partial(GL.glClearColor, *spec.get("color", [0] * 4)),
            partial(GL.glClearDepth, spec.get("depth", 1)),
            partial(GL.glClearStencil, spec.get("stencil", 0)),
            partial(GL.glClear, sum(get_gl_enum(aspect + "_buffer_bit") for aspect in aspects)),
        ]

    def make_vertex_array_call(self, spec: Spec) -> GlCall:
        program, mesh = self.programs[spec["program"]], self.meshes[spec["mesh"]]
        vertex_array = GL.glGenVertexArrays(1)
        GL.glBindVertexArray(vertex_array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, mesh.index_buffer)
        for name, attribute in mesh.attributes.items():
            if (location := GL.glGetAttribLocation(program, name)) >= 0:
                attribute.bind(location)
        return partial(GL.glBindVertexArray, vertex_array)

    def make_binding_calls(self, spec: Spec) -> list[GlCall]:
        program = self.programs[spec["program"]]
        calls: list[GlCall] = [partial(GL.glUseProgram, program)]
        for binding, (name, buffer) in enumerate(spec.get("buffers", {}).items()):
            block_index = GL.glGetProgramResourceIndex(program, GL.GL_SHADER_STORAGE_BLOCK, name)
            GL.glShaderStorageBlockBinding(program, block_index, binding)
            calls.append(
                partial(GL.glBindBufferBase, GL.GL_SHADER_STORAGE_BUFFER, binding, self.buffers[buffer])
            )
        for unit, (name, image_name) in enumerate(spec.get("images", {}).items()):
            image = self.images[image_name]
            GL.glProgramUniform1i(program, GL.glGetUniformLocation(program, name), unit)
            access = GL.GL_READ_WRITE, get_gl_format(image.format)
            calls.append(partial(GL.glBindImageTexture, unit, image.name, 0, True, 0, *access))
        textures = spec.get("textures", {})
        for index in range(GL.glGetProgramiv(program, GL.GL_ACTIVE_UNIFORMS)):
            raw_name, _, uniform_type = GL.glGetActiveUniform(program, index)
            name = bytes(raw_name).decode().rstrip("\0").removesuffix("[0]")
            location = GL.glGetUniformLocation(program, name)
            if name in spec.get("uniforms", {}):
                calls.append(make_uniform_call(int(uniform_type), location, spec["uniforms"][name]))
            elif name in textures:
                unit, texture = list(textures).index(name), textures[name]
                image = self.images[self.textures[texture].get("image", texture)]
                calls += [
                    partial(GL.glActiveTexture, GL.GL_TEXTURE0 + unit),
                    partial(GL.glBindTexture, image.target, image.name),
                    partial(GL.glBindSampler, unit, self.samplers[texture, uniform_type in SHADOW_SAMPLERS]),
                    partial(GL.glUniform1i, location, unit),
                ]
        return calls

    def make_dispatch_calls(self, spec: Spec) -> list[GlCall]:
        check_supported_keys(spec, "program groups uniforms textures buffers images")
        return [*self.make_binding_calls(spec), partial(GL.glDispatchCompute, *[*spec["groups"], 1, 1][:3])]

    def make_draw_calls(self, spec: Spec) -> list[GlCall]:
        check_supported_keys(spec, DRAW_KEYS)
        mesh, first = self.meshes[spec["mesh"]], spec.get("first", 0)
        count = spec.get("count", mesh.index_count - first)
        instances = spec.get("instances", 1), spec.get("first_instance", 0)
        draw = partial(GL.glDrawArraysInstancedBaseInstance, mesh.topology, first, count, *instances)
        if mesh.index_bytes:
            index_type = GL.GL_UNSIGNED_INT if mesh.index_bytes == 4 else GL.GL_UNSIGNED_SHORT
            offset = GL.GLvoidp(first * mesh.index_bytes)
            draw = partial(
                GL.glDrawElementsInstancedBaseInstance, mesh.topology, count, index_type, offset, *instances
            )
        restart = [GL.GL_PRIMITIVE_RESTART_FIXED_INDEX] if mesh.has_restart_index else []
        calls = wrap_with_optional_state(
            draw, spec, self.pass_size, self.capabilities[spec["program"]] + restart
        )
        if "patch_vertices" in spec:
            calls = [partial(GL.glPatchParameteri, GL.GL_PATCH_VERTICES, spec["patch_vertices"]), *calls]
        if "if_visible" in spec:
            condition = partial(
                GL.glBeginConditionalRender, self.queries[spec["if_visible"]], GL.GL_QUERY_WAIT
            )
            calls = [condition, *calls, GL.glEndConditionalRender]
        return [
            *self.make_binding_calls(spec),
            self.make_vertex_array_call(spec),
            *make_state_calls(spec),
            *calls,
        ]

    def render(self, frame_count: int = 1) -> None:
        for call in self.calls * frame_count:
            call()

    def read_image(self) -> Image.Image:
        resolved = self.make_target_framebuffer(1)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glColorMask(1, 1, 1, 1)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.framebuffer)
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, resolved)
        pixels = GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
        return Image.frombytes("RGBA", self.size, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
