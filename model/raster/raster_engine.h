#pragma once

#include "model/common/sockets.h"
#include "model/functional/raster/tile_rasterizer.h"
#include "model/raster/raster_config.h"
#include "model/raster/z_cull.h"

namespace trilife {

/// Rasterizes triangles into 2x2 quads for the screen tiles that its GPC owns. Its stages are face culling,
/// triangle setup, coarse raster, Z-cull and fine raster.
class RasterEngine : public Unit {
public:
    Input<Ref<const Batch>> batches;
    Input<DepthBounds> depth_bounds;
    Output<QuadTile> tiles{"tiles"};

    Tap<const Triangle&> triangle_set_up;
    /// Arguments: the triangle, and the x and y of the tile's bottom-left pixel.
    Tap<const Triangle&, int, int> tile_z_culled;

    RasterEngine(const sc_core::sc_module_name& name, Stepper& stepper, const RasterConfig& config,
                 const ScreenMap& screen_map, int gpc_index);

protected:
    void step() override;

private:
    void begin_draw(const Draw& draw);
    bool try_set_up_next_triangle(const Batch& batch);
    bool try_rasterize_next_tile();
    bool try_emit_tile();

    const std::uint64_t gpc_bit_;
    Throughput cull_stage_, setup_stage_, coarse_stage_, fine_stage_, depth_only_stage_, block_stage_;
    TileRasterizer rasterizer_;
    ZCull z_cull_;

    std::uint64_t draw_number_ = 0;
    int sample_count_ = 1;
    bool draws_triangles_ = true;
    std::size_t next_triangle_index_ = 0;
    Pool<Triangle>& triangle_pool_ = get_context().get_shared<Pool<Triangle>>();
    Ref<const Triangle> triangle_;
    DepthSpan triangle_depth_span_;
    bool has_pending_tile_ = false, is_tile_accepted_ = false;
    TileCoverage coverage_;

    Counter culled_{"culled", "triangles", "Number of triangles rejected by face culling or for zero area"};
    Counter triangles_{"triangles_set_up", "triangles",
                       "Number of triangles whose edge functions and plane equations were computed"};
    Counter coarse_tiles_{"coarse_tiles", "tiles", "Number of 8x8 tiles emitted by the coarse raster"};
    Counter z_culled_{"z_culled_tiles", "tiles", "Number of coarse raster tiles rejected by Z-cull"};
    Counter z_accepted_{"z_accepted_tiles", "tiles",
                        "Number of emitted tiles that Z-cull proved to pass the depth test"};
    Counter quads_{"quads", "quads", "Number of quads emitted with at least one covered sample"};
    Counter samples_covered_{"samples", "samples", "Number of covered samples emitted"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
