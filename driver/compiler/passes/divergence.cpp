#include <algorithm>

#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/ir/use_list.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

bool is_divergence_source(const Node& node) {
    if (node.has_opcode(Opcode::ReadSpecial))
        return node.mode == static_cast<int>(SpecialRegister::LaneId) ||
               node.mode == static_cast<int>(SpecialRegister::Helper);
    return (node.has_opcode(Opcode::LoadInput) && !node.is_warp_uniform) ||
           node.has_opcode(Opcode::LoadLocal) || node.is_atomic();
}

/// Visits each index at most once, however much the requested ranges overlap.
class RangeVisitor {
public:
    explicit RangeVisitor(std::size_t size) : visited_until_(size) {}

    template <class Visit>
    void visit_range(int first, int end, Visit&& visit) {
        for (int index = first; index < end;) {
            const int skip = visited_until_[index];
            visited_until_[index] = std::max(skip, end);
            if (skip == 0) visit(index);
            index = std::max(skip, index + 1);
        }
    }

private:
    std::vector<int> visited_until_;  ///< The end of a visited range that starts at the index, or 0.
};

/// Starts with every value uniform, and propagates divergence to users through a worklist.
class DivergenceAnalysis {
public:
    explicit DivergenceAnalysis(Function& function)
        : function_(function),
          graph_(function),
          uses_(function),
          divergent_(function.size()),
          has_divergent_exit_(function.blocks.size()),
          control_blocks_(function.blocks.size()),
          join_blocks_(function.blocks.size()) {}

    ValueMask run() {
        for (Block& block : function_.blocks) {
            block.has_divergent_condition = block.has_divergent_control = false;
            for (const Value value : block.code)
                if (is_divergence_source(function_[value])) worklist_.push_back({value});
        }
        while (!worklist_.empty()) {
            const UseList::Use use = worklist_.back();
            worklist_.pop_back();
            if (use.user == no_value)
                mark_branch(use.block);
            else
                mark_value(use.user);
        }
        return std::move(divergent_);
    }

private:
    void mark_value(Value value) {
        if (divergent_[value] || function_[value].has_opcode(Opcode::Ballot)) return;
        divergent_[value] = true;
        function_.for_each_result(value, [&](Value result) {
            std::ranges::copy(uses_.get_uses(result), std::back_inserter(worklist_));
        });
    }

    void mark_branch(int branch) {
        if (std::exchange(function_.blocks[branch].has_divergent_condition, true)) return;
        int first = branch + 1, end = graph_.get_reconvergence_block(branch);
        for (int loop = graph_.get_loop_header(branch); loop != no_block && graph_.get_latch(loop) < end;
             loop = graph_.get_outer_loop(loop)) {
            if (has_divergent_exit_[loop]) continue;
            mark_loop(loop);
            first = loop;
            end = graph_.extend_to_reconvergence(loop, end);
        }
        control_blocks_.visit_range(first, end,
                                    [&](int b) { function_.blocks[b].has_divergent_control = true; });
        join_blocks_.visit_range(branch + 1, end + 1, [&](int b) {
            if (graph_.get_latch(b) != no_block) return;
            for (const Value phi : function_.blocks[b].phis) worklist_.push_back({phi, b});
        });
    }

    /// Lanes leave the loop in different iterations, so each of its values is divergent outside it.
    void mark_loop(int header) {
        has_divergent_exit_[header] = true;
        const auto mark_outside_uses = [&](Value result) {
            for (const UseList::Use& use : uses_.get_uses(result))
                if (!graph_.is_in_loop(header, use.block)) worklist_.push_back(use);
        };
        for (int b = header; b <= graph_.get_latch(header); ++b)
            for (const auto* list : {&function_.blocks[b].phis, &function_.blocks[b].code})
                for (const Value value : *list) function_.for_each_result(value, mark_outside_uses);
    }

    Function& function_;
    const FlowGraph graph_;
    const UseList uses_;
    std::vector<bool> divergent_, has_divergent_exit_;
    RangeVisitor control_blocks_, join_blocks_;
    /// The instructions, phis and branches that are divergent and not yet processed.
    std::vector<UseList::Use> worklist_;
};

}  // namespace

void analyze_divergence(Function& function) {
    DivergenceAnalysis(function).run();
}

ValueMask find_divergent_values(Function& function) {
    return DivergenceAnalysis(function).run();
}

void resolve_full_warp_tests(Function& function) {
    bool has_test = false;
    for (const Block& block : function.blocks) {
        for (const Value value : block.code) {
            Node& node = function[value];
            if (!std::exchange(node.is_full_warp_test, false)) continue;
            node.opcode = Opcode::Move;
            node.operands = {function.get_immediate(block.has_divergent_control ? 0 : ~0U)};
            has_test = true;
        }
    }
    if (!has_test) return;
    simplify_function(function);
    analyze_divergence(function);
}

bool has_divergent_loop_after_discard(const Function& function) {
    bool has_discard = false;
    for (int b = 0; b < std::ssize(function.blocks); ++b) {
        const Block& block = function.blocks[b];
        for (const Value value : block.code)
            has_discard = has_discard || function[value].has_opcode(Opcode::Discard);
        if (has_discard && block.has_divergent_control && !block.successors.empty() &&
            block.successors[0] <= b)
            return true;
    }
    return false;
}

void report_divergent_derivatives(Function& function) {
    for (const Block& block : function.blocks)
        for (const Value value : block.code)
            if (block.has_divergent_control && function[value].needs_quad())
                function.warnings.push_back(
                    {function[value].line,
                     "an implicit derivative in divergent control flow is incorrect where the pixels of a "
                     "quad diverge; compute the gradients before the branch, or specify a level of detail"});
}

}  // namespace trilife::compiler
