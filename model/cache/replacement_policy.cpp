#include "model/cache/replacement_policy.h"

#include "model/cache/cache_array.h"

namespace trilife {
namespace {

template <ReplacementPolicy::AccessTracking Tracking>
class OldestFirstReplacement : public ReplacementPolicy {
public:
    OldestFirstReplacement() : ReplacementPolicy(Tracking) {}

private:
    int select_victim(const CacheSet& set) const override { return set.oldest_unpinned_slot; }
};

class RandomReplacement : public ReplacementPolicy {
public:
    RandomReplacement() : ReplacementPolicy(AccessTracking::None) {}

private:
    int select_victim(const CacheSet& set) const override {
        const int slot =
            set.first_slot + static_cast<int>(compute_hash16(allocation_count_) * set.way_count >> 16);
        return set.is_pinned(slot) ? set.oldest_unpinned_slot : slot;
    }
    void record_allocation(int /*slot*/, Address /*line_address*/) override { ++allocation_count_; }

    std::uint64_t allocation_count_ = 0;
};

}  // namespace

PlugIns<ReplacementPolicy, CacheGeometry>& replacement_policies() {
    using enum ReplacementPolicy::AccessTracking;
    // The registration order matches Replacement.
    static auto registry = PlugIns<ReplacementPolicy, CacheGeometry>()
                               .add<OldestFirstReplacement<Recency>>("lru")
                               .add<OldestFirstReplacement<None>>("fifo")
                               .add<RandomReplacement>("random");
    return registry;
}

}  // namespace trilife
