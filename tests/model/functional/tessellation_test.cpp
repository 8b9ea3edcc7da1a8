// Tests the tessellator against the counts and invariance rules of the Vulkan specification.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "base/random_generator.h"
#include "model/functional/tessellation/pattern.h"

namespace trilife {
namespace {

using enum TessellationDomain;
using enum TessellationSpacing;
using RawLevels = std::array<float, 6>;  // Four outer levels, then two inner levels.
using DomainPoint = std::pair<std::int64_t, std::int64_t>;
using DomainTriangle = std::array<DomainPoint, 3>;

std::optional<TessellationLevels> read_levels(const TessellationMode& mode, const RawLevels& levels) {
    return read_tessellation_levels(mode, std::bit_cast<std::array<std::uint32_t, 6>>(levels).data());
}

DomainMesh generate_mesh(const TessellationMode& mode, const RawLevels& levels) {
    DomainMesh mesh;
    mesh.generate(mode, read_levels(mode, levels).value());
    return mesh;
}

std::vector<DomainTriangle> list_primitives(const DomainMesh& mesh) {
    std::vector<DomainTriangle> primitives;
    for (const DomainMesh::Indices& indices : mesh.get_primitives())
        std::ranges::transform(indices, primitives.emplace_back().begin(), [&](int index) {
            return DomainPoint{mesh.get_points()[index].u, mesh.get_points()[index].v};
        });
    return primitives;
}

std::int64_t compute_domain_area(const DomainTriangle& triangle) {
    const auto& [a, b, c] = triangle;
    return (b.first - a.first) * (c.second - a.second) - (b.second - a.second) * (c.first - a.first);
}

/// Returns the number of segments according to the specification's section "Tessellator Spacing".
int count_segments(TessellationSpacing spacing, float level) {
    if (spacing == Equal) return static_cast<int>(std::ceil(std::clamp(level, 1.0F, 64.0F)));
    if (spacing == FractionalEven) return 2 * static_cast<int>(std::ceil(std::clamp(level, 2.0F, 64.0F) / 2));
    return 2 * static_cast<int>(std::ceil((std::clamp(level, 1.0F, 63.0F) - 1) / 2)) + 1;
}

/// Levels are multiples of 1/8, mostly small, and sometimes out of range.
RawLevels generate_levels(RandomGenerator& random) {
    const int max_level = random.next_choice({1, 2, 5, 12, 70});
    RawLevels levels;
    for (float& level : levels) level = static_cast<float>(random.next_int(1, 8 * max_level)) / 8;
    return levels;
}

/// Returns the sorted positions of the mesh's points on an edge of the domain.
std::vector<DomainFixed> list_edge_positions(const DomainMesh& mesh, TessellationDomain domain, int edge) {
    std::vector<DomainFixed> positions;
    // Interior points can lie on an edge too, so the boundary is found from the connectivity.
    std::map<std::pair<int, int>, int> edge_uses;
    for (const DomainMesh::Indices& indices : mesh.get_primitives())
        for (int i = 0; i < 3; ++i) ++edge_uses[std::minmax<int>({indices[i], indices[(i + 1) % 3]})];
    std::set<int> boundary;
    for (const auto& [ends, use_count] : edge_uses)
        if (use_count == 1) boundary.insert({ends.first, ends.second});
    for (const int index : boundary) {
        const auto [u, v] = mesh.get_points()[index];
        if (std::array{u == 0, v == 0, (domain == Quads ? u : u + v) == domain_one, v == domain_one}[edge])
            positions.push_back(edge % 2 ? u : v);
    }
    std::ranges::sort(positions);
    return positions;
}

TEST(Tessellator, SegmentsHaveTheSpecifiedCountLengthsAndSymmetry) {
    for (const TessellationSpacing spacing : {Equal, FractionalOdd, FractionalEven}) {
        for (int eighths = 1; eighths < 8 * 66; ++eighths) {
            const float level = static_cast<float>(eighths) / 8;
            const EdgeSubdivision edge(spacing, read_levels({Isolines, spacing}, {1, level})->outer[1]);
            const int count = edge.get_segment_count();
            ASSERT_EQ(count, count_segments(spacing, level)) << level;
            std::vector<int> lengths;
            for (int i = 0; i < count; ++i) {
                ASSERT_EQ(edge.get_position(i) + edge.get_position(count - i), domain_one) << level;
                lengths.push_back(static_cast<int>(edge.get_position(i + 1) - edge.get_position(i)));
            }
            // All segments but two are equally long, up to the accumulated fixed-point error of one half.
            constexpr int tolerance = 34;
            std::ranges::sort(lengths);
            ASSERT_EQ(edge.get_position(0), 0U);
            ASSERT_GT(lengths.front(), 0) << level;
            ASSERT_NEAR(lengths[spacing == Equal ? 0 : std::min(2, count - 1)], lengths.back(), tolerance)
                << level;
        }
    }
}

TEST(Tessellator, TrianglesTileTheDomainWithTheSpecifiedCounts) {
    RandomGenerator random(1);
    for (int iteration = 0; iteration < 240; ++iteration) {
        SCOPED_TRACE(iteration);
        TessellationMode mode{iteration % 2 ? Quads : Triangles,
                              static_cast<TessellationSpacing>(iteration % 3), random.next_int(0, 1) == 1};
        const RawLevels levels = generate_levels(random);
        const DomainMesh mesh = generate_mesh(mode, levels);
        const int side_count = mode.domain == Quads ? 4 : 3;

        int boundary_count = 0;
        for (int edge = 0; edge < side_count; ++edge)
            boundary_count += count_segments(mode.spacing, levels[edge]);
        int width = count_segments(mode.spacing, levels[4]),
            height = count_segments(mode.spacing, levels[side_count + 1]);
        if (boundary_count > side_count || width > 1 || height > 1)
            for (int* count : {&width, &height})
                *count = std::max(*count, count_segments(mode.spacing, 1.001F));
        int interior_count = mode.domain == Quads ? (width - 1) * (height - 1) : 0;
        for (int ring = width - 2; mode.domain == Triangles && ring >= 0; ring -= 2)
            interior_count += std::max(3 * ring, 1);
        ASSERT_EQ(mesh.get_points().size(), boundary_count + interior_count);
        ASSERT_EQ(mesh.get_primitives().size(), boundary_count + 2 * interior_count - 2);  // Euler's formula.

        // With one winding, a total area equal to the domain's means that there is no gap and no overlap.
        std::int64_t total_area = 0;
        for (const DomainTriangle& triangle : list_primitives(mesh)) {
            const std::int64_t area = compute_domain_area(triangle) * (mode.is_clockwise ? -1 : 1);
            ASSERT_GE(area, 0);
            total_area += area;
        }
        ASSERT_EQ(total_area, std::int64_t{domain_one} * domain_one * (side_count - 2));

        // Each interior edge is used once in each direction, so there is no T-junction.
        std::set<std::pair<int, int>> edges;
        for (const DomainMesh::Indices& indices : mesh.get_primitives())
            for (int i = 0; i < 3; ++i) ASSERT_TRUE(edges.emplace(indices[i], indices[(i + 1) % 3]).second);
        ASSERT_EQ(std::ranges::count_if(edges,
                                        [&](auto edge) {
                                            return !edges.contains({edge.second, edge.first});
                                        }),
                  boundary_count);

        mode.is_point_mode = true;
        ASSERT_EQ(generate_mesh(mode, levels).get_primitives().size(), boundary_count + interior_count);
    }
}

TEST(Tessellator, EdgePointsDependOnlyOnTheEdgeLevelAndSpacing) {
    RandomGenerator random(2);
    for (int iteration = 0; iteration < 84; ++iteration) {
        const auto spacing = static_cast<TessellationSpacing>(iteration % 3);
        const RawLevels levels = generate_levels(random);
        RawLevels neighbor_levels = generate_levels(random);
        const int edge = iteration % 4, neighbor_edge = random.next_int(0, 2);
        neighbor_levels[neighbor_edge] = levels[edge];
        const auto positions = list_edge_positions(generate_mesh({Quads, spacing}, levels), Quads, edge);
        ASSERT_EQ(positions.size(), count_segments(spacing, levels[edge]) + 1) << iteration;
        ASSERT_EQ(positions, list_edge_positions(generate_mesh({Triangles, spacing}, neighbor_levels),
                                                 Triangles, neighbor_edge))
            << iteration;
    }
}

TEST(Tessellator, InteriorTrianglesDoNotDependOnOuterLevels) {
    RandomGenerator random(3);
    for (int iteration = 0; iteration < 30; ++iteration) {
        const TessellationMode mode{iteration % 2 ? Quads : Triangles,
                                    static_cast<TessellationSpacing>(iteration % 3)};
        const auto list_interior = [&] {
            RawLevels levels = generate_levels(random);
            levels[4] = 4.5F + static_cast<float>(iteration) / 4;
            levels[5] = 7;
            auto triangles = list_primitives(generate_mesh(mode, levels));
            std::erase_if(triangles, [&](const DomainTriangle& triangle) {
                return std::ranges::any_of(triangle, [&](DomainPoint point) {
                    const auto [u, v] = point;
                    return u == 0 || v == 0 || (mode.domain == Quads ? std::max(u, v) : u + v) == domain_one;
                });
            });
            std::ranges::sort(triangles);  // The specification lets their order vary.
            return triangles;
        };
        const auto expected = list_interior();
        ASSERT_FALSE(expected.empty());
        ASSERT_EQ(list_interior(), expected) << iteration;
    }
}

TEST(Tessellator, IsolinesOmitTheLastLineAndAreEquallySpaced) {
    constexpr std::int64_t half = domain_one / 2;
    // The number of lines ignores the spacing, whose minimum would give two.
    EXPECT_THAT(list_primitives(generate_mesh({Isolines, FractionalEven}, {1, 1})),
                testing::ElementsAre(DomainTriangle{{{0, 0}, {half, 0}, {half, 0}}},
                                     DomainTriangle{{{half, 0}, {2 * half, 0}, {2 * half, 0}}}));
    EXPECT_THAT(list_primitives(generate_mesh({Isolines, FractionalOdd}, {1.5F, 1})),
                testing::ElementsAre(DomainTriangle{{{0, 0}, {2 * half, 0}, {2 * half, 0}}},
                                     DomainTriangle{{{0, half}, {2 * half, half}, {2 * half, half}}}));
    EXPECT_EQ(generate_mesh({Isolines, Equal}, {INFINITY, 100}).get_primitives().size(), 64U * 64);
}

TEST(Tessellator, OnlyRelevantOuterLevelsDiscardAPatch) {
    for (const auto& [domain, outer_count] : {std::pair{Isolines, 2}, {Triangles, 3}, {Quads, 4}}) {
        for (const float value : {0.0F, -1.0F, NAN}) {
            for (int index = 0; index < 6; ++index) {
                RawLevels levels{2, 2, 2, 2, 2, 2};
                levels[index] = value;
                EXPECT_EQ(read_levels({domain}, levels).has_value(), index >= outer_count)
                    << index << " " << value;
            }
        }
    }
}

// The expected sizes are the active lanes of an H100's evaluation warps.
TEST(Tessellator, ChunksMatchTheWarpsOfAnH100) {
    PatternCache cache;
    const auto list_chunk_sizes = [&](TessellationDomain domain, float level) {
        const TessellationMode mode{domain, Equal, false, false};
        RawLevels levels;
        levels.fill(level);
        std::vector<int> sizes;
        for (const TessellationPattern::Chunk& chunk :
             cache.get_pattern(mode, *read_levels(mode, levels))->chunks)
            sizes.push_back(chunk.vertex_count);
        return sizes;
    };
    using testing::SizeIs, testing::UnorderedElementsAre;
    EXPECT_THAT(list_chunk_sizes(Quads, 4), UnorderedElementsAre(25));
    EXPECT_THAT(list_chunk_sizes(Quads, 6), UnorderedElementsAre(12, 25, 32));
    EXPECT_THAT(list_chunk_sizes(Quads, 8), UnorderedElementsAre(28, 28, 28, 32));
    EXPECT_THAT(list_chunk_sizes(Quads, 9), UnorderedElementsAre(6, 16, 32, 32, 32, 32));
    EXPECT_THAT(list_chunk_sizes(Quads, 16), SizeIs(14));
    EXPECT_THAT(list_chunk_sizes(Quads, 32), SizeIs(53));
    EXPECT_THAT(list_chunk_sizes(Triangles, 5), UnorderedElementsAre(27));
    EXPECT_THAT(list_chunk_sizes(Triangles, 8), UnorderedElementsAre(14, 16, 28, 32));
    EXPECT_THAT(list_chunk_sizes(Triangles, 9), SizeIs(5));
    EXPECT_THAT(list_chunk_sizes(Triangles, 16), SizeIs(12));
}

TEST(Tessellator, CachedChunksReproduceTheMesh) {
    RandomGenerator random(4);
    PatternCache cache;
    for (int iteration = 0; iteration < 400; ++iteration) {
        const TessellationMode mode{static_cast<TessellationDomain>(random.next_int(0, 2)),
                                    static_cast<TessellationSpacing>(random.next_int(0, 2)),
                                    random.next_int(0, 1) == 1, random.next_int(0, 3) == 0};
        const RawLevels levels = generate_levels(random);
        const auto pattern = cache.get_pattern(mode, *read_levels(mode, levels));
        std::vector<DomainTriangle> actual;
        for (const TessellationPattern::Chunk& chunk : pattern->chunks) {
            ASSERT_LE(chunk.vertex_count, warp_size);
            for (const Primitive& primitive :
                 std::span(pattern->primitives).subspan(chunk.first_primitive, chunk.primitive_count))
                std::ranges::transform(primitive.lanes, actual.emplace_back().begin(), [&](int lane) {
                    const auto get_component = [&](int component) {
                        return std::bit_cast<float>(
                            pattern->coordinates[component].at(chunk.first_vertex + lane));
                    };
                    EXPECT_LT(lane, chunk.vertex_count);
                    EXPECT_EQ(get_component(2),
                              mode.domain == Triangles ? 1 - get_component(0) - get_component(1) : 0);
                    return DomainPoint{std::lrint(get_component(0) * domain_one),
                                       std::lrint(get_component(1) * domain_one)};
                });
        }
        ASSERT_EQ(actual, list_primitives(generate_mesh(mode, levels))) << iteration;
    }
}

}  // namespace
}  // namespace trilife
