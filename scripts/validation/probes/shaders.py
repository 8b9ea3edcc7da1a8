"""Probes of the compiler: single operations, short branches, loops, and typical procedural shaders."""

from validation.probe_builder import (
    INITIALIZE_V,
    NamedScenes,
    Spec,
    make_fma_statements,
    make_program,
    make_scene,
    repeat_statement,
)

FLOAT_STATEMENTS = {
    "if-add": "if (v.x > v.y) v.z += k.y; if (v.z > v.w) v.x *= k.x; v = v.yzwx;",
    "boolean-to-float": "v = vec4(lessThan(v, v.yzwx)) * k.y + v;",
    "floor-exp": "v = floor(v) + exp2(-v.yzwx);",
    "fwidth": "v = fwidth(v) + v.yzwx;",
    "smoothstep": "v = smoothstep(k.y, k.x, v);",
    "atan": "v.x = atan(v.y, v.x); v = v.yzwx;",
}
INTEGER_STATEMENTS = {
    "add3": "u = (u + u.yzwx + u.zwxy) ^ u;",
    "logic3": "u = u ^ u.yzwx ^ (u.zwxy & u);",
    "shift-add": "u = ((u << 3) + u.yzwx) ^ u;",
    "right-shift-add": "u = (u >> 3) + u.yzwx;",
    "xorshift": "u ^= u << 13; u ^= u >> 17; u ^= u << 5;",
    "bit-field": "u = bitfieldExtract(u, 5, 9) * u.yzwx + u;",
    "modulo-constant": "u = u % 289u + u.yzwx;",
    "signed-division": "u.x = uint(int(u.y) / (int(u.x) | 1)) + 77u; u = u.yzwx;",
}
FUNCTIONS = """
float hash2(vec2 p) { return fract(sin(dot(p, vec2(127.1, 311.7))) * 43758.5453); }
float hash3(vec3 p) { p = fract(p * 0.1031); p += dot(p, p.zyx + 31.32); return fract((p.x + p.y) * p.z); }
uint pcg(uint x) {
    uint s = x * 747796405u + 2891336453u, w = ((s >> ((s >> 28u) + 4u)) ^ s) * 277803737u;
    return (w >> 22u) ^ w;
}
float noise(vec2 p) {
    vec2 i = floor(p), f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
    return mix(mix(hash2(i), hash2(i + vec2(1, 0)), f.x),
               mix(hash2(i + vec2(0, 1)), hash2(i + 1.0), f.x), f.y);
}
float box(vec3 p, vec3 b) {
    vec3 q = abs(p) - b;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}
float smooth_min(float a, float b, float r) {
    float h = clamp(0.5 + 0.5 * (b - a) / r, 0.0, 1.0);
    return mix(b, a, h) - r * h * (1.0 - h);
}
float get_distance(vec3 p) {
    vec3 q = p;
    q.xz = mod(q.xz, 3.0) - 1.5;
    return min(p.y + 1.0, smooth_min(length(q) - 0.7, box(q, vec3(0.5, 0.9, 0.3)), 0.2));
}
vec3 shade(vec3 N, vec3 V, vec3 L, vec3 c, float r) {
    vec3 H = normalize(V + L);
    float nl = max(dot(N, L), 0.0), nv = max(dot(N, V), 0.001), nh = max(dot(N, H), 0.0);
    float a = r * r * r * r, d = nh * nh * (a - 1.0) + 1.0, g = (r + 1.0) * (r + 1.0) / 8.0;
    vec3 F = 0.04 + 0.96 * vec3(pow(1.0 - max(dot(H, V), 0.0), 5.0));
    return ((1.0 - F) * c / 3.14159 + F * a / (3.14159 * d * d) * nl / (nl * (1.0 - g) + g) * nv
            / (nv * (1.0 - g) + g) / (4.0 * nl * nv + 0.001)) * nl;
}
"""
NOISE_SHADER = """
vec2 p = st * 8.0; float s = 0.0, a = 0.5;
for (int i = 0; i < 6; ++i) { s += a * noise(p); p = mat2(1.6, 1.2, -1.2, 1.6) * p; a *= 0.5; }
color = vec4(s);"""
VORONOI_SHADER = """
vec2 p = st * 8.0, c = floor(p); float b = 9.0, id = 0.0;
for (int y = -1; y <= 1; ++y) for (int x = -1; x <= 1; ++x) {
    vec2 g = c + vec2(x, y); float h = hash3(g.xyx);
    vec2 r = g + vec2(h, fract(h * 7.0)) - p; float d = dot(r, r);
    if (d < b) { b = d; id = h; }
}
color = vec4(b, id, 0, 1);"""
RAY_MARCH_SHADER = """
vec3 o = vec3(0, 0.5, 0), d = normalize(vec3(st * 2.0 - 1.0, 1.5)); float t = 0.0;
for (int i = 0; i < 48; ++i) { float s = get_distance(o + d * t); if (s < 0.002 || t > 20.0) break; t += s; }
color = vec4(t * 0.05);"""
LIGHTING_SHADER = """
vec3 p = vec3(st, 0), N = normalize(vec3(st - 0.5, 1)), V = normalize(k.xyz - p), s = vec3(0);
for (int i = 0; i < n; ++i) {
    vec3 l = vec3(float(i) * k.x, k.yz) - p;
    s += shade(N, V, normalize(l), k.xyz, st.x) / dot(l, l);
}
color = vec4(pow(s / (s + 1.0), vec3(0.4545)), 1);"""
HASH_SHADER = """
uint x = uint(gl_FragCoord.x) + uint(gl_FragCoord.y) * 256u; float s = 0.0;
for (int i = 0; i < n; ++i) { x = pcg(x + uint(i)); s += float(x >> 8) / 16777216.0; }
color = vec4(s / 16.0);"""


def make_shader_scene(pixel_code: str, n: int = 3, instance_count: int = 2) -> Spec:
    """Returns a scene whose pixel shader can call `FUNCTIONS`, and read `n` as a uniform."""
    program = {
        stage: text.replace("#version 330", "#version 430")
        for stage, text in make_program(pixel_code).items()
    }
    program["fragment"] = program["fragment"].replace("void main", f"{FUNCTIONS}void main")
    return make_scene(program, 256, instances=instance_count, uniforms={"n": n})


def make_arm(instruction_count: int, factor: str) -> str:
    return " ".join(
        f"v.{'xyzw'[i % 4]} = v.{'xyzw'[i % 4]} * {factor} + v.{'yzwx'[i % 4]};"
        for i in range(instruction_count)
    )


def generate_scenes() -> NamedScenes:
    for name, statement in FLOAT_STATEMENTS.items():
        yield name, make_shader_scene(f"{INITIALIZE_V} {repeat_statement(statement, 32)} color = v;")
    for name, statement in INTEGER_STATEMENTS.items():
        body = (
            f"uvec4 u = floatBitsToUint(v); {repeat_statement(statement, 32)} v += uintBitsToFloat(u >> 2u);"
        )
        yield name, make_shader_scene(f"{INITIALIZE_V} {body} color = v;")
    for size in (4, 8, 12):
        branch = f"if (v.x < -1.0) {{ {make_arm(size, 'k.x')} }}"
        for name, statement in (
            (f"if{size}", f"{branch} v = v.yzwx * k.x;"),
            (f"else{size}", f"{branch} else {{ {make_arm(size, 'k.y')} }} v = v.yzwx;"),
        ):
            yield name, make_shader_scene(f"{INITIALIZE_V} {repeat_statement(statement, 16)} color = v;")
    for fma_count, trip_count in ((4, 100), (32, 16), (32, 24)):
        loop = f"for (int i = 0; i < {trip_count}; ++i) {{ {make_fma_statements(fma_count)} }}"
        yield (
            f"constant-loop{fma_count}x{trip_count}",
            make_shader_scene(f"{INITIALIZE_V} {loop} color = v;", instance_count=1),
        )
    for fma_count, trip_count in ((8, 32), (20, 16)):
        loop = f"for (int i = 0; i < n; ++i) {{ {make_fma_statements(fma_count)} }}"
        yield (
            f"loop{fma_count}x{trip_count}",
            make_shader_scene(f"{INITIALIZE_V} {loop} color = v;", trip_count),
        )
    yield "noise", make_shader_scene(NOISE_SHADER)
    yield "voronoi", make_shader_scene(VORONOI_SHADER)
    yield "ray-march", make_shader_scene(RAY_MARCH_SHADER, instance_count=1)
    yield "lighting", make_shader_scene(LIGHTING_SHADER, 8)
    yield "hash", make_shader_scene(HASH_SHADER, 24)
