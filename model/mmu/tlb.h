#pragma once

#include <optional>

#include "model/cache/cache_array.h"
#include "model/common/memory_sockets.h"
#include "model/mmu/page_sizes.h"

namespace trilife {

/// The tags and the miss registers of a TLB inside a Unit. Virtual addresses equal physical ones, so a TLB
/// determines only timing. A miss is a timing-only read of the virtual address on `next_level`.
class Tlb : public Module {
public:
    /// Identifies the miss that fills an entry. Misses are numbered from 1.
    using MissId = std::uint64_t;

    MemoryOutput next_level{"next_level"};
    /// Called ahead of time with the cycle in which a miss completes. It must arrange a step in that cycle.
    std::function<void(Cycle)> on_fill;

    Tlb(const sc_core::sc_module_name& name, const TlbConfig& config, const MmuConfig& mmu_config);

    /// Returns the link that the next level must give to `next_level`. It has a credit for each miss
    /// register.
    static Link get_miss_link(const TlbConfig& config) {
        return {config.miss_registers, config.miss_latency};
    }

    /// Looks up the address of `request`, and returns the miss that fills or has filled its entry. It returns
    /// nothing, and changes nothing, if it misses before `get_next_miss_cycle()`.
    std::optional<MissId> look_up(const tlm::tlm_generic_payload& request) {
        const std::uint64_t tag = make_tag(request);
        if (tag != last_tag_) return look_up_tag(tag, request);
        ++hits_;
        return last_miss_id_;
    }

    /// Returns the cycle in which `miss_id` completes, an earlier cycle if that has passed, or `never` until
    /// `on_fill` has been called for it.
    Cycle get_fill_cycle(MissId miss_id) const {
        return miss_id + register_count_ <= miss_count_ ? 0
                                                        : fill_cycles_[miss_id & (fill_cycles_.size() - 1)];
    }

    /// Returns the first cycle in which another miss is possible. Miss registers are reused in order.
    Cycle get_next_miss_cycle() const {
        return std::max(
            miss_port_.get_next_free_cycle(),
            miss_count_ < register_count_ ? 0 : get_fill_cycle(miss_count_ + 1 - register_count_));
    }

    const Throughput& get_miss_port() const { return miss_port_; }

    /// Prefetches the tags for `request` into the host's caches.
    void prefetch_tags(const tlm::tlm_generic_payload& request) const {
        prefetch(&slot_miss_ids_[array_.prefetch_tags(make_tag(request))]);
    }

private:
    std::uint64_t make_tag(const tlm::tlm_generic_payload& request) const {
        return make_range_tag(request.get_address(),
                              page_sizes_.get_shift(get_traffic_extension(request)) + entry_shift_);
    }
    std::optional<MissId> look_up_tag(std::uint64_t tag, const tlm::tlm_generic_payload& request);

    std::uint64_t last_tag_ = 0;  // The most recently used entry, or 0, which is no range's tag.
    MissId last_miss_id_ = 0;
    const PageSizes page_sizes_;
    const int entry_shift_;
    const std::uint64_t register_count_;
    std::uint64_t miss_count_ = 0;
    std::vector<Cycle> fill_cycles_;  // A ring, indexed by MissId.
    Throughput miss_port_;
    CacheArray array_;
    std::vector<MissId> slot_miss_ids_;

    Counter hits_{"hits", "look-ups", "Number of look-ups whose entry was resident or in flight"};
    Counter misses_{"misses", "look-ups", "Number of look-ups that sent a request to the next level"};
    Probe misses_probe_{"misses_in_flight", 13};
};

}  // namespace trilife
