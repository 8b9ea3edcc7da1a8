// Tests the choice of compound, guarded and uniform instructions, and partial unrolling.
#include <fmt/format.h>

#include "tests/driver/compiler/compute_run.h"

namespace trilife {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Returns the code of `statements`, which change `x` from the per-lane words `x`, `y` and `z`.
Program compile_statements(const std::string& statements, const CompilerConfig& config = CompilerConfig()) {
    const ShaderSource source = make_compute_source(fmt::format(R"(layout(local_size_x = 32) in;
        buffer A {{ uvec4 a[]; }}; shared uint s[64]; uniform uint n;
        void main() {{
            uint i = gl_LocalInvocationID.x, x = a[i].x, y = a[i].y, z = a[i].z;
            {}
            a[i].x = x;
        }})",
                                                                statements));
    return ComputeRun(source, config).program;
}

/// Returns the mnemonics of the instructions between the load of the inputs and the store of the result.
std::string get_selected_mnemonics(const std::string& statements,
                                   const CompilerConfig& config = CompilerConfig()) {
    const std::vector<Instruction> code = compile_statements(statements, config).code;
    std::vector<std::string> names;
    auto instruction = std::ranges::find(code, Opcode::LoadGlobal, &Instruction::opcode);
    for (++instruction; instruction->opcode != Opcode::StoreGlobal; ++instruction)
        names.push_back(fmt::format("{}{}", instruction->has_guard() ? "@" : "",
                                    get_opcode_info(instruction->opcode).name));
    return fmt::to_string(fmt::join(names, " "));
}

TEST(InstructionSelection, CombinesIntegerOperations) {
    EXPECT_EQ(get_selected_mnemonics("x = x - y + z;"), "iadd3");
    EXPECT_EQ(get_selected_mnemonics("x = (x & y) | (~x & z);"), "lop3");
    EXPECT_EQ(get_selected_mnemonics("x = x * 16u + y;"), "shladd");
    EXPECT_EQ(get_selected_mnemonics("x = (x >> 3) + y;"), "shradd");
    EXPECT_EQ(get_selected_mnemonics("x = x << 5 | x >> 27;"), "shf");
    EXPECT_EQ(get_selected_mnemonics("x = bitfieldExtract(x, 5, 9);"), "bfe");
    EXPECT_EQ(get_selected_mnemonics("x = (x & 4u) == 0u ? y : z;"), "btest sel");
    EXPECT_THAT(disassemble(compile_statements("while (x < y && x * x < z) x += 3u;")),
                HasSubstr("ucmp.lt.and"));
    EXPECT_EQ(get_selected_mnemonics("x = all(lessThan(uvec2(x, y), uvec2(y, z))) ? y : z;"),
              "ucmp ucmp sel");
}

TEST(InstructionSelection, UsesOnlyTheInstructionsOfTheChip) {
    CompilerConfig config;
    config.three_input_integer = false;
    config.bit_field_extract = false;
    config.predication = false;
    EXPECT_EQ(get_selected_mnemonics("x = x - y + z;", config), "iadd iadd");
    EXPECT_EQ(get_selected_mnemonics("x = bitfieldExtract(x, 5, 9);", config), "ushr and");
    EXPECT_THAT(get_selected_mnemonics("if (y < z) x += s[i];", config), Not(HasSubstr("@")));
}

TEST(InstructionSelection, PredicatesShortBranches) {
    EXPECT_EQ(get_selected_mnemonics("if (y < z) x += y;"), "ucmp @iadd");
    const Program program = compile_statements("if (y < z) s[i] = x; else x = s[i + 32u];");
    EXPECT_THAT(disassemble(program),
                testing::AllOf(HasSubstr("@p0 sts"), HasSubstr("@~p0 lds"), Not(HasSubstr("bra"))));
    EXPECT_EQ(program.header.predicate_count, 1);
}

TEST(InstructionSelection, AnnouncesTheJoinOfDivergentBranchesOnly) {
    EXPECT_THAT(get_selected_mnemonics("while (x > y) x >>= 1;"), ContainsRegex("setjoin .* join"));
    EXPECT_THAT(get_selected_mnemonics("for (uint k = n; k > 1u; k >>= 1) x *= y;"), Not(HasSubstr("join")));
}

TEST(InstructionSelection, MovesAdditionsToAnIdleMultiplier) {
    const auto count_multiplier_instructions = [](const std::string& statement) {
        CompilerConfig config;
        config.add_on_multiplier = true;
        const Program program = compile_statements("for (int k = 0; k < 20; ++k) " + statement, config);
        return std::ranges::count_if(program.code, [](const Instruction& instruction) {
            return instruction.route == Route::Multiply;
        });
    };
    EXPECT_GE(count_multiplier_instructions("x = ((x >> 1) ^ x) + y;"), 20);
    EXPECT_EQ(count_multiplier_instructions("{ x += y; y = x * y * y; }"), 0);
}

TEST(InstructionSelection, KeepsUniformLoopCounterInUniformRegister) {
    CompilerConfig config;
    config.uniform_registers = 63;
    const Program program = compile_statements("for (uint k = n; k > 0u; k >>= 1) x ^= x * k;", config);
    EXPECT_THAT(disassemble(program), HasSubstr("ushr.uniform u0, u0, 0x1"));
    EXPECT_EQ(program.header.uniform_register_count, 1);
}

TEST(InstructionSelection, KeepsAbsoluteValueOffUniformDataPath) {
    CompilerConfig config;
    config.uniform_registers = 63;
    EXPECT_GT(compile_statements("x ^= uint(-int(n));", config).header.uniform_register_count, 0);
    EXPECT_EQ(compile_statements("x ^= uint(abs(int(n)));", config).header.uniform_register_count, 0);
}

TEST(InstructionSelection, BalancesPipesAcrossBranches) {
    CompilerConfig config;
    config.add_on_multiplier = true;
    const Program program = compile_statements(
        "for (int k = 0; k < 20; ++k) x = ((x >> 1) ^ x) + y;"
        "if (x > n) for (int k = 0; k < 100; ++k) x *= x;",
        config);
    EXPECT_TRUE(std::ranges::none_of(
        program.code, [](const Instruction& instruction) { return instruction.route == Route::Multiply; }));
}

TEST(PartialUnrolling, CountersReachTheLimitsOfTheirType) {
    ComputeRun run(R"(layout(local_size_x = 32) in; buffer A { uvec4 a[]; };
        void main() {
            uint lane = gl_LocalInvocationID.x;
            uvec4 counts = uvec4(0u);
            for (uint i = 0u; i <= lane; ++i) counts.x += 1u;
            for (uint i = ~0u; i > ~lane; --i) counts.y += 1u;
            for (int i = 0x7fffffff; i >= 0x7fffffff - int(lane); i -= 2) counts.z += 1u;
            for (uint i = 3u; i < 3000u; i += 3u) counts.w += lane;
            a[lane] = counts;
        })");
    std::vector<std::uint32_t> expected;
    for (std::uint32_t lane = 0; lane < warp_size; ++lane)
        expected.insert(expected.end(), {lane + 1, lane, lane / 2 + 1, 999 * lane});
    EXPECT_EQ(run.set_buffer("A", std::vector<std::uint32_t>(expected.size())).run().get_buffer("A"),
              expected);
    EXPECT_EQ(
        std::ranges::count_if(run.compiled.shaders[Stage::Compute].decisions,
                              [](const Remark& remark) { return remark.text.starts_with("unrolled by"); }),
        4);
}

TEST(PartialUnrolling, GeometricLoopsStayRolledOnRequest) {
    const std::string loop = "for (uint k = 8u; k > 0u; k >>= 1) x ^= x * y;";
    EXPECT_THAT(get_selected_mnemonics(loop), Not(HasSubstr("bra")));
    CompilerConfig config;
    config.unroll_geometric_loops = false;
    EXPECT_THAT(get_selected_mnemonics(loop, config), HasSubstr("bra"));
}

TEST(InstructionSelection, IntegerBooleansGiveTheSameValues) {
    CompilerConfig config;
    config.integer_booleans = true;
    ComputeRun run(make_compute_source(R"(layout(local_size_x = 1) in; buffer A { vec2 a, b; };
        void main() { b = mix(b, -b, lessThan(a, vec2(2))); a = step(2.0, a); })"),
                   config);
    EXPECT_THAT(run.set_buffer<float>("A", {1, 3, 5, 7}).run().get_buffer<float>("A"),
                testing::ElementsAre(0, 1, -5, 7));
    EXPECT_EQ(run.count_instructions(Opcode::IntToFloat), 2);
}

TEST(IntegerDivision, IsExactNextToMultiplesOfTheDivisor) {
    std::vector<std::uint32_t> operands, expected;
    for (int bit = 0; bit < 32; ++bit) {
        for (const std::uint32_t divisor :
             {1U << bit, (1U << bit) + 1, (2U << bit) - 1, 0xb504f333U >> bit}) {
            const std::uint32_t multiple = ~0U / divisor * divisor;
            for (const std::uint32_t dividend : {~0U, multiple, multiple - 1, divisor - 1}) {
                operands.insert(operands.end(), {dividend, divisor});
                expected.insert(expected.end(), {dividend / divisor, dividend % divisor});
            }
        }
    }
    ComputeRun run(R"(layout(local_size_x = 512) in; buffer A { uvec2 a[]; };
        void main() { uvec2 v = a[gl_LocalInvocationID.x]; a[gl_LocalInvocationID.x] = uvec2(v.x / v.y, v.x % v.y); })");
    EXPECT_EQ(run.set_buffer("A", operands).run().get_buffer("A"), expected);
}

}  // namespace
}  // namespace trilife
