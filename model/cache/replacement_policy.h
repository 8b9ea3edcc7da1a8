#pragma once

#include "base/plug_ins.h"
#include "model/hw/address.h"
#include "model/hw/cache_geometry.h"

namespace trilife {

struct CacheSet;

/// Selects the line that a full set evicts. Each cache has its own instance. A line is identified by its
/// slot, which is `set_index * ways + way_index`. CacheSet is declared in cache_array.h.
class ReplacementPolicy {
public:
    /// What the cache does when a line is accessed.
    enum class AccessTracking : std::uint8_t {
        None,     ///< Nothing, so a set is ordered by allocation.
        Recency,  ///< It makes the line the newest of its set.
        Callback  ///< It makes the line the newest of its set, and calls `record_access`.
    };

    explicit ReplacementPolicy(AccessTracking tracking = AccessTracking::Callback)
        : access_tracking(tracking) {}
    virtual ~ReplacementPolicy() = default;

    /// Returns a slot of `set` that is not pinned. The set has at least one, and no empty slot. The cache may
    /// fail to evict the line, and call this again.
    virtual int select_victim(const CacheSet& set) const = 0;

    /// Called when `slot` is assigned to the line at `line_address`.
    virtual void record_allocation(int /*slot*/, Address /*line_address*/) {}
    /// Called for each access to `slot`, including the one that has just allocated it.
    virtual void record_access(int /*slot*/) {}

    const AccessTracking access_tracking;
};

/// Returns the registry of the policies that a cache's `replacement` can select.
PlugIns<ReplacementPolicy, CacheGeometry>& replacement_policies();

}  // namespace trilife
