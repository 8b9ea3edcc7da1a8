#include "model/sm/scheduling_policy.h"

namespace trilife {

PlugIns<AnyPolicy, SmConfig>& warp_policies() {
    // The order is that of SchedulingPolicy.
    static auto policies = PlugIns<AnyPolicy, SmConfig>()
                               .add<LooseRoundRobin>("loose_round_robin")
                               .add<GreedyThenOldest>("greedy_then_oldest")
                               .add<TwoLevel>("two_level")
                               .add<GreedyThenRoundRobin>("greedy_then_round_robin");
    return policies;
}

const PlugInList& get_warp_policy_list() {
    return warp_policies();
}

int PluginPolicy::pick(WarpMask warps) const {
    const int warp = policy_->pick(warps);
    if (warp < 0 || warp >= SmConfig::max_warps_per_scheduler || !(warps & make_warp_mask(warp)))
        throw SimulationError("the warp policy picked warp " + std::to_string(warp) +
                              ", which is not in the candidate mask");
    return warp;
}

AnyPolicy make_policy(const SmConfig& config) {
    return warp_policies().make(config.policy.get_selection(), config);
}

}  // namespace trilife
