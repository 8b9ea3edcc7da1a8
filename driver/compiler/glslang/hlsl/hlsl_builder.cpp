#include "driver/compiler/glslang/hlsl/hlsl_builder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "driver/compiler/glslang/hlsl/hlsl_constants.h"

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

bool is_numeric_basic_type(TBasicType type) {
    return type == EbtBool || type == EbtInt || type == EbtUint || type == EbtFloat;
}

bool is_constant(Node node) {
    return node->getAsConstantUnion() != nullptr;
}

const TConstUnionArray& get_constants(Node node) {
    return node->getAsConstantUnion()->getConstArray();
}

bool is_repeatable(Node node) {
    if (TIntermBinary* access = to_access_node(node))
        return access->getOp() != EOpIndexIndirect && is_repeatable(access->getLeft());
    return node->getAsSymbolNode() != nullptr || is_constant(node);
}

/// glslang's folding of min, max and clamp differs from the SM for NaN.
bool is_foldable(Node node) {
    if (!is_constant(node)) return false;
    const TConstUnionArray& values = get_constants(node);
    for (int i = 0; i < values.size(); ++i)
        if (std::isnan(get_value(values[i]))) return false;
    return true;
}

/// Returns the number of elements, members, rows or components of `type`, or 0 for a scalar.
int get_element_count(const TType& type) {
    if (type.isArray()) return type.getOuterArraySize();
    if (type.isStruct()) return static_cast<int>(type.getStruct()->size());
    if (type.isMatrix()) return type.getMatrixCols();
    return type.getVectorSize() > 1 ? type.getVectorSize() : 0;
}

bool is_single_scalar(const TType& type) {
    return type.isScalarOrVector() && type.getVectorSize() == 1;
}

/// Appends the expressions of an initialiser list, and of the lists nested in it, to `elements`.
void append_list_elements(Node node, Nodes& elements) {
    if (!is_initializer_list(node)) return elements.push_back(node);
    for (TIntermNode* element : node->getAsAggregate()->getSequence())
        append_list_elements(element->getAsTyped(), elements);
}

}  // namespace

bool is_initializer_list(Node node) {
    return node != nullptr && node->getAsAggregate() != nullptr && node->getAsAggregate()->getOp() == EOpNull;
}

std::string NumericType::get_name() const {
    std::string name = TType::getBasicString(basic_type);
    if (is_matrix()) name += std::to_string(row_count) + "x";
    return is_matrix() || column_count > 1 ? name + std::to_string(column_count) : name;
}

const TType& NumericType::create_glslang_type() const {
    return *(is_matrix() ? new TType(basic_type, EvqTemporary, 0, row_count, column_count)
                         : new TType(basic_type, EvqTemporary, column_count));
}

bool is_numeric(const TType& type) {
    return !type.isArray() && is_numeric_basic_type(type.getBasicType());
}

bool are_numeric(const Nodes& nodes) {
    return std::ranges::all_of(nodes,
                               [](Node node) { return node != nullptr && is_numeric(node->getType()); });
}

bool has_only_numeric_types(const TType& type) {
    return !type.contains(
        [](const TType* part) { return !part->isStruct() && !is_numeric_basic_type(part->getBasicType()); });
}

bool is_copyable(const TType& type) {
    return has_only_numeric_types(type) && type.getBasicType() != EbtBlock;
}

NumericType get_numeric_type(const TType& type) {
    if (type.isMatrix()) return {type.getBasicType(), type.getMatrixRows(), type.getMatrixCols()};
    return {type.getBasicType(), type.getVectorSize()};
}

NumericType get_numeric_type(Node node) {
    return get_numeric_type(node->getType());
}

TPrecisionQualifier get_precision(Node node) {
    if (node->getBasicType() != EbtFloat) return EpqNone;
    // glslang drops the precision when it selects one component.
    if (TIntermBinary* access = to_access_node(node);
        access != nullptr && access->getOp() != EOpIndexDirectStruct)
        return get_precision(access->getLeft());
    const TPrecisionQualifier precision = node->getQualifier().precision;
    const bool is_conversion =
        node->getAsUnaryNode() != nullptr && node->getAsUnaryNode()->getOperand()->getBasicType() != EbtFloat;
    return precision != EpqNone || is_constant(node) || is_conversion ? precision : EpqHigh;
}

Node ExpressionBuilder::initialize_node(Node node, const TType& type, const Nodes& operands) const {
    node->setLoc(location);
    node->setType(type);
    TQualifier& qualifier = node->getQualifier();
    qualifier.clear();
    if (is_constant(node)) qualifier.storage = EvqConst;
    if (type.getBasicType() == EbtFloat)
        for (const Node operand : operands)
            qualifier.precision = std::max<TPrecisionQualifier>(qualifier.precision, get_precision(operand));
    return node;
}

Node ExpressionBuilder::create_aggregate(TOperator op, const TType& type, const Nodes& operands) const {
    auto* aggregate = new TIntermAggregate(op);
    aggregate->getSequence().assign(operands.begin(), operands.end());
    return initialize_node(aggregate, type, operands);
}

Node ExpressionBuilder::create_constant(const TConstUnionArray& values, const TType& type,
                                        const Nodes& operands) const {
    return initialize_node(new TIntermConstantUnion(values, type), type, operands);
}

Node ExpressionBuilder::create_constant(double value, NumericType type) {
    return create_constant(
        TConstUnionArray(type.get_scalar_count(), convert_value(value, EbtInt, type.basic_type)),
        type.create_glslang_type(), {});
}

Node ExpressionBuilder::finish_expression(Node result) {
    if (statements_.empty()) return result;
    statements_.push_back(result);
    return initialize_node(create_aggregate(EOpComma, result->getType(), std::exchange(statements_, {})),
                           result->getType(), {result});
}

Node ExpressionBuilder::create_variable(const TString& name, const TType& type) {
    auto* variable = new TVariable(NewPoolTString(name.c_str()), type);
    parser.symbolTable.makeInternalVariable(*variable);
    return parser.intermediate.addSymbol(*variable, location);
}

Node ExpressionBuilder::create_temporary(const TType& type) {
    const Node temporary = create_variable("@temporary", type);
    temporary->getQualifier().makeTemporary();
    return temporary;
}

Node ExpressionBuilder::copy_to_temporary(Node value) {
    const Node temporary = initialize_node(create_temporary(value->getType()), value->getType(), {value});
    add_statement(create_assignment(temporary, value));
    return temporary;
}

Node ExpressionBuilder::evaluate_once(Node value) {
    return is_repeatable(value) ? value : copy_to_temporary(value);
}

Nodes ExpressionBuilder::evaluate_in_order(Nodes operands, std::size_t input_count) {
    if (std::ranges::count_if(operands, is_constant) + 1 >= std::ssize(operands)) input_count = 0;
    std::size_t copy_count = 0;
    for (std::size_t i = 0; i < operands.size(); ++i)
        if (effects.has_side_effects(operands[i])) copy_count = std::min(i + 1, input_count);
    for (Node& operand : std::span(operands).first(copy_count))
        if (!is_constant(operand) && is_copyable(operand->getType())) operand = copy_to_temporary(operand);
    return operands;
}

Node ExpressionBuilder::evaluate_indices_once(Node value) {
    TIntermBinary* access = to_access_node(value);
    if (access == nullptr) return evaluate_once(value);
    access->setLeft(evaluate_indices_once(access->getLeft()));
    if (access->getOp() == EOpIndexIndirect) access->setRight(copy_to_temporary(access->getRight()));
    return value;
}

Node ExpressionBuilder::get_element(Node composite, int index) {
    const TType& type = composite->getType();
    if (is_single_scalar(type)) return composite;
    if (is_constant(composite)) return parser.intermediate.foldDereference(composite, index, location);
    const TOperator op = type.isStruct() && !type.isArray() ? EOpIndexDirectStruct : EOpIndexDirect;
    const Node element = parser.intermediate.addBinaryNode(
        op, composite, parser.intermediate.addConstantUnion(index, location), location, TType(type, index));
    element->getQualifier().makeTemporary();
    return element;
}

Node ExpressionBuilder::create_swizzle(Node vector, const std::vector<int>& components) {
    if (components.size() == 1) return get_element(vector, components[0]);
    const NumericType type{vector->getBasicType(), static_cast<int>(components.size())};
    if (is_single_scalar(vector->getType())) return convert(vector, type);
    TSwizzleSelectors<TVectorSelector> selectors;
    for (const int component : components) selectors.push_back(component);
    const Node swizzle =
        is_constant(vector)
            ? parser.intermediate.foldSwizzle(vector, selectors, location)
            : parser.intermediate.addBinaryNode(
                  EOpVectorSwizzle, vector, parser.intermediate.addSwizzle(selectors, location), location);
    return initialize_node(swizzle, type.create_glslang_type(), {vector});
}

void ExpressionBuilder::append_scalars(Node value, Nodes& scalars) {
    if (is_initializer_list(value)) {
        Nodes elements;
        append_list_elements(value, elements);
        for (const Node element : evaluate_in_order(elements)) append_scalars(element, scalars);
        return;
    }
    if (!has_only_numeric_types(value->getType()))
        throw SourceError("only values of bool, int, uint or float components can be converted");
    value = evaluate_once(value);
    if (is_single_scalar(value->getType())) scalars.push_back(value);
    for (int i = 0; i < get_element_count(value->getType()); ++i)
        append_scalars(get_element(value, i), scalars);
}

Node ExpressionBuilder::create_composite(const TType& type, const Nodes& elements) {
    if (!std::ranges::all_of(elements, is_constant))
        return create_aggregate(type.isScalarOrVector()
                                    ? parser.intermediate.mapTypeToConstructorOp(type)
                                    : EOpConstructStruct,  // This operator takes the parts of any composite.
                                type, elements);
    TConstUnionArray values(type.computeNumComponents());
    int count = 0;
    for (const Node element : elements)
        for (int i = 0; i < get_constants(element).size(); ++i) values[count++] = get_constants(element)[i];
    return create_constant(values, type, elements);
}

Node ExpressionBuilder::assemble_scalars(const TType& type, std::span<const Node>& scalars) {
    if (is_single_scalar(type)) return convert(std::exchange(scalars, scalars.subspan(1)).front(), type);
    Nodes elements;
    for (int i = 0; i < get_element_count(type); ++i)
        elements.push_back(assemble_scalars(TType(type, i), scalars));
    return create_composite(type, elements);
}

Node ExpressionBuilder::convert_basic_type(Node value, TBasicType basic_type) {
    const NumericType source = get_numeric_type(value);
    if (source.basic_type == basic_type) return value;
    const TType& type = source.with_basic_type(basic_type).create_glslang_type();
    if (is_constant(value)) {
        TConstUnionArray values(source.get_scalar_count());
        for (int i = 0; i < values.size(); ++i)
            values[i] = convert_value(get_value(get_constants(value)[i]), source.basic_type, basic_type);
        return create_constant(values, type, {});
    }
    TOperator op = EOpNull;
    parser.intermediate.buildConvertOp(basic_type, source.basic_type, op);
    return parser.intermediate.addUnaryNode(op, value, location, type);
}

Node ExpressionBuilder::convert(Node value, NumericType type) {
    const NumericType source = get_numeric_type(value);
    // A uniform block stores bool as uint, and glslang converts only scalars and vectors when it loads them.
    if (source == type && !(type.is_matrix() && type.basic_type == EbtBool)) return value;
    const auto check_conversion = [&](bool is_valid) {
        if (!is_valid) throw SourceError("cannot convert " + source.get_name() + " to " + type.get_name());
    };
    const bool is_replication = source.get_scalar_count() == 1;
    if (type.is_matrix() && (is_replication || source.is_matrix())) {
        check_conversion(is_replication ||
                         (source.row_count >= type.row_count && source.column_count >= type.column_count));
        value = evaluate_once(value);
        Nodes rows;
        for (int i = 0; i < type.row_count; ++i)
            rows.push_back(
                convert(get_element(value, is_replication ? 0 : i), {type.basic_type, type.column_count}));
        return create_composite(type.create_glslang_type(), rows);
    }
    if (is_replication) {
        const Node scalar =
            convert_basic_type(source.is_matrix() ? get_element(value, 0) : value, type.basic_type);
        if (type.column_count == 1) return scalar;
        // The constructor replicates a single operand.
        return create_composite(type.create_glslang_type(),
                                Nodes(is_constant(scalar) ? type.column_count : 1, scalar));
    }
    check_conversion(source.get_scalar_count() >= type.get_scalar_count());
    if (source.is_matrix() || type.is_matrix()) {
        const NumericType& matrix = source.is_matrix() ? source : type;
        check_conversion(source.get_scalar_count() == type.get_scalar_count() ||
                         type.get_scalar_count() == 1 || matrix.row_count == 1 || matrix.column_count == 1);
        Nodes scalars;
        append_scalars(value, scalars);
        std::span<const Node> remaining = scalars;
        return assemble_scalars(type.create_glslang_type(), remaining);
    }
    std::vector<int> components(type.column_count);
    std::iota(components.begin(), components.end(), 0);
    return convert_basic_type(
        source.column_count > type.column_count ? create_swizzle(value, components) : value, type.basic_type);
}

Node ExpressionBuilder::convert(Node value, const TType& type) {
    const Node converted = convert(value, get_numeric_type(type));
    return converted->getType() == type ? converted
                                        : reinterpret_value(converted, type, get_precision(converted));
}

Node ExpressionBuilder::reinterpret_value(Node value, const TType& type, TPrecisionQualifier precision) {
    const Node result = is_constant(value) ? create_constant(get_constants(value), type, {})
                                           : create_aggregate(EOpComma, type, {value});
    result->getQualifier().precision = precision;
    return result;
}

Node ExpressionBuilder::create_binary(TOperator op, Node left, Node right, NumericType result_type) {
    const TType& type = result_type.create_glslang_type();
    bool is_folded = is_constant(left) && is_constant(right);
    TConstUnionArray values(is_folded ? result_type.column_count : 0);
    for (int i = 0; is_folded && i < result_type.column_count; ++i) {
        const std::optional<double> value = fold_binary(
            op, left->getBasicType(), get_value(get_constants(left)[i]), get_value(get_constants(right)[i]));
        is_folded = value.has_value();
        values[i] = convert_value(value.value_or(0), EbtUint, result_type.basic_type);
    }
    if (is_folded) return create_constant(values, type, {left, right});
    return initialize_node(parser.intermediate.addBinaryNode(op, left, right, location), type, {left, right});
}

Node ExpressionBuilder::create_operation(TOperator op, const Nodes& operands, NumericType result_type) {
    const TType& type = result_type.create_glslang_type();
    const bool is_unary = operands.size() == 1;
    const Node operation =
        is_unary
            ? initialize_node(parser.intermediate.addUnaryNode(op, operands[0], location), type, operands)
            : create_aggregate(op, type, operands);
    if (!std::ranges::all_of(operands, is_foldable)) return operation;
    const Node folded = is_unary ? operands[0]->getAsConstantUnion()->fold(op, type)
                                 : parser.intermediate.fold(operation->getAsAggregate());
    if (folded == nullptr || !is_constant(folded)) return operation;
    TConstUnionArray values(result_type.get_scalar_count());
    for (int i = 0; i < values.size(); ++i)
        values[i] = convert_value(get_value(get_constants(folded)[i]), result_type.basic_type,
                                  result_type.basic_type);
    return create_constant(values, type, operands);
}

Node ExpressionBuilder::create_assignment(Node target, Node value) {
    return initialize_node(parser.intermediate.addBinaryNode(EOpAssign, target, value, location),
                           target->getType(), {target});
}

Node ExpressionBuilder::map_rows(Nodes operands, const std::function<Node(const Nodes&)>& function) {
    const NumericType type = get_numeric_type(operands[0]);
    if (!type.is_matrix()) return function(operands);
    for (Node& operand : operands) operand = evaluate_once(operand);
    Nodes results;
    for (int i = 0; i < type.row_count; ++i) {
        Nodes rows;
        for (const Node operand : operands) rows.push_back(get_element(operand, i));
        results.push_back(function(rows));
    }
    return create_composite(type.with_basic_type(results[0]->getBasicType()).create_glslang_type(), results);
}

}  // namespace trilife::compiler::hlsl
