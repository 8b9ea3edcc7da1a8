#include "model/sm/workgroup_table.h"

#include "model/functional/executor/watchdog.h"

namespace trilife {

WorkgroupTable::WorkgroupTable(const sc_core::sc_module_name& name, const SmConfig& config,
                               ModuleArray<WarpScheduler>& schedulers, L1DataArray& data_array)
    : Module(name),
      config_(config),
      core_(Unit::get_enclosing_unit(*this)),
      schedulers_(schedulers),
      data_array_(data_array),
      slots_(config.workgroups) {
    for (WorkgroupSlot& slot : slots_) free_slots_.push_back(&slot);
}

bool WorkgroupTable::can_allocate(const ShaderHeader& header) const {
    return !free_slots_.empty() &&
           allocated_bytes_ + config_.get_shared_allocation_bytes(header) <= config_.shared_memory.size;
}

WorkgroupSlot& WorkgroupTable::allocate_slot(Workgroup workgroup) {
    update_resident_cycles(core_.now());
    WorkgroupSlot& slot = *free_slots_.back();
    free_slots_.pop_back();
    slot.workgroup = std::move(workgroup);
    const ShaderHeader& header = slot.workgroup.dispatch->get_header(Stage::Compute);
    slot.shared_memory.assign(header.get_shared_word_count(), 0);
    slot.running_warp_count = slot.executing_warp_count = header.get_workgroup_warp_count();
    const int shared_bytes = config_.get_shared_allocation_bytes(header);
    allocated_bytes_ += shared_bytes;
    // The SRAM is divided for the dispatch's full occupancy.
    if (shared_bytes)
        data_array_.shared_memory_bytes = std::max({data_array_.shared_memory_bytes, allocated_bytes_,
                                                    shared_bytes * config_.compute_workgroup_limit(header)});
    ++launched_;
    resident_probe_.add(core_.now(), 1);
    allocated_probe_.set(core_.now(), allocated_bytes_);
    return slot;
}

Workgroup WorkgroupTable::release_slot(WorkgroupSlot& slot) {
    update_resident_cycles(core_.now());
    free_slots_.push_back(&slot);
    allocated_bytes_ -=
        config_.get_shared_allocation_bytes(slot.workgroup.dispatch->get_header(Stage::Compute));
    if (allocated_bytes_ == 0) data_array_.shared_memory_bytes = 0;
    resident_probe_.add(core_.now(), -1);
    allocated_probe_.set(core_.now(), allocated_bytes_);
    return std::move(slot.workgroup);
}

[[gnu::noinline]] void WorkgroupTable::arrive_at_barrier(WarpSlot warp_slot, Cycle cycle) {
    Warp& warp = schedulers_[warp_slot.scheduler].get_warp(warp_slot.warp);
    WorkgroupSlot& slot = *warp.workgroup;
    const std::uint32_t instruction_index = warp.state.pc - 1;
    if (slot.barrier_index.value_or(instruction_index) != instruction_index)
        throw_divergent_barrier(warp.state, *slot.barrier_index);
    slot.barrier_index = instruction_index;
    slot.waiting_warps.push_back(warp_slot);
    slot.last_arrival_cycle = cycle;
    warp.is_at_barrier = true;
    waiting_probe_.add(std::max(cycle + 1, core_.now()), 1);
    release_barrier_if_complete(slot, cycle);
}

bool WorkgroupTable::retire_warp(WorkgroupSlot& slot) {
    if (--slot.running_warp_count == 0) return true;
    release_barrier_if_complete(slot, std::max(core_.now(), slot.last_arrival_cycle));
    return false;
}

void WorkgroupTable::release_barrier_if_complete(WorkgroupSlot& slot, Cycle cycle) {
    if (std::ssize(slot.waiting_warps) < slot.running_warp_count) return;
    const Cycle release_cycle = cycle + config_.barrier_latency + config_.return_latency;
    for (const auto [scheduler, warp] : slot.waiting_warps) {
        schedulers_[scheduler].get_warp(warp).is_at_barrier = false;
        schedulers_[scheduler].enqueue_release(warp, release_cycle);
    }
    waiting_probe_.add(release_cycle, -slot.running_warp_count);
    slot.waiting_warps.clear();
    slot.barrier_index.reset();
    ++barriers_;
}

void WorkgroupTable::update_resident_cycles(Cycle cycle) {
    resident_cycles_ +=
        (slots_.size() - free_slots_.size()) * (cycle - std::exchange(resident_update_cycle_, cycle));
}

}  // namespace trilife
