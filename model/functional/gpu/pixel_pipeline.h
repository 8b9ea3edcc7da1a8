#pragma once

#include <optional>

#include "model/functional/compute/shader_runner.h"
#include "model/functional/gpu/functional_gpu_config.h"
#include "model/functional/raster/stipple_counter.h"
#include "model/functional/raster/tile_rasterizer.h"
#include "model/functional/rop/pixel_operations.h"

namespace trilife {

/// The untimed pipeline from shaded batches to the render targets. It keeps one tile coalescer per GPC, so
/// that its warps are those of the timed model.
class PixelPipeline {
public:
    /// Both arguments must outlive the pipeline.
    PixelPipeline(const FunctionalGpuConfig& config, ShaderRunner& shaders);

    /// `memory` must contain the draw's targets. It and `draw` must stay valid until `end_draw`.
    void begin_draw(const Draw& draw, std::span<std::uint8_t> memory);
    void add_batch(Batch& batch);
    /// Shades the partly filled warps.
    void end_draw();

private:
    struct Gpc {
        TileCoalescer coalescer;
        int first_sm_index = 0;  // The chip numbers its SMs GPC by GPC.
    };

    void rasterize_triangle(const Batch& batch, const ScreenTriangle& screen_triangle,
                            std::int64_t signed_area);
    void process_tile(QuadTile& tile);
    void shade_closed_warps(Gpc& gpc);
    /// Tests and blends quads [`first_quad`, `end_quad`) of `warp`, which share one tile.
    void write_quads(const PixelWarp& warp, int first_quad, int end_quad);

    const ScreenMap& screen_map_;
    const WarpLocation chip_size_;
    ShaderRunner& shaders_;
    Pool<Triangle> triangle_pool_;
    Pool<PixelWarp> warp_pool_;
    StippleCounter stipple_counter_;
    TileRasterizer rasterizer_;
    std::vector<Gpc> gpcs_;

    const Draw* draw_ = nullptr;
    std::span<std::uint8_t> memory_;
    PixelOperations operations_;
    std::optional<SurfaceSplitter> depth_splitter_;
    boost::container::static_vector<SurfaceSplitter, max_color_targets> color_splitters_;
};

}  // namespace trilife
