#pragma once

#include "driver/compiler/glslang/hlsl/hlsl_scopes.h"

namespace trilife::compiler::hlsl {

/// glslang's own HlslParseContext::handleFunctionCall.
using CallHandler = Node (*)(glslang::HlslParseContext* parser, const glslang::TSourceLoc& location,
                             glslang::TFunction* call, Node arguments);

/// Returns the arguments that the grammar has collected in `arguments`, which is null, one expression or a
/// list.
Nodes get_arguments(Node arguments);

/// Builds a call of a user function, an intrinsic or a texture method. The calls that glslang translates
/// correctly once their arguments are converted go to `handle_call`.
Node build_call(ExpressionBuilder& builder, const Scopes& scopes, const glslang::TFunction& call,
                Nodes arguments, CallHandler handle_call);

}  // namespace trilife::compiler::hlsl
