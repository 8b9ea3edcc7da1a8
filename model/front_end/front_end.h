#pragma once

#include "model/front_end/argument_reader.h"
#include "model/front_end/front_end_config.h"
#include "model/front_end/query_engine.h"
#include "model/front_end/synchronizer.h"
#include "model/functional/commands/method_interpreter.h"
#include "model/functional/transfer/transfer.h"
#include "model/host_interface/command_bytes.h"

namespace trilife {

/// Decodes and executes the pushbuffer in order. Each draw or dispatch gets a context with a snapshot of the
/// state, so many can be in flight. A method that must not overtake earlier work stalls until that work
/// completes.
class FrontEnd : public Unit {
public:
    // These three sockets bind to the host interface's sockets of the same names.
    Input<CommandBytes> commands;
    Output<HostRequest> requests{"requests"};
    Input<CopiesDone> copied;

    Output<DrawRef> draws{"draws"};
    ModuleArray<Input<DrawRetired>> retired;
    Output<DispatchRef> dispatches{"dispatches"};
    Input<DispatchRef> dispatches_done;
    Output<Transfer> transfers{"transfers"};
    Input<TransferDone> transfers_done;
    ModuleArray<Output<RopCommand>> rop_commands;
    ModuleArray<Input<RopDone>> rop_done;
    Output<Surface> display{"display"};
    MemoryOutput memory{"memory"};

    /// This is called when all writes of a frame have reached the L2. All counters are current at that time.
    std::function<void(Time)> on_frame_end;

    /// Reports each retired draw and its count of passed samples.
    Tap<const Draw&, std::uint64_t> draw_retired;
    /// Reports each retired dispatch, in API order with the draws.
    Tap<const Dispatch&> dispatch_retired;

    FrontEnd(const sc_core::sc_module_name& name, Stepper& stepper, const FrontEndConfig& config,
             int gpc_count, int rop_count);

    /// Returns true if there is no method to decode, and no launch, ROP command, copy or transfer is in
    /// flight.
    bool is_idle() const;
    std::string describe_pending_responses() const override;
    MethodInterpreter& get_interpreter() { return interpreter_; }
    /// Returns the ordinal of the last draw or dispatch that was started or skipped.
    std::uint64_t get_last_ordinal() const { return interpreter_.get_last_ordinal(); }

private:
    /// The progress of the IndirectDraw that is being executed.
    struct IndirectProgress {
        std::uint32_t draw_count = 0, requested_count = 0, launched_count = 0;
    };

    void step() override;
    void update_lazy_counters(Cycle cycle) override { synchronizer_.count_stall_cycles(cycle); }
    void receive_responses();
    /// Retires launches and sends reports in API order. Returns true if it made progress.
    bool retire_launches_and_reports();
    void decode_methods();

    // These return true if the method has executed. Otherwise it is retried in the next step.
    bool try_execute(const Method& method);
    bool try_execute(const DrawCall& call);
    bool try_execute(const IndirectDraw& indirect);
    bool try_execute(const DispatchCall& call);
    bool try_execute(const FeedbackControl& control);
    bool try_execute(const Transfer& transfer);
    bool try_execute(const RopCommand& command);
    bool try_execute(const Barrier& barrier);
    bool try_execute(const Copy& copy);
    bool try_execute(const Report& report);
    bool try_execute(const Condition& condition);
    bool try_execute(const EndFrame& end_frame);

    /// Returns true if a context and constant ring space are available for a launch.
    bool try_allocate_context();
    bool try_start_draw(const DrawCall& call, bool is_indirect);
    bool try_start_dispatch(const DispatchCall& call);
    bool try_begin_feedback(const FeedbackControl& control);
    /// Returns true if the query engine can queue a write.
    bool try_allocate_report();
    /// Queues a read once the earlier reports to `range` are in memory. Returns false until then.
    bool try_request_arguments(const MemoryRange& range);
    /// Returns the value of `range` once it has arrived, and stalls on `stall` until then. The caller removes
    /// it from `arguments_`.
    const DrawArguments* try_read_arguments(const MemoryRange& range,
                                            FrontEndStall stall = FrontEndStall::Arguments);
    /// Waits for the work that `flags` selects; see Barrier.
    bool try_drain(std::uint8_t flags);
    /// Drains the draws and flushes the ROPs, and then waits for `latency` cycles. Consecutive waits without
    /// work between them overlap.
    bool try_wait_for_idle(Cycle latency, Throughput& stage);
    /// Waits for earlier dispatches if graphics and compute cannot overlap.
    bool try_switch_to_graphics();
    /// Waits for idle if the render targets differ from those of the previous draw.
    bool try_switch_targets();
    void add_rop_command(const RopCommand& command);
    /// Drains the draws and sends a flush if necessary. Returns true once all ROP writes have reached the L2.
    bool try_flush_rops();
    /// Returns the cycle in which the decoder reaches the current method. After the end of a frame it can be
    /// in the past.
    Cycle get_decode_cycle() const {
        return std::max(
            {next_decode_cycle_, decode_rate_.get_next_free_cycle(), now() - config_.decode_ahead_cycles});
    }
    void add_busy_cycles(Cycle cycles) {
        next_decode_cycle_ = get_decode_cycle() + cycles;
        penalty_cycles_ += cycles;
    }

    const FrontEndConfig& config_;
    MethodDecoder decoder_;
    Throughput decode_rate_;
    Cycle next_decode_cycle_ = 0, penalty_cycles_ = 0;
    bool is_method_stalled_ = false;
    // The current sequence of waits for idle: the cycle up to which it is counted, or `never`, and its start.
    Cycle idle_end_cycle_ = never, idle_start_cycle_ = 0;
    Throughput graphics_barrier_{1}, target_switch_{1},
        compute_switch_{1};  // An item is one cycle of a wait.
    std::optional<Targets> last_targets_;
    bool is_graphics_active_ = false;  // True if a draw, clear or resolve follows the last dispatch.
    Cycle frame_end_cycle_ = never;
    std::optional<IndirectProgress> indirect_progress_;
    std::array<std::uint32_t, max_feedback_buffers> feedback_offsets_{};
    int loaded_feedback_offset_count_ = 0;
    Throughput dispatch_barrier_{1};       // An item is one cycle of a barrier.
    bool has_undrained_dispatch_ = false;  // True if no barrier has waited for the last dispatch.
    bool is_ending_frame_ = false;         // True while the method being executed is an EndFrame.

    // The components below also declare counters and probes. The statistics list them in declaration order.
    Counter methods_{"methods", "methods", "Methods decoded from the pushbuffer"};
    Counter draws_started_{"draws_started", "draws", "Draws that were allocated a context"};
    Counter draws_skipped_{"draws_skipped", "draws", "Draws skipped by conditional rendering"};
    Counter indirect_draws_{"indirect_draws", "draws", "Started draws whose arguments were read from memory"};
    Counter dispatches_started_{"dispatches_started", "dispatches",
                                "Dispatches that were allocated a context"};
    Counter dispatches_skipped_{"dispatches_skipped", "dispatches",
                                "Dispatches skipped by conditional rendering, or without workgroups"};
    Counter late_depth_draws_{"late_depth_draws", "draws", "Draws that use late Z"};
    Counter unshaded_draws_{"unshaded_draws", "draws", "Draws that do not run the pixel shader"};
    Counter program_switches_{"program_switches", "draws",
                              "Draws and dispatches whose shaders differ from the previous one's"};

    Counter target_switches_{"target_switches", "draws",
                             "Draws whose render targets differ from the previous draw's"};
    Counter compute_switches_{"compute_switches", "dispatches",
                              "Dispatches that follow a draw, clear or resolve"};

    MethodInterpreter interpreter_{get_context().get_shared<Pool<Draw>>()};
    CommandMemoryWriter writer_;
    LaunchQueue contexts_;
    QueryEngine queries_{*this, requests, writer_, interpreter_.get_report_evaluator()};
    ArgumentReader arguments_;
    RopCommandBroadcaster rops_{rop_commands, rop_done};
    CopyTracker copies_;

    Counter ring_wraps_{"constant_ring_wraps", "drains", "Pipeline drains caused by a full constant ring"};
    Counter barriers_{"barriers", "barriers", "Barriers from the application or the driver"};
    Counter rop_flushes_{"rop_flushes", "flushes", "Flushes of the ROP pixel caches"};
    Probe frames_probe_{"frames_done", 32};
    Probe in_flight_probe_{"draws_in_flight", 13};

    Synchronizer synchronizer_{contexts_, rops_, copies_};
};

}  // namespace trilife
