#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Compiles GLSL or HLSL to validated SPIR-V, and appends to `warnings`. Throws InputError.
std::vector<std::uint32_t> parse_with_glslang(const ShaderSource& source, Stage stage,
                                              std::vector<std::string>& warnings);

}  // namespace trilife::compiler
