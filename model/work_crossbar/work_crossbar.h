#pragma once

#include "model/common/sockets.h"
#include "model/functional/packets/geometry.h"
#include "model/functional/raster/screen_map.h"
#include "model/functional/raster/stipple_counter.h"
#include "model/work_crossbar/work_crossbar_config.h"

namespace trilife {

/// Collects batches from the SMs in the distributor's round-robin order, which is API order, and sends each
/// batch to the GPCs whose screen tiles its triangles may overlap. The last batch of a draw is sent to all
/// GPCs.
///
/// It stays with one SM until a batch ends its sequence. Tessellation tasks have a round-robin order of their
/// own.
class WorkCrossbar : public Unit {
public:
    ModuleArray<Input<Ref<Batch>>> inputs;
    ModuleArray<Output<Ref<const Batch>>> outputs;
    /// A request names a draw. Once its last batch has arrived, the crossbar changes to the other order and
    /// replies.
    Input<std::uint64_t> drain_requests{"drain_requests", {1, 1}};
    Output<std::uint64_t> drain_replies{"drain_replies"};
    /// Batches for transform feedback. The last batch of such a draw goes to the GPCs only after
    /// `written_draws` has returned it, so the draw retires after its writes.
    Output<Ref<const Batch>> feedback{"feedback"};
    Input<Ref<const Batch>> written_draws{"written_draws", {1, 1}};

    WorkCrossbar(const sc_core::sc_module_name& name, Stepper& stepper, const WorkCrossbarConfig& config,
                 const ScreenMap& screen_map, int sm_count, int gpc_count);

    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    void before_end_of_elaboration() override;
    bool try_route_next_batch();
    bool try_complete_feedback();
    bool try_deliver_batch();

    const ScreenMap& screen_map_;
    Throughput rate_;
    StippleCounter stipple_counter_;
    int next_sm_index_ = 0, other_sm_index_ = 0;  // The second one is the position in the other order.
    std::uint64_t last_draw_number_ = 0;          // The last draw that has arrived completely.
    bool has_unsent_feedback_ = false, is_waiting_for_writes_ = false;
    Ref<Batch> batch_;
    std::uint64_t pending_gpc_mask_ = 0;  // Bit i is set while `batch_` remains to be sent to GPC i.

    Counter triangles_{"triangles", "triangles", "Number of triangles received from the SMs"};
    Counter copies_{"copies", "triangles",
                    "Number of triangles delivered; a triangle that spans several GPCs counts once for each"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
