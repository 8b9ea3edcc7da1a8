#pragma once

#include "model/cache/tag_cache.h"
#include "model/common/atomic_extension.h"
#include "model/common/sockets.h"
#include "model/functional/memory/coalescer.h"
#include "model/sm/l1_config.h"
#include "model/sm/l1_conflicts.h"
#include "model/sm/l1_data_array.h"

namespace trilife {

/// The part of an L1 cache that serves global memory.
///
/// It looks up the lines of each access in order, and sends its requests through one socket, so the L2 takes
/// an SM's accesses to a line in program order. Loads that may be cached retire in order, and only then
/// write their fills to the data array and read their lanes from it. The data array therefore always matches
/// the tags as they were at the look-up. With `out_of_order_loads`, a load that needs no data from that array
/// may send its reply before it retires. Stores, atomics and coherent loads go to the L2, invalidate the
/// sectors that they access, and complete in any order.
class L1GlobalPath : public Module {
public:
    Input<Ref<GlobalAccess>> requests;
    Output<Ref<GlobalAccess>> replies{"replies"};
    MemoryOutput memory{"memory"};

    /// The lines of `cache` and the `bandwidth` are shared with the owner's other traffic.
    L1GlobalPath(const sc_core::sc_module_name& name, const L1Config& config, TagCache& cache,
                 Throughput& bandwidth);

    void share_data_array(L1DataArray& data_array) {
        if (config_.unified_size > 0) shared_array_ = &data_array;
    }

    /// Gives the cache the ways that shared memory leaves free.
    void update_capacity() {
        if (shared_array_ && shared_array_->shared_memory_bytes != shared_memory_bytes_) [[unlikely]]
            resize_cache();
    }

    /// Does the work of the owner's current cycle.
    void step() {
        if (pending_access_count_ > 0 || requests.peek()) serve_accesses();
    }

private:
    static constexpr int no_index = -1;

    struct PendingAccess {
        Ref<GlobalAccess> access;
        Cycle ready_cycle = 0;
        int pending_count = 0;  // Requests in flight, plus 1 until the last line has been looked up.
        int read_count = 0;     // Number of its entries in `data_reads_`.
        bool is_cached = false;
        bool is_ordered = false;  // True for a cached load that replies when it retires.
        bool has_replied = false;
        bool is_ignored = false;  // True for an atomic that the target did not execute.
    };

    /// The global memory state of a cache slot. It is valid while `generation` is current.
    struct SlotState {
        Address line_address = 0;
        std::uint64_t generation = 0;
        SectorMask valid_sectors = 0;
        SectorMask data_sectors = 0;       // The valid sectors that were filled with data, not only timed.
        std::uint64_t last_fill_load = 0;  // The number of the last cached load that missed on the line.
    };

    /// A read of the data array, which follows the write of `fill` if there is one.
    struct DataRead {
        Address line_address;
        LaneMask lanes;
        int slot;
        Ref<MemoryRequest> fill;
    };

    void before_end_of_elaboration() override;
    void serve_accesses();
    void begin_access(Ref<GlobalAccess> access);
    void resize_cache();
    void reserve_data_passes(const GlobalAccess& access);
    void end_access();
    bool try_read_line(const CoalescedLine& line, PendingAccess& pending);
    bool try_bypass_line(const CoalescedLine& line, PendingAccess& pending);
    Ref<MemoryRequest> make_load_request(Address line_address, SectorMask sectors, LaneMask lanes);
    Ref<MemoryRequest> make_store_request(const CoalescedLine& line, const GlobalAccess& access);
    Ref<MemoryRequest> make_atomic_request(const CoalescedLine& line, const GlobalAccess& access);
    SlotState& get_slot_state(int slot, Address line_address);

    Cycle get_next_look_up_cycle() const;
    /// Reserves a tag look-up and the bandwidth for `line`, and returns the cycle in which it is complete.
    Cycle reserve_look_up(const CoalescedLine& line);
    bool poll_send_ready();
    void send_request(Ref<MemoryRequest> request, PendingAccess& pending);
    /// Returns the tag of a request for the current access. Its response delivers data to `lanes`.
    std::uint64_t make_request_tag(LaneMask lanes) const {
        return std::uint64_t{lanes} << 32 | static_cast<unsigned>(current_index_);
    }

    void handle_response(Cycle cycle, const tlm::tlm_generic_payload& response);
    void complete_part(int index, Cycle cycle);
    void send_replies();
    void retire_cached_loads();
    void send_reply(int index);
    void free_access(int index);
    void read_data_array(const DataRead& read, GlobalAccess& access);
    void check_not_stale(const DataRead& read, const GlobalAccess& access, const std::uint8_t* line_data);

    Unit& owner_ = memory.get_owner();
    int pending_access_count_ = 0;
    const L1Config& config_;
    TagCache& cache_;
    Throughput& bandwidth_;
    Throughput tag_port_;
    const TagBanks tag_banks_;
    L1DataArray* shared_array_ = nullptr;  // Null if shared memory has an SRAM of its own.
    int shared_memory_bytes_ = 0;
    const bool is_cache_enabled_, has_data_banks_, has_out_of_order_loads_;
    const unsigned line_bytes_, sector_bytes_;
    const Cycle hit_latency_;
    const int max_request_count_;
    Pool<AtomicExtension>& atomic_pool_ = owner_.get_context().get_shared<Pool<AtomicExtension>>();

    // The core limits the number of accesses in flight.
    std::vector<PendingAccess> pending_accesses_;
    std::vector<int> free_indices_;
    int current_index_ = no_index;  // The access whose lines are being looked up.
    std::span<const CoalescedLine> remaining_lines_;
    // What the current access loses to bank conflicts, and reserves after its last look-up.
    unsigned idle_tag_slots_ = 0, idle_data_bytes_ = 0;
    Cycle last_look_up_cycle_ = 0, last_look_up_end_cycle_ = 0;
    Fifo<int> cached_loads_;
    std::uint64_t retired_load_count_ = 0;  // Cached loads are numbered from 1.
    ArrivalQueue<int> unordered_replies_;
    Fifo<DataRead> data_reads_;

    int request_count_ = 0;  // Requests in flight, including those in `response_cycles_`.
    Fifo<Cycle> response_cycles_;
    bool is_waiting_for_response_ = false;

    std::uint32_t epoch_ = 0;
    std::uint64_t generation_ = 1;  // Incrementing it invalidates all global lines.
    std::vector<SlotState> slot_states_;
    std::vector<std::uint8_t> data_array_;
    Coalescer coalescer_;
    std::unique_ptr<MemoryInput> unused_memory_;

    Counter loads_{"loads", "accesses", "Number of warp-wide global loads"};
    Counter stores_{"stores", "accesses", "Number of warp-wide global stores"};
    Counter atomics_{"atomics", "accesses", "Number of warp-wide global atomics"};
    Counter aggregated_atomics_{"aggregated_atomics", "accesses",
                                "Number of global atomics whose lanes were combined into one operation"};
    Counter lane_bytes_{"lane_bytes", "bytes", "Bytes that the active lanes access, before coalescing"};
    Counter lines_{"lines", "lines", "Number of lines accessed after coalescing: one tag look-up each"};
    Counter sectors_{"sectors", "sectors", "Number of sectors accessed after coalescing"};
    Counter conflict_cycles_{"conflict_cycles", "cycles",
                             "Cycles that bank conflicts add to the look-ups of global accesses"};
    Counter shared_wait_cycles_{
        "shared_wait_cycles", "cycles",
        "Cycles for which global accesses wait for the port of the SRAM that also holds shared memory"};
    Counter sent_requests_{"l2_requests", "requests", "Number of requests sent to the L2"};
    Counter invalidations_{"invalidations", "invalidations",
                           "Number of invalidations of all global lines, by barriers and memory fences"};
    Probe accesses_probe_{"accesses", 17}, requests_probe_{"l2_requests_in_flight", 13};
};

}  // namespace trilife
