"""Probes of geometry shader amplification, vertex sizes and instancing."""

from itertools import product

from validation.probe_builder import NamedScenes, Spec
from validation.stage_probe_builder import (
    HEADER,
    declare_vectors,
    make_stage_scene,
    perturb_position,
    read_input_vectors,
    write_outputs,
)

VERTEX_COUNTS = {"points": 1, "lines": 2, "triangles": 3}


def make_emitting_scene(
    emitted_count: int,
    topology: str = "triangles",
    declared_count: int | None = None,
    invocation_count: int = 1,
    input_vectors: int = 0,
    output_vectors: int = 0,
    fma_count: int = 0,
    target_size: int | None = None,
) -> Spec:
    """Returns a scene that repeats each triangle, or expands each point or line to a strip."""
    input_count = VERTEX_COUNTS[topology]
    body = ""
    for i in range(emitted_count):
        offset = f"{i // 3 * 0.0005}" if input_count == 3 else f"vec2({i % 2}, {i // 2}) * level"
        body += f" p = corner[{i % input_count}] + shift + {offset};{write_outputs(output_vectors)}"
        body += " EmitVertex();" + " EndPrimitive();" * (i % input_count == 2)
    geometry_shader = (
        f"{HEADER}layout({topology}, invocations = {invocation_count}) in;\n"
        f"layout(triangle_strip, max_vertices = {declared_count or emitted_count}) out;\n"
        f"in vec2 corner[]; out vec2 st;\n{declare_vectors('in', 'c', input_vectors, '[]')}"
        f"{declare_vectors('out', 'e', output_vectors)}void main() {{ vec2 p = corner[0];"
        f"{read_input_vectors(input_vectors, input_count)}{perturb_position(fma_count)}"
        f" vec2 shift = p - corner[0];{body} }}\n"
    )
    side = 32 if emitted_count <= 12 else 16
    return make_stage_scene(
        {"geometry": geometry_shader},
        topology,
        (side, side),
        1 / 64,
        input_vectors,
        output_vectors,
        target_size,
    )


def generate_scenes() -> NamedScenes:
    for count in (3, 6, 9, 12, 24, 48):
        yield f"emit{count}", make_emitting_scene(count)
    for count in (3, 12):
        yield f"emit{count}-drawn", make_emitting_scene(count, target_size=128)
        yield f"emit{count}-fma2048", make_emitting_scene(count, fma_count=2048)
    for count, vector_count in product((3, 12), (1, 3, 7)):
        yield (
            f"emit{count}-outputs{4 * vector_count}",
            make_emitting_scene(count, output_vectors=vector_count),
        )
    for vector_count in (2, 6):
        yield f"inputs{4 * vector_count}", make_emitting_scene(3, input_vectors=vector_count)
    for count in (24, 128):
        yield f"declared{count}", make_emitting_scene(3, declared_count=count)
    for count in (2, 8):
        yield f"invocations{count}", make_emitting_scene(3, invocation_count=count)
    for topology in ("points", "lines"):
        yield f"{topology}-to-quads", make_emitting_scene(4, topology)
        yield f"{topology}-to-quads-drawn", make_emitting_scene(4, topology, target_size=256)
