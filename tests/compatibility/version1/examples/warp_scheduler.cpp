// A new warp scheduling policy:  warp_scheduler run --set sm.policy=fewest_issued
#include "model/sm/scheduling_policy.h"

namespace {

using namespace trilife;

/// The warp that has been picked least since its launch goes first, so that a scheduler's warps keep abreast.
class FewestIssued : public WarpPolicy {
    int pick(WarpMask warps) const override {
        int best = std::countr_zero(warps);
        for (; warps; warps &= warps - 1)
            if (const int warp = std::countr_zero(warps); issued_[warp] < issued_[best]) best = warp;
        return best;
    }
    void launched(int warp, WarpMask /*others*/) override { issued_[warp] = 0; }
    void issued(int warp) override { ++issued_[warp]; }

    std::array<std::int64_t, SmConfig::max_warps_per_scheduler> issued_{};
};

const auto& added = warp_policies().add<FewestIssued>("fewest_issued");

}  // namespace
