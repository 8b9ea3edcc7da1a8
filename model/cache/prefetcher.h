#pragma once

#include "base/plug_ins.h"
#include "model/hw/address.h"
#include "model/hw/cache_geometry.h"

namespace trilife {

/// Predicts the lines that a read-only cache will need. Each cache has its own instance.
class Prefetcher {
public:
    /// The result of a demand read.
    enum class Outcome : std::uint8_t {
        Hit,
        Miss,
        PrefetchHit  ///< The first read of a line that was prefetched.
    };

    virtual ~Prefetcher() = default;

    /// Called once for each demand read. It appends the addresses of the lines to prefetch to `predictions`.
    /// The cache ignores a line that it holds already, and drops one for which it has no MSHR or link credit.
    virtual void predict_lines(Address line_address, Outcome outcome, std::vector<Address>& predictions) = 0;
};

/// Returns the registry of the prefetchers that a cache's `prefetcher` can select.
PlugIns<Prefetcher, CacheGeometry>& prefetchers();

}  // namespace trilife
