#pragma once

#include <string_view>

#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

namespace trilife::compiler::hlsl {

/// Builds a call of the arithmetic intrinsic `name`. Returns null if there is none that takes `arguments`.
Node build_intrinsic(ExpressionBuilder& builder, std::string_view name, const Nodes& arguments);

}  // namespace trilife::compiler::hlsl
