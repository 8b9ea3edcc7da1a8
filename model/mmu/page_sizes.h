#pragma once

#include <bit>

#include "model/common/memory_request.h"
#include "model/mmu/mmu_config.h"

namespace trilife {

/// The page size of each kind of memory. A global access with `Traffic::element_bytes` is for an image.
class PageSizes {
public:
    explicit PageSizes(const MmuConfig& config)
        : buffer_shift_(std::countr_zero(static_cast<unsigned>(config.buffer_page_bytes))),
          other_shift_(std::countr_zero(static_cast<unsigned>(config.page_bytes))) {}

    /// Returns the base-2 logarithm of the page size.
    int get_shift(const Traffic& traffic) const {
        return traffic.client == Client::Global && traffic.element_bytes == 0 ? buffer_shift_ : other_shift_;
    }

private:
    int buffer_shift_, other_shift_;
};

/// Returns the tag of the aligned range of `1 << shift` bytes that contains `address`. Ranges of different
/// sizes have different tags, and consecutive ranges have consecutive tags.
constexpr std::uint64_t make_range_tag(Address address, int shift) {
    return (address >> shift & 0xffffffff) | static_cast<std::uint64_t>(shift) << 32;
}

}  // namespace trilife
