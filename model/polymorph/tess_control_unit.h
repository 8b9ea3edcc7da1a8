#pragma once

#include "model/common/sockets.h"
#include "model/functional/tessellation/patch_warp.h"
#include "model/polymorph/patch_ring.h"
#include "model/polymorph/polymorph_config.h"

namespace trilife {

/// Launches the tessellation control warps of an SM's shaded batches. It writes the records of the patches
/// that they do not discard to the SM's attribute ring, and then sends the warps in order to the task
/// distributor.
class TessControlUnit : public Unit {
public:
    Input<Ref<Batch>> batches;
    Output<Ref<WarpTask>> warps{"warps"};
    Input<Ref<WarpTask>> shaded;
    Output<TessellationTask> patches{"patches"};  ///< Each task is the entire output of one warp.
    MemoryOutput memory{"memory"};

    /// Reports each warp as it takes its patches from a batch.
    Tap<const WarpTask&, const WarpTask&> task_derived;

    /// `sm_index` is the chip-wide index of the SM, starting at 0.
    TessControlUnit(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config,
                    int sm_index);

    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    struct PendingWarp {
        Ref<PatchWarp> warp;
        int pending_write_count = 0;
    };

    bool try_launch_warp();
    bool try_store_patches();
    bool try_forward_patches();

    const PolymorphConfig& config_;
    const Address ring_offset_;
    Pool<PatchWarp>& warp_pool_ = get_context().get_shared<Pool<PatchWarp>>();
    PatternCache& patterns_ = get_context().get_shared<PatternCache>();
    Fifo<PendingWarp> pending_warps_;
    std::size_t stored_warp_count_ = 0;  // The leading entries of `pending_warps_` whose writes have begun.
    std::uint64_t forwarded_warp_count_ = 0;
    PatchRingAccess writes_;
    Address ring_write_offset_ = 0;

    Counter patches_{"patches_shaded", "patches",
                     "Number of patches processed by tessellation control shaders"};
    Counter discarded_patches_{"discarded_patches", "patches",
                               "Number of patches discarded because an outer level was not positive"};
    Counter patch_bytes_{"patch_bytes", "bytes", "Patch bytes written to the attribute ring"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
