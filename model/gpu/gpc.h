#pragma once

#include "model/binner/binner.h"
#include "model/gpu/gpu_config.h"
#include "model/gpu/replaceable.h"

namespace trilife {

/// A streaming multiprocessor, with the stages of its PolyMorph engine.
class Sm : public Module {
    Stepper stepper_;
    OwnedUnits units_;

public:
    VertexFetch& vertex_fetch;
    ViewportTransform& viewport;
    AttributeSetup& attribute_setup;
    ShaderCore& core;
    TextureUnit& texture;
    L1Cache& l1;
    TessControlUnit& tess_control;
    Tessellator& tessellator;
    GeometryUnit& geometry;
    /// The socket for the pre-ROP: that of `attribute_setup` if its plane storage is limited, and otherwise
    /// that of `core`.
    Output<Ref<WarpTask>>& shaded_pixels;

    /// `index` is the SM's chip-wide index, starting at 0. Unless `can_draw` is true, the SM terminates its
    /// graphics sockets.
    Sm(const sc_core::sc_module_name& name, const GpuConfig& config, int index, bool can_draw);

    std::vector<MemoryOutput*> list_memory_clients();

private:
    void before_end_of_elaboration() override;

    std::unique_ptr<Unit> terminator_;
};

/// A graphics processing cluster. If it does not draw, it terminates the sockets of `raster` and `pre_rop`.
class Gpc : public Module {
    Stepper stepper_;
    OwnedUnits units_;

public:
    Binner binner;
    RasterEngine& raster;
    PreRop& pre_rop;
    /// The socket for the work crossbar: that of `binner` if it is enabled, and otherwise that of `raster`.
    Input<Ref<const Batch>>& batches;
    ModuleArray<Sm> sms;

    Gpc(const sc_core::sc_module_name& name, const GpuConfig& config, const ScreenMap& screen, int index,
        int first_sm_index);

private:
    std::unique_ptr<Unit> terminator_;
};

}  // namespace trilife
