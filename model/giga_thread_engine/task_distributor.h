#pragma once

#include "model/common/sockets.h"
#include "model/functional/tessellation/patch_warp.h"
#include "model/giga_thread_engine/distributor_config.h"

namespace trilife {

/// Collects shaded patches from the SMs in API order, splits their tessellation into tasks of a few warps,
/// and dispatches the tasks to the tessellators in strict round-robin order. A large patch thus occupies many
/// SMs.
class TaskDistributor : public Unit {
public:
    ModuleArray<Input<TessellationTask>> patches;
    ModuleArray<Output<TessellationTask>> tasks;

    TaskDistributor(const sc_core::sc_module_name& name, Stepper& stepper, const DistributorConfig& config,
                    int sm_count);

    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    bool try_dispatch_task(TessellationTask& remainder);

    const DistributorConfig& config_;
    Throughput rate_, patch_rate_;
    int next_input_index_ = 0;
    std::uint64_t next_sequence_number_ = 0;

    Counter tasks_{"tessellation_tasks", "tasks", "Number of tessellation tasks dispatched to the SMs"};
    Counter moved_tasks_{
        "redistributed_tasks", "tasks",
        "Number of tessellation tasks sent to an SM other than the one that shaded their patches"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
