#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"
#include "model/functional/packets/dispatch.h"

namespace trilife {

/// A scheduler's index in its SM, and a warp's index in that scheduler.
struct WarpSlot {
    int scheduler, warp;
};

/// The state that the warps of a resident workgroup share.
struct WorkgroupSlot {
    Workgroup workgroup;
    std::vector<std::uint32_t> shared_memory;
    int running_warp_count = 0;    ///< The warps that have not retired, including those not yet launched.
    int executing_warp_count = 0;  ///< The warps that have not exited. It is kept only for an early release.
    std::vector<WarpSlot> waiting_warps;
    std::optional<std::uint32_t> barrier_index;  ///< The instruction at which `waiting_warps` wait.
    Cycle last_arrival_cycle = 0;
};

}  // namespace trilife
