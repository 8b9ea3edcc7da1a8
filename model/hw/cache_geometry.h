#pragma once

#include <cstdint>

namespace trilife {

class ConfigGroup;

/// Higher values select the plug-ins registered in `replacement_policies`.
enum class Replacement : std::uint8_t { LeastRecentlyUsed, FirstInFirstOut, Random };
enum class WritePolicy : std::uint8_t { WriteBack, WriteThrough };

/// A mask with one bit per sector of a line.
using SectorMask = std::uint32_t;
inline constexpr int max_sectors = 32;

/// Line and sector sizes are powers of two; the numbers of sets and ways are arbitrary.
struct CacheGeometry {
    int size = 16384;  ///< The capacity in bytes.
    int ways = 4;
    int line_bytes = 128;
    int sector_bytes = 32;
    Replacement replacement = Replacement::LeastRecentlyUsed;
    const ConfigGroup* replacement_config = nullptr;  ///< The parameters of that policy, if it has any.
};

}  // namespace trilife
