#pragma once

#include <glslang/HLSL/hlslParseHelper.h>

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "driver/compiler/glslang/side_effects.h"

namespace trilife::compiler::hlsl {

using Node = glslang::TIntermTyped*;
using Nodes = std::vector<Node>;

/// An error in the shader. It is reported at the location of the expression that is being built.
class SourceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A scalar, vector or matrix of bool, int, uint or float. Rows and columns are HLSL's; glslang swaps the
/// terms.
struct NumericType {
    glslang::TBasicType basic_type = glslang::EbtFloat;
    int column_count = 1;  ///< Number of columns, or the size of a vector.
    int row_count = 0;     ///< 0 unless the type is a matrix.

    bool operator==(const NumericType&) const = default;
    bool is_matrix() const { return row_count > 0; }
    int get_scalar_count() const { return std::max(row_count, 1) * column_count; }
    NumericType with_basic_type(glslang::TBasicType new_basic_type) const {
        return {new_basic_type, column_count, row_count};
    }
    /// Returns the type's spelling in HLSL, such as `float2x3`.
    std::string get_name() const;
    const glslang::TType& create_glslang_type() const;
};

bool is_initializer_list(Node node);
bool is_numeric(const glslang::TType& type);
bool are_numeric(const Nodes& nodes);
/// Returns true if `type` consists only of numeric types, in any nesting of arrays and structs.
bool has_only_numeric_types(const glslang::TType& type);
/// Returns true if a temporary variable can have `type`.
bool is_copyable(const glslang::TType& type);
NumericType get_numeric_type(const glslang::TType& type);
NumericType get_numeric_type(Node node);

/// Returns EpqMedium for `min16float`, EpqHigh for `float`, and EpqNone for a literal or a converted integer,
/// which takes the precision of the other operands.
glslang::TPrecisionQualifier get_precision(Node node);

/// Builds one expression of glslang's syntax tree. It creates arithmetic nodes only for scalars and vectors
/// with equal operand types, which glslang translates correctly, and folds constants. A node may be used more
/// than once only if it comes from evaluate_once().
class ExpressionBuilder {
public:
    ExpressionBuilder(glslang::HlslParseContext& context, SideEffectAnalysis& analysis,
                      const glslang::TSourceLoc& source_location)
        : parser(context), effects(analysis), location(source_location) {}

    glslang::HlslParseContext& parser;
    SideEffectAnalysis& effects;
    const glslang::TSourceLoc location;

    /// Appends a statement that `finish_expression` evaluates before its result.
    void add_statement(Node statement) { statements_.push_back(statement); }
    /// Returns an expression that evaluates the pending statements and then `result`.
    Node finish_expression(Node result);

    Node create_variable(const glslang::TString& name, const glslang::TType& type);
    Node create_temporary(const glslang::TType& type);
    Node copy_to_temporary(Node value);
    /// Returns `value` if it has no side effects and is cheap to repeat, and otherwise a temporary copy.
    Node evaluate_once(Node value);
    /// Copies `operands` to temporaries from left to right, up to the last one with side effects, so that the
    /// results can be used in any order. Only the first `input_count` are copied; the rest are l-values.
    Nodes evaluate_in_order(Nodes operands, std::size_t input_count = SIZE_MAX);
    /// Like evaluate_once(), but copies only the indices of an l-value, so that the result is an l-value too.
    Node evaluate_indices_once(Node value);

    Node create_constant(double value, NumericType type);
    /// Returns an empty expression, for the result of a void function.
    Node create_void() const {
        return create_aggregate(glslang::EOpComma, glslang::TType(glslang::EbtVoid), {});
    }
    /// Returns a member of a struct, an element of an array, a row of a matrix or a component of a vector.
    Node get_element(Node composite, int index);
    Node create_swizzle(Node vector, const std::vector<int>& components);
    /// Appends the scalars of `value` to `scalars` in declaration order. A matrix is split row by row.
    void append_scalars(Node value, Nodes& scalars);
    /// Builds a value of `type` from `elements`, whose types must be those of its parts.
    Node create_composite(const glslang::TType& type, const Nodes& elements);
    /// Builds a value of `type` from the leading elements of `scalars`, converting each, and removes them
    /// from the span.
    Node assemble_scalars(const glslang::TType& type, std::span<const Node>& scalars);

    /// Applies HLSL's implicit conversions: of the basic type, scalar replication and truncation.
    Node convert(Node value, NumericType type);
    /// Like the overload above, but also distinguishes `float1` from `float`, as glslang's type comparison
    /// does.
    Node convert(Node value, const glslang::TType& type);
    /// Returns `value` with another precision, or with a type of the same representation.
    Node reinterpret_value(Node value, const glslang::TType& type, glslang::TPrecisionQualifier precision);

    Node create_binary(glslang::TOperator op, Node left, Node right, NumericType result_type);
    /// Creates a unary operator or a call of a function of SPIR-V's instruction sets.
    Node create_operation(glslang::TOperator op, const Nodes& operands, NumericType result_type);
    Node create_assignment(Node target, Node value);
    /// Applies `function` to `operands`, which have equal dimensions. Matrices are passed row by row.
    Node map_rows(Nodes operands, const std::function<Node(const Nodes&)>& function);

    /// Sets the location and the type of a new `node`. Its precision is the highest among `operands`.
    Node initialize_node(Node node, const glslang::TType& type, const Nodes& operands) const;

private:
    Node convert_basic_type(Node value, glslang::TBasicType basic_type);
    Node create_aggregate(glslang::TOperator op, const glslang::TType& type, const Nodes& operands) const;
    Node create_constant(const glslang::TConstUnionArray& values, const glslang::TType& type,
                         const Nodes& operands) const;

    Nodes statements_;
};

}  // namespace trilife::compiler::hlsl
