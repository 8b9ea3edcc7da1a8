#pragma once

#include <vector>

#include "base/fifo.h"
#include "model/functional/packets/pixels.h"
#include "model/functional/raster/triangle_setup.h"
#include "model/raster/raster_config.h"

namespace trilife {

/// Stores depth bounds for each 8x8 tile of the depth target, and uses them to reject entire tiles before
/// they reach the ROP. The bounds come from ROP replies, so they may be stale. A stale far bound remains
/// valid while no draw can increase a depth, and a stale near bound while no draw can decrease one. A draw
/// that can do so invalidates the corresponding bounds. Draws to several layers are never culled.
///
/// For trivial accept, it also keeps a range that contains every depth that may have been written to each
/// block of 64 samples since the last clear. The raster engine extends that range in API order, so it is
/// never stale.
class ZCull {
public:
    explicit ZCull(const RasterConfig& config);

    /// Must be called for every draw, in API order. It invalidates the bounds that `draw` may violate.
    void begin_draw(const Draw& draw);

    /// Returns true if the current draw's state allows tiles to be rejected.
    bool is_active() const { return can_reject_far_ || can_reject_near_; }

    /// Returns true if every sample of a triangle in the tile at (`x`, `y`) would fail the depth test.
    bool is_tile_occluded(int x, int y, const DepthPlane& plane, DepthSpan triangle_span) const;

    /// Returns true if `record_tile` must be called for each covered tile of the current draw.
    bool is_tracking_writes() const { return is_tracking_writes_; }

    /// Extends the written ranges of the covered blocks of the tile at (`x`, `y`) by a triangle. Returns true
    /// if every sample of the triangle in that tile passes the depth test.
    bool record_tile(int x, int y, const TileCoverage& coverage, const DepthPlane& plane,
                     DepthSpan triangle_span);

    void update_bounds(const DepthBounds& update);

private:
    struct Tile {
        std::uint64_t draw_number = 0;  // Draw after whose depth test `bounds` were computed.
        DepthSpan bounds;
    };
    struct WrittenRange {
        std::uint64_t first_draw_number =
            0;  // The value of `first_draw_number_` for which `depths` is valid.
        DepthSpan depths;
    };

    /// Returns bounds on the depths of a triangle's samples in the tile at (`x`, `y`), including rounding
    /// errors.
    DepthSpan compute_tile_span(int x, int y, const DepthPlane& plane, DepthSpan triangle_span) const;

    /// Extends `range` by `span`. Returns true if every depth in `span` passes the test against the old
    /// range.
    bool record_block(WrittenRange& range, DepthSpan span) const;
    void apply_bounds(const DepthBounds& bounds);

    std::size_t get_tile_index(int x, int y) const { return y / tile_size * tiles_per_row_ + x / tile_size; }

    const std::size_t max_tile_count_, update_queue_capacity_;
    Fifo<DepthBounds> update_queue_;
    const float precision_margin_;
    const bool is_accept_enabled_;
    std::vector<Tile> tiles_;
    std::vector<WrittenRange> written_ranges_;
    std::uint64_t first_draw_number_ = 0;  // The first draw with the current `depth_generation_`.
    std::size_t tiles_per_row_ = 0, blocks_per_tile_ = 1;
    std::optional<std::uint32_t> depth_generation_;
    // Bounds reported for these draws or earlier ones are invalid.
    std::uint64_t last_invalid_far_draw_ = 0, last_invalid_near_draw_ = 0;
    DepthSpan default_bounds_;  // Bounds of the tiles that have no valid bounds of their own.
    bool can_reject_far_ = false, can_reject_near_ = false;
    std::optional<float> clear_depth_;
    bool is_tracking_writes_ = false, can_accept_near_ = false, can_accept_far_ = false;
    bool writes_depth_ = false, has_shader_depth_ = false, is_span_exact_ = false;
    float quantization_margin_ = 0;
};

}  // namespace trilife
