#pragma once

#include <cstdint>

namespace trilife {

/// The texture unit reserves this many of the highest 32-bit offsets in a mip level to mean "no texel".
inline constexpr std::uint64_t reserved_level_offsets = 8192;

/// The maximum size of one mip level, including all of its slices.
inline constexpr std::uint64_t max_level_bytes = (std::uint64_t{1} << 32) - reserved_level_offsets;

}  // namespace trilife
