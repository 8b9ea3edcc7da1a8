// Example of a custom warp scheduling policy. Usage: warp_scheduler run --set sm.policy=fewest_issued
#include "model/sm/scheduling_policy.h"

namespace {

using namespace trilife;

/// Selects the warp that has issued least often since its launch, so that a scheduler's warps progress at the
/// same rate.
class FewestIssued : public WarpPolicy {
    int pick(WarpMask warps) const override {
        int best_warp = std::countr_zero(warps);
        for (; warps; warps &= warps - 1)
            if (const int warp = std::countr_zero(warps); issue_counts_[warp] < issue_counts_[best_warp])
                best_warp = warp;
        return best_warp;
    }
    void launched(int warp, WarpMask /*others*/) override { issue_counts_[warp] = 0; }
    void issued(int warp) override { ++issue_counts_[warp]; }

    std::array<std::int64_t, SmConfig::max_warps_per_scheduler> issue_counts_{};
};

const auto& registration = warp_policies().add<FewestIssued>("fewest_issued");

}  // namespace
