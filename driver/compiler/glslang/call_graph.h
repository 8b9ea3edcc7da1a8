#pragma once

#include <glslang/MachineIndependent/localintermediate.h>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Removes the functions that the entry point does not reach. Throws InputError for recursion, and for a
/// reachable call of a function without a body. This replaces the checks of glslang's linker, which take
/// quadratic time and report no line, so `tree` must then be linked with EShMsgKeepUncalled.
void remove_uncalled_functions(glslang::TIntermediate& tree, const ShaderSource& source);

}  // namespace trilife::compiler
