#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Throws InputError unless `words`, which was read or generated from `source`, is valid SPIR-V.
void validate_module(std::span<const std::uint32_t> words, const ShaderSource& source);

/// Returns a copy of glslang's output `words` for validate_module, without the OpenGL interface features that
/// the translator accepts but SPIR-V forbids: boolean uniforms outside a block, blocks without offsets, and
/// blocks that mix built-in and compatibility variables.
std::vector<std::uint32_t> strip_opengl_interface(std::span<const std::uint32_t> words);

/// Replaces the specialisation constants of the validated module `words` with their default values, expands
/// its decoration groups and renumbers its ids densely.
void specialize_module(std::vector<std::uint32_t>& words, const ShaderSource& source);

}  // namespace trilife::compiler
