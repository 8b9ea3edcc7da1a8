#include "model/pre_rop/warp_dispatcher.h"

namespace trilife {

WarpDispatcher::WarpDispatcher(Unit& unit, const PreRopConfig& config, const ScreenMap& screen,
                               ModuleArray<Output<Ref<PixelWarp>>>& outputs,
                               std::span<WarpReorderBuffer> reorder_buffers, DrawTracker& draws,
                               PreRopCounters& counters)
    : unit_(unit),
      screen_map_(screen),
      outputs_(outputs),
      reorder_buffers_(reorder_buffers),
      reorder_capacity_(config.warps),
      draw_tracker_(draws),
      counters_(counters),
      coalescer_({config.tile_bins, config.bin_warps, config.warp_tiles}, outputs.size(),
                 screen.get_tile_shift(), unit.get_context().get_shared<Pool<PixelWarp>>()),
      is_load_balancing_(config.tile_bins > 0 && config.load_balancing),
      last_warps_(is_load_balancing_ ? order_table_size * order_table_size : 0) {}

bool WarpDispatcher::try_pack_tiles(EarlyZQueue& input) {
    for (bool made_progress = false;; made_progress = true) {
        const EarlyZQueue::Entry* entry = try_enqueue_closed_warps() ? input.peek_ready_entry() : nullptr;
        if (!entry) return made_progress;
        const QuadTile& tile = entry->tile;
        // A warp holds quads of one draw, and a binner changes the draw without ending it.
        if (open_draw_ && (entry->draw_number != open_draw_ || !tile.triangle)) {
            coalescer_.flush();
            add_closed_warps_to_draw();
            open_draw_ = 0;
            continue;
        }
        if (!tile.triangle) {  // This is the end-of-draw marker.
            draw_tracker_.get_progress(entry->draw_number).is_fully_packed = true;
        } else if (const Draw& draw = tile.triangle->get_draw(); !draw.needs_pixel_shading) {
            if (draw.depth_timing == DepthTiming::None)
                draw_tracker_.get_progress(entry->draw_number).samples_passed += entry->input_sample_count;
        } else if (tile.coverage.has_samples(draw.state.targets.samples)) {
            open_draw_ = entry->draw_number;
            coalescer_.add_tile(tile, screen_map_.get_owner(tile.x, tile.y).sm);
            add_closed_warps_to_draw();
        }
        input.pop_entry();
    }
}

void WarpDispatcher::add_closed_warps_to_draw() {
    draw_tracker_.get_progress(open_draw_).unexported_warp_count +=
        static_cast<int>(coalescer_.closed_warps.size());
}

bool WarpDispatcher::try_enqueue_closed_warps() {
    for (auto& closed_warps = coalescer_.closed_warps; !closed_warps.empty(); closed_warps.pop_front()) {
        const int sm_index = select_sm(closed_warps.front());
        if (is_reorder_buffer_full(sm_index)) {
            unit_.mark_blocked();
            return false;
        }
        Ref<PixelWarp> warp = std::move(closed_warps.front().warp);
        ++counters_.warps;
        unit_.log_debug("pack {} quads into a warp for SM {}", warp->quads.size(), sm_index);
        counters_.quads += warp->quads.size();
        counters_.fragment_invocations += std::popcount(warp->live_lanes);
        const WarpReorderBuffer::Predecessor predecessor = exchange_last_warp(*warp, sm_index);
        reorder_buffers_[sm_index].add_warp(std::move(warp), predecessor);
        launch_mask_ |= std::uint64_t{1} << sm_index;
    }
    return true;
}

int WarpDispatcher::select_sm(const TileCoalescer::ClosedWarp& closed) {
    if (!is_load_balancing_) return closed.owner_sm_index;
    if (closed.starts_group) {
        group_sm_index_ = closed.owner_sm_index;
        for (int i = 0; i < outputs_.size(); ++i)
            if (reorder_buffers_[i].size() < reorder_buffers_[group_sm_index_].size()) group_sm_index_ = i;
    }
    return group_sm_index_;
}

WarpReorderBuffer::Predecessor WarpDispatcher::exchange_last_warp(const PixelWarp& warp, int sm_index) {
    if (!is_load_balancing_) return {};
    const int column = warp.quads.front().x >> screen_map_.get_tile_shift(),
              row = warp.quads.front().y >> screen_map_.get_tile_shift();
    const WarpReorderBuffer& buffer = reorder_buffers_[sm_index];
    return std::exchange(last_warps_[row % order_table_size * order_table_size + column % order_table_size],
                         {sm_index, buffer.get_exported_count() + buffer.size() + 1});
}

void WarpDispatcher::launch_warps() {
    for (std::uint64_t mask = launch_mask_; mask; mask &= mask - 1) {
        const int sm_index = std::countr_zero(mask);
        WarpReorderBuffer& buffer = reorder_buffers_[sm_index];
        while (buffer.has_unlaunched_warp() && outputs_[sm_index].ready())
            outputs_[sm_index].send(buffer.launch_next_warp(), 0);
        if (!buffer.has_unlaunched_warp()) launch_mask_ ^= std::uint64_t{1} << sm_index;
    }
}

}  // namespace trilife
