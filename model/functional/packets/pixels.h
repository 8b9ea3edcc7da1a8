#pragma once

#include <bit>
#include <span>

#include "model/functional/packets/geometry.h"
#include "model/hw/surface/sample_positions.h"

namespace trilife {

/// Coverage mask of a tile, in memory order. A sample is bit `pixel_index * sample_count + sample` of
/// `words`, taken as one bit string. Only the first `sample_count` words are valid.
struct TileCoverage {
    static constexpr std::array<std::uint64_t, 4> quad_start_masks{0x1111111111111111, 0x0101010101010101,
                                                                   0x0001000100010001, 0x0000000100000001};

    std::array<std::uint64_t, max_samples> words{};

    /// Returns the coverage bits of the quad whose pixel indices start at 4 * `quad_index`.
    std::uint32_t get_quad_mask(int quad_index, int sample_count) const {
        const int first_bit = quad_index * quad_size * sample_count;
        return static_cast<std::uint32_t>(words[first_bit / 64] >> first_bit % 64) &
               make_low_lane_mask(quad_size * sample_count);
    }
    bool has_samples(int sample_count) const {
        std::uint64_t combined_bits = 0;
        for (int i = 0; i < sample_count; ++i) combined_bits |= words[i];
        return combined_bits != 0;
    }
    /// Returns the number of quads with at least one covered sample.
    int count_quads(int sample_count) const {
        int quad_count = 0;
        for (int i = 0; i < sample_count; ++i) {
            std::uint64_t word = words[i];
            for (int shift = 1; shift < quad_size * sample_count; shift *= 2) word |= word >> shift;
            quad_count +=
                std::popcount(word & quad_start_masks[std::countr_zero(static_cast<unsigned>(sample_count))]);
        }
        return quad_count;
    }
    int count_samples(int sample_count) const {
        int covered_count = 0;
        for (int i = 0; i < sample_count; ++i) covered_count += std::popcount(words[i]);
        return covered_count;
    }
};

/// Returns the samples of the tile at (`x`, `y`) whose pixels are inside `area`.
TileCoverage compute_area_coverage(const Rectangle& area, int x, int y, int sample_count);

/// Returns true if the pixel shader of `draw` runs once per sample.
inline bool uses_sample_shading(const Draw& draw) {
    return draw.state.targets.samples > 1 &&
           (draw.state.raster.sample_shading || draw.get_header(Stage::Pixel).is_per_sample);
}

/// Returns the mask that selects sample number `sample` of every pixel in one coverage word.
inline std::uint64_t get_sample_bit_mask(int sample, int sample_count) {
    return ~std::uint64_t{0} / make_low_lane_mask(sample_count) << sample;
}

/// Depth range of a tile after a draw's depth test. A ROP computes it, and it is fed back to Z-cull.
struct DepthBounds {
    std::uint64_t draw_number = 0;
    std::uint16_t x = 0, y = 0;
    float min_depth = 0, max_depth = 1;
};

/// Coverage of one triangle in one 8x8 tile. A packet with a null `triangle` marks the end of `draw`.
struct QuadTile {
    Ref<const Triangle> triangle;
    DrawRef draw;
    std::uint16_t x = 0, y = 0;  ///< Bottom-left pixel of the tile.
    TileCoverage coverage;
    bool is_accepted = false;  ///< True if Z-cull has proved that every sample passes the depth test.
};

/// A block of 2x2 pixels of one triangle.
struct Quad {
    Ref<const Triangle> triangle;
    std::uint16_t x = 0, y = 0;  ///< Bottom-left pixel of the quad.
    /// One bit per sample, at `pixel * sample_count + sample`, where `pixel` is 2 * dy + dx.
    std::uint32_t coverage = 0;
    std::uint8_t sample = 0;   ///< With sample shading, the index of the only covered sample.
    bool is_accepted = false;  ///< As in `QuadTile`.
    std::uint16_t layer = 0;
    /// True if the quad to the left, in the same aligned 4x2 pixels, ends the preceding warp of the triangle.
    bool completes_pair = false;
};

/// Up to eight quads of one draw. They may come from several triangles and tiles, and may overlap.
struct PixelWarp : Pooled<PixelWarp, DrawTask> {
    boost::container::static_vector<Quad, quads_per_warp> quads;
    std::uint64_t sequence_number = 0;  ///< Position in the pre-ROP's export order for the warp's SM.

    /// Returns the end of the run of quads that are in the same tile and layer as quad `first_quad`.
    int find_tile_end(int first_quad) const {
        const Quad& first = quads[first_quad];
        int end_quad = first_quad + 1;
        while (end_quad < std::ssize(quads) && quads[end_quad].layer == first.layer &&
               ((quads[end_quad].x ^ first.x) | (quads[end_quad].y ^ first.y)) < tile_size)
            ++end_quad;
        return end_quad;
    }

    /// Writes the interpolated varyings and the system values to `rows`.
    void write_inputs(Lanes* rows) const override;
    void clear() {
        draw.reset();
        quads.clear();
    }
};

}  // namespace trilife
