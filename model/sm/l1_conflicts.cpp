#include "model/sm/l1_conflicts.h"

#include <algorithm>
#include <bit>

#include "base/integer_math.h"

namespace trilife {
namespace {

// Returns the mask of the words of `line` that `access` touches.
std::uint64_t get_line_word_mask(const GlobalAccess& access, const CoalescedLine& line) {
    const auto make_mask = [](Address begin, Address end) {
        return make_low_bit_mask(static_cast<int>((end + 3) / 4)) &
               ~make_low_bit_mask(static_cast<int>(begin / 4));
    };
    if (line.is_contiguous) return make_mask(line.begin, line.end);
    std::uint64_t words = 0;
    for (LaneMask lanes = line.lanes; lanes; lanes &= lanes - 1) {
        const Address address = access.addresses[std::countr_zero(lanes)];
        words |= make_mask(std::max(address, line.line_address) - line.line_address,
                           std::min<Address>(address + access.lane_bytes - line.line_address, line.end));
    }
    return words;
}

}  // namespace

unsigned count_data_passes(const GlobalAccess& access, std::span<const CoalescedLine> lines) {
    unsigned full_row_count = 0, max_count = 0;
    std::array<std::uint8_t, warp_size> counts{};
    for (const CoalescedLine& line : lines)
        for (std::uint64_t words = get_line_word_mask(access, line); words; words >>= warp_size) {
            auto banks = static_cast<std::uint32_t>(words);
            if (banks == all_lanes) {
                ++full_row_count;
                continue;
            }
            for (; banks; banks &= banks - 1)
                max_count = std::max<unsigned>(max_count, ++counts[std::countr_zero(banks)]);
        }
    return std::max(full_row_count + max_count, divide_round_up(unsigned{access.lane_bytes}, 4U));
}

TagBanks::TagBanks(unsigned bank_count, unsigned line_bytes) : bank_bits_(std::countr_zero(bank_count)) {
    for (int i = 0; i < bank_bits_; ++i)
        for (int bit = std::countr_zero(line_bytes) + i; bit < 64; bit += bank_bits_)
            masks_[i] |= Address{1} << bit;
}

unsigned TagBanks::count_idle_slots(std::span<const CoalescedLine> lines) const {
    if (bank_bits_ == 0) return 0;
    unsigned pass_count = 0;
    std::array<std::uint8_t, 1 << max_bank_bits> counts{};
    for (const CoalescedLine& line : lines) {
        unsigned bank = 0;
        for (int i = 0; i < bank_bits_; ++i) bank |= (std::popcount(line.line_address & masks_[i]) & 1U) << i;
        pass_count = std::max<unsigned>(pass_count, ++counts[bank]);
    }
    return (pass_count << bank_bits_) - static_cast<unsigned>(lines.size());
}

}  // namespace trilife
