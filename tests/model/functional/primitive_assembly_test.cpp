// Tests primitive assembly against the equations of the Vulkan specification's section "Primitive
// Topologies".
#include <gmock/gmock.h>

#include "base/random_generator.h"
#include "model/functional/geometry/batch_builder.h"

namespace trilife {
namespace {

using IndexList = std::vector<std::uint32_t>;

/// Returns the positions of the vertices of each primitive in a strip of `n` vertices, for the first-vertex
/// convention.
std::vector<IndexList> list_positions(Topology topology, std::uint32_t n, std::uint32_t patch_vertices) {
    std::vector<IndexList> primitives;
    for (std::uint32_t i = 0;; ++i) {
        const auto make_run = [](std::uint32_t first, std::uint32_t count) {
            IndexList run;
            while (run.size() < count) run.push_back(first++);
            return run;
        };
        IndexList p;
        switch (topology) {
            case Topology::TriangleStrip: p = {i, i + 1 + i % 2, i + 2 - i % 2}; break;
            case Topology::TriangleFan: p = {i + 1, i + 2, 0}; break;
            case Topology::LinesAdjacency: p = make_run(4 * i, 4); break;
            case Topology::LineStripAdjacency: p = make_run(i, 4); break;
            case Topology::TrianglesAdjacency: p = make_run(6 * i, 6); break;
            case Topology::Patches: p = make_run(patch_vertices * i, patch_vertices); break;
            default: {
                if (2 * i + 5 >= n) return primitives;
                const std::uint32_t before = i == 0 ? 1 : 2 * i - 2,
                                    after = 2 * i + (i + 1 == (n - 4) / 2 ? 5 : 6);
                p = i % 2 ? IndexList{2 * i, 2 * i + 3, 2 * i + 4, after, 2 * i + 2, before}
                          : IndexList{2 * i, before, 2 * i + 2, after, 2 * i + 4, 2 * i + 3};
            }
        }
        if (std::ranges::max(p) >= n) return primitives;
        primitives.push_back(p);
    }
}

std::vector<IndexList> assemble_strip(const Draw& draw, const IndexList& vertices) {
    const Topology topology = draw.call.topology;
    std::vector<IndexList> primitives = list_positions(topology, vertices.size(), draw.call.patch_vertices);
    for (std::size_t i = 0; i < primitives.size(); ++i) {
        IndexList& p = primitives[i];
        // The last-vertex convention rotates a triangle, so that its newest corner is last.
        const bool is_strip =
            topology == Topology::TriangleStrip || topology == Topology::TriangleStripAdjacency;
        if (draw.state.raster.provoking_vertex == ProvokingVertex::Last &&
            (topology == Topology::TriangleFan || (is_strip && i % 2)))
            std::rotate(p.begin(), p.end() - std::ssize(p) / 3, p.end());
        if (topology >= Topology::LinesAdjacency && topology != Topology::Patches &&
            !draw.programs[Stage::Geometry])
            p = p.size() == 4 ? IndexList{p[1], p[2], p[2]} : IndexList{p[0], p[2], p[4]};
        for (std::uint32_t& position : p) position = vertices[position];
    }
    return primitives;
}

TEST(BatchBuilder, AssemblesAdjacencyAndPatchesInBothConventions) {
    RandomGenerator random(1);
    for (int iteration = 0; iteration < 700; ++iteration) {
        SCOPED_TRACE(iteration);
        std::vector<std::uint8_t> indices(random.next_int(0, 150));
        const Ref<Draw> draw = Draw::make();
        draw->call = {.count = static_cast<std::uint32_t>(indices.size()),
                      .topology = random.next_choice({Topology::TriangleStrip, Topology::TriangleFan,
                                                      Topology::LinesAdjacency, Topology::LineStripAdjacency,
                                                      Topology::TrianglesAdjacency,
                                                      Topology::TriangleStripAdjacency, Topology::Patches}),
                      .index_bytes = 1,
                      .primitive_restart = true,
                      .patch_vertices = static_cast<std::uint8_t>(random.next_int(1, max_patch_vertices))};
        draw->state.raster.provoking_vertex = iteration % 2 ? ProvokingVertex::First : ProvokingVertex::Last;
        if (iteration % 3) draw->programs[Stage::Geometry] = std::make_shared<LoadedProgram>();

        std::vector<IndexList> expected, actual;
        IndexList strip;
        const auto end_strip = [&] {
            std::ranges::copy(assemble_strip(*draw, std::exchange(strip, {})), std::back_inserter(expected));
        };
        for (std::uint8_t& index : indices) {
            index = random.next_int(0, 30) ? random.next_int(0, 60) : 0xFF;
            index == 0xFF ? end_strip() : strip.push_back(index);
        }
        end_strip();

        const int max_vertex_count = random.next_int(3, 32);
        BatchBuilder builder({max_vertex_count, random.next_int(3, 96), random.next_int(1, 96)});
        builder.begin_draw(*draw);
        const Ref<Batch> batch = Batch::make();
        std::uint64_t invocation_count = 0;
        do {
            builder.build_batch(*batch, indices.data());
            invocation_count += batch->vertex_ids.size();
            for (std::size_t i = 0; i < batch->primitives.size(); ++i) {
                ASSERT_EQ(batch->primitives[i].id, actual.size());
                const std::size_t lane_count = batch->input_lanes.size() / batch->primitives.size();
                ASSERT_LE(batch->vertex_ids.size(), std::max<std::size_t>(max_vertex_count, lane_count));
                IndexList& vertices = actual.emplace_back();
                for (std::size_t j = 0; j < (lane_count ? lane_count : 3); ++j)
                    vertices.push_back(batch->vertex_ids.at(
                        lane_count ? batch->input_lanes[i * lane_count + j] : batch->primitives[i].lanes[j]));
            }
        } while (!batch->is_last_in_draw);
        ASSERT_EQ(actual, expected);
        ASSERT_EQ(draw->counts[QueryCounter::InputVertices],
                  indices.size() - std::ranges::count(indices, 0xFF));
        ASSERT_EQ(draw->counts[QueryCounter::InputPrimitives], expected.size());
        ASSERT_EQ(draw->counts[QueryCounter::VertexInvocations], invocation_count);
    }
}

}  // namespace
}  // namespace trilife
