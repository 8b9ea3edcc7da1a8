#pragma once

#include "model/binner/bin.h"
#include "model/binner/binner_config.h"
#include "model/binner/binning_rules.h"
#include "model/common/sockets.h"

namespace trilife {

/// The chip-wide capacities that a binner adapts to.
struct BinnerLimits {
    std::int64_t l2_bytes = 0;
    std::int64_t attribute_ring_bytes = 0;
};

/// Tiled caching for one GPC. It stores the triangles of consecutive draws in one bin, while it replays
/// another: for each cache tile, it sends the stored triangles that overlap that tile, in API order.
///
/// After the last tile it sends an empty batch for each draw of the bin. The later units therefore see the
/// draws end in API order, and are left in the state of the last one.
class Binner : public Unit {
public:
    Input<Ref<const Batch>> batches;
    Output<Ref<const Batch>> output{"output"};

    Binner(const sc_core::sc_module_name& name, Stepper& stepper, const BinnerConfig& config,
           const BinnerLimits& limits, int gpc_index);

protected:
    void step() override;

private:
    bool try_accept_input();
    void classify_draw(const Draw& draw);
    bool try_bypass_batch();
    bool try_store_batch(const Batch& batch);
    bool is_bin_full() const;
    /// Starts to replay `filling_bin_`, unless the previous replay is in progress.
    bool try_flush(Counter& flush_count);

    void replay_bin();
    bool try_replay_tile();
    void begin_tile(int left, int bottom);

    const BinnerConfig& config_;
    const std::int64_t tile_budget_bytes_, max_varying_bytes_;
    const std::uint64_t gpc_bit_;
    Throughput store_stage_, replay_stage_;
    Pool<Batch> batch_pool_;
    Bin filling_bin_, replaying_bin_;

    std::uint64_t draw_number_ = 0;  // The draw at the input.
    bool is_draw_bypassed_ = false;
    std::size_t next_triangle_index_ = 0;
    Cycle timeout_cycle_ = 0;

    CacheTileSize tile_size_;
    PixelBox tile_;  // The cache tile that is being replayed. It is empty after the last one.
    std::size_t next_segment_index_ = 0, next_draw_index_ = 0;

    Counter culled_{"culled", "triangles",
                    "Number of triangles rejected by face culling or for zero area, before they are stored"};
    Counter stored_{"binned_triangles", "triangles", "Number of triangles stored"};
    Counter replayed_{"replayed_triangles", "triangles",
                      "Number of triangles replayed; a triangle counts once for each cache tile that its "
                      "bounding box overlaps"};
    Counter tiles_{"cache_tiles", "tiles", "Number of cache tiles visited, in all replays"};
    Counter bypassed_draws_{"bypassed_draws", "draws", "Number of draws forwarded without binning"};
    Counter full_flushes_{"full_flushes", "flushes", "Number of flushes because a bin was full"};
    Counter state_flushes_{"state_flushes", "flushes",
                           "Number of flushes because the next draw could not share the bin"};
    Counter timeout_flushes_{"timeout_flushes", "flushes",
                             "Number of flushes because no draw followed within the timeout"};
    Probe occupancy_probe_{"stored_triangles", 22};
    Probe tile_x_probe_{"tile_x", 16};
    Probe tile_y_probe_{"tile_y", 16};
};

}  // namespace trilife
