#pragma once

#include <memory>

#include "model/common/memory_sockets.h"
#include "model/common/sockets.h"
#include "model/functional/packets/dispatch.h"
#include "model/functional/packets/global_access.h"
#include "model/functional/packets/warp_task.h"
#include "model/sm/local_access.h"
#include "model/sm/sm_config.h"
#include "model/texture/texture_request.h"

namespace trilife {

class CoreObserver;
struct L1DataArray;
struct PreparedProgram;
struct WarpSlot;

/// The programmable part of an SM: warp slots, register file, schedulers, execution units, shared memory, and
/// the instruction and constant caches. Warps retire in any order, and their receivers must have capacity for
/// them.
class ShaderCore : public Unit {
    struct Impl;

public:
    Input<Ref<WarpTask>> vertex_warps, pixel_warps;
    Output<Ref<WarpTask>> shaded_vertices{"shaded_vertices"}, shaded_pixels{"shaded_pixels"};
    // The sockets of the following stages may stay unbound, in pairs.
    Input<Ref<WarpTask>> tess_control_warps, tess_evaluation_warps, geometry_warps;
    Output<Ref<WarpTask>> shaded_patches{"shaded_patches"}, shaded_domain_points{"shaded_domain_points"},
        shaded_primitives{"shaded_primitives"};
    Input<Workgroup> workgroups;
    Output<Workgroup> finished_workgroups{"finished_workgroups"};

    Output<Ref<TextureRequest>> texture_requests{"texture_requests"};
    Input<Ref<TextureRequest>> texture_replies;
    Output<LocalAccess> local_requests{"local_requests"};  ///< Connects to the `L1Cache`.
    Input<LocalAccess> local_replies;
    Output<Ref<GlobalAccess>> global_requests{"global_requests"};  ///< Connects to the `L1Cache`.
    Input<Ref<GlobalAccess>> global_replies;

    /// Arguments: the task, the scheduler index and the warp index within that scheduler.
    Tap<const WarpTask&, int, int> warp_launched;

private:
    const std::unique_ptr<Impl> impl_;

public:
    MemoryOutput& instruction_memory;
    MemoryOutput& constant_memory;

    /// `sm_index` is the zero-based index of this SM in the whole chip.
    ShaderCore(const sc_core::sc_module_name& name, Stepper& stepper, const SmConfig& config, int sm_index,
               int sm_count);
    ~ShaderCore() override;

    /// These return the sockets of a graphics stage.
    Input<Ref<WarpTask>>& get_warp_input(Stage stage);
    Output<Ref<WarpTask>>& get_warp_output(Stage stage);

    /// Returns the SRAM of the shared memory, which the L1 may share.
    L1DataArray& get_data_array();

    /// Attaches `observer`. No warps may be resident.
    void set_observer(CoreObserver& observer);
    /// Prevents the schedulers from running ahead of the core's current cycle. Simulation is slower, and warp
    /// timing is unchanged.
    void disable_look_ahead();

protected:
    void step() override;

private:
    void before_end_of_elaboration() override;
    void update_lazy_counters(Cycle cycle) override;
    void publish_counts() override;
    void declare_resources();
    void serve_shared_units();
    void retire_warps(Stage stage, Output<Ref<WarpTask>>& output);
    void retire_compute_warps();
    void report_workgroups();
    Ref<WarpTask> retire_warp(Stage stage);
    void step_all_stages();
    bool is_output_blocked();
    template <class TaskInput>
    void launch_warps(Stage stage, TaskInput& input, std::uint64_t end_sequence_number);
    void launch_workgroups(std::uint64_t end_sequence_number);
    void launch_warp(WarpSlot slot, PreparedProgram& program, Ref<WarpTask> task);
    void begin_draw(const LaunchContext& draw);
    void update_resident_count(Cycle cycle, int delta);
};

}  // namespace trilife
