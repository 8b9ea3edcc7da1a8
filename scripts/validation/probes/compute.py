"""Probes of dispatch costs, workgroup residency, shared memory and barriers. They need all 132 SMs."""

from validation.probe_builder import NamedScenes, Spec

SM_COUNT = 132
# `zero` is 0 at run time, so these statements only keep the compiler from removing work.
NO_WORK = "if (zero != 0u) b[lane] = i;"
USE_X = "if (x == zero + 0x12345678u) b[lane] = i;"
USE_SHARED = "if (zero != 0u) { m[lane * zero] = i; barrier(); b[lane] = m[lane ^ zero]; }"
CLEAR_SHARED = (
    "m[lane] = zero; m[lane + 256u] = zero; m[lane + 512u] = zero; m[lane + 768u] = zero; barrier();"
)


def make_kernel(
    size: int, group_count: int, body: str, shared_words: int = 0, steps: int = 0, repeat_count: int = 1
) -> Spec:
    """Returns a scene of `repeat_count` dispatches of `body`, with a barrier after each."""
    source = (
        f"#version 430 core\nlayout(local_size_x = {size}) in;\n"
        "layout(std430) buffer B { uint b[]; };\nuniform int steps;\nuniform uint zero;\n"
        + (f"shared uint m[{shared_words}];\n" if shared_words else "")
        + "void main() {\nuint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;\n"
        + f"{body}\n}}\n"
    )
    uniforms = {name: value for name, value in {"steps": steps, "zero": 0}.items() if name in body}
    dispatch = {"program": "main", "groups": [group_count], "buffers": {"B": "output"}, "uniforms": uniforms}
    return {
        "buffers": {"output": {"type": "uint32", "count": 1 << 18}},
        "programs": {"main": {"compute": source}},
        "commands": [{"dispatch": dispatch}, "barrier"] * repeat_count,
    }


def make_loop(statement: str, repeat_count: int) -> str:
    return f"for (int n = 0; n < steps; ++n) {{ {statement * repeat_count} }}"


def generate_scenes() -> NamedScenes:
    for count in (1, 12, 24):
        yield f"sequence{count}", make_kernel(64, 1, NO_WORK, repeat_count=count)
    chain = make_kernel(64, 1, NO_WORK)
    yield "chain32", chain | {"commands": chain["commands"][:1] * 32 + ["barrier"]}
    yield "launch-rate", make_kernel(32, SM_COUNT * 128, NO_WORK)

    # One workgroup with 32 KiB of shared memory is resident per SM.
    for size in (128, 512):
        yield f"turnaround{size}", make_kernel(size, SM_COUNT * 64, USE_SHARED, 8192)
    accesses = {"none": "", "store": "b[i] = i;", "load": "if (b[i] == 77u) b[lane] = 1u;"}
    for name, access in accesses.items():
        yield f"drain-{name}", make_kernel(32, SM_COUNT * 32, USE_SHARED + access, 8192)

    chase = "m[lane * (zero + 1u)] = i; barrier(); uint x = zero;" + make_loop("x = m[x] & zero;", 8) + USE_X
    for count in (12, 13):
        yield f"resident{count}", make_kernel(32, SM_COUNT * count, chase, 1024, 64)
    latency = f"{CLEAR_SHARED} uint x = zero; {make_loop('x = m[x];', 16)} {USE_X}"
    yield "shared-latency", make_kernel(32, SM_COUNT, latency, 1024, 64)

    barriers = f"uint x = lane; {make_loop('barrier(); x = x * x + zero;', 8)} {USE_X}"
    for size in (128, 256):
        yield f"barrier{size}", make_kernel(size, SM_COUNT, barriers, steps=64)
    increments = make_loop("atomicAdd(m[lane & 3u], 1u);", 4) + "barrier(); uint x = m[lane];"
    additions = "uint x = lane;" + make_loop("x += atomicAdd(m[lane & 3u], x);", 4)
    for name, body in {"increment": increments, "add": additions}.items():
        yield f"atomic-{name}", make_kernel(256, SM_COUNT * 8, CLEAR_SHARED + body + USE_X, 1024, 8)
