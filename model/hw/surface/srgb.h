#pragma once

#include <array>

namespace trilife {

/// Lookup tables of the sRGB transfer function, indexed by 8-bit code.
struct SrgbTables {
    alignas(64) std::array<float, 256> linear;
    /// The smallest linear value that rounds to a higher code; infinity for code 255.
    alignas(64) std::array<float, 256> upper_threshold;
};

extern const SrgbTables srgb_tables;

}  // namespace trilife
