#pragma once

#include "model/dram/pseudo_channel.h"

namespace trilife {

/// Schedules queued accesses as DRAM commands. It has no SystemC process: it skips from one command to the
/// next, up to the cycle that the caller passes. The commands do not depend on how often it is called.
///
/// It merges the commands of its pseudo channels in time order. They take turns on the column command bus, in
/// fixed slots, and compete for the row command bus.
class DramChannel : public DramChannelOutputs {
public:
    DramChannel(const DramConfig& config, DramStatistics& statistics);

    /// Returns true if the queue of that direction is full in at least one pseudo channel.
    bool is_queue_full(bool is_write) const {
        return first_.is_queue_full(is_write) || (second_ && second_->is_queue_full(is_write));
    }

    /// Returns true if the queue of `access` has a free entry, and no queued access of the opposite direction
    /// overlaps its bursts.
    bool can_accept(const DramAccess& access) const {
        return (access.bank < banks_per_pseudo_channel_ ? first_ : *second_).can_accept(access);
    }

    /// Queues `access`, which can issue a command from cycle `now + 1`. Requires `can_accept(access)` and a
    /// preceding `advance_to_cycle(now)`.
    void enqueue(const DramAccess& access, Cycle now) {
        (access.bank < banks_per_pseudo_channel_ ? first_ : *second_).enqueue(access, now);
    }

    /// Issues the commands up to and including `cycle`.
    void advance_to_cycle(Cycle cycle) {
        while (get_next_command_cycle() <= cycle) execute_next_plan(cycle);
    }

    /// Returns the cycle of the next command, or in which the next refresh is due, assuming that no more
    /// accesses arrive.
    Cycle get_next_command_cycle() {
        const Cycle cycle = first_.get_next_command_cycle();
        return second_ ? std::min(cycle, second_->get_next_command_cycle()) : cycle;
    }

    /// Returns a lower bound on the cycle of the next RD or WR, assuming that no more accesses arrive. Only
    /// such a command frees a queue entry.
    Cycle get_min_column_command_cycle() {
        const Cycle cycle = first_.get_min_column_command_cycle();
        return second_ ? std::min(cycle, second_->get_min_column_command_cycle()) : cycle;
    }

    /// Returns a lower bound on the cycle in which the data of any queued access ends. Requires `!empty()`.
    Cycle get_min_data_end_cycle() {
        const Cycle cycle = first_.get_min_data_end_cycle();
        return second_ ? std::min(cycle, second_->get_min_data_end_cycle()) : cycle;
    }

    /// If the channel is idle with all banks closed, and at least `min_interval_count` refresh intervals can
    /// be omitted without changing its state at `cycle`, counts their refreshes without issuing or logging
    /// them. Returns the number of intervals skipped.
    Cycle skip_idle_refreshes(Cycle cycle, Cycle min_interval_count);

    bool empty() const { return first_.empty() && (!second_ || second_->empty()); }
    std::size_t get_queue_size(bool is_write) const {
        return first_.get_queue_size(is_write) + (second_ ? second_->get_queue_size(is_write) : 0);
    }
    /// Returns the cycle in which the data of all issued bursts ends.
    Cycle get_last_data_end_cycle() const {
        return std::max(first_.get_last_data_end_cycle(), second_ ? second_->get_last_data_end_cycle() : 0);
    }

    /// Updates the counters of clocks up to `cycle`. Requires a preceding `advance_to_cycle(cycle - 1)`.
    void update_clock_counters(Cycle cycle);

    PseudoChannel& get_pseudo_channel(int index) { return index == 0 ? first_ : *second_; }

private:
    void execute_next_plan(Cycle max_cycle);

    const int banks_per_pseudo_channel_;
    const std::unique_ptr<DramScheduler> scheduler_;
    const std::unique_ptr<PagePolicy> page_policy_;
    const std::unique_ptr<PseudoChannel> second_;  // Null if the channel has no pseudo channels.
    bool has_second_priority_ = false;             // Set if `first_` issued the last row command.
    PseudoChannel first_;
};

}  // namespace trilife
