"""Write the kernels whose measured board power determines the H100's energies.

Each kernel stresses one kind of event, and all its workgroups do the same work. A kernel that has a
fraction of the workgroups therefore has the same fraction of the events.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import NamedTuple

import yaml

from validation.probe_builder import Spec, make_texture, repeat_statement

MIB = 2**20
HASH_FUNCTION = """uint hash(uint x) {
    x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu;
    return x ^ (x >> 16);
}"""
# The map v * v - 1.9 is chaotic in [-1.9, 1.9], so the operands' bits keep changing.
CHAOTIC_STEP = "v = v * v + k.z;"
CONVERGING_STEP = "v = v * k.x + k.y;"


class Kernel(NamedTuple):
    """`body` runs `step_count` times. It updates the vec4 `v` or the uvec4 `u`; `n` counts the steps."""

    body: str
    step_count: int
    workgroup_count: int = 33792
    workgroup_size: int = 256
    data_bytes: int = 16384
    prologue: str = ""
    simulation_divisor: int = 64  # The simulation runs this fraction of the workgroups.


FILL_SHARED = "s[t] = u.x; s[t + 256u] = u.y; s[t + 512u] = u.z; s[t + 768u] = u.w; barrier();"
STREAM_INDEX = "((gl_WorkGroupID.x * uint(steps) + n) * 256u + t) & mask"
KERNELS = {
    "one-warp": Kernel(repeat_statement("v.x = v.x * k.x + k.y;", 16), 4096, 1, 32, simulation_divisor=1),
    "warp-per-sm": Kernel(
        repeat_statement("v.x = v.x * k.x + k.y;", 16), 4096, 132, 32, simulation_divisor=33
    ),
    "fma-converging": Kernel(repeat_statement(CONVERGING_STEP, 16), 8),
    "fma-chaotic": Kernel(repeat_statement(CHAOTIC_STEP, 16), 8),
    "fma-quarter-lanes": Kernel(f"if ((t & 3u) == 0u) {{ {repeat_statement(CHAOTIC_STEP, 16)} }}", 8),
    "integer-logic": Kernel(repeat_statement("u += u.yzwx; u ^= u.zwxy >> 3;", 4), 8),
    "integer-multiply": Kernel(repeat_statement("u = u * u.yzwx + mask;", 8), 8),
    "special-functions": Kernel(repeat_statement("v = inversesqrt(v); v = exp2(v);", 2), 8),
    "shared-loads": Kernel(
        repeat_statement("u.x = s[(u.x & 992u) + (t & 31u)] + n;", 4), 16, prologue=FILL_SHARED
    ),
    "l1-loads": Kernel("u += data[(n * 96u + t) & mask];", 32),
    "l2-loads": Kernel(f"u += data[{STREAM_INDEX}];", 8, data_bytes=8 * MIB, simulation_divisor=32),
    "l2-stores": Kernel(
        f"u += u.yzwx; data[{STREAM_INDEX}] = u;", 8, 16896, data_bytes=8 * MIB, simulation_divisor=32
    ),
    "l2-gather": Kernel(
        "u.x += data[hash(i * 8u + n) & mask].x;", 4, 8448, data_bytes=8 * MIB, simulation_divisor=32
    ),
    "dram-loads": Kernel(f"u += data[{STREAM_INDEX}];", 8, 16384, data_bytes=256 * MIB, simulation_divisor=8),
    "dram-stores": Kernel(
        f"u += u.yzwx; data[{STREAM_INDEX}] = u;", 8, 16384, data_bytes=256 * MIB, simulation_divisor=8
    ),
    "dram-gather": Kernel(
        "u.x += data[hash(i * 8u + n) & mask].x;", 4, 4224, data_bytes=256 * MIB, simulation_divisor=16
    ),
    "texture-samples": Kernel(
        "v += textureLod(map, (vec2(t & 15u, t >> 4) + vec2(n, n >> 2) + 0.3) / 256.0, 0.0);", 32, 16896
    ),
}


def make_kernel_scene(kernel: Kernel) -> Spec:
    has_texture, has_data = "map" in kernel.body, "data[" in kernel.body
    source = f"""#version 430 core
layout(local_size_x = {kernel.workgroup_size}) in;
layout(std430) buffer Data {{ uvec4 data[]; }};
uniform vec4 k; uniform int steps; uniform uint mask;
{"uniform sampler2D map;" * has_texture}
{"shared uint s[1024];" * bool(kernel.prologue)}
{HASH_FUNCTION}
void main() {{
    uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationID.x;
    uvec4 u = (i + 1u) * uvec4(0x9e3779b9u, 0x7feb352du, 0x846ca68bu, 0x85ebca6bu);
    vec4 v = uintBitsToFloat(u >> 9 | 0x3f000000u);
    {kernel.prologue}
    for (uint n = 0u; n < uint(steps); ++n) {{ {kernel.body} }}
    // The store keeps the results live, and almost never executes.
    u ^= floatBitsToUint(v);
    if (u.x + u.y + u.z + u.w == mask) data[0].x = i;
}}
"""
    dispatch = {
        "program": "main",
        "groups": [kernel.workgroup_count],
        "buffers": {"Data": "data"},
        "uniforms": {"steps": kernel.step_count, "mask": kernel.data_bytes // 16 - 1}
        | ({"k": [0.999, 0.002, -1.9, 0]} if "k." in kernel.body else {}),
    }
    data = {"type": "uint32", "count": kernel.data_bytes // 4} | ({"fill": "random"} if has_data else {})
    return {
        "buffers": {"data": data},
        "textures": {"map": make_texture("bricks256", "bilinear")} if has_texture else {},
        "programs": {"main": {"compute": source}},
        "commands": [
            {"dispatch": dispatch | ({"textures": {"map": "map"}} if has_texture else {})},
            "barrier",
        ],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    directory.mkdir(parents=True, exist_ok=True)
    for name, kernel in KERNELS.items():
        (directory / f"{name}.yaml").write_text(yaml.safe_dump(make_kernel_scene(kernel), sort_keys=False))
    return 0
