#pragma once

#include <cstdint>

namespace trilife {

/// A stage whose time per item varies is a Throughput of this rate, and reserves ticks.
inline constexpr double ticks_per_cycle = 256;

constexpr std::int64_t to_ticks(double cycles) {
    return static_cast<std::int64_t>(cycles * ticks_per_cycle);
}

}  // namespace trilife
