#pragma once

#include "model/common/sockets.h"
#include "model/front_end/command_memory_writer.h"
#include "model/functional/commands/constant_banks.h"
#include "model/functional/packets/dispatch.h"
#include "model/functional/packets/draw.h"

namespace trilife {

/// The front end's draws and dispatches in flight, in API order. Each writes its constants to memory, is sent
/// to its distributor, completes in any order, and retires in order.
class LaunchQueue {
public:
    struct Context {
        Ref<const LaunchContext> launch;
        bool is_dispatch = false;
        Cycle ready_cycle = 0;  ///< The earliest cycle in which the launch can be sent.
        BankMask unsent_banks;  ///< The constant banks that are not fully sent.
        /// The units that have not completed the launch: GPCs for a draw, or the workgroup distributor.
        int pending_unit_count = 0;
        std::size_t sent_bytes = 0;  ///< The number of bytes sent from the lowest bank of `unsent_banks`.
        int outstanding_write_count = 0;
        std::uint64_t samples_passed = 0;

        const Draw& get_draw() const { return static_cast<const Draw&>(*launch); }
        const Dispatch& get_dispatch() const { return static_cast<const Dispatch&>(*launch); }
    };

    LaunchQueue(Unit& unit, Output<DrawRef>& draws, Output<DispatchRef>& dispatches,
                CommandMemoryWriter& writer, int gpc_count)
        : unit_(unit), draws_(draws), dispatches_(dispatches), writer_(writer), gpc_count_(gpc_count) {}

    bool empty() const { return contexts_.empty(); }
    std::size_t size() const { return contexts_.size(); }
    const Context& front() const { return contexts_.front(); }
    /// These return the `sequence_number` of the last launch that was added or retired.
    std::uint64_t get_last_added_launch() const { return last_retired_launch_ + contexts_.size(); }
    std::uint64_t get_last_retired_launch() const { return last_retired_launch_; }

    /// These ignore complete launches whose retirement waits for a launch of the other type.
    bool has_pending_draw() const { return incomplete_draw_count_ > 0 || (!empty() && !front().is_dispatch); }
    bool has_pending_dispatch() const { return incomplete_dispatch_count_ > 0; }

    /// Draws complete in order, so these identify the draws that a ROP command must wait for.
    std::uint64_t get_added_draw_count() const { return added_draw_count_; }
    std::uint64_t get_completed_draw_count() const { return added_draw_count_ - incomplete_draw_count_; }

    void add_draw(const DrawRef& draw, Cycle ready_cycle, const BankMask& unwritten_banks) {
        contexts_.emplace(draw, false, ready_cycle, unwritten_banks, gpc_count_);
        ++added_draw_count_;
        ++incomplete_draw_count_;
    }
    void add_dispatch(const DispatchRef& dispatch, Cycle ready_cycle, const BankMask& unwritten_banks) {
        contexts_.emplace(dispatch, true, ready_cycle, unwritten_banks, 1);
        ++incomplete_dispatch_count_;
    }

    /// Sends as many constant writes as the writer accepts. Their tag is the launch's sequence number.
    void write_constants();
    void complete_constant_write(std::uint64_t sequence_number) {
        --get_context(sequence_number).outstanding_write_count;
    }

    /// Sends the launches whose constants are in memory. A draw waits for earlier clears only in the pre-ROP.
    void send_launches();

    void record_gpc_completion(const DrawRetired& completion);
    void record_dispatch_completion(const Dispatch& dispatch);
    bool can_retire_launch() const { return !empty() && front().pending_unit_count == 0; }
    /// Removes the oldest launch. Requires `can_retire_launch`.
    void retire_launch();

private:
    bool try_send_launch(const Context& context);
    /// Throws SimulationError if the launch is not in flight.
    Context& get_context(std::uint64_t sequence_number);

    Unit& unit_;
    Output<DrawRef>& draws_;
    Output<DispatchRef>& dispatches_;
    CommandMemoryWriter& writer_;
    const int gpc_count_;
    Fifo<Context> contexts_;
    std::uint64_t last_written_launch_ =
        0;  // All constant writes of the launches up to this one have been sent.
    std::uint64_t last_sent_launch_ = 0, last_retired_launch_ = 0, added_draw_count_ = 0;
    int incomplete_draw_count_ = 0, incomplete_dispatch_count_ = 0;

    Counter constant_bytes_{"constant_bytes", "bytes", "Inline constants written to the constant ring"};
    Probe draw_probe_{"draw", 32};
    Probe retired_probe_{"draws_retired", 32};
};

}  // namespace trilife
