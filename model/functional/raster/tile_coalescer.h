#pragma once

#include <vector>

#include "model/functional/raster/warp_packer.h"

namespace trilife {

/// Sorts one GPC's quads into bins, each of which packs its own warps.
///
/// With tile bins, a bin holds the quads of one screen tile, and a new tile replaces the oldest bin. A bin
/// releases its warps when it is replaced or full. Without them, each SM has one bin, which follows that SM's
/// screen tiles.
class TileCoalescer {
public:
    struct Config {
        int tile_bin_count = 0;
        int bin_warp_count = 1;   ///< The capacity of a tile bin.
        int warp_tile_count = 1;  ///< Without tile bins, the maximum number of screen tiles in one warp.
    };
    struct ClosedWarp {
        Ref<PixelWarp> warp;
        bool starts_group = false;  ///< True for the first of the warps that a bin releases together.
        int owner_sm_index = 0;     ///< The SM that owns the warp's screen tiles.
    };

    /// The completed warps, in API order for each pixel. The owner removes them.
    Fifo<ClosedWarp> closed_warps;

    TileCoalescer(const Config& config, int sm_count, int screen_tile_shift, Pool<PixelWarp>& pool);

    /// Adds the quads of `tile`, which SM `owner_sm_index` of the GPC owns.
    void add_tile(const QuadTile& tile, int owner_sm_index);

    /// Closes every open warp, and releases the tile bins.
    void flush();

private:
    struct Bin {
        WarpPacker packer;
        int owner_sm_index = 0;
    };

    int get_bin_count() const { return static_cast<int>(bins_.size()); }
    int find_or_assign_bin(std::uint32_t tile_key);
    void close_bin(int bin_index);
    void release_warps(int bin_index);

    const bool has_tile_bins_;
    const int screen_tile_shift_, bin_warp_count_;
    std::vector<Bin> bins_;
    std::vector<std::uint32_t> tile_keys_;  // The screen tile of each assigned bin.
    int oldest_bin_index_ = 0, last_bin_index_ = 0;
};

}  // namespace trilife
