#include <fmt/format.h>

#include <algorithm>

#include "driver/compiler/compiler_config.h"
#include "driver/compiler/ir/builder.h"
#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

struct Decision {
    bool should_flatten = false;
    std::string reason;
    bool guards_accesses = false;
};

bool can_guard_access(const Node& node) {
    return node.opcode >= Opcode::LoadShared && node.opcode <= Opcode::AtomicGlobal;
}

struct CodeSummary {
    int instruction_count = 0;
    bool has_derivative = false, has_texture_read = false, has_cross_lane_operation = false;
    bool has_load = false, has_memory_side_effect = false;
    bool has_unguardable_access = false;

    void add_block(const Function& function, const Block& block) {
        for (const Value value : block.code) {
            // A move is left over from a removed phi, and has no cost.
            if (!function[value].has_opcode(Opcode::Move)) ++instruction_count;
            has_derivative = has_derivative || function[value].needs_quad();
            has_texture_read = has_texture_read || function[value].has_opcode(Opcode::Texture);
            has_cross_lane_operation = has_cross_lane_operation || function[value].reads_active_lanes();
            if (function[value].get_memory_space() == MemorySpace::None) continue;
            (function[value].has_side_effect() ? has_memory_side_effect : has_load) = true;
            has_unguardable_access = has_unguardable_access || !can_guard_access(function[value]);
        }
    }
};

class Flattener {
public:
    Flattener(Function& function, const CompilerConfig& config)
        : function_(function),
          blocks_(function.blocks),
          config_(config),
          builder_(function),
          is_forced_(blocks_.size()),
          deferred_code_(blocks_.size()) {}

    bool run() {
        bool changed = false;
        const int block_count = static_cast<int>(blocks_.size());
        force_nested_branches();
        for (int b = block_count - 1; b >= 0; --b) {  // Reverse order visits inner branches first.
            if (!blocks_[b].has_branch()) continue;
            const Decision decision = decide_flattening(b);
            if (blocks_[b].is_selection)
                function_.decisions.push_back(
                    {blocks_[b].line, fmt::format("{}: {}",
                                                  decision.guards_accesses  ? "predicated"
                                                  : decision.should_flatten ? "flattened"
                                                                            : "branch",
                                                  decision.reason)});
            if (decision.should_flatten) flatten_branch(b, decision.guards_accesses);
            changed = changed || decision.should_flatten;
        }
        for (int b = 0; b < block_count; ++b) append_deferred_code(b);
        return changed;
    }

private:
    /// A branch can be flattened only after those in its arms, so one that must be flattened forces them too.
    void force_nested_branches() {
        const int block_count = static_cast<int>(blocks_.size());
        // These hold, for each block, the first block at or after it that prevents flattening, or that has a
        // derivative.
        std::vector<int> next_blocker(block_count + 1, block_count),
            next_derivative(block_count + 1, block_count);
        for (int b = block_count - 1; b >= 0; --b) {
            const Block& block = blocks_[b];
            CodeSummary summary;
            summary.add_block(function_, block);
            const bool prevents_flattening =
                block.successors.empty() || std::ranges::min(block.successors) <= b ||
                (block.has_branch() && block.hint == BranchHint::Branch) ||
                summary.has_cross_lane_operation || summary.has_memory_side_effect;
            next_blocker[b] = prevents_flattening ? b : next_blocker[b + 1];
            next_derivative[b] = summary.has_derivative ? b : next_derivative[b + 1];
        }
        const FlowGraph graph(function_);
        for (int b = 0; b < block_count; ++b) {
            const Block& block = blocks_[b];
            if (!block.has_branch() || is_forced_[b]) continue;
            const int end = graph.get_reconvergence_block(b);
            const bool must_flatten = block.hint == BranchHint::Flatten ||
                                      (block.hint != BranchHint::Branch && block.has_divergent_condition &&
                                       next_derivative[b + 1] < end);
            if (must_flatten && next_blocker[b + 1] >= end)
                std::fill(is_forced_.begin() + b + 1, is_forced_.begin() + end, true);
        }
    }

    void append_deferred_code(int b) {
        std::vector<Value>& code = blocks_[b].code;
        const std::vector<Value> reversed = std::exchange(deferred_code_[b], {});
        code.insert(code.end(), reversed.rbegin(), reversed.rend());
    }

    /// Branches are flattened from last to first, so appending `second`'s code at once would take quadratic
    /// time.
    void merge_with_deferred_code(int first, int second) {
        const std::vector<Value> code = std::exchange(blocks_[second].code, {});
        deferred_code_[first] = std::exchange(deferred_code_[second], {});
        deferred_code_[first].insert(deferred_code_[first].end(), code.rbegin(), code.rend());
        merge_blocks(function_, first, second);
    }

    Decision decide_flattening(int b) {
        const Block& block = blocks_[b];
        const Block &true_arm = blocks_[block.successors[0]], &false_arm = blocks_[block.successors[1]];
        const char* condition = block.has_divergent_condition ? "divergent" : "uniform";
        if (true_arm.successors.size() != 1 || true_arm.successors != false_arm.successors)
            return {false,
                    fmt::format("the condition is {}, and an arm contains a loop, a branch or an early exit",
                                condition)};

        for (const int arm : block.successors) append_deferred_code(arm);
        CodeSummary arms;
        arms.add_block(function_, true_arm);
        arms.add_block(function_, false_arm);
        const Block& merge_block = blocks_[true_arm.successors[0]];
        const int true_edge = merge_block.get_predecessor_index(block.successors[0]),
                  false_edge = merge_block.get_predecessor_index(block.successors[1]);
        // A guard on the instruction that computes a value replaces that value's select.
        const auto needs_select = [&](Value phi) {
            const Operand true_value = function_[phi].operands[true_edge],
                          false_value = function_[phi].operands[false_edge];
            const bool is_computed = function_.get_defining_block(true_value.value) > b ||
                                     function_.get_defining_block(false_value.value) > b;
            return true_value != false_value &&
                   !(config_.predication && is_computed && arms.instruction_count > 0);
        };
        const auto cost = arms.instruction_count + std::ranges::count_if(merge_block.phis, needs_select);
        if (cost == 0) return {true, "the arms do nothing"};
        if (arms.has_cross_lane_operation)
            return {false, "an arm has a vote or a shuffle, which depends on the active lanes"};
        const int base_limit =
            block.has_divergent_condition ? config_.flatten_limit : config_.uniform_flatten_limit;
        // A branch with an `else` also costs the jump over it.
        const bool has_else = !true_arm.code.empty() && !false_arm.code.empty();
        const int limit = base_limit + (has_else && config_.predication ? base_limit / 4 : 0);
        const std::string size_reason =
            fmt::format("the condition is {}, and both arms take {} instructions, {} the limit of {}",
                        condition, cost, cost <= limit ? "within" : "over", limit);
        if (config_.predication && (arms.has_load || arms.has_memory_side_effect) &&
            !arms.has_unguardable_access && !arms.has_texture_read && block.hint != BranchHint::Branch &&
            cost <= limit)
            return {true, size_reason, true};
        if (arms.has_memory_side_effect)
            return {false, "an arm has a store, an atomic, a barrier or a volatile load"};
        if (block.hint == BranchHint::Branch) return {false, "the source has the [branch] attribute"};
        if (block.hint == BranchHint::Flatten) return {true, "the source has the [flatten] attribute"};
        if (arms.has_derivative && block.has_divergent_condition)
            return {true,
                    "the condition is divergent, and an arm's implicit derivative needs the whole quad"};
        if (is_forced_[b]) return {true, "the enclosing branch must be flattened"};
        if (arms.has_texture_read)
            return {false, fmt::format("the condition is {}, and a texture read can be skipped", condition)};
        if (arms.has_load)
            return {false, fmt::format("the condition is {}, and a load can be skipped", condition)};
        return {cost <= limit, size_reason};
    }

    /// Moves the code of `arm` into the branch's block, and predicates its side effects on `condition`. If
    /// `guard`, which equals `condition`, is present, it guards the arm's memory accesses.
    void hoist_arm(int arm, Value condition, const Operand& guard) {
        for (const Value value : std::exchange(blocks_[arm].code, {})) {
            Node& node = function_[value];
            if (guard.is_present() && can_guard_access(node))
                node.set_condition(
                    node.has_condition() ? builder_.emit(Opcode::And, {node.get_condition(), guard}) : guard);
            if (node.has_opcode(Opcode::Discard))
                node.operands[0] = builder_.emit(Opcode::And, {node.operands[0], condition});
            if (node.has_opcode(Opcode::StoreLocal))
                node.operands[0] =
                    builder_.emit_select(condition, node.operands[0].value, builder_.make_bits(1U << 31));
            blocks_[builder_.block].code.push_back(value);
        }
    }

    void flatten_branch(int b, bool guards_accesses) {
        const int true_arm = blocks_[b].successors[0], false_arm = blocks_[b].successors[1],
                  merge_index = blocks_[true_arm].successors[0];
        builder_.block = b;
        builder_.line = blocks_[b].line;
        const Value condition = builder_.emit_with_modifiers(SourceType::Bits, blocks_[b].condition);
        const Operand guard = guards_accesses ? blocks_[b].condition : Operand();
        hoist_arm(true_arm, condition, guard);
        hoist_arm(false_arm, builder_.emit_not(condition), guard.get_negated());

        Block& merge_block = blocks_[merge_index];
        const int true_edge = merge_block.get_predecessor_index(true_arm),
                  false_edge = merge_block.get_predecessor_index(false_arm);
        for (const Value phi : merge_block.phis) {
            auto& operands = function_[phi].operands;
            builder_.is_relaxed = function_[phi].is_relaxed;
            operands[true_edge] =
                builder_.emit_select(condition, operands[true_edge].value, operands[false_edge].value);
        }
        builder_.is_relaxed = false;
        function_.remove_edge(false_arm, merge_index);
        merge_block.predecessors[merge_block.get_predecessor_index(true_arm)] = b;
        blocks_[b].successors = {merge_index};
        blocks_[true_arm] = blocks_[false_arm] = {};
        const auto is_removed = [](const Block& block) { return block.predecessors.empty(); };
        if (merge_block.predecessors.size() == 1 && std::all_of(&blocks_[b + 1], &merge_block, is_removed))
            merge_with_deferred_code(b, merge_index);
    }

    Function& function_;
    std::vector<Block>& blocks_;
    const CompilerConfig& config_;
    Builder builder_;
    std::vector<bool> is_forced_;
    std::vector<std::vector<Value>> deferred_code_;  ///< The end of each block's code, in reverse order.
};

}  // namespace

bool flatten_branches(Function& function, const CompilerConfig& config) {
    return Flattener(function, config).run();
}

}  // namespace trilife::compiler
