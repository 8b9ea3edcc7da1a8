#pragma once

#include "model/functional/compute/compute_task.h"
#include "model/sm/l1_data_array.h"
#include "model/sm/register_file.h"
#include "model/sm/warp_scheduler.h"

namespace trilife {

/// An SM's workgroup slots. It allocates their shared memory and implements their barriers.
class WorkgroupTable : public Module {
public:
    WorkgroupTable(const sc_core::sc_module_name& name, const SmConfig& config,
                   ModuleArray<WarpScheduler>& schedulers, L1DataArray& data_array);

    /// Returns true if a slot and the shared memory for a workgroup with `header` are free.
    bool can_allocate(const ShaderHeader& header) const;
    /// Allocates a slot, whose shared memory is zero. All warps of the workgroup must then be launched.
    WorkgroupSlot& allocate_slot(Workgroup workgroup);
    /// Frees `slot`, whose warps have all retired, and returns its workgroup.
    Workgroup release_slot(WorkgroupSlot& slot);

    /// Throws ShaderError if other warps of the workgroup wait at another barrier.
    void arrive_at_barrier(WarpSlot warp_slot, Cycle cycle);
    /// Removes a warp from its workgroup, which may complete a barrier. Returns true if it was the last warp.
    bool retire_warp(WorkgroupSlot& slot);

    bool is_traced() const { return waiting_probe_.is_enabled(); }
    void update_resident_cycles(Cycle cycle);

private:
    void release_barrier_if_complete(WorkgroupSlot& slot, Cycle cycle);

    const SmConfig& config_;
    Unit& core_;
    ModuleArray<WarpScheduler>& schedulers_;
    L1DataArray& data_array_;
    std::vector<WorkgroupSlot> slots_;
    std::vector<WorkgroupSlot*> free_slots_;
    int allocated_bytes_ = 0;
    Cycle resident_update_cycle_ = 0;

    Counter launched_{"workgroups_launched", "workgroups", "Workgroups launched"};
    Counter resident_cycles_{"resident_workgroup_cycles", "cycles",
                             "Resident workgroups summed over all cycles"};
    Counter barriers_{"barriers", "barriers", "Workgroup barriers completed"};
    Probe resident_probe_{"resident_workgroups", 11}, allocated_probe_{"shared_memory_bytes", 25},
        waiting_probe_{"warps_at_barrier", 11};
};

}  // namespace trilife
