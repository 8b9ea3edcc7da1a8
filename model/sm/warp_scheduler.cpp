#include "model/sm/warp_scheduler.h"

#include "base/prefetch.h"

namespace trilife {
namespace {

constexpr auto scheduler_state_names = [] {
    std::array<std::string_view, stall_count + 1> names;
    std::ranges::copy(stall_names, names.begin());
    names.back() = "issue";
    return names;
}();

/// A warp's state is a stall cause, or one of these. A ready warp waits for the policy to select it.
constexpr int issue_state = stall_count, ready_state = stall_count + 1;
constexpr auto warp_state_names = [] {
    std::array<std::string_view, ready_state + 1> names;
    std::ranges::copy(scheduler_state_names, names.begin());
    names.back() = "ready";
    return names;
}();

}  // namespace

WarpScheduler::WarpScheduler(const sc_core::sc_module_name& name, const SmConfig& config, int index,
                             WarpRunner& runner, SharedQueues& queues)
    : Module(name),
      index_(index),
      issue_width_(config.dispatch_units),
      launch_latency_(config.launch_latency),
      return_latency_(config.return_latency),
      jump_latency_(config.jump_latency),
      divergence_latency_(config.divergence_latency),
      warps_(config.get_slot_count(index)),
      instruction_buffer_(config.instruction_buffer, config.instruction_cache.line_bytes),
      constant_buffer_(config.constant_buffer, config.constant_cache.line_bytes),
      free_entry_counts_{config.textures_in_flight, config.texture_queue, config.loads_in_flight,
                         config.shared_memory.in_flight},
      has_texture_queue_limit_(config.texture_queue < config.textures_in_flight),
      reports_exits_(config.early_workgroup_release),
      prefetch_line_count_(config.instruction_prefetch),
      core_(Unit::get_enclosing_unit(*this)),
      runner_(runner),
      queues_(queues),
      policy_(make_policy(config)),
      stall_probe_("stall", scheduler_state_names) {
    for (int i = 0; i < std::ssize(warps_); ++i) {
        warps_[i].tag = static_cast<std::uint16_t>(make_completion(Completion::Kind::Result, i).to_tag());
        warp_state_probes_.emplace_back(
            ("warp" + std::to_string(i * config.schedulers + index) + "_state").c_str(), warp_state_names);
    }
    for (int i = 0; i < issue_width_; ++i) dispatchers_[i] = &dispatch_units_.add("dispatch");
}

void WarpScheduler::set_observer(CoreObserver* observer) {
    observer_ = observer;
    for (Warp& warp : warps_) warp.lane_counts = std::make_unique<LaneCounts>();
}

void WarpScheduler::update_tracing_flag() {
    is_traced_ = observer_ || warp_probe_.is_enabled() || pc_probe_.is_enabled() ||
                 shader_probe_.is_enabled() || text_probe_.is_enabled() || lanes_probe_.is_enabled() ||
                 lane_count_probe_.is_enabled() || stall_probe_.is_enabled();
    for (const DispatchUnit& unit : dispatch_units_) is_traced_ |= unit.is_traced();
    is_traced_ |= std::ranges::any_of(warp_state_probes_, &Probe::is_enabled);
    if (is_traced_) cached_run_warps_ = cached_program_warps_ = 0;
}

void WarpScheduler::enqueue_launch(int warp_index) {
    const Cycle cycle =
        launches_.push({core_.now() + launch_latency_, warp_index, std::exchange(stale_buffers_, {})}).cycle;
    next_launch_or_response_cycle_ = std::min(next_launch_or_response_cycle_, cycle);
    schedule_message(cycle);
}

void WarpScheduler::enqueue_completion(const Completion& completion, Ref<GlobalAccess> access) {
    prefetch(&warps_[completion.warp], 2 * host_cache_line_bytes);
    prefetch(&warps_[completion.warp].program);
    enqueue_response({completion, std::move(access)}, core_.now() + return_latency_, ResponsePort::Core);
}

Cycle WarpScheduler::advance() {
    horizon_cycle_ = core_.now() + (pending_request_count_ ? std::min(look_ahead_cycles_, return_latency_)
                                                           : look_ahead_cycles_);
    if (next_due_cycle_ >= horizon_cycle_) return next_due_cycle_;
    std::visit([this](auto& policy) { run_to_horizon(policy); }, policy_);
    core_.busy_until(issue_end_cycle_);
    return next_due_cycle_;
}

template <class Policy>
void WarpScheduler::run_to_horizon(Policy& policy) {
    Cycle now = next_due_cycle_;
    do {
        ready_warps_ |= timing_wheel_.pop_due_warps(now);
        if (now >= next_message_cycle_) {
            complete_shared_accesses(now);
            if (now >= next_launch_or_response_cycle_ && !process_messages(policy, now)) break;
            next_message_cycle_ = std::min(next_launch_or_response_cycle_,
                                           shared_results_.empty() ? never : shared_results_.front().cycle);
        }
        now = schedule_cycle(policy, now);
    } while (now < horizon_cycle_);
    next_due_cycle_ = now;
}

/// A shared load or store has taken effect in the executor, so it cannot be what a paused warp waits for.
[[gnu::always_inline]] inline void WarpScheduler::complete_shared_accesses(Cycle now) {
    while (!shared_results_.empty() && shared_results_.front().cycle <= now) {
        const SharedResult result = shared_results_.pop();
        Warp& warp = warps_[result.warp];
        warp.set_result_wait(result.destination, {now, Stall::SharedMemory});
        release_entry(warp, Pipe::LoadStore);
        release_entry(Entry::SharedMemory);
        if ((suspended_warps_ & make_warp_mask(result.warp)) && !warp.is_paused) wake_warp(result.warp, now);
    }
}

/// Returns false if cycle `now` must be repeated when the core has reached it.
template <class Policy>
bool WarpScheduler::process_messages(Policy& policy, Cycle now) {
    for (; !responses_.empty() && responses_.front().cycle <= now; responses_.pop_front())
        handle_response(responses_.front().packet, now);
    if (resumable_warps_) {
        if (must_wait_for_core(now)) return false;
        for (; resumable_warps_; resumable_warps_ &= resumable_warps_ - 1) {
            const int warp_index = std::countr_zero(resumable_warps_);
            resume_warp(warp_index, now);
            if (warps_[warp_index].state.spin_detector.is_repeating())
                policy.yielded(warp_index, resident_warps_);
        }
    }
    while (!launches_.empty() && launches_.front().cycle <= now) {
        policy.launched(launches_.front().warp, resident_warps_);
        start_warp(launches_.pop(), now);
    }
    next_launch_or_response_cycle_ = std::min(responses_.empty() ? never : responses_.front().cycle,
                                              launches_.empty() ? never : launches_.front().cycle);
    return true;
}

/// Issues from at most one warp in cycle `now`. Returns the next cycle in which an event can occur.
template <class Policy>
[[gnu::always_inline]] inline Cycle WarpScheduler::schedule_cycle(Policy& policy, Cycle now) {
    WarpMask candidates = policy.admit(ready_warps_);
    Cycle next_cycle = next_message_cycle_;
    for (unsigned units = contended_units_; units; units &= units - 1) {
        const int unit = std::countr_zero(units);
        const Cycle free_cycle = units_.get_next_free_cycle(static_cast<Pipe>(unit));
        if (free_cycle <= now) continue;
        candidates &= ~parked_warps_[unit];
        next_cycle = std::min(next_cycle, free_cycle);
    }
    while (candidates) {
        const int warp_index = policy.pick(candidates);
        const Warp& warp = warps_[warp_index];
        prefetch(&warp.scoreboard[8], 2 * host_cache_line_bytes);
        const Cycle free_cycle = units_.get_next_free_cycle(warp.unit);
        if (warp.wait.get_end_cycle() > now) [[unlikely]] {
            put_warp_to_sleep(warp_index, now);
        } else if (free_cycle > now) {
            park_warp(warp_index, now);
            next_cycle = std::min(next_cycle, free_cycle);
        } else {
            return issue_warp(policy, warp_index, now);
        }
        candidates &= ~make_warp_mask(warp_index);
    }
    return std::min(next_cycle, timing_wheel_.get_next_wake_cycle(now));
}

template <class Policy>
[[gnu::always_inline]] inline Cycle WarpScheduler::issue_warp(Policy& policy, int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const WarpMask warp_mask = make_warp_mask(warp_index);
    if (contended_units_) unpark_warp(warp_index, warp.unit);
    policy.issued(warp_index);
    count_stall(&warp, warp.wait.get_cause(), now - first_unaccounted_cycle_);
    for (int dispatcher_index = 0;;) {
        const TimedInstruction& instruction = *warp.next_instruction;
        // The fast paths need no end of a run, no fetch and no trace.
        const bool is_sequential =
            &instruction + 1 != warp.run_end &&
            ((cached_run_warps_ & warp_mask) || (!instruction.precedes_fetch && !is_traced_));
        const bool is_fast_path = is_sequential && instruction.is_simple;
        if (is_fast_path) [[likely]] {
            warp.scoreboard[instruction.destination[0]] =
                dispatch_instruction(dispatcher_index, instruction, now);
            ++warp.next_instruction;
            warp.update_wait();
        } else if (is_sequential && instruction.is_shared_load_or_store) {
            dispatch_instruction(dispatcher_index, instruction, now);
            issue_shared_access(warp, warp_index, now);
            ++warp.next_instruction;
            warp.update_wait();
        } else {
            issue_slow_path(warp_index, dispatcher_index, now);
            if (instruction.hold_cycles) {
                now = hold_issue_port(instruction, now);
                break;
            }
        }
        const Cycle earliest_cycle =
            std::max(warp.wait.get_end_cycle(), units_.get_next_free_cycle(warp.unit));
        if (earliest_cycle <= now && ++dispatcher_index < issue_width_) continue;

        // A greedy policy usually picks this warp again in the next cycle, without a search.
        if (!is_fast_path || earliest_cycle > now + 1 ||
            now + 1 >= std::min(horizon_cycle_, next_message_cycle_))
            break;
        ready_warps_ |= timing_wheel_.pop_due_warps(now + 1);
        if (!policy.try_issue_again(warp_index, ready_warps_)) break;
        ++now;
        dispatcher_index = 0;
    }

    first_unaccounted_cycle_ = issue_end_cycle_ = now + 1;
    if (warp.wait.get_end_cycle() > now + 1) {
        put_warp_to_sleep(warp_index, now);
        if (warp.wait.get_end_cycle() >= Wait::unknown_cycle) policy.suspended(warp_index);
    }
    if (is_traced_) [[unlikely]] {
        record_provisional_stall();
        trace_warp_state(warp_index, now + 1);
    }
    return ready_warps_
               ? now + 1
               : std::max(now + 1, std::min(next_message_cycle_, timing_wheel_.get_next_wake_cycle(now)));
}

[[gnu::always_inline]] inline Wait WarpScheduler::dispatch_instruction(int dispatcher_index,
                                                                       const TimedInstruction& instruction,
                                                                       Cycle now) {
    ++issue_counts_[static_cast<int>(instruction.pipe)];
    return dispatchers_[dispatcher_index]->dispatch_instruction(instruction, units_, now);
}

void WarpScheduler::issue_slow_path(int warp_index, int dispatcher_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const TimedInstruction& instruction = *warp.next_instruction;
    const Wait result_wait = dispatch_instruction(dispatcher_index, instruction, now);
    if (instruction.computes_w) units_.occupy_unit(warp.program->reciprocal, now);
    if (is_traced_) trace_issue(warp_index, dispatcher_index, now);
    if (!instruction.is_complex)
        warp.scoreboard[instruction.destination[0]] = result_wait;
    else if (warp.run->lanes)  // A guard may have disabled every lane of a memory access.
        issue_complex_instruction(warp_index, result_wait, now);
    if (++warp.next_instruction == warp.run_end) {
        end_run(warp_index, result_wait, now);
        if (warp.has_exited || warp.is_paused) return;
    }
    const TimedInstruction& next = *warp.next_instruction;
    if (!(cached_run_warps_ & make_warp_mask(warp_index)) && (next.fetches_line || next.fetches_constant))
        fetch_missing_lines(warp_index, now);
    if (!warp.pending_fetch_count) warp.update_wait();
}

inline Cycle WarpScheduler::hold_issue_port(const TimedInstruction& instruction, Cycle now) {
    stall_cycles_[static_cast<int>(instruction.hold_cause)] += instruction.hold_cycles;
    for (int remaining_cycles = instruction.hold_cycles; remaining_cycles; --remaining_cycles)
        ready_warps_ |= timing_wheel_.pop_due_warps(++now);
    return now;
}

void WarpScheduler::park_warp(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const Pipe unit = warp.unit;
    warp.wait = {now, units_.get_next_free_cycle(unit) == never ? Stall::QueueFull : Stall::PipeBusy};
    parked_warps_[static_cast<int>(unit)] |= make_warp_mask(warp_index);
    contended_units_ |= 1U << static_cast<int>(unit);
    if (is_traced_) [[unlikely]]
        warp_state_probes_[warp_index].set(now, warp.wait.get_cause());
}

void WarpScheduler::unpark_warp(int warp_index, Pipe unit) {
    if (!(parked_warps_[static_cast<int>(unit)] &= ~make_warp_mask(warp_index)))
        contended_units_ &= ~(1U << static_cast<int>(unit));
}

Stall WarpScheduler::get_idle_cause() const {
    return resident_warps_ ? warps_[std::countr_zero(resident_warps_)].wait.get_cause() : Stall::NoWarp;
}

/// Counts the idle cycles before `end_cycle` that do not end with an issue. They are attributed to the first
/// resident warp.
void WarpScheduler::account_idle_cycles(Cycle end_cycle) {
    if (end_cycle <= first_unaccounted_cycle_) return;
    count_stall(resident_warps_ ? &warps_[std::countr_zero(resident_warps_)] : nullptr, get_idle_cause(),
                end_cycle - first_unaccounted_cycle_);
    first_unaccounted_cycle_ = end_cycle;
    if (is_traced_) record_provisional_stall();
}

/// Attributes `cycles` idle cycles, starting at `first_unaccounted_cycle_`, to `cause`. `warp` is null if
/// none is resident.
void WarpScheduler::count_stall(const Warp* warp, Stall cause, Cycle cycles) {
    stall_cycles_[static_cast<int>(cause)] += cycles;
    if (is_traced_ && warp && cycles) [[unlikely]]
        record_stall(*warp, cause, cycles);
}

void WarpScheduler::record_stall(const Warp& warp, Stall cause, Cycle cycles) {
    stall_probe_.set(first_unaccounted_cycle_, cause);
    // These stalls belong to the instruction that the warp issued last.
    const bool is_after_issue = warp.has_exited || cause == Stall::Barrier || cause == Stall::Fence;
    if (observer_) observer_->on_stall(*warp.task, warp.get_pc() - is_after_issue, cause, cycles);
}

/// While warps are resident, the cause of a stall that starts at `first_unaccounted_cycle_` is unknown until
/// `count_stall`.
void WarpScheduler::record_provisional_stall() {
    if (resident_warps_)
        stall_probe_.set_provisional(first_unaccounted_cycle_, get_idle_cause());
    else
        stall_probe_.set(first_unaccounted_cycle_, Stall::NoWarp);
}

/// Shows the cause of the warp's wait from `cycle` on, and that the warp is ready when the wait ends.
void WarpScheduler::trace_warp_state(int warp_index, Cycle cycle) {
    const Wait wait = warps_[warp_index].wait;
    Probe& probe = warp_state_probes_[warp_index];
    probe.set(cycle, wait.get_cause());
    if (wait.get_end_cycle() < Wait::unknown_cycle)
        probe.set(std::max(cycle, wait.get_end_cycle()), ready_state);
}

void WarpScheduler::trace_issue(int warp_index, int dispatcher_index, Cycle now) {
    const Warp& warp = warps_[warp_index];
    const TimedInstruction& instruction = *warp.next_instruction;
    dispatchers_[dispatcher_index]->trace_instruction(instruction,
                                                      warp.program->program->code[warp.get_pc()].opcode, now);
    warp_probe_.set(now, warp.state.location.warp);
    pc_probe_.set(now, warp.get_pc());
    const LoadedProgram& program = *warp.program->program;
    shader_probe_.set(now, program.unique_id);
    if (text_probe_.is_enabled()) {
        text_probe_.set(now, warp.program->get_instruction_text_value(warp.get_pc()));
        text_probe_.set(now + 1, 0);
    }
    lanes_probe_.set(now, warp.run->lanes);
    lane_count_probe_.set(now, std::popcount(warp.run->lanes));
    for (Probe* probe : std::array<Probe*, 2>{&stall_probe_, &warp_state_probes_[warp_index]}) {
        probe->set(now, issue_state);
        if (instruction.hold_cycles) probe->set(now + 1, instruction.hold_cause);
    }
    if (!observer_) return;
    observer_->on_issue(*warp.task, warp.get_pc(), warp.run->lanes, dispatcher_index > 0);
    if (instruction.hold_cycles)
        observer_->on_stall(*warp.task, warp.get_pc(), instruction.hold_cause, instruction.hold_cycles);
}

void WarpScheduler::update_counters(Cycle cycle, IssueCounters& counters) {
    account_idle_cycles(cycle);
    if (first_unaccounted_cycle_ == last_update_cycle_) return;
    std::uint64_t slot_count =
        (first_unaccounted_cycle_ - std::exchange(last_update_cycle_, first_unaccounted_cycle_)) *
        issue_width_;
    for (int i = 0; i < stall_count; ++i) {
        counters.stalled_slots[i] += stall_cycles_[i] * issue_width_;
        slot_count -= std::exchange(stall_cycles_[i], 0) * issue_width_;
    }
    for (int i = 0; i < pipe_count; ++i) {
        counters.per_pipe[i] += issue_counts_[i];
        counters.instructions += issue_counts_[i];
        slot_count -= std::exchange(issue_counts_[i], 0);
    }
    counters.unpaired_slots += slot_count;
}

}  // namespace trilife
