// The refresh scheduling of PseudoChannel.
#include "model/dram/pseudo_channel.h"

namespace trilife {

// The standards allow any order within a round, so the controller refreshes banks that it does not need.
PseudoChannel::BankMask PseudoChannel::choose_refresh_set() const {
    const BankMask busy_banks = banks_with_accesses_[Read] | banks_with_accesses_[Write];
    for (const BankMask avoided_banks :
         {busy_banks | open_banks_, busy_banks, banks_with_accesses_[direction_] | committed_banks_,
          committed_banks_}) {
        BankMask set_starts = refresh_set_starts_ & unrefreshed_banks_;
        for (int i = 0; i < refresh_set_size_; ++i) set_starts &= ~(avoided_banks >> i);
        if (set_starts != 0) return get_refresh_set(std::countr_zero(set_starts));
    }
    return get_refresh_set(std::countr_zero(unrefreshed_banks_));
}

[[gnu::noinline]] void PseudoChannel::start_refresh() {
    min_column_cycle_ = std::max(min_column_cycle_, next_refresh_cycle_);
    min_row_cycle_ = std::max(min_row_cycle_, next_refresh_cycle_);
    next_refresh_cycle_ += refresh_step_clocks_;
    const BankMask due_banks = refresh_command_ == Kind::Ref ? unrefreshed_banks_ : choose_refresh_set();
    unrefreshed_banks_ &= ~due_banks;
    refresh_due_banks_ |= due_banks;
    column_search_banks_ = row_search_banks_ = all_banks;
    const BankMask interrupted_banks = committed_banks_ & due_banks;
    committed_banks_ &= ~due_banks;
    previous_direction_banks_ &= ~due_banks;
    for (BankMask banks = interrupted_banks; banks != 0; banks &= banks - 1)
        choose_candidate(std::countr_zero(banks));
    choose_direction(min_row_cycle_);
}

// Replaces `plan_` with the earliest PRE or refresh command of the due banks, unless `plan_` is earlier.
[[gnu::noinline]] void PseudoChannel::plan_refresh() {
    CommandPlan refresh_plan;
    const auto consider_command = [&](Kind kind, int bank, Cycle min_cycle) {
        const Cycle cycle = find_free_command_clock(std::max(min_cycle, min_row_cycle_), precharge_clocks_);
        if (cycle < refresh_plan.cycle) refresh_plan = {cycle, bank, kind};
    };
    for (BankMask banks = refresh_due_banks_ & open_banks_; banks != 0; banks &= banks - 1) {
        const int bank = std::countr_zero(banks);
        consider_command(Kind::Pre, bank, rules_.get_constraint(Kind::Pre, bank).get_earliest_cycle());
    }
    for (BankMask starts = refresh_due_banks_ & refresh_set_starts_; starts != 0; starts &= starts - 1) {
        const int first_bank = std::countr_zero(starts);
        if (open_banks_ & get_refresh_set(first_bank)) continue;
        Cycle ready_cycle = min_refresh_cycle_, shared_cycle = 0;
        for (int bank = first_bank; bank < first_bank + refresh_set_size_; ++bank) {
            const TimingRules::Constraint constraint = rules_.get_constraint(refresh_command_, bank);
            ready_cycle = std::max(ready_cycle, constraint.bank);
            shared_cycle = std::max(shared_cycle, constraint.get_shared_cycle());
        }
        consider_command(refresh_command_, first_bank, std::max(ready_cycle, shared_cycle));
        // Each ACT delays a REFPB by tRRD, so a series of them could starve it.
        if (refresh_command_ == Kind::RefPb && plan_.kind == Kind::Act && plan_.cycle >= ready_cycle)
            plan_ = column_plan_;
    }
    if (refresh_plan.cycle <= plan_.cycle) plan_ = refresh_plan;
}

[[gnu::noinline]] void PseudoChannel::issue_refresh(int first_bank, Cycle cycle) {
    ++statistics_.refreshes;
    statistics_.refreshed_banks += refresh_set_size_;
    const Cycle end_cycle = cycle + refresh_clocks_;
    last_refresh_end_cycle_ = end_cycle;
    refresh_due_banks_ &= ~get_refresh_set(first_bank);
    for (int bank = first_bank; bank < first_bank + refresh_set_size_; ++bank) {
        banks_[bank].refresh_end_cycle = end_cycle;
        if (banks_[bank].candidate) choose_candidate(bank);
    }
    is_refresh_late_ = (refresh_command_ == Kind::Ref ? end_cycle : cycle) > next_refresh_cycle_;
    if ((unrefreshed_banks_ | refresh_due_banks_) != 0) return;
    unrefreshed_banks_ = make_low_bit_mask(bank_count_);
    // A round of REFPB commands must complete before the next begins.
    if (refresh_command_ == Kind::RefPb) min_refresh_cycle_ = end_cycle;
}

// The refreshes of an idle pseudo channel are periodic after one round, or after two if the order of the
// first depends on earlier accesses. Those final rounds are not skipped.
Cycle PseudoChannel::count_skippable_refresh_intervals(Cycle cycle) const {
    const Cycle round_clocks = refresh_step_clocks_ * refresh_steps_per_round_;
    if (cycle - round_clocks <= next_refresh_cycle_ || !empty() || (open_banks_ | refresh_due_banks_) != 0 ||
        is_refresh_late_)
        return 0;
    return (cycle - next_refresh_cycle_) / round_clocks - (refresh_command_ == Kind::Ref ? 1 : 2);
}

void PseudoChannel::skip_refresh_intervals(Cycle interval_count) {
    statistics_.refreshes += interval_count * (bank_count_ / refresh_set_size_);
    statistics_.refreshed_banks += interval_count * bank_count_;
    next_refresh_cycle_ += interval_count * refresh_step_clocks_ * refresh_steps_per_round_;
    is_plan_stale_ = true;
}

}  // namespace trilife
