#pragma once

#include "model/front_end/copy_tracker.h"
#include "model/front_end/launch_queue.h"
#include "model/front_end/rop_command_broadcaster.h"

namespace trilife {

/// The reason why the front end cannot execute its next method.
enum class FrontEndStall : std::uint8_t {
    None,
    Commands,
    Context,
    Drain,
    Rops,
    Copy,
    Query,
    Transfer,
    Arguments
};

/// Checks whether earlier work has completed before a method executes, and accounts for the stalls.
///
/// Each `try_` function returns true if its condition holds. Otherwise it records the stall reason and
/// returns false, and the front end retries the method in a later step.
class Synchronizer {
public:
    Synchronizer(const LaunchQueue& contexts, const RopCommandBroadcaster& rops, const CopyTracker& copies)
        : contexts_(contexts), rops_(rops), copies_(copies) {}

    bool try_drain_launches() { return contexts_.empty() || stall_on(FrontEndStall::Drain); }
    bool try_drain_draws() { return !contexts_.has_pending_draw() || stall_on(FrontEndStall::Drain); }
    bool try_drain_dispatches() {
        return !contexts_.has_pending_dispatch() || stall_on(FrontEndStall::Drain);
    }
    bool try_drain_transfers() {
        return copies_.get_pending_transfer_count() == 0 || stall_on(FrontEndStall::Transfer);
    }
    bool try_drain_rop_commands() { return rops_.is_idle() || stall_on(FrontEndStall::Rops); }
    bool try_drain_copies() { return copies_.get_pending_count() == 0 || stall_on(FrontEndStall::Copy); }
    bool try_drain_foreground_copies() {
        return !copies_.has_pending_foreground_copy() || stall_on(FrontEndStall::Copy);
    }

    /// Records a stall and returns false. While a ROP command is pending, the stall is attributed to the
    /// ROPs, because no later draw can complete before it.
    bool stall_on(FrontEndStall reason) {
        stall_ = rops_.get_pending_acknowledgement_count() > 0 ? FrontEndStall::Rops : reason;
        return false;
    }
    void stall_on_empty_pushbuffer() { stall_ = FrontEndStall::Commands; }
    void clear_stall() { stall_ = FrontEndStall::None; }
    FrontEndStall get_stall() const { return stall_; }

    /// Adds the unaccounted cycles before `cycle` to the counter of the current stall reason.
    void count_stall_cycles(Cycle cycle) {
        if (cycle <= first_uncounted_cycle_) return;
        const std::array<Counter*, stall_names.size()> counters{nullptr,
                                                                &command_wait_cycles_,
                                                                &context_wait_cycles_,
                                                                &drain_wait_cycles_,
                                                                &rop_wait_cycles_,
                                                                &copy_wait_cycles_,
                                                                &query_wait_cycles_,
                                                                &transfer_wait_cycles_,
                                                                &argument_wait_cycles_};
        if (Counter* counter = counters[static_cast<std::size_t>(stall_)])
            *counter += cycle - first_uncounted_cycle_;
        first_uncounted_cycle_ = cycle;
    }
    void update_probe(Cycle cycle) { stall_probe_.set(cycle, stall_); }

private:
    static constexpr std::array<std::string_view, 9> stall_names{
        "none", "commands", "context", "drain", "rops", "copy", "query", "transfer", "arguments"};

    const LaunchQueue& contexts_;
    const RopCommandBroadcaster& rops_;
    const CopyTracker& copies_;
    FrontEndStall stall_ = FrontEndStall::Commands;
    Cycle first_uncounted_cycle_ = 0;

    Counter command_wait_cycles_{"command_wait_cycles", "cycles",
                                 "Cycles in which the front end had no method to decode"};
    Counter context_wait_cycles_{"context_wait_cycles", "cycles",
                                 "Cycles stalled waiting for a free draw context"};
    Counter drain_wait_cycles_{"drain_wait_cycles", "cycles",
                               "Cycles stalled waiting for earlier draws and dispatches to complete"};
    Counter rop_wait_cycles_{"rop_wait_cycles", "cycles",
                             "Cycles stalled on ROP clears, resolves and flushes"};
    Counter copy_wait_cycles_{"copy_wait_cycles", "cycles", "Cycles stalled on uploads and read-backs"};
    Counter query_wait_cycles_{"query_wait_cycles", "cycles", "Cycles stalled waiting for a query result"};
    Counter transfer_wait_cycles_{"transfer_wait_cycles", "cycles", "Cycles stalled on the copy engine"};
    Counter argument_wait_cycles_{"argument_wait_cycles", "cycles",
                                  "Cycles stalled on reads of indirect arguments and feedback counters"};
    Probe stall_probe_{"waits_for", stall_names};
};

}  // namespace trilife
