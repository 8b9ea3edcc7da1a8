#include "driver/compiler/listing.h"
#include "tests/driver/compiler/shader_run.h"

namespace trilife {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Arithmetic, MultiplyAddsAreFusedUnlessPrecise) {
    const float a = 1 + 0x1p-12F;  // Its square needs one more significand bit than a float has.
    const std::vector<float> inputs{a, -(1 + 0x1p-11F)};
    EXPECT_EQ(
        ShaderRun(make_glsl_source("void main() { color.x = v.x * v.x + v.y; }")).run(inputs).get_color()[0],
        0x1p-24F);
    EXPECT_EQ(ShaderRun(make_glsl_source("void main() { precise float f = v.x * v.x + v.y; color.x = f; }"))
                  .run(inputs)
                  .get_color()[0],
              0);
}

TEST(Arithmetic, PreservesAssociationAndNans) {
    ShaderRun run(make_glsl_source(
        "void main() { color = vec4(v.x + 1e8 - 1e8, v.x * 1e38 * 1e-38, v.y * 0.0, v.y - v.y); }"));
    EXPECT_THAT(run.run({3.5, INFINITY}).get_color(),
                ElementsAre(0, INFINITY, testing::IsNan(), testing::IsNan()));
}

TEST(Arithmetic, EliminatesUnusedComponents) {
    const ShaderRun run(make_glsl_source("void main() { color.x = clamp(-abs(v) * v + v, 0.0, 1.0).z; }"));
    EXPECT_EQ(run.program.header.input_row_count, 1);
    EXPECT_THAT(disassemble(run.program.code.at(1), run.program.header),
                ContainsRegex(R"(ffma.sat r., -\|r0\|, r0, r0)"));
    EXPECT_EQ(run.program.code.size(), 4);
}

TEST(Scheduler, HoistsTextureFetchesWithinRegisterTarget) {
    const auto count_fetches_before_first_add = [](int register_target) {
        CompilerConfig config;
        config.register_target = register_target;
        const ShaderRun run(make_glsl_source(R"(uniform sampler2D maps[6];
            void main() { color = v; for (int i = 0; i < 6; ++i) color += texture(maps[i], v.xy); })"),
                            config);
        const auto first_add = std::ranges::find(run.program.code, Opcode::FloatAdd, &Instruction::opcode);
        return std::ranges::count(run.program.code.begin(), first_add, Opcode::Texture, &Instruction::opcode);
    };
    EXPECT_EQ(count_fetches_before_first_add(0), 1);
    EXPECT_EQ(count_fetches_before_first_add(32), 6);
}

TEST(Allocator, ReducesRegisterBankConflicts) {
    const auto count_bank_conflicts = [](int bank_count) {
        CompilerConfig config;
        config.register_banks = bank_count;
        const ShaderRun run(make_glsl_source(R"(void main() { vec4 a = v, b = sin(v), c = cos(v);
            for (int i = 0; i < 8; ++i) { a = b * c + a; b = a * c + b; c = a * b + c; } color = c; })"),
                            config);
        return std::ranges::count_if(run.program.code, [](const Instruction& instruction) {
            const auto get_bank = [&](int i) { return instruction.source[i].index % 4; };
            return instruction.opcode == Opcode::FloatFma &&
                   (get_bank(0) == get_bank(1) || get_bank(1) == get_bank(2) || get_bank(0) == get_bank(2));
        });
    };
    EXPECT_LT(4 * count_bank_conflicts(4), count_bank_conflicts(1));
}

TEST(Allocator, SpillsToLocalMemoryAboveRegisterLimit) {
    const ShaderSource source = make_glsl_source(R"(void main() { float a[40];
        for (int i = 0; i < 40; ++i) a[i] = v.x + i;
        [[loop]] for (int n = 0; n < 2; ++n) for (int i = 0; i < 40; ++i) a[i] += a[i];
        for (int i = 0; i < 40; ++i) color.x += a[i]; })");
    CompilerConfig config;
    EXPECT_EQ(ShaderRun(source, config).program.header.local_word_count, 0);
    config.register_limit = 24;
    ShaderRun run(source, config);
    EXPECT_EQ(run.run({1}).get_color()[0], 4 * 40 * 41 / 2);
    EXPECT_LE(run.program.header.register_count, 24);
    EXPECT_THAT(run.compiled.shaders[Stage::Pixel].spilled_value_count, testing::Ge(40 - 24));
    EXPECT_GE(run.count_issued(Opcode::LoadLocal), 2 * (40 - 24));
    EXPECT_GE(run.count_issued(Opcode::StoreLocal), 2 * (40 - 24));
}

TEST(Arrays, OnlyArraysAboveSelectLimitUseLocalMemory) {
    const ShaderSource source = make_glsl_source(R"(void main() { float a[8];
        for (int i = 0; i < 8; ++i) a[i] = v.x * i;
        color.x = a[int(v.x) % 8]; })");
    for (const int limit : {7, 8}) {
        CompilerConfig config;
        config.select_limit = limit;
        ShaderRun run(source, config);
        EXPECT_EQ(run.program.header.local_word_count, limit == 8 ? 0 : 8);
        EXPECT_EQ(run.run_on_lane_indices().get_color(13)[0], 13 * 5);
    }
}

TEST(Arrays, OutOfRangeIndexDoesNotAccessOtherVariables) {
    const ShaderSource source =
        make_glsl_source(R"(uniform float table[4]; const float steps[4] = {1, 2, 3, 4};
        void main() {
            float before[12], a[12], after[12];
            int in_range_index = int(v.x) % 12;
            int out_of_range_index = int(v.x - 16) * (v.x < 8 || v.x > 24 ? 1 << 27 : 3);
            vec4 w = vec4(7);
            before[in_range_index] = after[in_range_index] = a[in_range_index] = 7;
            a[out_of_range_index] = w[out_of_range_index] =
                table[out_of_range_index] + steps[out_of_range_index];
            color = vec4(before[in_range_index], after[in_range_index],
                         a[out_of_range_index], w[out_of_range_index]); })");
    for (const int limit : {1, 256}) {
        CompilerConfig config;
        config.select_limit = limit;
        ShaderRun run(source, config);
        run.run_on_lane_indices();
        for (int lane = 0; lane < warp_size; ++lane)
            EXPECT_THAT(run.get_color(lane), testing::ElementsAre(7, 7, testing::Le(7), testing::Le(7)));
    }
}

TEST(LongShaders, BranchCompileCostIsIndependentOfVariableCount) {
    ShaderRun run(make_glsl_source(R"(void main() { float unused[65000], sum = 0;
        unused[0] = v.x;
        [[unroll]] for (int i = 0; i < 2000; ++i) if (v.x > i % 32) sum += 1;
        color = vec4(sum, unused[0], 0, 0); })"));
    EXPECT_THAT(run.run({2}).get_color(), testing::ElementsAre(2 * 63, 2, 0, 0));
}

TEST(LongShaders, ManyEarlyReturnsWithTheirOwnVariablesCompile) {
    std::string body;
    for (int i = 0; i < 1000; ++i) {
        const std::string name = "m" + std::to_string(i);
        body += "mat4 " + name + " = mat4(v, v, v, v); if (v.x < " + std::to_string(i) +
                ") { color = " + name + "[3] + " + std::to_string(i) + "; return; }\n";
    }
    EXPECT_THAT(ShaderRun(make_glsl_source("void main() {" + body + "}")).run({700, 1, 2, 3}).get_color(),
                testing::ElementsAre(1401, 702, 703, 704));
}

TEST(LongShaders, InstructionLimitAppliesAfterFusion) {
    // The 2^17 + 4 multiply-adds are more than 2^18 operations before fusion.
    std::string source = "void f0() { color = color * v + v; }";
    for (int i = 1; i <= 15; ++i) {
        const std::string call = "f" + std::to_string(i - 1) + "();";
        source += "void f" + std::to_string(i) + "() {" + call + call + "}";
    }
    ShaderRun run(make_glsl_source(source + "void main() { color = v; f15(); f0(); }"));
    EXPECT_THAT(run.run({1, 1, 1, 1}).get_color(), testing::Each(32770));
}

TEST(Listing, AnnotatesInstructionsWithSourceLines) {
    const ShaderRun run(
        {.text = "#version 330\r\nin float x; out float y;\r\nvoid main() {\r\n\ty = sqrt(x); // \x1b[2J\r\n"
                 "  if (x > 1.0) y += x;\r\n}\r\n",
         .origin = {"scene.yaml", 101}});
    EXPECT_THAT(format_disassembly(run.compiled.shaders[Stage::Pixel]),
                ContainsRegex(R"(sqrt r[^;]*; +104  y = sqrt\(x\); //  \[2J)"
                              "\n"));
    EXPECT_THAT(format_decisions(run.compiled.shaders[Stage::Pixel]), HasSubstr("line 105: flattened"));
    EXPECT_THAT(format_costs(run.compiled.shaders[Stage::Pixel]), HasSubstr("1 sfu"));
}

}  // namespace
}  // namespace trilife
