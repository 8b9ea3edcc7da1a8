#include "model/dram/dram_channel.h"

namespace trilife {

DramChannel::DramChannel(const DramConfig& config, DramStatistics& statistics)
    : banks_per_pseudo_channel_(config.get_banks_per_pseudo_channel()),
      scheduler_(DramScheduler::make(config)),
      page_policy_(PagePolicy::make(config)),
      second_(config.pseudo_channels > 1
                  ? std::make_unique<PseudoChannel>(config, 1, *scheduler_, *page_policy_, statistics, *this)
                  : nullptr),
      first_(config, 0, *scheduler_, *page_policy_, statistics, *this) {}

void DramChannel::execute_next_plan(Cycle max_cycle) {
    if (!is_logging && empty() && skip_idle_refreshes(max_cycle, 1) > 0) return;
    if (!second_) {
        first_.execute_plan();
        return;
    }
    const bool is_second =
        second_->get_next_command_cycle() - (has_second_priority_ ? 1 : 0) < first_.get_next_command_cycle();
    if (const Cycle row_bus_free_cycle = (is_second ? *second_ : first_).execute_plan();
        row_bus_free_cycle > 0) {
        (is_second ? first_ : *second_).delay_row_commands(row_bus_free_cycle);
        has_second_priority_ = !is_second;
    }
}

Cycle DramChannel::skip_idle_refreshes(Cycle cycle, Cycle min_interval_count) {
    Cycle interval_count = first_.count_skippable_refresh_intervals(cycle);
    if (second_) interval_count = std::min(interval_count, second_->count_skippable_refresh_intervals(cycle));
    if (interval_count < min_interval_count) return 0;
    first_.skip_refresh_intervals(interval_count);
    if (second_) second_->skip_refresh_intervals(interval_count);
    return interval_count;
}

void DramChannel::update_clock_counters(Cycle cycle) {
    first_.update_clock_counters(cycle);
    if (second_) second_->update_clock_counters(cycle);
}

}  // namespace trilife
