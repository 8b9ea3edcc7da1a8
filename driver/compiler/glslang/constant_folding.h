#pragma once

#include <glslang/Include/BaseTypes.h>

namespace trilife::compiler {

/// Rounds `value` to the nearest fp32 or fp16 number, with ties to even. Other types leave it unchanged.
double round_to_type(double value, glslang::TBasicType type);

}  // namespace trilife::compiler
