#include "driver/compiler/frontend/arithmetic.h"

#include <cmath>
#include <numbers>

#include "driver/compiler/ir/constant_folding.h"

namespace trilife::compiler {
namespace {

using enum Opcode;
using std::numbers::pi;

// Abramowitz and Stegun, Handbook of Mathematical Functions, 4.4.46 and 4.4.49: both within 2e-8 on [0, 1].
constexpr std::array acos_coefficients{-0.0012624911, 0.0066700901, -0.0170881256, 0.0308918810,
                                       -0.0501743046, 0.0889789874, -0.2145988016, 1.5707963050};
constexpr std::array atan_coefficients{0.0028662257,  -0.0161657367, 0.0429096138,
                                       -0.0752896400, 0.1065626393,  -0.1420889944,
                                       0.1999355085,  -0.3333314528, 1.0};

std::size_t get_matrix_order(const Composite& square) {
    return static_cast<std::size_t>(std::lround(std::sqrt(square.size())));
}

}  // namespace

Value FloatMath::make_constant(double value) const {
    if (is_double_) return builder_.make_pair(std::bit_cast<std::uint64_t>(value));
    return is_half_ ? builder_.make_bits(round_to_half(value))
                    : builder_.make_float(static_cast<float>(value));
}

Value FloatMath::emit_binary(Opcode half_opcode, Opcode float_opcode, Opcode double_opcode, Value a, Value b,
                             int mode) const {
    return is_double_ ? builder_.emit_double(double_opcode, {a, b}, mode)
                      : builder_.emit(is_half_ ? half_opcode : float_opcode, {a, b}, mode);
}

Value FloatMath::emit_unary(Opcode opcode, Value a) const {
    if (!is_double_) return builder_.emit(opcode, {a});
    const auto emit_round = [&](Rounding rounding) {
        return builder_.emit_double(DoubleRound, {a}, static_cast<int>(rounding));
    };
    switch (opcode) {
        case Floor: return emit_round(Rounding::Floor);
        case Ceil: return emit_round(Rounding::Ceil);
        case Truncate: return emit_round(Rounding::Truncate);
        case RoundEven: return emit_round(Rounding::NearestEven);
        case Sqrt: return builder_.emit_double(DoubleSqrt, {a});
        case Reciprocal: return divide(make_constant(1), a);
        case ReciprocalSqrt: return emit_unary(Reciprocal, emit_unary(Sqrt, a));
        default:
            return builder_.emit_double(FloatToDouble,
                                        {builder_.emit(opcode, {builder_.emit_double(DoubleToFloat, {a})})});
    }
}

Value FloatMath::modify_high_word(Opcode opcode, Value a, std::uint32_t mask) const {
    return builder_.make_pair(builder_.get_low_word(a),
                              builder_.emit(opcode, {builder_.get_high_word(a), builder_.make_bits(mask)}));
}

Value FloatMath::negate(Value a) const {
    return is_double_ ? modify_high_word(Xor, a, 0x80000000) : builder_.emit_negate(get_source_type(), a);
}

Value FloatMath::absolute(Value a) const {
    return is_double_ ? modify_high_word(And, a, 0x7fffffff) : builder_.emit_abs(get_source_type(), a);
}

Value FloatMath::subtract(Value a, Value b) const {
    if (is_double_) return add(a, negate(b));
    return builder_.emit(is_half_ ? HalfAdd : FloatAdd, {a, Operand(b).get_negated()});
}

Value FloatMath::fma(Value a, Value b, Value c) const {
    if (is_double_) return builder_.emit_double(DoubleFma, {a, b, c});
    return builder_.emit(is_half_ ? HalfFma : FloatFma, {a, b, c});
}

Value FloatMath::compare(Value a, Value b, int relation) const {
    return emit_binary(HalfCompare, FloatCompare, DoubleCompare, a, b, relation);
}

Value FloatMath::emit_set(Value a, Value b, int relation) const {
    if (!is_double_) return builder_.emit(FloatSet, {a, b}, relation);
    const Value one = make_constant(1), zero = make_constant(0);
    return builder_.emit_select(compare(a, b, relation), one, zero);
}

/// This form needs two multiply-adds, and is exact for the weights 0 and 1.
Value FloatMath::mix(Value a, Value b, Value weight) const {
    const Value weighted_a = subtract(a, multiply(a, weight));
    return add(weighted_a, multiply(b, weight));
}

Value FloatMath::dot(const Composite& a, const Composite& b) const {
    Value sum = multiply(a[0], b[0]);
    for (std::size_t i = 1; i < a.size(); ++i) sum = add(sum, multiply(a[i], b[i]));
    return sum;
}

Composite FloatMath::scale(Composite vector, Value factor) const {
    for (Value& component : vector) component = multiply(component, factor);
    return vector;
}

Composite FloatMath::cross(const Composite& a, const Composite& b) const {
    Composite result;
    for (int i = 0; i < 3; ++i) {
        const Value first = multiply(a[(i + 1) % 3], b[(i + 2) % 3]);
        result.push_back(subtract(first, multiply(a[(i + 2) % 3], b[(i + 1) % 3])));
    }
    return result;
}

Composite FloatMath::reflect(const Composite& incident, const Composite& normal) const {
    Composite result = scale(normal, scale(dot(normal, incident), 2.0));
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = subtract(incident[i], result[i]);
    return result;
}

Composite FloatMath::multiply_matrices(const Composite& a, const Composite& b, std::size_t row_count) const {
    const std::size_t inner_size = a.size() / row_count;
    Composite result;
    for (auto column = b.begin(); column != b.end(); column += static_cast<std::ptrdiff_t>(inner_size)) {
        for (std::size_t row = 0; row < row_count; ++row) {
            Composite row_values;
            for (std::size_t i = 0; i < inner_size; ++i) row_values.push_back(a[i * row_count + row]);
            result.push_back(dot(row_values, {column, column + static_cast<std::ptrdiff_t>(inner_size)}));
        }
    }
    return result;
}

Value FloatMath::divide(Value a, Value b) const {
    if (is_double_) return builder_.emit_double(DoubleDivide, {a, b});
    const auto dividend = builder_.function.get_immediate_bits(a),
               divisor = builder_.function.get_immediate_bits(b);
    if (dividend && divisor)
        return builder_.make_float(std::bit_cast<float>(*dividend) / std::bit_cast<float>(*divisor));
    return multiply(a, emit_unary(Reciprocal, b));
}

Value FloatMath::remainder(Value a, Value b, Opcode rounding) const {
    return subtract(a, multiply(b, emit_unary(rounding, divide(a, b))));
}

Value FloatMath::sign(Value a) const {
    const Value positive = emit_set(a, make_constant(0), Relation::greater);
    return subtract(positive, emit_set(a, make_constant(0), Relation::less));
}

Value FloatMath::step(Value edge, Value a) const {
    return emit_set(a, edge, Relation::greater | Relation::equal | Relation::unordered);
}

Value FloatMath::smoothstep(Value low, Value high, Value a) const {
    const Value distance = subtract(a, low);
    const Value ratio = divide(distance, subtract(high, low));
    const Value t = is_double_ ? clamp(ratio, make_constant(0), make_constant(1))
                               : builder_.emit_with_modifiers(get_source_type(), ratio, true);
    const Value square = multiply(t, t);
    return multiply(square, add(scale(t, -2.0), make_constant(3)));
}

Value FloatMath::emit_sin_or_cos(Opcode opcode, Value radians) const {
    return emit_unary(opcode, scale(radians, 0.5 / pi));
}

Value FloatMath::exp(Value a) const {
    return emit_unary(Exp2, scale(a, std::numbers::log2e));
}

Value FloatMath::log(Value a) const {
    return scale(emit_unary(Log2, a), std::numbers::ln2);
}

Value FloatMath::pow(Value base, Value exponent) const {
    if (exponent == make_constant(1)) return base;
    if (exponent == make_constant(2)) return multiply(base, base);
    if (exponent == make_constant(0.5)) return emit_unary(Sqrt, base);
    return emit_unary(Exp2, multiply(emit_unary(Log2, base), exponent));
}

Value FloatMath::evaluate_polynomial(Value x, std::span<const double> coefficients) const {
    Value sum = make_constant(coefficients.front());
    for (const double coefficient : coefficients.subspan(1)) sum = fma(sum, x, make_constant(coefficient));
    return sum;
}

Value FloatMath::apply_sign(Value source, Value magnitude) const {
    return builder_.emit(Xor, {magnitude, builder_.emit(And, {source, make_constant(-0.0)})});
}

Value FloatMath::flush_below(Value a, double min_magnitude) const {
    return builder_.emit_select(compare(absolute(a), make_constant(min_magnitude), Relation::less),
                                apply_sign(a, make_constant(0)), a);
}

Value FloatMath::compute_abs_acos(Value a) const {
    const Value x = absolute(a), root = emit_unary(Sqrt, subtract(make_constant(1), x));
    return multiply(root, evaluate_polynomial(x, acos_coefficients));
}

Value FloatMath::acos(Value a) const {
    const Value angle = compute_abs_acos(a), is_negative = compare(a, make_constant(0), Relation::less);
    return builder_.emit_select(is_negative, subtract(make_constant(pi), angle), angle);
}

Value FloatMath::asin(Value a) const {
    return apply_sign(a, subtract(make_constant(acos_coefficients.back()), compute_abs_acos(a)));
}

Value FloatMath::atan(Value y, Value x) const {
    const Value abs_y = absolute(y), abs_x = absolute(x), smaller = min(abs_y, abs_x);
    const Value slope = builder_.emit_with_modifiers(get_source_type(), divide(smaller, max(abs_y, abs_x)),
                                                     true);  // 0 / 0 saturates to 0
    Value angle = multiply(slope, evaluate_polynomial(multiply(slope, slope), atan_coefficients));
    const Value is_steep = compare(abs_y, abs_x, Relation::greater);
    angle = builder_.emit_select(is_steep, subtract(make_constant(pi / 2), angle), angle);
    const Value is_x_negative = compare(x, make_constant(0), Relation::less);
    return apply_sign(y, builder_.emit_select(is_x_negative, subtract(make_constant(pi), angle), angle));
}

Value FloatMath::tanh(Value a) const {
    const Value exp_2a = emit_unary(Exp2, scale(a, 2 * std::numbers::log2e));
    return add(scale(emit_unary(Reciprocal, add(exp_2a, make_constant(1))), -2.0), make_constant(1));
}

Value FloatMath::asinh(Value a) const {
    const Value root = emit_unary(Sqrt, add(multiply(a, a), make_constant(1)));
    return apply_sign(a, log(add(absolute(a), root)));
}

/// Scales in three steps, which cover the distance between any two doubles. Rounding to a subnormal happens
/// only once, unless the result is too small for that to matter.
Value FloatMath::ldexp_double(Value a, Value exponent) const {
    const IntegerMath integer(builder_);
    const auto clamp_exponent = [&](Value value, int limit) {
        return integer.emit_with_immediate(IntMin, integer.emit_with_immediate(IntMax, value, -limit), limit);
    };
    constexpr int max_step = 1000;
    const Value total = clamp_exponent(exponent, 3 * max_step), last = clamp_exponent(total, max_step);
    const Value rest = integer.subtract(total, last), middle = clamp_exponent(rest, max_step);
    for (const Value part : {integer.subtract(rest, middle), middle, last}) {
        const Value high_word =
            integer.emit_with_immediate(ShiftLeft, integer.emit_with_immediate(IntAdd, part, 1023), 20);
        if (part != builder_.make_bits(0))
            a = multiply(a, builder_.make_pair(builder_.make_bits(0), high_word));
    }
    return a;
}

std::pair<Value, Value> FloatMath::frexp_double(Value a) const {
    const IntegerMath integer(builder_);
    const Value is_subnormal = compare(absolute(a), make_constant(0x1p-1022), Relation::less),
                is_zero = compare(a, make_constant(0), Relation::equal);
    const Value normal = builder_.emit_select(is_subnormal, scale(a, 0x1p64), a);
    const Value biased_exponent = integer.emit_with_immediate(
        And, integer.emit_with_immediate(UintShiftRight, builder_.get_high_word(normal), 20), 0x7ff);
    const Value bias =
        builder_.emit_select(is_subnormal, builder_.make_bits(1022 + 64), builder_.make_bits(1022));
    const Value significand = modify_high_word(Or, modify_high_word(And, normal, 0x800fffff), 0x3fe00000);
    return {builder_.emit_select(is_zero, a, significand),
            builder_.emit_select(is_zero, builder_.make_bits(0), integer.subtract(biased_exponent, bias))};
}

/// Scales in two steps, because `exponent` may exceed the range of a single float.
Value FloatMath::ldexp(Value a, Value exponent) const {
    if (is_double_) return ldexp_double(a, exponent);
    const IntegerMath integer(builder_);
    const Value clamped_exponent =
        integer.emit_with_immediate(IntMin, integer.emit_with_immediate(IntMax, exponent, -252), 254);
    const Value first = integer.emit_with_immediate(IntShiftRight, clamped_exponent, 1);
    for (const Value part : {first, integer.subtract(clamped_exponent, first)})
        a = multiply(
            a, integer.emit_with_immediate(ShiftLeft, integer.emit_with_immediate(IntAdd, part, 127), 23));
    return a;
}

/// A subnormal fp32 input is treated as zero.
std::pair<Value, Value> FloatMath::frexp(Value a) const {
    if (is_double_) return frexp_double(a);
    const IntegerMath integer(builder_);
    const Value biased_exponent =
        integer.emit_with_immediate(And, integer.emit_with_immediate(UintShiftRight, a, 23), 0xff);
    const Value is_zero = builder_.emit_equal(biased_exponent, builder_.make_bits(0));
    const Value significand =
        integer.emit_with_immediate(Or, integer.emit_with_immediate(And, a, 0x807fffff), 0x3f000000);
    return {builder_.emit_select(is_zero, integer.emit_with_immediate(And, a, 0x80000000), significand),
            builder_.emit_select(is_zero, builder_.make_bits(0),
                                 integer.emit_with_immediate(IntAdd, biased_exponent, -126))};
}

Value FloatMath::length(const Composite& vector) const {
    return vector.size() == 1 ? absolute(vector[0]) : emit_unary(Sqrt, dot(vector, vector));
}

Composite FloatMath::refract(const Composite& incident, const Composite& normal, Value ratio) const {
    const Value cosine = dot(normal, incident),
                sine_squared = subtract(make_constant(1), multiply(cosine, cosine));
    const Value k = subtract(make_constant(1), multiply(multiply(ratio, ratio), sine_squared));
    const Value is_total_reflection = compare(k, make_constant(0), Relation::less),
                root = emit_unary(Sqrt, k);
    Composite result = scale(normal, add(multiply(ratio, cosine), root));
    for (std::size_t i = 0; i < result.size(); ++i)
        result[i] = builder_.emit_select(is_total_reflection, make_constant(0),
                                         subtract(multiply(ratio, incident[i]), result[i]));
    return result;
}

Value FloatMath::compute_cofactor(const Composite& matrix, std::size_t column, std::size_t row) const {
    const std::size_t order = get_matrix_order(matrix);
    Composite minor;
    for (std::size_t i = 0; i < matrix.size(); ++i)
        if (i / order != column && i % order != row) minor.push_back(matrix[i]);
    return (column + row) % 2 == 0 ? determinant(minor) : negate(determinant(minor));
}

Value FloatMath::determinant(const Composite& matrix) const {
    if (matrix.size() == 1) return matrix[0];
    Composite cofactors;
    for (std::size_t row = 0; row < get_matrix_order(matrix); ++row)
        cofactors.push_back(compute_cofactor(matrix, 0, row));
    return dot(cofactors, matrix);
}

Composite FloatMath::inverse(const Composite& matrix) const {
    const std::size_t order = get_matrix_order(matrix);
    Composite adjugate;
    for (std::size_t i = 0; i < matrix.size(); ++i)
        adjugate.push_back(compute_cofactor(matrix, i % order, i / order));
    return scale(adjugate, emit_unary(Reciprocal, determinant(matrix)));
}

/// Uses Granlund and Montgomery's multiplication by a rounded-up reciprocal.
Value IntegerMath::divide_by_unsigned_constant(Value a, std::uint32_t divisor) const {
    const int shift = std::bit_width(divisor - 1);
    if (std::has_single_bit(divisor)) return emit_with_immediate(UintShiftRight, a, shift);
    // A 32-bit reciprocal is exact for every dividend if rounding it up adds little enough.
    const std::uint64_t scale = std::uint64_t{1} << (31 + shift), short_factor = scale / divisor + 1;
    if (short_factor * divisor - scale <= scale >> 32)
        return emit_with_immediate(
            UintShiftRight, emit_with_immediate(UintMulHigh, a, static_cast<std::uint32_t>(short_factor)),
            shift - 1);
    const auto factor =
        static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - divisor) << 32) / divisor + 1);
    const Value high = emit_with_immediate(UintMulHigh, a, factor);
    return emit_with_immediate(
        UintShiftRight, add(high, emit_with_immediate(UintShiftRight, subtract(a, high), 1)), shift - 1);
}

Value IntegerMath::divide_by_signed_constant(Value a, std::uint32_t divisor) const {
    const bool is_negative = divisor >> 31 != 0;
    const std::uint32_t magnitude = is_negative ? -divisor : divisor;
    Value quotient = a;
    if (magnitude > 1 && std::has_single_bit(magnitude)) {
        const Value bias = emit_with_immediate(And, emit_with_immediate(IntShiftRight, a, 31), magnitude - 1);
        quotient = emit_with_immediate(IntShiftRight, add(a, bias), std::countr_zero(magnitude));
    } else if (magnitude > 1) {
        const int shift = std::bit_width(magnitude - 1);
        const auto factor = static_cast<std::uint32_t>((std::uint64_t{1} << (31 + shift)) / magnitude + 1);
        const Value floored =
            emit_with_immediate(IntShiftRight, add(a, emit_with_immediate(IntMulHigh, a, factor)), shift - 1);
        quotient = subtract(floored, emit_with_immediate(IntShiftRight, a, 31));
    }
    return is_negative ? builder_.emit_negate(SourceType::Int, quotient) : quotient;
}

/// Estimates the quotient in fp32, then the quotient of the remainder, and corrects their sum at most once.
Value IntegerMath::divide_unsigned(Value a, Value b) const {
    // An estimate has four roundings, so a reciprocal that is lower by five ulps makes it an underestimate.
    const Value reciprocal =
        emit_with_immediate(IntAdd, builder_.emit(Reciprocal, {builder_.emit(UintToFloat, {b})}), -5U);
    const Value minus_b = builder_.emit_negate(SourceType::Int, b);
    Value quotient = builder_.make_bits(0), remainder_value = a;
    for (int step = 0; step < 2; ++step) {
        const Value estimate =
            builder_.emit(FloatMul, {builder_.emit(UintToFloat, {remainder_value}), reciprocal});
        quotient = add(quotient, builder_.emit(FloatToUint, {estimate}));
        remainder_value = builder_.emit(IntMad, {quotient, minus_b, a});
    }
    const Value is_too_small =
        builder_.emit(UintCompare, {remainder_value, b}, Relation::greater | Relation::equal);
    return add(quotient, emit_with_immediate(And, is_too_small, 1));
}

Value IntegerMath::divide(Value a, Value b, bool is_signed) const {
    if (const std::uint32_t divisor = builder_.function.get_immediate_bits(b).value_or(0); divisor != 0)
        return is_signed ? divide_by_signed_constant(a, divisor) : divide_by_unsigned_constant(a, divisor);
    // Division by zero gives all ones, as Direct3D requires.
    const auto replace_if_undefined = [&](Value quotient) {
        return builder_.emit_select(builder_.emit_equal(b, builder_.make_bits(0)), builder_.make_bits(~0U),
                                    quotient);
    };
    if (!is_signed) return replace_if_undefined(divide_unsigned(a, b));
    const Value dividend = builder_.emit_abs(SourceType::Int, a);
    const Value magnitude = divide_unsigned(dividend, builder_.emit_abs(SourceType::Int, b));
    const Value sign = builder_.emit_negate(
        SourceType::Int, emit_with_immediate(UintShiftRight, builder_.emit(Xor, {a, b}), 31));
    return replace_if_undefined(subtract(builder_.emit(Xor, {magnitude, sign}), sign));
}

Value IntegerMath::remainder(Value a, Value b, bool is_signed) const {
    const std::uint32_t divisor = builder_.function.get_immediate_bits(b).value_or(0);
    if (!is_signed && std::has_single_bit(divisor)) return emit_with_immediate(And, a, divisor - 1);
    return builder_.emit(IntMad, {divide(a, b, is_signed), builder_.emit_negate(SourceType::Int, b), a});
}

Value IntegerMath::modulo(Value a, Value b) const {
    const Value remainder_value = remainder(a, b, true);
    const Value signs_differ =
        emit_with_immediate(IntShiftRight, builder_.emit(Xor, {remainder_value, b}), 31);
    const Value correction = builder_.emit(
        And,
        {signs_differ, Operand(builder_.emit_equal(remainder_value, builder_.make_bits(0))).get_negated()});
    return add(remainder_value, builder_.emit(And, {correction, b}));
}

Value IntegerMath::make_low_mask(Value count) const {
    const Value mask =
        builder_.emit(UintShiftRight, {builder_.make_bits(~0U), subtract(builder_.make_bits(32), count)});
    return builder_.emit_select(builder_.emit_equal(count, builder_.make_bits(0)), builder_.make_bits(0),
                                mask);
}

Value IntegerMath::extract_bits(Value a, Value offset, Value count, bool is_signed) const {
    if (!is_signed)
        return builder_.emit(And, {builder_.emit(UintShiftRight, {a, offset}), make_low_mask(count)});
    const Value unused_bit_count = subtract(builder_.make_bits(32), count);
    const Value field = builder_.emit(
        IntShiftRight, {builder_.emit(ShiftLeft, {a, subtract(unused_bit_count, offset)}), unused_bit_count});
    return builder_.emit_select(builder_.emit_equal(count, builder_.make_bits(0)), builder_.make_bits(0),
                                field);
}

Value IntegerMath::insert_bits(Value base, Value field, Value offset, Value count) const {
    const Value mask = builder_.emit(ShiftLeft, {make_low_mask(count), offset});
    return builder_.emit(Or, {builder_.emit(And, {base, Operand(mask).get_negated()}),
                              builder_.emit(And, {builder_.emit(ShiftLeft, {field, offset}), mask})});
}

Value IntegerMath::find_low_bit(Value a) const {
    return builder_.emit(FindHighBit, {builder_.emit(And, {a, builder_.emit_negate(SourceType::Int, a)})});
}

}  // namespace trilife::compiler
