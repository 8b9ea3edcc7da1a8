#pragma once

#include "base/fifo.h"
#include "model/functional/packets/pixels.h"

namespace trilife {

/// Packs one stream of quads into warps. A half tile (4x8 pixels) with coverage in all eight quads forms its
/// own warp, unless it overlaps the open warp. Other quads are appended to the open warp. The output order
/// preserves API order for each pixel.
class WarpPacker {
public:
    /// The completed warps in order. The owner removes them.
    Fifo<Ref<PixelWarp>> closed_warps;

    /// A warp contains quads from at most `max_tile_count` screen tiles, each `screen_tile_size` pixels
    /// square.
    WarpPacker(int max_tile_count, int screen_tile_size, Pool<PixelWarp>& pool)
        : pool_(pool), max_tile_count_(max_tile_count), screen_tile_size_(screen_tile_size) {}

    void add_tile(const QuadTile& tile);

    /// Closes the open warp, if there is one.
    void flush() {
        if (open_warp_) close_warp(std::move(open_warp_));
    }

private:
    void add_half_tile(const QuadTile& tile, int half_index, int sample, std::uint32_t sample_bits);
    /// Counts a change of screen tile, and closes the open warp if it would exceed `max_tile_count_`.
    void count_screen_tile(int x, int y);
    bool overlaps_open_warp(int x, int y) const;
    void close_warp(Ref<PixelWarp> warp);

    Pool<PixelWarp>& pool_;
    int max_tile_count_, screen_tile_size_;
    Ref<PixelWarp> open_warp_;
    int open_tile_count_ = 0;
};

}  // namespace trilife
