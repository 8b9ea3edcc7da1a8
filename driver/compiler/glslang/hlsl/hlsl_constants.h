#pragma once

#include <glslang/Include/intermediate.h>

#include <optional>

namespace trilife::compiler::hlsl {

// These functions fold scalars in fp32 and in 32-bit two's complement arithmetic. A double holds every value
// of type float, int, uint and bool exactly.

double get_value(const glslang::TConstUnion& constant);

/// Converts `value` from `source` to `target` as the SM does: a float is truncated and clamped to the range
/// of an integer type, and NaN becomes 0.
glslang::TConstUnion convert_value(double value, glslang::TBasicType source, glslang::TBasicType target);

/// Applies the binary operator `op` to two values of `type`. Returns nothing for an integer division by zero.
std::optional<double> fold_binary(glslang::TOperator op, glslang::TBasicType type, double left, double right);

}  // namespace trilife::compiler::hlsl
