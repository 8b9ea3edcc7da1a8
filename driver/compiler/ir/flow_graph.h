#pragma once

#include <vector>

#include "driver/compiler/ir/function.h"

namespace trilife::compiler {

/// The dominator tree and loop nest of a function, at the time of construction.
class FlowGraph {
public:
    explicit FlowGraph(const Function& function);

    int get_immediate_dominator(int block) const { return blocks_[block].dominator; }
    bool dominates(int ancestor, int descendant) const {
        const int distance = blocks_[descendant].preorder_index - blocks_[ancestor].preorder_index;
        return distance >= 0 && distance < blocks_[ancestor].subtree_size;
    }
    /// Returns the nearest common dominator of blocks `a` and `b`, in logarithmic time.
    int find_common_dominator(int a, int b) const;

    /// Returns the first later block that no edge from `block` or a block between them jumps past. All paths
    /// from `block` that stay in the current loop iteration have reconverged there.
    int get_reconvergence_block(int block) const { return blocks_[block].reconvergence_block; }
    /// Returns the first block at or after `end` that no edge from the blocks in [`first`, that block) jumps
    /// past.
    int extend_to_reconvergence(int first, int end) const;

    /// Returns the header of the innermost loop that contains `block`, or `no_block`.
    int get_loop_header(int block) const { return blocks_[block].loop; }
    int get_outer_loop(int header) const { return blocks_[header].outer_loop; }
    /// Returns the last block of the loop at `header`, or `no_block` if `header` is not a loop header.
    int get_latch(int header) const { return blocks_[header].latch; }
    int get_loop_depth(int block) const { return blocks_[block].loop_nesting_depth; }
    bool is_in_loop(int header, int block) const { return header <= block && block <= get_latch(header); }

private:
    struct BlockInfo {
        int dominator = 0, preorder_index = 0, subtree_size = 1;
        int loop = no_block, outer_loop = no_block, latch = no_block, loop_nesting_depth = 0;
        /// The depth in the dominator tree, and a skew-binary jump pointer to an ancestor.
        int tree_depth = 0, jump = 0;
        int reconvergence_block = 0;
    };

    std::vector<BlockInfo> blocks_;
};

}  // namespace trilife::compiler
