#include "driver/compiler/glslang/hlsl/hlsl_constants.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

/// The caller rounds the result to fp32, which gives the correctly rounded fp32 result for these operators.
std::optional<double> fold_float(TOperator op, double left, double right) {
    switch (op) {
        case EOpAdd: return left + right;
        case EOpSub: return left - right;
        case EOpMul: return left * right;
        case EOpDiv: return left / right;
        case EOpMod: return std::fmod(left, right);
        default: return std::nullopt;
    }
}

std::optional<std::uint32_t> fold_integer(TOperator op, std::int64_t left, std::int64_t right) {
    if ((op == EOpDiv || op == EOpMod) && right == 0) return std::nullopt;
    switch (op) {
        case EOpAdd: return left + right;
        case EOpSub: return left - right;
        case EOpMul: return static_cast<std::uint32_t>(left) * static_cast<std::uint32_t>(right);
        case EOpDiv: return left / right;
        case EOpMod: return left % right;
        case EOpAnd:
        case EOpLogicalAnd: return left & right;
        case EOpInclusiveOr:
        case EOpLogicalOr: return left | right;
        case EOpExclusiveOr:
        case EOpLogicalXor: return left ^ right;
        case EOpLeftShift: return left << (right & 31);
        case EOpRightShift: return left >> (right & 31);
        default: return std::nullopt;
    }
}

}  // namespace

double get_value(const TConstUnion& constant) {
    switch (constant.getType()) {
        case EbtBool: return constant.getBConst() ? 1 : 0;
        case EbtInt: return constant.getIConst();
        case EbtUint: return constant.getUConst();
        default: return constant.getDConst();
    }
}

TConstUnion convert_value(double value, TBasicType source, TBasicType target) {
    TConstUnion constant;
    if (target == EbtBool) {
        constant.setBConst(value != 0);
    } else if (target == EbtFloat) {
        constant.setDConst(static_cast<float>(value));
    } else {
        if (source == EbtFloat && std::isnan(value)) value = 0;
        if (source == EbtFloat)
            value = target == EbtInt ? std::clamp<double>(value, INT32_MIN, INT32_MAX)
                                     : std::clamp<double>(value, 0, UINT32_MAX);
        const auto bits = static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
        if (target == EbtInt)
            constant.setIConst(static_cast<std::int32_t>(bits));
        else
            constant.setUConst(bits);
    }
    return constant;
}

std::optional<double> fold_binary(TOperator op, TBasicType type, double left, double right) {
    switch (op) {
        case EOpLessThan: return left < right;
        case EOpLessThanEqual: return left <= right;
        case EOpGreaterThan: return left > right;
        case EOpGreaterThanEqual: return left >= right;
        case EOpVectorEqual: return left == right;
        case EOpVectorNotEqual: return left != right;
        default: break;
    }
    if (type == EbtFloat) return fold_float(op, left, right);
    return fold_integer(op, static_cast<std::int64_t>(left), static_cast<std::int64_t>(right));
}

}  // namespace trilife::compiler::hlsl
