#pragma once

#include "model/pre_rop/warp_dispatcher.h"
#include "model/pre_rop/warp_exporter.h"

namespace trilife {

/// Connects a GPC to the ROPs. Tiles pass through EarlyZQueue, WarpDispatcher, the SMs and WarpExporter, and
/// DrawTracker reports completed draws to the front end.
class PreRop : public Unit {
public:
    Input<QuadTile> tiles;
    Output<DepthBounds> depth_bounds{"depth_bounds"};
    ModuleArray<Output<Ref<PixelWarp>>> warps;
    ModuleArray<Input<Ref<WarpTask>>> shaded;
    Output<RopRequest> requests{"requests"};
    Input<RopReply> replies;
    Output<DrawRetired> retired{"retired"};

    PreRop(const sc_core::sc_module_name& name, Stepper& stepper, const PreRopConfig& config,
           const ScreenMap& screen_map, int gpc_index, int sm_count, int rop_count);

    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    void receive_replies();

    PreRopCounters counters_;
    RopRequestPort rop_port_;
    std::vector<WarpReorderBuffer> reorder_buffers_;
    DrawTracker draw_tracker_;
    EarlyZQueue early_z_queue_;
    WarpDispatcher dispatcher_;
    WarpExporter exporter_;
};

}  // namespace trilife
