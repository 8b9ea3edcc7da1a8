#include "driver/compiler/backend/liveness.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace trilife::compiler {

bool ValueSet::insert(Value value) {
    if (contains(value)) return false;
    member_indices_[value] = static_cast<std::uint32_t>(members_.size());
    members_.push_back(value);
    return true;
}

void ValueSet::erase(Value value) {
    if (!contains(value)) return;
    member_indices_[members_.back()] = member_indices_[value];
    members_[member_indices_[value]] = members_.back();
    members_.pop_back();
}

void ValueSet::assign(const std::vector<Value>& values) {
    members_.clear();
    for (const Value value : values) insert(value);
}

/// Propagates each value backward from its uses to its definition.
Liveness::Liveness(const Function& function, ValueMask tracked_values)
    : function_(function),
      tracked_values_(std::move(tracked_values)),
      live_in_(function.blocks.size()),
      live_out_(function.blocks.size()) {
    struct Use {
        Value value;
        int block;
        bool at_end;
    };
    std::vector<Use> uses;
    function.for_each_use([&](const Operand& operand, int block, bool at_end) {
        if (is_tracked(operand) && (at_end || function.get_defining_block(operand.value) != block))
            uses.push_back({operand.value, block, at_end});
    });
    std::ranges::sort(uses, {}, &Use::value);
    constexpr int max_live_out_count = 1 << 24;
    for (int live_out_count = 0; !uses.empty();) {
        const auto [value, block, at_end] = uses.back();
        uses.pop_back();
        const auto try_add_value = [value = value](std::vector<Value>& list) {
            const bool is_new = list.empty() || list.back() != value;
            if (is_new) list.push_back(value);
            return is_new;
        };
        if (at_end && try_add_value(live_out_[block]) && ++live_out_count > max_live_out_count)
            throw std::length_error("too many values are live across too many branches; the limit is " +
                                    std::to_string(max_live_out_count) +
                                    " live-out values, summed over all basic blocks");
        if (function.get_defining_block(value) != block && try_add_value(live_in_[block]))
            for (const int from : function.blocks[block].predecessors) uses.push_back({value, from, true});
    }
}

void Liveness::step_backward(Value instruction, ValueSet& live) const {
    function_.for_each_result(instruction, [&](Value result) { live.erase(result); });
    for (const Operand& operand : function_[instruction].operands)
        if (is_tracked(operand)) live.insert(operand.value);
}

int Liveness::compute_peak_pressure() const {
    ValueSet live(function_.size());
    int peak_pressure = 0;
    for (int b = 0; b < std::ssize(function_.blocks); ++b) {
        live.assign(live_out_[b]);
        peak_pressure = std::max(peak_pressure, live.size());
        const std::vector<Value>& code = function_.blocks[b].code;
        for (auto value = code.rbegin(); value != code.rend(); ++value) {
            step_backward(*value, live);
            peak_pressure = std::max(peak_pressure, live.size());
        }
    }
    return peak_pressure;
}

}  // namespace trilife::compiler
