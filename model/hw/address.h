#pragma once

#include <algorithm>
#include <cstdint>

namespace trilife {

/// A byte address in GPU memory.
using Address = std::uint64_t;

/// No memory access of a unit crosses an aligned boundary of this many bytes.
inline constexpr unsigned max_request_bytes = 256;

/// Returns how many of the `byte_count` bytes at `address` lie in the first cache line that they touch.
/// `line_bytes` is a power of two. Repeated calls split a range into accesses of one line each.
constexpr unsigned clip_to_line(Address address, std::uint64_t byte_count, unsigned line_bytes) {
    return static_cast<unsigned>(
        std::min<std::uint64_t>(byte_count, line_bytes - (address & (line_bytes - 1))));
}

}  // namespace trilife
