#pragma once

#include "model/functional/packets/warp_task.h"
#include "model/sm/stall.h"

namespace trilife {

/// Per-lane event counts of a warp.
struct LaneCounts {
    Lanes instructions, branches_taken;
    Lanes divergent_branches;  ///< Branches that diverged while the lane was active.
    Lanes texture_samples;
    Lanes non_finite;  ///< Arithmetic results that were NaN or infinite.
};

/// Receives shader core events, without affecting the simulation. The order of the calls is unspecified.
class CoreObserver {
public:
    virtual ~CoreObserver() = default;

    /// Called for each issued instruction. `is_dual_issued` is true if it issued in the same cycle as the
    /// previous one.
    virtual void on_issue(const WarpTask& task, std::uint32_t instruction_index, LaneMask lanes,
                          bool is_dual_issued) = 0;
    /// Called when a scheduler with resident warps issued nothing for `cycles` cycles. The stall is
    /// attributed to the instruction at `instruction_index`.
    virtual void on_stall(const WarpTask& task, std::uint32_t instruction_index, Stall cause,
                          Cycle cycles) = 0;
    /// Called when the outputs of `task` are complete, just before it leaves the core.
    virtual void on_finish(const WarpTask& task, int sm_index, const LaneCounts& counts) = 0;
};

}  // namespace trilife
