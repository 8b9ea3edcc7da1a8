#include "model/functional/tessellation/patch_warp.h"

#include <numeric>

#include "model/functional/geometry/stage_inputs.h"

namespace trilife {

void PatchWarp::load_patches(const Batch& batch) {
    draw = batch.draw;
    stage = Stage::TessControl;
    const StageLayout& layout = draw->get_header(stage).layout;
    const std::size_t patch_count = batch.primitives.size();
    active_lanes = live_lanes =
        make_low_lane_mask(static_cast<int>(patch_count) * layout.output_vertex_count);
    patch_ids_.clear();
    for (const Primitive& patch : batch.primitives) {
        instance_offsets_[patch_ids_.size()] = batch.instance_offsets[patch.lanes[0]];
        patch_ids_.push_back(patch.id);
    }

    patch_input_words_ =
        gather_input_vertices(batch, 0, patch_count, layout.input_vertex_words, input_words_);
    record_words_ = layout.patch_words + layout.output_vertex_count * layout.output_vertex_words;
    records_.assign(patch_count * record_words_, 0);
    stage_inputs = input_words_;
    stage_outputs = records_;

    sequence_number = batch.sequence_number;
    instance_ = batch.instance;
    is_shaded = patch_count == 0;
    is_last_in_draw = batch.is_last_in_draw;
}

void PatchWarp::write_inputs(Lanes* rows) const {
    const ShaderHeader& header = draw->get_header(stage);
    const std::uint32_t vertex_count = header.layout.output_vertex_count;
    for (const ShaderInput& input : header.get_inputs()) {
        auto& row = (rows++)->bits;
        row.fill(get_draw_input(*draw, stage, input.source));
        for (std::uint32_t patch = 0; patch < patch_ids_.size(); ++patch) {
            const std::span lanes = std::span(row).subspan(patch * vertex_count, vertex_count);
            switch (input.source) {
                case ShaderInput::Source::PrimitiveId: std::ranges::fill(lanes, patch_ids_[patch]); break;
                case ShaderInput::Source::InvocationId: std::iota(lanes.begin(), lanes.end(), 0U); break;
                case ShaderInput::Source::InputBase:
                    std::ranges::fill(lanes, patch * patch_input_words_);
                    break;
                case ShaderInput::Source::OutputBase: std::ranges::fill(lanes, patch * record_words_); break;
                default: break;
            }
        }
    }
}

void PatchWarp::tessellate(PatternCache& cache) {
    TessellationMode mode = draw->get_header(Stage::TessEvaluation).layout.tessellation;
    mode.is_clockwise =
        mode.is_clockwise != (draw->state.raster.tessellation_origin == OriginCorner::UpperLeft);
    for (std::uint32_t index = 0; index < patch_ids_.size(); ++index) {
        const auto levels = read_tessellation_levels(mode, &records_[index * record_words_]);
        if (!levels) continue;
        patches_.push_back({cache.get_pattern(mode, *levels), index});
        draw->counts[QueryCounter::TessEvaluationInvocations] +=
            patches_.back().pattern->coordinates[0].size();
    }
    draw->counts[QueryCounter::TessControlPatches] += patch_ids_.size();
}

// Calls `visit(patch, chunk, first_lane)` for each chunk of the evaluation warp at `cursor`.
template <class Visitor>
PatchWarp::Cursor PatchWarp::visit_chunks(Cursor cursor, Visitor visit) const {
    for (int lane_count = 0; cursor.patch < patches_.size();) {
        const Patch& patch = patches_[cursor.patch];
        const TessellationPattern::Chunk chunk = patch.pattern->chunks[cursor.chunk];
        // Only entire patches share a warp.
        const int reserved_lane_count = patch.pattern->chunks.size() == 1 ? chunk.vertex_count : warp_size;
        if (lane_count + reserved_lane_count > warp_size) break;
        visit(patch, chunk, lane_count);
        lane_count += reserved_lane_count;
        if (++cursor.chunk == patch.pattern->chunks.size()) cursor = {cursor.patch + 1, 0};
    }
    return cursor;
}

PatchWarp::Cursor PatchWarp::skip_batch(Cursor cursor) const {
    return visit_chunks(cursor, [](const Patch&, TessellationPattern::Chunk, int) {});
}

PatchWarp::Cursor PatchWarp::build_batch(Cursor cursor, Batch& batch) const {
    const auto inputs = draw->get_header(Stage::TessEvaluation).get_inputs();
    batch.inputs.resize(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
        batch.inputs[i].bits.fill(get_draw_input(*draw, Stage::TessEvaluation, inputs[i].source));
    batch.vertex_ids.clear();
    batch.primitives.clear();
    batch.input_lanes.clear();

    cursor = visit_chunks(cursor, [&](const Patch& patch, TessellationPattern::Chunk chunk, int first_lane) {
        const TessellationPattern& pattern = *patch.pattern;
        const std::uint32_t id = patch_ids_[patch.index];
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            std::uint32_t* lanes = &batch.inputs[i].bits[first_lane];
            if (inputs[i].source == ShaderInput::Source::TessCoord)
                std::copy_n(&pattern.coordinates[inputs[i].component][chunk.first_vertex], chunk.vertex_count,
                            lanes);
            else if (inputs[i].source == ShaderInput::Source::InputBase)
                std::fill_n(lanes, chunk.vertex_count, patch.index * record_words_);
            else if (inputs[i].source == ShaderInput::Source::PrimitiveId)
                std::fill_n(lanes, chunk.vertex_count, id);
        }
        std::fill_n(&batch.instance_offsets[first_lane], chunk.vertex_count, instance_offsets_[patch.index]);
        batch.vertex_ids.resize(first_lane + chunk.vertex_count, boost::container::default_init);
        std::iota(batch.vertex_ids.begin() + first_lane, batch.vertex_ids.end(),
                  std::uint32_t{chunk.first_vertex});

        // A primitive is added as one word, which offsets its three lanes and sets its ID.
        const auto lane = static_cast<std::uint8_t>(first_lane);
        const auto offset = std::bit_cast<std::uint64_t>(Primitive{.lanes = {lane, lane, lane}, .id = id});
        const auto source =
            std::span(pattern.primitives).subspan(chunk.first_primitive, chunk.primitive_count);
        batch.primitives.insert(batch.primitives.end(), source.begin(), source.end());
        for (Primitive& primitive : std::span(batch.primitives).last(source.size()))
            primitive = std::bit_cast<Primitive>(std::bit_cast<std::uint64_t>(primitive) + offset);
    });
    batch.draw = draw;
    batch.stage = Stage::TessEvaluation;
    batch.instance = instance_;
    batch.active_lanes = batch.live_lanes = make_low_lane_mask(static_cast<int>(batch.vertex_ids.size()));
    batch.is_shaded = batch.vertex_ids.empty();
    batch.is_last_in_draw = is_last_in_draw && cursor == get_end();
    batch.stage_inputs = records_;
    batch.input_owner = this;
    return cursor;
}

}  // namespace trilife
