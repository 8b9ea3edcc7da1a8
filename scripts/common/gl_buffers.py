"""Creates the storage buffers of a scene file (see docs/scenes.md) in an OpenGL context."""

import numpy as np

from common.gl_context import GL
from common.gl_resources import Spec, check_supported_keys


def generate_random_words(count: int, seed: int) -> np.ndarray:
    words: np.ndarray = np.arange(count, dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 & 0xFFFFFFFF)
    words = (words ^ words >> 16) * np.uint32(0x7FEB352D)
    words = (words ^ words >> 15) * np.uint32(0x846CA68B)
    return words ^ words >> 16


def generate_contents(spec: Spec) -> np.ndarray:
    check_supported_keys(spec, "type count fill seed")
    count, element_type, fill = spec["count"], spec["type"], spec.get("fill", "zero")
    if fill == "zero":
        return np.zeros(count, element_type)
    if fill == "index":
        return np.arange(count).astype(element_type)
    words = generate_random_words(count, spec.get("seed", 0))
    return np.ldexp((words >> 8).astype(np.float32), -24) if element_type == "float32" else words


def make_buffer(spec: Spec) -> int:
    buffer = GL.glGenBuffers(1)
    GL.glBindBuffer(GL.GL_SHADER_STORAGE_BUFFER, buffer)
    GL.glBufferData(GL.GL_SHADER_STORAGE_BUFFER, generate_contents(spec), GL.GL_STATIC_DRAW)
    return buffer
