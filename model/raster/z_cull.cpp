#include "model/raster/z_cull.h"

#include <cmath>

namespace trilife {
namespace {

bool has_relation(Compare test, Compare relation) {
    return (static_cast<unsigned>(test) & static_cast<unsigned>(relation)) != 0;
}

/// Returns true if a sample that fails the depth test can still modify the stencil value.
bool can_write_stencil_on_failure(const StencilFace& face) {
    return face.write_mask != 0 &&
           (face.fail != StencilAction::Keep || face.depth_fail != StencilAction::Keep);
}

}  // namespace

ZCull::ZCull(const RasterConfig& config)
    : max_tile_count_(config.z_cull ? config.z_cull_pixels / tile_pixels : 0),
      update_queue_capacity_(config.z_cull_update_queue),
      precision_margin_(std::ldexp(1.0F, -config.z_cull_bits)),
      is_accept_enabled_(config.z_cull_accept) {}

void ZCull::begin_draw(const Draw& draw) {
    const Surface& target = draw.state.targets.depth;
    blocks_per_tile_ = draw.state.targets.samples;
    if (std::exchange(depth_generation_, draw.depth_history.generation) != draw.depth_history.generation) {
        last_invalid_far_draw_ = last_invalid_near_draw_ = draw.sequence_number - 1;
        default_bounds_ = {};
        first_draw_number_ = draw.sequence_number;
        clear_depth_ = draw.depth_history.clear_depth;
        if (clear_depth_)
            default_bounds_.min_depth = default_bounds_.max_depth = *clear_depth_ =
                std::clamp(*clear_depth_, 0.0F, 1.0F);
        tiles_per_row_ = (target.width + tile_size - 1) / tile_size;
        const std::size_t tile_count = tiles_per_row_ * ((target.height + tile_size - 1) / tile_size);
        tiles_.resize(std::max(tiles_.size(), std::min(tile_count, max_tile_count_)));
        quantization_margin_ =
            std::max(precision_margin_, target.format == Format::D16 ? 0x1p-15F : 0x1p-22F);
    }
    if (is_accept_enabled_)
        written_ranges_.resize(std::max(written_ranges_.size(), tiles_.size() * blocks_per_tile_));

    const DepthStencilState& depth_stencil_state = draw.state.depth_stencil;
    const bool can_increase_depth = has_relation(depth_stencil_state.depth_test, Compare::Greater),
               can_decrease_depth = has_relation(depth_stencil_state.depth_test, Compare::Less);
    if (depth_stencil_state.depth_write && can_increase_depth) {
        last_invalid_far_draw_ = draw.sequence_number;
        default_bounds_.max_depth = 1;
    }
    if (depth_stencil_state.depth_write && can_decrease_depth) {
        last_invalid_near_draw_ = draw.sequence_number;
        default_bounds_.min_depth = 0;
    }

    // A shader that stores must also run for the samples that then fail a late test.
    const bool needs_shader = draw.depth_timing == DepthTiming::Late &&
                              (draw.get_header(Stage::Pixel).depth_row != ShaderHeader::no_row ||
                               draw.get_header(Stage::Pixel).writes_memory);
    const bool can_cull =
        draw.depth_timing != DepthTiming::None && !needs_shader && draw.state.targets.layers == 1 &&
        !(depth_stencil_state.stencil && (can_write_stencil_on_failure(depth_stencil_state.front) ||
                                          can_write_stencil_on_failure(depth_stencil_state.back)));
    can_reject_far_ = can_cull && !can_increase_depth;
    can_reject_near_ = can_cull && !can_decrease_depth;

    writes_depth_ = depth_stencil_state.depth_write;
    has_shader_depth_ = draw.depth_timing == DepthTiming::Late &&
                        draw.get_header(Stage::Pixel).depth_row != ShaderHeader::no_row;
    // A line can cover samples outside its triangles.
    is_span_exact_ = get_rasterized_vertex_count(draw) == 3;
    const bool can_accept = !has_shader_depth_ && !depth_stencil_state.depth_bounds;
    can_accept_near_ = can_accept && can_decrease_depth && !can_increase_depth;
    can_accept_far_ = can_accept && can_increase_depth && !can_decrease_depth;
    is_tracking_writes_ = is_accept_enabled_ && clear_depth_ && draw.depth_timing != DepthTiming::None;
}

DepthSpan ZCull::compute_tile_span(int x, int y, const DepthPlane& plane, DepthSpan triangle_span) const {
    const DepthPlane::TilePlane tile_plane = plane.to_tile_plane(x, y);
    const float delta_x = tile_plane.dx * tile_size, delta_y = tile_plane.dy * tile_size;
    // Upper bound on the rounding error of a sample's depth, from the ROP's arithmetic and the target's
    // format.
    const float margin =
        quantization_margin_ + (std::abs(tile_plane.z) + std::abs(delta_x) + std::abs(delta_y)) * 0x1p-21F;
    const float min_z = std::max(triangle_span.min_depth,
                                 tile_plane.z + std::min(delta_x, 0.0F) + std::min(delta_y, 0.0F)),
                max_z = std::min(triangle_span.max_depth,
                                 tile_plane.z + std::max(delta_x, 0.0F) + std::max(delta_y, 0.0F));
    return {std::min(min_z, plane.max_depth) - margin, std::max(max_z, plane.min_depth) + margin};
}

bool ZCull::is_tile_occluded(int x, int y, const DepthPlane& plane, DepthSpan triangle_span) const {
    const std::size_t tile_index = get_tile_index(x, y);
    if (tile_index >= tiles_.size()) return false;
    const Tile& tile = tiles_[tile_index];
    const DepthSpan span = compute_tile_span(x, y, plane, triangle_span);
    return (can_reject_far_ &&
            span.min_depth >
                (tile.draw_number > last_invalid_far_draw_ ? tile.bounds : default_bounds_).max_depth) ||
           (can_reject_near_ &&
            span.max_depth <
                (tile.draw_number > last_invalid_near_draw_ ? tile.bounds : default_bounds_).min_depth);
}

bool ZCull::record_tile(int x, int y, const TileCoverage& coverage, const DepthPlane& plane,
                        DepthSpan triangle_span) {
    const std::size_t tile_index = get_tile_index(x, y);
    if (tile_index >= tiles_.size()) return false;
    constexpr DepthSpan unbounded{-INFINITY, INFINITY};
    DepthSpan span = compute_tile_span(x, y, plane, is_span_exact_ ? triangle_span : unbounded);
    if (has_shader_depth_ || !(span.min_depth <= span.max_depth)) span = unbounded;
    bool is_accepted = true;
    for (std::size_t block = 0; block < blocks_per_tile_; ++block)
        if (coverage.words[block])
            is_accepted &= record_block(written_ranges_[tile_index * blocks_per_tile_ + block], span);
    return is_accepted;
}

bool ZCull::record_block(WrittenRange& range, DepthSpan span) const {
    DepthSpan& written = range.depths;
    if (std::exchange(range.first_draw_number, first_draw_number_) != first_draw_number_)
        written = {*clear_depth_, *clear_depth_};
    const bool is_accepted = (can_accept_near_ && span.max_depth < written.min_depth) ||
                             (can_accept_far_ && span.min_depth > written.max_depth);
    if (writes_depth_)
        written = {std::min(written.min_depth, span.min_depth), std::max(written.max_depth, span.max_depth)};
    return is_accepted;
}

void ZCull::update_bounds(const DepthBounds& update) {
    update_queue_.push(update);
    while (update_queue_.size() * blocks_per_tile_ > update_queue_capacity_)
        apply_bounds(update_queue_.pop());
}

void ZCull::apply_bounds(const DepthBounds& bounds) {
    // If both bounds are invalid, they may belong to a previous target with a different tile layout.
    if (bounds.draw_number <= std::min(last_invalid_far_draw_, last_invalid_near_draw_)) return;
    if (const std::size_t tile_index = get_tile_index(bounds.x, bounds.y); tile_index < tiles_.size())
        tiles_[tile_index] = {bounds.draw_number, {bounds.min_depth, bounds.max_depth}};
}

}  // namespace trilife
