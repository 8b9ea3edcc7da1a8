#include "tests/driver/compiler/random_program.h"

#include <random>
#include <set>
#include <spirv-tools/optimizer.hpp>

#include "tests/driver/compiler/compiler_features.h"
#include "tests/driver/compiler/shader_run.h"
#include "tests/support/simd_targets.h"

namespace trilife {
namespace {

/// Returns `source` as SPIR-V in the form that other tools emit: inlined, with phis, and with values that are
/// live beyond their loops.
ShaderSource to_optimized_spirv(const ShaderSource& source) {
    std::vector<std::uint32_t> words = compile_to_spirv(source);
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_3);
    EXPECT_TRUE(optimizer.RegisterPassesFromFlags(
        {"--wrap-opkill", "--merge-return", "--inline-entry-points-exhaustive", "--eliminate-dead-functions",
         "--private-to-local", "--ssa-rewrite", "--merge-blocks"}));
    EXPECT_TRUE(optimizer.Run(words.data(), words.size(), &words));
    return make_spirv_source(words);
}

void check_on_every_simd_target(ShaderRun& run, const RandomProgram& program, std::uint32_t seed) {
    std::mt19937 random(seed);
    std::array<std::uint32_t, RandomProgram::uniform_count> table{};
    std::array<std::array<std::uint32_t, RandomProgram::input_count>, warp_size> inputs{};
    std::ranges::generate(table, std::ref(random));
    for (auto& lane_inputs : inputs) std::ranges::generate(lane_inputs, std::ref(random));
    if (!run.compiled.uniforms.empty()) run.set_uniform("table", std::vector(table.begin(), table.end()));
    std::vector<RandomProgram::Result> expected;
    expected.reserve(inputs.size());
    for (const auto& lane_inputs : inputs) expected.push_back(program.evaluate(lane_inputs, table));
    // Only a shader that always discards may read fewer input rows.
    if (run.program.header.input_row_count < RandomProgram::input_count) {
        ASSERT_TRUE(std::ranges::all_of(expected, &RandomProgram::Result::is_discarded));
    }

    for_each_simd_target([&] {
        run.run([&](int lane, int row) { return std::bit_cast<float>(inputs[lane][row]); });
        for (int lane = 0; lane < warp_size; ++lane) {
            ASSERT_EQ((run.warp.live_lanes >> lane & 1) == 0, expected[lane].is_discarded) << "lane " << lane;
            for (int row = 0; row < RandomProgram::output_count && !expected[lane].is_discarded; ++row)
                ASSERT_EQ(run.outputs[row].bits[lane], expected[lane].words[row])
                    << "row " << row << " of lane " << lane;
        }
    });
}

enum class CompileMode : std::uint8_t { Default, Flattened, Branched, FromSpirv };

using RandomPrograms = testing::TestWithParam<std::tuple<CompileMode, bool>>;

/// TRILIFE_RANDOM_PROGRAMS overrides the number of programs.
TEST_P(RandomPrograms, AgreeWithScalarEvaluation) {
    const auto [mode, should_spill] = GetParam();
    const char* count_override = std::getenv("TRILIFE_RANDOM_PROGRAMS");
    const int program_count = count_override != nullptr        ? std::stoi(count_override)
                              : mode == CompileMode::FromSpirv ? 10
                                                               : 30;
    int spilled_value_count = 0, branch_count = 0, guard_count = 0;
    std::set<Opcode> opcodes;
    for (int i = 0; i < program_count && !HasFailure(); ++i) {
        CompilerConfig config;
        if (should_spill) config.register_limit = 16;
        if (mode == CompileMode::Flattened || mode == CompileMode::Branched) {
            config.flatten_limit = mode == CompileMode::Flattened ? 1 << 20 : 0;
            config.uniform_flatten_limit = config.flatten_limit();
        }
        if (mode == CompileMode::Branched) config.unroll_limit = 0;
        select_instruction_set(config, i);
        const std::uint32_t seed = 4 * i + static_cast<int>(mode);
        const RandomProgram program = make_random_program(seed);
        SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + program.text);
        const ShaderSource source{.text = program.text};
        ShaderRun run(mode == CompileMode::FromSpirv ? to_optimized_spirv(source) : source, config);
        EXPECT_LE(run.program.header.register_count, config.register_limit);
        check_on_every_simd_target(run, program, seed);
        spilled_value_count += run.compiled.shaders[Stage::Pixel].spilled_value_count;
        branch_count += run.count_instructions(Opcode::Branch);
        for (const Instruction& instruction : run.program.code) {
            guard_count += instruction.has_guard() ? 1 : 0;
            opcodes.insert(instruction.opcode);
        }
    }
    using enum Opcode;
    EXPECT_THAT(opcodes, testing::IsSupersetOf({IntAdd3, ShiftLeftAdd, ShiftRightAdd, BitTest, Logic3,
                                                FunnelShift, ExtractBits, SetJoin}));
    EXPECT_GT(guard_count, 0);
    EXPECT_EQ(spilled_value_count > 0, should_spill);
    EXPECT_GT(branch_count, program_count);
}

TEST(OptimizedSpirv, InnerLoopWithBreakCanFeedOnlyOuterLoopPhi) {
    ShaderRun run(to_optimized_spirv(make_glsl_source(R"(void main() {
        float sum = 0;
        for (int i = 0; i < v.x; ++i)
            for (int j = 0; j < 3; ++j) { if (j >= v.x) break; sum += v.x; }
        color = vec4(sum); })")));
    run.run_on_lane_indices();
    for (int lane = 0; lane < warp_size; ++lane)
        EXPECT_EQ(run.get_color(lane)[0], lane * std::min(lane, 3) * lane);
}

std::string format_test_name(const testing::TestParamInfo<RandomPrograms::ParamType>& test) {
    constexpr std::array names{"Default", "Flattened", "Branched", "FromSpirv"};
    return names[static_cast<int>(std::get<0>(test.param))] +
           std::string(std::get<1>(test.param) ? "AndSpilled" : "");
}

INSTANTIATE_TEST_SUITE_P(, RandomPrograms,
                         testing::Combine(testing::Values(CompileMode::Default, CompileMode::Flattened,
                                                          CompileMode::Branched, CompileMode::FromSpirv),
                                          testing::Bool()),
                         format_test_name);

}  // namespace
}  // namespace trilife
