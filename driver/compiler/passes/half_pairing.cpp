#include <algorithm>
#include <map>
#include <set>

#include "driver/compiler/ir/use_list.h"
#include "driver/compiler/passes/half_precision.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

using enum Opcode;

constexpr int search_window_size =
    512;  ///< The number of following instructions that are searched for a partner.
/// The maximum number of instructions that may be hoisted together with a partner.
constexpr int max_moved_node_count = 64;

bool is_half_arithmetic(const Node& node) {
    return node.kind == Node::Kind::Instruction && node.opcode >= HalfAdd && node.opcode <= HalfMax;
}

bool is_scalar_conversion(const Node& node) {
    return node.has_opcode(FloatToHalf) && node.operands.size() == 1;
}

/// Pairs fp16 operations. Partners are chosen greedily in program order, and then the low partner is
/// rewritten to compute both results.
class HalfPairer {
public:
    explicit HalfPairer(Function& function)
        : function_(function),
          value_info_(function.size()),
          original_size_(function.size()),
          edge_indices_(function.compute_edge_indices()) {}

    /// Returns each value's partner.
    std::vector<Value> run(bool enable_pairing) {
        if (mark_half_values() && enable_pairing)
            for (Block& block : function_.blocks) choose_partners(block);
        for (block_ = 0; block_ < std::ssize(function_.blocks); ++block_) rewrite_block();
        for (Block& block : function_.blocks) {
            std::erase_if(block.phis, [&](Value phi) { return value_info_[phi].is_high_half; });
            for (const Value value : std::exchange(block.code, {})) {
                block.code.push_back(value);
                const auto [first, last] = conversions_to_insert_.equal_range(value);
                for (auto conversion = first; conversion != last; ++conversion)
                    block.code.push_back(conversion->second);
            }
        }
        std::vector<Value> partners(original_size_);
        std::ranges::transform(value_info_, partners.begin(), &ValueInfo::partner);
        return partners;
    }

private:
    enum class State : std::uint8_t { Unscheduled, InProgress, Scheduled };

    struct ValueInfo {
        bool is_half = false, is_high_half = false;
        State state = State::Scheduled;
        Value partner = no_value;
        int position = 0;
    };

    /// Marks fp16 results, and the phis and selects that they reach. Returns whether there are any.
    bool mark_half_values() {
        std::vector<Value> worklist;
        for (const Block& block : function_.blocks)
            for (const Value value : block.code)
                if (is_half_arithmetic(function_[value]) || is_scalar_conversion(function_[value]))
                    worklist.push_back(value);
        if (worklist.empty()) return false;
        const UseList uses(function_);
        while (!worklist.empty()) {
            const Value value = worklist.back();
            worklist.pop_back();
            if (std::exchange(value_info_[value].is_half, true)) continue;
            for (const auto& [user, block] : uses.get_uses(value))
                if (user != no_value &&
                    (function_[user].kind == Node::Kind::Phi || function_[user].has_opcode(Select)))
                    worklist.push_back(user);
        }
        return true;
    }

    bool is_unpaired(Value value) const {
        return value_info_[value].is_half && value_info_[value].partner == no_value;
    }
    Value get_register_value(Value value) const {
        return value < original_size_ && value_info_[value].is_high_half ? value_info_[value].partner : value;
    }
    void pair_values(Value low, Value high) {
        value_info_[low].partner = high;
        value_info_[high].partner = low;
        value_info_[high].is_high_half = true;
    }

    /// Returns true if `a` and `b` are unpaired phis or conversions in one block. These are paired only when
    /// a use needs them in one register.
    bool can_pair_on_demand(Value a, Value b) const {
        const Node &first = function_[a], &second = function_[b];
        if (a == b || !is_unpaired(a) || !is_unpaired(b) || first.block != second.block) return false;
        return (first.kind == Node::Kind::Phi && second.kind == Node::Kind::Phi) ||
               (is_scalar_conversion(first) && is_scalar_conversion(second));
    }

    /// Returns the cost of pairing `low` with `high`: 4 for each pack instruction that their operands need,
    /// and 1 for each operand pair that is formed on demand.
    int compute_pairing_cost(Value low, Value high) const {
        constexpr int prohibitive_cost = 100;
        const Node &a = function_[low], &b = function_[high];
        if (a.opcode != b.opcode || a.saturate != b.saturate || !is_unpaired(high)) return prohibitive_cost;
        if (a.has_opcode(Select) && a.operands[0] != b.operands[0]) return prohibitive_cost;
        int cost = 0;
        for (std::size_t i = 0; i < a.operands.size(); ++i) {
            const Operand &x = a.operands[i], &y = b.operands[i];
            if (function_.get_immediate_bits(x.value) && function_.get_immediate_bits(y.value)) continue;
            if (get_register_value(x.value) == get_register_value(y.value) && x.negate == y.negate &&
                x.absolute == y.absolute)
                continue;
            // A repeated operand, as in x * x, is packed only once.
            const bool is_repeated = i > 0 && x == a.operands[i - 1] && y == b.operands[i - 1];
            if (!is_repeated && !packed_pairs_.contains({x.value, y.value}))
                cost += can_pair_on_demand(x.value, y.value) ? 1 : 4;
        }
        return cost;
    }

    /// Returns true if `value` and its unscheduled dependencies can be scheduled now. Decrements `budget` for
    /// each of them.
    bool can_hoist(Value value, int& budget) const {
        if (value_info_[value].state == State::Scheduled) return true;
        if (value_info_[value].state == State::InProgress || function_[value].is_pinned() || --budget < 0)
            return false;
        return std::ranges::all_of(function_[value].operands, [&](const Operand& operand) {
            return !operand.is_present() || can_hoist(function_.get_producer(operand.value), budget);
        });
    }

    Value find_partner(Value low, const std::vector<Value>& code) const {
        Value best = no_value;
        // One pack is accepted: it cancels the pair's saving, but lets the users be paired too.
        int best_cost = 7;
        const int start = value_info_[low].position + 1;
        const int end = std::min(start + search_window_size, static_cast<int>(code.size()));
        for (int i = start; i < end && best_cost > 0; ++i) {
            if (value_info_[code[i]].state != State::Unscheduled) continue;
            int budget = max_moved_node_count;
            const int cost = compute_pairing_cost(low, code[i]);
            if (cost < best_cost && can_hoist(code[i], budget))
                std::tie(best, best_cost) = std::pair(code[i], cost);
        }
        return best;
    }

    void schedule_value(Value value, const std::vector<Value>& code, std::vector<Value>& order) {
        if (value_info_[value].state != State::Unscheduled) return;
        const auto schedule_operands = [&](Value user) {
            value_info_[user].state = State::InProgress;
            for (const Operand& operand : function_[user].operands)
                if (operand.is_present()) schedule_value(function_.get_producer(operand.value), code, order);
        };
        schedule_operands(value);
        const bool needs_partner = is_unpaired(value) && !function_[value].has_opcode(FloatToHalf);
        if (const Value high = needs_partner ? find_partner(value, code) : no_value; high != no_value) {
            pair_values(value, high);
            schedule_operands(high);
            pair_operands(value, high);
            value_info_[high].state = State::Scheduled;
        }
        value_info_[value].state = State::Scheduled;
        order.push_back(value);
    }

    void pair_operands(Value low, Value high) {
        for (std::size_t i = 0; i < function_[low].operands.size(); ++i) {
            const Value a = function_[low].operands[i].value, b = function_[high].operands[i].value;
            packed_pairs_.insert({a, b});
            if (function_[a].kind != Node::Kind::Phi || !can_pair_on_demand(a, b)) continue;
            pair_values(a, b);
            pair_operands(a, b);
        }
    }

    void choose_partners(Block& block) {
        std::map<Value, Value> phi_by_operand;
        for (const Value phi : block.phis) {
            if (!is_unpaired(phi)) continue;
            const Value first = function_[phi].operands[0].value;
            const auto partner_phi = phi_by_operand.find(value_info_[first].partner);
            if (partner_phi != phi_by_operand.end() && is_unpaired(partner_phi->second))
                pair_values(partner_phi->second, phi);
            else
                phi_by_operand[first] = phi;
        }
        for (int i = 0; i < std::ssize(block.code); ++i) {
            value_info_[block.code[i]].state = State::Unscheduled;
            value_info_[block.code[i]].position = i;
        }
        std::vector<Value> order;
        for (const Value value : block.code) schedule_value(value, block.code, order);
        block.code = std::move(order);
        for (int i = 0; i < std::ssize(block.code); ++i) value_info_[block.code[i]].position = i;
    }

    /// Returns an operand that has the scalar `operand` in both halves.
    Operand broadcast_operand(Operand operand) {
        if (const auto bits = function_.get_immediate_bits(operand.value))
            return function_.get_immediate((*bits & 0xffff) * 0x10001);
        const bool is_high_half =
            get_register_value(operand.value) != operand.value || operand.swizzle == Swizzle::HighHigh;
        operand.value = get_register_value(operand.value);
        operand.swizzle = is_high_half ? Swizzle::HighHigh : Swizzle::LowLow;
        return operand;
    }

    Value emit_pack(const Operand& low, const Operand& high) {
        const auto get_key = [](const Operand& o) {
            return std::tuple(o.value, o.negate, o.absolute, o.swizzle);
        };
        const auto [entry, is_new] = packs_.try_emplace({get_key(low), get_key(high)});
        if (is_new) {
            entry->second = function_.create_node(
                {.opcode = HalfPack, .line = line_, .block = block_, .operands = {low, high}});
            function_.blocks[block_].code.push_back(entry->second);
        }
        return entry->second;
    }

    /// Merges the conversions `low` and `high` into one instruction, which is inserted after the later of the
    /// two.
    Value emit_paired_conversion(Value low, Value high) {
        const auto [entry, is_new] = conversions_.try_emplace({low, high});
        if (is_new) {
            Node paired_conversion = function_[low];
            paired_conversion.operands.push_back(function_[high].operands[0]);
            entry->second = function_.create_node(std::move(paired_conversion));
            conversions_to_insert_.emplace(
                value_info_[low].position > value_info_[high].position ? low : high, entry->second);
        }
        return entry->second;
    }

    Operand combine_operands(const Operand& low, const Operand& high, bool accepts_modifiers) {
        const auto low_bits = function_.get_immediate_bits(low.value),
                   high_bits = function_.get_immediate_bits(high.value);
        if (low_bits && high_bits) return function_.get_immediate((*low_bits & 0xffff) | *high_bits << 16);
        Operand result = broadcast_operand(low);
        const Operand second = broadcast_operand(high);
        if (low.negate != high.negate || low.absolute != high.absolute) return emit_pack(result, second);
        if (result.value == second.value) {
            if (result.swizzle != second.swizzle)
                result.swizzle = result.swizzle == Swizzle::LowLow ? Swizzle::LowHigh : Swizzle::HighLow;
            if (accepts_modifiers || !result.has_modifiers()) return result;
        } else if (is_scalar_conversion(function_[low.value]) && can_pair_on_demand(low.value, high.value)) {
            const bool is_swapped = accepts_modifiers && conversions_.contains({high.value, low.value});
            result.value = is_swapped ? emit_paired_conversion(high.value, low.value)
                                      : emit_paired_conversion(low.value, high.value);
            result.swizzle = is_swapped ? Swizzle::HighLow : Swizzle::LowHigh;
            return result;
        }
        return emit_pack(broadcast_operand(low), second);
    }

    void rewrite_operand(Value value, std::size_t index) {
        Node& node = function_[value];
        Operand& operand = node.operands[index];
        if (!operand.is_present() || (node.has_opcode(Select) && index == 0)) return;
        line_ = node.line;
        const bool has_half_sources =
            node.kind != Node::Kind::Phi && get_opcode_info(node.opcode).source_type == SourceType::Half;
        if (const Value high = value_info_[value].partner; high != no_value)
            operand = combine_operands(operand, function_[high].operands[index], has_half_sources);
        else if (has_half_sources)
            operand = broadcast_operand(operand);
        else if (get_register_value(operand.value) != operand.value)
            operand = emit_pack(broadcast_operand(operand), broadcast_operand(operand));
    }

    void rewrite_block() {
        packs_.clear();
        Block& block = function_.blocks[block_];
        for (const Value value : std::exchange(block.code, {})) {
            for (std::size_t i = 0; i < function_[value].operands.size(); ++i) rewrite_operand(value, i);
            block.code.push_back(value);
        }
        for (const int to : block.successors)
            for (const Value phi : function_.blocks[to].phis)
                if (!value_info_[phi].is_high_half) rewrite_operand(phi, edge_indices_[block_]);
    }

    using OperandKey = std::tuple<Value, bool, bool, Swizzle>;

    Function& function_;
    std::vector<ValueInfo> value_info_;
    const std::size_t original_size_;
    const std::vector<int> edge_indices_;
    std::set<std::pair<Value, Value>> packed_pairs_;
    std::map<std::pair<OperandKey, OperandKey>, Value> packs_;
    std::map<std::pair<Value, Value>, Value> conversions_;
    std::multimap<Value, Value> conversions_to_insert_;
    int block_ = 0, line_ = 0;
};

/// Redirects readers of a scalar conversion to an earlier paired conversion of the same value in the same
/// block.
void reuse_paired_conversions(Function& function) {
    const auto get_key = [](const Node& conversion, int index) {
        const Operand& source = conversion.operands[index];
        return std::tuple(conversion.block, source.value, source.negate, source.absolute);
    };
    std::map<std::tuple<int, Value, bool, bool>, std::pair<Value, Swizzle>> paired;
    for (const Block& block : function.blocks) {
        for (const Value value : block.code) {
            Node& node = function[value];
            if (node.has_opcode(FloatToHalf) && !is_scalar_conversion(node)) {
                paired.try_emplace(get_key(node, 0), value, Swizzle::LowLow);
                paired.try_emplace(get_key(node, 1), value, Swizzle::HighHigh);
            }
            if (get_opcode_info(node.opcode).source_type != SourceType::Half) continue;
            for (Operand& operand : node.operands) {
                const Node& source = function[operand.value];
                if (!is_scalar_conversion(source) || operand.swizzle != Swizzle::LowLow) continue;
                if (const auto it = paired.find(get_key(source, 0)); it != paired.end())
                    std::tie(operand.value, operand.swizzle) = it->second;
            }
        }
    }
}

}  // namespace

std::vector<Value> assign_register_halves(Function& function, bool enable_pairing) {
    std::vector<Value> partners = HalfPairer(function).run(enable_pairing);
    remove_dead_code(function);
    reuse_paired_conversions(function);
    remove_dead_code(function);
    return partners;
}

}  // namespace trilife::compiler
