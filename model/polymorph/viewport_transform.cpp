#include "model/polymorph/viewport_transform.h"

#include "model/functional/geometry/clipper.h"
#include "model/functional/geometry/stage_inputs.h"
#include "model/functional/geometry/transform_feedback.h"
#include "model/functional/raster/edges.h"
#include "model/functional/raster/triangle_setup.h"

namespace trilife {
namespace {

/// Returns the vertices of the triangles of `batch` that face culling will not remove.
LaneMask find_visible_lanes(const Batch& batch) {
    LaneMask lanes = 0;
    for (const ScreenTriangle& triangle : batch.triangles) {
        if (is_culled(*batch.draw, compute_signed_area(triangle))) continue;
        for (const int lane : triangle.primitive.lanes) lanes |= LaneMask{1} << lane;
    }
    return lanes;
}

}  // namespace

ViewportTransform::ViewportTransform(const sc_core::sc_module_name& name, Stepper& stepper,
                                     const PolymorphConfig& config, int sm_index)
    : Unit(name, stepper),
      launched("launched", config.vertex_outputs),
      shaded("shaded", config.vertex_outputs),
      generated("generated", config.stage_links),
      config_(config),
      ring_offset_(static_cast<Address>(sm_index) * config.ring_bytes),
      rate_(config.viewport_rate),
      write_stage_(config.varying_write_rate) {
    get_resources().add_stage("viewport_transform", {&config.viewport_rate}, rate_);
    get_resources().add_stage("varying_writes", {&config.varying_write_rate}, write_stage_);
    get_resources().add_stage("clipping", {&config.clip_cycles}, [this] {
        return static_cast<double>(plane_clips_.value()) * config_.clip_cycles;
    });
    const auto is_ring_full = [this] { return std::ssize(transformed_batches_) == config_.ring_batches; };
    get_resources().add_buffer("attribute_ring", {&config.ring_batches},
                               [=, this] { return is_ring_full() && !batches.is_waiting(); });
    get_resources().add_buffer("vertex_outputs", {&config.vertex_outputs.depth}, [=, this] {
        return launched.is_full() && !is_ring_full() && !tessellation_inputs.is_waiting() &&
               !geometry_inputs.is_waiting();
    });
}

void ViewportTransform::step() {
    while (shaded.peek()) static_cast<Batch&>(*shaded.pop()).is_shaded = true;
    while (const Transaction response = ring.receive())
        --transformed_batches_[get_traffic_extension(*response).tag - forwarded_batch_count_]
              .pending_write_count;
    do {
        while (try_store_varyings() && try_transform_batch()) {
        }
    } while (try_forward_batch() || try_send_to_next_stage());
}

inline const Batch* ViewportTransform::peek_shaded_batch() {
    const Ref<Batch>* batch = launched.peek();
    return batch && (*batch)->is_shaded ? batch->get() : nullptr;
}

inline bool ViewportTransform::try_send_to_next_stage() {
    const Batch* batch = peek_shaded_batch();
    if (!batch || batch->draw->get_last_geometry_stage() == Stage::Vertex) return false;
    const bool has_patches = is_tessellated(*batch->draw);
    Output<Ref<Batch>>& output = has_patches ? tessellation_inputs : geometry_inputs;
    if (!output.ready()) return false;
    output.send(launched.pop());
    pending_sequence_count_ += !has_patches;
    return true;
}

// Returns the input whose first batch is the next to be transformed, or null.
inline Input<Ref<Batch>>* ViewportTransform::select_input() {
    if (generated.peek()) return &generated;
    const Batch* batch = peek_shaded_batch();
    return batch && pending_sequence_count_ == 0 && batch->draw->get_last_geometry_stage() == Stage::Vertex
               ? &launched
               : nullptr;
}

bool ViewportTransform::try_transform_batch() {
    if (std::ssize(transformed_batches_) == config_.ring_batches) return false;
    Input<Ref<Batch>>* input = select_input();
    if (!input || !reached(std::max({rate_.get_next_free_cycle(), write_stage_.get_next_free_cycle(),
                                     clipping_done_cycle_})))
        return false;
    TransformedBatch& entry = transformed_batches_.push({input->pop()});
    Batch& batch = *entry.batch;
    if (input == &generated && !is_tessellated(*batch.draw))
        pending_sequence_count_ -= batch.is_last_in_sequence;
    count_generated_primitives(batch);
    batch.triangles.clear();
    const Clipper::Statistics statistics =
        batch.is_rasterized() ? Clipper::transform_batch(batch) : Clipper::Statistics();
    const LaneMask visible_lanes = batch.draw->needs_pixel_shading ? find_visible_lanes(batch) : 0;
    allocate_varyings(batch, visible_lanes);
    const std::int64_t value_count =
        batch.varying_count ? (batch.varying_count + 1) * std::popcount(visible_lanes) : 0;
    entry.pending_write_count =
        static_cast<int>(divide_round_up(end_store_address_ - next_store_address_, max_request_bytes));
    entry.done_cycle = std::max(rate_.reserve_cycles(now(), std::ssize(batch.primitives)),
                                write_stage_.reserve_cycles(now(), value_count)) +
                       statistics.plane_clip_count * config_.clip_cycles;
    if (statistics.plane_clip_count) clipping_done_cycle_ = entry.done_cycle;
    busy_until(entry.done_cycle);

    primitives_ += batch.primitives.size();
    culled_ += statistics.culled_count;
    clipped_ += statistics.clipped_count;
    plane_clips_ += statistics.plane_clip_count;
    draw_probe_.set(now(), batch.draw->ordinal);
    draw_probe_.set(entry.done_cycle, 0);
    return true;
}

void ViewportTransform::allocate_varyings(Batch& batch, LaneMask visible_lanes) {
    const Draw& draw = *batch.draw;
    batch.varying_bytes_per_vertex = batch.varying_count = 0;
    if (visible_lanes) {
        for (const ShaderInput& input : draw.get_header(Stage::Pixel).get_inputs()) {
            if (input.source != ShaderInput::Source::Varying) continue;
            ++batch.varying_count;
            if (!config_.varyings_on_chip) batch.varying_bytes_per_vertex += input.is_half_precision ? 2 : 4;
        }
    }
    const Address bytes = batch.get_varying_storage_bytes();
    if (ring_write_offset_ + bytes > static_cast<Address>(config_.ring_bytes)) ring_write_offset_ = 0;
    next_store_address_ = batch.varyings_address =
        draw.scratch.attribute_rings + ring_offset_ + ring_write_offset_;
    end_store_address_ = next_store_address_ + bytes;
    ring_write_offset_ += round_up(bytes, max_request_bytes);
    varying_bytes_ += bytes;
}

// Sends the newest batch's remaining varying writes, and returns true once all are sent. The writes are
// timing-only: the values stay in the batch.
bool ViewportTransform::try_store_varyings() {
    for (; next_store_address_ < end_store_address_; next_store_address_ += max_request_bytes) {
        if (!ring.ready()) return false;
        const auto bytes = static_cast<unsigned>(
            std::min<Address>(end_store_address_ - next_store_address_, max_request_bytes));
        const auto request = ring.make_write(next_store_address_, bytes, Client::Attribute,
                                             forwarded_batch_count_ + transformed_batches_.size() - 1);
        request->traffic.timing_only = true;
        ring.send(request, 0);
    }
    return true;
}

bool ViewportTransform::try_forward_batch() {
    if (transformed_batches_.empty() || transformed_batches_.front().pending_write_count > 0 ||
        !reached(transformed_batches_.front().done_cycle) || !batches.ready())
        return false;
    batches.send(transformed_batches_.pop().batch);
    ++forwarded_batch_count_;
    return true;
}

}  // namespace trilife
