#pragma once

#include <deque>

#include "model/common/probe_text.h"
#include "model/common/provisional_probe.h"
#include "model/sm/dispatch_unit.h"
#include "model/sm/issue_counters.h"
#include "model/sm/l0_cache.h"
#include "model/sm/shared_queues.h"
#include "model/sm/timing_wheel.h"
#include "model/sm/warp_runner.h"

namespace trilife {

/// Selects a ready warp each cycle and issues its next instructions in order, using a scoreboard.
///
/// Every message from the core takes `launch_latency` or `return_latency` cycles to reach a scheduler. One
/// call of `advance` can therefore simulate that many cycles ahead, with the same results as cycle-by-cycle
/// simulation. It stops early before it executes a segment that can access shared memory, so that those
/// segments execute in the order of their cycles.
class WarpScheduler : public Module {
public:
    /// The kinds of entries that an instruction for a shared unit holds. Each has a limit, at which the
    /// instruction's pipe is blocked.
    enum class Entry : std::uint8_t { Texture, TextureQueue, LoadStore, SharedMemory };

    WarpScheduler(const sc_core::sc_module_name& name, const SmConfig& config, int index, WarpRunner& runner,
                  SharedQueues& queues);

    Warp& get_warp(int warp_index) { return warps_[warp_index]; }
    void set_observer(CoreObserver* observer);
    void disable_look_ahead() { look_ahead_cycles_ = 1; }
    bool is_exhausted(Entry entry) const { return free_entry_counts_[static_cast<int>(entry)] <= 0; }
    /// Updates `is_traced_`, which is true if an observer is attached or a probe is enabled.
    void update_tracing_flag();

    /// Schedules the launch of a warp that `WarpRunner` has started.
    void enqueue_launch(int warp_index);
    /// Makes the next launch invalidate the buffers whose argument is true.
    void mark_stale(bool instructions, bool constants) {
        stale_buffers_.instructions |= instructions;
        stale_buffers_.constants |= constants;
    }
    /// Delivers a response that reaches the core in its current cycle. `access` is the packet of a global
    /// access.
    void enqueue_completion(const Completion& completion, Ref<GlobalAccess> access = {});
    /// Reports that the core has sent one of this scheduler's texture instructions in its current cycle.
    void notify_texture_accepted() {
        if (has_texture_queue_limit_)
            enqueue_response({make_completion(Completion::Kind::TextureAccepted, 0)},
                             core_.now() + return_latency_, ResponsePort::Core);
    }
    // These three functions deliver a response in `cycle`, which must not be before the look-ahead horizon.
    // The results of shared loads and stores must be enqueued in the order of their cycles.
    void enqueue_shared_result(const SharedRequest& request, Cycle cycle) {
        if (shared_results_.empty()) schedule_message(cycle);
        shared_results_.emplace(cycle, request.destination, request.warp);
        untrack_request();
    }
    void enqueue_atomic_result(int warp_index, Ref<GlobalAccess> atomic, Cycle cycle) {
        const Completion completion = make_completion(Completion::Kind::Result, warp_index,
                                                      decode_access_tag(atomic->tag).instruction_index);
        enqueue_response({completion, std::move(atomic)}, cycle, ResponsePort::SharedMemory);
    }
    void enqueue_release(int warp_index, Cycle cycle) {
        warps_[warp_index].prefetch_segment_state();
        enqueue_response({make_completion(Completion::Kind::Release, warp_index)}, cycle,
                         ResponsePort::Release);
    }

    /// Simulates up to the look-ahead horizon and returns the next cycle with work. A later message may make
    /// that cycle earlier.
    Cycle advance();

    /// Adds to `counters` all events since the last call, including all idle cycles before `cycle`.
    void update_counters(Cycle cycle, IssueCounters& counters);

private:
    struct StaleBuffers {
        bool instructions = false, constants = false;
    };
    struct Launch {
        Cycle cycle;
        int warp;
        StaleBuffers stale;
    };

    struct Response {
        Completion completion;
        Ref<GlobalAccess> access;
    };
    /// The completion of a shared load or store. These are so frequent that they have a queue of their own.
    struct SharedResult {
        Cycle cycle;
        ScoreboardIndices destination;
        std::uint8_t warp;
    };
    /// A range of instructions whose lines and constant operands are in the buffers.
    struct CachedRange {
        std::uint64_t program_key;  ///< Identifies the draw and the stage.
        std::uint32_t first, end;
    };
    static constexpr int cached_range_index_bits = 4;

    /// Orders the responses of one cycle.
    enum class ResponsePort : std::uint8_t { Core, SharedMemory, Release, Resume };

    Completion make_completion(Completion::Kind kind, int warp_index, std::uint32_t instruction_index = 0,
                               Address line_address = 0) const {
        return {kind, static_cast<std::uint8_t>(index_), static_cast<std::uint8_t>(warp_index),
                instruction_index, line_address};
    }
    void enqueue_response(Response&& response, Cycle cycle, ResponsePort port) {
        untrack_request();
        responses_.add(cycle, static_cast<int>(port), std::move(response));
        next_launch_or_response_cycle_ = std::min(next_launch_or_response_cycle_, cycle);
        schedule_message(cycle);
    }
    void schedule_message(Cycle arrival_cycle) {
        next_message_cycle_ = std::min(next_message_cycle_, arrival_cycle);
        next_due_cycle_ = std::min(next_due_cycle_, std::max(arrival_cycle, first_unaccounted_cycle_));
        queues_.next_scheduler_cycle = std::min(queues_.next_scheduler_cycle, next_due_cycle_);
    }

    // The per-cycle issue loop, defined in warp_scheduler.cpp.
    template <class Policy>
    void run_to_horizon(Policy& policy);
    template <class Policy>
    Cycle schedule_cycle(Policy& policy, Cycle now);
    template <class Policy>
    Cycle issue_warp(Policy& policy, int warp_index, Cycle now);
    template <class Policy>
    bool process_messages(Policy& policy, Cycle now);
    Wait dispatch_instruction(int dispatcher_index, const TimedInstruction& instruction, Cycle now);
    void issue_slow_path(int warp_index, int dispatcher_index, Cycle now);
    Cycle hold_issue_port(const TimedInstruction& instruction, Cycle now);
    void park_warp(int warp_index, Cycle now);
    void unpark_warp(int warp_index, Pipe unit);
    [[gnu::always_inline]] void put_warp_to_sleep(int warp_index, Cycle now) {
        const WarpMask warp_mask = make_warp_mask(warp_index);
        const Cycle wake_cycle = warps_[warp_index].wait.get_end_cycle();
        ready_warps_ &= ~warp_mask;
        if (wake_cycle < Wait::unknown_cycle)
            timing_wheel_.add_warps(warp_mask, now, wake_cycle);
        else
            suspended_warps_ |= warp_mask & resident_warps_;
    }
    void complete_shared_accesses(Cycle now);
    void account_idle_cycles(Cycle end_cycle);
    void count_stall(const Warp* warp, Stall cause, Cycle cycles);
    void record_stall(const Warp& warp, Stall cause, Cycle cycles);
    void record_provisional_stall();
    void trace_issue(int warp_index, int dispatcher_index, Cycle now);
    void trace_warp_state(int warp_index, Cycle cycle);
    Stall get_idle_cause() const;

    // The slow paths, which only some instructions need, defined in warp_scheduler_slow_paths.cpp.
    void start_warp(const Launch& launch, Cycle now);
    void issue_complex_instruction(int warp_index, Wait result_wait, Cycle now);
    void send_to_shared_unit(int warp_index, Cycle cycle);
    void end_run(int warp_index, Wait result_wait, Cycle now);
    void fetch_missing_lines(int warp_index, Cycle now);
    void enter_run(int warp_index);
    bool is_program_cached(const Warp& warp);
    bool is_run_cached(const Warp& warp);
    bool is_range_cached(const Warp& warp, std::size_t first, std::size_t end) const;
    void reset_cached_state();
    void request_line(ArrivalQueue<CacheRead>& queue, const L0Cache& cache, Completion completion, Cycle now);
    void track_request(Cycle request_cycle) {
        ++pending_request_count_;
        ++queues_.pending_request_count;
        horizon_cycle_ = std::min(horizon_cycle_, request_cycle + return_latency_);
    }
    void untrack_request() {
        --pending_request_count_;
        --queues_.pending_request_count;
    }
    void handle_response(const Response& response, Cycle now);
    void wake_warp(int warp_index, Cycle now);
    void finish_warp(int warp_index, Cycle now);
    /// Accounts for one request of `warp` that is in flight in a shared unit.
    void acquire_entry(Warp& warp, Pipe unit, Cycle now) {
        ++warp.in_flight_count;
        acquire_entry(unit == Pipe::Texture ? Entry::Texture : Entry::LoadStore);
        track_request(now);
    }

    void release_entry(Warp& warp, Pipe unit) {
        --warp.in_flight_count;
        release_entry(unit == Pipe::Texture ? Entry::Texture : Entry::LoadStore);
    }

    static Pipe get_pipe(Entry entry) {
        return entry <= Entry::TextureQueue ? Pipe::Texture : Pipe::LoadStore;
    }
    void acquire_entry(Entry entry) {
        if (--free_entry_counts_[static_cast<int>(entry)] == 0) units_.block_unit(get_pipe(entry));
    }
    void release_entry(Entry entry) {
        if (free_entry_counts_[static_cast<int>(entry)]++ == 0) units_.unblock_unit(get_pipe(entry));
    }

    // Memory accesses, barriers and fences, defined in warp_scheduler_memory.cpp.
    void send_shared_request(int warp_index, Opcode opcode, BankPasses passes, ScoreboardIndices destination,
                             Cycle now);
    void issue_shared_access(Warp& warp, int warp_index, Cycle now);
    void issue_global_access(int warp_index, Cycle send_cycle, Cycle now);
    void send_global_access(Ref<GlobalAccess> access, Cycle send_cycle);
    void complete_access(int warp_index, const GlobalAccess& access, Cycle now);
    void pause_warp(int warp_index, Cycle now);
    void send_invalidation(int warp_index, Cycle now);
    void release_warp(Warp& warp, Cycle now);
    bool must_wait_for_core(Cycle now) const;
    void resume_warp(int warp_index, Cycle now);

    Cycle next_due_cycle_ = never;
    Cycle horizon_cycle_ = 0;
    Cycle next_message_cycle_ = never;  // The earliest launch, response or shared result.
    Cycle next_launch_or_response_cycle_ = never;
    Cycle first_unaccounted_cycle_ = 0;  // The first cycle whose issue slots have not been counted yet.
    Cycle issue_end_cycle_ = 0;
    WarpMask resident_warps_ = 0;
    WarpMask ready_warps_ = 0;      // Bit i is set when warp i's source operands are ready.
    WarpMask suspended_warps_ = 0;  // Bit i is set while warp i waits for a completion.
    // Bit i is set when the instructions and constant operands of warp i's current run, or of its whole
    // program, are in the buffers.
    WarpMask cached_run_warps_ = 0, cached_program_warps_ = 0;
    WarpMask resumable_warps_ = 0;  // Bit i is set when warp i is paused and can execute its next segment.
    unsigned contended_units_ = 0;  // Bit i is set when execution unit i has parked warps.
    int pending_request_count_ = 0;
    bool is_traced_ = false;
    const int index_, issue_width_;
    const Cycle launch_latency_, return_latency_, jump_latency_, divergence_latency_;
    Cycle look_ahead_cycles_ = launch_latency_;
    std::vector<Warp> warps_;
    std::array<DispatchUnit*, 4> dispatchers_{};
    // Per execution unit, the ready warps that found the unit busy.
    std::array<WarpMask, pipe_count> parked_warps_{};
    ExecutionUnits units_;
    std::array<std::uint64_t, pipe_count> issue_counts_{};
    std::array<Cycle, stall_count> stall_cycles_{};
    Cycle last_update_cycle_ = 0;
    Fifo<SharedResult> shared_results_;
    Fifo<Launch> launches_;
    ArrivalQueue<Response> responses_;
    L0Cache instruction_buffer_, constant_buffer_;
    StaleBuffers stale_buffers_;
    // Per stage, a draw number and the result of `is_program_cached` for that draw.
    std::array<std::pair<std::uint64_t, bool>, stage_count> program_cached_results_{};
    std::array<int, 4> free_entry_counts_;  // Indexed by Entry.
    const bool has_texture_queue_limit_, reports_exits_;
    const int prefetch_line_count_;
    Unit& core_;
    WarpRunner& runner_;
    SharedQueues& queues_;
    CoreObserver* observer_ = nullptr;
    AnyPolicy policy_;
    TimingWheel timing_wheel_;
    std::array<CachedRange, 1 << cached_range_index_bits> cached_ranges_{};  // Indexed by a hash of `first`.
    ModuleArray<DispatchUnit> dispatch_units_;

    DetailProbe warp_probe_{"warp", 10};
    DetailProbe pc_probe_{"instruction", 18};
    DetailProbe shader_probe_{"shader", 32}, text_probe_{"instruction_text", text_bit_width};
    DetailProbe lanes_probe_{"active_lanes", warp_size}, lane_count_probe_{"lanes", 6};
    ProvisionalProbe stall_probe_;
    std::deque<DetailProbe> warp_state_probes_;
};

}  // namespace trilife
