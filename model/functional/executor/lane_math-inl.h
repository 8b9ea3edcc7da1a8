// Half-precision arithmetic and special functions, built from operations that round identically on every SIMD
// target.
#if defined(TRILIFE_EXECUTOR_LANE_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_EXECUTOR_LANE_MATH_INL_H
#undef TRILIFE_EXECUTOR_LANE_MATH_INL_H
#else
#define TRILIFE_EXECUTOR_LANE_MATH_INL_H
#endif

#include <limits>
#include <numbers>

#include "base/simd-inl.h"
#include "model/hw/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE::lane_math {

using FloatTag = hn::CappedTag<float, 16>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;
using Ints = hn::Vec<IntTag>;

inline constexpr int vector_lanes = hn::MaxLanes(FloatTag());
inline constexpr std::uint32_t float_nan = 0x7fffffff;

HWY_INLINE Floats splat_float(float value) {
    return hn::Set(FloatTag(), value);
}
HWY_INLINE Words splat_word(std::uint32_t value) {
    return hn::Set(WordTag(), value);
}
HWY_INLINE Words as_words(Floats x) {
    return hn::BitCast(WordTag(), x);
}
HWY_INLINE Floats as_floats(Words x) {
    return hn::BitCast(FloatTag(), x);
}
template <class Mask>
HWY_INLINE Words mask_to_words(Mask mask) {
    return hn::VecFromMask(WordTag(), hn::RebindMask(WordTag(), mask));
}

/// Replaces every NaN with `float_nan`. The host's NaN payload depends on the operand order, which the
/// compiler may change.
HWY_INLINE Floats canonicalize_nan(Floats x) {
    return hn::IfThenElse(hn::IsNaN(x), as_floats(splat_word(float_nan)), x);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag d, const Lanes& row, int lane) {
    return hn::BitCast(d, hn::Load(WordTag(), &row.bits[lane]));
}
HWY_INLINE void store(Words x, Lanes& row, int lane) {
    hn::Store(x, WordTag(), &row.bits[lane]);
}
HWY_INLINE void store(Ints x, Lanes& row, int lane) {
    store(hn::BitCast(WordTag(), x), row, lane);
}
HWY_INLINE void store(Floats x, Lanes& row, int lane) {
    store(as_words(canonicalize_nan(x)), row, lane);
}

// These functions access a row as 64 fp16 values. Highway's conversions follow IEEE 754 only where the host
// has native instructions.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
using HalfTag = hn::Rebind<hwy::float16_t, FloatTag>;

HWY_INLINE Floats load_halves(const Lanes& row, int half_index) {
    return hn::PromoteTo(FloatTag(),
                         hn::Load(HalfTag(), reinterpret_cast<const hwy::float16_t*>(&row) + half_index));
}
HWY_INLINE void store_halves(Floats x, Lanes& row, int half_index) {
    hn::Store(hn::DemoteTo(HalfTag(), canonicalize_nan(x)), HalfTag(),
              reinterpret_cast<hwy::float16_t*>(&row) + half_index);
}
#else
HWY_INLINE Floats load_halves(const Lanes& row, int half_index) {
    HWY_ALIGN std::uint32_t unpacked[vector_lanes];
    for (int i = 0; i < vector_lanes; ++i)
        unpacked[i] = row.bits[(half_index + i) / 2] >> (half_index + i) % 2 * 16;
    return promote_half_to_float(FloatTag(), hn::Load(WordTag(), unpacked) & splat_word(0xffff));
}
HWY_INLINE void store_halves(Floats x, Lanes& row, int half_index) {
    HWY_ALIGN std::uint32_t unpacked[vector_lanes];
    hn::Store(demote_float_to_half(FloatTag(), canonicalize_nan(x)), WordTag(), unpacked);
    for (int i = 0; i < vector_lanes; ++i) {
        const int shift = (half_index + i) % 2 * 16;
        std::uint32_t& word = row.bits[(half_index + i) / 2];
        word = (word & ~(0xffffU << shift)) | unpacked[i] << shift;
    }
}
#endif

/// Returns `x` + `y`, rounded to odd, so that a second rounding gives the same result as rounding the exact
/// sum.
HWY_INLINE Floats add_round_to_odd(Floats x, Floats y) {
    const Floats sum = x + y, rounded_y = sum - x;
    const Floats error = (x - (sum - rounded_y)) + (y - rounded_y);
    const Words inexact = mask_to_words(hn::Gt(hn::Abs(error), splat_float(0))) & splat_word(1);
    const Words too_large = hn::ShiftRight<31>(as_words(sum) ^ as_words(error)) & inexact;
    return as_floats((as_words(sum) - too_large) | inexact);
}

/// Returns a float that rounds to the same fp16 value as the exact `x` + `y`. Only ties and fp16 subnormals
/// need round-to-odd.
HWY_INLINE Floats add_for_half_rounding(Floats x, Floats y) {
    const Floats sum = x + y;
    const Words tie = mask_to_words(hn::Eq(as_words(sum) & splat_word(0x1fff), splat_word(0x1000)));
    const Words subnormal = mask_to_words(
        hn::Lt((as_words(sum) & splat_word(0x7fffffff)) - splat_word(1), splat_word(0x38800000)));
    return hn::AllFalse(WordTag(), hn::MaskFromVec(tie | subnormal)) ? sum : add_round_to_odd(x, y);
}

HWY_INLINE Floats round_to_even(Floats x) {
    const Floats magnitude = hn::Abs(x), rounding_bias = splat_float(0x1p23F);
    return hn::IfThenElse(hn::Lt(magnitude, rounding_bias),
                          hn::CopySignToAbs(magnitude + rounding_bias - rounding_bias, x), x);
}

/// Evaluates a polynomial in `x`. The coefficients are in order of increasing degree.
template <class... Coefficients>
HWY_INLINE Floats evaluate_polynomial(Floats x, double first, Coefficients... higher_coefficients) {
    if constexpr (sizeof...(higher_coefficients) == 0)
        return splat_float(static_cast<float>(first));
    else
        return fused_multiply_add(evaluate_polynomial(x, higher_coefficients...), x,
                                  splat_float(static_cast<float>(first)));
}

HWY_INLINE Floats compute_exp2(Floats x) {
    const Floats clamped =
        hn::IfThenElse(hn::Lt(hn::Abs(x), splat_float(160)), x, hn::CopySignToAbs(splat_float(160), x));
    const Floats integer_part = round_to_even(clamped);
    constexpr double k = std::numbers::ln2, k2 = k * k, k4 = k2 * k2;
    const Floats fraction = evaluate_polynomial(clamped - integer_part, 1, k, k2 / 2, k2 * k / 6, k4 / 24,
                                                k4 * k / 120, k4 * k2 / 720, k4 * k2 * k / 5040);
    // The scale is split into two factors, so that the result can be subnormal or infinite.
    const Ints exponent = hn::ConvertTo(IntTag(), integer_part), half_exponent = hn::ShiftRight<1>(exponent);
    const auto make_scale = [](Ints power) HWY_ATTR {
        return as_floats(hn::ShiftLeft<23>(hn::BitCast(WordTag(), power) + splat_word(127)));
    };
    return hn::IfThenElse(hn::IsNaN(x), x,
                          fraction * make_scale(half_exponent) * make_scale(exponent - half_exponent));
}

HWY_INLINE Floats compute_log2(Floats x) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const auto is_subnormal = hn::Lt(x, splat_float(0x1p-126F));
    const Words sqrt_half_bits = as_words(splat_float(std::numbers::sqrt2_v<float> / 2));
    const Words shifted =
        as_words(hn::IfThenElse(is_subnormal, x * splat_float(0x1p24F), x)) - sqrt_half_bits;
    const Floats exponent = hn::ConvertTo(FloatTag(), hn::ShiftRight<23>(hn::BitCast(IntTag(), shifted))) -
                            hn::IfThenElseZero(is_subnormal, splat_float(24));
    const Floats mantissa = as_floats((shifted & splat_word(0x7fffff)) + sqrt_half_bits);
    const Floats s = (mantissa - splat_float(1)) / (mantissa + splat_float(1));
    constexpr double k = 2 / std::numbers::ln2;
    const Floats value =
        fused_multiply_add(s, evaluate_polynomial(s * s, k, k / 3, k / 5, k / 7, k / 9), exponent);
    const Floats special_value =
        hn::IfThenElse(hn::Eq(x, splat_float(0)), splat_float(-infinity), as_floats(splat_word(float_nan)));
    return hn::IfThenElse(hn::Gt(x, splat_float(0)),
                          hn::IfThenElse(hn::Eq(x, splat_float(infinity)), x, value), special_value);
}

/// Returns sin(2 pi `revolutions`) for `revolutions` in [-0.25, 0.25].
HWY_INLINE Floats compute_reduced_sin(Floats revolutions) {
    constexpr double k = 2 * std::numbers::pi, k2 = k * k, k3 = k2 * k, k4 = k2 * k2, k7 = k3 * k4;
    const Floats value =
        revolutions * evaluate_polynomial(revolutions * revolutions, k, -k3 / 6, k4 * k / 120, -k7 / 5040,
                                          k7 * k2 / 362880, -k7 * k4 / 39916800, k7 * k4 * k2 / 6227020800);
    // Shaders rely on sin and cos reaching exactly 1 and never exceeding it.
    const auto is_peak =
        hn::Or(hn::Eq(hn::Abs(revolutions), splat_float(0.25F)), hn::Gt(hn::Abs(value), splat_float(1)));
    return hn::IfThenElse(is_peak, hn::CopySignToAbs(splat_float(1), revolutions), value);
}

HWY_INLINE Floats compute_sin(Floats revolutions) {
    const Floats fraction = revolutions - round_to_even(revolutions);
    const Floats mirrored = hn::CopySignToAbs(splat_float(0.5F), fraction) - fraction;
    return compute_reduced_sin(
        hn::IfThenElse(hn::Gt(hn::Abs(fraction), splat_float(0.25F)), mirrored, fraction));
}

HWY_INLINE Floats compute_cos(Floats revolutions) {
    return compute_reduced_sin(splat_float(0.25F) - hn::Abs(revolutions - round_to_even(revolutions)));
}

}  // namespace trilife::HWY_NAMESPACE::lane_math
HWY_AFTER_NAMESPACE();

#endif
