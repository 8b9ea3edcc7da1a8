#include "model/functional/gpu/pixel_pipeline.h"

#include "model/functional/geometry/clipper.h"
#include "model/functional/raster/final_coverage.h"
#include "model/functional/raster/triangle_setup.h"

namespace trilife {

PixelPipeline::PixelPipeline(const FunctionalGpuConfig& config, ShaderRunner& shaders)
    : screen_map_(config.screen_map),
      chip_size_(config.chip_size),
      shaders_(shaders),
      rasterizer_(screen_map_, TileRasterizer::all_gpcs) {
    const std::vector<SmLocation>& locations = screen_map_.get_sm_locations();
    for (int first_sm_index = 0; first_sm_index < std::ssize(locations);) {
        const auto sm_count =
            static_cast<int>(std::ranges::count(locations, std::ssize(gpcs_), &SmLocation::gpc));
        gpcs_.push_back({TileCoalescer(config.coalescer, sm_count, screen_map_.get_tile_shift(), warp_pool_),
                         first_sm_index});
        first_sm_index += sm_count;
    }
}

void PixelPipeline::begin_draw(const Draw& draw, std::span<std::uint8_t> memory) {
    const Targets& targets = draw.state.targets;
    draw_ = &draw;
    memory_ = memory;
    rasterizer_.begin_draw(draw);
    operations_ = PixelOperations(draw);
    if (draw.depth_timing != DepthTiming::None) depth_splitter_.emplace(targets.depth);
    color_splitters_.clear();
    for (const PixelOperations::ColorOutput& output : operations_.color_outputs)
        color_splitters_.emplace_back(targets.color[output.target_index]);
}

void PixelPipeline::add_batch(Batch& batch) {
    if (!batch.is_rasterized()) return;
    Clipper::transform_batch(batch);
    stipple_counter_.number_lines(batch);
    for (const ScreenTriangle& triangle : batch.triangles)
        if (const std::int64_t signed_area = compute_signed_area(triangle); !is_culled(*draw_, signed_area))
            rasterize_triangle(batch, triangle, signed_area);
}

void PixelPipeline::end_draw() {
    for (Gpc& gpc : gpcs_) {
        gpc.coalescer.flush();
        shade_closed_warps(gpc);
    }
}

void PixelPipeline::rasterize_triangle(const Batch& batch, const ScreenTriangle& screen_triangle,
                                       std::int64_t signed_area) {
    QuadTile tile;
    for (rasterizer_.begin_triangle(screen_triangle, batch.lines); rasterizer_.try_advance_tile();) {
        if (!rasterizer_.compute_coverage(tile.coverage)) continue;
        // Many small triangles cover no sample, so setup waits for the first covered tile.
        if (!tile.triangle) {
            Ref<Triangle> triangle = triangle_pool_.allocate();
            triangle->batch = &batch;
            set_up_planes(*draw_, screen_triangle, signed_area, *triangle);
            tile.triangle = std::move(triangle);
        }
        tile.x = static_cast<std::uint16_t>(rasterizer_.get_tile_x());
        tile.y = static_cast<std::uint16_t>(rasterizer_.get_tile_y());
        process_tile(tile);
    }
}

void PixelPipeline::process_tile(QuadTile& tile) {
    const Draw& draw = *draw_;
    const bool is_early_z = draw.depth_timing == DepthTiming::Early;
    if (is_early_z)
        depth_splitter_->split_tile(
            tile.x, tile.y, tile.triangle->layer, tile.coverage, [&](const SampleRun& run) {
                PixelOperations::test_early(operations_.depth_stencil_test, *tile.triangle, tile.x, tile.y,
                                            run, &memory_[run.address], tile.coverage);
            });
    const int sample_count = tile.coverage.count_samples(draw.state.targets.samples);
    if (is_early_z || !draw.needs_pixel_shading) draw.counts[QueryCounter::SamplesPassed] += sample_count;
    if (sample_count == 0 || !draw.needs_pixel_shading) return;

    const SmLocation owner = screen_map_.get_owner(tile.x, tile.y);
    gpcs_[owner.gpc].coalescer.add_tile(tile, owner.sm);
    shade_closed_warps(gpcs_[owner.gpc]);
}

void PixelPipeline::shade_closed_warps(Gpc& gpc) {
    WarpLocation location = chip_size_;
    for (auto& closed_warps = gpc.coalescer.closed_warps; !closed_warps.empty(); closed_warps.pop_front()) {
        location.sm = gpc.first_sm_index + closed_warps.front().owner_sm_index;
        PixelWarp& warp = *closed_warps.front().warp;
        shaders_.run_warp(warp, memory_, location);
        apply_shader_coverage(warp);
        for (int first_quad = 0, end_quad = 0; first_quad < std::ssize(warp.quads); first_quad = end_quad) {
            end_quad = warp.find_tile_end(first_quad);
            write_quads(warp, first_quad, end_quad);
        }
    }
}

void PixelPipeline::write_quads(const PixelWarp& warp, int first_quad, int end_quad) {
    std::uint64_t& passed_count = draw_->counts[QueryCounter::SamplesPassed];
    const bool is_late_z = draw_->depth_timing == DepthTiming::Late;
    WarpSampleMask passed;
    if (is_late_z) {
        depth_splitter_->split_quads(warp, first_quad, end_quad, true, [&](const SampleRun& run) {
            operations_.test_late(operations_.depth_stencil_test, warp, run, &memory_[run.address], passed);
        });
        passed_count += passed.count_samples();
    } else if (draw_->depth_timing == DepthTiming::None) {
        for (int i = first_quad; i < end_quad; ++i) passed_count += std::popcount(warp.quads[i].coverage);
    }
    for (std::size_t i = 0; i < color_splitters_.size(); ++i)
        color_splitters_[i].split_quads(warp, first_quad, end_quad, false, [&](SampleRun run) {
            if (is_late_z) run.samples &= passed.get_bits(run.first_warp_sample);
            if (run.samples)
                PixelOperations::write_color(operations_.color_outputs[i], warp.outputs.data(), run,
                                             &memory_[run.address]);
        });
}

}  // namespace trilife
