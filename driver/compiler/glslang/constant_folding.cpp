// glslang stores every floating-point constant as a double, and folds in double precision. The wrappers here
// round each operand and result to its declared type, so that a constant expression has its run-time value.
#include "driver/compiler/glslang/constant_folding.h"

#include <glslang/MachineIndependent/ParseHelper.h>

#include <cmath>

#include "driver/compiler/glslang/built_in_folding.h"

namespace trilife::compiler {

using namespace glslang;

namespace {

/// Rounds the components of a value of `type` that start at `index`, and advances `index` past them.
void round_components(const TType& type, TConstUnionArray& values, int& index) {
    if (!type.isStruct()) {
        for (const int end = std::min(index + type.computeNumComponents(), values.size()); index < end;
             ++index)
            if (values[index].getType() == EbtDouble)
                values[index].setDConst(round_to_type(values[index].getDConst(), type.getBasicType()));
        return;
    }
    for (int count = type.isArray() ? type.getCumulativeArraySize() : 1; count > 0; --count)
        for (const TTypeLoc& member : *type.getStruct()) round_components(*member.type, values, index);
}

/// Does nothing unless `node` is a constant. The values change in place, because a copy of a TConstUnionArray
/// shares its storage.
void round_constant(const TIntermNode* node) {
    const TIntermConstantUnion* constant = node != nullptr ? node->getAsConstantUnion() : nullptr;
    if (constant == nullptr) return;
    TConstUnionArray values = constant->getConstArray();
    int index = 0;
    round_components(constant->getType(), values, index);
}

/// Returns the folded result of `op`, or null if `op` is left to glslang.
TIntermTyped* fold_to_node(TOperator op, std::span<const TIntermConstantUnion* const> operands,
                           const TType& type, const TSourceLoc& location) {
    const std::vector<TConstUnion> components = fold_built_in(op, operands, type);
    if (components.empty() || std::ssize(components) != type.computeNumComponents()) return nullptr;
    TConstUnionArray values(static_cast<int>(components.size()));
    for (int i = 0; i < values.size(); ++i) values[i] = components[i];
    auto* node = new TIntermConstantUnion(values, type);
    node->getQualifier().storage = EvqConst;
    node->setLoc(location);
    return node;
}

}  // namespace

double round_to_type(double value, TBasicType type) {
    if (type == EbtFloat) return static_cast<float>(value);
    if (type != EbtFloat16 || !std::isfinite(value)) return value;
    if (std::abs(value) >= 65520) return std::copysign(INFINITY, value);
    const int ulp_exponent = std::max(std::ilogb(value), -14) - 10;
    return std::ldexp(std::nearbyint(std::ldexp(value, -ulp_exponent)), ulp_exponent);
}

TIntermTyped* fold_unary(const TIntermConstantUnion* operand, TOperator op,
                         const TType& type) asm("__real_" FOLD_UNARY);
TIntermTyped* wrap_fold_unary(const TIntermConstantUnion* operand, TOperator op,
                              const TType& type) asm("__wrap_" FOLD_UNARY);

TIntermTyped* wrap_fold_unary(const TIntermConstantUnion* operand, TOperator op, const TType& type) {
    round_constant(operand);
    TIntermTyped* result = fold_to_node(op, {&operand, 1}, type, operand->getLoc());
    // The GPU rounds halfway cases to even, where glslang would round them up.
    if (result == nullptr) result = fold_unary(operand, op == EOpRound ? EOpRoundEven : op, type);
    round_constant(result);
    return result;
}

TIntermTyped* fold_binary(const TIntermConstantUnion* left, TOperator op,
                          const TIntermTyped* right) asm("__real_" FOLD_BINARY);
TIntermTyped* wrap_fold_binary(const TIntermConstantUnion* left, TOperator op,
                               const TIntermTyped* right) asm("__wrap_" FOLD_BINARY);

TIntermTyped* wrap_fold_binary(const TIntermConstantUnion* left, TOperator op, const TIntermTyped* right) {
    round_constant(left);
    round_constant(right);
    TIntermTyped* result = fold_binary(left, op, right);  // This determines the result's type.
    if (result == nullptr) return nullptr;
    // The `%` operator is the integer remainder, but it shares `EOpMod` with the function `mod()`.
    if (op != EOpMod)
        if (TIntermTyped* rounded_result = fold_to_node(op, std::array{left, right->getAsConstantUnion()},
                                                        result->getType(), left->getLoc()))
            result = rounded_result;
    round_constant(result);
    return result;
}

TIntermTyped* fold_aggregate(TIntermediate* tree, TIntermAggregate* node) asm("__real_" FOLD_AGGREGATE);
TIntermTyped* wrap_fold_aggregate(TIntermediate* tree, TIntermAggregate* node) asm("__wrap_" FOLD_AGGREGATE);

TIntermTyped* wrap_fold_aggregate(TIntermediate* tree, TIntermAggregate* node) {
    if (node == nullptr || node->isConstructor()) return fold_aggregate(tree, node);
    std::vector<const TIntermConstantUnion*> operands;
    for (const TIntermNode* child : node->getSequence()) {
        if (child->getAsConstantUnion() == nullptr) return node;
        operands.push_back(child->getAsConstantUnion());
    }
    for (const TIntermConstantUnion* operand : operands) round_constant(operand);
    TIntermTyped* result = fold_to_node(node->getOp(), operands, node->getType(), node->getLoc());
    if (result == nullptr) result = fold_aggregate(tree, node);
    round_constant(result);
    return result;
}

TIntermConstantUnion* add_literal(const TIntermediate* tree, double value, TBasicType type,
                                  const TSourceLoc& location,
                                  bool is_literal) asm("__real_" ADD_FLOAT_LITERAL);
TIntermConstantUnion* wrap_add_literal(const TIntermediate* tree, double value, TBasicType type,
                                       const TSourceLoc& location,
                                       bool is_literal) asm("__wrap_" ADD_FLOAT_LITERAL);

/// An HLSL literal has no fixed precision, so only GLSL's are rounded.
TIntermConstantUnion* wrap_add_literal(const TIntermediate* tree, double value, TBasicType type,
                                       const TSourceLoc& location, bool is_literal) {
    return add_literal(tree, tree->getSource() == EShSourceHlsl ? value : round_to_type(value, type), type,
                       location, is_literal);
}

TIntermTyped* handle_glsl_call(TParseContext* parser, const TSourceLoc& location, TFunction* callee,
                               TIntermNode* arguments) asm("__real_" HANDLE_GLSL_CALL);
TIntermTyped* wrap_handle_glsl_call(TParseContext* parser, const TSourceLoc& location, TFunction* callee,
                                    TIntermNode* arguments) asm("__wrap_" HANDLE_GLSL_CALL);

/// GLSL's constructors convert constants without calling any of the fold functions.
TIntermTyped* wrap_handle_glsl_call(TParseContext* parser, const TSourceLoc& location, TFunction* callee,
                                    TIntermNode* arguments) {
    round_constant(arguments);
    if (arguments != nullptr && arguments->getAsAggregate() != nullptr)
        for (const TIntermNode* argument : arguments->getAsAggregate()->getSequence())
            round_constant(argument);
    TIntermTyped* result = handle_glsl_call(parser, location, callee, arguments);
    round_constant(result);
    return result;
}

}  // namespace trilife::compiler
