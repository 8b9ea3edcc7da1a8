#pragma once

#include <glslang/Include/intermediate.h>

#include <span>
#include <vector>

namespace trilife::compiler {

/// Evaluates the operations that glslang does not fold although GLSL allows them in constant expressions,
/// that it folds incorrectly, or whose intermediate results must be rounded to fp32. Returns the components
/// of the result, whose type is `type`, or an empty list for any other operation.
std::vector<glslang::TConstUnion> fold_built_in(
    glslang::TOperator op, std::span<const glslang::TIntermConstantUnion* const> operands,
    const glslang::TType& type);

}  // namespace trilife::compiler
