"""Probes of tessellation domains, levels, patch sizes and shader costs."""

from itertools import product

from validation.probe_builder import NamedScenes, Spec
from validation.stage_probe_builder import (
    HEADER,
    assign_vectors,
    declare_vectors,
    make_stage_scene,
    perturb_position,
    read_input_vectors,
    write_outputs,
)


def make_patch_scene(
    level: float,
    layout: str = "quads",
    patch_vertices: int = 3,
    control_vectors: int = 0,
    output_vectors: int = 0,
    control_fmas: int = 0,
    evaluation_fmas: int = 0,
    target_size: int | None = None,
) -> Spec:
    control_shader = (
        f"{HEADER}layout(vertices = {patch_vertices}) out; in vec2 corner[]; out vec2 control[];\n"
        f"{declare_vectors('out', 'c', control_vectors, '[]')}"
        f"void main() {{ vec2 p = corner[gl_InvocationID];{perturb_position(control_fmas)}"
        f" control[gl_InvocationID] = p;{assign_vectors('c', control_vectors, '[gl_InvocationID]')}"
        " gl_TessLevelOuter = float[4](level, level, level, level);"
        " gl_TessLevelInner = float[2](level, level); }\n"
    )
    evaluation_shader = (
        f"{HEADER}layout({layout}) in; in vec2 control[]; out vec2 st;\n"
        f"{declare_vectors('in', 'c', control_vectors, '[]')}{declare_vectors('out', 'e', output_vectors)}"
        f"void main() {{ vec2 t = gl_TessCoord.xy * {1.0 if 'triangles' in layout else 0.7};"
        " vec2 p = control[2] + t.x * (control[0] - control[2]) + t.y * (control[1] - control[2]);"
        + "".join(f" p += 1e-6 * control[{i}];" for i in range(3, patch_vertices))
        + f"{read_input_vectors(control_vectors, patch_vertices)}{perturb_position(evaluation_fmas)}"
        f"{write_outputs(output_vectors)} }}\n"
    )
    side = max(1, min(32, round(80 / max(level, 1))))
    return make_stage_scene(
        {"tess_control": control_shader, "tess_evaluation": evaluation_shader},
        "patches",
        (side, side),
        level,
        output_vectors=output_vectors,
        target_size=target_size,
        patch_vertices=patch_vertices,
    )


def generate_scenes() -> NamedScenes:
    yield "discarded", make_patch_scene(0)
    for domain, level in product(("quads", "triangles"), (1, 2, 3, 4, 6, 8, 16, 64)):
        yield f"{domain}{level}", make_patch_scene(level, domain)
    for domain, level in product(("quads", "triangles"), (4, 9, 32)):
        yield f"{domain}{level}-drawn", make_patch_scene(level, domain, target_size=256)
        yield f"{domain}{level}-fma1024", make_patch_scene(level, domain, evaluation_fmas=1024)
    for spacing in ("odd", "even"):
        yield f"{spacing}7.5", make_patch_scene(7.5, f"quads, fractional_{spacing}_spacing")
    yield "isolines32", make_patch_scene(32, "isolines")
    yield "points16", make_patch_scene(16, "quads, point_mode")
    for level in (2, 8):
        yield f"quads{level}-vertices16", make_patch_scene(level, patch_vertices=16)
        yield f"quads{level}-control16", make_patch_scene(level, control_vectors=4)
        yield f"quads{level}-control-fma1024", make_patch_scene(level, control_fmas=1024)
    yield "quads8-outputs16-drawn", make_patch_scene(8, output_vectors=4, target_size=256)
