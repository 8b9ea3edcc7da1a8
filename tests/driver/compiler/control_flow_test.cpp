#include "tests/driver/compiler/shader_run.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Returns a shader with `iteration_count` dependent multiply-adds under the `if` given by
/// `control_statement`, on line 2.
ShaderSource make_branch_shader(const std::string& control_statement, int iteration_count) {
    return make_hlsl_source("float k; float costly(float x) { [unroll] for (int i = 0; i < " +
                            std::to_string(iteration_count) +
                            "; ++i) x = x * x + x; return x; }\nfloat4 main(float x : X) : SV_Target { " +
                            control_statement + " x = costly(x); return x; }");
}

TEST(Branches, OnlyShortBranchesAreFlattened) {
    const ShaderRun short_branch(make_branch_shader("if (x < 0)", 2)),
        long_branch(make_branch_shader("if (x < 0)", 40));
    EXPECT_EQ(short_branch.count_instructions(Opcode::Branch), 0);
    EXPECT_THAT(short_branch.format_decisions(), HasSubstr("2: flattened: the condition is divergent"));
    EXPECT_EQ(long_branch.count_instructions(Opcode::Branch), 1);
    EXPECT_THAT(long_branch.format_decisions(),
                HasSubstr("2: branch: the condition is divergent, and both arms take 40"));
}

TEST(Branches, FlattenLimitsAreConfigurable) {
    CompilerConfig config;
    config.flatten_limit = 41;
    EXPECT_EQ(ShaderRun(make_branch_shader("if (x < 0)", 40), config).count_instructions(Opcode::Branch), 0);
    EXPECT_EQ(ShaderRun(make_branch_shader("if (k < 0)", 40), config).count_instructions(Opcode::Branch), 1);
    config.uniform_flatten_limit = 41;
    EXPECT_EQ(ShaderRun(make_branch_shader("if (k < 0)", 40), config).count_instructions(Opcode::Branch), 0);
}

TEST(Branches, HintsOverrideFlattenLimit) {
    ShaderRun branched(make_branch_shader("[branch] if (x < 0)", 2)),
        flattened(make_branch_shader("[flatten] if (x < 0)", 40));
    EXPECT_EQ(branched.run({1}).count_issued(Opcode::FloatFma), 0);
    EXPECT_THAT(branched.format_decisions(), HasSubstr("2: branch: the source has the [branch] attribute"));
    EXPECT_EQ(flattened.run({1}).count_issued(Opcode::FloatFma), 40);
    EXPECT_EQ(flattened.get_color()[0], 1);
    EXPECT_THAT(flattened.format_decisions(),
                HasSubstr("2: flattened: the source has the [flatten] attribute"));
}

TEST(Branches, UniformBranchNeedsNoReconvergence) {
    const ShaderRun uniform(make_branch_shader("if (sin(k) < 0)", 8)),
        divergent(make_branch_shader("[branch] if (sin(x) < 0)", 8));
    EXPECT_THAT(uniform.format_decisions(), HasSubstr("2: branch: the condition is uniform"));
    EXPECT_EQ(uniform.count_instructions(Opcode::Join), 0);
    EXPECT_EQ(divergent.count_instructions(Opcode::Join), 1);
}

TEST(Branches, LogicalOperatorsShortCircuitInGlslButNotHlsl) {
    EXPECT_EQ(ShaderRun(make_branch_shader("if (k > 0 && costly(x + 1) > 2)", 40))
                  .run({1})
                  .count_issued(Opcode::FloatFma),
              40);
    EXPECT_EQ(ShaderRun(make_branch_shader("if (!(k == 0 || costly(x + 1) > 2))", 40))
                  .run({1})
                  .count_issued(Opcode::FloatFma),
              40);
    EXPECT_EQ(ShaderRun(make_branch_shader("if (k > 0) if (costly(x + 1) > 2)", 40))
                  .run({1})
                  .count_issued(Opcode::FloatFma),
              0);

    const std::string counter_function = "bool bump() { calls += 1; return true; }\n";
    ShaderRun hlsl_run(make_hlsl_source(
        "static float calls = 0;" + counter_function +
        "float4 main(float x : X) : SV_Target { bool b = x < 0 && bump(); return calls + b; }"));
    ShaderRun glsl_run(
        make_glsl_source("float calls = 0;" + counter_function +
                         "void main() { bool b = v.x < 0 && bump(); color = vec4(calls + float(b)); }"));
    EXPECT_EQ(hlsl_run.run({1}).get_color()[0], 1);
    EXPECT_EQ(glsl_run.run({1}).get_color()[0], 0);
}

/// Returns a shader that evaluates `texture_call` on line 3, under `control_statement`.
ShaderSource make_texture_branch_shader(const std::string& control_statement,
                                        const std::string& texture_call) {
    return make_glsl_source(
        "uniform sampler2D map; uniform float k;\nvoid main() { color = v; vec2 dx = dFdx(v.xy), dy = "
        "dFdy(v.xy);" +
        control_statement + "\ncolor += " + texture_call + "; }");
}

TEST(Derivatives, ImplicitDerivativeFlattensDivergentBranch) {
    ShaderRun run(make_texture_branch_shader("if (v.z < 0)", "texture(map, v.xy)"));
    EXPECT_EQ(run.run_on_lane_indices().count_issued(Opcode::Texture), 1);
    EXPECT_THAT(run.format_decisions(), HasSubstr("implicit derivative needs the whole quad"));
    EXPECT_THAT(run.compiled.warnings, IsEmpty());
}

TEST(Derivatives, WarnsIfDivergentControlFlowCannotBeFlattened) {
    for (const char* control_statement : {"[[branch]] if (v.z < 0)", "for (float f = v.z; f < 9; ++f)"})
        EXPECT_THAT(ShaderRun(make_texture_branch_shader(control_statement, "texture(map, v.xy + color.w)"))
                        .compiled.warnings,
                    ElementsAre(HasSubstr("test.frag:3: an implicit derivative in divergent control flow")));
}

TEST(Derivatives, FetchIsSkippedWithExplicitLodOrUniformBranch) {
    for (const ShaderSource& source :
         {make_texture_branch_shader("if (v.z < 0)", "textureGrad(map, v.xy, dx, dy)"),
          make_texture_branch_shader("if (v.z < 0)", "textureLod(map, v.xy, 2)"),
          make_texture_branch_shader("if (k < 0)", "texture(map, v.xy)")}) {
        ShaderRun run(source);
        EXPECT_EQ(run.count_instructions(Opcode::Texture), 1);
        EXPECT_EQ(run.run_on_lane_indices().count_issued(Opcode::Texture), 0);
        EXPECT_THAT(run.compiled.warnings, IsEmpty());
    }
}

TEST(Derivatives, DiscardedPixelsBecomeHelperLanes) {
    ShaderRun run(
        make_glsl_source("void main() { if (int(v.x) % 2 == 1) discard; color = vec4(dFdx(v.x * v.x)); }"));
    run.run_on_lane_indices();
    EXPECT_EQ(run.warp.live_lanes, 0x55555555);
    EXPECT_EQ(run.get_color(4)[0], 5 * 5 - 4 * 4);
}

TEST(Loops, HintsAndUnrollLimitControlUnrolling) {
    const auto make_loop_shader = [](const std::string& hint, const std::string& iteration_count) {
        return make_hlsl_source("int n; float4 main(float x : X) : SV_Target {\n" + hint +
                                " for (int i = 0; i < " + iteration_count +
                                "; ++i) x = x * 2 + i; return x; }");
    };
    CompilerConfig config;
    EXPECT_EQ(ShaderRun(make_loop_shader("", "4"), config).count_instructions(Opcode::Branch), 0);
    ShaderRun rolled(make_loop_shader("[loop]", "4"), config);
    EXPECT_EQ(rolled.count_instructions(Opcode::FloatFma), 1);
    EXPECT_EQ(rolled.run({1}).get_color()[0], 27);
    EXPECT_THAT(rolled.format_decisions(), HasSubstr("2: loop: the source has the [loop] attribute"));

    config.unroll_limit = 4;
    EXPECT_THAT(ShaderRun(make_loop_shader("", "4"), config).format_decisions(),
                HasSubstr("over 4 operations"));
    ShaderRun unrolled(make_loop_shader("[unroll]", "4"), config);
    EXPECT_EQ(unrolled.count_instructions(Opcode::Branch), 0);
    EXPECT_EQ(unrolled.run({1}).get_color()[0], 27);
    EXPECT_THAT(ShaderRun(make_loop_shader("[unroll]", "n")).compiled.warnings,
                ElementsAre(HasSubstr("test.hlsl:2: [unroll] is ignored")));
}

TEST(Loops, DiscardedPixelDoesNotEnterLaterLoop) {
    ShaderRun run(make_glsl_source(
        "void main() { if (v.x == 0) discard; float f = 0; while (f < 40) f += v.x; color = vec4(f); }"));
    EXPECT_EQ(run.run_on_lane_indices().get_color(3)[0], 42);
    EXPECT_EQ(run.warp.live_lanes, ~1U);
}

}  // namespace
}  // namespace trilife
