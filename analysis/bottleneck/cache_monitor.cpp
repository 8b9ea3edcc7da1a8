#include "analysis/bottleneck/cache_monitor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace trilife {
namespace {

constexpr std::size_t max_monitored_cache_count = 4;
constexpr unsigned min_sampled_line_count = 16;
constexpr std::size_t max_evicted_line_count = 1024;
constexpr double min_avoided_fraction = 0.8;

}  // namespace

CacheMonitor::CacheMonitor(std::span<const CacheResource> caches)
    : sampling_period_(
          std::bit_floor(std::max(static_cast<unsigned>(caches[0].line_count) / min_sampled_line_count, 1U))),
      sampled_line_count_(caches[0].line_count / static_cast<double>(sampling_period_)) {
    const std::size_t stride = (caches.size() + max_monitored_cache_count - 1) / max_monitored_cache_count;
    for (const CacheResource& cache : caches) {
        // The monitored caches are spread evenly, because the first ones may serve idle clients.
        const bool is_monitored = caches_.size() % stride == 0;
        CacheState& state = caches_.emplace_back(CacheState{.is_monitored = is_monitored});
        cache.taps->line_allocated.add_listener(
            [this, &state](std::uint64_t line_number, std::uint64_t evicted_line_number) {
                record_allocation(state, line_number, evicted_line_number);
            });
        cache.taps->invalidated.add_listener([&state] { state.evicted_lines.clear(); });
    }
}

// The multiplier differs from those of the set and partition hashes, so that the sample is independent of
// both.
bool CacheMonitor::is_sampled(std::uint64_t line_number) const {
    const std::uint64_t mixed = line_number * 0xbf58476d1ce4e5b9;
    return ((mixed ^ mixed >> 31) * 0x94d049bb133111eb >> 32 & (sampling_period_ - 1)) == 0;
}

void CacheMonitor::record_allocation(CacheState& cache, std::uint64_t line_number,
                                     std::uint64_t evicted_line_number) {
    ++allocation_count_;
    cache.is_used = true;
    if (!cache.is_monitored) return;
    std::vector<std::uint64_t>& evicted_lines = cache.evicted_lines;
    if (is_sampled(line_number)) {
        ++sampled_allocation_count_;
        if (const auto line = std::ranges::find(evicted_lines, line_number); line != evicted_lines.end()) {
            const double size_factor =
                1 + static_cast<double>(evicted_lines.end() - line) / sampled_line_count_;
            const auto index = static_cast<std::size_t>(std::ceil(std::log2(size_factor))) - 1;
            ++reallocation_counts_[std::min(index, reallocation_counts_.size() - 1)];
            evicted_lines.erase(line);
        }
    }
    if (evicted_line_number == CacheTaps::no_line || !is_sampled(evicted_line_number)) return;
    if (evicted_lines.size() == max_evicted_line_count) evicted_lines.erase(evicted_lines.begin());
    evicted_lines.push_back(evicted_line_number);
}

CacheMonitor::Measurement CacheMonitor::collect_measurement() {
    auto avoided_counts = std::exchange(reallocation_counts_, {});
    std::partial_sum(avoided_counts.begin(), avoided_counts.end(), avoided_counts.begin());
    const auto avoided_count = std::ranges::find_if(avoided_counts, [&](std::uint64_t count) {
        return static_cast<double>(count) >=
               min_avoided_fraction * static_cast<double>(avoided_counts.back());
    });
    const auto used_count = static_cast<double>(std::ranges::count(caches_, true, &CacheState::is_used));
    const auto sample_count = static_cast<double>(std::exchange(sampled_allocation_count_, 0));
    return {.allocation_count =
                static_cast<double>(std::exchange(allocation_count_, 0)) / std::max(used_count, 1.0),
            .avoidable_fraction = static_cast<double>(*avoided_count) / std::max(sample_count, 1.0),
            .size_factor = 2 << (avoided_count - avoided_counts.begin())};
}

}  // namespace trilife
