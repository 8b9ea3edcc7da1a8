#include "model/functional/raster/tile_coalescer.h"

#include <algorithm>

namespace trilife {

TileCoalescer::TileCoalescer(const Config& config, int sm_count, int screen_tile_shift, Pool<PixelWarp>& pool)
    : has_tile_bins_(config.tile_bin_count > 0),
      screen_tile_shift_(screen_tile_shift),
      bin_warp_count_(has_tile_bins_ ? config.bin_warp_count : 1),
      bins_(has_tile_bins_ ? config.tile_bin_count : sm_count,
            Bin{WarpPacker(config.warp_tile_count, 1 << screen_tile_shift, pool)}) {}

void TileCoalescer::add_tile(const QuadTile& tile, int owner_sm_index) {
    const int bin_index =
        has_tile_bins_ ? find_or_assign_bin(tile.y >> screen_tile_shift_ << 16 | tile.x >> screen_tile_shift_)
                       : owner_sm_index;
    bins_[bin_index].owner_sm_index = owner_sm_index;
    bins_[bin_index].packer.add_tile(tile);
    if (std::ssize(bins_[bin_index].packer.closed_warps) >= bin_warp_count_) release_warps(bin_index);
}

void TileCoalescer::flush() {
    const int used_count = has_tile_bins_ ? static_cast<int>(tile_keys_.size()) : get_bin_count();
    for (int i = 0; i < used_count; ++i) close_bin((oldest_bin_index_ + i) % used_count);
    tile_keys_.clear();
    oldest_bin_index_ = last_bin_index_ = 0;
}

int TileCoalescer::find_or_assign_bin(std::uint32_t tile_key) {
    if (!tile_keys_.empty() && tile_keys_[last_bin_index_] == tile_key) return last_bin_index_;
    last_bin_index_ = static_cast<int>(std::ranges::find(tile_keys_, tile_key) - tile_keys_.begin());
    if (last_bin_index_ == get_bin_count()) {
        last_bin_index_ = std::exchange(oldest_bin_index_, (oldest_bin_index_ + 1) % get_bin_count());
        close_bin(last_bin_index_);
        tile_keys_[last_bin_index_] = tile_key;
    } else if (last_bin_index_ == std::ssize(tile_keys_)) {
        tile_keys_.push_back(tile_key);
    }
    return last_bin_index_;
}

void TileCoalescer::close_bin(int bin_index) {
    bins_[bin_index].packer.flush();
    release_warps(bin_index);
}

void TileCoalescer::release_warps(int bin_index) {
    Bin& bin = bins_[bin_index];
    for (bool is_first = true; !bin.packer.closed_warps.empty(); is_first = false)
        closed_warps.emplace(bin.packer.closed_warps.pop(), is_first, bin.owner_sm_index);
}

}  // namespace trilife
