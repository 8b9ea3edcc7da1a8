// Merges the word accesses of a block: repeated loads become one, and adjacent words become vector accesses.
#include <algorithm>
#include <bit>

#include "driver/compiler/ir/memory_order.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

using enum Opcode;

/// The number of groups that can accept further accesses, which keeps the pass linear.
constexpr std::size_t max_open_groups = 64;

bool is_mergeable(const Node& node) {
    return (node.has_opcode(LoadShared) || node.has_opcode(LoadGlobal) || node.has_opcode(StoreShared) ||
            node.has_opcode(StoreGlobal)) &&
           !node.access.is_volatile && node.access.size_bytes == 4;
}

/// A merged load takes the position of its first member, and a merged store that of its last.
class AccessMerger {
public:
    AccessMerger(Function& function, std::uint32_t max_bytes)
        : function_(function),
          max_bytes_(max_bytes),
          replacements_(function.size(), no_value),
          is_removed_(function.size()) {}

    bool run() {
        for (Block& block : function_.blocks) {
            for (const Value value : block.code) visit_instruction(value);
            close_groups([](const Group&) { return true; });
            std::erase_if(block.code, [&](Value value) { return is_removed_[value]; });
        }
        function_.for_each_operand([&](Operand& operand) {
            if (replacements_[operand.value] != no_value) operand.value = replacements_[operand.value];
        });
        return has_merged_;
    }

private:
    /// Accesses to one aligned range of at most `max_bytes_`.
    struct Group {
        Node range;  ///< An access to the whole range, for dependence tests.
        std::vector<Value> members;
        std::uint32_t word_mask = 0;
    };

    template <class Predicate>
    void close_groups(Predicate&& should_close) {
        for (Group& group : groups_)
            if (should_close(group)) merge_members(group);
        std::erase_if(groups_, [](const Group& group) { return group.members.empty(); });
    }

    static std::uint32_t get_word_bit(const Group& group, const Node& node) {
        return 1U << (node.word - group.range.word) / 4;
    }

    static bool can_join(const Group& group, const Node& node) {
        const Node& range = group.range;
        if (!is_mergeable(node) || range.opcode != node.opcode || range.bank != node.bank ||
            range.mode != node.mode || range.operands[0] != node.operands[0] ||
            range.get_condition() != node.get_condition() ||
            range.access.shared_variable != node.access.shared_variable ||
            node.word - range.word >= range.access.size_bytes)
            return false;
        const bool can_repeat = !node.has_side_effect() && (node.mode & AccessMode::coherent) == 0;
        return can_repeat || (group.word_mask & get_word_bit(group, node)) == 0;
    }

    void visit_instruction(Value value) {
        const Node& node = function_[value];
        if (node.has_opcode(Discard))
            close_groups([](const Group& group) { return group.range.has_side_effect(); });
        if (node.get_memory_space() == MemorySpace::None) return;
        close_groups([&](const Group& group) {
            return (groups_.size() == max_open_groups && &group == groups_.data()) ||
                   (!can_join(group, node) && has_memory_dependence(group.range, node));
        });
        if (!is_mergeable(node)) return;
        const auto match =
            std::find_if(groups_.rbegin(), groups_.rend(), [&](const Group& g) { return can_join(g, node); });
        Group& group = match != groups_.rend() ? *match : open_group(node);
        group.members.push_back(value);
        group.word_mask |= get_word_bit(group, node);
    }

    Group& open_group(Node range) {
        const std::uint32_t size_bytes =
            std::clamp<std::uint32_t>(range.access.alignment_bytes, 4, max_bytes_);
        range.access.size_bytes = static_cast<std::uint8_t>(size_bytes);
        if (size_bytes > 4) range.word &= ~(size_bytes - 1);
        return groups_.emplace_back(Group{std::move(range)});
    }

    void merge_members(Group& group) {
        const std::vector<Value> members = std::exchange(group.members, {});
        if (members.size() == 1) return;
        has_merged_ = true;
        // This is the smallest naturally aligned range that contains every member.
        const unsigned first = std::countr_zero(group.word_mask), last = std::bit_width(group.word_mask) - 1;
        const std::uint32_t word_count = 1U << std::bit_width(first ^ last),
                            start = group.range.word + 4 * (first & ~(word_count - 1));
        const bool is_store = group.range.has_side_effect();
        const Value leader = is_store ? members.back() : members.front();
        std::array<Operand, 4> data;
        for (const Value member : members) {
            const int index = static_cast<int>((function_[member].word - start) / 4);
            if (is_store)
                data[index] = function_[member].operands[Node::first_register_operand];
            else
                replacements_[Function::get_channel(member, 0)] = Function::get_channel(leader, index);
            is_removed_[member] = member != leader;
        }
        Node& merged = function_[leader];
        merged.word = start;
        merged.access.size_bytes = static_cast<std::uint8_t>(4 * word_count);
        if (!is_store) return;
        merged.operands.resize(Node::first_register_operand);
        merged.operands.insert(merged.operands.end(), data.begin(), data.end());
    }

    Function& function_;
    const std::uint32_t max_bytes_;
    std::vector<Value> replacements_;
    std::vector<bool> is_removed_;
    std::vector<Group> groups_;
    bool has_merged_ = false;
};

/// A barrier orders shared memory, so a fence for only that memory is redundant next to it.
void remove_redundant_fences(Function& function) {
    for (Block& block : function.blocks) {
        std::vector<Value> code;
        const auto is_redundant = [&](Value fence, Value neighbor) {
            return function[fence].access.is_shared_fence && function[neighbor].has_opcode(Barrier);
        };
        for (const Value value : block.code) {
            while (!code.empty() && is_redundant(code.back(), value)) code.pop_back();
            if (code.empty() || !is_redundant(value, code.back())) code.push_back(value);
        }
        block.code = std::move(code);
    }
}

}  // namespace

void merge_memory_accesses(Function& function) {
    // Removing a repeated load may make the addresses of two later loads equal.
    constexpr int max_indirection_depth = 4;
    remove_redundant_fences(function);
    for (int depth = 0; depth < max_indirection_depth && AccessMerger(function, 4).run(); ++depth) {
        simplify_function(function);
        analyze_divergence(function);
    }
    AccessMerger(function, 16).run();
}

}  // namespace trilife::compiler
