"""Probes of the whole chip's L1 caches, TLBs, crossbar, L2 and global atomics."""

from validation.probe_builder import NamedScenes, Spec

KIB, MIB = 1 << 10, 1 << 20
HASH_FUNCTION = (
    "uint mix32(uint x) { x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu;"
    " return x ^ (x >> 16); }"
)
LOAD, ATOMIC = "sum += a[x];", "atomicAdd(a[x], 1u);"
KEEP_SUM = "if (sum == 12345u) b[0] = sum;"


def make_kernel(
    code: str,
    buffer_bytes: int,
    grid: tuple[int, int],
    uniforms: Spec,
    qualifier: str = "readonly",
    element_type: str = "uint",
) -> Spec:
    """Returns a kernel whose `code` accesses the zero-filled buffer `a`, and may write up to 64 words to `b`.

    `grid` is the number of workgroups and their size.
    """
    group_count, group_size = grid
    source = (
        f"#version 430 core\nlayout(local_size_x = {group_size}) in;\n"
        f"layout(std430) {qualifier} buffer A {{ {element_type} a[]; }};\n"
        "layout(std430) writeonly buffer B { uint b[]; };\n"
        + "".join(f"uniform uint {name};\n" for name in uniforms)
        + f"{HASH_FUNCTION}\nvoid main() {{\nuint i = gl_GlobalInvocationID.x;\n{code}\n}}\n"
    )
    buffers = {"A": "data", "B": "result"}
    dispatch = {"program": "kernel", "groups": [group_count], "buffers": buffers, "uniforms": uniforms}
    return {
        "buffers": {
            "data": {"type": "uint32", "count": buffer_bytes // 4},
            "result": {"type": "uint32", "count": 64},
        },
        "programs": {"kernel": {"compute": source}},
        "commands": [{"dispatch": dispatch}, "barrier"],
    }


def make_random_kernel(
    access: str, buffer_bytes: int, blocks: tuple[int, int], grid: tuple[int, int], round_count: int = 1
) -> Spec:
    """Returns a kernel in which each thread accesses 8 random words per round.

    `blocks` is the size of the blocks of the buffer, and the number of bytes that are used in each.
    """
    block_bytes, used_bytes = blocks
    code = (
        "uint sum = 0u;\nfor (uint r = 0u; r < rounds; ++r) for (uint k = 0u; k < 8u; ++k) {\n"
        "uint p = mix32((i >> page_shift) * 1024u + r * 8u + k);\n"
        "uint h = mix32(((i >> run_shift) * 1024u + r * 8u + k) ^ 0x5bd1e995u);\n"
        "uint x = (((p >> 16) * pages) >> 16) * pitch"
        " + (((h << run_shift) | (i & ((1u << run_shift) - 1u))) & mask);\n"
        f"{access} }}\n{KEEP_SUM}"
    )
    uniforms = {"pages": buffer_bytes // block_bytes, "pitch": block_bytes // 4, "mask": used_bytes // 4 - 1}
    uniforms |= {"rounds": round_count, "page_shift": 0, "run_shift": 0}
    return make_kernel(code, buffer_bytes, grid, uniforms, "readonly" if access == LOAD else "")


def generate_l1_scenes() -> NamedScenes:
    code = (
        "uint sum = 0u, x = (i & 31u) * stride;\n"
        "for (uint r = 0u; r < rounds; ++r) {\n"
        "for (uint k = 0u; k < 8u; ++k) sum += a[x + k * 32u]; x += zero; }\n"
        "if (sum == 12345u) b[0] = 1u;"
    )
    yield "l1-stride-4", make_kernel(code, 128 * KIB, (132, 1024), {"stride": 4, "rounds": 16, "zero": 0})
    code = (
        "uint n = 0u, x = 0u;\n"
        "for (uint k = 0u; k < 1000u; ++k) { n = a[x + i * 32u + n]; x += 1024u; if (x == words) x = 0u; }\n"
        "b[i] = n;"
    )
    for size in (176, 256):
        yield f"l1-size-{size}k", make_kernel(code, size * KIB, (1, 32), {"words": size * KIB // 4})
    code = (
        "uint n = 0u;\nif (i < 32u) { for (uint k = 0u; k < steps; ++k) n = a[4096u + k * 1024u + n]; }\n"
        "else { for (uint k = 0u; k < 1000u; ++k) n = a[n]; }\nb[i] = n;"
    )
    for step_count in (0, 150):
        yield f"hit-under-miss-{step_count}", make_kernel(code, 4 * MIB, (1, 64), {"steps": step_count})


def generate_translation_scenes() -> NamedScenes:
    for sm_count in (1, 2):
        yield f"gather-{sm_count}", make_random_kernel(LOAD, 8 * MIB, (4 * KIB, 4 * KIB), (sm_count, 1024), 4)
    # These use a small part of every 64 KiB, so their data stays in the L2.
    yield "spread-128m", make_random_kernel(LOAD, 128 * MIB, (64 * KIB, KIB), (1, 1024), 2)
    yield "spread-256m", make_random_kernel(LOAD, 256 * MIB, (64 * KIB, 256), (1, 1024), 2)
    code = "uint n = 0u;\nfor (uint k = 0u; k < steps; ++k) n = a[(k % pages) * 16384u + n];\nb[i] = n;"
    for block_count in (8, 1024, 4096):
        uniforms = {"pages": block_count, "steps": max(block_count, 1024)}
        yield (
            f"tlb-latency-{block_count}",
            make_kernel(code, block_count * 64 * KIB, (1, 1), uniforms, "coherent"),
        )


def generate_l2_scenes() -> NamedScenes:
    for name, access, qualifier, round_count in (
        ("read", LOAD, "readonly", 32),
        ("write", "a[x] = uvec4(i);", "", 16),
    ):
        code = (
            "uvec4 sum = uvec4(0u);\nfor (uint r = 0u; r < rounds; ++r) for (uint k = 0u; k < 4u; ++k) {\n"
            "uint block = (gl_WorkGroupID.x + (r * 4u + k) * gl_NumWorkGroups.x) % blocks;\n"
            f"uint x = (block * 1024u + gl_LocalInvocationID.x) * stride; {access} }}\n"
            "if (sum.x + sum.y + sum.z + sum.w == 12345u) b[0] = 1u;"
        )
        uniforms = {"blocks": 511, "rounds": round_count, "stride": 1}
        yield f"port-{name}", make_kernel(code, 8 * MIB, (1, 1024), uniforms, qualifier, "uvec4")
    for name, buffer_bytes, group_count in (("16", 16, 32), ("256", 256, 32), ("1k", KIB, 64)):
        yield (
            f"atomic-{name}",
            make_random_kernel(ATOMIC, buffer_bytes, (buffer_bytes, buffer_bytes), (group_count, 256)),
        )


def generate_scenes() -> NamedScenes:
    yield from generate_l1_scenes()
    yield from generate_translation_scenes()
    yield from generate_l2_scenes()
