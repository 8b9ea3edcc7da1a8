#include "model/functional/raster/warp_packer.h"

#include <algorithm>

namespace trilife {
namespace {

/// Returns a mask in which bit i is set if pixel i of the quad has a covered sample.
LaneMask get_covered_pixels(std::uint32_t coverage, int sample_count) {
    if (sample_count == 1) return coverage;
    LaneMask pixels = 0;
    for (int pixel = 0; pixel < quad_size; ++pixel)
        pixels |= LaneMask{(coverage >> pixel * sample_count & make_low_lane_mask(sample_count)) != 0}
                  << pixel;
    return pixels;
}

/// Returns a mask in which bit i is set if quad i of the warp has a bit set in `lanes`.
unsigned get_covered_quads(LaneMask lanes) {
    lanes = compute_active_quad_mask(lanes);
    lanes = (lanes | lanes >> 3) & 0x03030303;
    lanes = (lanes | lanes >> 6) & 0x000f000f;
    return (lanes | lanes >> 12) & 0xff;
}

constexpr auto quad_offsets = [] {
    std::array<std::pair<std::uint8_t, std::uint8_t>, quads_per_warp> offsets;
    for (int quad_index = 0; quad_index < quads_per_warp; ++quad_index)
        offsets[quad_index] = {tile_index_to_x(quad_index * quad_size),
                               tile_index_to_y(quad_index * quad_size)};
    return offsets;
}();

Ref<PixelWarp> create_empty_warp(Pool<PixelWarp>& pool, const Triangle& triangle) {
    Ref<PixelWarp> warp = pool.allocate();
    warp->draw = triangle.batch->draw;
    warp->stage = Stage::Pixel;
    warp->live_lanes = 0;
    return warp;
}

}  // namespace

void WarpPacker::add_tile(const QuadTile& tile) {
    const Draw& draw = tile.triangle->get_draw();
    const int sample_count = draw.state.targets.samples;
    const bool is_per_sample = uses_sample_shading(draw);
    for (int half_index = 0; half_index < 2; ++half_index) {
        if (!is_per_sample) {
            add_half_tile(tile, half_index, 0, ~0U);
            continue;
        }
        for (int sample = 0; sample < sample_count; ++sample)
            add_half_tile(tile, half_index, sample,
                          static_cast<std::uint32_t>(get_sample_bit_mask(sample, sample_count)));
    }
}

void WarpPacker::add_half_tile(const QuadTile& tile, int half_index, int sample, std::uint32_t sample_bits) {
    const int sample_count = tile.triangle->get_draw().state.targets.samples;
    const auto get_quad_coverage = [&](int quad_index) {
        return tile.coverage.get_quad_mask(half_index * quads_per_warp + quad_index, sample_count) &
               sample_bits;
    };
    unsigned quad_mask = 0;
    if (sample_count == 1)
        quad_mask =
            get_covered_quads(static_cast<LaneMask>(tile.coverage.words[0] >> half_index * warp_size));
    else
        for (int quad_index = 0; quad_index < quads_per_warp; ++quad_index)
            quad_mask |= unsigned{get_quad_coverage(quad_index) != 0} << quad_index;
    if (!quad_mask) return;

    const int x = tile.x + half_index * tile_size / 2;
    Ref<PixelWarp> full_warp;
    const bool is_full =
        quad_mask == make_low_lane_mask(quads_per_warp) && !(open_warp_ && overlaps_open_warp(x, tile.y));
    if (!is_full && open_warp_) count_screen_tile(x, tile.y);
    Ref<PixelWarp>& warp = is_full ? full_warp : open_warp_;
    for (unsigned remaining = quad_mask; remaining; remaining &= remaining - 1) {
        const int quad_index = std::countr_zero(remaining);
        if (!warp) {
            warp = create_empty_warp(pool_, *tile.triangle);
            if (!is_full) open_tile_count_ = 1;
        }
        const std::uint32_t coverage = get_quad_coverage(quad_index);
        warp->live_lanes |= get_covered_pixels(coverage, sample_count) << warp->quads.size() * quad_size;
        Quad& quad = warp->quads.emplace_back();
        quad.triangle = tile.triangle;
        quad.x = static_cast<std::uint16_t>(x + quad_offsets[quad_index].first);
        quad.y = static_cast<std::uint16_t>(tile.y + quad_offsets[quad_index].second);
        quad.coverage = coverage;
        quad.layer = tile.triangle->layer;
        quad.sample = static_cast<std::uint8_t>(sample);
        quad.is_accepted = tile.is_accepted;
        quad.completes_pair = warp->quads.size() == 1 && quad_index % 2 && quad_mask >> (quad_index - 1) & 1;
        if (warp->quads.size() == quads_per_warp) close_warp(std::exchange(warp, {}));
    }
}

void WarpPacker::count_screen_tile(int x, int y) {
    const Quad& last_quad = open_warp_->quads.back();
    if (((last_quad.x ^ x) | (last_quad.y ^ y)) >= screen_tile_size_ && ++open_tile_count_ > max_tile_count_)
        flush();
}

bool WarpPacker::overlaps_open_warp(int x, int y) const {
    return std::ranges::any_of(open_warp_->quads, [&](const Quad& quad) {
        return (quad.x & -tile_size / 2) == x && (quad.y & -tile_size) == y;
    });
}

void WarpPacker::close_warp(Ref<PixelWarp> warp) {
    warp->active_lanes = make_low_lane_mask(static_cast<int>(warp->quads.size()) * quad_size);
    warp->draw->counts[QueryCounter::PixelInvocations] += std::popcount(warp->live_lanes);
    closed_warps.push(std::move(warp));
}

}  // namespace trilife
