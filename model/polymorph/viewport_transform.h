#pragma once

#include "model/common/memory_sockets.h"
#include "model/common/sockets.h"
#include "model/functional/packets/geometry.h"
#include "model/polymorph/polymorph_config.h"

namespace trilife {

/// Receives an SM's shaded batches in order, clips and projects them, and stores their varyings in the SM's
/// attribute ring. The output of a vertex shader that is not the last stage goes to the next stage instead.
class ViewportTransform : public Unit {
public:
    Input<Ref<Batch>> launched;
    Input<Ref<WarpTask>> shaded;
    Output<Ref<Batch>> tessellation_inputs{"tessellation_inputs"}, geometry_inputs{"geometry_inputs"};
    Input<Ref<Batch>> generated;  ///< The output of the evaluation shader or the geometry shader.
    Output<Ref<Batch>> batches{"batches"};
    MemoryOutput ring{"ring"};

    /// `sm_index` is the chip-wide index of the SM, starting at 0.
    ViewportTransform(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config,
                      int sm_index);

protected:
    void step() override;

private:
    struct TransformedBatch {
        Ref<Batch> batch;
        Cycle done_cycle = 0;
        int pending_write_count = 0;
    };

    const Batch* peek_shaded_batch();
    bool try_send_to_next_stage();
    Input<Ref<Batch>>* select_input();
    bool try_transform_batch();
    void allocate_varyings(Batch& batch, LaneMask visible_lanes);
    bool try_store_varyings();
    bool try_forward_batch();

    const PolymorphConfig& config_;
    const Address ring_offset_;
    // The batches sent to `geometry_inputs` whose output has not ended. Later batches must not overtake them.
    int pending_sequence_count_ = 0;
    Throughput rate_, write_stage_;
    Cycle clipping_done_cycle_ = 0;
    Fifo<TransformedBatch> transformed_batches_;
    std::uint64_t forwarded_batch_count_ = 0;
    Address ring_write_offset_ = 0;
    // Address range of the newest batch's varyings that remains to be written.
    Address next_store_address_ = 0, end_store_address_ = 0;

    Counter primitives_{"primitives", "primitives",
                        "Number of primitives processed by the viewport transform"};
    Counter culled_{"culled", "primitives",
                    "Number of primitives culled because they are outside the frustum or scissor rectangle, "
                    "have non-finite coordinates, or lie between samples"};
    Counter clipped_{
        "clipped", "primitives",
        "Number of primitives clipped against the near, far or a user clip plane, or the guard band"};
    Counter plane_clips_{"cuts", "cuts", "Number of clip operations, one per primitive and plane"};
    Counter varying_bytes_{"varying_bytes", "bytes", "Varying bytes written to the attribute ring"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
