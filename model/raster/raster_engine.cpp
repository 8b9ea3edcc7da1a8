#include "model/raster/raster_engine.h"

#include <algorithm>
#include <functional>

namespace trilife {

RasterEngine::RasterEngine(const sc_core::sc_module_name& name, Stepper& stepper, const RasterConfig& config,
                           const ScreenMap& screen_map, int gpc)
    : Unit(name, stepper),
      batches("batches", config.batches),
      depth_bounds("depth_bounds", config.depth_bounds),
      gpc_bit_(std::uint64_t{1} << gpc),
      cull_stage_(config.cull_rate),
      setup_stage_(config.setup_rate),
      coarse_stage_(config.coarse_rate),
      fine_stage_(config.pixel_rate),
      depth_only_stage_(config.depth_only_rate),
      block_stage_(config.block_rate),
      rasterizer_(screen_map, gpc),
      z_cull_(config) {
    get_resources().add_stage("face_culling", {&config.cull_rate}, cull_stage_);
    get_resources().add_stage("triangle_setup", {&config.setup_rate}, setup_stage_);
    get_resources().add_stage("coarse_raster", {&config.coarse_rate}, coarse_stage_);
    get_resources().add_stage("fine_raster", {&config.pixel_rate}, fine_stage_);
    get_resources().add_stage("depth_only_raster", {&config.depth_only_rate}, depth_only_stage_);
    get_resources().add_stage("edge_tests", {&config.block_rate}, block_stage_);
}

void RasterEngine::step() {
    while (depth_bounds.peek()) z_cull_.update_bounds(depth_bounds.pop());
    while (const Ref<const Batch>* next_batch = batches.peek()) {
        const Batch& batch = **next_batch;
        if (batch.draw->sequence_number != draw_number_) begin_draw(*batch.draw);
        while (triangle_ || next_triangle_index_ < batch.triangles.size())
            if (!(has_pending_tile_ ? try_emit_tile()
                  : triangle_       ? try_rasterize_next_tile()
                                    : try_set_up_next_triangle(batch)))
                return;
        if (batch.is_last_in_draw) {
            if (!tiles.ready()) return;
            tiles.send({.draw = batch.draw}, 0);
            draw_probe_.set(now() + 1, 0);
        }
        batches.pop();
        next_triangle_index_ = 0;
    }
}

void RasterEngine::begin_draw(const Draw& draw) {
    draw_number_ = draw.sequence_number;
    rasterizer_.begin_draw(draw);
    sample_count_ = draw.state.targets.samples;
    draws_triangles_ = get_rasterized_vertex_count(draw) == 3;
    z_cull_.begin_draw(draw);
    draw_probe_.set(now(), draw.ordinal);
}

// Skips culled triangles and sets up the next remaining one, if any. Returns false if the cull or setup stage
// is busy.
bool RasterEngine::try_set_up_next_triangle(const Batch& batch) {
    std::int64_t culled_count = 0, signed_area = 0;
    for (; next_triangle_index_ < batch.triangles.size(); ++next_triangle_index_) {
        const ScreenTriangle& screen_triangle = batch.triangles[next_triangle_index_];
        if (!(screen_triangle.gpc_mask & gpc_bit_)) continue;
        signed_area = compute_signed_area(screen_triangle);
        if (!is_culled(*batch.draw, signed_area)) break;
        if (culled_count++ == 0 && !reached(cull_stage_.get_next_free_cycle())) return false;
    }
    if (culled_count) busy_until(cull_stage_.reserve_cycles(now(), culled_count));
    culled_ += culled_count;
    if (next_triangle_index_ == batch.triangles.size()) return true;
    if (!reached(std::max(cull_stage_.get_next_free_cycle(), setup_stage_.get_next_free_cycle())))
        return false;

    const ScreenTriangle& screen_triangle = batch.triangles[next_triangle_index_++];
    Ref<Triangle> triangle = triangle_pool_.allocate();
    triangle->batch = &batch;
    triangle_depth_span_ = set_up_planes(*batch.draw, screen_triangle, signed_area, *triangle);
    triangle_ = std::move(triangle);
    rasterizer_.begin_triangle(screen_triangle, batch.lines);
    ++triangles_;
    log_debug("set up a triangle of draw {}", batch.draw->ordinal);
    triangle_set_up(*triangle_);
    busy_until(setup_stage_.reserve_cycles(now()));
    return true;
}

/// Advances the coarse raster by one tile, applies Z-cull and computes the tile's coverage. Returns false if
/// the coarse raster stage is busy.
bool RasterEngine::try_rasterize_next_tile() {
    if (!reached(coarse_stage_.get_next_free_cycle())) return false;
    if (!rasterizer_.try_advance_tile()) {
        triangle_.reset();
        return true;
    }
    const int x = rasterizer_.get_tile_x(), y = rasterizer_.get_tile_y();
    ++coarse_tiles_;
    busy_until(coarse_stage_.reserve_cycles(now()));
    if (z_cull_.is_active() && z_cull_.is_tile_occluded(x, y, triangle_->depth, triangle_depth_span_)) {
        ++z_culled_;
        log_debug("Z-cull rejects the tile at ({}, {})", x, y);
        tile_z_culled(*triangle_, x, y);
        return true;
    }
    has_pending_tile_ = rasterizer_.compute_coverage(coverage_);
    // The two triangles of a point or line share their edge tests.
    if (!has_pending_tile_ && draws_triangles_) busy_until(block_stage_.reserve_cycles(now()));
    is_tile_accepted_ = has_pending_tile_ && z_cull_.is_tracking_writes() &&
                        z_cull_.record_tile(x, y, coverage_, triangle_->depth, triangle_depth_span_);
    return true;
}

bool RasterEngine::try_emit_tile() {
    if (!reached(std::max({fine_stage_.get_next_free_cycle(), depth_only_stage_.get_next_free_cycle(),
                           block_stage_.get_next_free_cycle()})) ||
        !tiles.ready())
        return false;
    const int quad_count = coverage_.count_quads(sample_count_);
    quads_ += quad_count;
    samples_covered_ += coverage_.count_samples(sample_count_);
    busy_until((triangle_->get_draw().needs_pixel_shading ? fine_stage_ : depth_only_stage_)
                   .reserve_cycles(now(), quad_count * quad_size));
    busy_until(block_stage_.reserve_cycles(
        now(),
        std::count_if(coverage_.words.begin(), coverage_.words.begin() + sample_count_, std::identity())));
    z_accepted_ += is_tile_accepted_;
    tiles.send({triangle_,
                {},
                static_cast<std::uint16_t>(rasterizer_.get_tile_x()),
                static_cast<std::uint16_t>(rasterizer_.get_tile_y()),
                coverage_,
                is_tile_accepted_},
               0);
    has_pending_tile_ = false;
    return true;
}

}  // namespace trilife
