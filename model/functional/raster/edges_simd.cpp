#include "model/functional/raster/edges.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/functional/raster/edges_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {
namespace {

void compute_coverage_words(std::span<const Edges::TileEdge> edges, const std::int32_t* sample_x,
                            const std::int32_t* sample_y, int word_count, std::uint64_t* coverage) {
    const hn::CappedTag<std::int32_t, 16> d;
    for (int word = 0; word < word_count; ++word) {
        std::uint64_t inside_all_edges = ~std::uint64_t{0};
        for (const Edges::TileEdge& edge : edges) {
            const auto a = hn::Set(d, edge.a), b = hn::Set(d, edge.b), threshold = hn::Set(d, edge.threshold);
            std::uint64_t inside_edge = 0;
            for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
                const std::size_t sample_index = word * 64 + i;
                inside_edge |= mask_to_bits(d, a * hn::Load(d, sample_x + sample_index) +
                                                       b * hn::Load(d, sample_y + sample_index) >
                                                   threshold)
                               << i;
            }
            inside_all_edges &= inside_edge;
        }
        coverage[word] = inside_all_edges;
    }
}

}  // namespace
}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {
namespace {

/// Positions of a tile's samples in memory order, in sixteenths of a pixel.
struct SampleGrid {
    alignas(64) std::array<std::int32_t, tile_pixels * max_samples> x{}, y{};

    explicit SampleGrid(int sample_count) {
        for (int i = 0; i < tile_pixels * sample_count; ++i) {
            const SamplePosition position = get_sample_positions(sample_count)[i % sample_count];
            x[i] = 16 * tile_index_to_x(i / sample_count) + position.x;
            y[i] = 16 * tile_index_to_y(i / sample_count) + position.y;
        }
    }
};

const std::array<SampleGrid, 4> sample_grids{SampleGrid(1), SampleGrid(2), SampleGrid(4), SampleGrid(8)};

}  // namespace

HWY_EXPORT(compute_coverage_words);

TileCoverage Edges::compute_coverage(int x, int y, int sample_count) const {
    using Limits = std::numeric_limits<std::int32_t>;
    std::array<TileEdge, 3> crossing_edges{};
    std::size_t crossing_edge_count = 0;
    for (const Edge& edge : edges_) {
        if (edge.evaluate_at_pixel(x + (edge.a > 0 ? 0 : tile_size), y + (edge.b > 0 ? 0 : tile_size)) >= 0)
            continue;
        // The sample grid is 16 times coarser than the vertex grid, so the change of an edge function across
        // one tile fits in 32 bits.
        const std::int64_t threshold = -(edge.evaluate_at_pixel(x, y) >> (subpixel_bits - 4)) - 1;
        crossing_edges[crossing_edge_count++] = {
            static_cast<std::int32_t>(edge.a), static_cast<std::int32_t>(edge.b),
            static_cast<std::int32_t>(std::clamp<std::int64_t>(threshold, Limits::min(), Limits::max()))};
    }
    const SampleGrid& grid = sample_grids[std::countr_zero(static_cast<unsigned>(sample_count))];
    TileCoverage coverage;
    HWY_DYNAMIC_DISPATCH(compute_coverage_words)
    ({crossing_edges.data(), crossing_edge_count}, grid.x.data(), grid.y.data(), sample_count,
     coverage.words.data());
    return coverage;
}

}  // namespace trilife
#endif
