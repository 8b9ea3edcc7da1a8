// Finds the values that can be held outside the general register file.
#include <algorithm>

#include "driver/compiler/backend/backend.h"
#include "driver/compiler/ir/use_list.h"

namespace trilife::compiler {
namespace {

/// Returns true if operand `index` of `user` accepts a predicate.
bool is_condition_operand(const Node& user, std::size_t index) {
    if (user.has_condition() && index == Instruction::condition_index) return true;
    return index == 0 && (user.has_opcode(Opcode::Select) || user.has_opcode(Opcode::Discard) ||
                          user.has_opcode(Opcode::Ballot));
}

/// Starts with the phis and instructions for which `is_candidate` holds, and removes those for which
/// `is_valid` fails until it holds for all. A removal affects only a value's operands and users.
template <class IsCandidate, class IsValid>
ValueMask find_largest_valid_set(const Function& function, const UseList& uses, IsCandidate is_candidate,
                                 IsValid is_valid) {
    ValueMask members(function.size());
    std::vector<Value> worklist;
    for (const Block& block : function.blocks)
        for (const auto* list : {&block.phis, &block.code})
            for (const Value value : *list)
                if (is_candidate(function[value])) members[worklist.emplace_back(value)] = true;
    // A value with more uses than this is not worth revisiting for each of them.
    constexpr std::size_t max_use_count = 256;
    while (!worklist.empty()) {
        const Value value = worklist.back();
        worklist.pop_back();
        if (!members[value] || (uses.get_uses(value).size() <= max_use_count && is_valid(value, members)))
            continue;
        members[value] = false;
        for (const Operand& operand : function[value].operands)
            if (operand.is_present()) worklist.push_back(operand.value);
        for (const UseList::Use& use : uses.get_uses(value))
            if (use.user != no_value) worklist.push_back(use.user);
    }
    return members;
}

}  // namespace

ValueMask find_predicate_values(const Function& function) {
    const UseList uses(function);
    const auto is_valid = [&](Value value, const ValueMask& members) {
        const auto is_member = [&](const Operand& operand) {
            return members[operand.value] || function.get_immediate_bits(operand.value) == 0U;
        };
        const auto accepts_predicate = [&](const UseList::Use& use) {
            if (use.user == no_value || (function[use.user].is_bitwise() && members[use.user])) return true;
            const Node& user = function[use.user];
            for (std::size_t i = 0; i < user.operands.size(); ++i)
                if (user.operands[i].value == value && !is_condition_operand(user, i)) return false;
            return true;
        };
        return (function[value].is_comparison() ||
                std::ranges::all_of(function[value].operands, is_member)) &&
               std::ranges::all_of(uses.get_uses(value), accepts_predicate);
    };
    return find_largest_valid_set(
        function, uses,
        [](const Node& node) { return node.is_comparison() || (node.is_bitwise() && !node.has_condition()); },
        is_valid);
}

ValueMask find_uniform_values(const Function& function) {
    const UseList uses(function);
    const auto has_uniform_control = [&](int b) { return !function.blocks[b].has_divergent_control; };
    const auto is_candidate = [&](const Node& node) {
        if (!has_uniform_control(node.block)) return false;
        if (node.kind == Node::Kind::Phi)
            return std::ranges::all_of(function.blocks[node.block].predecessors, has_uniform_control);
        // The uniform data path has no absolute value.
        if (std::ranges::any_of(node.operands, &Operand::absolute)) return false;
        return node.opcode >= Opcode::IntAdd && node.opcode <= Opcode::ExtractBits && !node.is_comparison() &&
               !node.has_condition();
    };
    const auto is_valid = [&](Value value, const ValueMask& members) {
        // A uniform register takes the place of a vector instruction's one constant operand.
        const auto accepts_uniform = [&](const UseList::Use& use) {
            if (use.user == no_value) return false;
            const Node& user = function[use.user];
            if (members[use.user] || user.kind == Node::Kind::Phi) return true;
            const bool is_arithmetic = user.opcode <= Opcode::Cos;
            if (!is_arithmetic && user.get_memory_space() != MemorySpace::Shared &&
                user.opcode != Opcode::LoadConstant)
                return false;
            for (std::size_t i = 0; i < user.operands.size(); ++i) {
                const Operand& operand = user.operands[i];
                if (operand.value == value ? i >= Instruction::condition_index
                                           : function.needs_constant_field(operand) ||
                                                 (operand.is_present() && members[operand.value]))
                    return false;
            }
            return true;
        };
        const auto is_uniform = [&](const Operand& operand) {
            return members[operand.value] || !function.is_in_register(operand);
        };
        return std::ranges::all_of(function[value].operands, is_uniform) &&
               std::ranges::all_of(uses.get_uses(value), accepts_uniform);
    };
    return find_largest_valid_set(function, uses, is_candidate, is_valid);
}

}  // namespace trilife::compiler
