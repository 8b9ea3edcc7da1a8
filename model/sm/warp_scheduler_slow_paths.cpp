#include "base/prefetch.h"
#include "model/sm/warp_scheduler.h"

namespace trilife {
namespace {

/// Calls `visit(access, is_last)` for each access of the instruction being issued, and advances
/// `warp.next_access` past them.
template <class Visitor>
void consume_accesses(Warp& warp, Visitor&& visit) {
    for (LaneMask remaining_lanes = warp.run->lanes; remaining_lanes; ++warp.next_access) {
        remaining_lanes &= ~warp.next_access->lanes;
        visit(*warp.next_access, remaining_lanes == 0);
    }
}

std::optional<Address> find_missing_constant(const LaunchContext& draw, const Instruction& instruction,
                                             const L0Cache& buffer) {
    const ConstantBank& bank = draw.constants[instruction.bank];
    const Address address = bank.address + instruction.word;
    if (buffer.contains(address) || instruction.word >= bank.bytes.size()) return {};
    return address;
}

}  // namespace

void WarpScheduler::start_warp(const Launch& launch, Cycle now) {
    account_idle_cycles(now);
    if (launch.stale.instructions || launch.stale.constants) {
        if (launch.stale.instructions) instruction_buffer_.invalidate();
        if (launch.stale.constants) constant_buffer_.invalidate();
        reset_cached_state();
        program_cached_results_ = {};
    }
    Warp& warp = warps_[launch.warp];
    resident_warps_ |= make_warp_mask(launch.warp);
    warp.has_exited = false;
    warp.output_done_cycle = 0;
    warp.wait = warp.control_wait = {now, Stall::Dependency};
    if (warp.record.runs.empty()) [[unlikely]]
        return finish_warp(launch.warp, now);
    const WarpMask warp_mask = make_warp_mask(launch.warp);
    cached_program_warps_ &= ~warp_mask;
    if (!is_traced_ && is_program_cached(warp)) {
        cached_program_warps_ |= warp_mask;
        cached_run_warps_ |= warp_mask;
    }
    enter_run(launch.warp);
    warp.unit = warp.next_instruction->unit;
    if (!(cached_run_warps_ & warp_mask)) fetch_missing_lines(launch.warp, now);
    (warp.pending_fetch_count ? suspended_warps_ : ready_warps_) |= warp_mask;
    if (!is_traced_) return;
    record_provisional_stall();
    trace_warp_state(launch.warp, now);
}

void WarpScheduler::issue_complex_instruction(int warp_index, Wait result_wait, Cycle now) {
    Warp& warp = warps_[warp_index];
    const TimedInstruction& instruction = *warp.next_instruction;
    if (instruction.shared_unit == TimedInstruction::SharedUnit::None) {
        warp.set_result_wait(instruction.destination, result_wait);
        if (instruction.pipe == Pipe::Attribute) warp.output_done_cycle = result_wait.get_end_cycle();
        return;
    }
    if (instruction.shared_unit == TimedInstruction::SharedUnit::SharedMemory) {
        if (instruction.opcode == Opcode::AtomicShared)
            queues_.shared_memory[index_].atomics.push(
                std::move(warp.memory_accesses[warp.next_memory_access_index++].packet));
        return issue_shared_access(warp, warp_index, now);
    }
    warp.set_result_wait(instruction.destination, {Wait::unknown_cycle, result_wait.get_cause()});
    acquire_entry(warp, instruction.unit, now);
    if (instruction.shared_unit == TimedInstruction::SharedUnit::GlobalMemory)
        issue_global_access(warp_index, result_wait.get_end_cycle(), now);
    else
        send_to_shared_unit(warp_index, result_wait.get_end_cycle());
}

void WarpScheduler::send_to_shared_unit(int warp_index, Cycle cycle) {
    Warp& warp = warps_[warp_index];
    const Completion completion = make_completion(Completion::Kind::Result, warp_index, warp.get_pc());
    core_.schedule_wake_up(cycle);
    if (warp.next_instruction->shared_unit == TimedInstruction::SharedUnit::Texture) {
        Ref<TextureRequest>& request = warp.texture_requests[warp.next_texture_index++];
        request->tag = completion.to_tag();
        if (has_texture_queue_limit_) {
            acquire_entry(Entry::TextureQueue);
            track_request(cycle);
        }
        return queues_.textures.add(cycle, index_, std::move(request));
    }

    const LaunchContext& draw = *warp.draw;
    const Instruction& instruction = warp.program->program->code[warp.get_pc()];
    if (warp.next_instruction->shared_unit == TimedInstruction::SharedUnit::ConstantCache) {
        unsigned bytes = 4;
        for (unsigned i = 1; i < 4; ++i)
            if (instruction.destination[i] != no_register) bytes = 4 * (i + 1);
        return consume_accesses(warp, [&](const WarpRecord::Access& access, bool is_last) {
            const bool is_in_range = access.address != WarpRecord::Access::out_of_range;
            queues_.constants.add(cycle, index_,
                                  {draw.constants[instruction.bank].address + access.address,
                                   is_in_range ? bytes : 0, is_last ? completion : Completion{}});
        });
    }

    const WarpLocation& location = warp.state.location;
    const ScratchMemory& scratch = draw.scratch;
    const Address first_row =
        (Address{location.sm} * location.warps_per_sm + location.warp) * scratch.local_words;
    consume_accesses(warp, [&](const WarpRecord::Access& access, bool is_last) {
        const int first_lane = std::countr_zero(access.lanes);
        const int lane_count = access.address == WarpRecord::Access::out_of_range
                                   ? 0
                                   : static_cast<int>(std::bit_width(access.lanes)) - first_lane;
        queues_.local.add(
            cycle, index_,
            {scratch.local_memory + (first_row + access.address) * sizeof(Lanes) + 4 * Address(first_lane),
             static_cast<std::uint16_t>(4 * lane_count), instruction.opcode == Opcode::StoreLocal, is_last,
             completion.to_tag()});
    });
}

void WarpScheduler::end_run(int warp_index, Wait result_wait, Cycle now) {
    Warp& warp = warps_[warp_index];
    const TimedInstruction* fall_through = warp.next_instruction;
    const LaneMask lanes = warp.run->lanes, taken_lanes = warp.run->taken_lanes;
    if (++warp.run == warp.record.runs.data() + warp.record.runs.size()) {
        if (warp.state.is_done()) {
            warp.has_exited = true;
            if (reports_exits_ && warp.stage == Stage::Compute) {
                queues_.exited_warps.add(now + 1, index_, warp.workgroup);
                core_.schedule_wake_up(now + 1);
            }
            if (warp.in_flight_count == 0) return finish_warp(warp_index, now);
            warp.wait = {Wait::unknown_cycle, Stall::Memory};
            return;
        }
        if (warp.state.pause == WarpState::Pause::Instruction && !warp.program->has_shared_memory &&
            !warp.program->get_executor().is_blocked(warp.state))
            runner_.resume_warp(warp);
        else
            pause_warp(warp_index, now);
    }
    if (!warp.is_paused) enter_run(warp_index);
    // A run also ends at a reconvergence point or at the end of a segment. Neither adds latency.
    if (fall_through[-1].pipe != Pipe::Control) return;
    const bool changes_lanes =
        (taken_lanes && taken_lanes != lanes) || (!warp.is_paused && (warp.run->lanes & ~lanes));
    warp.control_wait = result_wait.add_cycles((warp.next_instruction == fall_through ? 0 : jump_latency_) +
                                               (changes_lanes ? divergence_latency_ : 0));
}

void WarpScheduler::finish_warp(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const Cycle cycle = std::max(now + 1, warp.output_done_cycle);
    resident_warps_ &= ~make_warp_mask(warp_index);
    warp.wait = {Wait::unknown_cycle, Stall::NoWarp};
    prefetch(warp.task.get(), sizeof(WarpTask));
    prefetch(&warp.state);
    queues_.finished_warps[static_cast<int>(warp.stage)].add(cycle, index_, warp_index);
    core_.schedule_wake_up(cycle);
}

void WarpScheduler::fetch_missing_lines(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const LoadedProgram& program = *warp.program->program;
    if (warp.next_instruction->fetches_constant) {
        if (const auto address =
                find_missing_constant(*warp.draw, program.code[warp.get_pc()], constant_buffer_)) {
            request_line(queues_.constants, constant_buffer_,
                         make_completion(Completion::Kind::ConstantLine, warp_index, 0, *address), now);
            ++warp.pending_fetch_count;
            warp.wait = {Wait::unknown_cycle, Stall::Constant};
        }
    }
    const Address address = program.address + Program::get_instruction_offset(warp.get_pc());
    if (!warp.next_instruction->fetches_line || instruction_buffer_.contains(address)) [[likely]]
        return;
    request_line(queues_.instructions, instruction_buffer_,
                 make_completion(Completion::Kind::InstructionLine, warp_index, 0, address), now);
    ++warp.pending_fetch_count;
    warp.wait = {Wait::unknown_cycle, Stall::Fetch};
    Address line = instruction_buffer_.get_line_address(address);
    for (int i = 0; i < prefetch_line_count_; ++i) {
        line += instruction_buffer_.get_line_bytes();
        if (line < program.address + program.get_size_bytes() && !instruction_buffer_.contains(line))
            request_line(queues_.instructions, instruction_buffer_,
                         make_completion(Completion::Kind::PrefetchedLine, warp_index, 0, line), now);
    }
}

/// Code that never executes is never fetched, so a program may stay partly uncached while its runs are
/// cached.
void WarpScheduler::enter_run(int warp_index) {
    Warp& warp = warps_[warp_index];
    const WarpMask warp_mask = make_warp_mask(warp_index);
    warp.enter_run();
    if (cached_program_warps_ & warp_mask) return;
    cached_run_warps_ &= ~warp_mask;
    if (!is_traced_ && is_run_cached(warp)) cached_run_warps_ |= warp_mask;
}

bool WarpScheduler::is_program_cached(const Warp& warp) {
    const std::uint64_t draw_number = warp.draw->sequence_number;
    auto& [cached_draw_number, is_cached] = program_cached_results_[static_cast<int>(warp.stage)];
    if (std::exchange(cached_draw_number, draw_number) != draw_number)
        is_cached = is_range_cached(warp, 0, warp.program->timed_instructions.size());
    return is_cached;
}

bool WarpScheduler::is_run_cached(const Warp& warp) {
    const CachedRange range{warp.draw->sequence_number * stage_count + static_cast<unsigned>(warp.stage),
                            warp.run->first, warp.run->end};
    CachedRange& entry = cached_ranges_[range.first * 0x9e3779b9U >> (32 - cached_range_index_bits)];
    if (entry.program_key == range.program_key && entry.first == range.first && entry.end >= range.end)
        return true;
    if (!is_range_cached(warp, range.first, range.end)) return false;
    entry = range;
    return true;
}

bool WarpScheduler::is_range_cached(const Warp& warp, std::size_t first, std::size_t end) const {
    const LoadedProgram& program = *warp.program->program;
    for (std::size_t i = first; i < end; ++i) {
        const TimedInstruction& instruction = warp.program->timed_instructions[i];
        if (instruction.fetches_line &&
            !instruction_buffer_.contains(program.address + Program::get_instruction_offset(i)))
            return false;
        if (instruction.fetches_constant &&
            find_missing_constant(*warp.draw, program.code[i], constant_buffer_))
            return false;
    }
    return true;
}

/// Called when a line leaves one of the buffers.
void WarpScheduler::reset_cached_state() {
    cached_run_warps_ = cached_program_warps_ = 0;
    cached_ranges_ = {};
}

void WarpScheduler::request_line(ArrivalQueue<CacheRead>& queue, const L0Cache& cache, Completion completion,
                                 Cycle now) {
    queue.add(now + 1, index_,
              {cache.get_line_address(completion.line_address), cache.get_line_bytes(), completion});
    core_.schedule_wake_up(now + 1);
    track_request(now);
}

void WarpScheduler::handle_response(const Response& response, Cycle now) {
    using Kind = Completion::Kind;
    const Completion& completion = response.completion;
    if (completion.kind == Kind::TextureAccepted) return release_entry(Entry::TextureQueue);
    Warp& warp = warps_[completion.warp];
    if (completion.kind == Kind::Result) {
        const TimedInstruction& instruction = warp.program->timed_instructions[completion.instruction_index];
        if (response.access)
            complete_access(completion.warp, *response.access, now);
        else
            warp.set_result_wait(instruction.destination, {now, instruction.result_wait.get_cause()});
        release_entry(warp, instruction.unit);
        if (instruction.opcode == Opcode::AtomicShared) release_entry(Entry::SharedMemory);
    } else if (completion.kind == Kind::Release) {
        release_warp(warp, now);
    } else if (completion.kind != Kind::Resume) {
        program_cached_results_ = {};
        if ((completion.kind == Kind::ConstantLine ? constant_buffer_ : instruction_buffer_)
                .fill_line(completion.line_address))
            reset_cached_state();
        if (completion.kind == Kind::PrefetchedLine) return;
        --warp.pending_fetch_count;
        warp.control_wait = get_latest(
            warp.control_wait, {now, completion.kind == Kind::ConstantLine ? Stall::Constant : Stall::Fetch});
    }

    if (!warp.is_paused)
        wake_warp(completion.warp, now);
    else if (!warp.awaits_release && !warp.program->get_executor().is_blocked(warp.state))
        resumable_warps_ |= make_warp_mask(completion.warp);
}

/// Ends the suspension of a warp, unless it still waits for a response.
void WarpScheduler::wake_warp(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const WarpMask warp_mask = make_warp_mask(warp_index);
    if (!(suspended_warps_ & warp_mask) || warp.pending_fetch_count ||
        (warp.has_exited && warp.in_flight_count))
        return;
    suspended_warps_ &= ~warp_mask;
    if (warp.has_exited) {
        account_idle_cycles(now);
        finish_warp(warp_index, now);
        if (is_traced_) record_provisional_stall();
    } else {
        warp.update_wait();
        if (warp.wait.get_end_cycle() > now)
            put_warp_to_sleep(warp_index, now);
        else
            ready_warps_ |= warp_mask;
    }
    if (is_traced_) [[unlikely]]
        trace_warp_state(warp_index, now);
}

}  // namespace trilife
