// SPIRV-Tools tests dominance by walking to the root of the dominator tree, whose depth grows
// with the number of consecutive branches in a function. The wrappers here test it in logarithmic time.
#include "driver/compiler/glslang/control_flow_validation.h"

#include <spirv-tools/libspirv.h>

#include <unordered_map>
#include <vector>

namespace trilife::compiler {
namespace {

/// A spvtools::val::BasicBlock, whose header is not installed.
using BlockHandle = const void*;

/// A forest with skew-binary jump pointers (Myers, "An applicative random-access stack", 1983).
class DominatorTree {
public:
    void set_parent(BlockHandle block, BlockHandle parent) {
        if (parent != block) nodes_[block].parent = &nodes_[parent];
    }

    /// All parents in the function of `block` must have been set.
    bool is_ancestor_or_self(BlockHandle ancestor, BlockHandle block) {
        const Node *target = get_or_link_node(ancestor), *node = get_or_link_node(block);
        while (node->depth > target->depth)
            node = node->jump->depth >= target->depth ? node->jump : node->parent;
        return node == target;
    }

private:
    struct Node {
        Node *parent = nullptr, *jump = nullptr;
        int depth = 0;
    };

    /// Computes `jump` and `depth` for `block` and for those of its ancestors that lack them.
    const Node* get_or_link_node(BlockHandle block) {
        Node* const start = &nodes_[block];
        std::vector<Node*> path;
        for (Node* node = start; node != nullptr && node->jump == nullptr; node = node->parent)
            path.push_back(node);
        for (; !path.empty(); path.pop_back()) {
            Node& node = *path.back();
            node.jump = &node;
            if (node.parent == nullptr) continue;
            const Node &parent = *node.parent, &parent_jump = *parent.jump;
            node.depth = parent.depth + 1;
            node.jump = parent.depth - parent_jump.depth == parent_jump.depth - parent_jump.jump->depth
                            ? parent_jump.jump
                            : node.parent;
        }
        return start;
    }

    std::unordered_map<BlockHandle, Node> nodes_;
};

struct ControlFlowValidation {
    bool is_enabled = true;
    DominatorTree dominators, structural_dominators, structural_postdominators;
} control_flow;

}  // namespace

void reset_control_flow_validation(bool is_enabled) {
    control_flow = {.is_enabled = is_enabled};
}

void set_dominator(BlockHandle block, BlockHandle parent) asm("__real_" SET_DOMINATOR);
void set_structural_dominator(BlockHandle block, BlockHandle parent) asm("__real_" SET_STRUCTURAL_DOMINATOR);
void set_postdominator(BlockHandle block, BlockHandle parent) asm("__real_" SET_POSTDOMINATOR);
spv_result_t check_control_flow(void* state) asm("__real_" CHECK_CONTROL_FLOW);
spv_result_t check_dominance(void* state) asm("__real_" CHECK_DOMINANCE);

void wrap_set_dominator(BlockHandle block, BlockHandle parent) asm("__wrap_" SET_DOMINATOR);
void wrap_set_structural_dominator(BlockHandle block,
                                   BlockHandle parent) asm("__wrap_" SET_STRUCTURAL_DOMINATOR);
void wrap_set_postdominator(BlockHandle block, BlockHandle parent) asm("__wrap_" SET_POSTDOMINATOR);
bool wrap_dominates(BlockHandle block, BlockHandle other) asm("__wrap_" DOMINATES);
bool wrap_structurally_dominates(BlockHandle block, BlockHandle other) asm("__wrap_" STRUCTURALLY_DOMINATES);
bool wrap_postdominates(BlockHandle block, BlockHandle other) asm("__wrap_" POSTDOMINATES);
spv_result_t wrap_check_control_flow(void* state) asm("__wrap_" CHECK_CONTROL_FLOW);
spv_result_t wrap_check_dominance(void* state) asm("__wrap_" CHECK_DOMINANCE);

void wrap_set_dominator(BlockHandle block, BlockHandle parent) {
    control_flow.dominators.set_parent(block, parent);
    set_dominator(block, parent);
}

void wrap_set_structural_dominator(BlockHandle block, BlockHandle parent) {
    control_flow.structural_dominators.set_parent(block, parent);
    set_structural_dominator(block, parent);
}

void wrap_set_postdominator(BlockHandle block, BlockHandle parent) {
    control_flow.structural_postdominators.set_parent(block, parent);
    set_postdominator(block, parent);
}

bool wrap_dominates(BlockHandle block, BlockHandle other) {
    return control_flow.dominators.is_ancestor_or_self(block, other);
}

bool wrap_structurally_dominates(BlockHandle block, BlockHandle other) {
    return control_flow.structural_dominators.is_ancestor_or_self(block, other);
}

bool wrap_postdominates(BlockHandle block, BlockHandle other) {
    return control_flow.structural_postdominators.is_ancestor_or_self(block, other);
}

spv_result_t wrap_check_control_flow(void* state) {
    return control_flow.is_enabled ? check_control_flow(state) : SPV_SUCCESS;
}

spv_result_t wrap_check_dominance(void* state) {
    return control_flow.is_enabled ? check_dominance(state) : SPV_SUCCESS;
}

}  // namespace trilife::compiler
