#include "model/cache/cache_config.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/cache/prefetcher.h"
#include "model/cache/replacement_policy.h"

namespace trilife {

CacheConfig::CacheConfig(ConfigGroup* parent, std::string_view name, const Defaults& defaults)
    : ConfigGroup(parent, name),
      enabled(this, "enabled", defaults.enabled, "Cache enable; if false, every access goes to memory"),
      size(this, "size", defaults.size, {4, 1 << 27}, "bytes", "Capacity"),
      ways(this, "ways", defaults.ways, {1, 4096}, "lines", "Associativity: lines per set"),
      line_bytes(defaults.has_fixed_line_size ? &hidden_group_ : this, "line_bytes", defaults.line_bytes,
                 {4, max_request_bytes}, "bytes", "Line size: bytes covered by one tag"),
      sector_bytes(defaults.has_fixed_line_size ? &hidden_group_ : this, "sector_bytes",
                   defaults.sector_bytes, {4, max_request_bytes}, "bytes",
                   "Sector size: the granularity of fills and write-backs"),
      replacement(this, "replacement", defaults.replacement, replacement_policies(),
                  "Replacement policy: selects the line of a set to evict"),
      miss_registers(this, "miss_registers", defaults.miss_registers, {1, 4096}, "requests",
                     "MSHRs: maximum number of memory requests in flight"),
      hit_latency(this, "hit_latency", defaults.hit_latency, {0, 4096}, "cycles",
                  "Hit latency: from a look-up or a fill until the data is available"),
      reference_size(this, "reference_size", defaults.size, {4, 1 << 27}, "bytes",
                     "Largest capacity that has hit_latency: the wires of a larger cache add 4 cycles per "
                     "unit of sqrt(size / 256 KiB)") {
    if (defaults.write_policy)
        write_policy.emplace(this, "write_policy", *defaults.write_policy,
                             std::vector<std::string_view>{"write_back", "write_through"},
                             "Write policy: dirty sectors go to memory on eviction (write_back) or "
                             "immediately (write_through)");
    else
        prefetcher.emplace(this, "prefetcher", PrefetcherKind::None, prefetchers(),
                           "Prefetcher: predicts the lines to fill before they are read");
}

int CacheConfig::compute_hit_latency() const {
    const auto get_wire_cycles = [](int bytes) { return 4 * std::sqrt(bytes / double{256 << 10}); };
    const double extra_cycles = get_wire_cycles(size) - get_wire_cycles(reference_size);
    return hit_latency + std::max(0, static_cast<int>(std::ceil(extra_cycles)));
}

void CacheConfig::check() const {
    for (const Parameter<int>* bytes : {&line_bytes, &sector_bytes})
        require(std::has_single_bit(static_cast<unsigned>(*bytes)), {bytes},
                "line and sector sizes must be powers of two");
    require(sector_bytes <= line_bytes && line_bytes <= max_sectors * sector_bytes,
            {&line_bytes, &sector_bytes}, "a line must have 1 to 32 sectors");
    require(size % (ways * line_bytes) == 0, {&size, &ways, &line_bytes},
            "the cache size must be a multiple of ways * line_bytes");
}

}  // namespace trilife
