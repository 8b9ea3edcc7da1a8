#pragma once

#include <cstdint>

namespace trilife {

/// Returns true if each `bool`, which was copied from raw memory, is represented as 0 or 1. Reading any other
/// representation is undefined behaviour.
template <class... Flags>
bool are_valid_bools(const Flags&... flags) {
    return ((*reinterpret_cast<const std::uint8_t*>(&flags) <= 1) && ...);
}

}  // namespace trilife
