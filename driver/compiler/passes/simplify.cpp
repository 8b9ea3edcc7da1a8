#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <numeric>
#include <unordered_set>

#include "driver/compiler/ir/builder.h"
#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

/// Hashes and compares instructions by what they compute.
struct ExpressionTraits {
    const Function* function;

    static auto get_key_fields(const Node& node) {
        return std::tuple(node.opcode, node.mode, node.bank, node.saturate, node.is_precise, node.word,
                          std::bit_cast<std::uint32_t>(node.texture));
    }
    std::size_t operator()(Value value) const {
        const Node& node = (*function)[value];
        std::size_t hash = static_cast<std::size_t>(node.opcode) + (std::size_t{node.word} << 8);
        for (const Operand& operand : node.operands) boost::hash_combine(hash, operand.value);
        return hash;
    }
    bool operator()(Value a, Value b) const {
        return get_key_fields((*function)[a]) == get_key_fields((*function)[b]) &&
               (*function)[a].operands == (*function)[b].operands;
    }
};

class Simplifier {
public:
    explicit Simplifier(Function& function)
        : function_(function),
          graph_(function),
          builder_(function),
          replacements_(function.size(), no_value),
          available_expressions_(function.size() / 2, ExpressionTraits{&function},
                                 ExpressionTraits{&function}) {}

    /// Runs one pass, and returns true if another pass may simplify further.
    bool run() {
        const std::size_t node_count = function_.size();
        for (int b = 0; b < std::ssize(function_.blocks); ++b) {
            std::erase_if(function_.blocks[b].phis, [&](Value phi) { return try_remove_trivial_phi(phi); });
            simplify_code(b);
            simplify_branch(b);
        }
        for (const Block& block : function_.blocks)
            for (const Value phi : block.phis)
                needs_another_pass_ = apply_replacements(phi) || needs_another_pass_;
        return needs_another_pass_ || function_.size() != node_count;
    }

private:
    bool apply_replacement(Operand& operand) const {
        const Value original = operand.value;
        while (operand.value < replacements_.size() && replacements_[operand.value] != no_value)
            operand.value = replacements_[operand.value];
        return operand.value != original;
    }

    bool apply_replacements(Value value) {
        bool changed = false;
        for (Operand& operand : function_[value].operands) changed = apply_replacement(operand) || changed;
        return changed;
    }

    bool try_remove_trivial_phi(Value phi) {
        apply_replacements(phi);
        Value unique_value = no_value;
        for (const Operand& operand : function_[phi].operands) {
            if (operand.value == phi || operand.value == unique_value) continue;
            if (unique_value != no_value) return false;
            unique_value = operand.value;
        }
        replacements_[phi] = unique_value == no_value ? builder_.make_bits(0) : unique_value;
        return true;
    }

    void simplify_code(int b) {
        builder_.block = b;
        for (const Value value : std::exchange(function_.blocks[b].code, {})) {
            Node& node = function_[value];
            apply_replacements(value);
            builder_.line = node.line;
            builder_.is_precise = node.is_precise;
            builder_.is_relaxed = node.is_relaxed;
            if (const std::optional<Value> simplified = builder_.try_simplify(node))
                replacements_[value] = *simplified;
            else if (node.is_pinned() || !try_reuse_expression(value))
                function_.blocks[b].code.push_back(value);
        }
    }

    /// Returns true if a value of block `from` can replace an equal one in block `to`. As in NVIDIA's
    /// compiler, which rotates loops first, a loop's body does not reuse the values of its test.
    bool is_available(int from, int to) const {
        const Block& block = function_.blocks[from];
        const bool is_loop_test = block.has_branch() && !block.is_selection && graph_.is_in_loop(from, to);
        return from == to || (graph_.dominates(from, to) && !is_loop_test);
    }

    bool try_reuse_expression(Value value) {
        const auto [entry, is_new] = available_expressions_.insert(value);
        if (is_new) return false;
        const Value earlier = *entry;
        if (!is_available(function_[earlier].block, function_[value].block)) {
            available_expressions_.erase(entry);
            available_expressions_.insert(value);
            return false;
        }
        function_[earlier].is_relaxed = function_[earlier].is_relaxed && function_[value].is_relaxed;
        function_.for_each_result(value,
                                  [&](Value result) { replacements_[result] = earlier + (result - value); });
        return true;
    }

    void simplify_branch(int b) {
        Block& block = function_.blocks[b];
        if (!block.has_branch()) return;
        apply_replacement(block.condition);
        builder_.absorb_modifiers(block.condition, SourceType::Bits);
        if (const auto constant = function_.get_immediate_bits(block.condition.value)) {
            function_.remove_edge(b, block.successors[*constant != 0 ? 1 : 0]);
            needs_another_pass_ = true;
        }
    }

    Function& function_;
    const FlowGraph graph_;
    Builder builder_;
    std::vector<Value> replacements_;
    std::unordered_set<Value, ExpressionTraits, ExpressionTraits> available_expressions_;
    bool needs_another_pass_ = false;
};

bool is_reachable(const Function& function, int b) {
    return b == 0 || std::ranges::any_of(function.blocks[b].predecessors, [&](int from) { return from < b; });
}

/// Removes block `b` if it is empty, unless its edge may have to hold the copies for a phi.
void bypass_if_empty(Function& function, int b) {
    Block& block = function.blocks[b];
    if (!block.code.empty() || !block.phis.empty() || block.predecessors.size() != 1 ||
        block.successors.size() != 1)
        return;
    const int from = block.predecessors[0], to = block.successors[0];
    if (function.blocks[to].predecessors.size() != 1) return;
    std::ranges::replace(function.blocks[from].successors, b, to);
    function.blocks[to].predecessors[0] = from;
    block = {};
}

void renumber_blocks(Function& function) {
    std::vector<int> new_indices(function.blocks.size());
    std::vector<Block> reachable_blocks;
    for (int b = 0; b < std::ssize(new_indices); ++b) {
        new_indices[b] = static_cast<int>(reachable_blocks.size());
        if (is_reachable(function, b)) reachable_blocks.push_back(std::move(function.blocks[b]));
    }
    function.blocks = std::move(reachable_blocks);
    for (int b = 0; b < std::ssize(function.blocks); ++b) {
        Block& block = function.blocks[b];
        for (int& neighbor : block.predecessors) neighbor = new_indices[neighbor];
        for (int& neighbor : block.successors) neighbor = new_indices[neighbor];
        for (const Value value : block.phis) function[value].block = b;
        for (const Value value : block.code) function[value].block = b;
    }
}

}  // namespace

void merge_blocks(Function& function, int first, int second) {
    Block& block = function.blocks[first];
    Block next = std::exchange(function.blocks[second], {});
    for (const Value phi : next.phis)
        function[phi].kind = Node::Kind::Instruction;  // The phi becomes a `Move` of its only operand.
    block.code.insert(block.code.end(), next.phis.begin(), next.phis.end());
    block.code.insert(block.code.end(), next.code.begin(), next.code.end());
    next.phis = std::move(block.phis);
    next.code = std::move(block.code);
    next.predecessors = std::move(block.predecessors);
    block = std::move(next);
    for (const int to : block.successors)
        std::ranges::replace(function.blocks[to].predecessors, second, first);
}

void simplify_control_flow(Function& function) {
    const int block_count = static_cast<int>(function.blocks.size());
    for (int b = 1; b < block_count; ++b) {
        while (!is_reachable(function, b) && !function.blocks[b].successors.empty())
            function.remove_edge(b, function.blocks[b].successors.back());
    }
    for (int b = 1; b < block_count; ++b) bypass_if_empty(function, b);
    for (int b = 1, previous = 0; b < block_count; ++b) {
        if (!is_reachable(function, b)) continue;
        if (function.blocks[b].predecessors == std::vector{previous} &&
            !function.blocks[previous].has_branch())
            merge_blocks(function, previous, b);
        else
            previous = b;
    }
    renumber_blocks(function);
}

void remove_dead_code(Function& function) {
    std::vector<bool> live(function.size());
    std::vector<Value> worklist;
    const auto mark_live = [&](Value value) {
        if (value == no_value || live[function.get_producer(value)]) return;
        live[worklist.emplace_back(function.get_producer(value))] = true;
    };
    for (const Block& block : function.blocks) {
        if (block.has_branch()) mark_live(block.condition.value);
        for (const Value value : block.code)
            if (function[value].has_side_effect()) mark_live(value);
    }
    while (!worklist.empty()) {
        const Node& node = function[worklist.back()];
        worklist.pop_back();
        for (const Operand& operand : node.operands) mark_live(operand.value);
    }
    for (Block& block : function.blocks)
        for (auto* list : {&block.phis, &block.code})
            std::erase_if(*list, [&](Value value) { return !live[value]; });
}

void simplify_function(Function& function) {
    constexpr int max_iterations = 8;
    bool needs_another_pass = true;
    for (int iteration = 0;; ++iteration) {
        simplify_control_flow(function);
        remove_dead_code(function);
        if (!needs_another_pass || iteration == max_iterations) return;
        needs_another_pass = Simplifier(function).run();
    }
}

}  // namespace trilife::compiler
