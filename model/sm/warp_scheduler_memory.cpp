#include "base/prefetch.h"
#include "model/sm/warp_scheduler.h"

namespace trilife {

void WarpScheduler::send_shared_request(int warp_index, Opcode opcode, BankPasses passes,
                                        ScoreboardIndices destination, Cycle now) {
    queues_.shared_memory[index_].requests.emplace(now, opcode, static_cast<std::uint8_t>(warp_index), passes,
                                                   destination);
    ++queues_.shared_request_count;
    core_.schedule_wake_up(now + queues_.shared_service_cycles);
}

[[gnu::flatten]] void WarpScheduler::issue_shared_access(Warp& warp, int warp_index, Cycle now) {
    const TimedInstruction& instruction = *warp.next_instruction;
    warp.set_result_wait(instruction.destination, {Wait::unknown_cycle, Stall::SharedMemory});
    acquire_entry(warp, Pipe::LoadStore, now);
    acquire_entry(Entry::SharedMemory);
    const BankPasses passes =
        is_shuffle(instruction.opcode) ? BankPasses{.count = 1} : *warp.next_bank_passes++;
    send_shared_request(warp_index, instruction.opcode, passes, instruction.destination, now);
}

/// The first access of the instruction has an entry already. Each further one takes another, even beyond the
/// limit.
void WarpScheduler::issue_global_access(int warp_index, Cycle send_cycle, Cycle now) {
    Warp& warp = warps_[warp_index];
    for (;; acquire_entry(warp, Pipe::LoadStore, now)) {
        auto& [access, is_last] = warp.memory_accesses[warp.next_memory_access_index++];
        // The L1 reads the header and the addresses a few cycles later.
        prefetch(access.get(), host_cache_line_bytes + sizeof(GlobalAccess::addresses));
        ++warp.global_in_flight_count;
        send_global_access(std::move(access), send_cycle);
        if (is_last) return;
    }
}

void WarpScheduler::send_global_access(Ref<GlobalAccess> access, Cycle send_cycle) {
    queues_.global.add(send_cycle, index_, std::move(access));
    core_.schedule_wake_up(send_cycle);
}

void WarpScheduler::complete_access(int warp_index, const GlobalAccess& access, Cycle now) {
    Warp& warp = warps_[warp_index];
    const AccessPart part = decode_access_tag(access.tag);
    const TimedInstruction& instruction = warp.program->timed_instructions[part.instruction_index];
    for (const std::uint8_t index :
         std::span(instruction.destination).subspan(part.first_word, part.word_count))
        if (index) warp.scoreboard[index] = {now, instruction.result_wait.get_cause()};
    if (access.kind == GlobalAccess::Kind::Load || access.kind == GlobalAccess::Kind::Atomic)
        warp.program->get_executor().complete_access(warp.state, access, part);
    if (instruction.opcode != Opcode::AtomicShared && --warp.global_in_flight_count == 0 &&
        std::exchange(warp.awaits_global_accesses, false))
        send_invalidation(warp_index, now);
}

/// Suspends a warp that has issued its whole segment in cycle `now`.
void WarpScheduler::pause_warp(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    const std::uint32_t pc = warp.state.pc;
    warp.is_paused = true;
    warp.next_instruction = &warp.program->timed_instructions[pc];
    if (warp.state.pause == WarpState::Pause::Instruction) {
        const Wait wait = get_latest(warp.get_operand_wait(), warp.control_wait);
        const bool is_blocked = warp.program->get_executor().is_blocked(warp.state);
        // Only an earlier shared atomic blocks an instruction whose operands have arrived.
        const bool follows_atomic = is_blocked && wait.get_end_cycle() < Wait::unknown_cycle;
        warp.wait = {Wait::unknown_cycle, follows_atomic ? Stall::SharedMemory : wait.get_cause()};
        if (is_blocked) return;
        responses_.add(now + 1, static_cast<int>(ResponsePort::Resume),
                       Response{make_completion(Completion::Kind::Resume, warp_index)});
        next_launch_or_response_cycle_ = std::min(next_launch_or_response_cycle_, now + 1);
        next_message_cycle_ = std::min(next_message_cycle_, now + 1);
        return;
    }

    const Instruction& instruction = warp.program->program->code[pc - 1];
    const bool is_barrier = warp.state.pause == WarpState::Pause::Barrier;
    warp.awaits_release = true;
    warp.wait = {Wait::unknown_cycle, is_barrier ? Stall::Barrier : Stall::Fence};
    // The L1 keeps the order of an SM's global accesses, so only a device fence waits for them.
    if (is_barrier || static_cast<MemoryScope>(instruction.mode) == MemoryScope::Workgroup) {
        track_request(now);
        send_shared_request(warp_index, instruction.opcode, {}, {}, now);
    } else if (warp.global_in_flight_count) {
        warp.awaits_global_accesses = true;
    } else {
        send_invalidation(warp_index, now);
    }
}

void WarpScheduler::send_invalidation(int warp_index, Cycle now) {
    track_request(now);
    send_global_access(runner_.make_invalidation(warps_[warp_index]), now + 1);
}

void WarpScheduler::release_warp(Warp& warp, Cycle now) {
    warp.awaits_release = false;
    warp.control_wait = {std::max(now, warp.control_wait.get_end_cycle()), warp.wait.get_cause()};
}

/// A segment's shared loads and stores take effect when it is executed. If each segment is executed in the
/// core's step for its cycle, their order does not depend on the look-ahead.
bool WarpScheduler::must_wait_for_core(Cycle now) const {
    if (now <= core_.now()) return false;
    for (WarpMask warps = resumable_warps_; warps; warps &= warps - 1)
        if (warps_[std::countr_zero(warps)].program->has_shared_memory) return true;
    return false;
}

void WarpScheduler::resume_warp(int warp_index, Cycle now) {
    Warp& warp = warps_[warp_index];
    warp.is_paused = false;
    if (warp.control_wait.get_end_cycle() < now) warp.control_wait = {now, warp.wait.get_cause()};
    runner_.resume_warp(warp);
    enter_run(warp_index);
    if (!(cached_run_warps_ & make_warp_mask(warp_index))) fetch_missing_lines(warp_index, now);
    wake_warp(warp_index, now);
}

}  // namespace trilife
