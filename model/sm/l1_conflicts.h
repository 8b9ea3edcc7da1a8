#pragma once

#include "model/functional/memory/coalescer.h"

namespace trilife {

/// The bytes that one pass through the L1's data array can deliver: a word from each of 32 banks.
inline constexpr unsigned l1_pass_bytes = 4 * warp_size;

/// Returns the passes through the data array that `lines`, the coalesced lines of `access`, need. A bank
/// delivers one word per pass, to any number of lanes, and a lane receives one word per pass.
unsigned count_data_passes(const GlobalAccess& access, std::span<const CoalescedLine> lines);

/// Assigns lines to the banks of the L1's tag array. A line's bank is the exclusive OR of the digits of its
/// number, so strides of a power of two have no conflicts.
class TagBanks {
public:
    static constexpr int max_bank_bits = 4;

    /// Both arguments are powers of two.
    TagBanks(unsigned bank_count, unsigned line_bytes);

    /// Returns the number of look-up slots that `lines` leave unused, if each bank has one per pass.
    unsigned count_idle_slots(std::span<const CoalescedLine> lines) const;

private:
    int bank_bits_;
    std::array<Address, max_bank_bits> masks_{};  // Bit i of the bank is the parity of `address & masks_[i]`.
};

}  // namespace trilife
