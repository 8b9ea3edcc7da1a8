"""Probes of depth writes after a discard, with small triangles and multisampling."""

from itertools import product

from validation.probe_builder import ASSET_DIRECTORY, DEPTH_LESS, NamedScenes, Spec

KNOT_VERTEX_SHADER = """#version 330 core
in vec3 position, normal; in vec2 uv;
uniform float size, radius, turn;
out vec3 facing, world; out vec2 st;
void main() {
    float angle = turn * float(gl_InstanceID), c = cos(angle), s = sin(angle);
    mat3 rotation = mat3(c, 0.0, s, 0.0, 1.0, 0.0, -s, 0.0, c);
    world = rotation * position * size + vec3(c, s, 0.0) * radius * sqrt(float(gl_InstanceID));
    facing = rotation * normal;
    st = uv;
    gl_Position = vec4(world.xy * 3.0, -world.z, 3.0 - world.z);
}
"""
GRID_VERTEX_SHADER = """#version 330 core
in vec3 position; in vec2 uv; out vec2 st;
void main() {
    st = uv;
    gl_Position = vec4(position.xy, 0.5 - 0.2 * float(gl_InstanceID) + 0.05 * position.x, 1.0);
}
"""
DISCARD_STATEMENTS = {
    "early": "",
    "keep": "if (st.x < -5.0) discard;",
    "holes": "if (fract(st.x * 12.0) < 0.3) discard;",
    "drop": "if (st.x > -5.0) discard;",
}


def make_discard_scene(
    target: Spec, mesh: Spec, vertex_shader: str, discard_statement: str, draw_options: Spec
) -> Spec:
    fragment_shader = (
        "#version 330 core\nin vec2 st; out vec4 color;\n"
        f"void main() {{ {discard_statement} color = vec4(st, 0.5, 1.0); }}\n"
    )
    return {
        "target": target,
        "meshes": {"surface": mesh},
        "programs": {"main": {"vertex": vertex_shader, "fragment": fragment_shader}},
        "commands": [
            {"clear": {"color": [0.1, 0.1, 0.2, 1], "depth": 1, "stencil": 0}},
            {"draw": {"program": "main", "mesh": "surface", "depth": DEPTH_LESS} | draw_options},
        ],
    }


def generate_scenes() -> NamedScenes:
    knot = {"file": str(ASSET_DIRECTORY / "knot.glb")}
    knot_options = {"uniforms": {"size": 0.5, "radius": 0.35, "turn": 2.4}}
    for samples, (name, statement) in product((1, 4), DISCARD_STATEMENTS.items()):
        target = {"width": 480, "height": 360, "samples": samples}
        yield (
            f"knot-{samples}x-{name}",
            make_discard_scene(target, knot, KNOT_VERTEX_SHADER, statement, knot_options),
        )
    target = {"width": 256, "height": 256, "samples": 4}
    for grid_size, name in product((16, 64), ("early", "keep", "holes")):
        grid = {"grid": [grid_size, grid_size]}
        yield (
            f"grid{grid_size}-4x-{name}",
            make_discard_scene(target, grid, GRID_VERTEX_SHADER, DISCARD_STATEMENTS[name], {"instances": 2}),
        )
