"""Probes of fill rate, with depth, stencil and blending."""

import math
from itertools import product

from validation.probe_builder import (
    ALPHA_BLEND,
    DEPTH_LESS,
    GRADIENT_SHADER,
    NamedScenes,
    Spec,
    make_fma_shader,
    make_program,
    make_scene,
)


def generate_scenes() -> NamedScenes:
    approaching, receding = {"z0": 0.8, "dz": -0.05}, {"z0": 0.1, "dz": 0.05}
    tests: dict[str, Spec] = {
        "none": {},
        "pass": {"depth": DEPTH_LESS},
        "fail": {"depth": DEPTH_LESS, "uniforms": receding},
        "close": {"depth": DEPTH_LESS, "uniforms": approaching | {"dz": -1e-6}},
        "closefail": {"depth": DEPTH_LESS, "uniforms": receding | {"dz": 1e-6}},
        "same": {"depth": {"test": "less_equal"}, "uniforms": {"dz": 0}},
        "always": {"depth": {"test": "always"}},
        "unequal": {"depth": {"test": "not_equal"}},
        "nowrite": {"depth": DEPTH_LESS | {"write": False}},
        "replace": {"stencil": {"test": "always", "ref": 1, "pass": "replace"}},
        "count": {"stencil": {"test": "always", "pass": "incr"}},
        "mask": {"stencil": {"test": "equal", "ref": 0}},
        "masked": {"stencil": {"test": "equal", "ref": 1}},
        "both": {"depth": DEPTH_LESS, "stencil": {"test": "always", "pass": "incr"}},
    }
    colors: dict[str, Spec] = {
        "write": {},
        "off": {"color_write": ""},
        "blend": {"blend": ALPHA_BLEND},
        "rg": {"color_write": "rg"},
        "add": {"blend": {"src": "one", "dst": "one"}},
    }
    for (test, test_state), (color, color_state), samples in product(tests.items(), colors.items(), (1, 4)):
        if color in ("write", "off") or test in ("none", "pass", "nowrite"):
            size = 512 // math.isqrt(samples)
            yield (
                f"{test}-{color}-{samples}x",
                make_scene(size=size, samples=samples, instances=4, **test_state, **color_state),
            )
    for samples, test in product((2, 8), ("none", "pass")):
        yield f"{test}-write-{samples}x", make_scene(size=256, samples=samples, instances=4, **tests[test])
    for size, layers, test in product((32, 64, 128, 256), (1, 16), ("none", "pass")):
        yield f"{test}-{size}-{layers}layers", make_scene(size=size, instances=layers, **tests[test])
    late_z_shaders = {
        "export": f"{GRADIENT_SHADER} gl_FragDepth = gl_FragCoord.z + 0.001 * st.x;",
        "keep": f"if (st.x > k.x + 1.0) discard; {GRADIENT_SHADER}",
        "half": f"if (fract(st.x * 8.0) > 0.5) discard; {GRADIENT_SHADER}",
        "fine": f"if (fract(st.x * 256.0) > 0.5) discard; {GRADIENT_SHADER}",
        "drop": f"if (st.x < k.x + 1.0) discard; {GRADIENT_SHADER}",
        "costlykeep": f"{make_fma_shader(256)} if (v.x > 9.0) discard;",
        "costlydrop": f"if (st.x < k.x + 1.0) discard; {make_fma_shader(256)}",
    }
    for (name, pixel_code), test, color in product(
        late_z_shaders.items(), ("none", "pass", "fail", "nowrite"), ("write", "off")
    ):
        yield (
            f"{name}-{test}-{color}",
            make_scene(make_program(pixel_code), instances=4, **tests[test], **colors[color]),
        )
    for name, test in product(("export", "keep"), ("pass", "fail")):
        yield (
            f"{name}-{test}-4x",
            make_scene(make_program(late_z_shaders[name]), 256, 4, instances=4, **tests[test]),
        )
    for test, grid_size, slope in product(("pass", "fail"), (1, 16, 64, 128), (0, 0.3)):
        shaders = make_program(vertex_code=f"z += {slope:.1f} * (uv.x - 1.0);")
        yield (
            f"{test}-grid{grid_size}-slope{slope}",
            make_scene(shaders, grid=(grid_size, grid_size), instances=4, **tests[test]),
        )
