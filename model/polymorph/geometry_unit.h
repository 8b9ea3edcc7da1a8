#pragma once

#include "model/common/sockets.h"
#include "model/functional/geometry/geometry_warp.h"
#include "model/polymorph/polymorph_config.h"

namespace trilife {

/// Launches the geometry shader's warps, each with space reserved for the most output that it declares, and
/// assembles their vertices into batches in order. These wait in the warp's space until they can be sent.
/// Tessellated batches of a draw without a geometry shader pass through.
class GeometryUnit : public Unit {
public:
    /// The output of the vertex shader and of the evaluation shader. The distributor ensures that only one of
    /// them has work at a time.
    Input<Ref<Batch>> vertex_batches, tessellated_batches;
    Output<Ref<WarpTask>> warps{"warps"};
    Input<Ref<WarpTask>> shaded;
    Output<Ref<Batch>> batches{"batches"};

    /// Reports each warp as it takes its primitives from a batch, and each batch as it is assembled from a
    /// warp.
    Tap<const WarpTask&, const WarpTask&> task_derived;

    GeometryUnit(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config);

    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    bool try_accept_batch();
    bool try_launch_warp();
    bool try_assemble_warp();
    bool try_output_batch();
    double compute_assembly_cycles(const GeometryWarp& warp, int vertex_count) const;
    bool has_space_for_next_warp() const;

    const PolymorphConfig& config_;
    Pool<GeometryWarp>& warp_pool_ = get_context().get_shared<Pool<GeometryWarp>>();
    Pool<Batch>& batch_pool_ = get_context().get_shared<Pool<Batch>>();
    Throughput rate_;
    Ref<GeometryWarp> next_warp_;
    std::size_t next_invocation_ = 0;  // The first invocation of the first input batch that has no warp yet.
    Fifo<Ref<GeometryWarp>> pending_warps_;
    std::size_t reserved_bytes_ = 0;
    Fifo<Cycle> assembly_end_cycles_;  // One entry for each leading warp whose assembly has begun.

    Counter invocations_{"geometry_invocations", "invocations", "Number of geometry shader invocations"};
    Counter vertices_{"emitted_vertices", "vertices", "Number of vertices emitted by geometry shaders"};
    Counter primitives_{"emitted_primitives", "primitives",
                        "Number of primitives output by geometry shaders, on all streams"};
    Probe draw_probe_{"draw", 32};
    Probe reserved_probe_{"reserved_bytes", 25};
};

}  // namespace trilife
