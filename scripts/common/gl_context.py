"""Creates a headless OpenGL context through EGL.

Import `GL` from this module, which selects the EGL platform before PyOpenGL loads.
"""

import os

os.environ["PYOPENGL_PLATFORM"] = "egl"

from OpenGL import EGL, GL
from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT

EGL_PLATFORM_DEVICE = 0x313F


def create_context() -> None:
    devices, device_count = (EGL.EGLDeviceEXT * 8)(), EGL.EGLint()
    eglQueryDevicesEXT(8, devices, device_count)
    display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE, devices[0], None)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    attributes = (EGL.EGLint * 7)(
        EGL.EGL_CONTEXT_MAJOR_VERSION,
        3,
        EGL.EGL_CONTEXT_MINOR_VERSION,
        3,
        EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL.EGL_NONE,
    )
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, attributes)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    GL.glEnable(GL.GL_FRAMEBUFFER_SRGB)
    GL.glEnable(GL.GL_TEXTURE_CUBE_MAP_SEAMLESS)
