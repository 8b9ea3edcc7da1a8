#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "model/hw/address.h"

namespace trilife {

class MemoryHeap;

/// A memory object: a range of GPU memory that returns to its heap on destruction. Its initial contents are
/// undefined. Several buffers and images may be bound to it, and they may alias.
class DeviceMemory {
public:
    DeviceMemory(std::shared_ptr<MemoryHeap> heap, Address address, std::uint64_t bytes)
        : address(address), bytes(bytes), heap_(std::move(heap)) {}
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory();

    const Address address;
    const std::uint64_t bytes;  ///< The requested size, rounded up to a multiple of `max_request_bytes`.

private:
    std::shared_ptr<MemoryHeap> heap_;
};
using MemoryRef = std::shared_ptr<const DeviceMemory>;

struct MemoryRequirements {
    std::uint64_t bytes = 0;
    std::uint64_t alignment = max_request_bytes;
};

/// A first-fit allocator for GPU memory. Address 0 is the null address and is never allocated.
class MemoryHeap : public std::enable_shared_from_this<MemoryHeap> {
public:
    explicit MemoryHeap(std::uint64_t capacity);

    /// Throws InputError, with `purpose` in its message, if no free range is large enough.
    MemoryRef allocate(const MemoryRequirements& requirements, std::string_view purpose);

    /// Returns true if an allocation since the last call may overlap freed memory that the GPU still uses.
    bool test_and_clear_reuse() { return std::exchange(has_reused_memory_, false); }

private:
    friend class DeviceMemory;

    void free_range(Address address, std::uint64_t bytes);

    const std::uint64_t capacity_;
    std::map<Address, Address> free_ranges_;  // Maps each range's start to its end.
    Address high_water_mark_ = 0;
    bool has_freed_memory_ = false, has_reused_memory_ = false;
};

}  // namespace trilife
