#pragma once

#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

namespace trilife::compiler::hlsl {

// HLSL's operators, casts and initialiser lists. Operands are numeric unless a comment says otherwise, and
// invalid operands cause a SourceError.

/// Returns the type to which HLSL converts `operands` of a component-wise operation. Its basic type is the
/// highest of theirs and `min_basic_type`, in the order bool, int, uint, float.
NumericType get_common_type(const Nodes& operands, glslang::TBasicType min_basic_type);
Nodes convert_operands(ExpressionBuilder& builder, Nodes operands, NumericType type);

Node build_binary(ExpressionBuilder& builder, glslang::TOperator op, Node left, Node right);
Node build_unary(ExpressionBuilder& builder, glslang::TOperator op, Node operand);
Node build_selection(ExpressionBuilder& builder, Node condition, Node if_true, Node if_false);

/// Builds `=` or a compound assignment. The result is complete, so `builder` gains no pending statement.
Node build_assignment(const ExpressionBuilder& builder, glslang::TOperator op, Node target, Node value);
/// Reports an error unless `target` can be assigned. The result can be read and assigned repeatedly.
Node prepare_lvalue(ExpressionBuilder& builder, Node target);
/// Returns true if `node` selects several elements of a matrix. Only `build_assignment` can write to it.
bool is_matrix_swizzle(Node node);
/// Builds a swizzle such as `.xy` or `._m00_m11`.
Node build_swizzle(ExpressionBuilder& builder, Node base, const glslang::TString& selector);

/// Builds a cast or a constructor call. `type` and `arguments` may be arrays and structs.
Node build_constructor(ExpressionBuilder& builder, const glslang::TType& type, const Nodes& arguments);
/// Builds a value of `type` from the scalars of `list`, regardless of their nesting. If `type` is an unsized
/// array, sets its size.
Node build_initializer_list(ExpressionBuilder& builder, glslang::TType& type, Node list);

}  // namespace trilife::compiler::hlsl
