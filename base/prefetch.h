#pragma once

#include <cstddef>

// Thousands of warps and requests are in flight, so queued objects are evicted from the host's caches. A
// prefetch starts loading an object before it is needed. It changes no result, and accepts any address.
namespace trilife {

inline constexpr std::size_t host_cache_line_bytes = 64;

/// Prefetches `byte_count` bytes at `address`. If `address` is not aligned to a host cache line, the last
/// line may be omitted.
[[gnu::always_inline]] inline void prefetch(const void* address, std::size_t byte_count = 1) {
    for (std::size_t i = 0; i < byte_count; i += host_cache_line_bytes)
        __builtin_prefetch(static_cast<const char*>(address) + i);
    asm volatile("");  // Prevents GCC from deleting calls to a function that only prefetches.
}

}  // namespace trilife
