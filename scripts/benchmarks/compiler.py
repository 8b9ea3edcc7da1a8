"""Measure the time of `trilife compile` on seeded random shaders of 2,000 lines, and on a one-line shader.

Each time is the user and system time of the process, including start-up and printing the listing. With
--scaling, each kind of shader is compiled at two lengths instead, to measure how the time grows.
"""

import argparse
import math
import random
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.resource_usage import measure_cpu_seconds
from benchmarks.runner import ROOT

MAX_SECONDS = 1.0
# Maximum exponent of compile time as a power of length. Cache misses put a linear algorithm above 1.
MAX_EXPONENT = 1.3
LENGTH_RATIO = 4
SHADER_PROLOGUE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
in vec4 v;
out vec4 color;
uniform int iteration_count;
uniform mat4 m;
uniform sampler2D map;
void main() {
"""

# Each template is one line that updates the variable `a` from `b` and `c`.
ARITHMETIC_LINES = [
    "{a} = {a} * {b}.yzwx + {c};",
    "{a} = mix({a}, {b}, {c}.x);",
    "{a} += max({b}, {c}.wzyx);",
]
LIGHTING_LINES = [
    "{a} += m * {b};",
    "{a} *= pow(abs({b}), {c});",
    "{a}.xyz += normalize(cross({b}.xyz, {c}.xyz));",
]
TEXTURE_LINES = ["{a} += texture(map, {b}.xy);"]
CONTROL_FLOW_LINES = [
    "if ({b}.x < {c}.y) {a} += {b};",
    "if ({b}.z > 0.5) {a} += textureLod(map, {c}.xy, 0); else {a} *= sin({b});",
    "for (int i = 0; i < iteration_count; ++i) {{ {a} += {b} * {c}; if ({a}.x > 9) break; }}",
]


def generate_shader(line_count: int, glsl_type: str, variable_count: int, statements: list[str]) -> str:
    """Returns a shader in which every statement affects the output color, so none is dead code."""
    rng = random.Random(1)
    names = [f"x{i}" for i in range(variable_count)]
    declarations = [f"{glsl_type} {name} = {glsl_type}(v + {i});" for i, name in enumerate(names)]
    epilogue = [f"color += vec4({name});" for name in names] + ["}"]
    body = []
    for _ in range(line_count - SHADER_PROLOGUE.count("\n") - len(declarations) - len(epilogue)):
        a, b, c = rng.sample(names, 3)
        body.append(rng.choice(statements).format(a=a, b=b, c=c))
    return SHADER_PROLOGUE + "\n".join(declarations + body + epilogue) + "\n"


SHADERS: dict[str, Callable[[int], str]] = {
    "one line": lambda _: "#version 330\nout vec4 color; void main() { color = vec4(1); }\n",
    "arithmetic and textures": lambda line_count: generate_shader(
        line_count, "vec4", 16, ARITHMETIC_LINES + LIGHTING_LINES + TEXTURE_LINES
    ),
    "branches and loops": lambda line_count: generate_shader(
        line_count, "vec4", 16, ARITHMETIC_LINES + CONTROL_FLOW_LINES
    ),
    "fp16": lambda line_count: generate_shader(line_count, "f16vec4", 16, ARITHMETIC_LINES),
    "spills": lambda line_count: generate_shader(
        line_count, "vec4", 100, ARITHMETIC_LINES + LIGHTING_LINES + TEXTURE_LINES + CONTROL_FLOW_LINES
    ),
}

# Maps each kind of shader to its repeated statement. {i} is its index and {c} a distinct constant.
SCALING_STATEMENTS = {
    "dependent chain": "a = a.yzwx * {c} + a * 0.01;",
    "independent values": "a += sin(v * {c}) * cos(v.yzwx + {c});",
    "variables and branches": "vec4 t{i} = a * {c}; if (t{i}.x > v.y) a = t{i}.yzwx + v;",
    "non-predicated branches": "if (a.x > {c}) a += textureLod(map, a.yz, 0.0) * a;",
    "early returns": "vec4 t{i} = a * {c}; if (t{i}.x > v.y) {{ color = t{i}; return; }} a += t{i}.yzwx;",
    "loops": "for (int i = 0; i < iteration_count; ++i) a = a * a.yzwx + {c};",
    "data-dependent loops": "for (int i = 0; i < n; ++i) m += int(v.x * {c}); n = m; m = 0;",
    "unrolled loops": "for (int i = 0; i < 2; ++i) a = a * a.yzwx + {c};",
    "calls": "a = shade(a, {c});",
    "texture reads": "a += texture(map, a.xy * {c});",
    "mediump": "h = h.yxwz * {c} + h * 0.01;",
    "mediump and branches": "h = h * h + {c}; if (h.x > 0.5) h = h * h.yxwz - {c};",
}
SCALING_SHADER = """#version 310 es
precision highp float;
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
layout(location = 0) uniform int iteration_count;
layout(binding = 0) uniform sampler2D map;
vec4 shade(vec4 x, float k) {{ if (x.x > k) return x.yzwx; return x * k; }}
void main() {{
vec4 a = v; mediump vec4 h = v; int n = iteration_count, m = 0;
{body}
color = a + h + float(n);
}}
"""


def write_scaling_shader(statement: str, line_count: int, path: Path) -> Path:
    """Writes a shader of `line_count` statements to `path`, and returns the path of its SPIR-V module."""
    lines = (statement.format(i=i, c=f"{1 + i * 1e-3:.3f}") for i in range(line_count))
    path.write_text(SCALING_SHADER.format(body="\n".join(lines)))
    module = path.with_suffix(".spv")
    subprocess.run(["glslangValidator", "-G", "-o", module, path], check=True, stdout=subprocess.DEVNULL)
    return module


def measure_scaling(args: argparse.Namespace, path: Path) -> float:
    """Prints the compile time of each kind of shader at two lengths, and returns the largest exponent."""
    line_counts = (args.lines, args.lines * LENGTH_RATIO)
    print(f"{'CPU seconds':26}{line_counts[0]:>7,} lines{line_counts[1]:>9,} lines{'exponent':>10}")
    exponents = []
    for name, statement in SCALING_STATEMENTS.items():
        baseline_seconds, scaled_seconds = (
            measure_cpu_seconds(
                [args.trilife, "compile", write_scaling_shader(statement, count, path)], args.repeats
            )
            for count in line_counts
        )
        exponents.append(math.log(scaled_seconds / baseline_seconds, LENGTH_RATIO))
        print(f"{name:26}{baseline_seconds:13.2f}{scaled_seconds:15.2f}{exponents[-1]:10.2f}", flush=True)
    return max(exponents)


def measure_compile_times(args: argparse.Namespace, path: Path) -> float:
    """Prints the compile time of each shader, and returns the maximum in seconds."""
    print(f"{'shader':26}{'lines':>7}{'instructions':>14}{'spills':>8}{'CPU seconds':>13}")
    max_seconds = 0.0
    for name, generate_source in SHADERS.items():
        source_lines = generate_source(args.lines).splitlines(keepends=True)
        path.write_text("".join(source_lines))
        command: list[str | Path] = [args.trilife, "compile", path]
        listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        instruction_count, spill_count = re.findall(r"(?m)^(?:instructions|spills) +(\d+)", listing)
        seconds = measure_cpu_seconds(command, args.repeats)
        print(
            f"{name:26}{len(source_lines):7,}{int(instruction_count):14,}{int(spill_count):8,}{seconds:13.2f}",
            flush=True,
        )
        max_seconds = max(max_seconds, seconds)
    return max_seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"Exits with status 1 if a shader takes {MAX_SECONDS} s or more."
    )
    parser.add_argument("--trilife", type=Path, default=ROOT / "build/bin/trilife")
    parser.add_argument("--lines", type=int, default=2000, help="lines per shader (default: %(default)s)")
    parser.add_argument(
        "--repeats", type=int, default=3, help="report the fastest of this many runs (default: %(default)s)"
    )
    parser.add_argument(
        "--scaling",
        action="store_true",
        help=f"also use {LENGTH_RATIO} times --lines; fail if an exponent exceeds {MAX_EXPONENT}",
    )
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    try:
        with tempfile.TemporaryDirectory() as work_directory:
            path = Path(work_directory) / "shader.frag"
            if args.scaling:
                return 0 if measure_scaling(args, path) <= MAX_EXPONENT else 1
            return 0 if measure_compile_times(args, path) < MAX_SECONDS else 1
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
