#pragma once

#include <glslang/HLSL/hlslTokens.h>

#include <array>
#include <string_view>

#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

namespace trilife::compiler::hlsl {

/// A sampler type of Direct3D 9, which is a texture combined with its sampler state.
struct SamplerType {
    /// The suffix of the type's and functions' names, such as `2D` in `sampler2D` and `tex2D`.
    std::string_view suffix;
    glslang::EHlslTokenClass keyword;
    glslang::TSamplerDim dimension;
    int coordinate_count;

    /// Returns the name of the typedef that replaces the keyword. No identifier in a shader can have it.
    glslang::TString* create_typedef_name() const;
};

inline constexpr std::array<SamplerType, 4> sampler_types{
    {{"1D", glslang::EHTokSampler1d, glslang::Esd1D, 1},
     {"2D", glslang::EHTokSampler2d, glslang::Esd2D, 2},
     {"3D", glslang::EHTokSampler3d, glslang::Esd3D, 3},
     {"CUBE", glslang::EHTokSamplerCube, glslang::EsdCube, 3}}};

void declare_sampler_types(glslang::HlslParseContext& parser);

/// Returns `sampler` as a combined sampler of `dimension`. A global of the untyped `sampler` type converts to
/// any dimension.
Node convert_sampler(ExpressionBuilder& builder, Node sampler, glslang::TSamplerDim dimension);

/// Returns a SamplerState in place of a combined `sampler`, and any other value unchanged. Its state is not
/// used, because each texture has its own.
Node convert_to_sampler_state(ExpressionBuilder& builder, Node sampler);

/// Builds a call of `tex2D`, `texCUBElod` or a similar function. Returns null if `name` is none of them.
Node build_sampler_function(ExpressionBuilder& builder, std::string_view name, const Nodes& arguments);

}  // namespace trilife::compiler::hlsl
