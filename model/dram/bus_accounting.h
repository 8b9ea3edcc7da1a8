#pragma once

#include <array>
#include <utility>

#include "model/common/provisional_probe.h"
#include "model/dram/dram_statistics.h"

namespace trilife {

/// What a data bus does in one clock: it transfers data, or is idle for one cause.
enum class BusState : std::uint8_t {
    NoRequest,
    Read,
    Write,
    Turnaround,
    Spacing,
    Refresh,
    // The remaining states are waits for a row.
    RowMiss,
    RowConflict,
    RowReopen,
    ActivateLimit
};
/// The values of the waveform signal `idle_cause`, which is blank during a transfer. They differ in their
/// first letters, because a viewer truncates them in short gaps.
inline constexpr std::array<std::string_view, 10> bus_idle_cause_names{
    "no_request", "", "", "turnaround", "spacing", "refresh", "miss", "conflict", "reopen", "activate_limit"};

/// Attributes consecutive intervals of one data bus to states. It is the only source of the `bus_` counters
/// and of the signal `idle_cause`, so they agree. The cause of a gap is known only when the gap ends.
class BusAccounting {
public:
    explicit BusAccounting(DramStatistics& statistics)
        : counters_{&statistics.bus_idle_clocks,       &statistics.bus_read_clocks,
                    &statistics.bus_write_clocks,      &statistics.bus_turnaround_clocks,
                    &statistics.bus_spacing_clocks,    &statistics.bus_refresh_clocks,
                    &statistics.bus_row_miss_clocks,   &statistics.bus_row_conflict_clocks,
                    &statistics.bus_row_reopen_clocks, &statistics.bus_activate_limit_clocks},
          row_wait_clocks_(statistics.bus_row_wait_clocks) {}

    /// Records the states in `probe`.
    void set_probe(ProvisionalProbe* probe) { probe_ = probe; }
    bool has_probe() const { return probe_ != nullptr; }

    /// Attributes the clocks before `end_cycle` that have no state yet to `state`. Call it between
    /// `begin_activity` and `end_activity`.
    [[gnu::always_inline]] void count_until(BusState state, Cycle end_cycle) {
        if (end_cycle <= counted_cycle_) return;
        if (probe_) [[unlikely]]
            trace_state(state, end_cycle);
        add_clocks(state, end_cycle);
    }

    /// Attributes the clocks before `end_cycle` to `NoRequest`. Call it while no access is queued.
    void count_idle_until(Cycle end_cycle) {
        if (end_cycle > counted_cycle_) add_clocks(BusState::NoRequest, end_cycle);
    }

    /// Notes that the empty queues received an access, which can issue a command from `cycle`.
    void begin_activity(Cycle cycle) {
        count_idle_until(cycle);
        if (probe_) probe_->set_provisional(counted_cycle_, BusState::NoRequest);
    }

    /// Notes that the queues are empty.
    void end_activity() {
        if (probe_) probe_->set(counted_cycle_, BusState::NoRequest);
    }

private:
    // Both values are provisional, because `end_cycle` may also lie in the past.
    [[gnu::cold, gnu::noinline]] void trace_state(BusState state, Cycle end_cycle) {
        probe_->set_provisional(counted_cycle_, state);
        probe_->set_provisional(end_cycle, BusState::NoRequest);
    }

    void add_clocks(BusState state, Cycle end_cycle) {
        const Cycle clocks = end_cycle - std::exchange(counted_cycle_, end_cycle);
        *counters_[static_cast<std::size_t>(state)] += clocks;
        if (state >= BusState::RowMiss) row_wait_clocks_ += clocks;
    }

    Cycle counted_cycle_ = 0;
    ProvisionalProbe* probe_ = nullptr;
    const std::array<Counter*, bus_idle_cause_names.size()> counters_;  // Indexed by BusState.
    Counter& row_wait_clocks_;
};

}  // namespace trilife
