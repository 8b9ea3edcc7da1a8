#include "model/binner/binner.h"

#include "model/functional/raster/edges.h"
#include "model/functional/raster/triangle_setup.h"

namespace trilife {

Binner::Binner(const sc_core::sc_module_name& name, Stepper& stepper, const BinnerConfig& config,
               const BinnerLimits& limits, int gpc_index)
    : Unit(name, stepper),
      batches("batches", config.batches),
      config_(config),
      tile_budget_bytes_(static_cast<std::int64_t>(config.l2_share * static_cast<double>(limits.l2_bytes))),
      // The varyings of both bins must stay in the attribute rings until they are rasterized.
      max_varying_bytes_(limits.attribute_ring_bytes / 2),
      gpc_bit_(std::uint64_t{1} << gpc_index),
      store_stage_(config.rate),
      replay_stage_(config.rate) {
    get_resources().add_stage("binning", {&config.rate}, store_stage_);
    get_resources().add_stage("bin_replay", {&config.rate}, replay_stage_);
}

void Binner::step() {
    do replay_bin();
    while (try_accept_input());
}

bool Binner::try_accept_input() {
    const Ref<const Batch>* batch = batches.peek();
    if (!batch) {
        // The front end may be waiting for the stored draws to retire. The rest of a draw always arrives.
        return !filling_bin_.empty() && filling_bin_.get_draws().back().is_complete &&
               reached(timeout_cycle_) && try_flush(timeout_flushes_);
    }
    const Draw& draw = *(*batch)->draw;
    if (draw.sequence_number != draw_number_) classify_draw(draw);
    if (!filling_bin_.empty() && !filling_bin_.ends_with(draw)) {
        if (is_draw_bypassed_ || !can_share_bin(*filling_bin_.get_draws().back().draw, draw))
            return try_flush(state_flushes_);
        if (std::ssize(filling_bin_.get_draws()) == config_.draws) return try_flush(full_flushes_);
    }
    if (is_draw_bypassed_) return try_bypass_batch();
    return is_bin_full() ? try_flush(full_flushes_) : try_store_batch(**batch);
}

void Binner::classify_draw(const Draw& draw) {
    const Targets& targets = draw.state.targets;
    const CacheTileSize size = compute_cache_tile_size(targets, tile_budget_bytes_);
    draw_number_ = draw.sequence_number;
    is_draw_bypassed_ = (targets.width <= size.width && targets.height <= size.height) ||
                        (draw.needs_pixel_shading && depends_on_pixel_order(draw.get_program(Stage::Pixel)));
    bypassed_draws_ += is_draw_bypassed_;
}

bool Binner::try_bypass_batch() {
    if (!replaying_bin_.empty() || !output.ready()) return false;
    output.send(batches.pop());
    busy_until(now() + 1);
    return true;
}

bool Binner::is_bin_full() const {
    return filling_bin_.get_triangle_count() == config_.triangles ||
           filling_bin_.get_varying_bytes() >= max_varying_bytes_;
}

// Stores triangles until the batch ends or the bin is full.
bool Binner::try_store_batch(const Batch& batch) {
    if (!reached(store_stage_.get_next_free_cycle())) return false;
    if (!filling_bin_.ends_with(*batch.draw)) filling_bin_.add_draw(batch.draw);
    const int previous_count = filling_bin_.get_triangle_count();
    std::int64_t culled_count = 0;
    for (; next_triangle_index_ < batch.triangles.size() &&
           filling_bin_.get_triangle_count() < config_.triangles;
         ++next_triangle_index_) {
        const ScreenTriangle& triangle = batch.triangles[next_triangle_index_];
        if (!(triangle.gpc_mask & gpc_bit_)) continue;
        if (is_culled(*batch.draw, compute_signed_area(triangle)))
            ++culled_count;
        else
            filling_bin_.add_triangle(batch, next_triangle_index_);
    }
    const int stored_count = filling_bin_.get_triangle_count() - previous_count;
    culled_ += culled_count;
    stored_ += stored_count;
    occupancy_probe_.add(now(), stored_count);
    const Cycle done_cycle =
        store_stage_.reserve_cycles(now(), std::max<std::int64_t>(stored_count + culled_count, 1));
    busy_until(done_cycle);
    timeout_cycle_ = done_cycle + config_.timeout;
    if (next_triangle_index_ < batch.triangles.size()) return true;
    if (batch.is_last_in_draw) filling_bin_.complete_draw();
    next_triangle_index_ = 0;
    batches.pop();
    return true;
}

bool Binner::try_flush(Counter& flush_count) {
    if (!replaying_bin_.empty()) return false;
    std::swap(filling_bin_, replaying_bin_);
    ++flush_count;
    log_debug("replay {} triangles of {} draws", replaying_bin_.get_triangle_count(),
              replaying_bin_.get_draws().size());
    tile_size_ =
        compute_cache_tile_size(replaying_bin_.get_draws().front().draw->state.targets, tile_budget_bytes_);
    if (const PixelBox& box = replaying_bin_.get_box(); !box.empty())
        begin_tile(box.left & -tile_size_.width, box.bottom & -tile_size_.height);
    return true;
}

void Binner::begin_tile(int left, int bottom) {
    tile_ = {left, bottom, left + tile_size_.width - 1, bottom + tile_size_.height - 1};
    next_segment_index_ = 0;
    ++tiles_;
    tile_x_probe_.set(now(), left);
    tile_y_probe_.set(now(), bottom);
}

void Binner::replay_bin() {
    if (replaying_bin_.empty()) return;
    for (const PixelBox& box = replaying_bin_.get_box(); !tile_.empty();) {
        if (!try_replay_tile()) return;
        if (tile_.right < box.right)
            begin_tile(tile_.right + 1, tile_.bottom);
        else if (tile_.top < box.top)
            begin_tile(box.left & -tile_size_.width, tile_.top + 1);
        else
            tile_ = {};
    }
    for (; next_draw_index_ < replaying_bin_.get_draws().size(); ++next_draw_index_) {
        if (!output.ready()) return;
        const Bin::DrawEntry& entry = replaying_bin_.get_draws()[next_draw_index_];
        Ref<Batch> marker = batch_pool_.allocate();
        marker->draw = entry.draw;
        marker->triangles.clear();
        marker->is_last_in_draw = entry.is_complete;
        output.send(std::move(marker));
    }
    occupancy_probe_.add(now(), -replaying_bin_.get_triangle_count());
    replaying_bin_.clear();
    next_draw_index_ = 0;
}

// Tests the bounding box of each stored batch, and if that overlaps the tile, those of its triangles.
bool Binner::try_replay_tile() {
    for (; next_segment_index_ < replaying_bin_.get_segments().size(); ++next_segment_index_) {
        if (!reached(replay_stage_.get_next_free_cycle())) return false;
        const Bin::Segment& segment = replaying_bin_.get_segments()[next_segment_index_];
        const bool is_overlapping = !segment.box.intersect(tile_).empty();
        if (is_overlapping) {
            if (!output.ready()) return false;
            Ref<Batch> batch = batch_pool_.allocate();
            replaying_bin_.extract_triangles(segment, tile_, *batch);
            replayed_ += batch->triangles.size();
            if (!batch->triangles.empty()) output.send(std::move(batch));
        }
        busy_until(replay_stage_.reserve_cycles(
            now(), is_overlapping ? static_cast<std::int64_t>(segment.triangle_count) : 1));
    }
    return true;
}

}  // namespace trilife
