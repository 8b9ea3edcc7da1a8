// Functional tests of the distributor, clipper, raster engine and pre-ROP, from indices to pixel warps.
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "model/functional/geometry/batch_builder.h"
#include "model/functional/geometry/clipper.h"
#include "model/functional/raster/tile_coalescer.h"
#include "model/functional/raster/tile_rasterizer.h"
#include "tests/support/simd_targets.h"

namespace trilife {
namespace {

using VertexList = std::vector<std::uint32_t>;
constexpr std::uint16_t restart_index = 0xffff;
constexpr int subpixels_per_pixel = 1 << subpixel_bits;

int generate_int(std::mt19937& random, int min_value, int max_value) {
    return std::uniform_int_distribution(min_value, max_value)(random);
}

/// Appends to `result` the primitives that OpenGL assembles from `vertices`, which contain no restart index.
void assemble_primitives(Topology topology, const VertexList& vertices, std::vector<VertexList>& result) {
    const std::size_t vertex_count = get_primitive_vertex_count(topology);
    const bool is_list = topology == Topology::Triangles || topology == Topology::Lines;
    for (std::size_t i = 0; i + vertex_count <= vertices.size(); i += is_list ? vertex_count : 1) {
        result.emplace_back(vertices.begin() + i, vertices.begin() + i + vertex_count);
        if (topology == Topology::TriangleFan) result.back()[0] = vertices[0];
        if (topology == Topology::TriangleStrip && i % 2) std::swap(result.back()[0], result.back()[1]);
    }
    if (topology == Topology::LineLoop && vertices.size() >= 2)
        result.push_back({vertices.back(), vertices[0]});
}

TEST(BatchBuilder, AssemblesOpenGlPrimitivesInOrderWithinBatchLimits) {
    std::mt19937 random(1);
    for (int iteration = 0; iteration < 700; ++iteration) {
        const auto topology = static_cast<Topology>(iteration % 7);
        std::vector<std::uint16_t> indices(generate_int(random, 0, iteration % 2 ? 200 : 12));
        std::vector<VertexList> instance_primitives;
        VertexList strip;
        for (std::uint16_t& index : indices) {
            // Vertex IDs that share their low byte exercise the hashed lane lookup.
            index = generate_int(random, 0, 15)
                        ? generate_int(random, 0, 20) + 256 * generate_int(random, 0, 2)
                        : restart_index;
            if (index == restart_index)
                assemble_primitives(topology, std::exchange(strip, {}), instance_primitives);
            else
                strip.push_back(index + 5);
        }
        assemble_primitives(topology, strip, instance_primitives);
        constexpr std::uint32_t instance_count = 5;
        std::vector<VertexList> expected, actual;
        for (std::uint32_t i = 0; i < instance_count; ++i)
            expected.insert(expected.end(), instance_primitives.begin(), instance_primitives.end());

        const BatchLimits limits{generate_int(random, 3, 32), generate_int(random, 3, 96),
                                 generate_int(random, 1, 96), generate_int(random, 1, 4)};
        BatchBuilder builder(limits);
        const Ref<Draw> draw = Draw::make();
        draw->call = {.count = static_cast<std::uint32_t>(indices.size()),
                      .instances = instance_count,
                      .first_vertex = 5,
                      .topology = topology,
                      .index_bytes = 2,
                      .primitive_restart = true};
        builder.begin_draw(*draw);
        const Ref<Batch> batch = Batch::make();
        do {
            builder.build_batch(*batch, reinterpret_cast<const std::uint8_t*>(indices.data()));
            ASSERT_LE(batch->vertex_ids.size(), limits.vertex_count);
            ASSERT_LE(batch->primitives.size() * get_primitive_vertex_count(topology), limits.index_count);
            ASSERT_LE(batch->primitives.size(), limits.primitive_count);
            std::set<std::pair<std::uint32_t, std::uint32_t>> distinct_vertices;
            for (std::size_t lane = 0; lane < batch->vertex_ids.size(); ++lane) {
                ASSERT_LT(batch->instance_offsets[lane], limits.instance_count);
                ASSERT_TRUE(
                    distinct_vertices.emplace(batch->get_instance(lane), batch->vertex_ids[lane]).second);
            }
            for (const Primitive& primitive : batch->primitives) {
                for (const std::uint8_t lane : primitive.lanes)
                    ASSERT_EQ(batch->get_instance(lane) * instance_primitives.size() + primitive.id,
                              actual.size());
                VertexList& vertices = actual.emplace_back();
                for (int i = 0; i < get_primitive_vertex_count(topology); ++i)
                    vertices.push_back(batch->vertex_ids[primitive.lanes[i]]);
            }
        } while (!batch->is_last_in_draw);
        ASSERT_EQ(actual, expected);
    }
}

// The expected counts are those of an H100's pipeline statistics.
TEST(BatchBuilder, PacksInstancesLikeAnH100) {
    const std::vector<std::uint8_t> indices{0, 1, 3, 3, 1, 4, 1, 2, 4, 4, 2, 5,
                                            3, 4, 6, 6, 4, 7, 4, 5, 7, 7, 5, 8};
    const Ref<Draw> draw = Draw::make();
    draw->call = {.count = static_cast<std::uint32_t>(indices.size()), .instances = 2048, .index_bytes = 1};
    BatchBuilder builder(
        {.vertex_count = 32, .index_count = 96, .primitive_count = 32, .instance_count = 32});
    builder.begin_draw(*draw);
    const Ref<Batch> batch = Batch::make();
    do {
        builder.build_batch(*batch, indices.data());
    } while (!batch->is_last_in_draw);
    EXPECT_EQ(draw->counts[QueryCounter::VertexInvocations], 19662);
    EXPECT_EQ(draw->counts[QueryCounter::InputVertices], 2048 * indices.size());
}

/// Implements the manual's fill rule by offsetting the sample slightly to the right, and by a much smaller
/// amount upwards.
bool is_sample_covered(const ScreenTriangle& triangle, std::int64_t x, std::int64_t y) {
    using Int128 = __int128_t;
    constexpr Int128 scale = Int128{1} << 60;
    int left_side_count = 0;
    for (int i = 0; i < 3; ++i) {
        const ScreenVertex &a = triangle.vertices[i], &b = triangle.vertices[(i + 1) % 3];
        left_side_count +=
            (b.x - a.x) * ((y - a.y) * scale + 1) > (b.y - a.y) * ((x - a.x) * scale + (1 << 30));
    }
    return left_side_count % 3 == 0;
}

/// Generates a triangle for a 64x64 window. Its vertices often lie exactly on samples, and some lie anywhere
/// in the supported coordinate range.
ScreenTriangle generate_triangle(std::mt19937& random) {
    ScreenTriangle triangle{.right = 63, .top = 63};
    const auto generate_coordinate = [&] {
        if (generate_int(random, 0, 7) == 0)
            return generate_int(random, min_coordinate * subpixels_per_pixel,
                                max_coordinate * subpixels_per_pixel);
        return generate_int(random, 0, 64 * subpixels_per_pixel) & (generate_int(random, 0, 1) ? -128 : -1);
    };
    while (compute_signed_area(triangle) == 0)
        for (ScreenVertex& vertex : triangle.vertices)
            vertex = {generate_coordinate(), generate_coordinate()};
    return triangle;
}

TEST(Raster, CombinedGpcCoverageMatchesReference) {
    for_each_simd_target([] {
        std::mt19937 random(2);
        for (int iteration = 0; iteration < 120; ++iteration) {
            ScreenConfig config;
            config.tile_size = 8 << iteration % 3;
            config.mapping = static_cast<TileMapping>(generate_int(random, 0, 3));
            const ScreenMap screen_map(config, {2, 1, 3});
            const ScreenTriangle triangle = generate_triangle(random);
            const int sample_count = 1 << iteration % 4;
            const Ref<Draw> draw = Draw::make();
            draw->state.targets = {.width = 64, .height = 64, .samples = sample_count};
            draw->state.viewports[0] = {.width = 64, .height = 64};
            std::vector<int> actual(64 * 64 * sample_count), expected(actual.size());
            for (int gpc = 0; gpc < 3; ++gpc) {
                TileRasterizer rasterizer(screen_map, gpc);
                rasterizer.begin_draw(*draw);
                for (rasterizer.begin_triangle(triangle); rasterizer.try_advance_tile();) {
                    ASSERT_EQ(screen_map.get_owner(rasterizer.get_tile_x(), rasterizer.get_tile_y()).gpc,
                              gpc);
                    TileCoverage coverage;
                    rasterizer.compute_coverage(coverage);
                    for (int bit = 0; bit < tile_pixels * sample_count; ++bit) {
                        const int x = rasterizer.get_tile_x() + tile_index_to_x(bit / sample_count),
                                  y = rasterizer.get_tile_y() + tile_index_to_y(bit / sample_count);
                        actual[(y * 64 + x) * sample_count + bit % sample_count] +=
                            coverage.words[bit / 64] >> bit % 64 & 1;
                    }
                }
            }
            for (int i = 0; i < std::ssize(expected); ++i) {
                const SamplePosition position = get_sample_positions(sample_count)[i % sample_count];
                expected[i] =
                    is_sample_covered(triangle, i / sample_count % 64 * subpixels_per_pixel + position.x * 16,
                                      i / sample_count / 64 * subpixels_per_pixel + position.y * 16);
            }
            ASSERT_TRUE(actual == expected) << "iteration " << iteration;
        }
    });
}

TEST(ScreenMap, AssignsEqualTileCountToEachSm) {
    const ScreenConfig config;
    for (const std::vector<int>& sm_counts : {std::vector{1}, {4, 4, 4, 3}, {5, 2}, {3, 3, 3}}) {
        const ScreenMap screen_map(config, sm_counts);
        const int sm_count = std::accumulate(sm_counts.begin(), sm_counts.end(), 0);
        std::map<std::pair<int, int>, int> tile_counts;
        for (int i = 0; i < sm_count * sm_count; ++i) {
            const SmLocation owner =
                screen_map.get_owner(i % sm_count * config.tile_size, i / sm_count * config.tile_size);
            ++tile_counts[{owner.gpc, owner.sm}];
        }
        EXPECT_EQ(tile_counts.size(), sm_count);
        EXPECT_THAT(tile_counts, testing::Each(testing::Pair(testing::_, sm_count)));
    }
}

/// Creates a batch with one triangle and a 64x64 target.
Ref<Batch> make_triangle_batch(const std::array<std::array<float, 4>, 3>& positions,
                               const Viewport& viewport = {.width = 64, .height = 64}) {
    const Ref<Draw> draw = Draw::make();
    draw->state.targets = {.width = 64, .height = 64};
    draw->state.viewports[0] = viewport;
    draw->programs[Stage::Vertex] = draw->programs[Stage::Pixel] = std::make_shared<LoadedProgram>();
    Ref<Batch> batch = Batch::make();
    batch->draw = draw;
    batch->vertex_ids = {0, 1, 2};
    batch->primitives = {{{0, 1, 2}}};
    batch->outputs.resize(4);
    for (int i = 0; i < 12; ++i) batch->outputs[i % 4].set_float(i / 4, positions[i / 4][i % 4]);
    return batch;
}

TEST(Clipper, NegativeViewportHeightFlipsY) {
    const Ref<Batch> batch = make_triangle_batch({{{-1, -1, 0, 1}, {0, -1, 0, 1}, {-1, -0.5, 0, 1}}},
                                                 {.y = 64, .width = 64, .height = -64});
    Clipper::transform_batch(*batch);
    ASSERT_EQ(batch->triangles.size(), 1U);
    const ScreenTriangle& triangle = batch->triangles[0];
    EXPECT_EQ(triangle.bottom, 48);
    EXPECT_EQ(triangle.top, 63);
    EXPECT_LT(compute_signed_area(triangle), 0);
}

// The reference does not clip: it intersects each pixel's ray with the triangle in clip space.
TEST(Clipper, PreservesGeometryBetweenNearAndFarPlanes) {
    std::mt19937 random(3);
    int covered_pixel_count = 0, clipped_count = 0;
    for (int iteration = 0; iteration < 400; ++iteration) {
        std::array<std::array<float, 4>, 3> positions{};
        for (auto& position : positions) {
            for (float& value : position)
                value = static_cast<float>(generate_int(random, -1500, 1500)) / 1000;
            position[3] += 0.8F;
            if (iteration % 4 == 0) position[generate_int(random, 0, 1)] *= 3000;
        }
        const Ref<Batch> batch = make_triangle_batch(positions);
        clipped_count += Clipper::transform_batch(*batch).clipped_count;
        // Returns true if the triangle is visible at window position (`column`, `row`).
        const auto is_visible = [&](double column, double row) {
            const double x = column / 32 - 1, y = row / 32 - 1;
            std::array<double, 3> weights{};
            double z = 0, w = 0;
            for (int i = 0; i < 3; ++i) {
                const auto &a = positions[(i + 1) % 3], &b = positions[(i + 2) % 3];
                weights[i] = (a[0] - x * a[3]) * (b[1] - y * b[3]) - (a[1] - y * a[3]) * (b[0] - x * b[3]);
                z += weights[i] * positions[i][2];
                w += weights[i] * positions[i][3];
            }
            return std::abs(z) < std::abs(w) &&
                   std::ranges::all_of(weights, [&](double k) { return k * w > 0; });
        };
        for (int pixel = 0; pixel < 64 * 64; pixel += 7) {
            const int x = pixel % 64, y = pixel / 64;
            const int visible_point_count = is_visible(x + 0.4, y + 0.4) + is_visible(x + 0.6, y + 0.4) +
                                            is_visible(x + 0.4, y + 0.6) + is_visible(x + 0.6, y + 0.6) +
                                            is_visible(x + 0.5, y + 0.5);
            if (visible_point_count % 5) continue;
            const auto covering_triangle_count =
                std::ranges::count_if(batch->triangles, [&](const ScreenTriangle& triangle) {
                    return x >= triangle.left && x <= triangle.right && y >= triangle.bottom &&
                           y <= triangle.top && compute_signed_area(triangle) &&
                           is_sample_covered(triangle, x * subpixels_per_pixel + 128,
                                             y * subpixels_per_pixel + 128);
                });
            ASSERT_EQ(covering_triangle_count, visible_point_count / 5)
                << "iteration " << iteration << " at " << x << ", " << y;
            covered_pixel_count += visible_point_count / 5;
        }
    }
    EXPECT_GT(covered_pixel_count, 5000);
    EXPECT_GT(clipped_count, 100);
}

TEST(Clipper, CullsNonFiniteTriangles) {
    for (const float non_finite_value : {NAN, INFINITY, -INFINITY}) {
        for (int component = 0; component < 4; ++component) {
            std::array<std::array<float, 4>, 3> positions{{{-1, -1, 0, 1}, {1, -1, 0, 1}, {0, 1, 0, 1}}};
            ASSERT_EQ(Clipper::transform_batch(*make_triangle_batch(positions)).culled_count, 0);
            positions[1][component] = non_finite_value;
            EXPECT_EQ(Clipper::transform_batch(*make_triangle_batch(positions)).culled_count, 1);
        }
    }
}

class TileBinCount : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(TileCoalescer, TileBinCount, testing::Values(0, 1, 2, 8));

TEST_P(TileBinCount, PreservesAllQuadsAndPerPixelOrder) {
    std::mt19937_64 random(4);
    const Ref<Batch> batch = make_triangle_batch({});
    using QuadsByPosition =
        std::map<std::pair<int, int>, std::vector<std::pair<std::uint32_t, std::uint32_t>>>;
    QuadsByPosition expected, actual;
    Pool<PixelWarp> pool;
    TileCoalescer coalescer({GetParam(), 3, 2}, 2, 4, pool);
    for (std::uint32_t id = 0; id < 2000; ++id) {
        const Ref<Triangle> triangle = Triangle::make();
        triangle->batch = batch;
        triangle->primitive.id = id;
        QuadTile tile{.triangle = triangle, .x = static_cast<std::uint16_t>(random() % 7 * tile_size)};
        tile.coverage.words[0] = ~std::uint64_t{0};
        for (auto mask_count = random() % 6; mask_count > 0; --mask_count) tile.coverage.words[0] &= random();
        for (int pixel_index = 0; pixel_index < tile_pixels; pixel_index += quad_size)
            if (const std::uint32_t bits = tile.coverage.words[0] >> pixel_index & 15)
                expected[{tile.x + tile_index_to_x(pixel_index), tile_index_to_y(pixel_index)}].emplace_back(
                    id, bits);
        coalescer.add_tile(tile, tile.x / 16 % 2);
    }
    coalescer.flush();
    for (const TileCoalescer::ClosedWarp& closed : coalescer.closed_warps) {
        const Ref<PixelWarp>& warp = closed.warp;
        for (int lane = 0; const Quad& quad : warp->quads) {
            actual[{quad.x, quad.y}].emplace_back(quad.triangle->primitive.id, quad.coverage);
            ASSERT_EQ(warp->live_lanes >> lane & 15, quad.coverage);
            ASSERT_EQ(warp->active_lanes >> lane & 15, 15) << "helper lanes must be active";
            ASSERT_EQ(closed.owner_sm_index, quad.x / 16 % 2);
            lane += quad_size;
        }
    }
    EXPECT_TRUE(actual == expected);
}

TEST(TileCoalescer, MergesTrianglesOnlyWhileTheirTileKeepsItsBin) {
    const Ref<Triangle> triangle = Triangle::make();
    triangle->batch = make_triangle_batch({});
    Pool<PixelWarp> pool;
    // Each screen tile receives one quad in each of 8 rounds.
    const auto count_warps = [&](int screen_tile_count) {
        TileCoalescer coalescer({.tile_bin_count = 4, .bin_warp_count = 16}, 1, 4, pool);
        for (int i = 0; i < 8 * screen_tile_count; ++i)
            coalescer.add_tile({.triangle = triangle,
                                .y = static_cast<std::uint16_t>(i % screen_tile_count * 16),
                                .coverage = {{1}}},
                               0);
        coalescer.flush();
        return coalescer.closed_warps.size();
    };
    EXPECT_EQ(count_warps(4), 4U);
    EXPECT_EQ(count_warps(5), 8U * 5);
}

}  // namespace
}  // namespace trilife
