#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

namespace trilife::hlsl_table {

/// The basic types, in the order of HLSL's usual arithmetic conversions.
enum class BasicType { Bool, Int, Uint, Float };

/// A scalar is {0, 1} and a vector is {0, size}.
struct Shape {
    int row_count = 0, column_count = 1;

    int get_scalar_count() const { return std::max(row_count, 1) * column_count; }
};

/// An HLSL value. A double holds every value of the four basic types exactly.
struct Value {
    BasicType basic_type = BasicType::Float;
    Shape shape;
    std::vector<double> scalars;  ///< The components in row-major order.

    std::string get_type_name() const;
    /// Returns the element at (`row`, `column`). A scalar is broadcast to every position.
    double get_element(int row, int column) const;
};

double convert_scalar(double value, BasicType source, BasicType target);

/// Applies `function` to the components of `operands` after converting them to `operand_type`.
Value map_components(const std::vector<Value>& operands, BasicType operand_type, BasicType result_type,
                     const std::function<double(const std::vector<double>&)>& function);

/// Collects expressions, and compares the type and value of each with the expected ones. Every expression is
/// compiled twice: with literals as operands, and with uniforms.
class ExpressionTable {
public:
    /// Returns a random value. Numeric components are nonzero, and floats are multiples of 1/4.
    Value create_value(BasicType basic_type, Shape shape);

    /// `{0}`, `{1}` and `{2}` in `code` are placeholders for `operands`. Statements may precede the
    /// expression.
    void add_case(const std::string& code, const std::vector<Value>& operands, const Value& expected,
                  double tolerance = 0);
    void check_cases() const;

    struct Case {
        std::string code;
        std::vector<Value> operands;
        Value expected;
        double tolerance;
    };

private:
    std::mt19937 random_{13};
    std::vector<Case> cases_;
};

}  // namespace trilife::hlsl_table
