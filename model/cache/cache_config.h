#pragma once

#include <optional>

#include "base/config/plug_in_config.h"
#include "model/hw/cache_geometry.h"

namespace trilife {

/// Higher values select the plug-ins registered in `prefetchers`.
enum class PrefetcherKind : std::uint8_t { None, NextLine };

/// The config group of a cache. Example:
///
///     CacheConfig cache{this, "cache", {.size = 24 << 10, .ways = 12, .hit_latency = 20}};
class CacheConfig : public ConfigGroup {
    ConfigGroup hidden_group_;  // Holds the fixed parameters, outside the user-visible config tree.

public:
    struct Defaults {
        bool enabled = true;
        int size = 16384;
        int ways = 4;
        int line_bytes = 128;
        int sector_bytes = 32;
        bool has_fixed_line_size = false;  ///< If true, users cannot set `line_bytes` and `sector_bytes`.
        Replacement replacement = Replacement::LeastRecentlyUsed;
        std::optional<WritePolicy> write_policy;  ///< Empty for a read-only cache.
        int miss_registers = 32;
        int hit_latency = 1;
    };

    CacheConfig(ConfigGroup* parent, std::string_view name, const Defaults& defaults);

    CacheGeometry get_geometry() const {
        return {size, ways, line_bytes, sector_bytes, replacement, replacement.get_selection().config};
    }
    /// Returns `hit_latency` plus the wire delay of the capacity beyond `reference_size`. Units call it once,
    /// at construction.
    int compute_hit_latency() const;
    bool is_write_back() const {
        return enabled && write_policy && (*write_policy)() == WritePolicy::WriteBack;
    }

    Flag enabled;
    Parameter<int> size, ways, line_bytes, sector_bytes;
    PlugInChoice<Replacement> replacement;
    Parameter<int> miss_registers, hit_latency, reference_size;
    std::optional<Choice<WritePolicy>> write_policy;
    std::optional<PlugInChoice<PrefetcherKind>> prefetcher;  ///< Only a read-only cache has one.

protected:
    void check() const override;
};

}  // namespace trilife
