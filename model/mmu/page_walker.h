#pragma once

#include "model/mmu/tlb.h"

namespace trilife {

/// Serves the misses of the last level of TLBs by walking a radix page table in memory.
///
/// A walk starts below the lowest directory entry in the walk cache, and reads one entry of each remaining
/// level in sequence. At the last level it reads all the entries that the TLB's entry covers. The reads are
/// only timed, because every page maps to its own address.
class PageWalker : public Unit {
public:
    MemoryInput requests;
    MemoryOutput memory{"memory"};

    /// The page table's addresses are below `capacity_bytes`, rounded down to a multiple of
    /// `max_request_bytes`.
    PageWalker(const sc_core::sc_module_name& name, Stepper& stepper, const MmuConfig& config,
               Address capacity_bytes);

private:
    struct Walk {
        Transaction request;
        int page_shift = 0;
        int level = 0;  // The level that is read next. Level 0 has the page table entries.

        /// Returns the base-2 logarithm of the number of bytes that an entry of `level` translates.
        int get_entry_shift() const;
        std::uint64_t get_entry_tag() const {
            return make_range_tag(request->get_address(), get_entry_shift());
        }
    };

    void step() override;
    void start_walk();
    void complete_read(int walk_index);
    void send_read(int walk_index);

    const MmuConfig& config_;
    const PageSizes page_sizes_;
    const Address line_count_;
    CacheArray walk_cache_;
    std::vector<Walk> walks_;
    std::vector<int> free_walks_;
    Fifo<int> walks_to_send_;

    Counter walks_counter_{"walks", "walks", "Number of page walks"};
    Counter reads_{"table_reads", "requests", "Number of reads of page directories and page tables"};
    Counter walk_cache_hits_{"walk_cache_hits", "walks", "Number of walks that started below the root"};
    Probe walks_probe_{"walks_in_flight", 13};
};

}  // namespace trilife
