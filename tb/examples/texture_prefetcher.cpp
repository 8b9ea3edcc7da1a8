// Example of a plug-in with its own parameters and counter. Usage:
//   texture_prefetcher run --set texture.cache.prefetcher=region --set texture.cache.region.misses=1
#include "model/cache/prefetcher.h"
#include "model/common/counter.h"

namespace {

using namespace trilife;

/// Textures are stored in Z order, so an aligned region of memory is a rectangle of texels. This prefetches
/// the rest of a region after several misses in it.
class RegionPrefetcher : public Prefetcher {
public:
    struct Config : ConfigGroup {
        using ConfigGroup::ConfigGroup;

        Parameter<int> lines{this, "lines", 8, {2, 64}, "lines", "Region size"};
        Parameter<int> misses{this, "misses", 2, {1, 64}, "misses", "Misses in a region before its prefetch"};
        Parameter<int> entries{this,      "entries", 16,
                               {1, 4096}, "regions", "Size of the direct-mapped region table"};
    };

    RegionPrefetcher(const CacheGeometry& geometry, const Config& config)
        : config_(config), line_bytes_(geometry.line_bytes), table_(config.entries) {}

private:
    struct Entry {
        Address region = 0;
        int miss_count = 0;
    };

    void predict_lines(Address line_address, Outcome outcome, std::vector<Address>& predictions) override {
        if (outcome != Outcome::Miss) return;
        const Address region = line_address / line_bytes_ / config_.lines;
        Entry& entry = table_[region % table_.size()];
        if (entry.region != region) entry = {region};
        if (++entry.miss_count != config_.misses) return;
        ++prefetched_regions_;
        for (int i = 0; i < config_.lines; ++i)
            predictions.push_back((region * config_.lines + i) * line_bytes_);
    }

    const Config& config_;
    const Address line_bytes_;
    std::vector<Entry> table_;
    Counter prefetched_regions_{"prefetched_regions", "regions", "Number of regions that were prefetched"};
};

const auto& registration = prefetchers().add<RegionPrefetcher>("region");

}  // namespace
