#include "model/mmu/tlb.h"

namespace trilife {

Tlb::Tlb(const sc_core::sc_module_name& name, const TlbConfig& config, const MmuConfig& mmu_config)
    : Module(name),
      page_sizes_(mmu_config),
      entry_shift_(std::countr_zero(static_cast<unsigned>(config.entry_pages))),
      register_count_(config.miss_registers),
      fill_cycles_(std::bit_ceil(register_count_)),
      miss_port_(config.miss_rate),
      array_({.size = config.entries, .ways = config.ways, .line_bytes = 1, .sector_bytes = 1}),
      slot_miss_ids_(config.entries) {
    next_level.divert([this](Cycle cycle, Transaction&& response) {
        next_level.check_response(*response);
        fill_cycles_[get_traffic_extension(*response).tag & (fill_cycles_.size() - 1)] = cycle;
        misses_probe_.add(cycle, -1);
        on_fill(cycle);
    });
    next_level.get_owner().get_resources().add_cache(config.entries, config.entries, array_.get_taps());
}

std::optional<Tlb::MissId> Tlb::look_up_tag(std::uint64_t tag, const tlm::tlm_generic_payload& request) {
    int slot = array_.find(tag);
    if (slot != CacheArray::no_slot) {
        array_.record_access(slot);
        ++hits_;
    } else {
        const Cycle now = next_level.get_owner().now();
        if (get_next_miss_cycle() > now) return {};
        slot = array_.find_victim(tag);
        array_.assign_line(slot, tag);
        slot_miss_ids_[slot] = ++miss_count_;
        fill_cycles_[miss_count_ & (fill_cycles_.size() - 1)] = never;
        ++misses_;
        misses_probe_.add(now, 1);
        miss_port_.reserve_cycles(now);
        log_debug("miss at {:#x}", request.get_address());
        const Traffic& traffic = get_traffic_extension(request);
        Ref<MemoryRequest> miss = next_level.make_read(request.get_address(), 1, traffic.client, miss_count_);
        miss->traffic.element_bytes = traffic.element_bytes;
        miss->traffic.timing_only = true;
        next_level.send(std::move(miss), 0);
    }
    last_tag_ = tag;
    return last_miss_id_ = slot_miss_ids_[slot];
}

}  // namespace trilife
