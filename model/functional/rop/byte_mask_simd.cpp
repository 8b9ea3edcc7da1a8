#include "model/functional/rop/byte_mask.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/functional/rop/byte_mask_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {

ByteMask enables_to_mask(const std::uint8_t* enables) {
    const hn::CappedTag<std::uint8_t, 64> d;
    ByteMask mask;
    for (std::size_t i = 0; i < max_request_bytes; i += hn::Lanes(d))
        mask.words[i / 64] |= mask_to_bits(d, hn::Ne(hn::LoadU(d, enables + i), hn::Zero(d))) << i % 64;
    return mask;
}

void blend_bytes(std::uint8_t* destination, const std::uint8_t* source, const std::uint8_t* enables,
                 unsigned length) {
    const hn::CappedTag<std::uint8_t, 32> d;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= length; i += hn::Lanes(d)) {
        const auto is_disabled = hn::Eq(hn::LoadU(d, enables + i), hn::Zero(d));
        hn::StoreU(hn::IfThenElse(is_disabled, hn::LoadU(d, destination + i), hn::LoadU(d, source + i)), d,
                   destination + i);
    }
    for (; i < length; ++i) destination[i] = enables[i] ? source[i] : destination[i];
}

}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {
namespace {

// Returns a word in which bit 0 of each group of `group_bytes` bits, at most 64, is the OR of that group in
// `word`. All other bits are 0.
std::uint64_t or_reduce_groups(std::uint64_t word, unsigned group_bytes) {
    constexpr std::array<std::uint64_t, 7> group_low_bits{~0ULL,
                                                          0x5555555555555555,
                                                          0x1111111111111111,
                                                          0x0101010101010101,
                                                          0x0001000100010001,
                                                          0x0000000100000001,
                                                          1};
    const std::uint64_t low = group_low_bits[std::countr_zero(group_bytes)];
    const std::uint64_t high = low << (group_bytes - 1);
    return ((word | ((word & ~high) + ~high)) & high) >> (group_bytes - 1);
}

[[gnu::always_inline]] inline SectorMask compute_touched_sectors(const ByteMask& mask, int sector_shift) {
    // The multiplication packs the groups' bits, which are one group apart, into the top of the word.
    constexpr std::array<std::uint64_t, 4> gather_multipliers{0x0102040810204080, 0x1000200040008000,
                                                              0x4000000080000000, 0x8000000000000000};
    const int group_shift = std::min(sector_shift, 6);
    SectorMask sectors = 0;
    for (unsigned i = 0; i < mask.words.size(); ++i) {
        const std::uint64_t bits =
            or_reduce_groups(mask.words[i], 1U << group_shift) * gather_multipliers[group_shift - 3] >>
            (64 - (64 >> group_shift));
        sectors |= static_cast<SectorMask>(bits) << (64 * i >> sector_shift);
    }
    return sectors;
}

}  // namespace

HWY_EXPORT(enables_to_mask);
HWY_EXPORT(blend_bytes);

ByteMask ByteMask::from_access(unsigned offset, unsigned length, const std::uint8_t* enables) {
    if (enables && length == max_request_bytes) return HWY_DYNAMIC_DISPATCH(enables_to_mask)(enables);
    if (enables) {
        std::array<std::uint8_t, max_request_bytes> line{};
        std::memcpy(&line[offset], enables, length);
        return HWY_DYNAMIC_DISPATCH(enables_to_mask)(line.data());
    }
    const auto make_prefix_mask = [](unsigned end, unsigned base) {
        return end >= base + 64 ? ~0ULL : (1ULL << (std::max(end, base) - base)) - 1;
    };
    ByteMask mask;
    for (unsigned i = 0; i < mask.words.size(); ++i)
        mask.words[i] = make_prefix_mask(offset + length, 64 * i) & ~make_prefix_mask(offset, 64 * i);
    return mask;
}

unsigned ByteMask::count_set_bytes() const {
    unsigned count = 0;
    for (const std::uint64_t word : words) count += std::popcount(word);
    return count;
}

unsigned ByteMask::count_groups(unsigned group_bytes) const {
    if (group_bytes >= 8) return std::popcount(get_touched_sectors(group_bytes));
    unsigned count = 0;
    for (const std::uint64_t word : words) count += std::popcount(or_reduce_groups(word, group_bytes));
    return count;
}

SectorMask ByteMask::get_touched_sectors(unsigned sector_bytes) const {
    // The common sector size is a special case, so that the compiler can fold the constants.
    if (sector_bytes == 32) return compute_touched_sectors(*this, 5);
    return compute_touched_sectors(*this, std::countr_zero(sector_bytes));
}

SectorMask ByteMask::get_covered_sectors(unsigned sector_bytes) const {
    ByteMask unset_bytes;
    for (std::size_t i = 0; i < words.size(); ++i) unset_bytes.words[i] = ~words[i];
    const SectorMask all_sectors =
        (SectorMask{2} << ((max_request_bytes - 1) >> std::countr_zero(sector_bytes))) - 1;
    return all_sectors & ~unset_bytes.get_touched_sectors(sector_bytes);
}

void copy_enabled_bytes(std::uint8_t* destination, const std::uint8_t* source, const std::uint8_t* enables,
                        unsigned length) {
    HWY_DYNAMIC_DISPATCH(blend_bytes)(destination, source, enables, length);
}

}  // namespace trilife
#endif
