#pragma once

#include <cstdint>

#include "model/functional/executor/warp_state.h"
#include "model/functional/geometry/batch_limits.h"
#include "model/functional/raster/screen_map.h"
#include "model/functional/raster/tile_coalescer.h"

namespace trilife {

/// The chip parameters that functional execution depends on. They determine which invocations share a warp.
struct FunctionalGpuConfig {
    BatchLimits batch_limits;
    ScreenMap screen_map;
    TileCoalescer::Config coalescer;
    WarpLocation chip_size;  ///< Its `warps_per_sm` and `sm_count` are set.
    std::int64_t watchdog_limit = 0;
};

}  // namespace trilife
