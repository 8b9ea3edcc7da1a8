#include "model/dram/timing_rules.h"

namespace trilife {

std::vector<TimingRules::Rule> TimingRules::make_rules(const DramConfig& config) {
    using enum DramCommand::Kind;
    const DramTimingConfig& timing = config.timing;
    const auto to_clocks = [clock = config.get_clock()](const DelayParameter& delay) {
        return delay.to_clocks(clock);
    };
    const Cycle burst_clocks = config.get_burst_clocks(),
                read_end_clocks = to_clocks(timing.cl) + burst_clocks,
                write_end_clocks = to_clocks(timing.cwl) + burst_clocks;
    const Cycle other_group_clocks = std::max(burst_clocks, to_clocks(timing.ccd_s));
    const Cycle read_to_write_clocks =
        std::max(burst_clocks, read_end_clocks + to_clocks(timing.rtrs) - to_clocks(timing.cwl));

    std::vector<Rule> rules{
        {"tRCD", Act, Rd, Bank, to_clocks(timing.rcd_read)},
        {"tRCD", Act, Wr, Bank, to_clocks(timing.rcd_write)},
        {"tRAS", Act, Pre, Bank, to_clocks(timing.ras)},
        {"tRRD_L", Act, Act, Group, to_clocks(timing.rrd_l)},
        {"tRRD_S", Act, Act, Rank, to_clocks(timing.rrd_s)},
        {"tCCD_L", Rd, Rd, Group, to_clocks(timing.ccd_l)},
        {"tCCD_S", Rd, Rd, Stack, other_group_clocks},
        {"tCCDR", Rd, Rd, OtherStacks, std::max(other_group_clocks, to_clocks(timing.ccd_r))},
        {"tRTRS", Rd, Rd, OtherRanks, burst_clocks + to_clocks(timing.rtrs)},
        {"tRTW", Rd, Wr, Rank, read_to_write_clocks},
        {"tRTW", Rd, Wr, OtherRanks, read_to_write_clocks},
        {"tRTP", Rd, Pre, Bank, to_clocks(timing.rtp)},
        {"tCCD_L", Wr, Wr, Group, std::max(to_clocks(timing.ccd_l), to_clocks(timing.ccd_l_wr))},
        {"tCCD_S", Wr, Wr, Rank, other_group_clocks},
        {"tRTRS", Wr, Wr, OtherRanks, burst_clocks + to_clocks(timing.rtrs)},
        {"tWTR_L", Wr, Rd, Group, write_end_clocks + to_clocks(timing.wtr_l)},
        {"tWTR_S", Wr, Rd, Rank, write_end_clocks + to_clocks(timing.wtr_s)},
        {"tRTRS", Wr, Rd, OtherRanks,
         std::max(burst_clocks, write_end_clocks + to_clocks(timing.rtrs) - to_clocks(timing.cl))},
        {"tWR", Wr, Pre, Bank, write_end_clocks + to_clocks(timing.wr)},
        {"tRP", Pre, Act, Bank, to_clocks(timing.rp)},  // tRAS + tRP gives tRC.
        {"tPPD", Pre, Pre, Rank, to_clocks(timing.ppd)},
    };
    const std::vector<Rule> all_bank_refresh_rules{
        {"tRP", Pre, Ref, Rank, to_clocks(timing.rp)},
        {"tRFC", Ref, Act, Rank, to_clocks(timing.rfc)},
        {"tRFC", Ref, Ref, Rank, to_clocks(timing.rfc)},
    };
    const std::vector<Rule> per_bank_refresh_rules{
        {"tRRD_L", Act, RefPb, Group, to_clocks(timing.rrd_l)},
        {"tRRD_S", Act, RefPb, Rank, to_clocks(timing.rrd_s)},
        {"tRP", Pre, RefPb, Bank, to_clocks(timing.rp)},
        {"tRFCpb", RefPb, Act, Bank, to_clocks(timing.rfc_pb)},
        {"tRFCpb", RefPb, RefPb, Bank, to_clocks(timing.rfc_pb)},
        {"tRREFD", RefPb, Act, Rank, to_clocks(timing.rrefd)},
        {"tpbR2pbR", RefPb, RefPb, Rank, to_clocks(timing.pbr2pbr)},
    };
    const auto& refresh_rules =
        config.refresh() == DramRefreshMode::PerBank ? per_bank_refresh_rules : all_bank_refresh_rules;
    rules.insert(rules.end(), refresh_rules.begin(), refresh_rules.end());
    return rules;
}

TimingRules::TimingRules(const DramConfig& config)
    : groups_per_stack_(config.bank_groups),
      stacks_per_rank_(config.stack_ids),
      stack_count_(config.ranks * stacks_per_rank_),
      banks_per_refresh_(config.banks_per_refresh),
      masked_write_delay_(config.timing.ccd_mw.to_clocks(config.get_clock())),
      recent_activates_(config.ranks) {
    for (Rule rule : make_rules(config)) {
        rule.clocks = std::max<Cycle>(rule.clocks, 1);
        if (rule.scope == OtherRanks) other_rank_rules_[rule.from].push_back(rule);
        if (rule.scope == OtherStacks || rule.scope == Rank) other_stack_rules_[rule.from].push_back(rule);
        if (rule.scope == Rank) rule.scope = Stack;
        if (rule.scope <= Stack) rules_[rule.from].push_back(rule);
    }
    const auto add_window = [&](const char* name, unsigned activate_count, const DelayParameter& delay) {
        const Cycle clocks = delay.to_clocks(config.get_clock());
        if (clocks == 0) return;
        windows_.push_back({activate_count, {name, Kind::Act, Kind::Act, Rank, clocks}});
        if (config.refresh() == DramRefreshMode::PerBank)
            windows_.push_back({activate_count, {name, Kind::Act, Kind::RefPb, Rank, clocks}});
    };
    add_window("tFAW", 4, config.timing.faw);
    add_window("t32AW", 32, config.timing.aw32);

    const int bank_count = config.get_banks_per_pseudo_channel(),
              group_count = stack_count_ * groups_per_stack_;
    earliest_cycles_.resize((stack_count_ + group_count + bank_count) * kind_count);
    for (int bank = 0; bank < bank_count; ++bank) {
        stack_indices_[bank] = static_cast<std::uint8_t>(bank / (bank_count / stack_count_));
        rank_indices_[bank] = static_cast<std::uint8_t>(bank / config.get_banks_per_rank());
        scopes_[bank] = {&earliest_cycles_[(stack_count_ + group_count + bank) * kind_count],
                         &earliest_cycles_[(stack_count_ + get_group_index(bank)) * kind_count],
                         get_stack_cycles(get_stack_index(bank))};
    }
}

void TimingRules::enable_rule_names() {
    has_rule_names_ = true;
    rule_names_.resize(earliest_cycles_.size(), "");
}

Cycle TimingRules::record_auto_precharge(int bank) {
    const Cycle cycle = scopes_[bank][Bank][Kind::Pre];
    for (const Rule& rule : rules_[Kind::Pre])  // Skip tPPD, which applies only to explicit PRE commands.
        if (rule.to != Kind::Pre) apply_rule(rule, scopes_[bank][rule.scope], cycle);
    if (stacks_per_rank_ == 1) return cycle;
    for (const Rule& rule : other_stack_rules_[Kind::Pre])
        for (int i = 0; i < stacks_per_rank_ && rule.to != Kind::Pre; ++i)
            apply_rule(rule, get_stack_cycles(get_rank_index(bank) * stacks_per_rank_ + i), cycle);
    return cycle;
}

void TimingRules::delay_other_stacks(Kind kind, int bank, Cycle cycle) {
    const int first_stack = get_rank_index(bank) * stacks_per_rank_;
    for (int stack = 0; stack < stack_count_; ++stack) {
        if (stack == get_stack_index(bank)) continue;
        const bool is_same_rank = stack >= first_stack && stack < first_stack + stacks_per_rank_;
        for (const Rule& rule : (is_same_rank ? other_stack_rules_ : other_rank_rules_)[kind])
            apply_rule(rule, get_stack_cycles(stack), cycle);
    }
}

// Applies a REFPB's rules of scope `Bank` to its banks after the first.
void TimingRules::delay_refreshed_banks(int first_bank, Cycle cycle) {
    for (int bank = first_bank + 1; bank < first_bank + banks_per_refresh_; ++bank)
        for (const Rule& rule : rules_[Kind::RefPb])
            if (rule.scope == Bank) apply_rule(rule, scopes_[bank][Bank], cycle);
}

void TimingRules::update_activate_windows(int rank, Cycle cycle) {
    auto& [cycles, count] = recent_activates_[rank];
    cycles[count++ % cycles.size()] = cycle;
    for (const auto& [activate_count, rule] : windows_) {
        if (count < activate_count) continue;
        const Cycle start_cycle = cycles[(count - activate_count) % cycles.size()];
        if (start_cycle + rule.clocks <= cycle) continue;
        for (int i = 0; i < stacks_per_rank_; ++i)
            apply_rule(rule, get_stack_cycles(rank * stacks_per_rank_ + i), start_cycle);
    }
}

}  // namespace trilife
