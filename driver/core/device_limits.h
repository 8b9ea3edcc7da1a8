#pragma once

#include <cstdint>

namespace trilife {

/// The chip properties that size the driver's heap and scratch memory.
struct DeviceLimits {
    std::uint64_t memory_bytes = 0;
    int sms = 0;
    int warps_per_sm = 0;
    std::uint64_t attribute_ring_bytes = 0;  ///< The size of one SM's ring.
};

}  // namespace trilife
