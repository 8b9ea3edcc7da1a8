#pragma once

#include <algorithm>
#include <vector>

#include "model/dram/dram_command.h"
#include "model/dram/dram_config.h"

namespace trilife {

/// Holds the device's minimum command-to-command delays, and tracks the earliest cycle of each command for
/// each bank of one pseudo channel. RDA and WRA are recorded as RD and WR, followed by
/// `record_auto_precharge`.
///
/// A stack is the banks of one stack ID in one rank. A device without stack IDs has one stack per rank.
class TimingRules {
public:
    using Kind = DramCommand::Kind;

    /// The earliest cycles of a command at bank, group and stack scope. It is valid until the next command to
    /// the same bank.
    struct Constraint {
        Cycle bank;
        const Cycle *group, *stack;

        /// Returns the earliest cycle that the rules between banks allow.
        Cycle get_shared_cycle() const { return std::max(*group, *stack); }
        Cycle get_earliest_cycle() const { return std::max(bank, get_shared_cycle()); }
    };

    /// A reason for which a command cannot issue before `end_cycle`.
    struct Wait {
        const char* name = "";
        Cycle end_cycle = 0;
    };

    explicit TimingRules(const DramConfig& config);
    TimingRules(const TimingRules&) = delete;
    TimingRules& operator=(const TimingRules&) = delete;

    Constraint get_constraint(Kind kind, int bank) const {
        const auto& scopes = scopes_[bank];
        return {scopes[Bank][kind], &scopes[Group][kind], &scopes[Stack][kind]};
    }

    /// Records a command. For REFPB, `bank` is the first of the refreshed banks.
    void record_command(Kind kind, int bank, Cycle cycle) {
        for (const Rule& rule : rules_[kind]) apply_rule(rule, scopes_[bank][rule.scope], cycle);
        if (stack_count_ > 1) delay_other_stacks(kind, bank, cycle);
        if (kind == Kind::Wr) earliest_masked_write_cycles_[bank] = cycle + masked_write_delay_;
        if (kind == Kind::Act || kind == Kind::RefPb) update_activate_windows(get_rank_index(bank), cycle);
        if (kind == Kind::RefPb) delay_refreshed_banks(bank, cycle);
    }

    /// Returns the cycle from which tCCDMW allows a masked write to `bank`. The constraint of WR applies in
    /// addition.
    Cycle get_earliest_masked_write_cycle(int bank) const { return earliest_masked_write_cycles_[bank]; }

    /// Records an auto-precharge of `bank`, which starts as soon as a PRE would be legal. Returns that cycle.
    Cycle record_auto_precharge(int bank);

    /// Starts recording which rule determines each constraint. The next two methods require it.
    void enable_rule_names();
    /// Returns the rule within `bank` that delays its command `kind` the longest.
    Wait get_bank_wait(Kind kind, int bank) const { return get_wait(scopes_[bank][Bank][kind]); }
    /// Returns the rule between banks that delays the command `kind` of `bank` the longest.
    Wait get_shared_wait(Kind kind, int bank) const {
        return get_wait(std::max(scopes_[bank][Group][kind], scopes_[bank][Stack][kind]));
    }

    /// Returns the group index of `bank`, counted across all stacks.
    int get_group_index(int bank) const {
        return get_stack_index(bank) * groups_per_stack_ + bank % groups_per_stack_;
    }
    /// Returns the stack index of `bank`, counted across all ranks.
    int get_stack_index(int bank) const { return stack_indices_[bank]; }
    int get_rank_index(int bank) const { return rank_indices_[bank]; }

private:
    /// The banks that a rule delays, relative to the bank of the earlier command. `OtherStacks` are those of
    /// the same rank.
    enum Scope : std::uint8_t { Bank, Group, Stack, OtherStacks, Rank, OtherRanks };
    static constexpr int kind_count = Kind::RefPb + 1;
    static constexpr int max_banks = DramConfig::max_banks_per_pseudo_channel;

    struct Rule {
        const char* name;
        Kind from, to;
        Scope scope;
        Cycle clocks;
    };
    /// A rule that counts from the ACT or REFPB that is `activate_count` of those commands back.
    struct Window {
        unsigned activate_count;
        Rule rule;
    };
    struct RecentActivates {
        std::array<Cycle, 32> cycles{};
        std::uint64_t count = 0;
    };

    static std::vector<Rule> make_rules(const DramConfig& config);

    /// Delays the command `rule.to` of one scope, whose entries in `earliest_cycles_` start at
    /// `scope_cycles`.
    void apply_rule(const Rule& rule, Cycle* scope_cycles, Cycle cycle) {
        Cycle& earliest_cycle = scope_cycles[rule.to];
        if (has_rule_names_ && cycle + rule.clocks > earliest_cycle) [[unlikely]]
            rule_names_[&earliest_cycle - earliest_cycles_.data()] = rule.name;
        earliest_cycle = std::max(earliest_cycle, cycle + rule.clocks);
    }
    Cycle* get_stack_cycles(int stack) { return &earliest_cycles_[stack * kind_count]; }
    Wait get_wait(const Cycle& earliest_cycle) const {
        return {rule_names_[&earliest_cycle - earliest_cycles_.data()], earliest_cycle};
    }
    void delay_other_stacks(Kind kind, int bank, Cycle cycle);
    void delay_refreshed_banks(int first_bank, Cycle cycle);
    void update_activate_windows(int rank, Cycle cycle);

    const int groups_per_stack_, stacks_per_rank_, stack_count_, banks_per_refresh_;
    const Cycle masked_write_delay_;
    bool has_rule_names_ = false;
    std::array<Cycle, max_banks> earliest_masked_write_cycles_{};
    // The rules by scope, indexed by `Rule::from`. A rule of scope `Rank` is in the first two.
    std::array<std::vector<Rule>, kind_count> rules_, other_stack_rules_, other_rank_rules_;
    std::vector<Window> windows_;
    // The earliest cycle of each command, for each stack, then each group, and then each bank.
    std::vector<Cycle> earliest_cycles_;
    std::vector<const char*> rule_names_;  // The rule that set each entry of `earliest_cycles_`.
    // Each bank's entries in `earliest_cycles_`, indexed by Scope.
    std::array<std::array<Cycle*, 3>, max_banks> scopes_{};
    std::array<std::uint8_t, max_banks> stack_indices_{}, rank_indices_{};
    std::vector<RecentActivates> recent_activates_;  // Indexed by rank.
};

}  // namespace trilife
