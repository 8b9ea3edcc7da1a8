#include "driver/compiler/glslang/glsl/argument_order.h"

#include <utility>

#include "driver/compiler/glslang/side_effects.h"

namespace trilife::compiler {
namespace {

using namespace glslang;

class CallRewriter : public TIntermTraverser {
public:
    explicit CallRewriter(TIntermediate& tree) : TIntermTraverser(false, false, true), tree_(tree) {}

    bool visitAggregate(TVisit /*visit*/, TIntermAggregate* node) override {
        if (node->getOp() == EOpFunction) effects_.add_function(node->getName(), node);
        if (node->getOp() == EOpFunctionCall && node->isUserDefined()) rewrite_call(*node);
        return true;
    }

private:
    void rewrite_call(TIntermAggregate& call) {
        location_ = call.getLoc();
        TIntermSequence& arguments = call.getSequence();
        TIntermSequence output_assignments;
        bool precedes_side_effect = false;
        for (std::size_t i = arguments.size(); i-- > 0;) {
            TIntermTyped* argument = arguments[i]->getAsTyped();
            const TStorageQualifier direction = call.getQualifierList()[i];
            const bool needs_copy = precedes_side_effect && argument->getAsConstantUnion() == nullptr &&
                                    !argument->getType().containsOpaque();
            precedes_side_effect = effects_.has_side_effects(argument) || precedes_side_effect;
            if (!needs_copy || (direction != EvqIn && direction != EvqInOut)) continue;
            TIntermTyped* copy = create_temporary(argument->getType());
            if (direction == EvqInOut)
                output_assignments.push_back(create_assignment(capture_indices(argument), copy));
            auto* sequence = new TIntermAggregate(EOpComma);
            sequence->setType(copy->getType());
            sequence->getSequence().assign({create_assignment(copy, argument), copy});
            arguments[i] = sequence;
        }
        if (!output_assignments.empty()) append_statements(call, output_assignments);
    }

    /// Replaces `call` with a comma expression that runs the call and then `statements`.
    void append_statements(TIntermAggregate& call, TIntermSequence statements) {
        auto* moved_call = new TIntermAggregate(EOpFunctionCall);
        moved_call->setLoc(location_);
        moved_call->setType(call.getType());
        moved_call->setName(call.getName());
        moved_call->setUserDefined();
        moved_call->getSequence() = call.getSequence();
        moved_call->getQualifierList().swap(call.getQualifierList());
        TIntermTyped* first = moved_call;
        if (call.getBasicType() != EbtVoid) {
            TIntermTyped* result = create_temporary(call.getType());
            first = create_assignment(result, moved_call);
            statements.push_back(result);
        }
        statements.insert(statements.begin(), first);
        call.setOp(EOpComma);
        call.getSequence() = statements;
    }

    /// Makes `lvalue` store its indices in temporaries, and returns an equivalent l-value that reads them.
    TIntermTyped* capture_indices(TIntermTyped* lvalue) {
        TIntermBinary* access = to_access_node(lvalue);
        if (access == nullptr) return lvalue;
        TIntermTyped* index = access->getRight();
        if (access->getOp() == EOpIndexIndirect) {
            index = create_temporary(index->getType());
            access->setRight(create_assignment(index, access->getRight()));
        }
        return tree_.addBinaryNode(access->getOp(), capture_indices(access->getLeft()), index, location_,
                                   access->getType());
    }

    TIntermTyped* create_temporary(const TType& type) {
        auto* symbol = new TIntermSymbol(next_symbol_id_--, "@temporary", type);
        symbol->setLoc(location_);
        symbol->getQualifier().makeTemporary();
        return symbol;
    }

    TIntermTyped* create_assignment(TIntermTyped* target, TIntermTyped* value) const {
        return tree_.addBinaryNode(EOpAssign, target, value, location_, target->getType());
    }

    TIntermediate& tree_;
    SideEffectAnalysis effects_;
    TSourceLoc location_{};
    long long next_symbol_id_ = -1;  ///< glslang's own symbols have positive ids.
};

}  // namespace

void order_call_arguments(TIntermediate& tree) {
    CallRewriter rewriter(tree);
    tree.getTreeRoot()->traverse(&rewriter);
}

}  // namespace trilife::compiler
