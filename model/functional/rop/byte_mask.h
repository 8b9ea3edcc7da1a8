#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "model/hw/address.h"
#include "model/hw/cache_geometry.h"

namespace trilife {

/// A mask with one bit per byte of an L2 line.
struct ByteMask {
    std::array<std::uint64_t, max_request_bytes / 64> words{};

    /// Returns the mask of an access of `length` bytes at `offset` in the line. `enables` are TLM byte
    /// enables, or null.
    static ByteMask from_access(unsigned offset, unsigned length, const std::uint8_t* enables);

    void operator|=(const ByteMask& other) {
        for (std::size_t i = 0; i < words.size(); ++i) words[i] |= other.words[i];
    }

    unsigned count_set_bytes() const;
    /// Returns the number of aligned groups of `group_bytes`, a power of two, that have any byte set.
    unsigned count_groups(unsigned group_bytes) const;
    /// These return the sectors with any byte set, and with all bytes set. `sector_bytes` is at least 8.
    SectorMask get_touched_sectors(unsigned sector_bytes) const;
    SectorMask get_covered_sectors(unsigned sector_bytes) const;
};

/// Copies the bytes whose entry in `enables` is nonzero.
void copy_enabled_bytes(std::uint8_t* destination, const std::uint8_t* source, const std::uint8_t* enables,
                        unsigned length);

}  // namespace trilife
