"""Builds the parts that probes of tessellation and geometry shaders share."""

from typing import Any

from validation.probe_builder import Spec, make_fma_statements, make_scene

HEADER = "#version 430 core\nuniform vec4 k, placement; uniform float level;\n"


def declare_vectors(qualifier: str, name: str, count: int, suffix: str = "") -> str:
    return "".join(f"{qualifier} vec4 {name}{i}{suffix};\n" for i in range(count))


def assign_vectors(name: str, count: int, suffix: str = "") -> str:
    return "".join(f" {name}{i}{suffix} = p.xyxy * k + {i}.5;" for i in range(count))


def read_input_vectors(vector_count: int, vertex_count: int) -> str:
    return "".join(
        f" p += 1e-6 * c{i}[{j}].xy * c{i}[{j}].zw;" for i in range(vector_count) for j in range(vertex_count)
    )


def perturb_position(fma_count: int) -> str:
    """Returns statements that make `p` depend on `fma_count` multiply-adds."""
    if fma_count == 0:
        return ""
    return f" vec4 v = vec4(p, p.yx * 0.5); {make_fma_statements(fma_count)} p += 1e-6 * (v.xy + v.zw);"


def write_outputs(vector_count: int) -> str:
    position = "gl_Position = vec4(p * 2.0 - 1.0 + placement.xy, 0.0, 1.0);"
    return f" st = p;{assign_vectors('e', vector_count)} {position}"


def make_stage_scene(
    stages: Spec,
    topology: str,
    grid: tuple[int, int],
    level: float,
    input_vectors: int = 0,
    output_vectors: int = 0,
    target_size: int | None = None,
    **state: Any,
) -> Spec:
    """Returns a draw through `stages`. Without `target_size`, its primitives are outside the view volume."""
    vertex_shader = (
        f"{HEADER}in vec2 uv; out vec2 corner;\n{declare_vectors('out', 'c', input_vectors)}"
        f"void main() {{ vec2 p = uv; corner = p;{assign_vectors('c', input_vectors)} }}\n"
    )
    additions = "".join(f" color += e{i};" for i in range(output_vectors))
    fragment_shader = (
        f"{HEADER}in vec2 st; out vec4 color;\n{declare_vectors('in', 'e', output_vectors)}"
        f"void main() {{ color = vec4(st, 0.25, 0.5);{additions} }}\n"
    )
    spec = make_scene(
        {"vertex": vertex_shader, "fragment": fragment_shader} | stages,
        target_size or 64,
        grid=grid,
        clear=None,
        instances=1,
        uniforms={"level": level, "placement": [0 if target_size else 9, 0, 1, 1]},
        **state,
    )
    spec["meshes"]["surface"]["topology"] = topology
    return spec
