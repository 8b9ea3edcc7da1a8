#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "model/common/resource.h"

namespace trilife {

/// Measures which of the line allocations of one kind of cache a larger cache would avoid. It keeps a sample
/// of the evicted lines in eviction order. The position of a line that is allocated again gives the capacity
/// of an LRU cache that would have kept it.
class CacheMonitor {
public:
    struct Measurement {
        double allocation_count = 0;    ///< Per cache that has been used.
        double avoidable_fraction = 0;  ///< Of the allocations, at `size_factor` times the capacity.
        /// The smallest power of two that avoids most of the allocations that any capacity can avoid.
        int size_factor = 2;
    };

    /// `caches` have the same parameters. A few of them represent all.
    explicit CacheMonitor(std::span<const CacheResource> caches);
    CacheMonitor(const CacheMonitor&) = delete;
    CacheMonitor& operator=(const CacheMonitor&) = delete;

    /// Returns the measurement of the time since the previous call.
    Measurement collect_measurement();

private:
    struct CacheState {
        bool is_used = false, is_monitored = false;
        std::vector<std::uint64_t> evicted_lines;  // The most recent is last.
    };

    bool is_sampled(std::uint64_t line_number) const;
    void record_allocation(CacheState& cache, std::uint64_t line_number, std::uint64_t evicted_line_number);

    std::uint64_t sampling_period_;
    double sampled_line_count_;
    std::deque<CacheState> caches_;
    std::uint64_t allocation_count_ = 0, sampled_allocation_count_ = 0;
    // Element i counts the sampled allocations that need a size factor of 2 << i to be avoided.
    std::array<std::uint64_t, 8> reallocation_counts_{};
};

}  // namespace trilife
