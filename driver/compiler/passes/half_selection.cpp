#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "driver/compiler/ir/cost_model.h"
#include "driver/compiler/ir/use_list.h"
#include "driver/compiler/passes/half_precision.h"

namespace trilife::compiler {
namespace {

/// A copy of a function, with the `selected` values lowered to fp16 and paired.
struct TrialLowering {
    TrialLowering(Function original, const ValueMask& selected, bool enable_pairing,
                  ConstantBankInfo default_bank)
        : function(std::move(original)) {
        lower_to_half(function, selected);
        partners = assign_register_halves(function, enable_pairing);
        fold_uniform_conversions(function, default_bank);
    }

    Function function;
    std::vector<Value> partners;
};

/// Calls `visit(value, block)` for each phi and instruction.
template <class Visit>
void for_each_node(const Function& function, Visit&& visit) {
    for (int b = 0; b < std::ssize(function.blocks); ++b)
        for (const auto* list : {&function.blocks[b].phis, &function.blocks[b].code})
            for (const Value value : *list) visit(value, b);
}

/// Reverts values at the boundary of the fp16 regions to fp32, one value or one pair at a time, while that
/// does not increase the cost. This removes scalar chains, and operations that save less than their
/// conversions cost.
class BoundaryTrimmer {
public:
    BoundaryTrimmer(const Function& function, const std::vector<Value>& partners, ValueMask& selected)
        : function_(function),
          partners_(partners),
          selected_(selected),
          uses_(function),
          frequencies_(estimate_block_frequencies(function)),
          half_use_counts_(function.size()) {}

    void run() {
        std::vector<Value> worklist;
        for_each_node(function_, [&](Value value, int) {
            if (selected_[value] || function_[value].has_opcode(Opcode::FloatToHalf))
                update_half_use_counts(value, 1);
            if (selected_[value]) worklist.push_back(value);
        });
        while (!worklist.empty()) {
            const Value value = worklist.back();
            worklist.pop_back();
            if (!selected_[value]) continue;
            Group group{value};
            if (const Value partner = partners_[value]; partner < selected_.size() && selected_[partner])
                group.push_back(partner);
            if (!try_deselect(group)) continue;
            for (const Value member : group) {
                for (const Operand& operand : function_[member].operands) worklist.push_back(operand.value);
                for (const UseList::Use& use : uses_.get_uses(member))
                    if (use.user != no_value) worklist.push_back(use.user);
            }
        }
    }

private:
    using Group = boost::container::small_vector<Value, 8>;

    void update_half_use_counts(Value user, int delta) {
        const Node& node = function_[user];
        for (std::size_t i = 0; i < node.operands.size(); ++i)
            if (is_data_operand(node, i)) half_use_counts_[node.operands[i].value] += delta;
    }

    /// Returns the execution frequency of `value` under the second profile, in which loops are short and
    /// conditional blocks are rare.
    double get_frequency(Value value) const {
        return frequencies_[std::max(function_.get_defining_block(value), 0)][1];
    }

    double compute_conversion_cost(Value value) const {
        const Node& node = function_[value];
        if (node.kind == Node::Kind::Immediate || is_default_bank_uniform(node)) return 0;
        const double cost = get_issue_cost(Pipe::Conversion) * get_frequency(value);
        if (selected_[value] || node.has_opcode(Opcode::HalfToFloat))
            return half_use_counts_[value] < std::ssize(uses_.get_uses(value)) ? cost : 0;
        return half_use_counts_[value] > 0 ? cost / 2 : 0;  // One instruction narrows two values.
    }

    bool try_deselect(const Group& group) {
        Group affected = group;
        for (const Value member : group)
            for (const Operand& operand : function_[member].operands) affected.push_back(operand.value);
        std::ranges::sort(affected);
        affected.erase(std::unique(affected.begin(), affected.end()), affected.end());
        const auto sum_conversion_costs = [&] {
            double sum = 0;
            for (const Value value : affected) sum += compute_conversion_cost(value);
            return sum;
        };
        const auto set_selected = [&](bool selected) {
            for (const Value member : group) {
                selected_[member] = selected;
                update_half_use_counts(member, selected ? 1 : -1);
            }
        };
        const bool saves_instruction = group.size() == 2 && function_[group[0]].kind != Node::Kind::Phi;
        const double half_cost = sum_conversion_costs() - (saves_instruction ? get_frequency(group[0]) : 0);
        set_selected(false);
        if (sum_conversion_costs() <= half_cost) return true;
        set_selected(true);
        return false;
    }

    const Function& function_;
    const std::vector<Value>& partners_;
    ValueMask& selected_;
    const UseList uses_;
    const std::vector<ProfileValues> frequencies_;
    std::vector<int> half_use_counts_;
};

/// A region is a set of values that differ between `function` and `trial`, connected by operands or by
/// pairing. It is profitable if its fp16 version, with conversions and packs, is cheaper under every profile.
ValueMask find_profitable_regions(const Function& function, const TrialLowering& trial, ValueMask selected) {
    const std::size_t value_count = trial.function.size();
    const std::array versions{std::pair(&function, 1.0), std::pair(&trial.function, -1.0)};
    ValueMask changed(value_count);
    for (const auto& version : versions)
        for_each_node(*version.first, [&](Value value, int) { changed[value].flip(); });

    boost::disjoint_sets_with_storage<> regions(value_count);
    for (Value value = 0; value < selected.size(); ++value) {
        if (!selected[value]) continue;
        changed[value] = true;
        if (trial.partners[value] != no_value) regions.union_set(value, trial.partners[value]);
    }
    for (const auto& version : versions) {
        for_each_node(*version.first, [&](Value value, int) {
            if (!changed[value]) return;
            for (const Operand& operand : (*version.first)[value].operands)
                if (operand.is_present() && changed[operand.value]) regions.union_set(value, operand.value);
        });
    }

    std::vector<ProfileValues> savings(value_count);
    for (const auto& version : versions) {
        const std::vector<ProfileValues> frequencies = estimate_block_frequencies(*version.first);
        for_each_node(*version.first, [&](Value value, int block) {
            const Node& node = (*version.first)[value];
            if (changed[value] && node.kind == Node::Kind::Instruction)
                add_scaled(savings[regions.find_set(value)], frequencies[block],
                           version.second * get_issue_cost(get_opcode_info(node.opcode).pipe));
        });
    }
    for (Value value = 0; value < selected.size(); ++value)
        if (selected[value]) selected[value] = std::ranges::min(savings[regions.find_set(value)]) > 0;
    return selected;
}

}  // namespace

HalfSelection select_half_values(const Function& function, bool enable_pairing,
                                 const ConstantBankInfo& default_bank) {
    ValueMask selected = find_relaxed_values(function);
    const std::vector<Value> partners =
        TrialLowering(function, selected, enable_pairing, default_bank).partners;
    BoundaryTrimmer(function, partners, selected).run();
    const TrialLowering trial(function, selected, enable_pairing, default_bank);
    return {selected, find_profitable_regions(function, trial, selected)};
}

}  // namespace trilife::compiler
