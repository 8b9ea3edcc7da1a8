#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace trilife {

inline constexpr int warp_size = 32;
inline constexpr int quad_size = 4;
inline constexpr int quads_per_warp = warp_size / quad_size;

/// A mask with one bit per lane. In a pixel warp, lane 4q + 2dy + dx is pixel (dx, dy) of quad q.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

constexpr LaneMask make_low_lane_mask(int lane_count) {
    return static_cast<LaneMask>((std::uint64_t{1} << lane_count) - 1);
}

/// Returns a mask of the first lane of each quad that has at least one bit set in `lanes`.
constexpr LaneMask compute_active_quad_mask(LaneMask lanes) {
    lanes |= lanes >> 1;
    return (lanes | lanes >> 2) & 0x11111111;
}

/// One 32-bit value per thread of a warp, stored contiguously for SIMD.
struct alignas(64) Lanes {
    std::array<std::uint32_t, warp_size> bits;

    float get_float(int lane) const { return std::bit_cast<float>(bits[lane]); }
    void set_float(int lane, float value) { bits[lane] = std::bit_cast<std::uint32_t>(value); }
};

}  // namespace trilife
