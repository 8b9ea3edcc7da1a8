#include <random>

#include "driver/compiler/ir/constant_folding.h"
#include "tests/driver/compiler/shader_run.h"
#include "tests/support/format_oracle.h"
#include "tests/support/simd_targets.h"

namespace trilife {
namespace {

using oracle::half_to_double;
using testing::ElementsAre;

constexpr std::uint32_t half_infinity = 0x7c00;

/// Compares bit for bit, except that all NaNs are equal.
bool is_identical(float actual, double expected) {
    return std::isnan(expected) ? std::isnan(actual)
                                : actual == expected && std::signbit(actual) == std::signbit(expected);
}

/// Returns the signed distance to the half of next larger magnitude, treating 65,536 as the successor of the
/// largest finite half.
double get_half_ulp(std::uint32_t bits) {
    return ((bits & 0x7fff) == half_infinity - 1 ? std::copysign(65536, half_to_double(bits))
                                                 : half_to_double(bits + 1)) -
           half_to_double(bits);
}

/// Rounds `value` to the nearest half, ties to even, by binary search.
double round_to_nearest_half(double value) {
    if (!std::isfinite(value)) return value;
    std::uint32_t lower_bits = 0;
    for (std::uint32_t step = 1 << 14; step > 0; step /= 2)
        if (lower_bits + step < half_infinity && half_to_double(lower_bits + step) <= std::abs(value))
            lower_bits += step;
    const double midpoint = half_to_double(lower_bits) + get_half_ulp(lower_bits) / 2;
    const bool should_round_up =
        std::abs(value) > midpoint || (std::abs(value) == midpoint && lower_bits % 2 == 1);
    return std::copysign(half_to_double(lower_bits + (should_round_up ? 1 : 0)), value);
}

/// Returns the half `bits` and the floats just below, at and just above its midpoint with the next half. Each
/// is paired with the half that it must round to.
std::array<std::pair<float, std::uint32_t>, 4> make_rounding_cases(std::uint32_t bits) {
    const std::pair exact(static_cast<float>(half_to_double(bits)), bits);
    if (!std::isfinite(exact.first)) return {exact, exact, exact, exact};
    const auto tie = static_cast<float>(exact.first + get_half_ulp(bits) / 2);
    return {exact,
            {std::nextafter(tie, 0.0F), bits},
            {tie, bits + bits % 2},
            {std::nextafter(tie, 2 * tie), bits + 1}};
}

TEST(Half, EveryValueWidensExactly) {
    ShaderRun run(
        make_glsl_source("void main() { color = vec4(unpackHalf2x16(floatBitsToUint(v.x)), 0, 0); }"));
    for_each_simd_target([&] {
        for (std::uint32_t first_bits = 0; first_bits < 65536; first_bits += warp_size) {
            run.run([&](int lane, int) {
                return std::bit_cast<float>((first_bits + lane) | ~(first_bits + lane) << 16);
            });
            for (int lane = 0; lane < warp_size; ++lane) {
                ASSERT_PRED2(is_identical, run.get_color(lane)[0], half_to_double(first_bits + lane));
                ASSERT_PRED2(is_identical, run.get_color(lane)[1], half_to_double(65535 - first_bits - lane));
            }
        }
    });
}

TEST(Half, FloatsAroundEveryValueRoundToNearestEven) {
    ShaderRun run(make_glsl_source(
        "void main() { color.xy = uintBitsToFloat(uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw))); }"));
    for_each_simd_target([&] {
        for (std::uint32_t first_bits = 0; first_bits < 65536; first_bits += warp_size) {
            run.run([&](int lane, int row) { return make_rounding_cases(first_bits + lane)[row].first; });
            for (int lane = 0; lane < warp_size; ++lane) {
                for (int i = 0; i < 4; ++i) {
                    const std::uint32_t actual = run.outputs[i / 2].bits[lane] >> i % 2 * 16 & 0xffff;
                    ASSERT_PRED2(is_identical, half_to_double(actual),
                                 half_to_double(make_rounding_cases(first_bits + lane)[i].second));
                }
            }
        }
    });
}

TEST(Half, ConstantConversionMatchesHardware) {
    for (std::uint32_t bits = 0; bits < 65536; ++bits) {
        ASSERT_PRED2(is_identical, compiler::widen_half(bits), half_to_double(bits));
        for (const auto& [value, rounded] : make_rounding_cases(bits))
            ASSERT_PRED2(is_identical, half_to_double(compiler::round_to_half(value)),
                         half_to_double(rounded));
    }
}

TEST(Half, ArithmeticRoundsOnceAndKeepsSubnormalsInfinitiesAndNans) {
    ShaderRun run(make_glsl_source(R"(void main() {
        f16vec3 h = f16vec3(v.xyz);
        precise float16_t sum = h.x + h.y, product = h.x * h.y, fused = fma(h.x, h.y, h.z);
        color = vec4(sum, product, fused, h.x < h.y); })"));
    for_each_simd_target([&] {
        std::mt19937 random(1);
        for (int iteration = 0; iteration < 300; ++iteration) {
            std::array<std::array<double, 3>, warp_size> inputs{};
            for (auto& lane_inputs : inputs)
                for (double& input : lane_inputs)
                    input = half_to_double(random() & (iteration % 3 == 0 ? 0x9fff : 0xffff));
            run.run([&](int lane, int row) { return static_cast<float>(inputs[lane][row]); });
            for (int lane = 0; lane < warp_size; ++lane) {
                const auto [a, b, c] = inputs[lane];
                ASSERT_PRED2(is_identical, run.get_color(lane)[0], round_to_nearest_half(a + b));
                ASSERT_PRED2(is_identical, run.get_color(lane)[1], round_to_nearest_half(a * b));
                ASSERT_PRED2(is_identical, run.get_color(lane)[2], round_to_nearest_half(a * b + c));
                ASSERT_EQ(run.get_color(lane)[3], a < b ? 1 : 0);
            }
        }
    });
}

TEST(Half, AllHalfTypesOverflowInSourceOrder) {
    CompilerConfig forced_half_config;
    forced_half_config.relaxed_cost_model = false;
    const std::vector<float> inputs{60000, 30000, 40000};
    const std::string es_header = "#version 300 es\nprecision mediump float; in vec3 v; out vec4 color;\n";
    const ShaderSource mediump{
        .text = es_header + "void main() { color = vec4(v.x + v.y - v.z, v.x + (v.y - v.z), 0, 0); }"};
    const ShaderSource min16 = make_hlsl_source(R"(float4 main(float3 v : V) : SV_Target {
        min16float3 h = v; return float4(h.x + h.y - h.z, h.x + (h.y - h.z), 0, 0); })");
    const ShaderSource explicit_type = make_glsl_source(
        "void main() { f16vec3 h = f16vec3(v); color = vec4(h.x + h.y - h.z, h.x + (h.y - h.z), 0, 0); }");
    for (const ShaderSource& source :
         {mediump, min16, explicit_type, make_spirv_source(compile_to_spirv(mediump))})
        EXPECT_THAT(ShaderRun(source, forced_half_config).run(inputs).get_color(),
                    ElementsAre(INFINITY, round_to_nearest_half(50000), 0, 0));
    EXPECT_THAT(ShaderRun(explicit_type).run(inputs).get_color(),
                ElementsAre(INFINITY, round_to_nearest_half(50000), 0, 0));

    CompilerConfig fp32_config;
    fp32_config.relaxed_as_half = false;
    for (const ShaderSource& source : {mediump, min16})
        EXPECT_THAT(ShaderRun(source, fp32_config).run(inputs).get_color(), ElementsAre(50000, 50000, 0, 0));
}

TEST(Half, Min16floatFollowsHlslPromotionRules) {
    CompilerConfig forced_half_config;
    forced_half_config.relaxed_cost_model = false;
    const auto evaluate_code = [&](const std::string& code) {
        return ShaderRun(
                   make_hlsl_source(R"(struct S { min16float h; float f; }; static const float big = 1000;
            min16float narrow(float f) { return f; }
            float wide(min16float h, float f) { return h * f; }
            float4 main(float v : V) : SV_Target { min16float h = v; )" +
                                    code + "}"),
                   forced_half_config)
            .run({1000})
            .get_color()[0];
    };
    for (const char* code :
         {"return h * h;", "return h * 1000;", "min16float2 p = h; return dot(p, p.yx) / 2;",
          "return (min16float)v * narrow(v);", "S s = {v, v}; return s.h * s.h;",
          "min16float a[2] = {h, h}; return lerp(a[0], -a[1], 0) * (v > 0 ? h : 1);"})
        EXPECT_EQ(evaluate_code(code), INFINITY) << code;
    for (const char* code : {"float f = h; return f * f;", "float f = h; f *= h; return f;", "return h * v;",
                             "return (float)h * 1000;", "return h * big;", "return wide(h, h);",
                             "S s; s.h = h; s.f = h; return s.f * s.h;", "h = v * v / 1000; return h * v;"})
        EXPECT_EQ(evaluate_code(code), 1e6) << code;
}

TEST(Half, VectorsUseOneInstructionPerPair) {
    const ShaderSource source =
        make_glsl_source("void main() { f16vec4 h = f16vec4(v); color = vec4(h * h + h); }");
    ShaderRun paired(source);
    EXPECT_EQ(paired.count_instructions(Opcode::HalfFma), 2);
    EXPECT_EQ(paired.count_instructions(Opcode::FloatToHalf), 2);
    EXPECT_EQ(paired.count_instructions(Opcode::HalfToFloat), 4);
    EXPECT_EQ(paired.count_instructions(Opcode::HalfPack), 0);
    EXPECT_THAT(paired.run({1, 2, 3, 4}).get_color(), ElementsAre(2, 6, 12, 20));

    CompilerConfig config;
    config.pair_halves = false;
    ShaderRun unpaired(source, config);
    EXPECT_EQ(unpaired.count_instructions(Opcode::HalfFma), 4);
    EXPECT_THAT(unpaired.run({1, 2, 3, 4}).get_color(), ElementsAre(2, 6, 12, 20));
}

TEST(Half, SwizzlesAreFreeOnlyWithinPair) {
    const auto get_code_size = [](const std::string& swizzle) {
        return ShaderRun(make_glsl_source(
                             "void main() { f16vec4 h = f16vec4(v); for (int i = 0; i < 8; ++i) h = h * h." +
                             swizzle + " + h; color = vec4(h); }"))
            .program.code.size();
    };
    EXPECT_EQ(get_code_size("yxwz"), get_code_size("xyzw"));

    EXPECT_GE(get_code_size("yzwx"), get_code_size("xyzw") + 8);
}

TEST(Half, ScalarLoopIsPairedOnlyWhenUnrolled) {
    const auto count_multiplications = [](const std::string& hint) {
        ShaderRun run(make_glsl_source("void main() { f16vec4 h = f16vec4(v); [[" + hint +
                                       "]] for (int i = 0; i < 4; ++i) h[i] *= h[i]; color = vec4(h); }"));
        EXPECT_THAT(run.run({1, 2, 3, 4}).get_color(), ElementsAre(1, 4, 9, 16));
        return run.count_issued(Opcode::HalfMul);
    };
    EXPECT_EQ(count_multiplications("loop"), 4);
    EXPECT_EQ(count_multiplications("unroll"), 2);
}

TEST(Half, SquaresOfSeparateValuesPairWithOnePack) {
    ShaderRun run(make_glsl_source(R"(void main() {
        float16_t a = float16_t(v.x) * 2.0hf, b = a * 1.5hf;
        for (int i = 0; i < 2; ++i) a = a * a - 1.0hf, b = b * b - 1.0hf;
        color = vec4(a, b, 0, 0); })"));
    EXPECT_EQ(run.count_instructions(Opcode::HalfFma), 2);
    EXPECT_EQ(run.count_instructions(Opcode::HalfPack), 1);
    EXPECT_THAT(run.run({1, 0, 0, 0}).get_color(), ElementsAre(8, 63, 0, 0));
}

TEST(Half, TwoValuesShareOneRegister) {
    const auto count_registers = [](const std::string& type) {
        return ShaderRun(make_glsl_source("#define T " + type + R"(
            uniform int iteration_count;
            void main() {
                T a[16], sum = T(0);
                for (int i = 0; i < 16; ++i) a[i] = T(v * float(i));
                for (int n = 0; n < iteration_count; ++n)
                    for (int i = 0; i < 16; ++i) a[i] = a[i] * a[(i + 1) % 16] + a[i];
                for (int i = 0; i < 16; ++i) sum += a[i];
                color = vec4(sum); })"))
            .program.header.register_count;
    };
    EXPECT_GE(count_registers("vec4"), 64);
    EXPECT_LE(count_registers("f16vec4"), 40);
}

}  // namespace
}  // namespace trilife
