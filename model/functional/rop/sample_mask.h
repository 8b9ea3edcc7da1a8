#pragma once

#include "base/integer_math.h"
#include "model/functional/rop/byte_mask.h"

namespace trilife {

/// Maximum number of samples in one pixel cache access. Each has one bit in a `SampleMask`.
inline constexpr int max_samples_per_access = 64;
using SampleMask = std::uint64_t;

/// Number of bytes that one word of a `ByteMask` covers.
inline constexpr int mask_word_bytes = 64;

/// Returns a mask with a run of 2^`run_shift` set bits every 2^(`run_shift` + `stride_shift`) bits.
inline std::uint64_t get_bit_run_mask(int stride_shift, int run_shift) {
    static constexpr auto table = [] {
        std::array<std::array<std::uint64_t, 7>, 7> masks{};
        for (int stride = 0; stride < 7; ++stride)
            for (int run = 0; run < 7; ++run)
                for (int bit = 0; bit < 64; bit += 1 << (stride + run))
                    masks[stride][run] |= make_low_bit_mask(1 << run) << bit;
        return masks;
    }();
    return table[stride_shift][run_shift];
}

/// Returns the mask of the bytes that `element_byte_mask` selects in each element of `samples`. Elements are
/// 2^`element_shift` bytes long, and element 0 starts at byte 0.
inline ByteMask samples_to_byte_mask(SampleMask samples, int element_shift, std::uint32_t element_byte_mask) {
    ByteMask mask;
    const int elements_per_word = mask_word_bytes >> element_shift;
    const std::uint64_t all_elements = make_low_bit_mask(elements_per_word);
    for (std::size_t word = 0; samples; ++word, samples = samples >> 1 >> (elements_per_word - 1)) {
        std::uint64_t bits = samples & all_elements;
        if (bits == all_elements)
            bits = get_bit_run_mask(element_shift, 0);
        else if (bits)  // Moves each bit to its element's first byte.
            for (int run = 5 - element_shift; run >= 0; --run)
                bits = (bits | bits << (((1 << element_shift) - 1) << run)) &
                       get_bit_run_mask(element_shift, run);
        mask.words[word] = bits * element_byte_mask;
    }
    return mask;
}

/// Copies the bytes that `mask` selects. It may read and rewrite other bytes, up to the end of the last mask
/// word.
void copy_with_mask(std::uint8_t* destination, const std::uint8_t* source, const ByteMask& mask);

/// Writes `max_request_bytes` bytes to `destination`: 255 for each byte that `mask` selects, and 0 for the
/// others.
void mask_to_byte_enables(std::uint8_t* destination, const ByteMask& mask);

}  // namespace trilife
