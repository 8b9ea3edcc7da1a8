#pragma once

#include "model/functional/raster/screen_map.h"
#include "model/functional/raster/tile_coalescer.h"
#include "model/pre_rop/early_z_queue.h"
#include "model/pre_rop/pre_rop_config.h"
#include "model/pre_rop/warp_reorder_buffer.h"

namespace trilife {

/// The second stage of the pre-ROP. It packs the quads that survive early Z into warps, allocates a reorder
/// buffer entry for each warp, and launches it on the SM that owns its pixels, or on the least loaded one.
class WarpDispatcher {
public:
    /// `outputs` and `reorder_buffers` have one element per SM.
    WarpDispatcher(Unit& unit, const PreRopConfig& config, const ScreenMap& screen_map,
                   ModuleArray<Output<Ref<PixelWarp>>>& outputs, std::span<WarpReorderBuffer> reorder_buffers,
                   DrawTracker& draw_tracker, PreRopCounters& counters);

    /// Consumes ready tiles from `input` until a reorder buffer is full. Returns true if it consumed any.
    bool try_pack_tiles(EarlyZQueue& input);
    void launch_warps();

    bool is_reorder_buffer_full(int sm_index) const {
        return std::ssize(reorder_buffers_[sm_index]) >= reorder_capacity_;
    }

private:
    void add_closed_warps_to_draw();
    /// Moves the closed warps to the reorder buffers. Returns false if a buffer is full.
    bool try_enqueue_closed_warps();
    int select_sm(const TileCoalescer::ClosedWarp& closed);
    /// Records `warp` as the last one in its screen tile, and returns the previous one.
    WarpReorderBuffer::Predecessor exchange_last_warp(const PixelWarp& warp, int sm_index);

    // The number of rows and columns of screen tiles that have separate entries in `last_warps_`.
    static constexpr int order_table_size = 64;

    Unit& unit_;
    const ScreenMap& screen_map_;
    ModuleArray<Output<Ref<PixelWarp>>>& outputs_;
    const std::span<WarpReorderBuffer> reorder_buffers_;
    const int reorder_capacity_;
    DrawTracker& draw_tracker_;
    PreRopCounters& counters_;
    TileCoalescer coalescer_;
    const bool is_load_balancing_;
    int group_sm_index_ = 0;  // With load balancing, the SM of the current group of warps.
    std::vector<WarpReorderBuffer::Predecessor> last_warps_;
    std::uint64_t open_draw_ = 0;    // The draw that may have open warps, or 0.
    std::uint64_t launch_mask_ = 0;  // Bit i is set when SM i has an unlaunched warp.
};

}  // namespace trilife
