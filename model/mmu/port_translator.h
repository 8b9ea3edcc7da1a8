#pragma once

#include "model/mmu/tlb.h"

namespace trilife {

/// Translates the requests of one crossbar port in order, with the port's L1 TLB. It also looks up the
/// requests behind the first, so that their misses overlap.
class PortTranslator {
public:
    Tlb tlb;

    explicit PortTranslator(const MmuConfig& config) : tlb("tlb", config.l1_tlb, config) {}

    /// Returns `now` if the first request of `queue`, which must have arrived, is translated. Otherwise it
    /// returns the next cycle in which to call it again, unless a fill or a request arrives earlier.
    Cycle poll(const ArrivalQueue<Transaction>& queue, Cycle now) {
        if (miss_ids_.empty() && !try_look_up(queue)) return wait_to_miss();
        const Cycle fill_cycle = tlb.get_fill_cycle(miss_ids_.front());
        const Cycle look_up_cycle = look_ahead(queue, now);
        is_waiting_ = fill_cycle > now;
        return is_waiting_ ? std::min(fill_cycle, look_up_cycle) : now;
    }

    /// Must be called when the first request leaves the queue, after a successful `poll`.
    void pop_request() { miss_ids_.pop_front(); }

    /// Returns true if the last `poll` failed.
    bool is_waiting() const { return is_waiting_; }

private:
    // Looks up the first request of `queue` that has not been looked up.
    bool try_look_up(const ArrivalQueue<Transaction>& queue) {
        // The requests have left the host's caches while they were queued.
        if (miss_ids_.size() + 2 < queue.size()) prefetch_request(queue[miss_ids_.size() + 2].packet.get());
        const auto miss_id = tlb.look_up(*queue[miss_ids_.size()].packet);
        if (miss_id) miss_ids_.push(*miss_id);
        return miss_id.has_value();
    }

    Cycle wait_to_miss() {
        is_waiting_ = true;
        return tlb.get_next_miss_cycle();
    }

    Cycle look_ahead(const ArrivalQueue<Transaction>& queue, Cycle now) {
        while (miss_ids_.size() < queue.size()) {
            if (const Cycle cycle = queue[miss_ids_.size()].cycle; cycle > now) return cycle;
            if (!try_look_up(queue)) return tlb.get_next_miss_cycle();
        }
        return never;
    }

    bool is_waiting_ = false;
    Fifo<Tlb::MissId> miss_ids_;  // One for each request at the front of the queue that has been looked up.
};

}  // namespace trilife
