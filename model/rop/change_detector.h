#pragma once

#include <array>
#include <cstring>

#include "model/rop/line_access.h"

namespace trilife {

/// Compares the data of one access before and after an operation, in groups of 32 bytes.
class ChangeDetector {
public:
    /// `data` must be followed by `max_request_bytes` readable bytes.
    void save_data(const std::uint8_t* data) { std::memcpy(old_words_.data(), data, max_request_bytes); }

    /// Clears the groups of `written` in which `data` equals the saved data. Returns the planes that changed,
    /// for D24S8 elements.
    std::uint8_t remove_unchanged(const std::uint8_t* data, ByteMask& written) const {
        std::array<std::uint64_t, word_count> new_words;
        std::memcpy(new_words.data(), data, max_request_bytes);
        std::uint64_t all_changed_bits = 0;
        for (unsigned group = 0; group < word_count / words_per_group; ++group) {
            std::uint64_t changed_bits = 0;
            for (unsigned i = group * words_per_group; i < (group + 1) * words_per_group; ++i)
                changed_bits |= old_words_[i] ^ new_words[i];
            if (!changed_bits) written.words[group / 2] &= ~(make_low_bit_mask(32) << group % 2 * 32);
            all_changed_bits |= changed_bits;
        }
        constexpr std::uint64_t stencil_bits = 0xff000000ff000000;
        return (all_changed_bits & ~stencil_bits ? SurfaceUsage::depth_plane : 0) |
               (all_changed_bits & stencil_bits ? SurfaceUsage::stencil_plane : 0);
    }

private:
    static constexpr unsigned word_count = max_request_bytes / sizeof(std::uint64_t), words_per_group = 4;

    std::array<std::uint64_t, word_count> old_words_{};
};

}  // namespace trilife
