#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/tap.h"

namespace trilife {

class ParameterBase;

/// A stage or buffer of a unit that can be the bottleneck. The bottleneck analysis reports the one that
/// limited the run.
struct Resource {
    std::string name;                              ///< The name, which is the same in all units of one type.
    std::vector<const ParameterBase*> parameters;  ///< The parameters that set its rate or capacity.
    std::function<double()> get_busy_cycles;       ///< For a stage: returns the cycles reserved so far.
    std::function<bool()> is_full;                 ///< For a buffer: returns true if it is stalling new work.
};

/// The events from which the bottleneck analysis derives the misses that a larger cache would avoid.
struct CacheTaps {
    static constexpr std::uint64_t no_line = ~std::uint64_t{0};

    /// Reports the number of each allocated line, and that of the line that it evicts or `no_line`.
    Tap<std::uint64_t, std::uint64_t> line_allocated;
    Tap<> invalidated;  ///< Reports that all lines were invalidated.
};

/// A cache whose capacity can be the cause of a bottleneck.
struct CacheResource {
    const ParameterBase* size;  ///< The parameter that sets its capacity.
    int line_count;
    CacheTaps* taps;
};

/// The resources of a unit, which declares them in its constructor.
class Resources {
public:
    using Parameters = std::initializer_list<const ParameterBase*>;

    /// Declares a rate-limited stage.
    void add_stage(const std::string& name, Parameters parameters, const Throughput& stage);
    void add_stage(const std::string& name, Parameters parameters, std::function<double()> get_busy_cycles);

    /// Declares a buffer that hides latency. `is_full` returns true if the buffer is stalling new work for a
    /// reason other than back-pressure from the unit's output. A unit declares the buffer nearest to memory
    /// first.
    void add_buffer(const std::string& name, Parameters parameters, std::function<bool()> is_full);

    /// Declares a cache of `line_count` lines, whose capacity is set by `size`.
    void add_cache(const ParameterBase& size, int line_count, CacheTaps& taps);

    /// Returns the stages and buffers.
    const std::vector<Resource>& get_all() const { return resources_; }
    const std::vector<CacheResource>& get_caches() const { return caches_; }

private:
    std::vector<Resource> resources_;
    std::vector<CacheResource> caches_;
};

}  // namespace trilife
