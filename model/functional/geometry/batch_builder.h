#pragma once

#include <span>

#include "model/functional/geometry/batch_limits.h"
#include "model/functional/packets/geometry.h"

namespace trilife {

/// Assembles a draw's primitives and splits them into batches. Vertices are reused only within one instance
/// of a batch. A batch of patches fits in one warp of the control shader.
class BatchBuilder {
public:
    /// Half-open range of the index buffer positions to fetch for a batch, relative to the draw's first
    /// index. If the batch continues into another instance, the next batch fetches that instance's first
    /// indices.
    struct IndexRange {
        std::uint32_t first, end;
    };

    explicit BatchBuilder(const BatchLimits& limits) : limits_(limits) {}

    /// `draw` must outlive the calls for its batches, which add to its counts.
    void begin_draw(const Draw& draw);

    /// Fills in the next batch's vertices, primitives, instances and `is_last_in_draw`. `indices` points to
    /// the draw's first index, if it has any. It is passed on each call because a DMI pointer can be
    /// invalidated.
    IndexRange build_batch(Batch& batch, const std::uint8_t* indices);

private:
    std::uint32_t read_index(std::uint32_t position) const;
    bool try_add_instance(Batch& batch);
    bool try_assemble_primitive();
    bool push_vertex(std::uint32_t vertex);
    bool push_history_vertex(std::uint32_t strip_position, std::uint32_t vertex);
    bool end_strip();
    void assemble_adjacency_triangle(std::uint32_t index, bool is_last);
    void set_primitive(std::uint32_t a, std::uint32_t b, std::uint32_t c);
    bool try_add_primitive(Batch& batch);
    bool try_add_input_lanes(Batch& batch);
    int find_or_allocate_lane(Batch& batch, std::uint32_t vertex);

    const BatchLimits limits_;
    DrawCall call_;
    QueryCounts* counts_ = nullptr;
    bool is_first_vertex_provoking_ = false;
    int input_lane_count_ = 0;  // The entries of `Batch::input_lanes` per primitive.
    int max_vertex_count_ = 0;
    std::size_t max_primitive_count_ = 0;
    const std::uint8_t* indices_ = nullptr;
    std::uint32_t instance_ = 0, next_position_ = 0, primitive_id_ = 0, restart_count_ = 0;
    std::uint32_t next_fetch_position_ = 0;
    int first_instance_lane_ = 0;  // The batch's first lane of the current instance.

    std::uint32_t strip_length_ = 0;  // Number of vertices since the last restart.
    std::uint32_t first_vertex_ = 0, second_last_vertex_ = 0, last_vertex_ = 0;
    std::array<std::uint32_t, 3> primitive_vertices_{};
    bool continues_strip_ = false;
    // True if `primitive_vertices_` holds a primitive that has not been added to a batch.
    bool has_pending_primitive_ = false;
    // Last lane allocated for each hash of a vertex ID. It avoids most linear searches.
    std::array<std::uint8_t, 256> lane_hints_{};
    // These serve patches and adjacency: the latest vertices of the strip, indexed by position modulo the
    // size, and all vertices of the pending primitive.
    std::array<std::uint32_t, max_patch_vertices> history_{}, input_vertices_{};
};

}  // namespace trilife
