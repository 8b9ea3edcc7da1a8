#include "driver/compiler/glslang/built_in_folding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/integer.hpp>
#include <glm/packing.hpp>
#include <valarray>

#include "driver/compiler/glslang/constant_folding.h"

namespace trilife::compiler {
namespace {

using namespace glslang;
using Components = std::vector<TConstUnion>;
/// A matrix is stored column by column.
using Floats = std::valarray<float>;
using Word = std::uint32_t;

float compute_dot(const Floats& a, const Floats& b) {
    float sum = a[0] * b[0];
    for (std::size_t i = 1; i < std::min(a.size(), b.size()); ++i) sum += a[i] * b[i];
    return sum;
}

float compute_length(const Floats& vector) {
    return vector.size() == 1 ? std::abs(vector[0]) : std::sqrt(compute_dot(vector, vector));
}

/// Returns the cofactor of the element at `column` and `row` of the square `matrix`, which has `order` rows.
float compute_cofactor(const Floats& matrix, std::size_t order, std::size_t column, std::size_t row);

float compute_determinant(const Floats& matrix, std::size_t order) {
    if (order == 1) return matrix[0];
    Floats cofactors(order);
    for (std::size_t row = 0; row < order; ++row) cofactors[row] = compute_cofactor(matrix, order, 0, row);
    return compute_dot(cofactors, matrix);
}

float compute_cofactor(const Floats& matrix, std::size_t order, std::size_t column, std::size_t row) {
    Floats submatrix((order - 1) * (order - 1));
    for (std::size_t i = 0, next = 0; i < matrix.size(); ++i)
        if (i / order != column && i % order != row) submatrix[next++] = matrix[i];
    return ((column + row) % 2 == 0 ? 1.0F : -1.0F) * compute_determinant(submatrix, order - 1);
}

/// Evaluates one operation. A scalar operand is broadcast to every component of a vector.
class Evaluator {
public:
    Evaluator(TOperator op, std::span<const TIntermConstantUnion* const> operands, const TType& type)
        : op_(op), operands_(operands), type_(type), component_count_(type.computeNumComponents()) {}

    Components evaluate() const {
        if (op_ == EOpMix && operands_.size() == 3 && operands_[2]->getBasicType() == EbtBool)
            return generate_components(
                [&](int i) { return get_component(get_component(2, i).getBConst() ? 1 : 0, i); });
        if (std::ranges::all_of(operands_, is_float)) {
            Components result = evaluate_componentwise();
            if (result.empty()) result = evaluate_geometric();
            if (result.empty()) result = evaluate_matrix();
            return result.empty() ? evaluate_packing() : result;
        }
        if (std::ranges::all_of(operands_, is_integer)) return evaluate_integer();
        if (op_ == EOpLdexp && is_float(operands_[0]) && is_integer(operands_[1]))
            return generate_components(
                [&](int i) { return std::ldexp(get_float(0, i), get_component(1, i).getIConst()); });
        return {};
    }

private:
    static bool is_float(const TIntermConstantUnion* operand) {
        return operand->getBasicType() == EbtFloat || operand->getBasicType() == EbtFloat16;
    }
    static bool is_integer(const TIntermConstantUnion* operand) {
        return operand->getBasicType() == EbtInt || operand->getBasicType() == EbtUint;
    }

    const TConstUnion& get_component(std::size_t operand, int component) const {
        const TConstUnionArray& values = operands_[std::min(operand, operands_.size() - 1)]->getConstArray();
        return values[std::min(component, values.size() - 1)];
    }
    float get_float(std::size_t operand, int component) const {
        return static_cast<float>(get_component(operand, component).getDConst());
    }
    Word get_word(std::size_t operand, int component) const {
        const TConstUnion& value = get_component(operand, component);
        return value.getType() == EbtInt ? value.getIConst() : value.getUConst();
    }
    Floats get_floats(std::size_t operand) const {
        Floats values(operands_[operand]->getConstArray().size());
        for (int i = 0; i < std::ssize(values); ++i) values[i] = get_float(operand, i);
        return values;
    }

    /// Returns `compute(i)` for each component i of the result, converted to the result's type.
    template <class Compute>
    Components generate_components(Compute compute) const {
        Components result(component_count_);
        for (int i = 0; i < component_count_; ++i) {
            const auto value = compute(i);
            if constexpr (std::is_class_v<decltype(value)>)
                result[i] = value;
            else if (type_.isFloatingDomain())
                result[i].setDConst(value);
            else if (type_.getBasicType() == EbtBool)
                result[i].setBConst(value != 0);
            else if (type_.getBasicType() == EbtInt)
                result[i].setIConst(static_cast<int>(value));
            else
                result[i].setUConst(static_cast<Word>(value));
        }
        return result;
    }

    /// Applies `compute` to corresponding components of up to three operands.
    template <class Compute>
    Components map_floats(Compute compute) const {
        return generate_components([&](int i) {
            if constexpr (std::is_invocable_v<Compute, float>)
                return compute(get_float(0, i));
            else if constexpr (std::is_invocable_v<Compute, float, float>)
                return compute(get_float(0, i), get_float(1, i));
            else
                return compute(get_float(0, i), get_float(1, i), get_float(2, i));
        });
    }

    Components evaluate_componentwise() const {
        switch (op_) {
            case EOpMul: return map_floats(std::multiplies<float>());  // This includes matrixCompMult.
            case EOpDiv: return map_floats(std::divides<float>());     // glslang ignores the sign of a zero.
            case EOpLessThanEqual:
                return map_floats(std::less_equal<float>());  // glslang gives true for NaN.
            case EOpGreaterThanEqual: return map_floats(std::greater_equal<float>());
            case EOpMin: return map_floats([](float a, float b) { return std::fmin(a, b); });
            case EOpMax: return map_floats([](float a, float b) { return std::fmax(a, b); });
            case EOpClamp:
                return map_floats(
                    [](float x, float low, float high) { return std::fmin(std::fmax(x, low), high); });
            case EOpMod: return map_floats([](float a, float b) { return a - b * std::floor(a / b); });
            case EOpMix: return map_floats([](float a, float b, float t) { return a - a * t + b * t; });
            case EOpFma: return map_floats([](float a, float b, float c) { return std::fma(a, b, c); });
            case EOpSmoothStep:
                return map_floats([](float low, float high, float x) {
                    const float t = std::fmin(std::fmax((x - low) / (high - low), 0.0F), 1.0F);
                    return t * t * (3 - 2 * t);
                });
            case EOpSinh: return map_floats([](double x) { return std::sinh(x); });
            case EOpCosh: return map_floats([](double x) { return std::cosh(x); });
            case EOpTanh: return map_floats([](double x) { return std::tanh(x); });
            case EOpAsinh: return map_floats([](double x) { return std::asinh(x); });
            case EOpAcosh: return map_floats([](double x) { return std::acosh(x); });
            case EOpAtanh: return map_floats([](double x) { return std::atanh(x); });
            case EOpFloatBitsToInt:
            case EOpFloatBitsToUint: return map_floats([](float x) { return std::bit_cast<Word>(x); });
            default: return {};
        }
    }

    Components evaluate_geometric() const {
        const Floats a = get_floats(0), b = get_floats(operands_.size() > 1 ? 1 : 0);
        if (a.size() != b.size()) return {};
        switch (op_) {
            case EOpDot: return generate_components([&](int) { return compute_dot(a, b); });
            case EOpLength: return generate_components([&](int) { return compute_length(a); });
            case EOpDistance: return generate_components([&](int) { return compute_length(a - b); });
            case EOpNormalize: return map_floats([&](float x) { return x / std::sqrt(compute_dot(a, a)); });
            case EOpCross:
                return generate_components([&](int i) {
                    const int j = (i + 1) % 3, k = (i + 2) % 3;
                    return get_float(0, j) * get_float(1, k) - get_float(0, k) * get_float(1, j);
                });
            case EOpFaceForward:
                return map_floats([&](float x) { return compute_dot(get_floats(2), b) < 0 ? x : -x; });
            case EOpReflect:
                return map_floats(
                    [&](float incident, float normal) { return incident - 2 * compute_dot(b, a) * normal; });
            case EOpRefract:
                return map_floats([&](float incident, float normal, float eta) {
                    const float cosine = compute_dot(b, a), k = 1 - eta * eta * (1 - cosine * cosine);
                    return k < 0 ? 0 : eta * incident - (eta * cosine + std::sqrt(k)) * normal;
                });
            default: return {};
        }
    }

    Components multiply_matrices(std::size_t row_count) const {
        const Floats a = get_floats(0), b = get_floats(1);
        const std::size_t inner_count = a.size() / row_count;
        if (b.size() * row_count != inner_count * component_count_) return {};
        return generate_components([&](int i) {
            return compute_dot(a[std::slice(i % row_count, inner_count, row_count)],
                               b[std::slice(i / row_count * inner_count, inner_count, 1)]);
        });
    }

    Components evaluate_matrix() const {
        if (op_ == EOpVectorTimesMatrix) return multiply_matrices(1);
        if (!operands_[0]->isMatrix()) return {};
        const int row_count = operands_[0]->getMatrixRows(), column_count = operands_[0]->getMatrixCols();
        if (op_ == EOpMatrixTimesVector || op_ == EOpMatrixTimesMatrix) return multiply_matrices(row_count);
        if (op_ == EOpTranspose)
            return generate_components(
                [&](int i) { return get_component(0, i % column_count * row_count + i / column_count); });
        if (row_count != column_count) return {};
        const Floats matrix = get_floats(0);
        if (op_ == EOpDeterminant)
            return generate_components([&](int) { return compute_determinant(matrix, row_count); });
        if (op_ != EOpMatrixInverse) return {};
        return generate_components([&](int i) {
            return compute_cofactor(matrix, row_count, i % row_count, i / row_count) /
                   compute_determinant(matrix, row_count);
        });
    }

    Components pack_normalized(int field_count, bool is_signed) const {
        const int field_bits = 32 / field_count, mask = (1 << field_bits) - 1;
        Word word = 0;
        for (int i = 0; i < field_count; ++i) {
            const float clamped = std::fmin(std::fmax(get_float(0, i), is_signed ? -1.0F : 0.0F), 1.0F);
            word |= static_cast<Word>(std::lrint(clamped * static_cast<float>(is_signed ? mask / 2 : mask)) &
                                      mask)
                    << i * field_bits;
        }
        return generate_components([&](int) { return word; });
    }

    Components evaluate_packing() const {
        const auto get_half = [&](int i) { return round_to_type(get_float(0, i), EbtFloat16); };
        switch (op_) {
            case EOpPackSnorm2x16: return pack_normalized(2, true);
            case EOpPackUnorm2x16: return pack_normalized(2, false);
            case EOpPackSnorm4x8: return pack_normalized(4, true);
            case EOpPackUnorm4x8: return pack_normalized(4, false);
            case EOpPackHalf2x16:
                return generate_components([&](int) {
                    return glm::packHalf2x16({get_half(0), get_half(1)});
                });
            default: return {};
        }
    }

    Components evaluate_integer() const {
        const bool is_signed = operands_[0]->getBasicType() == EbtInt;
        const auto map_words = [&](auto compute) {
            return generate_components([&](int i) { return compute(get_word(0, i)); });
        };
        const auto to_components = [&](auto vector) {
            return generate_components([&](int i) { return vector[i]; });
        };
        // The last two operands of the bit field functions are the offset and the bit count.
        const Word offset = get_word(operands_.size() - 2, 0) & 31, bit_count = std::min(get_word(3, 0), 32U);
        const std::uint64_t field_mask = (std::uint64_t{1} << bit_count) - 1;
        switch (op_) {
            case EOpIntBitsToFloat:
            case EOpUintBitsToFloat: return map_words([](Word x) { return std::bit_cast<float>(x); });
            case EOpUnpackSnorm2x16: return to_components(glm::unpackSnorm2x16(get_word(0, 0)));
            case EOpUnpackUnorm2x16: return to_components(glm::unpackUnorm2x16(get_word(0, 0)));
            case EOpUnpackSnorm4x8: return to_components(glm::unpackSnorm4x8(get_word(0, 0)));
            case EOpUnpackUnorm4x8: return to_components(glm::unpackUnorm4x8(get_word(0, 0)));
            case EOpUnpackHalf2x16: return to_components(glm::unpackHalf2x16(get_word(0, 0)));
            case EOpBitCount: return map_words([](Word x) { return std::popcount(x); });
            case EOpBitFieldReverse: return map_words([](Word x) { return glm::bitfieldReverse(x); });
            case EOpFindLSB: return map_words([](Word x) { return x == 0 ? -1 : std::countr_zero(x); });
            case EOpFindMSB:
                return map_words(
                    [&](Word x) { return 31 - std::countl_zero(is_signed && x >> 31 != 0 ? ~x : x); });
            case EOpBitfieldExtract:
                return map_words([&](Word x) {
                    const std::uint64_t field = x >> offset & field_mask;
                    return static_cast<Word>(is_signed && field > field_mask / 2 ? field | ~field_mask
                                                                                 : field);
                });
            case EOpBitfieldInsert:
                return generate_components([&](int i) {
                    return static_cast<Word>((get_word(0, i) & ~(field_mask << offset)) |
                                             (get_word(1, i) & field_mask) << offset);
                });
            default: return {};
        }
    }

    const TOperator op_;
    const std::span<const TIntermConstantUnion* const> operands_;
    const TType& type_;
    const int component_count_;
};

}  // namespace

Components fold_built_in(TOperator op, std::span<const TIntermConstantUnion* const> operands,
                         const TType& type) {
    const auto is_unsupported = [](const TIntermConstantUnion* operand) {
        return operand->isArray() || operand->getConstArray().empty();
    };
    if (operands.empty() || type.isArray() || type.isStruct() ||
        std::ranges::any_of(operands, is_unsupported))
        return {};
    return Evaluator(op, operands, type).evaluate();
}

}  // namespace trilife::compiler
