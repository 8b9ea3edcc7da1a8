#include "driver/compiler/ir/flow_graph.h"

#include <algorithm>

namespace trilife::compiler {

FlowGraph::FlowGraph(const Function& function) : blocks_(function.blocks.size()) {
    const int block_count = static_cast<int>(blocks_.size());
    std::vector<int> open_loops;
    for (int b = 1; b < block_count; ++b) {
        BlockInfo& block_info = blocks_[b];
        const std::vector<int>& predecessors = function.blocks[b].predecessors;
        block_info.dominator = predecessors.front();
        for (const int from : predecessors) {
            if (from >= b)
                block_info.latch = from;
            else
                block_info.dominator = find_common_dominator(block_info.dominator, from);
        }
        const BlockInfo &parent = blocks_[block_info.dominator], &ancestor = blocks_[parent.jump];
        const bool has_equal_jumps = parent.tree_depth - ancestor.tree_depth ==
                                     ancestor.tree_depth - blocks_[ancestor.jump].tree_depth;
        block_info.tree_depth = parent.tree_depth + 1;
        block_info.jump = has_equal_jumps ? ancestor.jump : block_info.dominator;

        while (!open_loops.empty() && get_latch(open_loops.back()) < b) open_loops.pop_back();
        block_info.loop = block_info.outer_loop = open_loops.empty() ? no_block : open_loops.back();
        if (block_info.latch != no_block) open_loops.push_back(block_info.loop = b);
        block_info.loop_nesting_depth = static_cast<int>(open_loops.size());
    }

    for (int b = block_count - 1; b > 0; --b)
        blocks_[get_immediate_dominator(b)].subtree_size += blocks_[b].subtree_size;
    std::vector<int> next_preorder_offsets(block_count, 1);
    for (int b = 1; b < block_count; ++b) {
        blocks_[b].preorder_index = blocks_[get_immediate_dominator(b)].preorder_index +
                                    next_preorder_offsets[get_immediate_dominator(b)];
        next_preorder_offsets[get_immediate_dominator(b)] += blocks_[b].subtree_size;
    }

    for (int b = block_count - 1; b >= 0; --b) {
        int end = b + 1;
        for (const int successor : function.blocks[b].successors) end = std::max(end, successor);
        blocks_[b].reconvergence_block = extend_to_reconvergence(b + 1, end);
    }
}

int FlowGraph::extend_to_reconvergence(int first, int end) const {
    while (first < end) first = get_reconvergence_block(first);
    return first;
}

int FlowGraph::find_common_dominator(int a, int b) const {
    if (blocks_[a].tree_depth < blocks_[b].tree_depth) std::swap(a, b);
    const int depth = blocks_[b].tree_depth;
    while (blocks_[a].tree_depth > depth)
        a = blocks_[blocks_[a].jump].tree_depth >= depth ? blocks_[a].jump : get_immediate_dominator(a);
    while (a != b) {
        const bool jumps_differ = blocks_[a].jump != blocks_[b].jump;
        a = jumps_differ ? blocks_[a].jump : get_immediate_dominator(a);
        b = jumps_differ ? blocks_[b].jump : get_immediate_dominator(b);
    }
    return a;
}

}  // namespace trilife::compiler
