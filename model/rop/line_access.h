#pragma once

#include "model/cache/cache_array.h"
#include "model/common/memory_request.h"
#include "model/functional/rop/sample_mask.h"

namespace trilife {

/// The properties of a surface access that the pixel cache needs.
struct SurfaceUsage {
    Client client = Client::Color;
    std::uint8_t element_shift = 0;  ///< Log2 of the element size in bytes.
    bool needs_read = false;         ///< True if the access needs the old values.
    /// With a separate stencil plane, the planes that the access reads and may modify. Otherwise they are 0.
    std::uint8_t read_planes = 0, written_planes = 0;
    bool has_header_per_plane = false;  ///< True for a clear, which makes one write for each plane.

    static constexpr std::uint8_t depth_plane = 1, stencil_plane = 2;
};

/// An access to a set of samples in one line of the pixel cache.
struct LineAccess {
    Address address = 0;  ///< Address of the sample that bit 0 of `samples` selects.
    SampleMask samples = 0;
    int slot = CacheArray::no_slot;
    /// Sectors that the access waits for or, with the cache disabled, holds exclusively.
    SectorMask sectors = 0;
};

}  // namespace trilife
