#pragma once

#include <cstdint>
#include <vector>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Returns the words of the SPIR-V file `source` in the host's byte order. Debug instructions and hints that
/// are newer than the validator are removed, or replaced by older equivalents. Throws InputError.
std::vector<std::uint32_t> import_module(const ShaderSource& source);

}  // namespace trilife::compiler
