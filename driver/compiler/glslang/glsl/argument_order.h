#pragma once

#include <glslang/MachineIndependent/localintermediate.h>

namespace trilife::compiler {

/// Makes each call of a user function evaluate its arguments from left to right. glslang loads an l-value
/// argument only after it has evaluated all arguments, so one that precedes a side effect is copied first.
void order_call_arguments(glslang::TIntermediate& tree);

}  // namespace trilife::compiler
