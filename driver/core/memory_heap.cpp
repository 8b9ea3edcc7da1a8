#include "driver/core/memory_heap.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/errors.h"

namespace trilife {

DeviceMemory::~DeviceMemory() {
    heap_->free_range(address, bytes);
}

MemoryHeap::MemoryHeap(std::uint64_t capacity) : capacity_(capacity) {
    if (capacity > max_request_bytes) free_ranges_[max_request_bytes] = capacity;
}

MemoryRef MemoryHeap::allocate(const MemoryRequirements& requirements, std::string_view purpose) {
    const std::uint64_t size =
        round_up(std::clamp<std::uint64_t>(requirements.bytes, 1, capacity_ + 1), max_request_bytes);
    std::uint64_t max_free_bytes = 0;
    for (const auto& range : free_ranges_) {
        const auto [start, end] = range;  // This is a copy, because the entry is erased below.
        const Address address = std::min(round_up(start, requirements.alignment), end);
        max_free_bytes = std::max(max_free_bytes, end - address);
        if (size > end - address) continue;
        free_ranges_.erase(start);
        if (start < address) free_ranges_[start] = address;
        if (address + size < end) free_ranges_[address + size] = end;
        has_reused_memory_ |= has_freed_memory_ && address < high_water_mark_;
        high_water_mark_ = std::max(high_water_mark_, address + size);
        return std::make_shared<DeviceMemory>(shared_from_this(), address, size);
    }
    throw InputError(
        fmt::format("out of GPU memory: {} requires {} bytes, but the largest free range is {} of {} bytes",
                    purpose, requirements.bytes, max_free_bytes, capacity_));
}

void MemoryHeap::free_range(Address address, std::uint64_t bytes) {
    has_freed_memory_ = true;
    Address end = address + bytes;
    if (const auto successor = free_ranges_.extract(end)) end = successor.mapped();
    const auto next = free_ranges_.lower_bound(address);
    if (next != free_ranges_.begin() && std::prev(next)->second == address) address = std::prev(next)->first;
    free_ranges_[address] = end;
}

}  // namespace trilife
