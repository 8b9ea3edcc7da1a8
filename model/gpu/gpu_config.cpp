#include "model/gpu/gpu_config.h"

#include <fmt/format.h>

#include <numeric>

namespace trilife {

PlugInList& get_configurable_replacements() {
    static PlugInList replacements;
    return replacements;
}

int GpuConfig::get_sm_count() const {
    const std::vector<int> counts = get_sm_counts_per_gpc();
    return std::accumulate(counts.begin(), counts.end(), 0);
}

std::vector<int> GpuConfig::get_graphics_sm_counts_per_gpc() const {
    std::vector<int> counts = get_sm_counts_per_gpc();
    counts.resize(get_graphics_gpc_count());
    for (int& count : counts) count = std::min<int>(count, graphics_sms);
    return counts;
}

int GpuConfig::get_graphics_sm_count() const {
    const std::vector<int> counts = get_graphics_sm_counts_per_gpc();
    return std::accumulate(counts.begin(), counts.end(), 0);
}

void GpuConfig::check() const {
    require(sms().size() == 1 || std::ssize(sms()) == gpcs, {&gpcs, &sms},
            "a list of SM counts must have one entry per GPC");
    require(get_sm_count() <= max_sms, {&gpcs, &sms}, fmt::format("a chip has at most {} SMs", max_sms));

    // The simulator stores a tag for every line, so limit the host memory that caches can use.
    const std::pair<const CacheConfig*, std::int64_t> caches[] = {{&distributor.cache, 1},
                                                                  {&polymorph.vertex_cache, get_sm_count()},
                                                                  {&sm.instruction_cache, get_sm_count()},
                                                                  {&sm.constant_cache, get_sm_count()},
                                                                  {&sm.l1.cache, get_sm_count()},
                                                                  {&texture.cache, get_sm_count()},
                                                                  {&rop.cache, rop.count},
                                                                  {&memory.l2, memory.partitions}};
    for (const auto& [cache, count] : caches)
        require(count * (cache->size / cache->line_bytes) <= max_cache_lines,
                {&cache->size, &cache->line_bytes},
                fmt::format("the total number of lines in all caches of one type must not exceed {}",
                            max_cache_lines));
}

}  // namespace trilife
