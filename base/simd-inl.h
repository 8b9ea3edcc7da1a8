// Target-independent versions of operations whose results Highway allows to differ between targets. Include
// this file after hwy/highway.h.
#if defined(TRILIFE_BASE_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_BASE_SIMD_INL_H
#undef TRILIFE_BASE_SIMD_INL_H
#else
#define TRILIFE_BASE_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
using Bits = hn::Vec<hn::RebindToUnsigned<D>>;

template <int FirstBit, int BitCount, class V>
HWY_INLINE V extract_bit_field(V word) {
    if constexpr (FirstBit > 0) word = hn::ShiftRight<FirstBit>(word);
    if constexpr (FirstBit + BitCount < 32) word = word & hn::Set(hn::DFromV<V>(), (1U << BitCount) - 1);
    return word;
}

/// Returns a * b + c, rounded once. Highway's MulAdd rounds twice on targets without FMA.
template <class V>
HWY_INLINE V fused_multiply_add(V a, V b, V c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    const hn::DFromV<V> d;
    HWY_ALIGN hn::TFromV<V> x[hn::MaxLanes(d)], y[hn::MaxLanes(d)], z[hn::MaxLanes(d)];
    hn::Store(a, d, x);
    hn::Store(b, d, y);
    hn::Store(c, d, z);
    for (std::size_t i = 0; i < hn::Lanes(d); ++i) x[i] = std::fma(x[i], y[i], z[i]);
    return hn::Load(d, x);
#endif
}

/// Converts the IEEE binary16 value in the low 16 bits of each lane to float. A NaN becomes a quiet NaN.
template <class D>
HWY_INLINE hn::Vec<D> promote_half_to_float(D d, Bits<D> half) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const auto narrow = hn::TruncateTo(hn::Rebind<std::uint16_t, D>(), half);
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), narrow));
#else  // Highway's emulated conversion does not support infinity.
    const hn::RebindToUnsigned<D> du;
    const auto magnitude = extract_bit_field<0, 15>(half);
    const auto shifted = hn::ShiftLeft<13>(magnitude);
    const auto finite = hn::BitCast(du, hn::BitCast(d, shifted) * hn::Set(d, 0x1p112F));
    const auto special = shifted | hn::IfThenElse(magnitude > hn::Set(du, 0x7c00), hn::Set(du, 0x7fc00000),
                                                  hn::Set(du, 0x7f800000));
    const auto sign = hn::ShiftLeft<31>(hn::ShiftRight<15>(half));
    return hn::BitCast(d, sign | hn::IfThenElse(magnitude < hn::Set(du, 0x7c00), finite, special));
#endif
}

/// Converts to IEEE binary16, rounding to nearest even. It produces subnormals, and overflows to infinity.
template <class D>
HWY_INLINE Bits<D> demote_float_to_half([[maybe_unused]] D d, hn::Vec<D> value) {
    const hn::RebindToUnsigned<D> du;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const auto narrow = hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), value);
    return hn::PromoteTo(du, hn::BitCast(hn::Rebind<std::uint16_t, D>(), narrow));
#else  // Highway's emulated conversion truncates.
    const auto bits = hn::BitCast(du, value);
    const auto magnitude = extract_bit_field<0, 31>(bits);
    const auto one_half = hn::Set(d, 0.5F);  // The ULP of 0.5F equals that of a subnormal binary16 value.
    const auto subnormal = hn::BitCast(du, hn::BitCast(d, magnitude) + one_half) - hn::BitCast(du, one_half);
    const auto normal = hn::ShiftRight<13>(magnitude - hn::Set(du, (112U << 23) - 0xfff) +
                                           extract_bit_field<13, 1>(magnitude));
    auto half = hn::IfThenElse(magnitude < hn::Set(du, 113U << 23), subnormal, normal);
    half = hn::IfThenElse(magnitude > hn::Set(du, 0x7f800000),
                          hn::Set(du, 0x7e00) | extract_bit_field<13, 10>(bits),
                          hn::Min(half, hn::Set(du, 0x7c00)));
    return half | hn::ShiftLeft<15>(hn::ShiftRight<31>(bits));
#endif
}

/// Returns the mask whose lane i is bit i of `bits`.
template <class D>
HWY_INLINE hn::Mask<D> bits_to_mask(D d, std::uint64_t bits) {
    return hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
}

template <class D>
HWY_INLINE std::uint64_t mask_to_bits(D d, hn::Mask<D> mask) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
}

}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
