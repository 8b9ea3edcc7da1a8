// Checks that constant expressions have the values that the GLSL specification defines for run-time
// evaluation.
#include <fmt/format.h>

#include <climits>
#include <cmath>

#include "tests/driver/compiler/shader_run.h"

namespace trilife {
namespace {

template <class Value>
struct ExpressionCase {
    std::string operands;  ///< One declaration without a storage qualifier.
    std::string expression;
    Value expected;
    float tolerance = 0;  ///< The tolerance relative to `expected`.
};

/// Evaluates the expression with constant operands in a global `const`, which only the parser can fold, and
/// with uniform operands on the SM. `to_float` is the function that stores a `type` in a float.
template <class Value>
std::array<Value, 2> evaluate_as_constant_and_uniform(const ExpressionCase<Value>& test_case,
                                                      const char* type, const char* to_float) {
    const auto run_shader = [](const std::string& text) {
        return std::bit_cast<Value>(ShaderRun(make_glsl_source(text)).run_on_lane_indices().get_color()[0]);
    };
    return {
        run_shader(fmt::format("const {0}; const {1} r = {1}({2}); void main() {{ color.x = {3}(r); }}",
                               test_case.operands, type, test_case.expression, to_float)),
        run_shader(fmt::format("uniform {0}; void main() {{ precise {1} r = {1}({2}); color.x = {3}(r); }}",
                               test_case.operands, type, test_case.expression, to_float))};
}

void expect_floats(const std::vector<ExpressionCase<float>>& cases) {
    for (const auto& test_case : cases)
        EXPECT_THAT(evaluate_as_constant_and_uniform(test_case, "float", "float"),
                    testing::Each(testing::NanSensitiveFloatNear(
                        test_case.expected,
                        test_case.tolerance == 0 ? 0 : test_case.tolerance * std::abs(test_case.expected))))
            << test_case.operands << "; " << test_case.expression;
}

void expect_integers(const std::vector<ExpressionCase<int>>& cases) {
    for (const auto& test_case : cases)
        EXPECT_THAT(evaluate_as_constant_and_uniform(test_case, "int", "intBitsToFloat"),
                    testing::Each(test_case.expected))
            << test_case.operands << "; " << test_case.expression;
}

TEST(GlslConstants, OperatorsRoundToFp32) {
    expect_floats({
        {"float a = 16777216.0", "(a + 1.0) - a", 0},
        {"float a = 16777217.0", "a - 16777216.0", 0},
        {"float a = 0.1", "a * 3.0 - 0.3", 0.1F * 3.0F - 0.3F},
        {"float a = 0.1, b = 0.2", "a + b == 0.3", 0.1F + 0.2F == 0.3F},
        {"float a = 1.00000001", "a > 1.0", 0},
        {"float a = 1e30", "a * a * 1e-30", INFINITY},
        {"float a = 1e-30", "a * a * 1e30", 0},
        {"float a = 1e39", "isinf(a)", 1},
        {"float a = 1e-50", "bool(a)", 0},
        {"float a = 0.0", "1.0 / -a", -INFINITY},
        {"float a = 0.0", "a / a <= 1.0", 0},
        {"float a = 0.0", "a / a >= 1.0", 0},
        {"float a = 0.0", "a / a != 1.0", 1},
        {"vec2 a = vec2(0, 1)", "lessThanEqual(a / a, vec2(1)).x", 0},
        {"vec3 a = vec3(1e8, 1, -1e8)", "(a * mat3(vec3(1), a, a)).x", 0},
        {"vec3 a = vec3(1e8, 1, -1e8)", "(mat3x2(1, 0, 1, 2, 1, 0) * a).x", 0},
        {"mat2x3 a = mat2x3(1, 2, 3, 4, 5, 6)", "(a * mat3x2(1, 2, 3, 4, 5, 6))[2][1]", 2 * 5 + 5 * 6},
        {"mat2 a = mat2(1, 2, 3, 4)", "(8.0 / a)[1][1]", 2},
    });
}

TEST(GlslConstants, ConversionsRoundToTheirType) {
    expect_integers({
        {"int a = 16777217", "float(a)", 16777216},
        {"float a = 16777217", "a", 16777216},
        {"int a = 16777217", "a == 16777216.0", 1},
        {"ivec2 a = ivec2(16777219)", "ivec2(vec2(a)).y", 16777220},
        {"int a = 16777217", "float[](a, a) == float[](16777216.0, 16777216.0)", 1},
        {"uint a = 0xfffffeffu", "uint(float(a))", -256},
        {"float a = 0.99999999", "a", 1},
        {"float a = 0.7", "a * 10.0", static_cast<int>(0.7F * 10.0F)},
        {"float a = -2.9", "a", -2},
    });
    expect_floats({
        {"float a = 0.7", "float16_t(a)", 1434.0F / 2048},
        {"float a = 2048.0", "(float16_t(a) + 1.0hf) - 2048.0hf", 0},
        {"float a = 1.0", "float16_t(a) * 0.7hf", 1434.0F / 2048},
        {"float a = 1.0", "float16_t(a) * 1e-7hf", 0x1p-23F},
        {"float a = 1.0", "float16_t(a) * 65520.0hf", INFINITY},
    });
}

TEST(GlslConstants, IntegersWrapAt32Bits) {
    expect_integers({
        {"int a = 2147483647", "a + 1", INT_MIN},
        {"int a = 0x80000000", "-a", INT_MIN},
        {"int a = 0x80000000", "a - 1", INT_MAX},
        {"int a = 0x80000000", "abs(a + 1)", INT_MAX},
        {"int a = 0x80000000, b = -1", "a / b", INT_MIN},
        {"int a = 65537", "a * a", 131073},
        {"uint a = 1u", "(a - 2u) / 2u", INT_MAX},
        {"uint a = 0xffffffffu, b = 10u", "a % b", 5},
        {"int a = -7, b = 2", "a / b", -3},
        {"int a = -7, b = 2", "a % b", -1},
        {"int a = -8", "a >> 1u", -4},
        {"uint a = 0x80000000u", "a >> 31", 1},
        {"int a = 3", "a << 31", INT_MIN},
        {"ivec2 a = ivec2(1, 4)", "(ivec2(3) << a).y", 48},
        {"int a = -1", "a < 1u", 0},
        {"int a = -1", "uint(a) > 0u ? ~a : 5", 0},
    });
}

TEST(GlslConstants, BuiltInFunctionsMatchRunTime) {
    constexpr float tolerance = 1e-5F;
    expect_floats({
        {"float a = 2.5", "round(a)", 2},
        {"float a = -3.5", "roundEven(a)", -4},
        {"float a = 0.99999999", "floor(a)", 1},
        {"float a = 16777216.5", "fract(a)", 0},
        {"float a = 1.00000001", "step(a, 1.0)", 1},
        {"float a = 1.0, b = 0.1", "mod(a, b) < 0.05", 1},
        {"float a = -7.0, b = 4.0", "mod(a, b)", 1},
        {"vec3 a = vec3(1e8, 1, -1e8)", "dot(a, vec3(1))", 0},
        {"vec2 a = vec2(1e30)", "length(a)", INFINITY},
        {"vec2 a = vec2(3, 4)", "distance(a, -a) + normalize(a).y", 10.8F, tolerance},
        {"vec3 a = vec3(1, 2, 3)", "cross(a, vec3(7, 5, 2)).y", 3 * 7 - 1 * 2},
        {"vec2 a = vec2(1, -2)", "reflect(a, vec2(0, 1)).y", 2},
        {"vec2 a = vec2(0.6, -0.8)", "refract(a, vec2(0, 1), 0.5).y", -std::sqrt(0.91F), tolerance},
        {"vec2 a = vec2(1, 2)", "faceforward(a, a, a).y", -2},
        {"vec2 a = vec2(1, 3)", "smoothstep(0.0, 4.0, a).y", 27.0F / 32},
        {"vec2 a = vec2(1, 3)",
         "mix(a, vec2(11), 0.25).y + clamp(a, 0.0, 2.0).y + min(a, 2.5).y + max(a, 4.0).y", 5 + 2 + 2.5F + 4},
        {"float a = 1.5", "fma(a, a, 1.0)", 3.25F},
        {"float a = 1.5", "ldexp(a, 4)", 24},
        {"float a = 0.5", "sinh(a)", std::sinh(0.5F), tolerance},
        {"float a = 0.5", "cosh(a)", std::cosh(0.5F), tolerance},
        {"float a = 0.5", "tanh(a)", std::tanh(0.5F), tolerance},
        {"float a = 0.5", "asinh(a)", std::asinh(0.5F), tolerance},
        {"float a = 1.5", "acosh(a)", std::acosh(1.5F), tolerance},
        {"float a = 0.5", "atanh(a)", std::atanh(0.5F), tolerance},
        {"mat2x3 a = mat2x3(1, 2, 3, 4, 5, 6)", "transpose(a)[2][0]", 3},
        {"mat2 a = mat2(1, 2, 3, 4)", "matrixCompMult(a, a)[1][0]", 9},
        {"vec2 a = vec2(2, 3)", "outerProduct(a, vec3(5, 7, 11))[2][1]", 33},
        {"mat3 a = mat3(2, 0, 1, 3, 4, 0, 0, 1, 5)", "determinant(a)", 43},
        {"mat2 a = mat2(1, 2, 3, 4)", "inverse(a)[1][0]", 1.5F},
        {"uint a = 0x7f800000u", "uintBitsToFloat(a)", INFINITY},
        {"uint a = 0x0001c000u", "unpackHalf2x16(a).x * unpackHalf2x16(a).y", -0x1p-23F},
        {"uint a = 0x8000ffffu", "unpackSnorm2x16(a).y + unpackUnorm2x16(a).x * 3.0", 2, tolerance},
        {"uint a = 0x81330000u", "unpackSnorm4x8(a).w + unpackUnorm4x8(a).z", -0.8F, tolerance},
    });
    expect_integers({
        {"float a = 0.1", "floatBitsToInt(a)", std::bit_cast<int>(0.1F)},
        {"float a = 0.0", "floatBitsToUint(-a)", INT_MIN},
        {"vec2 a = vec2(2049, 1)", "packHalf2x16(a)", 0x3c006800},
        {"vec2 a = vec2(-2, 0.25)", "packSnorm2x16(a)", 0x20008001},
        {"vec2 a = vec2(2, 0.25)", "packUnorm2x16(a)", 0x4000ffff},
        {"vec4 a = vec4(-1, 0, 0.25, 1)", "packSnorm4x8(a)", 0x7f200081},
        {"vec4 a = vec4(1, -1, 0.2, 0.25)", "packUnorm4x8(a)", 0x403300ff},
        {"int a = -16", "bitCount(a) * 10000 + findLSB(a) * 100 + findMSB(a)", 280403},
        {"uint a = 0u", "findLSB(a) + findMSB(a) + findMSB(~a)", 29},
        {"int a = 6", "bitfieldReverse(a)", 0x60000000},
        {"int a = 0x1a5", "bitfieldExtract(a, 4, 4)", -6},
        {"uint a = 0x1a5u", "bitfieldExtract(a, 4, 4) + bitfieldExtract(a, 0, 32) + bitfieldExtract(a, 3, 0)",
         0x1af},
        {"int a = 0xfff", "bitfieldInsert(a, 0x12, 4, 4)", 0xf2f},
        {"ivec2 a = ivec2(1, 2)", "mix(a, ivec2(7, 9), bvec2(false, true)).y", 9},
    });
}

}  // namespace
}  // namespace trilife
