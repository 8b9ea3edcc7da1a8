#include "driver/compiler/glslang/hlsl/hlsl_operators.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

constexpr const char* matrix_swizzle_name = "@matrix_swizzle";

int get_rank(TBasicType type) {
    constexpr std::array order{EbtBool, EbtInt, EbtUint, EbtFloat};
    return static_cast<int>(std::ranges::find(order, type) - order.begin());
}

NumericType get_common_dimensions(NumericType left, NumericType right) {
    if (right.get_scalar_count() == 1 && (left.get_scalar_count() > 1 || left.is_matrix())) return left;
    if (left.get_scalar_count() == 1) return right;
    if (left.is_matrix() == right.is_matrix())
        return {left.basic_type, std::min(left.column_count, right.column_count),
                std::min(left.row_count, right.row_count)};
    const NumericType& matrix = left.is_matrix() ? left : right;
    if (left.get_scalar_count() != right.get_scalar_count() && matrix.row_count > 1 &&
        matrix.column_count > 1)
        throw SourceError("a component-wise operation cannot combine " + left.get_name() + " and " +
                          right.get_name() + "; the matrix product is mul()");
    return left.get_scalar_count() <= right.get_scalar_count() ? left : right;
}

void check_integer_operand(Node operand) {
    if (operand->getBasicType() == EbtFloat)
        throw SourceError("a bitwise operator needs integer operands, not " +
                          get_numeric_type(operand).get_name());
}

bool is_power_of_two(Node divisor) {
    const TIntermConstantUnion* constant = divisor->getAsConstantUnion();
    if (constant == nullptr) return false;
    for (int i = 0, exponent = 0; i < constant->getConstArray().size(); ++i)
        if (std::abs(std::frexp(constant->getConstArray()[i].getDConst(), &exponent)) != 0.5) return false;
    return true;
}

/// The SM multiplies by the reciprocal, so the quotient of an exact multiple may fall just below an integer.
/// The remainder then equals the divisor, and is replaced with 0.
Node build_float_remainder(ExpressionBuilder& builder, Node dividend, Node divisor) {
    const NumericType type = get_numeric_type(dividend);
    if (is_power_of_two(divisor)) return builder.create_binary(EOpMod, dividend, divisor, type);
    divisor = builder.evaluate_once(divisor);
    const Node remainder = builder.evaluate_once(builder.create_binary(EOpMod, dividend, divisor, type));
    const Node is_multiple =
        build_binary(builder, EOpGreaterThanEqual, builder.create_operation(EOpAbs, {remainder}, type),
                     builder.create_operation(EOpAbs, {divisor}, type));
    return build_selection(builder, is_multiple, builder.create_constant(0, type), remainder);
}

TOperator get_binary_operator(TOperator assignment) {
    static const std::map<TOperator, TOperator> operators{{EOpAddAssign, EOpAdd},
                                                          {EOpSubAssign, EOpSub},
                                                          {EOpMulAssign, EOpMul},
                                                          {EOpDivAssign, EOpDiv},
                                                          {EOpModAssign, EOpMod},
                                                          {EOpAndAssign, EOpAnd},
                                                          {EOpInclusiveOrAssign, EOpInclusiveOr},
                                                          {EOpExclusiveOrAssign, EOpExclusiveOr},
                                                          {EOpLeftShiftAssign, EOpLeftShift},
                                                          {EOpRightShiftAssign, EOpRightShift}};
    return operators.at(assignment);
}

/// Stores `value` to `target`, which must be a result of `prepare_lvalue`.
Node store_value(ExpressionBuilder& builder, Node target, Node value) {
    value = builder.convert(value, target->getType());
    if (!is_matrix_swizzle(target)) return builder.create_assignment(target, value);
    value = builder.copy_to_temporary(value);
    for (int i = 0; TIntermNode * element : target->getAsAggregate()->getSequence())
        builder.add_statement(
            builder.create_assignment(element->getAsTyped(), builder.get_element(value, i++)));
    return value;
}

Node build_increment(ExpressionBuilder& builder, TOperator op, Node operand) {
    const NumericType type = get_numeric_type(operand);
    if (type.basic_type == EbtBool) throw SourceError("a bool cannot be incremented or decremented");
    if (!type.is_matrix() && !is_matrix_swizzle(operand))
        return builder.initialize_node(
            builder.parser.intermediate.addUnaryNode(op, operand, builder.location), operand->getType(),
            {operand});
    const Node target = prepare_lvalue(builder, operand), old_value = builder.copy_to_temporary(target);
    const TOperator step = op == EOpPreIncrement || op == EOpPostIncrement ? EOpAdd : EOpSub;
    const Node new_value = store_value(
        builder, target, build_binary(builder, step, old_value, builder.create_constant(1, {EbtInt})));
    if (op == EOpPreIncrement || op == EOpPreDecrement) return new_value;
    builder.add_statement(new_value);
    return old_value;
}

Node build_matrix_swizzle(ExpressionBuilder& builder, Node matrix, const TString& selector) {
    const NumericType type = get_numeric_type(matrix);
    TSwizzleSelectors<TMatrixSelector> selectors;
    if (!selector.starts_with('_') || selector.size() < 3 ||
        !builder.parser.parseMatrixSwizzleSelector(builder.location, selector, type.row_count,
                                                   type.column_count, selectors))
        throw SourceError(type.get_name() + " has no member '" + selector.c_str() + "'");
    if (selectors.size() > 1) matrix = builder.evaluate_indices_once(matrix);
    Nodes elements;
    for (int i = 0; i < selectors.size(); ++i)
        elements.push_back(
            builder.get_element(builder.get_element(matrix, selectors[i].coord1), selectors[i].coord2));
    if (selectors.size() == 1) return elements[0];
    const Node swizzle =
        builder.create_composite(TType(type.basic_type, EvqTemporary, selectors.size()), elements);
    if (TIntermAggregate* aggregate = swizzle->getAsAggregate()) aggregate->setName(matrix_swizzle_name);
    return swizzle;
}

/// Returns the operands of `node` if it is a comma expression, and otherwise `node` alone.
TIntermSequence get_comma_operands(Node node) {
    TIntermAggregate* comma = node->getAsAggregate();
    return comma != nullptr && comma->getOp() == EOpComma ? comma->getSequence() : TIntermSequence(1, node);
}

Node assemble_scalars_checked(ExpressionBuilder& builder, const TType& type, std::span<const Node> scalars) {
    if (std::ssize(scalars) != type.computeNumComponents())
        throw SourceError("the type has " + std::to_string(type.computeNumComponents()) +
                          " components, but " + std::to_string(scalars.size()) + " are given");
    return builder.assemble_scalars(type, scalars);
}

Node build_cast(ExpressionBuilder& builder, const TType& type, Node value) {
    if (is_numeric(type) && is_numeric(value->getType())) return builder.convert(value, type);
    if (type == value->getType()) return value;
    Nodes scalars;
    builder.append_scalars(value, scalars);
    const auto count = static_cast<std::size_t>(type.computeNumComponents());
    if (scalars.size() == 1 || scalars.size() > count) scalars.resize(count, scalars[0]);
    return assemble_scalars_checked(builder, type, scalars);
}

Node build_from_arguments(ExpressionBuilder& builder, const TType& type, Nodes arguments) {
    int count = 0;
    bool needs_splitting = !type.isScalarOrVector() || !are_numeric(arguments);
    for (const Node argument : arguments) {
        count += argument->getType().computeNumComponents();
        needs_splitting = needs_splitting || argument->isMatrix();
    }
    if (needs_splitting || count != type.computeNumComponents()) {
        Nodes scalars;
        for (const Node argument : arguments) builder.append_scalars(argument, scalars);
        return assemble_scalars_checked(builder, type, scalars);
    }
    for (Node& argument : arguments)
        argument = builder.convert(argument, get_numeric_type(argument).with_basic_type(type.getBasicType()));
    return builder.create_composite(type, arguments);
}

}  // namespace

NumericType get_common_type(const Nodes& operands, TBasicType min_basic_type) {
    NumericType common{min_basic_type};
    for (const Node operand : operands)
        common =
            get_common_dimensions(common, get_numeric_type(operand))
                .with_basic_type(std::ranges::max(common.basic_type, operand->getBasicType(), {}, get_rank));
    return common;
}

Nodes convert_operands(ExpressionBuilder& builder, Nodes operands, NumericType type) {
    for (Node& operand : operands) operand = builder.convert(operand, type);
    return operands;
}

Node build_binary(ExpressionBuilder& builder, TOperator op, Node left, Node right) {
    NumericType type = get_common_type({left, right}, EbtInt);
    bool is_comparison = false;
    switch (op) {
        case EOpEqual:
        case EOpNotEqual:
            type = get_common_type({left, right}, EbtBool);
            op = op == EOpEqual ? EOpVectorEqual : EOpVectorNotEqual;
            [[fallthrough]];
        case EOpLessThan:
        case EOpLessThanEqual:
        case EOpGreaterThan:
        case EOpGreaterThanEqual: is_comparison = true; break;
        case EOpLogicalAnd:
        case EOpLogicalOr:
        case EOpLogicalXor: type.basic_type = EbtBool; break;
        case EOpLeftShift:
        case EOpRightShift: type.basic_type = get_common_type({left}, EbtInt).basic_type; [[fallthrough]];
        case EOpAnd:
        case EOpInclusiveOr:
        case EOpExclusiveOr:
            check_integer_operand(left);
            check_integer_operand(right);
            break;
        default: break;
    }
    return builder.map_rows(convert_operands(builder, {left, right}, type), [&](const Nodes& rows) {
        if (op == EOpMod && type.basic_type == EbtFloat)
            return build_float_remainder(builder, rows[0], rows[1]);
        return builder.create_binary(op, rows[0], rows[1],
                                     {is_comparison ? EbtBool : type.basic_type, type.column_count});
    });
}

Node build_unary(ExpressionBuilder& builder, TOperator op, Node operand) {
    if (op != EOpNegative && op != EOpBitwiseNot && op != EOpLogicalNot)
        return build_increment(builder, op, operand);
    if (op == EOpBitwiseNot) check_integer_operand(operand);
    NumericType type = get_common_type({operand}, EbtInt);
    if (op == EOpLogicalNot) type.basic_type = EbtBool;
    return builder.map_rows({builder.convert(operand, type)}, [&](const Nodes& rows) {
        return builder.create_operation(op, rows, get_numeric_type(rows[0]));
    });
}

Node build_selection(ExpressionBuilder& builder, Node condition, Node if_true, Node if_false) {
    const NumericType value_type = get_common_type({if_true, if_false}, EbtBool);
    if (get_numeric_type(condition).get_scalar_count() == 1) {
        condition = builder.convert(condition, NumericType{EbtBool});
        const Nodes values = convert_operands(builder, {if_true, if_false}, value_type);
        const TIntermConstantUnion* constant = condition->getAsConstantUnion();
        if (constant != nullptr && values[0]->getAsConstantUnion() != nullptr &&
            values[1]->getAsConstantUnion() != nullptr)
            return values[constant->getConstArray()[0].getBConst() ? 0 : 1];
        auto* selection = new TIntermSelection(condition, values[0], values[1]);
        selection->setNoShortCircuit();
        return builder.initialize_node(selection, value_type.create_glslang_type(), values);
    }
    const NumericType type = get_common_dimensions(get_numeric_type(condition), value_type);
    Nodes operands{builder.evaluate_once(builder.convert(condition, type.with_basic_type(EbtBool)))};
    for (const Node value : {if_true, if_false})
        operands.push_back(
            builder.evaluate_once(builder.convert(value, type.with_basic_type(value_type.basic_type))));
    return builder.map_rows(operands, [&](const Nodes& rows) {
        if (rows[0]->getAsConstantUnion() == nullptr)
            return builder.create_operation(EOpMix, {rows[2], rows[1], rows[0]}, get_numeric_type(rows[1]));
        Nodes components;
        for (int i = 0; i < type.column_count; ++i)
            components.push_back(builder.get_element(
                rows[rows[0]->getAsConstantUnion()->getConstArray()[i].getBConst() ? 1 : 2], i));
        return builder.create_composite(rows[1]->getType(), components);
    });
}

bool is_matrix_swizzle(Node node) {
    const TIntermAggregate* aggregate = get_comma_operands(node).back()->getAsAggregate();
    return aggregate != nullptr && aggregate->getName() == matrix_swizzle_name;
}

Node prepare_lvalue(ExpressionBuilder& builder, Node target) {
    const bool is_swizzle = is_matrix_swizzle(target);
    if (is_swizzle) {
        const TIntermSequence operands = get_comma_operands(target);
        for (std::size_t i = 0; i + 1 < operands.size(); ++i)
            builder.add_statement(operands[i]->getAsTyped());
        target = operands.back()->getAsTyped();
    }
    builder.parser.lValueErrorCheck(
        builder.location, "assign",
        is_swizzle ? target->getAsAggregate()->getSequence()[0]->getAsTyped() : target);
    return is_swizzle ? target : builder.evaluate_indices_once(target);
}

Node build_assignment(const ExpressionBuilder& builder, TOperator op, Node target, Node value) {
    ExpressionBuilder local_builder(builder.parser, builder.effects, builder.location);
    // This form also initialises constants. The grammar checks the l-value of other assignments.
    if (op == EOpAssign && !is_matrix_swizzle(target))
        return local_builder.create_assignment(
            target, local_builder.finish_expression(local_builder.convert(value, target->getType())));
    const NumericType type = get_numeric_type(target);
    const bool is_direct =
        (op == EOpAddAssign || op == EOpSubAssign || op == EOpMulAssign || op == EOpDivAssign) &&
        !type.is_matrix() && !is_matrix_swizzle(target) && get_common_type({target, value}, EbtInt) == type;
    if (is_direct) {
        value = local_builder.finish_expression(local_builder.convert(value, type));
        return local_builder.initialize_node(
            local_builder.parser.intermediate.addBinaryNode(op, target, value, local_builder.location),
            target->getType(), {target, value});
    }
    // The right operand is evaluated before the target is read.
    value = local_builder.evaluate_once(value);
    target = prepare_lvalue(local_builder, target);
    if (op != EOpAssign) value = build_binary(local_builder, get_binary_operator(op), target, value);
    return local_builder.finish_expression(store_value(local_builder, target, value));
}

Node build_swizzle(ExpressionBuilder& builder, Node base, const TString& selector) {
    if (base->isMatrix()) return build_matrix_swizzle(builder, base, selector);
    std::vector<int> components;
    const std::string_view names = selector.find_first_of("xyzw") != TString::npos ? "xyzw" : "rgba";
    for (const char name : selector) {
        const std::size_t component = names.substr(0, base->getVectorSize()).find(name);
        if (component == std::string_view::npos || components.size() == 4)
            throw SourceError(get_numeric_type(base).get_name() + " has no member '" + selector.c_str() +
                              "'");
        components.push_back(static_cast<int>(component));
    }
    return builder.create_swizzle(base, components);
}

Node build_constructor(ExpressionBuilder& builder, const TType& type, const Nodes& arguments) {
    const Node value = arguments.size() == 1
                           ? build_cast(builder, type, arguments[0])
                           : build_from_arguments(builder, type, builder.evaluate_in_order(arguments));
    if (type.getBasicType() != EbtFloat) return value;
    return builder.reinterpret_value(value, type,
                                     type.getQualifier().precision == EpqMedium ? EpqMedium : EpqHigh);
}

Node build_initializer_list(ExpressionBuilder& builder, TType& type, Node list) {
    Nodes scalars;
    builder.append_scalars(list, scalars);
    if (type.isUnsizedArray()) {
        const int element_size = std::max(TType(type, 0).computeNumComponents(), 1);
        type.changeOuterArraySize(std::max(static_cast<int>(scalars.size()) / element_size, 1));
    }
    if (scalars.empty()) return build_cast(builder, type, builder.create_constant(0, {EbtInt}));
    return assemble_scalars_checked(builder, type, scalars);
}

}  // namespace trilife::compiler::hlsl
