#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Starts the trilife-glslang process ahead of the first shader, so that it loads while the caller continues.
void start_parser();

/// Returns `source` as a validated SPIR-V module, and appends to `warnings`. Throws InputError.
std::vector<std::uint32_t> to_spirv(const ShaderSource& source, Stage stage,
                                    std::vector<std::string>& warnings);

}  // namespace trilife::compiler
