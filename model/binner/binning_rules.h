#pragma once

#include <cstdint>

#include "model/functional/packets/draw.h"

namespace trilife {

struct CacheTileSize {
    static constexpr int min_side = 32;

    int width = min_side, height = min_side;
};

/// Returns the largest tile whose pixels in all `targets` occupy at most `budget_bytes`, but at least
/// `min_side` pixels square. The sides are powers of two, and the width is the height or twice that.
CacheTileSize compute_cache_tile_size(const Targets& targets, std::int64_t budget_bytes);

/// Returns true if the results of a pixel shader can depend on the order of pixels at different positions:
/// if it writes memory, or observes how quads are packed into warps.
bool depends_on_pixel_order(const Program& pixel_shader);

/// Returns true if the units after the binner accept the tiles of the two draws interleaved.
bool can_share_bin(const Draw& earlier, const Draw& later);

}  // namespace trilife
