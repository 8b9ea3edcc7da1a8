#include "model/front_end/front_end.h"

#include <fmt/format.h>

namespace trilife {
namespace {

/// True for the state blocks whose change costs `state_switch_cycles`.
template <class T>
constexpr bool has_switch_penalty = std::is_same_v<T, DepthStencilState> || std::is_same_v<T, BlendState> ||
                                    std::is_same_v<T, TextureBinding>;

}  // namespace

FrontEnd::FrontEnd(const sc_core::sc_module_name& name, Stepper& stepper, const FrontEndConfig& config,
                   int gpc_count, int rop_count)
    : Unit(name, stepper),
      commands("commands", config.commands),
      copied("copied", config.copied),
      retired("retired", gpc_count, config.retired),
      dispatches_done("dispatches_done", config.dispatches_done),
      transfers_done("transfers_done", config.transfers_done),
      rop_commands("rop_commands", rop_count),
      rop_done("rop_done", rop_count, config.rop_done),
      config_(config),
      decode_rate_(config.decode_rate),
      writer_(memory, config.constant_writes),
      contexts_(*this, draws, dispatches, writer_, gpc_count),
      arguments_(memory, config.argument_reads) {
    get_resources().add_stage(
        "command_decoding",
        {&config.decode_rate, &config.draw_cycles, &config.program_switch_cycles, &config.state_switch_cycles,
         &config.dispatch_cycles},
        [this] { return decode_rate_.get_busy_cycles() + static_cast<double>(penalty_cycles_); });
    get_resources().add_stage("graphics_barrier", {&config.barrier_cycles}, graphics_barrier_);
    get_resources().add_stage("target_switch", {&config.target_switch_cycles, &config.target_resize_cycles},
                              target_switch_);
    get_resources().add_stage("compute_switch", {&config.compute_switch_cycles}, compute_switch_);
    get_resources().add_stage("dispatch_barrier", {&config.dispatch_barrier_cycles}, dispatch_barrier_);
    get_resources().add_buffer("indirect_arguments", {&config.argument_reads}, [this] {
        return synchronizer_.get_stall() == FrontEndStall::Arguments && arguments_.is_full();
    });
    get_resources().add_buffer("draw_contexts", {&config.contexts}, [this] {
        return synchronizer_.get_stall() == FrontEndStall::Context && !draws.is_waiting() &&
               !dispatches.is_waiting();
    });
}

bool FrontEnd::is_idle() const {
    return synchronizer_.get_stall() == FrontEndStall::Commands && contexts_.empty() && rops_.is_idle() &&
           copies_.is_idle();
}

std::string FrontEnd::describe_pending_responses() const {
    if (!contexts_.empty() && !contexts_.can_retire_launch()) {
        const LaunchQueue::Context& oldest = contexts_.front();
        if (oldest.is_dispatch)
            return fmt::format("the workgroup distributor to finish dispatch {}", oldest.launch->ordinal);
        return fmt::format("{} GPCs to finish draw {}", oldest.pending_unit_count, oldest.launch->ordinal);
    }
    if (const int count = rops_.get_pending_acknowledgement_count())
        return fmt::format("{} acknowledgements from the ROPs", count);
    if (const int count = copies_.get_pending_count())
        return fmt::format("{} copies by the host interface", count);
    if (const std::uint64_t count = copies_.get_pending_transfer_count())
        return fmt::format("{} transfers by the copy engine", count);
    return "";
}

void FrontEnd::step() {
    synchronizer_.count_stall_cycles(now());
    receive_responses();
    // A method can queue a report that is due immediately, and sending a report can unblock a method.
    retire_launches_and_reports();
    do decode_methods();
    while (retire_launches_and_reports() || rops_.send_commands(contexts_.get_completed_draw_count()));
    contexts_.write_constants();
    contexts_.send_launches();
    const FrontEndStall stall = synchronizer_.get_stall();
    if (stall != FrontEndStall::None && stall != FrontEndStall::Commands) mark_blocked();
    // Once the pipeline is drained, a frame can end in any cycle, and its counters are read in the next one.
    const bool is_drained =
        contexts_.empty() && !rops_.needs_flush() && rops_.get_queued_command_count() == 0;
    get_context().set_lockstep(is_drained && (copies_.is_idle() || is_ending_frame_));
    synchronizer_.update_probe(now());
    in_flight_probe_.set(now(), contexts_.size());
}

void FrontEnd::receive_responses() {
    for (auto& input : retired)
        while (input.peek()) contexts_.record_gpc_completion(input.pop());
    while (dispatches_done.peek()) contexts_.record_dispatch_completion(*dispatches_done.pop());
    for (; transfers_done.peek(); transfers_done.discard_packet()) copies_.record_transfer_completion();
    rops_.receive_acknowledgements();
    while (copied.peek()) copies_.record_completions(copied.pop().count);
    while (const Transaction response = memory.receive()) {
        if (response->is_read()) {
            arguments_.complete_request(*response);
            continue;
        }
        if (const std::uint64_t tag = get_traffic_extension(*response).tag; tag == QueryEngine::write_tag)
            queries_.complete_report_write();
        else
            contexts_.complete_constant_write(tag);
        writer_.complete_write();
    }
}

bool FrontEnd::retire_launches_and_reports() {
    for (bool made_progress = false;; made_progress = true) {
        const QueryEngine::Dependency* dependency = queries_.get_next_dependency();
        if (dependency && dependency->last_launch == contexts_.get_last_retired_launch()) {
            if (dependency->transfer_count > copies_.get_completed_transfer_count() ||
                !queries_.try_send_report())
                return made_progress;
        } else if (contexts_.can_retire_launch()) {
            const LaunchQueue::Context& context = contexts_.front();
            if (context.is_dispatch) {
                dispatch_retired(context.get_dispatch());
                log_debug("retire dispatch {}", context.launch->ordinal);
            } else {
                draw_retired(context.get_draw(), context.samples_passed);
                log_debug("retire draw {}: {} samples passed", context.launch->ordinal,
                          context.samples_passed);
            }
            interpreter_.get_report_evaluator().add_counts(context.launch->counts);
            contexts_.retire_launch();
        } else {
            return made_progress;
        }
    }
}

void FrontEnd::decode_methods() {
    synchronizer_.clear_stall();
    while (reached(std::max(next_decode_cycle_, decode_rate_.get_next_free_cycle()))) {
        std::optional<Method> method = decoder_.peek();
        for (; !method && commands.peek(); method = decoder_.peek()) {
            const CommandBytes chunk = commands.pop();
            decoder_.append(chunk.get_data());
            next_decode_cycle_ = std::max(next_decode_cycle_, chunk.arrival_cycle);
        }
        if (!method) return synchronizer_.stall_on_empty_pushbuffer();
        // Only the end of a frame lets the decoder continue while it stalls.
        if (is_method_stalled_ && !is_ending_frame_) next_decode_cycle_ = now();
        is_method_stalled_ = !try_execute(*method);
        if (is_method_stalled_) return;
        decoder_.pop(*method);
        ++methods_;
        busy_until(
            decode_rate_.reserve_cycles(get_decode_cycle(), static_cast<std::int64_t>(method->size())));
    }
}

bool FrontEnd::try_execute(const Method& method) {
    return Methods::dispatch(method.header.method, [&]<class T>(std::type_identity<T>) {
        if constexpr (MethodInterpreter::is_action<T>) {
            return try_execute(method.get_payload<T>());
        } else {
            interpreter_.apply_state<T>(method);
            if constexpr (has_switch_penalty<T>) add_busy_cycles(config_.state_switch_cycles);
            return true;
        }
    });
}

bool FrontEnd::try_execute(const DrawCall& call) {
    if (interpreter_.should_skip(call)) {
        interpreter_.record_skipped_launch();
        ++draws_skipped_;
        return true;
    }
    return try_start_draw(call, false);
}

bool FrontEnd::try_execute(const IndirectDraw& indirect) {
    if (interpreter_.should_skip(indirect)) {
        interpreter_.record_skipped_launch();
        ++draws_skipped_;
        return true;
    }
    if (!indirect_progress_) {
        std::uint32_t stored_count = 0;
        if (indirect.count_address) {
            const DrawArguments* value = try_read_arguments({indirect.count_address, sizeof stored_count});
            if (!value) return false;
            stored_count = value->front();
            arguments_.pop();
        }
        indirect_progress_ = {get_indirect_draw_count(indirect, stored_count)};
        interpreter_.record_indirect_draw();
    }
    auto& [draw_count, requested_count, launched_count] = *indirect_progress_;
    for (; launched_count < draw_count; ++launched_count, arguments_.pop()) {
        while (requested_count < draw_count && !arguments_.is_full() &&
               try_request_arguments(get_argument_range(indirect, requested_count)))
            ++requested_count;
        arguments_.send_requests();
        if (arguments_.empty()) return false;
        if (!reached(next_decode_cycle_)) return false;
        const DrawArguments* arguments = arguments_.peek();
        if (!arguments) return synchronizer_.stall_on(FrontEndStall::Arguments);
        if (const std::optional<DrawCall> call = make_draw_call(indirect, launched_count, *arguments)) {
            if (!try_start_draw(*call, true)) return false;
            busy_until(next_decode_cycle_);
            ++indirect_draws_;
        }
    }
    indirect_progress_.reset();
    return true;
}

bool FrontEnd::try_execute(const DispatchCall& call) {
    if (!call.indirect || interpreter_.should_skip(call)) return try_start_dispatch(call);
    const DrawArguments* counts = try_read_arguments({call.indirect, sizeof call.count});
    if (!counts || !try_start_dispatch(make_dispatch_call(call, {(*counts)[0], (*counts)[1], (*counts)[2]})))
        return false;
    arguments_.pop();
    return true;
}

bool FrontEnd::try_execute(const FeedbackControl& control) {
    if (control.is_active) return try_begin_feedback(control);
    if (!try_allocate_report()) return false;
    const std::shared_ptr<const FeedbackState> feedback = interpreter_.end_feedback();
    for (int i = 0; feedback && i < max_feedback_buffers; ++i) {
        if (!control.counters[i]) continue;
        check_memory_range(memory.get_memory_image(), control.counters[i], sizeof(std::uint32_t));
        queries_.add_feedback_counter(control.counters[i], feedback, i, {contexts_.get_last_added_launch()});
    }
    return true;
}

bool FrontEnd::try_execute(const Transfer& transfer) {
    if (!synchronizer_.try_drain_foreground_copies()) return false;
    if (!transfers.ready()) return synchronizer_.stall_on(FrontEndStall::Transfer);
    const auto [address, bytes] = validate_transfer(transfer, memory.get_memory_image().size()).destination;
    interpreter_.invalidate_range({address, bytes});
    transfers.send(transfer);
    copies_.record_transfer();
    return true;
}

bool FrontEnd::try_execute(const RopCommand& command) {
    if (interpreter_.should_skip(command)) return true;
    if (!synchronizer_.try_drain_foreground_copies() || !try_switch_to_graphics()) return false;
    if (rops_.get_queued_command_count() >= config_.contexts)
        return synchronizer_.stall_on(FrontEndStall::Context);
    add_rop_command(command);
    is_graphics_active_ = true;
    idle_end_cycle_ = never;
    return true;
}

bool FrontEnd::try_execute(const Barrier& barrier) {
    // Reports are transfers, and feedback counters are written by draws.
    const bool waits_for_reports =
        barrier.flags & (Barrier::draws | Barrier::flush_rops | Barrier::transfers);
    if (!synchronizer_.try_drain_copies()) return false;
    // The latencies of the waits for draws and for dispatches overlap.
    const bool is_graphics_idle = !(barrier.flags & Barrier::draws) || !is_graphics_active_ ||
                                  try_wait_for_idle(config_.barrier_cycles, graphics_barrier_);
    if (!try_drain(barrier.flags) || !is_graphics_idle) return false;
    if (waits_for_reports && queries_.may_write()) return synchronizer_.stall_on(FrontEndStall::Query);
    interpreter_.record_barrier(barrier);
    ++barriers_;
    log_debug("barrier");
    return true;
}

bool FrontEnd::try_execute(const Copy& copy) {
    if (!try_drain(Barrier::all)) return false;
    if (!queries_.is_drained()) return synchronizer_.stall_on(FrontEndStall::Query);
    if (!requests.ready()) return synchronizer_.stall_on(FrontEndStall::Copy);
    requests.send(copy);
    copies_.record_request(copy);
    interpreter_.record_copy(copy);
    log_debug("{} {} bytes at {:#x}", copy.direction == Copy::Direction::Upload ? "upload" : "read back",
              copy.bytes, copy.gpu);
    return true;
}

bool FrontEnd::try_execute(const Report& report) {
    if (!synchronizer_.try_drain_copies() || !synchronizer_.try_drain_rop_commands()) return false;
    if (!try_allocate_report()) return false;
    queries_.add_report(report, {contexts_.get_last_added_launch(), copies_.get_sent_transfer_count()});
    return true;
}

bool FrontEnd::try_execute(const Condition& condition) {
    interpreter_.set_skipping(false);
    if (!condition.address) return true;
    if (!synchronizer_.try_drain_copies()) return false;
    const DrawArguments* value =
        try_read_arguments({condition.address, condition.get_value_bytes()}, FrontEndStall::Query);
    if (!value) return false;
    interpreter_.set_skipping(condition.should_skip((*value)[0] | std::uint64_t{(*value)[1]} << 32));
    arguments_.pop();
    return true;
}

bool FrontEnd::try_execute(const EndFrame& end_frame) {
    is_ending_frame_ = true;
    if (frame_end_cycle_ == never) {
        if (!synchronizer_.try_drain_copies() || !try_drain(Barrier::all)) return false;
        if (end_frame.present.is_present()) {
            if (!display.ready()) return false;
            display.send(end_frame.present);
        }
        frame_end_cycle_ = now() + 1;
        get_stepper().limit_horizon(frame_end_cycle_);
        frames_probe_.add(frame_end_cycle_, 1);
        const Time time = get_clock().cycles_to_time(frame_end_cycle_);
        get_context().schedule_observation(time, [this, time] {
            if (on_frame_end) on_frame_end(time);
        });
    }
    if (!reached(frame_end_cycle_)) return false;
    is_ending_frame_ = false;
    frame_end_cycle_ = idle_end_cycle_ = never;
    log_debug("end of frame");
    return true;
}

bool FrontEnd::try_allocate_context() {
    if (!synchronizer_.try_drain_foreground_copies()) return false;
    if (std::ssize(contexts_) >= config_.contexts) return synchronizer_.stall_on(FrontEndStall::Context);
    if (interpreter_.has_constant_ring_space()) return true;
    if (!synchronizer_.try_drain_launches()) return false;
    interpreter_.wrap_constant_ring();
    ++ring_wraps_;
    return true;
}

bool FrontEnd::try_start_draw(const DrawCall& call, bool is_indirect) {
    if (!try_switch_to_graphics() || !try_switch_targets() || !try_allocate_context()) return false;
    is_graphics_active_ = true;
    idle_end_cycle_ = never;
    const auto [draw, unwritten_banks, switches_program] =
        interpreter_.build_draw(call, memory.get_memory_image(), is_indirect);
    if (switches_program) add_busy_cycles(config_.program_switch_cycles);
    add_busy_cycles(config_.draw_cycles);
    contexts_.add_draw(draw, next_decode_cycle_, unwritten_banks);
    rops_.record_draw();
    ++draws_started_;
    program_switches_ += switches_program;
    late_depth_draws_ += draw->depth_timing == DepthTiming::Late;
    unshaded_draws_ += !draw->needs_pixel_shading;
    return true;
}

bool FrontEnd::try_start_dispatch(const DispatchCall& call) {
    if (interpreter_.should_skip(call)) {
        interpreter_.record_skipped_launch();
        ++dispatches_skipped_;
        return true;
    }
    if ((is_graphics_active_ && !try_wait_for_idle(config_.compute_switch_cycles, compute_switch_)) ||
        !try_allocate_context())
        return false;
    next_decode_cycle_ = now();  // A dispatch is not prepared while the previous frame drains.
    compute_switches_ += std::exchange(is_graphics_active_, false);
    idle_end_cycle_ = never;
    const auto [dispatch, unwritten_banks, switches_program] =
        interpreter_.build_dispatch(call, memory.get_memory_image());
    if (switches_program) add_busy_cycles(config_.program_switch_cycles);
    add_busy_cycles(config_.dispatch_cycles);
    contexts_.add_dispatch(dispatch, next_decode_cycle_, unwritten_banks);
    has_undrained_dispatch_ = true;
    ++dispatches_started_;
    program_switches_ += switches_program;
    return true;
}

bool FrontEnd::try_begin_feedback(const FeedbackControl& control) {
    for (int& i = loaded_feedback_offset_count_; i < max_feedback_buffers; ++i) {
        feedback_offsets_[i] = 0;
        if (!control.counters[i]) continue;
        const DrawArguments* value = try_read_arguments({control.counters[i], sizeof(std::uint32_t)});
        if (!value) return false;
        feedback_offsets_[i] = value->front();
        arguments_.pop();
    }
    loaded_feedback_offset_count_ = 0;
    interpreter_.begin_feedback(feedback_offsets_, memory.get_memory_image());
    return true;
}

bool FrontEnd::try_allocate_report() {
    return std::cmp_less(queries_.get_queued_report_count(), config_.contexts()) ||
           synchronizer_.stall_on(FrontEndStall::Context);
}

bool FrontEnd::try_request_arguments(const MemoryRange& range) {
    if (!synchronizer_.try_drain_foreground_copies()) return false;
    if (queries_.may_write(range)) return synchronizer_.stall_on(FrontEndStall::Query);
    arguments_.add_read(range);
    return true;
}

const DrawArguments* FrontEnd::try_read_arguments(const MemoryRange& range, FrontEndStall stall) {
    if (arguments_.empty() && !try_request_arguments(range)) return nullptr;
    arguments_.send_requests();
    if (!arguments_.peek()) synchronizer_.stall_on(stall);
    return arguments_.peek();
}

bool FrontEnd::try_drain(std::uint8_t flags) {
    if ((flags & Barrier::draws && !synchronizer_.try_drain_draws()) ||
        (flags & Barrier::flush_rops && !try_flush_rops()) ||
        (flags & Barrier::draws && !synchronizer_.try_drain_rop_commands()) ||
        (flags & Barrier::transfers && !synchronizer_.try_drain_transfers()))
        return false;
    if (!(flags & Barrier::dispatches)) return true;
    if (!synchronizer_.try_drain_dispatches()) return false;
    if (std::exchange(has_undrained_dispatch_, false))
        dispatch_barrier_.reserve_cycles(now(), config_.dispatch_barrier_cycles);
    return reached(dispatch_barrier_.get_next_free_cycle()) || synchronizer_.stall_on(FrontEndStall::Drain);
}

bool FrontEnd::try_wait_for_idle(Cycle latency, Throughput& stage) {
    if (latency == 0) return true;
    if (!try_flush_rops()) return false;
    if (idle_end_cycle_ == never) idle_start_cycle_ = idle_end_cycle_ = now();
    if (const Cycle end_cycle = idle_start_cycle_ + latency; end_cycle > idle_end_cycle_)
        stage.reserve_cycles(now(), end_cycle - std::exchange(idle_end_cycle_, end_cycle));
    return reached(idle_end_cycle_) || synchronizer_.stall_on(FrontEndStall::Drain);
}

bool FrontEnd::try_switch_to_graphics() {
    return config_.compute_switch_cycles == 0 || try_drain(Barrier::dispatches);
}

bool FrontEnd::try_switch_targets() {
    const Targets& targets = interpreter_.get_targets();
    if (last_targets_ == targets) return true;
    if (last_targets_) {
        const bool is_resized =
            last_targets_->width != targets.width || last_targets_->height != targets.height;
        if (!try_wait_for_idle(
                config_.target_switch_cycles + (is_resized ? config_.target_resize_cycles() : 0),
                target_switch_))
            return false;
        ++target_switches_;
    }
    last_targets_ = targets;
    return true;
}

void FrontEnd::add_rop_command(const RopCommand& command) {
    rops_.add_command(command, contexts_.get_added_draw_count());
    interpreter_.record_rop_command(command);
}

bool FrontEnd::try_flush_rops() {
    if (!synchronizer_.try_drain_draws()) return false;
    if (rops_.needs_flush()) {
        add_rop_command({.kind = RopCommand::Kind::Flush});
        ++rop_flushes_;
    }
    return synchronizer_.try_drain_rop_commands();
}

}  // namespace trilife
