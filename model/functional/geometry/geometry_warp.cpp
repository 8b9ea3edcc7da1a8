#include "model/functional/geometry/geometry_warp.h"

#include "base/integer_math.h"
#include "model/functional/geometry/stage_inputs.h"

namespace trilife {

void GeometryWarp::load_invocations(const Batch& batch, std::size_t first_invocation) {
    draw = batch.draw;
    stage = Stage::Geometry;
    const StageLayout& layout = draw->get_header(stage).layout;
    lane_output_words_ = layout.output_vertex_count * (layout.output_vertex_words + 1U);
    const std::size_t remaining_count = batch.primitives.size() * layout.invocation_count - first_invocation;
    const std::size_t max_lane_count =
        std::clamp<std::size_t>(max_output_bytes / 4 / std::max(lane_output_words_, 1U), 1, warp_size);
    const std::size_t lane_count = std::min(remaining_count, max_lane_count);
    active_lanes = live_lanes = make_low_lane_mask(static_cast<int>(lane_count));

    const std::size_t first_primitive = first_invocation / layout.invocation_count;
    const std::size_t end_primitive = divide_round_up(first_invocation + lane_count, layout.invocation_count);
    const std::uint32_t primitive_words = gather_input_vertices(
        batch, first_primitive, end_primitive - first_primitive, layout.input_vertex_words, input_words_);
    primitive_ids_ = invocation_ids_ = input_bases_ = {};
    std::uint32_t primitive = 0, invocation = first_invocation % layout.invocation_count;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const Primitive& input = batch.primitives[first_primitive + primitive];
        primitive_ids_.bits[lane] = input.id;
        instance_offsets_[lane] = batch.instance_offsets[input.lanes[0]];
        invocation_ids_.bits[lane] = invocation;
        input_bases_.bits[lane] = primitive * primitive_words;
        if (++invocation < layout.invocation_count) continue;
        invocation = 0;
        ++primitive;
    }
    output_words_.assign(lane_count * lane_output_words_, 0);
    stage_inputs = input_words_;
    stage_outputs = output_words_;

    sequence_number = batch.sequence_number;
    instance_ = batch.instance;
    is_shaded = lane_count == 0;
    is_last_in_batch_ = lane_count == remaining_count;
    has_pending_end_ = is_last_in_batch_ && batch.is_last_in_sequence;
    is_last_in_draw_ = batch.is_last_in_draw;
}

void GeometryWarp::write_inputs(Lanes* rows) const {
    for (const ShaderInput& input : draw->get_header(stage).get_inputs()) {
        Lanes& row = *rows++;
        switch (input.source) {
            case ShaderInput::Source::PrimitiveId: row = primitive_ids_; break;
            case ShaderInput::Source::InvocationId: row = invocation_ids_; break;
            case ShaderInput::Source::InputBase: row = input_bases_; break;
            case ShaderInput::Source::OutputBase:
                for (std::uint32_t lane = 0; lane < warp_size; ++lane)
                    row.bits[lane] = lane * lane_output_words_;
                break;
            default: row.bits.fill(get_draw_input(*draw, stage, input.source));
        }
    }
}

int GeometryWarp::assemble_primitives() {
    primitives_.clear();
    next_primitive_ = 0;
    if (!active_lanes) return 0;
    const std::uint32_t max_vertex_count = draw->get_header(stage).layout.output_vertex_count;
    int vertex_count = 0;
    for (std::uint32_t& record_count : std::span(outputs[0].bits).first(get_lane_count())) {
        record_count = std::min(record_count, max_vertex_count);
        vertex_count += static_cast<int>(record_count);
    }
    const unsigned stream_mask = assemble_stream(0);
    for (std::uint32_t stream = 1; stream < max_vertex_streams; ++stream)
        if (stream_mask >> stream & 1) assemble_stream(stream);
    draw->counts[QueryCounter::GeometryInvocations] += get_lane_count();
    draw->counts[QueryCounter::GeometryPrimitives] += primitives_.size();
    return vertex_count;
}

// Appends the primitives of `stream`. Returns a mask of all streams that have a vertex.
unsigned GeometryWarp::assemble_stream(std::uint32_t stream) {
    const StageLayout& layout = draw->get_header(stage).layout;
    const int vertex_count = get_primitive_vertex_count(layout.output_primitive);
    const bool is_first_vertex_provoking = draw->state.raster.provoking_vertex == ProvokingVertex::First;
    unsigned stream_mask = 0;
    for (int lane = 0; lane < get_lane_count(); ++lane) {
        std::uint32_t second_last = 0, last = 0, record = lane * lane_output_words_;
        int strip_length = 0;
        for (std::uint32_t i = 0; i < outputs[0].bits[lane]; ++i, record += layout.output_vertex_words + 1) {
            const std::uint32_t control = output_words_[record];
            stream_mask |= 1U << (control & VertexRecord::stream_mask);
            if ((control & VertexRecord::stream_mask) != stream) continue;
            strip_length = control & VertexRecord::starts_strip ? 1 : strip_length + 1;
            if (strip_length >= vertex_count)
                primitives_.push_back(
                    {vertex_count == 3
                         ? order_strip_triangle(second_last, last, record, strip_length % 2 == 0,
                                                is_first_vertex_provoking)
                         : std::array{vertex_count == 2 ? last : record, record, record},
                     primitive_ids_.bits[lane], static_cast<std::uint8_t>(stream), instance_offsets_[lane],
                     vertex_count == 2 && strip_length > 2});
            second_last = std::exchange(last, record);
        }
    }
    return stream_mask;
}

void GeometryWarp::build_batch(Batch& batch) {
    auto& records = batch.vertex_ids;
    records.clear();
    batch.primitives.clear();
    batch.input_lanes.clear();
    batch.stream = next_primitive_ < primitives_.size() ? primitives_[next_primitive_].stream : 0;
    // A primitive shares vertices only with the preceding one, so the search covers the last three lanes.
    const auto find_or_allocate_lane = [&](std::uint32_t record) {
        for (int lane = static_cast<int>(records.size()) - 1, end = std::max(lane - 3, -1); lane > end;
             --lane)
            if (records[lane] == record) return lane;
        if (records.size() == warp_size) return warp_size;
        records.push_back(record);
        return static_cast<int>(records.size()) - 1;
    };
    for (; next_primitive_ < primitives_.size() && primitives_[next_primitive_].stream == batch.stream;
         ++next_primitive_) {
        const EmittedPrimitive& emitted = primitives_[next_primitive_];
        const std::size_t old_vertex_count = records.size();
        Primitive primitive{.continues_strip = emitted.continues_strip, .id = emitted.id};
        for (int i = 0; i < 3; ++i)
            primitive.lanes[i] = static_cast<std::uint8_t>(find_or_allocate_lane(emitted.records[i]));
        if (std::ranges::max(primitive.lanes) == warp_size) {
            records.resize(old_vertex_count);
            break;
        }
        batch.primitives.push_back(primitive);
        for (const std::uint8_t lane : primitive.lanes)
            batch.instance_offsets[lane] = emitted.instance_offset;
    }

    batch.outputs.resize(draw->get_header(stage).layout.output_vertex_words);
    for (std::size_t row = 0; row < batch.outputs.size(); ++row) {
        const std::uint32_t* words = output_words_.data();
        Lanes& lanes = batch.outputs[row] = {};
        for (std::size_t lane = 0; lane < records.size(); ++lane)
            lanes.bits[lane] = words[records[lane] + 1 + row];
    }
    batch.draw = draw;
    batch.stage = stage;
    batch.instance = instance_;
    batch.sequence_number = sequence_number;
    batch.is_last_in_sequence =
        next_primitive_ == primitives_.size() && std::exchange(has_pending_end_, false);
    batch.is_last_in_draw = batch.is_last_in_sequence && is_last_in_draw_;
}

}  // namespace trilife
