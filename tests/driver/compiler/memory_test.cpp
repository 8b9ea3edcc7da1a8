// Tests storage buffers, shared memory, storage images, atomics and barriers.
#include <fmt/format.h>

#include <numeric>
#include <spirv-tools/optimizer.hpp>

#include "driver/compiler/listing.h"
#include "tests/driver/compiler/compiler_features.h"
#include "tests/driver/compiler/compute_run.h"
#include "tests/support/random_kernel.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using WordVector = std::vector<std::uint32_t>;

WordVector make_sequence(std::size_t count, std::uint32_t first = 0) {
    WordVector words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

/// Returns the accesses of a shader that has the buffers `a` and `b` and the shared array `s`.
std::string get_memory_order(const std::string& statements, const std::string& qualifier = "") {
    return ComputeRun(fmt::format(R"(layout(local_size_x = 64) in;
        {} buffer A {{ uint a[]; }}; buffer B {{ uint b[]; }}; shared uint s[256]; uniform uint n;
        void main() {{ uint i = gl_LocalInvocationID.x; {} }})",
                                  qualifier, statements))
        .format_memory_order();
}

ShaderSource optimise_compute_shader(const ShaderSource& source) {
    std::vector<std::string> warnings;
    WordVector words = compiler::to_spirv(source, Stage::Compute, warnings);
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    EXPECT_TRUE(optimizer.RegisterPerformancePasses().Run(words.data(), words.size(), &words));
    return make_spirv_source(words);
}

TEST(RandomKernels, MatchScalarEvaluation) {
    const char* count = std::getenv("TRILIFE_RANDOM_PROGRAMS");
    for (int seed = 0; seed < (count != nullptr ? std::atoi(count) : 24); ++seed) {
        const RandomKernel kernel(seed);
        CompilerConfig config;
        if (seed % 2 == 1) config.register_limit = 16;
        select_instruction_set(config, seed / 3);
        const ShaderSource source{.text = kernel.source, .origin = {"kernel.comp", 1}};
        ComputeRun run(seed % 3 == 2 ? optimise_compute_shader(source) : source, config);
        for (const auto& [name, words] : kernel.initial_buffers) run.set_buffer(name, words);
        run.run(kernel.workgroup_count);
        for (const auto& [name, words] : kernel.expected_buffers)
            ASSERT_EQ(run.get_buffer(name), words) << name << " with seed " << seed << "\n" << kernel.source;
    }
}

TEST(StorageBuffers, FollowEachLayout) {
    const auto read_members = [](const std::string& layout) {
        return ComputeRun(fmt::format(R"(layout(local_size_x = 1) in;
            struct S {{ uint x; uvec3 y; }};
            layout({}) buffer A {{ uint first; uint list[2]; mat2x3 m; S tail[]; }};
            buffer B {{ uint b[]; }};
            void main() {{
                uint one = b[0];
                mat2x3 copy = m;
                S s = tail[one];
                b[0] = list[one]; b[1] = floatBitsToUint(m[one][2u * one]); b[2] = floatBitsToUint(copy[1][0]);
                b[3] = s.x; b[4] = s.y.z; b[5] = tail.length();
            }})",
                                      layout))
            .set_buffer("A", make_sequence(65))
            .set_buffer("B", WordVector(6, 1))
            .run()
            .get_buffer("B");
    };
    EXPECT_THAT(read_members("std430"), ElementsAre(2, 10, 8, 20, 26, 6));
    EXPECT_THAT(read_members("std140"), ElementsAre(8, 18, 16, 28, 34, 5));
    EXPECT_THAT(read_members("scalar"), ElementsAre(2, 8, 6, 13, 16, 14));
    EXPECT_THAT(read_members("std430, row_major"), ElementsAre(2, 9, 5, 20, 26, 6));
}

TEST(StorageBuffers, OutOfRangeIndicesDoNotWrapAround) {
    ComputeRun run(R"(layout(local_size_x = 4) in;
        buffer I { uint indices[]; }; buffer A { uint a[]; }; buffer B { uint b[]; };
        void main() {
            uint i = gl_LocalInvocationID.x;
            b[i] = a[indices[i] + 1u] + a[0x40000000] + a[i - 4u];
            a[indices[i] + 2u] = 9u;
        })");
    run.set_buffer("I", {0x40000000, 0x80000000, 3, ~0U})
        .set_buffer("A", {5, 6, 7, 8})
        .set_buffer("B", WordVector(4, 1))
        .run();
    EXPECT_THAT(run.get_buffer("B"), ElementsAre(0, 0, 0, 5));
    EXPECT_THAT(run.get_buffer("A"), ElementsAre(5, 9, 7, 8));
}

TEST(StorageBuffers, NearbyElementsShareOneClamp) {
    ComputeRun run(R"(layout(local_size_x = 5) in;
        buffer A { uint a[]; }; buffer B { uint b[]; };
        void main() {
            uint lane = gl_LocalInvocationID.x, i = b[lane];
            b[lane] = a[i - 1u] + a[i + 1u] + a[i + 2u];
        })");
    run.set_buffer("A", {1, 10, 100, 1000}).set_buffer("B", {1, ~0U, 4, 0x3fffffff, 0x80000001}).run();
    EXPECT_THAT(run.get_buffer("B"), ElementsAre(1101, 11, 1000, 0, 0));
    EXPECT_EQ(run.count_instructions(Opcode::UintMin), 1);
}

TEST(StorageBuffers, ArraysOfBlocksTakeDynamicIndices) {
    ComputeRun run(R"(layout(local_size_x = 3) in;
        buffer A { uint count; uint a[]; } blocks[3];
        void main() {
            uint i = gl_LocalInvocationID.x;
            blocks[i].a[0] = atomicAdd(blocks[i].count, blocks[i].a.length()) + blocks[i].a[1];
        })");
    run.set_buffer("A[0]", {10, 0, 1}).set_buffer("A[1]", {20, 0, 2, 0}).set_buffer("A[2]", {30, 0}).run();
    EXPECT_THAT(run.get_buffer("A[0]"), ElementsAre(12, 11, 1));
    EXPECT_THAT(run.get_buffer("A[1]"), ElementsAre(23, 22, 2, 0));
    EXPECT_THAT(run.get_buffer("A[2]"), ElementsAre(31, 30));
}

TEST(StorageBuffers, NarrowElementsLeaveTheirNeighborsAlone) {
    ComputeRun run(R"(layout(local_size_x = 2) in;
        buffer A { int8_t a[]; }; buffer B { int16_t b[]; }; buffer H { f16vec2 h[]; }; shared int8_t s[2];
        void main() {
            uint i = gl_LocalInvocationID.x;
            s[i] = a[2u * i];
            barrier();
            b[i + 1u] = int16_t(s[1u - i]);
            a[2u * i + 1u] = int8_t(h[i].y);
            h[i] = h[i].yx * 2.0hf;
        })");
    run.set_buffer<std::int8_t>("A", {-3, 1, 4, 1}).set_buffer<std::int16_t>("B", {7, 7, 7, 7});
    run.set_buffer("H", {0x45003c00, 0xc0004000}).run();
    EXPECT_THAT(run.get_buffer<std::int8_t>("A"), ElementsAre(-3, 5, 4, -2));
    EXPECT_THAT(run.get_buffer<std::int16_t>("B"), ElementsAre(7, 4, -3, 7));
    EXPECT_THAT(run.get_buffer("H"), ElementsAre(0x40004900, 0x4400c400));
}

TEST(StorageBuffers, TwoBlocksMayAlias) {
    ComputeRun run(R"(layout(local_size_x = 1) in;
        readonly buffer A { uint a[]; }; buffer B { uint b[]; };
        void main() { b[1] = a[0]; b[0] = 8u; b[2] = a[0] + a[1]; })");
    EXPECT_THAT(run.set_buffer("B", {5, 0, 0}).alias_buffer("A", "B").run().get_buffer("B"),
                ElementsAre(8, 5, 13));
    for (const StorageBufferInfo& buffer : run.compiled.storage_buffers)
        EXPECT_EQ(buffer.is_written, buffer.name == "B");
    EXPECT_TRUE(run.program.header.writes_memory);
}

TEST(StorageBuffers, HlslPassesBuffersAndSharedMemoryToFunctions) {
    ComputeRun run(
        make_hlsl_source(R"(RWStructuredBuffer<uint2> pairs; RWByteAddressBuffer bytes; groupshared uint sum;
        void increment(RWStructuredBuffer<uint2> target, uint i) { target[i].y += 1; }
        [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
            sum = 0;
            increment(pairs, i);
            GroupMemoryBarrierWithGroupSync();
            InterlockedAdd(sum, pairs[i].y);
            GroupMemoryBarrierWithGroupSync();
            bytes.Store(4 * i, sum + i);
        })"));
    run.set_buffer("pairs", {1, 2, 3, 4}).set_buffer("bytes", {0, 0}).run();
    EXPECT_THAT(run.get_buffer("pairs"), ElementsAre(1, 3, 3, 5));
    EXPECT_THAT(run.get_buffer("bytes"), ElementsAre(8, 9));
}

TEST(Atomics, SignedFloatAndOrderedOperations) {
    ComputeRun run(R"(layout(local_size_x = 40) in;
        buffer A { int low, high; uint copy; }; buffer F { float sum, smallest, largest; }; shared uint flag;
        void main() {
            int i = int(gl_LocalInvocationID.x) - 30;
            atomicMin(low, i); atomicMax(high, i);
            atomicAdd(sum, float(i)); atomicMin(smallest, float(i)); atomicMax(largest, float(i));
            if (i == 9) atomicStore(flag, 6u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
            barrier();
            atomicStore(copy, atomicLoad(flag, gl_ScopeWorkgroup, 0, 0), gl_ScopeDevice, 0, 0);
        })");
    run.set_buffer<int>("A", {0, -100, 0}).set_buffer<float>("F", {0.5F, 3, -50}).run();
    EXPECT_THAT(run.get_buffer<int>("A"), ElementsAre(-30, 9, 6));
    EXPECT_THAT(run.get_buffer<float>("F"), ElementsAre(-419.5F, -30, 9));
}

TEST(Atomics, AggregatedSharedAtomicsMatchSerialExecution) {
    struct Case {
        std::string statement;
        bool is_aggregated;
    };
    const std::vector<Case> cases{
        {"r = atomicAdd(s[0], 1u);", true},
        {"if ((x & 4u) != 0u) r = atomicAdd(s[1], 3u);", true},
        {"if (i > 99u) r = atomicAdd(s[1], 3u); else r = atomicAdd(s[2], gl_NumWorkGroups.x + 4u);", true},
        {"for (uint k = 0u; k < (x & 3u); ++k) r += atomicAdd(s[k], 2u);", true},
        {"r = atomicAdd(s[0], x); r += atomicXor(s[1], r);", true},
        {"r = atomicMin(s[0], x) + atomicMax(s[1], x) + atomicAnd(s[2], x) + atomicOr(s[3], x);", true},
        {"atomicAdd(s[0], x);", true},
        {"atomicAdd(s[0], 1u);", false},
        {"r = atomicAdd(s[x & 3u], 1u);", false},
        {"r = atomicExchange(s[0], x);", false},
        {"if ((x & 4u) != 0u) r = atomicAdd(s[0], x);", false},
        {"uint k = 0u; while (k < (x & 3u)) ++k; r = atomicAdd(s[k], 1u);", false},
        {"uint k = 0u; while (k < (x & 3u)) ++k; if (x > 0u) r = atomicAdd(s[0], k);", false}};
    for (const auto& [statement, is_aggregated] : cases) {
        SCOPED_TRACE(statement);
        const ShaderSource source = make_compute_source(fmt::format(R"(layout(local_size_x = 32) in;
            buffer A {{ uint a[]; }}; shared uint s[4];
            void main() {{
                uint i = gl_LocalInvocationID.x, x = (i + 1u) * 2654435761u >> 7, r = 0u;
                if (i < 4u) s[i] = 0xfedcba - i;
                barrier(); {} barrier();
                a[i] = r; a[32u + i] = s[i & 3u];
            }})",
                                                                    statement));
        CompilerConfig config;
        ComputeRun serial(source, config);
        config.aggregate_shared_atomics = true;
        ComputeRun aggregated(source, config);
        EXPECT_EQ(aggregated.set_buffer("A", WordVector(64)).run().get_buffer("A"),
                  serial.set_buffer("A", WordVector(64)).run().get_buffer("A"));
        EXPECT_EQ(aggregated.count_instructions(Opcode::Shuffle) > 0, is_aggregated);
    }
}

TEST(Atomics, SpinLockSerializesDivergedLanes) {
    ComputeRun run(R"(layout(local_size_x = 48) in;
        coherent buffer A { uint lock, count; };
        void main() {
            for (bool is_done = false; !is_done;) {
                if (atomicCompSwap(lock, 0u, 1u) == 0u) {
                    memoryBarrierBuffer(); ++count; memoryBarrierBuffer();
                    atomicExchange(lock, 0u);
                    is_done = true;
                }
            }
        })");
    EXPECT_THAT(run.set_buffer("A", {0, 0}).run(2).get_buffer("A"), ElementsAre(0, 96));
}

TEST(StorageImages, AddressEveryDimension) {
    struct ImageCase {
        std::string type, coordinates;
        std::array<int, 4> texel;  ///< x, y, slice and sample.
    };
    for (const auto& [type, coordinates, texel] :
         std::vector<ImageCase>{{"1D", "3", {3, 0, 0, 0}},
                                {"Buffer", "1", {1, 0, 0, 0}},
                                {"1DArray", "ivec2(3, 2)", {3, 0, 2, 0}},
                                {"2D", "ivec2(3, 2)", {3, 2, 0, 0}},
                                {"2DRect", "ivec2(3, 2)", {3, 2, 0, 0}},
                                {"2DArray", "ivec3(3, 2, 7)", {3, 2, 7, 0}},
                                {"3D", "ivec3(3, 2, 7)", {3, 2, 7, 0}},
                                {"Cube", "ivec3(3, 2, 5)", {3, 2, 5, 0}},
                                {"CubeArray", "ivec3(3, 2, 7)", {3, 2, 7, 0}},
                                {"2DMS", "ivec2(3, 2), 1", {3, 2, 0, 1}},
                                {"2DMSArray", "ivec3(3, 2, 7), 3", {3, 2, 7, 3}}}) {
        ComputeRun run(fmt::format(R"(layout(local_size_x = 1) in; layout(r32ui) uniform uimage{0} images[2];
            buffer A {{ uint a[]; }};
            void main() {{
                imageStore(images[a[0]], {1}, uvec4(5));
                a[1] = imageAtomicAdd(images[a[0]], {1}, 2u);
                a[2] = imageLoad(images[a[0]], {1}).x;
            }})",
                                   type, coordinates));
        const ImageLayout layout{.width = 4,
                                 .height = 4,
                                 .slices = 12,
                                 .format = Format::R32Uint,
                                 .samples = static_cast<std::uint8_t>(texel[3] != 0 ? 4 : 1),
                                 .volume = type == "3D"};
        run.create_image("images[0]", layout)
            .create_image("images[1]", layout)
            .set_buffer("A", {1, 0, 0})
            .run();
        EXPECT_THAT(run.get_buffer("A"), ElementsAre(1, 5, 7)) << type;
        EXPECT_EQ(run.get_texel("images[0]", texel[0], texel[1], texel[2], texel[3]), 0) << type;
        EXPECT_EQ(run.get_texel("images[1]", texel[0], texel[1], texel[2], texel[3]), 7) << type;
    }
}

TEST(StorageImages, WriteWithoutFormatConvertsToTheViewFormat) {
    ComputeRun run(R"(layout(local_size_x = 1) in; writeonly uniform image2D target;
        void main() { imageStore(target, ivec2(1), vec4(1, 0, 0.2, 2)); })");
    run.create_image("target", {.width = 2, .height = 2, .format = Format::Rgba8}).run();
    EXPECT_EQ(run.get_texel("target", 1, 1, 0), 0xff3300ff);
}

TEST(MemoryOrder, AdjacentAlignedWordsMerge) {
    const std::string copy = "uint x = a[{0}], y = a[{0} + 1u]; b[{0}] = y; b[{0} + 1u] = x;";
    EXPECT_EQ(get_memory_order(fmt::format(fmt::runtime(copy), "2u * n")), "ldg stg");
    EXPECT_EQ(get_memory_order(fmt::format(fmt::runtime(copy), "i")), "ldg ldg stg stg");
    EXPECT_EQ(get_memory_order("for (uint k = 0u; k < 8u; ++k) s[8u * i + k] = k;"), "sts sts");
    EXPECT_EQ(get_memory_order("b[i] = a[a[i]] * a[a[i]];"), "ldg ldg stg");
}

TEST(MemoryOrder, LoadsPassOnlyIndependentSideEffects) {
    EXPECT_EQ(get_memory_order("s[i] = i; b[i] = a[i];"), "ldg sts stg");
    EXPECT_EQ(get_memory_order("b[i] = i; s[i] = a[i];"), "stg ldg sts");
    EXPECT_EQ(get_memory_order("b[i] = i; s[i] = a[i];", "restrict"), "ldg stg sts");
    EXPECT_EQ(get_memory_order("a[i] = i; s[i] = a[i + 64u];"), "ldg stg sts");
    EXPECT_EQ(get_memory_order("atomicAdd(a[i], 1u); s[i] = a[i + 64u];"), "atomg ldg sts");
    EXPECT_EQ(get_memory_order("s[i] = i; memoryBarrierShared(); barrier(); b[i] = a[i];"),
              "sts bar ldg stg");
    EXPECT_EQ(get_memory_order("uint x = a[i]; memoryBarrierBuffer(); b[i] = x + a[i];"),
              "ldg fence ldg stg");
}

TEST(MemoryOrder, QualifiersKeepLoads) {
    EXPECT_EQ(get_memory_order("b[i] = a[i] + a[i];", "coherent"), "ldg ldg stg");
    EXPECT_EQ(get_memory_order("uint x = a[0] + a[1];", "volatile"), "ldg ldg");
    EXPECT_EQ(get_memory_order("uint x = a[0] + a[1];"), "");
    const std::string loop = "uint x = 0u; [[loop]] do { x = 3u * x + a[0]; s[i] = x; } while (x < n);";
    const auto is_load_in_loop = [&](const std::string& qualifier) {
        const ComputeRun run(
            "layout(local_size_x = 1) in; uniform uint n; shared uint s[1]; const uint i = 0u; " + qualifier +
            " buffer A { uint a[]; }; void main() { " + loop + " }");
        const auto& code = run.program.code;
        return code.rend() -
                   std::ranges::find(code.rbegin(), code.rend(), Opcode::LoadGlobal, &Instruction::opcode) >
               std::ranges::find(code.rbegin(), code.rend(), Opcode::Branch, &Instruction::opcode)->word;
    };
    EXPECT_FALSE(is_load_in_loop(""));
    EXPECT_TRUE(is_load_in_loop("coherent"));
}

TEST(MemoryOrder, SideEffectsNeedAGuardOrABranch) {
    for (const std::string statement : {"a[i] = 1u;", "atomicOr(s[0], i);"}) {
        const ShaderSource source = make_compute_source(
            "layout(local_size_x = 64) in; buffer A { uint a[]; }; shared uint s[1]; uniform uint n;"
            "void main() { uint i = gl_LocalInvocationID.x; [[flatten]] if (i < n) " +
            statement + " }");
        for (const bool has_predication : {false, true}) {
            CompilerConfig config;
            config.predication = has_predication;
            const ComputeRun run(source, config);
            EXPECT_EQ(run.count_instructions(Opcode::Branch), has_predication ? 0 : 1);
            EXPECT_EQ(std::ranges::count_if(run.program.code, &Instruction::has_guard),
                      has_predication ? 1 : 0);
        }
    }
}

TEST(MemoryOrder, StoreBeforeDiscardIsKept) {
    const CompiledProgram compiled = compile_shader(
        make_glsl_source(
            "buffer A { uint a; }; void main() { if (v.x > 0) { a = 1u; discard; } color = v; }"),
        Stage::Pixel, CompilerConfig());
    const Program program = decode_program(compiled.shaders[Stage::Pixel].binary);
    EXPECT_LT(std::ranges::find(program.code, Opcode::StoreGlobal, &Instruction::opcode),
              std::ranges::find(program.code, Opcode::Discard, &Instruction::opcode));
}

TEST(Workgroups, SharedMemoryCountsOnlyUsedVariables) {
    const std::string declarations =
        "layout(local_size_x = 1) in; shared uint flag, unused[100], huge[12289]; shared vec4 v[3]; shared "
        "vec3 w[3];\n";
    EXPECT_EQ(ComputeRun(declarations + "void main() { flag = 1u; v[0] = w[0].xyzz; }")
                  .program.header.shared_memory_bytes,
              112);
    EXPECT_THAT([&] { ComputeRun(declarations + "void main() { huge[0] = 1u; }"); },
                testing::ThrowsMessage<InputError>(
                    "test.comp:2: the shared variables need at least 49156 bytes; the limit is 49152"));
}

TEST(Workgroups, SpecializationSizesTheWorkgroupAndItsSharedArray) {
    ShaderSource source = make_compute_source(R"(layout(local_size_x_id = 3) in;
        shared uint s[2u * gl_WorkGroupSize.x]; buffer A { uint a; };
        void main() { s[gl_LocalInvocationIndex] = 2u; atomicAdd(a, s[gl_LocalInvocationIndex]); })");
    source.specialization[3] = 40;
    ComputeRun run(source);
    EXPECT_EQ(run.program.header.shared_memory_bytes, 320);
    EXPECT_THAT(run.set_buffer("A", {0}).run().get_buffer("A"), ElementsAre(80));
}

TEST(Workgroups, LargeWorkgroupSpillsToFitTheRegisterFile) {
    ComputeRun run(R"(layout(local_size_x = 1024) in; buffer A { uint a[]; };
        void main() {
            uint i = gl_LocalInvocationID.x, words[80], sum = 0u;
            for (uint k = 0u; k < 80u; ++k) words[k] = a[i + k];
            barrier();
            for (uint k = 0u; k < 80u; ++k) sum += words[k];
            a[i] = sum;
        })");
    EXPECT_EQ(run.program.header.register_count, 64);
    EXPECT_EQ(run.set_buffer("A", make_sequence(1200)).run().get_buffer("A")[1000], 80 * 1000 + 79 * 40);
}

TEST(Workgroups, PartiallyUnrolledLoopsRunEveryIteration) {
    ComputeRun run(R"(layout(local_size_x = 32) in; buffer A { ivec2 a[]; };
        void main() {
            uint lane = gl_LocalInvocationID.x;
            int sum = 0, i;
            for (i = a[lane].x; i < a[lane].y; i += 1) sum += 1;
            int end = a[lane].y;
            for (i = a[lane].x; i < end; i += 3) sum = sum * 5 + i;
            for (uint k = 0u; k < 400u; ++k) sum ^= sum * 2 + int(k);
            a[lane] = ivec2(sum, i);
        })");
    std::vector<std::int32_t> bounds;
    WordVector expected;
    for (int lane = 0; lane < warp_size; ++lane) {
        const int start = lane % 2 == 0 ? INT32_MIN : -9, end = start + 2 * lane;
        bounds.insert(bounds.end(), {start, end});
        std::uint32_t sum = 2 * lane;
        int i = start;
        for (; i < end; i += 3) sum = sum * 5 + i;
        for (std::uint32_t k = 0; k < 400; ++k) sum ^= sum * 2 + k;
        expected.insert(expected.end(), {sum, static_cast<std::uint32_t>(i)});
    }
    EXPECT_EQ(run.set_buffer("A", bounds).run().get_buffer("A"), expected);
    EXPECT_THAT(format_decisions(run.compiled.shaders[Stage::Compute]),
                testing::AllOf(testing::HasSubstr("line 7: unrolled by a factor of 4\n"),
                               testing::HasSubstr("line 8: unrolled by a factor of 80\n")));
}

}  // namespace
}  // namespace trilife
