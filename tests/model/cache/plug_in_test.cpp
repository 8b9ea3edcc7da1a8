#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/config/config_file.h"
#include "model/cache/cache_array.h"
#include "model/cache/cache_config.h"

namespace trilife {
namespace {

/// Evicts the line with the fewest accesses. It counts up to a limit.
class LeastFrequentlyUsed : public ReplacementPolicy {
public:
    struct Config : ConfigGroup {
        using ConfigGroup::ConfigGroup;
        Parameter<int> max_count{this, "max_count", 1, {1, 100}, "accesses", "Saturation of the counters"};
    };

    LeastFrequentlyUsed(const CacheGeometry& geometry, const Config& config)
        : max_count_(config.max_count), counts_(geometry.size / geometry.line_bytes) {}

private:
    int select_victim(const CacheSet& set) const override {
        int victim = set.oldest_unpinned_slot;
        for (int slot = set.first_slot; slot < set.first_slot + set.way_count; ++slot)
            if (!set.is_pinned(slot) && counts_[slot] < counts_[victim]) victim = slot;
        return victim;
    }
    void record_allocation(int slot, Address /*line_address*/) override { counts_[slot] = 0; }
    void record_access(int slot) override { counts_[slot] = std::min(counts_[slot] + 1, max_count_); }

    int max_count_;
    std::vector<int> counts_;
};

class FirstWay : public ReplacementPolicy {
    int select_victim(const CacheSet& set) const override { return set.first_slot; }
};

const auto& replacement_registration =
    replacement_policies().add<LeastFrequentlyUsed>("lfu").add<FirstWay>("first_way");

/// Makes a cache of one set with two ways.
CacheArray make_array(const std::vector<std::string>& settings) {
    ConfigGroup root;
    const CacheConfig config(&root, "cache", {.size = 256, .ways = 2});
    for (const std::string& setting : settings) apply_setting(root, setting);
    return CacheArray(config.get_geometry());
}

void read_lines(CacheArray& array, std::initializer_list<Address> line_numbers) {
    for (const Address number : line_numbers) {
        if (array.find(number * 128) == CacheArray::no_slot)
            array.assign_line(array.find_victim(number * 128), number * 128);
        array.record_access(array.find(number * 128));
    }
}

TEST(ReplacementPlugIn, ReceivesAccessesAndItsOwnParameter) {
    for (const int max_count : {1, 2}) {
        CacheArray array =
            make_array({"cache.replacement=lfu", fmt::format("cache.lfu.max_count={}", max_count)});
        read_lines(array, {0, 0, 1, 2});
        // With counters that saturate at 1, the tie evicts the least recently used line.
        EXPECT_EQ(array.find(0) != CacheArray::no_slot, max_count == 2);
        EXPECT_EQ(array.find(128) != CacheArray::no_slot, max_count == 1);
    }
}

TEST(ReplacementPlugIn, ParameterIsRangeChecked) {
    EXPECT_THAT([] { make_array({"cache.lfu.max_count=0"}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("cache.lfu.max_count")));
}

TEST(ReplacementPlugIn, PinnedVictimIsAnError) {
    CacheArray array = make_array({"cache.replacement=first_way"});
    read_lines(array, {0, 1});
    array[0].pin_count = 1;
    EXPECT_THROW(array.find_victim(256), SimulationError);
}

TEST(ReplacementPlugIn, NamesAreUniqueInAnyLetterCase) {
    EXPECT_THROW(replacement_policies().add<FirstWay>("LRU"), std::logic_error);
}

}  // namespace
}  // namespace trilife
