#pragma once

#include <cstdint>
#include <vector>

#include "model/hw/address.h"
#include "model/hw/cache_geometry.h"
#include "model/hw/surface/format.h"

namespace trilife {

/// The line and sector sizes in which texels are read.
struct FootprintGranularity {
    unsigned line_bytes = 128, sector_bytes = 32;
    bool is_cached = true;     ///< If false, repeated reads of a texel are not coalesced.
    unsigned bank_count = 0;   ///< The number of data banks, or 0 if they have no conflicts.
    int fetch_quad_count = 1;  ///< The number of quads of a texel fetch that access the banks together.
};

/// The memory reads and filter work that a warp's texture instruction requires.
struct Footprint {
    struct Read {
        Address address = 0;
        SectorMask sectors = 0;

        bool operator==(const Read&) const = default;
    };

    /// One entry per cache line, in ascending address order. Without a cache, there is one entry per element
    /// read, with one bit set in `sectors`.
    std::vector<Read> reads;
    int sector_count = 0;    ///< Total number of sectors in `reads`.
    int thread_count = 0;    ///< Number of threads. Like `tap_count`, it is rounded up to full quads.
    int tap_count = 0;       ///< Number of bilinear or nearest reads: one per thread, level, slice and probe.
    int conflict_count = 0;  ///< Number of additional accesses by a quad that bank conflicts cause.
    Format format = Format::None;
};

}  // namespace trilife
