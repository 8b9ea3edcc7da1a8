"""Probes of arithmetic in pixel shaders."""

from itertools import product

from validation.probe_builder import (
    CONSTANT_SHADER,
    INITIALIZE_V,
    NamedScenes,
    make_fma_shader,
    make_fma_statements,
    make_program,
    make_scene,
    repeat_statement,
)


def generate_scenes() -> NamedScenes:
    for count in (0, 32, 64, 96, 128, 256, 512, 1024, 4096):
        yield f"fma{count}", make_scene(make_program(make_fma_shader(count)), 256, instances=4)
    statements = {
        "three": "v = v * v.yzwx + v.zwxy;",
        "mul": "v = v * v.yzwx;",
        "add": "v = v + v.yzwx;",
        "minmax": "v = max(min(v, v.yzwx + k.y), k.w);",
        "clamp": "v = clamp(v * k.x + k.y, 0.0, 1.0);",
        "mix": "v = mix(v, v.yzwx, k.x);",
        "floor": "v = floor(v.yzwx) + v * k.y;",
        "fract": "v = fract(v * k.x);",
        "step": "v = step(v.yzwx, v) * k.y + v;",
        "select": "v = mix(v * k.x, v.yzwx, lessThan(v, k.zzzz));",
        "smooth": "v = smoothstep(0.0, 1.0, v * k.x);",
        "rcp": "v = 1.0 / (v + k.x);",
        "divide": "v = v.yzwx / (v + k.x);",
        "rsqrt": "v = inversesqrt(v + k.x);",
        "sqrt": "v = sqrt(v + k.x);",
        "sin": "v = sin(v + k.x);",
        "exp": "v = exp(-v);",
        "log": "v = log2(v + 2.0);",
        "pow": "v = pow(v + k.y, k);",
        "normalize": "v = normalize(v + k);",
        "dot": "v = vec4(dot(v, k), v.xyz);",
        "sfufma": f"v = exp2(-v); {make_fma_statements(32)}",
        "derivative": "v = dFdx(v) + v.yzwx;",
        "convert": "v = vec4(ivec4(v * 9.0)) * k.y + v;",
        "intadd": "u = (u + u.yzwx) ^ u.zwxy;",
        "intmul": "u = u * u.yzwx + uint(n);",
        "shift": "u = u ^ (u.yzwx >> 3u);",
        "hash": "u = u * 1664525u + 1013904223u; u ^= u >> 16u;",
        "intfma": "u = u ^ (u.yzwx >> 3u); v = v * k.x + k.y; v = v * k.x + k.y;",
        "intdiv": "u.x = u.y / (u.x | 1u) + uint(n); u = u.yzwx;",
    }
    for name, statement in statements.items():
        integer_conversions = "uvec4 u = floatBitsToUint(v);", "v += uintBitsToFloat(u >> 2u);"
        prologue, epilogue = integer_conversions if "u = " in statement else ("", "")
        pixel_code = f"{INITIALIZE_V} {prologue} {repeat_statement(statement, 32)} {epilogue} color = v;"
        yield name, make_scene(make_program(pixel_code), 256, instances=4, uniforms={"n": 3})
    chain = f"float x = st.x; {repeat_statement('x = x * k.x + k.y;', 256)} color = vec4(x);"
    yield "chain", make_scene(make_program(chain), 256, instances=4)
    fp16_statements = {
        "fma": "h = h * g.x + g.y;",
        "three": "h = h * h.yzwx + g;",
        "scalar": "h.x = h.x * g.x + g.y;",
    }
    for (name, statement), repeat_count in product(fp16_statements.items(), (32, 128)):
        pixel_code = (
            f"{INITIALIZE_V} f16vec4 h = f16vec4(v), g = f16vec4(k); "
            f"{repeat_statement(statement, repeat_count)} color = vec4(h);"
        )
        yield f"half-{name}{repeat_count}", make_scene(make_program(pixel_code), 256, instances=4)
    for loop_fma_count, iteration_count in ((4, 64), (16, 16), (16, 64), (64, 8), (256, 2)):
        loop_body = make_fma_statements(loop_fma_count)
        pixel_code = f"{INITIALIZE_V} for (int i = 0; i < n; ++i) {{ {loop_body} }} color = v;"
        yield (
            f"loop{loop_fma_count}x{iteration_count}",
            make_scene(make_program(pixel_code), 256, instances=4, uniforms={"n": iteration_count}),
        )
    mandelbrot_shader = (
        "vec2 c = st * vec2(2.8, 2.4) - vec2(2.1, 1.2), z = c; int i = 0; while (i < n && dot(z, z) < 4.0) {"
        "z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c; ++i; }"
        " color = vec4(sqrt(float(i) / float(n)));"
    )
    for iteration_count in (16, 32, 128, 256):
        yield (
            f"escape{iteration_count}",
            make_scene(make_program(mandelbrot_shader), 256, uniforms={"n": iteration_count}),
        )
    for branch_fma_count, cell in product(
        (8, 32, 128), ((1, 1), (2, 2), (2, 16), (8, 8), (16, 2), (32, 32), (4096, 4096))
    ):
        pixel_code = (
            f"{INITIALIZE_V} ivec2 c = ivec2(gl_FragCoord.xy) / cell; "
            f"if (((c.x + c.y) & 1) == 0) {{ {make_fma_statements(branch_fma_count)} }}"
            f"else {{ {repeat_statement('v = k.w + v.yzwx * k.z;', branch_fma_count // 4)} }} color = v;"
        )
        yield (
            f"branch{branch_fma_count}-{cell[0]}x{cell[1]}",
            make_scene(make_program(pixel_code), 256, instances=4, uniforms={"cell": list(cell)}),
        )
    for count, qualifier in product((4, 8, 12, 16, 28, 56), ("", "flat", "noperspective")):
        yield (
            f"varyings{count}{qualifier}",
            make_scene(make_program(CONSTANT_SHADER, "", count, qualifier), 256, instances=4),
        )
    yield "varyings16-fma128", make_scene(make_program(make_fma_shader(128), varyings=16), 256, instances=4)
    exponentials = f"{INITIALIZE_V} {repeat_statement('v = exp2(-v);', 4)} color = v;"
    yield "varyings16-sfu16", make_scene(make_program(exponentials, varyings=16), 256, instances=4)
