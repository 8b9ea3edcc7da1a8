#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "base/divider.h"
#include "model/hw/address.h"

namespace trilife {

/// The tag array of a scheduler's private direct-mapped instruction or constant buffer. A hit has zero
/// latency.
class L0Cache {
public:
    L0Cache(int bytes, unsigned line_bytes)
        : line_shift_(std::countr_zero(line_bytes)),
          line_count_(bytes >> line_shift_),
          lines_(bytes >> line_shift_, invalid_line) {}

    unsigned get_line_bytes() const { return 1U << line_shift_; }
    Address get_line_address(Address address) const { return address >> line_shift_ << line_shift_; }

    bool contains(Address address) const {
        return lines_[line_count_.compute_remainder(address >> line_shift_)] == address >> line_shift_;
    }
    /// Inserts the line that contains `address`. Returns true if another line was evicted.
    bool fill_line(Address address) {
        const Address line = address >> line_shift_,
                      previous_line = std::exchange(lines_[line_count_.compute_remainder(line)], line);
        return previous_line != invalid_line && previous_line != line;
    }
    void invalidate() { std::ranges::fill(lines_, invalid_line); }

private:
    static constexpr Address invalid_line = ~Address{0};

    int line_shift_;
    Divider line_count_;
    std::vector<Address> lines_;
};

}  // namespace trilife
