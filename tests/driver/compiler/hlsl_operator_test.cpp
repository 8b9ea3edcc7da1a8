// Checks HLSL's operators, casts and intrinsics for each basic type and shape against the language reference.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/driver/compiler/hlsl_table.h"

namespace trilife::hlsl_table {
namespace {

using enum BasicType;
using Arguments = const std::vector<double>&;
using ScalarFunction = std::function<double(Arguments)>;

constexpr std::array all_basic_types{Bool, Int, Uint, Float};
constexpr Shape scalar_shape{0, 1};
constexpr std::array<Shape, 7> all_shapes{{scalar_shape, {0, 3}, {2, 2}, {2, 3}, {1, 2}, {3, 1}, {1, 1}}};
/// Operand shapes that cover equal shapes, broadcast and truncation. The left shape is never larger than the
/// right, unless the right is scalar.
constexpr std::array<std::pair<Shape, Shape>, 11> shape_pairs{{{scalar_shape, scalar_shape},
                                                               {{2, 2}, {2, 2}},
                                                               {{0, 3}, {0, 3}},
                                                               {{3, 2}, scalar_shape},
                                                               {{0, 2}, {0, 4}},
                                                               {{2, 3}, {2, 3}},
                                                               {{0, 2}, scalar_shape},
                                                               {{2, 2}, {3, 3}},
                                                               {{1, 3}, {1, 3}},
                                                               {{2, 1}, {2, 1}},
                                                               {{2, 2}, scalar_shape}}};
constexpr double function_tolerance = 2e-5;

std::int64_t to_integer(double value) {
    return static_cast<std::int64_t>(value);
}

std::uint32_t to_bits(double value) {
    return static_cast<std::uint32_t>(to_integer(value));
}

Value make_scalar(BasicType basic_type, double value) {
    return {basic_type, scalar_shape, {value}};
}

Value make_vector(BasicType basic_type, const std::vector<double>& scalars) {
    return {basic_type, {0, static_cast<int>(scalars.size())}, scalars};
}

Value convert_value(const Value& value, BasicType target) {
    return map_components({value}, target, target, [](Arguments x) { return x[0]; });
}

struct BinaryOperator {
    enum class Kind { Arithmetic, Division, Bitwise, Shift, Comparison, Logical };

    std::string symbol;
    Kind kind;
    ScalarFunction function;

    bool accepts_types(BasicType left, BasicType right) const {
        return (kind != Kind::Bitwise && kind != Kind::Shift) || (left != Float && right != Float);
    }

    Value evaluate(const Value& left, const Value& right) const {
        const BasicType type =
            kind == Kind::Logical
                ? Bool
                : std::max({Int, left.basic_type, kind == Kind::Shift ? Int : right.basic_type});
        return map_components(
            {left, right}, type, kind == Kind::Comparison ? Bool : type, [&](Arguments x) -> double {
                // The product of two uints can exceed the 53 bits of a double.
                return symbol == "*" && type == Uint ? to_bits(x[0]) * to_bits(x[1]) : function(x);
            });
    }
};

std::vector<BinaryOperator> get_binary_operators() {
    using enum BinaryOperator::Kind;
    return {{"+", Arithmetic, [](Arguments x) { return x[0] + x[1]; }},
            {"-", Arithmetic, [](Arguments x) { return x[0] - x[1]; }},
            {"*", Arithmetic, [](Arguments x) { return x[0] * x[1]; }},
            {"/", Division, [](Arguments x) { return x[0] / x[1]; }},
            {"%", Division, [](Arguments x) { return std::fmod(x[0], x[1]); }},
            {"&", Bitwise, [](Arguments x) { return to_bits(x[0]) & to_bits(x[1]); }},
            {"|", Bitwise, [](Arguments x) { return to_bits(x[0]) | to_bits(x[1]); }},
            {"^", Bitwise, [](Arguments x) { return to_bits(x[0]) ^ to_bits(x[1]); }},
            {"<<", Shift, [](Arguments x) { return to_bits(x[0]) << to_bits(x[1]) % 32; }},
            {">>", Shift, [](Arguments x) { return to_integer(x[0]) >> to_bits(x[1]) % 32; }},
            {"<", Comparison, [](Arguments x) { return x[0] < x[1]; }},
            {"<=", Comparison, [](Arguments x) { return x[0] <= x[1]; }},
            {">", Comparison, [](Arguments x) { return x[0] > x[1]; }},
            {">=", Comparison, [](Arguments x) { return x[0] >= x[1]; }},
            {"==", Comparison, [](Arguments x) { return x[0] == x[1]; }},
            {"!=", Comparison, [](Arguments x) { return x[0] != x[1]; }},
            {"&&", Logical, [](Arguments x) { return x[0] != 0 && x[1] != 0; }},
            {"||", Logical, [](Arguments x) { return x[0] != 0 || x[1] != 0; }}};
}

/// Calls `add_case` for each operator and pair of basic types, with three of the pairs of shapes in rotation.
void for_each_binary_case(
    ExpressionTable& table,
    const std::function<void(const BinaryOperator&, const Value&, const Value&)>& add_case) {
    std::size_t pair_index = 0;
    for (const BinaryOperator& op : get_binary_operators())
        for (const BasicType left_type : all_basic_types)
            for (const BasicType right_type : all_basic_types)
                for (int i = 0; i < 3 && op.accepts_types(left_type, right_type); ++i) {
                    const auto [left_shape, right_shape] = shape_pairs[pair_index++ % shape_pairs.size()];
                    Value left = table.create_value(left_type, left_shape),
                          right = table.create_value(right_type, right_shape);
                    if (op.kind == BinaryOperator::Kind::Comparison)
                        right.scalars[0] = convert_scalar(left.scalars[0], left_type, right_type);
                    if (op.kind == BinaryOperator::Kind::Division && right_type == Bool)
                        std::ranges::fill(right.scalars, 1);
                    add_case(op, left, right);
                }
}

TEST(HlslOperators, BinaryOperatorsAreComponentwise) {
    ExpressionTable table;
    for_each_binary_case(table, [&](const BinaryOperator& op, const Value& left, const Value& right) {
        const Value expected = op.evaluate(left, right);
        const double tolerance = op.symbol == "/" && expected.basic_type == Float ? 3e-7 : 0;
        table.add_case("{0} " + op.symbol + " {1}", {left, right}, expected, tolerance);
        if (op.kind != BinaryOperator::Kind::Division && left.scalars.size() != right.scalars.size())
            table.add_case("{1} " + op.symbol + " {0}", {left, right}, op.evaluate(right, left));
    });
    table.check_cases();
}

TEST(HlslOperators, CompoundAssignmentConvertsAfterTheOperation) {
    ExpressionTable table;
    for_each_binary_case(table, [&](const BinaryOperator& op, const Value& left, Value right) {
        if (op.kind >= BinaryOperator::Kind::Comparison) return;
        // The reciprocal of a power of two is exact, so that truncating the quotient has one result.
        if (op.symbol == "/" && std::max(left.basic_type, right.basic_type) == Float)
            for (double& divisor : right.scalars)
                divisor = std::copysign(std::exp2(std::ilogb(divisor)), divisor);
        table.add_case(left.get_type_name() + " x = {0}; x " + op.symbol + "= {1}; x", {left, right},
                       convert_value(op.evaluate(left, right), left.basic_type));
    });
    table.check_cases();
}

TEST(HlslOperators, UnaryAndConditionalOperatorsAreComponentwise) {
    ExpressionTable table;
    for (const BasicType basic_type : all_basic_types)
        for (const Shape shape : all_shapes) {
            const Value value = table.create_value(basic_type, shape);
            const auto add_case = [&](const std::string& code, BasicType type,
                                      const ScalarFunction& function) {
                table.add_case(value.get_type_name() + " x = {0}, y; " + code, {value},
                               map_components({value}, type, type, function));
            };
            const BasicType promoted = std::max(basic_type, Int);
            add_case("-{0}", promoted, [](Arguments x) { return -x[0]; });
            add_case("!{0}", Bool, [](Arguments x) { return 1 - x[0]; });
            if (basic_type != Float) add_case("~{0}", promoted, [](Arguments x) { return ~to_bits(x[0]); });
            if (basic_type != Bool) {
                add_case("y = x++; y * 2 + x", basic_type, [](Arguments x) { return 3 * x[0] + 1; });
                add_case("y = --x; y * 2 + x", basic_type, [](Arguments x) { return 3 * x[0] - 3; });
            }
            for (const BasicType other_type : all_basic_types) {
                const Value condition =
                    table.create_value(other_type, other_type == Uint ? scalar_shape : shape);
                const std::vector<Value> operands{
                    convert_value(condition, Bool), value,
                    table.create_value(other_type, other_type == Int ? scalar_shape : shape)};
                const BasicType type = std::max(basic_type, other_type);
                table.add_case("{0} ? {1} : {2}", {condition, operands[1], operands[2]},
                               map_components(operands, type, type,
                                              [](Arguments x) { return x[0] != 0 ? x[1] : x[2]; }));
            }
        }
    table.check_cases();
}

TEST(HlslOperators, CastsReplicateTruncateAndConvert) {
    ExpressionTable table;
    std::vector<std::pair<Shape, Shape>> pairs(shape_pairs.begin(), shape_pairs.end());
    pairs.insert(pairs.end(),
                 {{scalar_shape, {0, 4}}, {scalar_shape, {3, 2}}, {{3, 2}, {4, 4}}, {{1, 1}, scalar_shape}});
    for (const BasicType source : all_basic_types)
        for (const BasicType target : all_basic_types) {
            const auto add_cases = [&](const Value& value, const Value& expected) {
                table.add_case("(" + expected.get_type_name() + "){0}", {value}, expected);
                table.add_case(expected.get_type_name() + " x = {0}; x", {value}, expected);
            };
            for (const auto& [target_shape, source_shape] : pairs) {
                const Value value = table.create_value(source, source_shape),
                            converted = convert_value(value, target);
                Value expected{target, target_shape};
                for (int i = 0; i < target_shape.get_scalar_count(); ++i)
                    expected.scalars.push_back(
                        converted.get_element(i / target_shape.column_count, i % target_shape.column_count));
                add_cases(value, expected);
            }
            const Value vector = table.create_value(source, {0, 4});
            const std::vector<double> scalars = convert_value(vector, target).scalars;
            add_cases(vector, {target, {2, 2}, scalars});
            add_cases({source, {2, 2}, vector.scalars}, make_vector(target, scalars));
        }
    table.check_cases();
}

TEST(HlslOperators, ConstantsFoldIn32Bits) {
    ExpressionTable table;
    const auto add_case = [&](const char* code, BasicType basic_type, double left, double right,
                              const Value& expected) {
        table.add_case(code, {make_scalar(basic_type, left), make_scalar(basic_type, right)}, expected);
    };
    add_case("({0} + {1}) - {0}", Float, 0x1p24, 1, make_scalar(Float, 0));
    add_case("isinf({0} * {1})", Float, 0x1p100, 0x1p100, make_scalar(Bool, 1));
    add_case("int2({0}, {1})", Float, 0x1p40, -0x1p40, make_vector(Int, {0x1p31 - 1, -0x1p31}));
    add_case("uint3({0}, {1}, {0} * 4)", Float, 0x1.8p31, NAN, make_vector(Uint, {0x1.8p31, 0, 0x1p32 - 1}));
    add_case("bool4({0} <= {1}, {0} >= {1}, {0} == {0}, {0} != {0})", Float, NAN, 1,
             make_vector(Bool, {0, 0, 0, 1}));
    add_case("float3(min({0}, {1}), max({0}, {1}), saturate({0}))", Float, NAN, 2,
             make_vector(Float, {2, 2, 0}));
    add_case("bool4(isnan({0}), isinf({1}), isfinite({0}), isfinite({1}))", Float, NAN, -INFINITY,
             make_vector(Bool, {1, 1, 0, 0}));
    add_case("{0} % {1}", Float, 82, 41, make_scalar(Float, 0));
    add_case("{0} + {1}", Int, 0x1p31 - 1, 1, make_scalar(Int, -0x1p31));
    add_case("int3({0} / {1}, {0} % {1}, -{0})", Int, -0x1p31, -1, make_vector(Int, {-0x1p31, 0, -0x1p31}));
    add_case("(int)(float){0} - {1}", Int, 0x1p24 + 1, 0x1p24, make_scalar(Int, 0));
    add_case("uint4({0} / {1}, {0} >> {1}, {0} > {1}, max({0}, {1}))", Uint, 0x1.8p31, 2,
             make_vector(Uint, {0x1.8p30, 0x1.8p29, 1, 0x1.8p31}));
    add_case("float2({0}, 0x80000000) + {1}", Uint, 0x1.8p31, 0, make_vector(Float, {0x1.8p31, 0x1p31}));
    add_case("(dword){0} > {1}", Int, -1, 0, make_scalar(Bool, 1));
    add_case("{0} * 1.5h + {1}", Float, 4097, 0, make_scalar(Float, 6145.5));
    table.check_cases();
}

TEST(HlslIntrinsics, FloatFunctionsAreComponentwise) {
    struct Function {
        const char* code;
        std::vector<double> min_arguments;  ///< Each argument ranges from its entry here to twice that entry.
        ScalarFunction evaluate;
    };
    const std::vector<Function> functions{
        {"acos({0})", {-0.45}, [](Arguments x) { return std::acos(x[0]); }},
        {"asin({0})", {0.45}, [](Arguments x) { return std::asin(x[0]); }},
        {"atan({0})", {-1}, [](Arguments x) { return std::atan(x[0]); }},
        {"atan2({0}, {1})", {1, -3}, [](Arguments x) { return std::atan2(x[0], x[1]); }},
        {"ceil({0})", {-3}, [](Arguments x) { return std::ceil(x[0]); }},
        {"cos({0})", {1}, [](Arguments x) { return std::cos(x[0]); }},
        {"cosh({0})", {1}, [](Arguments x) { return std::cosh(x[0]); }},
        {"ddx({0}) + ddy_fine({0}) + fwidth({0})", {1}, [](Arguments) { return 0; }},
        {"degrees({0})", {1}, [](Arguments x) { return x[0] * 180 / std::numbers::pi; }},
        {"exp({0})", {1}, [](Arguments x) { return std::exp(x[0]); }},
        {"exp2({0})", {-2}, [](Arguments x) { return std::exp2(x[0]); }},
        {"floor({0})", {-3}, [](Arguments x) { return std::floor(x[0]); }},
        {"fmod({0}, {1})", {-11, 2}, [](Arguments x) { return std::fmod(x[0], x[1]); }},
        {"frac({0})", {-3}, [](Arguments x) { return x[0] - std::floor(x[0]); }},
        {"ldexp({0}, {1})", {3, -2}, [](Arguments x) { return x[0] * std::exp2(x[1]); }},
        {"lerp({0}, {1}, {2})", {1, 5, 0.75}, [](Arguments x) { return x[0] + x[2] * (x[1] - x[0]); }},
        {"log({0})", {3}, [](Arguments x) { return std::log(x[0]); }},
        {"log10({0})", {3}, [](Arguments x) { return std::log10(x[0]); }},
        {"log2({0})", {3}, [](Arguments x) { return std::log2(x[0]); }},
        {"pow({0}, {1})", {2, -1}, [](Arguments x) { return std::pow(x[0], x[1]); }},
        {"radians({0})", {50}, [](Arguments x) { return x[0] * std::numbers::pi / 180; }},
        {"rcp({0})", {-3}, [](Arguments x) { return 1 / x[0]; }},
        {"round({0})", {-4}, [](Arguments x) { return std::nearbyint(x[0]); }},
        {"rsqrt({0})", {3}, [](Arguments x) { return 1 / std::sqrt(x[0]); }},
        {"saturate({0}) + saturate(-{0})", {0.75}, [](Arguments x) { return std::min(x[0], 1.0); }},
        {"sin({0})", {1}, [](Arguments x) { return std::sin(x[0]); }},
        {"sinh({0})", {1}, [](Arguments x) { return std::sinh(x[0]); }},
        {"smoothstep({0}, {1}, {2})",
         {1, 4, 3},
         [](Arguments x) {
             const double t = std::clamp((x[2] - x[0]) / (x[1] - x[0]), 0.0, 1.0);
             return t * t * (3 - 2 * t);
         }},
        {"sqrt({0})", {3}, [](Arguments x) { return std::sqrt(x[0]); }},
        {"step({0}, {1})", {2, 2}, [](Arguments x) { return x[1] >= x[0]; }},
        {"tan({0})", {0.5}, [](Arguments x) { return std::tan(x[0]); }},
        {"tanh({0})", {-1}, [](Arguments x) { return std::tanh(x[0]); }},
        {"trunc({0})", {-3}, [](Arguments x) { return std::trunc(x[0]); }},
        {"T s, c; sincos({0}, s, c); s + 2 * c",
         {1},
         [](Arguments x) { return std::sin(x[0]) + 2 * std::cos(x[0]); }},
        {"T i, f = modf({0}, i); f + 8 * i", {-3}, [](Arguments x) { return x[0] + 7 * std::trunc(x[0]); }},
        {"T e, m = frexp({0}, e); m + 8 * e", {7}, [](Arguments x) {
             int exponent = 0;
             const double mantissa = std::frexp(x[0], &exponent);
             return mantissa + 8 * exponent;
         }}};
    ExpressionTable table;
    for (const Function& function : functions)
        for (const BasicType basic_type : {Int, Float})
            for (const Shape shape : all_shapes) {
                std::vector<Value> operands;
                for (const double min : function.min_arguments) {
                    // With a 2x2 matrix first, the other arguments are scalars.
                    const bool is_scalar = !operands.empty() && shape.get_scalar_count() == 4;
                    operands.push_back(convert_value(
                        map_components({table.create_value(Uint, is_scalar ? scalar_shape : shape)}, Float,
                                       Float,
                                       [&](Arguments x) { return min * (1 + std::fmod(x[0], 8) / 8); }),
                        basic_type));
                }
                const Value expected = map_components(operands, Float, Float, function.evaluate);
                table.add_case("typedef " + expected.get_type_name() + " T; " + function.code, operands,
                               expected, function_tolerance);
            }
    table.check_cases();
}

TEST(HlslIntrinsics, IntegerArgumentsKeepTheirType) {
    ExpressionTable table;
    for (const BasicType basic_type : {Int, Uint, Float})
        for (const Shape shape : all_shapes) {
            const Value a = table.create_value(basic_type, shape), b = table.create_value(Int, shape),
                        c = table.create_value(Uint, scalar_shape);
            const auto add_case = [&](const char* code, BasicType type, BasicType result_type,
                                      const ScalarFunction& function) {
                table.add_case(code, {a, b, c}, map_components({a, b, c}, type, result_type, function));
            };
            add_case("abs({0})", basic_type, basic_type, [](Arguments x) { return std::abs(x[0]); });
            add_case("sign({0})", basic_type, Int, [](Arguments x) { return x[0] > 0 ? 1 : -1; });
            add_case("min({0}, {1})", basic_type, basic_type,
                     [](Arguments x) { return std::min(x[0], x[1]); });
            add_case("max({1}, {0})", basic_type, basic_type,
                     [](Arguments x) { return std::max(x[0], x[1]); });
            add_case("clamp({0}, 2, 7)", basic_type, basic_type,
                     [](Arguments x) { return std::clamp(x[0], 2.0, 7.0); });
            add_case("mad({0}, {1}, (int){2})", basic_type, basic_type,
                     [](Arguments x) { return x[0] * x[1] + x[2]; });
            const auto get_bits = [basic_type](Arguments x) {
                return basic_type == Float ? std::bit_cast<std::uint32_t>(static_cast<float>(x[0]))
                                           : to_bits(x[0]);
            };
            add_case("asint({0})", basic_type, Int, get_bits);
            add_case("asuint(asfloat({0}))", basic_type, Uint, get_bits);
            add_case("f16tof32(f32tof16({0}))", Float, Float, [](Arguments x) { return x[0]; });
            add_case("isfinite({0}) && !isnan({0}) && !isinf({0})", Float, Bool, [](Arguments) { return 1; });
            if (basic_type == Float) continue;
            add_case("countbits({0})", basic_type, Uint,
                     [](Arguments x) { return std::popcount(to_bits(x[0])); });
            add_case("firstbitlow({0})", basic_type, basic_type,
                     [](Arguments x) { return std::countr_zero(to_bits(x[0])); });
            add_case("firstbithigh({0})", basic_type, basic_type, [](Arguments x) {
                return 31 - std::countl_zero(x[0] < 0 ? ~to_bits(x[0]) : to_bits(x[0]));
            });
            add_case("reversebits({0})", basic_type, Uint, [](Arguments x) {
                std::uint32_t reversed = 0;
                for (int i = 0; i < 32; ++i) reversed = reversed << 1 | (to_bits(x[0]) >> i & 1);
                return reversed;
            });
        }
    table.check_cases();
}

Value transpose_matrix(const Value& matrix) {
    Value result{matrix.basic_type, {matrix.shape.column_count, matrix.shape.row_count}};
    for (int column = 0; column < matrix.shape.column_count; ++column)
        for (int row = 0; row < matrix.shape.row_count; ++row)
            result.scalars.push_back(matrix.get_element(row, column));
    return result;
}

Value multiply_matrices(const Value& left, const Value& right) {
    Value result{std::max({Int, left.basic_type, right.basic_type}),
                 {left.shape.row_count, right.shape.column_count}};
    for (int row = 0; row < left.shape.row_count; ++row)
        for (int column = 0; column < right.shape.column_count; ++column) {
            double sum = 0;
            for (int i = 0; i < left.shape.column_count; ++i)
                sum += left.get_element(row, i) * right.get_element(i, column);
            result.scalars.push_back(convert_scalar(sum, result.basic_type, result.basic_type));
        }
    return result;
}

TEST(HlslIntrinsics, MatrixFunctionsFollowLinearAlgebra) {
    ExpressionTable table;
    const auto to_vector = [](const Value& matrix) { return make_vector(matrix.basic_type, matrix.scalars); };
    for (const BasicType basic_type : all_basic_types)
        for (int row_count = 1; row_count <= 4; ++row_count)
            for (int inner_size = 2; inner_size <= 4; ++inner_size) {
                const int column_count = 1 + (row_count + inner_size) % 4;
                const Value left = table.create_value(basic_type, {row_count, inner_size});
                const Value right =
                    table.create_value(inner_size == 3 ? Int : basic_type, {inner_size, column_count});
                const Value product = multiply_matrices(left, right);
                table.add_case("mul({0}, {1})", {left, right}, product);
                if (row_count == 1)
                    table.add_case("mul({0}, {1})", {to_vector(left), right}, to_vector(product));
                if (column_count == 1)
                    table.add_case("mul({0}, {1})", {left, to_vector(right)}, to_vector(product));
                table.add_case("transpose({0})", {left}, transpose_matrix(left));
                table.add_case("mul(3, {0})", {left},
                               map_components({left}, basic_type, std::max(basic_type, Int),
                                              [](Arguments x) { return 3 * x[0]; }));
                const auto is_true = [](double scalar) { return scalar != 0; };
                table.add_case(
                    "bool4(any({0}), all({0}), any({0} * 0), all({0} != {1}))",
                    {left, make_scalar(basic_type, left.scalars.back())},
                    make_vector(Bool, {std::ranges::any_of(left.scalars, is_true) ? 1.0 : 0.0,
                                       std::ranges::all_of(left.scalars, is_true) ? 1.0 : 0.0, 0, 0}));
                const Value row = table.create_value(basic_type, {1, inner_size}),
                            column = table.create_value(basic_type, {inner_size, 1});
                for (const char* code : {"dot({0}, {1})", "mul({0}, {1})"})
                    table.add_case(code, {to_vector(row), to_vector(column)},
                                   to_vector(multiply_matrices(row, column)));
            }
    for (const BasicType basic_type : {Int, Float}) {
        table.add_case("determinant({0})", {{basic_type, {2, 2}, {1, 2, 3, 5}}}, make_scalar(Float, -1));
        table.add_case("determinant({0})", {{basic_type, {3, 3}, {2, 0, 1, 1, 3, 2, 1, 1, 4}}},
                       make_scalar(Float, 18));
        table.add_case("determinant({0})",
                       {{basic_type, {4, 4}, {0, 2, 7, 7, 3, 9, 7, 7, 0, 0, 4, 7, 0, 0, 0, 5}}},
                       make_scalar(Float, -120));
    }
    table.check_cases();
}

TEST(HlslIntrinsics, VectorFunctionsFollowTheReference) {
    ExpressionTable table;
    for (const BasicType basic_type : {Int, Float}) {
        const auto add_case = [&](const char* code, const std::vector<double>& expected,
                                  BasicType type = Float) {
            table.add_case(code, {make_vector(basic_type, {2, -3, 6}), make_vector(basic_type, {0, 1, 0})},
                           make_vector(type, expected), 1e-6);
        };
        add_case("float2(length({0}), length({0}.y))", {7, 3});
        add_case("distance({0}, {1})", {std::sqrt(56)});
        add_case("normalize({0})", {2.0 / 7, -3.0 / 7, 6.0 / 7});
        add_case("cross({0}, {1})", {-6, 0, 2});
        add_case("reflect({0}, {1})", {2, 3, 6});
        add_case("refract({0} / 7.0, {1}, 0.5)", {1.0 / 7, -std::sqrt(39.0) / 7, 3.0 / 7});
        add_case("refract({0} / 7.0, {1}, 2)", {0, 0, 0});
        add_case("faceforward({0}, {0}, {1}) + 2 * faceforward({0}, {1}, {1})", {-2, 3, -6});
        add_case("dst({0}.xyzx, {0}.zxyz)", {1, -6, 6, 6});
        add_case("lit({0}.z, {0}.x, 3)", {1, 6, 8, 1});
        add_case("lit({0}.y, {0}.x, 3)", {1, 0, 0, 1});
        add_case("lit({0}.z, {0}.y, 2)", {1, 6, 0, 1});
        add_case("D3DCOLORtoUBYTE4(abs({0}.xyzz) / 6.0)", {255, 127, 85, 255}, Int);
        add_case("f32tof16({0})", {0x4000, 0xc200, 0x4600}, Uint);
        add_case("mul({0}, float2x2(1, 2, 3, 4))", {-7, -8});
        add_case("select({1}, {0}, 0.5)", {0.5, -3, 0.5});
    }
    table.check_cases();
}

}  // namespace
}  // namespace trilife::hlsl_table
