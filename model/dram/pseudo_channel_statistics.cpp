// The parts of PseudoChannel that explain its behaviour in counters and waveforms. They do not affect timing.
#include "model/dram/pseudo_channel.h"

namespace trilife {

// Returns why the candidate of the closed bank `bank_index` is activated no earlier than `activate_cycle`.
BusState PseudoChannel::classify_row_wait(int bank_index, Cycle activate_cycle) const {
    using enum PagePolicy::Verdict;
    const Bank& bank = banks_[bank_index];
    const bool was_auto_precharged = bank.page_decision == Close || bank.page_decision == GuessClose;
    if (was_auto_precharged && bank.candidate->row == bank.last_row) return BusState::RowReopen;
    const TimingRules::Constraint& constraint = arbitration_entries_[bank_index].constraint;
    const Cycle first_cycle = bank.candidate->enqueue_cycle + 1;
    const Cycle shared_cycle = constraint.get_shared_cycle();
    if (shared_cycle == activate_cycle && shared_cycle > std::max(constraint.bank, first_cycle))
        return BusState::ActivateLimit;
    const bool was_precharging = constraint.bank > std::max(first_cycle, bank.refresh_end_cycle);
    return bank.had_conflict || was_precharging ? BusState::RowConflict : BusState::RowMiss;
}

// Returns the cycle until which a refresh of its bank delays `access`, or 0 if none does.
Cycle PseudoChannel::get_refresh_wait_end_cycle(const DramAccess& access) const {
    if (refresh_due_banks_ & get_bank_mask(get_bank_index(access))) return never;
    const Cycle end_cycle = banks_[get_bank_index(access)].refresh_end_cycle;
    return end_cycle > access.enqueue_cycle ? end_cycle : 0;
}

// Attributes the idle clocks before the data of the candidate of `bank_index`, whose RD or WR issues in
// `command_cycle`. Each cause takes the clocks that it alone would have cost, less those of the earlier
// causes.
void PseudoChannel::count_bus_gap(int bank_index, Cycle command_cycle) {
    const Bank& bank = banks_[bank_index];
    const DramAccess& access = *bank.candidate;
    const Cycle latency = data_latencies_[access.is_write];
    if (command_cycle + latency <= last_data_end_cycle_) return;
    const auto count_until_command = [&](BusState state, Cycle cycle) {
        bus_.count_until(state, cycle + latency);
    };
    count_until_command(BusState::NoRequest, activity_start_cycle_);
    const TimingRules::Constraint& constraint = arbitration_entries_[bank_index].constraint;
    const bool is_turnaround =
        bank.command != last_column_command_ ||
        (access.is_write ? rules_.get_rank_index(bank_index) != rules_.get_rank_index(last_column_bank_)
                         : rules_.get_stack_index(bank_index) != rules_.get_stack_index(last_column_bank_));
    count_until_command(is_turnaround ? BusState::Turnaround : BusState::Spacing,
                        constraint.get_shared_cycle());
    if (access.masked_bursts & 1)
        count_until_command(BusState::Spacing, rules_.get_earliest_masked_write_cycle(bank_index));
    if (refresh_due_banks_ != 0 || last_refresh_end_cycle_ + latency > last_data_end_cycle_) {
        const Cycle end_cycle = std::max(get_refresh_wait_end_cycle(access),
                                         get_refresh_wait_end_cycle(queues_[access.is_write].front()));
        count_until_command(BusState::Refresh, std::min(end_cycle, command_cycle));
    }
    // A row hit can end a gap in which the earlier accesses waited for their rows.
    count_until_command(bank.is_row_unused ? bank.row_wait_cause : last_row_wait_cause_,
                        std::max(constraint.bank, access.enqueue_cycle + 1));
    count_until_command(BusState::Spacing, command_cycle);
}

// Attributes the clocks of `burst_count` bursts whose commands issue `spacing` clocks apart.
void PseudoChannel::count_bus_transfers(bool is_write, Cycle command_cycle, Cycle spacing, int burst_count) {
    (is_write ? statistics_.write_bytes : statistics_.read_bytes) += burst_count * access_bytes_;
    const BusState state = is_write ? BusState::Write : BusState::Read;
    const Cycle data_cycle = command_cycle + data_latencies_[is_write];
    if (!bus_.has_probe()) {  // The counters need only the totals.
        bus_.count_until(state, data_cycle + burst_count * burst_clocks_);
        bus_.count_until(BusState::Spacing, data_cycle + (burst_count - 1) * spacing + burst_clocks_);
        return;
    }
    for (int i = 0; i < burst_count; ++i) {
        bus_.count_until(BusState::Spacing, data_cycle + i * spacing);
        bus_.count_until(state, data_cycle + i * spacing + burst_clocks_);
    }
    if (empty()) bus_.end_activity();
}

// Counts the clocks before `end_cycle` as active. Requires that a bank has been open since the last call.
void PseudoChannel::count_active_clocks(Cycle end_cycle) {
    if (end_cycle <= active_counted_cycle_) return;
    statistics_.active_clocks += end_cycle - active_counted_cycle_;
    active_counted_cycle_ = end_cycle;
}

void PseudoChannel::update_clock_counters(Cycle cycle) {
    if (open_banks_ != 0) count_active_clocks(cycle);
    if (empty()) return bus_.count_idle_until(cycle);
    const bool is_write = queues_[Read].empty() || (direction_ == Write && !queues_[Write].empty());
    const DramAccess& oldest_access = queues_[is_write].front();
    const Cycle latency = data_latencies_[is_write];
    bus_.count_until(BusState::NoRequest, std::min(cycle, activity_start_cycle_ + latency));
    bus_.count_until(BusState::Refresh,
                     std::min(cycle - latency, get_refresh_wait_end_cycle(oldest_access)) + latency);
    bus_.count_until(last_row_wait_cause_, cycle);
}

PseudoChannel::BankStatus PseudoChannel::get_bank_status(int bank_index) const {
    const Bank& bank = banks_[bank_index];
    BankStatus status{.access_count = bank.queues[Read].size() + bank.queues[Write].size()};
    TimingRules::Wait& last_wait = status.waits.back() = {"", never};
    if (status.access_count == 0) return status;
    if (!bank.candidate) {
        const bool is_write = bank.queues[Read].empty();
        status.client = bank.queues[is_write].front().client;
        last_wait.name = is_write ? "reads_first" : "write_drain";
        return status;
    }
    status.client = bank.candidate->client;
    if (refresh_due_banks_ & get_bank_mask(bank_index)) {
        last_wait.name = "refresh_due";
        return status;
    }
    // tRP begins when an auto-precharge does, which is as soon as a PRE would be legal.
    if (bank.command == Kind::Act) status.waits[0] = rules_.get_bank_wait(Kind::Pre, bank_index);
    status.waits[1] = rules_.get_bank_wait(bank.command, bank_index);
    if (bank.command == Kind::Wr && (bank.candidate->masked_bursts & 1))
        status.waits[2] = {"tCCDMW", rules_.get_earliest_masked_write_cycle(bank_index)};
    status.waits[3] = rules_.get_shared_wait(bank.command, bank_index);
    last_wait.name = "arbitration";
    return status;
}

}  // namespace trilife
