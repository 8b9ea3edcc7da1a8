#include "model/functional/geometry/batch_builder.h"

#include <cstring>
#include <utility>

#include "base/integer_math.h"
#include "model/functional/geometry/stage_inputs.h"

namespace trilife {
namespace {

/// Returns the number of entries of `Batch::input_lanes` per primitive of `draw`.
int get_input_lane_count(const Draw& draw) {
    const Topology topology = draw.call.topology;
    if (topology == Topology::Patches) return draw.call.patch_vertices;
    const bool reads_adjacency = topology >= Topology::LinesAdjacency && draw.programs[Stage::Geometry];
    return reads_adjacency ? 2 * get_primitive_vertex_count(topology) : 0;
}

}  // namespace

void BatchBuilder::begin_draw(const Draw& draw) {
    call_ = draw.call;
    counts_ = &draw.counts;
    is_first_vertex_provoking_ = draw.state.raster.provoking_vertex == ProvokingVertex::First;
    input_lane_count_ = get_input_lane_count(draw);
    const int vertex_count =
        input_lane_count_ ? input_lane_count_ : get_primitive_vertex_count(call_.topology);
    max_vertex_count_ = std::max(limits_.vertex_count, vertex_count);
    max_primitive_count_ = std::clamp(limits_.index_count / vertex_count, 1, limits_.primitive_count);
    if (draw.programs[Stage::TessControl])
        max_primitive_count_ = std::min<std::size_t>(
            max_primitive_count_, warp_size / draw.get_header(Stage::TessControl).layout.output_vertex_count);
    if (call_.instances == 0) call_.count = 0;
    instance_ = next_position_ = next_fetch_position_ = primitive_id_ = strip_length_ = 0;
    has_pending_primitive_ = continues_strip_ = false;
}

BatchBuilder::IndexRange BatchBuilder::build_batch(Batch& batch, const std::uint8_t* indices) {
    indices_ = indices;
    batch.instance = instance_;
    batch.vertex_ids.clear();
    batch.primitives.clear();
    batch.input_lanes.clear();
    batch.is_last_in_draw = false;
    while (try_add_instance(batch)) {
        batch.is_last_in_draw = primitive_id_ == 0 || ++instance_ == call_.instances;
        next_position_ = primitive_id_ = strip_length_ = 0;
        if (batch.is_last_in_draw || std::cmp_equal(instance_ - batch.instance, limits_.instance_count))
            break;
    }
    (*counts_)[QueryCounter::InputPrimitives] += batch.primitives.size();
    (*counts_)[QueryCounter::VertexInvocations] += batch.vertex_ids.size();
    const bool has_ended_instance = batch.is_last_in_draw || instance_ != batch.instance;
    const IndexRange range{next_fetch_position_, has_ended_instance ? call_.count : next_position_};
    next_fetch_position_ = has_ended_instance ? 0 : next_position_;
    return range;
}

// Adds the remaining primitives of the current instance to `batch`. Returns false if they do not all fit.
inline bool BatchBuilder::try_add_instance(Batch& batch) {
    const std::uint32_t first_position = next_position_;
    restart_count_ = 0;
    first_instance_lane_ = static_cast<int>(batch.vertex_ids.size());
    while ((has_pending_primitive_ = has_pending_primitive_ || try_assemble_primitive()) &&
           batch.primitives.size() < max_primitive_count_ &&
           (input_lane_count_ ? try_add_input_lanes(batch) : try_add_primitive(batch)))
        has_pending_primitive_ = false;
    (*counts_)[QueryCounter::InputVertices] += next_position_ - first_position - restart_count_;
    return !has_pending_primitive_;
}

inline std::uint32_t BatchBuilder::read_index(std::uint32_t position) const {
    if (call_.index_bytes == 0) return position;
    if (call_.index_bytes == 2) {
        std::uint16_t index = 0;
        std::memcpy(&index, indices_ + std::size_t{position} * sizeof index, sizeof index);
        return index;
    }
    if (call_.index_bytes == 1) return indices_[position];
    std::uint32_t index = 0;
    std::memcpy(&index, indices_ + std::size_t{position} * sizeof index, sizeof index);
    return index;
}

// Reads indices until a primitive is complete. Returns false at the end of the instance.
bool BatchBuilder::try_assemble_primitive() {
    const bool is_restart_enabled = call_.primitive_restart && call_.index_bytes != 0;
    const auto restart_index = static_cast<std::uint32_t>(make_low_bit_mask(8 * call_.index_bytes));
    while (next_position_ != call_.count) {
        const std::uint32_t index = read_index(next_position_++);
        if (!is_restart_enabled || index != restart_index) {
            if (push_vertex(index + call_.first_vertex)) return true;
            continue;
        }
        ++restart_count_;
        if (end_strip()) return true;
    }
    return end_strip();
}

inline void BatchBuilder::set_primitive(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    primitive_vertices_ = {a, b, c};
}

/// Appends `vertex` to the current strip or list. Returns true if it completes a primitive, which is then in
/// `primitive_vertices_`.
inline bool BatchBuilder::push_vertex(std::uint32_t vertex) {
    const std::uint32_t strip_position = strip_length_++;
    const std::uint32_t second_last = std::exchange(second_last_vertex_, last_vertex_),
                        last = std::exchange(last_vertex_, vertex);
    if (strip_position == 0) first_vertex_ = vertex;
    switch (call_.topology) {
        case Topology::Triangles: set_primitive(second_last, last, vertex); return strip_position % 3 == 2;
        case Topology::TriangleStrip:
            primitive_vertices_ = order_strip_triangle(second_last, last, vertex, strip_position % 2,
                                                       is_first_vertex_provoking_);
            return strip_position >= 2;
        case Topology::TriangleFan:
            if (is_first_vertex_provoking_)
                set_primitive(last, vertex, first_vertex_);
            else
                set_primitive(first_vertex_, last, vertex);
            return strip_position >= 2;
        case Topology::Lines: set_primitive(last, vertex, vertex); return strip_position % 2 == 1;
        case Topology::LineStrip:
        case Topology::LineLoop:
            set_primitive(last, vertex, vertex);
            continues_strip_ = strip_position >= 2;
            return strip_position >= 1;
        case Topology::Points: set_primitive(vertex, vertex, vertex); return true;
        default: return push_history_vertex(strip_position, vertex);
    }
}

/// The part of `push_vertex` for patches and adjacency, which also fills `input_vertices_`.
bool BatchBuilder::push_history_vertex(std::uint32_t strip_position, std::uint32_t vertex) {
    history_[strip_position % history_.size()] = vertex;
    if (call_.topology == Topology::TriangleStripAdjacency) {
        // A triangle's adjacent vertices depend on whether another triangle follows it.
        if (strip_position < 7 || strip_position % 2 == 0) return false;
        assemble_adjacency_triangle((strip_position - 7) / 2, false);
        return true;
    }
    const std::uint32_t vertex_count = call_.topology == Topology::Patches
                                           ? call_.patch_vertices
                                           : 2 * get_primitive_vertex_count(call_.topology);
    const bool is_strip = call_.topology == Topology::LineStripAdjacency;
    if (is_strip ? strip_length_ < vertex_count : strip_length_ % vertex_count != 0) return false;
    for (std::uint32_t i = 0; i < vertex_count; ++i)
        input_vertices_[i] = history_[(strip_length_ - vertex_count + i) % history_.size()];
    if (call_.topology == Topology::TrianglesAdjacency)
        set_primitive(input_vertices_[0], input_vertices_[2], input_vertices_[4]);
    else
        set_primitive(input_vertices_[1], input_vertices_[2], input_vertices_[2]);
    continues_strip_ = is_strip && strip_length_ > vertex_count;
    return true;
}

/// Assembles triangle `index` of a strip with adjacency.
void BatchBuilder::assemble_adjacency_triangle(std::uint32_t index, bool is_last) {
    // The positions are relative to the triangle's oldest vertex, and alternate between corner and adjacent
    // vertex.
    const int previous = index == 0 ? 1 : -2, next = is_last ? 5 : 6;
    const std::array<int, 6> positions = index % 2 == 0 ? std::array{0, previous, 2, next, 4, 3}
                                         : is_first_vertex_provoking_
                                             ? std::array{0, 3, 4, next, 2, previous}
                                             : std::array{2, previous, 0, 3, 4, next};
    for (std::size_t i = 0; i < positions.size(); ++i)
        input_vertices_[i] = history_[(2 * index + positions[i]) % history_.size()];
    set_primitive(input_vertices_[0], input_vertices_[2], input_vertices_[4]);
}

/// Ends the current strip. Returns true if that completes a primitive.
bool BatchBuilder::end_strip() {
    const std::uint32_t length = std::exchange(strip_length_, 0);
    if (call_.topology == Topology::LineLoop && length >= 2) {
        set_primitive(last_vertex_, first_vertex_, first_vertex_);
        continues_strip_ = true;
        return true;
    }
    if (call_.topology == Topology::TriangleStripAdjacency && length >= 6) {
        assemble_adjacency_triangle((length - 6) / 2, true);
        return true;
    }
    return false;
}

// Adds the pending primitive to `batch`. Returns false if its vertices do not fit.
inline bool BatchBuilder::try_add_primitive(Batch& batch) {
    const std::size_t old_vertex_count = batch.vertex_ids.size();
    Primitive& primitive = batch.primitives.emplace_back();
    primitive.id = primitive_id_;
    primitive.continues_strip = continues_strip_;
    for (int vertex_index = 0; vertex_index < 3; ++vertex_index) {
        const int lane = find_or_allocate_lane(batch, primitive_vertices_[vertex_index]);
        if (lane == max_vertex_count_) {
            batch.vertex_ids.resize(old_vertex_count);
            batch.primitives.pop_back();
            return false;
        }
        primitive.lanes[vertex_index] = static_cast<std::uint8_t>(lane);
    }
    ++primitive_id_;
    return true;
}

// Like `try_add_primitive`, for a primitive whose vertices are in `input_vertices_`.
bool BatchBuilder::try_add_input_lanes(Batch& batch) {
    const std::size_t old_vertex_count = batch.vertex_ids.size(), old_lane_count = batch.input_lanes.size();
    for (int vertex_index = 0; vertex_index < input_lane_count_; ++vertex_index) {
        const int lane = find_or_allocate_lane(batch, input_vertices_[vertex_index]);
        if (lane == max_vertex_count_) {
            batch.vertex_ids.resize(old_vertex_count);
            batch.input_lanes.resize(old_lane_count);
            return false;
        }
        batch.input_lanes.push_back(static_cast<std::uint8_t>(lane));
    }
    const std::uint8_t first_lane = batch.input_lanes[old_lane_count];
    batch.primitives.push_back({.lanes = {first_lane, first_lane, first_lane}, .id = primitive_id_++});
    return true;
}

/// Returns the lane of `vertex` in `batch`, and allocates one if necessary. Returns `max_vertex_count_` if
/// the batch is full.
inline int BatchBuilder::find_or_allocate_lane(Batch& batch, std::uint32_t vertex) {
    auto& ids = batch.vertex_ids;
    const int used_lane_count = static_cast<int>(ids.size());
    const auto hash_vertex_id = [](std::uint32_t id) { return id * 0x9e3779b1U >> 24; };
    std::uint8_t& lane_hint = lane_hints_[hash_vertex_id(vertex)];
    if (lane_hint >= first_instance_lane_ && lane_hint < used_lane_count &&
        hash_vertex_id(ids[lane_hint]) == hash_vertex_id(vertex)) {
        if (ids[lane_hint] == vertex) return lane_hint;
        if (const auto it = std::find(ids.begin() + first_instance_lane_, ids.end(), vertex); it != ids.end())
            return static_cast<int>(it - ids.begin());
    }
    if (used_lane_count == max_vertex_count_) return used_lane_count;
    ids.push_back(vertex);
    batch.instance_offsets[used_lane_count] = static_cast<std::uint8_t>(instance_ - batch.instance);
    return lane_hint = static_cast<std::uint8_t>(used_lane_count);
}

}  // namespace trilife
