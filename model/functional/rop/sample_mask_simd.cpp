#include "model/functional/rop/sample_mask.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/functional/rop/sample_mask_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {

void copy_masked_bytes(std::uint8_t* destination, const std::uint8_t* source, const ByteMask& mask) {
    const hn::CappedTag<std::uint8_t, mask_word_bytes> d;
    for (std::size_t word = 0; word < mask.words.size(); ++word) {
        if (!mask.words[word]) continue;
        for (std::size_t i = 0; i < mask_word_bytes; i += hn::Lanes(d)) {
            const std::size_t offset = word * mask_word_bytes + i;
            const auto is_selected = bits_to_mask(d, mask.words[word] >> i);
            hn::StoreU(hn::IfThenElse(is_selected, hn::LoadU(d, source + offset),
                                      hn::LoadU(d, destination + offset)),
                       d, destination + offset);
        }
    }
}

void expand_byte_mask(std::uint8_t* destination, const ByteMask& mask) {
    const hn::CappedTag<std::uint8_t, mask_word_bytes> d;
    for (std::size_t offset = 0; offset < max_request_bytes; offset += hn::Lanes(d)) {
        const std::uint64_t bits = mask.words[offset / mask_word_bytes] >> offset % mask_word_bytes;
        hn::StoreU(hn::VecFromMask(d, bits_to_mask(d, bits)), d, destination + offset);
    }
}

}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {

HWY_EXPORT(copy_masked_bytes);
HWY_EXPORT(expand_byte_mask);

void copy_with_mask(std::uint8_t* destination, const std::uint8_t* source, const ByteMask& mask) {
    HWY_DYNAMIC_DISPATCH(copy_masked_bytes)(destination, source, mask);
}

void mask_to_byte_enables(std::uint8_t* destination, const ByteMask& mask) {
    HWY_DYNAMIC_DISPATCH(expand_byte_mask)(destination, mask);
}

}  // namespace trilife
#endif
