#pragma once

#include <string_view>

#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

namespace trilife::compiler::hlsl {

/// Returns the built-in variable of a Direct3D 9 semantic in `stage`, or EbvNone. The linker handles POSITION
/// and COLOR, whose meaning depends on the shader's other outputs and on the direction.
glslang::TBuiltInVariable get_direct3d9_built_in(std::string_view semantic, EShLanguage stage);

// glslang's entry point copies each input and output between a SPIR-V variable and a local one, and gives
// both the type that the shader declares. These functions give the SPIR-V variable the type that SPIR-V
// requires. They return any other node unchanged.

/// Returns the value of the stage input `input` as its semantic defines it.
Node read_stage_input(ExpressionBuilder& builder, Node input);
/// Returns the l-value through which `value` is written to the stage output `output`.
Node prepare_stage_output(ExpressionBuilder& builder, Node output, Node value);

}  // namespace trilife::compiler::hlsl
