#include "tests/driver/compiler/hlsl_table.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <cmath>
#include <span>

#include "tests/driver/compiler/shader_run.h"

namespace trilife::hlsl_table {
namespace {

constexpr std::array basic_type_names{"bool", "int", "uint", "float"};

std::uint32_t encode_scalar(double value, BasicType basic_type) {
    return basic_type == BasicType::Float ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                          : static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

double decode_scalar(std::uint32_t bits, BasicType basic_type) {
    if (basic_type == BasicType::Float) return std::bit_cast<float>(bits);
    if (basic_type == BasicType::Int) return static_cast<std::int32_t>(bits);
    return bits;
}

std::string format_literal(double value, BasicType basic_type) {
    switch (basic_type) {
        case BasicType::Bool: return value != 0 ? "true" : "false";
        case BasicType::Int: return fmt::format("({:.0f})", value);
        case BasicType::Uint: return fmt::format("{:.0f}u", value);
        default: break;
    }
    if (std::isnan(value)) return "(0.0 / 0.0)";
    return std::isinf(value) ? fmt::format("({} / 0.0)", value > 0 ? 1 : -1) : fmt::format("({:.9e})", value);
}

/// A pixel shader in which lane L of page P returns result number 32 P + L.
class TableShader {
public:
    explicit TableShader(bool uses_uniforms) : uses_uniforms_(uses_uniforms) {}

    void add_case(const ExpressionTable::Case& test_case) {
        fmt::dynamic_format_arg_store<fmt::format_context> operands;
        for (const Value& operand : test_case.operands) operands.push_back(format_operand(operand));
        const std::string code = fmt::vformat(test_case.code, operands);
        const std::size_t expression_start = code.rfind(';') + 1;
        const std::string expression = code.substr(expression_start);
        const Value& expected = test_case.expected;
        body_ += fmt::format("{{ {} {} r = ({});", code.substr(0, expression_start), expected.get_type_name(),
                             expression);
        for (int i = 0; i < expected.shape.get_scalar_count(); ++i)
            add_result("r" + format_index(expected.shape, i),
                       {code, expected.basic_type, expected.scalars[i], test_case.tolerance});
        add_result(fmt::format("get_basic_type(({}){})", expression, format_index(expected.shape, 0)),
                   {"the type of " + code, BasicType::Int, static_cast<double>(expected.basic_type), 0});
        body_ += " }\n";
    }

    void check_results() const {
        std::string header = "int page;";
        for (std::size_t i = 0; i < basic_type_names.size(); ++i)
            header += fmt::format("{0} {0}s[{1}]; int get_basic_type({0} x) {{ return {2}; }}",
                                  basic_type_names[i], uniforms_[i].size() + 1, i);
        ShaderRun run(make_hlsl_source(
            header +
            "float4 main(float lane : V) : SV_Target { int id = 32 * page + (int)lane; uint bits = 0;" +
            body_ + "return asfloat(bits); }"));
        for (std::size_t i = 0; i < basic_type_names.size(); ++i)
            run.set_uniform(basic_type_names[i] + std::string("s"), uniforms_[i]);
        for (int i = 0; i < std::ssize(results_); ++i) {
            if (i % warp_size == 0) run.set_uniform<int>("page", {i / warp_size}).run_on_lane_indices();
            const Result& result = results_[i];
            const double actual = decode_scalar(run.outputs[0].bits[i % warp_size], result.basic_type);
            EXPECT_TRUE(actual == result.expected ||
                        std::abs(actual - result.expected) <=
                            result.tolerance * std::max(1.0, std::abs(result.expected)))
                << result.description << ": expected " << result.expected << ", got " << actual;
        }
    }

private:
    struct Result {
        std::string description;
        BasicType basic_type;
        double expected, tolerance;
    };

    static std::string format_index(Shape shape, int index) {
        if (shape.row_count > 0)
            return fmt::format("._m{}{}", index / shape.column_count, index % shape.column_count);
        return fmt::format(".{}", "xyzw"[index]);
    }

    std::string format_operand(const Value& value) {
        std::vector<std::uint32_t>& uniforms = uniforms_[static_cast<int>(value.basic_type)];
        std::vector<std::string> scalars;
        for (const double scalar : value.scalars) {
            scalars.push_back(
                uses_uniforms_ ? fmt::format("{}s[{}]", basic_type_names[static_cast<int>(value.basic_type)],
                                             uniforms.size())
                               : format_literal(scalar, value.basic_type));
            uniforms.push_back(encode_scalar(scalar, value.basic_type));
        }
        if (value.shape.row_count == 0 && scalars.size() == 1) return scalars[0];
        return fmt::format("{}({})", value.get_type_name(), fmt::join(scalars, ", "));
    }

    void add_result(const std::string& expression, Result result) {
        body_ += fmt::format(" bits = id == {} ? asuint({}) : bits;", results_.size(), expression);
        results_.push_back(std::move(result));
    }

    const bool uses_uniforms_;
    std::string body_;
    std::array<std::vector<std::uint32_t>, basic_type_names.size()> uniforms_;
    std::vector<Result> results_;
};

}  // namespace

std::string Value::get_type_name() const {
    const char* name = basic_type_names[static_cast<int>(basic_type)];
    if (shape.row_count > 0) return fmt::format("{}{}x{}", name, shape.row_count, shape.column_count);
    return shape.column_count > 1 ? fmt::format("{}{}", name, shape.column_count) : name;
}

double Value::get_element(int row, int column) const {
    return scalars.at(scalars.size() == 1 ? 0 : row * shape.column_count + column);
}

double convert_scalar(double value, BasicType source, BasicType target) {
    if (target == BasicType::Bool) return value != 0 ? 1 : 0;
    if (source == BasicType::Float && target != BasicType::Float) {
        const double min = target == BasicType::Int ? -0x1p31 : 0;
        value = std::clamp(value, min, min + 0x1p32 - 1);
    }
    return decode_scalar(encode_scalar(value, target), target);
}

Value map_components(const std::vector<Value>& operands, BasicType operand_type, BasicType result_type,
                     const std::function<double(const std::vector<double>&)>& function) {
    Value result{result_type, operands[0].shape};
    for (const Value& operand : operands) {
        if (operand.scalars.size() == 1 && operand.shape.row_count == 0) continue;
        if (result.shape.get_scalar_count() == 1) result.shape = operand.shape;
        result.shape = {std::min(result.shape.row_count, operand.shape.row_count),
                        std::min(result.shape.column_count, operand.shape.column_count)};
    }
    for (int i = 0; i < result.shape.get_scalar_count(); ++i) {
        std::vector<double> arguments(operands.size());
        std::ranges::transform(operands, arguments.begin(), [&](const Value& operand) {
            return convert_scalar(
                operand.get_element(i / result.shape.column_count, i % result.shape.column_count),
                operand.basic_type, operand_type);
        });
        result.scalars.push_back(convert_scalar(function(arguments), result_type, result_type));
    }
    return result;
}

Value ExpressionTable::create_value(BasicType basic_type, Shape shape) {
    Value value{basic_type, shape};
    for (int i = 0; i < shape.get_scalar_count(); ++i) {
        const double magnitude = 1 + random_() % 37, sign = random_() % 2 == 0 ? 1 : -1;
        switch (basic_type) {
            case BasicType::Bool: value.scalars.push_back(sign > 0 ? 1 : 0); break;
            case BasicType::Int: value.scalars.push_back(sign * magnitude); break;
            case BasicType::Uint: value.scalars.push_back(magnitude); break;
            case BasicType::Float: value.scalars.push_back(sign * magnitude / 4); break;
        }
    }
    return value;
}

void ExpressionTable::add_case(const std::string& code, const std::vector<Value>& operands,
                               const Value& expected, double tolerance) {
    cases_.push_back({code, operands, expected, tolerance});
}

void ExpressionTable::check_cases() const {
    ASSERT_FALSE(cases_.empty());
    constexpr std::size_t batch_size = 100;
    for (const bool uses_uniforms : {false, true}) {
        for (std::size_t first_index = 0; first_index < cases_.size(); first_index += batch_size) {
            TableShader shader(uses_uniforms);
            for (const Case& test_case :
                 std::span(cases_).subspan(first_index, std::min(batch_size, cases_.size() - first_index)))
                shader.add_case(test_case);
            shader.check_results();
        }
    }
}

}  // namespace trilife::hlsl_table
