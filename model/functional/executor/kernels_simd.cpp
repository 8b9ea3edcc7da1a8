#include <cmath>
#include <limits>

#include "model/functional/executor/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/functional/executor/kernels_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd-inl.h"
#include "model/functional/executor/lane_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {
namespace {

using std::int32_t;
using std::uint32_t;
using namespace lane_math;

#define TRILIFE_KERNEL(name)                                                                    \
    void name(const Lanes& a, [[maybe_unused]] const Lanes& b, [[maybe_unused]] const Lanes& c, \
              Lanes& result, [[maybe_unused]] uint32_t mode)

/// Defines a kernel that computes `value` from x, y and z, which are the operands loaded as vectors with the
/// Highway tag `Tag`.
#define TRILIFE_VECTORS(Tag, value)                                                                          \
    [](const Lanes& a, const Lanes& b, const Lanes& c, Lanes& result, uint32_t mode) HWY_ATTR {              \
        static_cast<void>(mode);                                                                             \
        for (int i = 0; i < warp_size; i += vector_lanes) {                                                  \
            [[maybe_unused]] const auto x = load(Tag(), a, i), y = load(Tag(), b, i), z = load(Tag(), c, i); \
            store(value, result, i);                                                                         \
        }                                                                                                    \
    }

/// Defines a scalar kernel, for operations that Highway lacks or whose results differ between targets.
#define TRILIFE_SCALARS(Type, value)                                                     \
    [](const Lanes& a, const Lanes& b, const Lanes&, Lanes& result, uint32_t) HWY_ATTR { \
        Lanes values;                                                                    \
        for (int i = 0; i < warp_size; ++i) {                                            \
            [[maybe_unused]] const auto x = std::bit_cast<Type>(a.bits[i]),              \
                                        y = std::bit_cast<Type>(b.bits[i]);              \
            values.bits[i] = to_bits(value);                                             \
        }                                                                                \
        result = values;                                                                 \
    }

/// Defines a kernel that computes `value` for both fp16 halves of each lane, widened to floats.
#define TRILIFE_HALVES(value)                                                              \
    [](const Lanes& a, const Lanes& b, const Lanes& c, Lanes& result, uint32_t) HWY_ATTR { \
        for (int i = 0; i < 2 * warp_size; i += vector_lanes) {                            \
            [[maybe_unused]] const Floats x = load_halves(a, i), y = load_halves(b, i),    \
                                          z = load_halves(c, i);                           \
            store_halves(value, result, i);                                                \
        }                                                                                  \
    }

HWY_INLINE uint32_t to_bits(uint32_t value) {
    return value;
}
HWY_INLINE uint32_t to_bits(int32_t value) {
    return static_cast<uint32_t>(value);
}
HWY_INLINE uint32_t to_bits(float value) {
    return std::isnan(value) ? float_nan : std::bit_cast<uint32_t>(value);
}

template <class V>
HWY_INLINE Words compare_lanes(V x, V y, uint32_t mode) {
    const Words less = mask_to_words(hn::Lt(x, y)), equal = mask_to_words(hn::Eq(x, y)),
                greater = mask_to_words(hn::Gt(x, y));
    const auto get_mode_mask = [mode](uint32_t bit) HWY_ATTR { return splat_word(mode & bit ? ~0U : 0); };
    return (less & get_mode_mask(Relation::less)) | (equal & get_mode_mask(Relation::equal)) |
           (greater & get_mode_mask(Relation::greater)) |
           hn::AndNot(less | equal | greater, get_mode_mask(Relation::unordered));
}

/// Evaluates `table` as a tree of bitwise selections.
HWY_INLINE Words apply_truth_table(Words x, Words y, Words z, uint32_t table) {
    const auto select_bits = [](Words mask, Words one, Words zero)
                                 HWY_ATTR { return zero ^ (mask & (one ^ zero)); };
    const auto get_pair = [&](int index) HWY_ATTR {
        return select_bits(z, splat_word(-(table >> (index + 1) & 1)), splat_word(-(table >> index & 1)));
    };
    return select_bits(x, select_bits(y, get_pair(6), get_pair(4)), select_bits(y, get_pair(2), get_pair(0)));
}

HWY_INLINE Floats compute_min(Floats x, Floats y) {
    return hn::IfThenElse(hn::Or(hn::Lt(y, x), hn::IsNaN(x)), y, x);
}
HWY_INLINE Floats compute_max(Floats x, Floats y) {
    return hn::IfThenElse(hn::Or(hn::Gt(y, x), hn::IsNaN(x)), y, x);
}
HWY_INLINE Floats saturate(Floats x) {
    return hn::IfThenElseZero(hn::Gt(x, splat_float(0)), compute_min(x, splat_float(1)));
}

HWY_INLINE int32_t to_int(float x) {
    const auto converted = static_cast<int32_t>(x > -0x1p31F && x < 0x1p31F ? x : 0.0F);
    return x >= 0x1p31F ? INT32_MAX : x <= -0x1p31F ? INT32_MIN : converted;
}
HWY_INLINE uint32_t to_uint(float x) {
    const auto converted = static_cast<uint32_t>(x > 0 && x < 0x1p32F ? x : 0.0F);
    return x >= 0x1p32F ? UINT32_MAX : converted;
}
HWY_INLINE uint32_t reverse_bits(uint32_t x) {
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    return __builtin_bswap32((x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4);
}

HWY_INLINE Words apply_sign_modifiers(Words x, uint32_t sign_mask, uint32_t mode) {
    return hn::AndNot(splat_word(mode & Kernels::absolute_bit ? sign_mask : 0), x) ^
           splat_word(mode & Kernels::negate_bit ? sign_mask : 0);
}
HWY_INLINE Words apply_int_modifiers(Ints x, uint32_t mode) {
    const Words bits = hn::BitCast(WordTag(), x);
    const Words flip =
        hn::BitCast(WordTag(), hn::ShiftRight<31>(x)) & splat_word(mode & Kernels::absolute_bit ? ~0U : 0);
    const Words sign = flip ^ splat_word(mode & Kernels::negate_bit ? ~0U : 0);
    return (bits ^ sign) - sign;
}
HWY_INLINE Words apply_swizzle(Words x, uint32_t mode) {
    const auto swizzle = static_cast<Swizzle>(mode >> Kernels::swizzle_shift);
    const Words low = x & splat_word(0xffff), high = hn::ShiftRight<16>(x);
    return (swizzle <= Swizzle::LowLow ? low : high) |
           hn::ShiftLeft<16>(swizzle == Swizzle::LowLow || swizzle == Swizzle::HighLow ? low : high);
}

/// Converts the low half of each lane to a float.
TRILIFE_KERNEL(half_to_float) {
    Lanes packed;
    for (int i = 0; i < warp_size / 2; ++i)
        packed.bits[i] = (a.bits[2 * i] & 0xffff) | a.bits[2 * i + 1] << 16;
    for (int i = 0; i < warp_size; i += vector_lanes) store(load_halves(packed, i), result, i);
}

TRILIFE_KERNEL(float_to_half) {
    Lanes packed;
    for (int i = 0; i < warp_size; i += vector_lanes) {
        store_halves(load(FloatTag(), a, i), packed, i);
        store_halves(load(FloatTag(), b, i), packed, warp_size + i);
    }
    const auto halves = std::bit_cast<std::array<std::uint16_t, 2 * warp_size>>(packed);
    for (int i = 0; i < warp_size; ++i) result.bits[i] = halves[i] | uint32_t{halves[warp_size + i]} << 16;
}

TRILIFE_KERNEL(compare_halves) {
    Lanes x, y;
    half_to_float(a, a, a, x, 0);
    half_to_float(b, b, b, y, 0);
    for (int i = 0; i < warp_size; i += vector_lanes)
        store(compare_lanes(load(FloatTag(), x, i), load(FloatTag(), y, i), mode), result, i);
}

/// Computes differences within each quad. `lane_stride` is the distance between the two subtracted lanes, and
/// `preserved_bit` is the bit of a lane's index in the quad that selects the pair (0 for coarse derivatives).
template <int lane_stride, int preserved_bit>
HWY_INLINE void differentiate(const Lanes& a, Lanes& result) {
    Lanes values;
#pragma GCC unroll 32
    for (int i = 0; i < warp_size; ++i) {
        const int first = i & (~3 | preserved_bit);
        values.set_float(i, a.get_float(first + lane_stride) - a.get_float(first));
    }
    for (int i = 0; i < warp_size; i += vector_lanes) store(load(FloatTag(), values, i), result, i);
}

template <int lane_stride>
TRILIFE_KERNEL(compute_derivative) {
    if (mode == 1) return differentiate<lane_stride, 0>(a, result);
    differentiate<lane_stride, 3 - lane_stride>(a, result);
}

void fill_rows(Lanes* rows, std::size_t count, uint32_t value) {
    for (std::size_t row = 0; row < count; ++row)
        for (int i = 0; i < warp_size; i += vector_lanes) store(splat_word(value), rows[row], i);
}

void merge_lanes(const Lanes& source, LaneMask lanes, Lanes& destination) {
    const WordTag d;
    for (int i = 0; i < warp_size; i += vector_lanes)
        store(hn::IfThenElse(bits_to_mask(d, lanes >> i & make_low_lane_mask(vector_lanes)),
                             load(d, source, i), load(d, destination, i)),
              destination, i);
}

LaneMask find_equal_lanes(const Lanes& a, uint32_t value) {
    LaneMask lanes = 0;
    for (int i = 0; i < warp_size; i += vector_lanes)
        lanes |= mask_to_bits(WordTag(), hn::Eq(load(WordTag(), a, i), splat_word(value))) << i;
    return lanes;
}

HWY_INLINE hn::Mask<WordTag> get_vector_mask(LaneMask lanes, int first_lane) {
    return bits_to_mask(WordTag(), lanes >> first_lane & make_low_lane_mask(vector_lanes));
}

/// Returns the word indices of the vector at `first_lane`, clamped to `word_count` so that they cannot wrap.
HWY_INLINE Words compute_word_indices(const WordAddresses& addresses, int first_lane, uint32_t word_count) {
    const Words sum = load(WordTag(), addresses.base, first_lane) + splat_word(addresses.offset);
    return hn::Min(hn::ShiftRightSame(sum, addresses.shift), splat_word(word_count));
}

HWY_INLINE bool are_consecutive(Words indices, uint32_t first_index) {
    return hn::AllTrue(WordTag(), hn::Eq(indices - hn::Iota(WordTag(), 0), splat_word(first_index)));
}

/// The arguments are copied, because otherwise each store to a row makes the compiler reload them.
template <uint32_t row_count, bool is_masked>
HWY_NOINLINE void load_rows(const WordAddresses& original_addresses, std::span<const uint32_t> memory,
                            const std::array<Lanes*, 4>& original_rows) {
    const WordTag d;
    const WordAddresses addresses = original_addresses;
    const std::array<Lanes*, 4> rows = original_rows;
    const auto word_count = static_cast<uint32_t>(memory.size());
#pragma GCC unroll 4
    for (int i = 0; i < warp_size; i += vector_lanes) {
        const Words indices = compute_word_indices(addresses, i, word_count);
        const uint32_t first_index = hn::GetLane(indices);
        const bool is_uniform = !word_count || hn::AllTrue(d, hn::Eq(indices, splat_word(first_index)));
        const bool is_contiguous = !is_uniform && are_consecutive(indices, first_index);
        for (uint32_t word = 0; word < row_count; ++word) {
            if (row_count > 1 && !rows[word]) continue;
            Words value;
            if (is_uniform) {
                value = splat_word(first_index + word < word_count ? memory[first_index + word] : 0);
            } else if (is_contiguous && first_index + word + vector_lanes <= word_count) {
                value = hn::LoadU(d, &memory[first_index + word]);
            } else {
                const Words word_indices = indices + splat_word(word);
                const Words clamped = hn::Min(word_indices, splat_word(word_count - 1));
                value = hn::IfThenElseZero(hn::Eq(word_indices, clamped),
                                           hn::GatherIndex(d, memory.data(), hn::BitCast(IntTag(), clamped)));
            }
            if (is_masked)
                value = hn::IfThenElse(get_vector_mask(addresses.lanes, i), value, load(d, *rows[word], i));
            store(value, *rows[word], i);
        }
    }
}

void load_words(const WordAddresses& addresses, std::span<const uint32_t> memory,
                const std::array<Lanes*, 4>& rows) {
    const bool is_scalar = rows[0] && !rows[1] && !rows[2] && !rows[3];
    if (addresses.lanes == all_lanes)
        return (is_scalar ? load_rows<1, false> : load_rows<4, false>)(addresses, memory, rows);
    (is_scalar ? load_rows<1, true> : load_rows<4, true>)(addresses, memory, rows);
}

void store_words(const WordAddresses& addresses, std::span<uint32_t> memory,
                 const std::array<const Lanes*, 4>& rows) {
    const WordTag d;
    const auto word_count = static_cast<uint32_t>(memory.size());
    for (int i = 0; i < warp_size; i += vector_lanes) {
        const LaneMask lanes = addresses.lanes >> i & make_low_lane_mask(vector_lanes);
        if (!lanes) continue;
        HWY_ALIGN uint32_t indices[vector_lanes];
        hn::Store(compute_word_indices(addresses, i, word_count), d, indices);
        // Vectors of words at consecutive indices overlap, and their order must not depend on the target.
        if (rows[0] && !rows[1] && !rows[2] && !rows[3] && lanes == make_low_lane_mask(vector_lanes) &&
            indices[0] + vector_lanes <= word_count && are_consecutive(hn::Load(d, indices), indices[0])) {
            hn::StoreU(load(d, *rows[0], i), d, &memory[indices[0]]);
            continue;
        }
        for (LaneMask remaining_lanes = lanes; remaining_lanes; remaining_lanes &= remaining_lanes - 1) {
            const int lane = std::countr_zero(remaining_lanes);
            for (uint32_t word = 0; word < 4; ++word)
                if (rows[word] && indices[lane] + word < word_count)
                    memory[indices[lane] + word] = rows[word]->bits[i + lane];
        }
    }
}

bool update_pattern(const Lanes& a, uint32_t base, LaneMask lanes, Lanes& pattern) {
    Words difference = splat_word(0);
    for (int i = 0; i < warp_size; i += vector_lanes) {
        Words value = load(WordTag(), a, i) - splat_word(base);
        if (lanes != all_lanes) value = hn::IfThenElseZero(get_vector_mask(lanes, i), value);
        difference = difference | (value ^ load(WordTag(), pattern, i));
        store(value, pattern, i);
    }
    return !hn::AllTrue(WordTag(), hn::Eq(difference, splat_word(0)));
}

Kernel get_kernel(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
        case Move: return TRILIFE_VECTORS(WordTag, x);
        case Select: return TRILIFE_VECTORS(WordTag, hn::IfThenElse(hn::Eq(x, splat_word(0)), z, y));
        case FloatAdd: return TRILIFE_VECTORS(FloatTag, x + y);
        case FloatMul: return TRILIFE_VECTORS(FloatTag, x * y);
        case FloatFma: return TRILIFE_VECTORS(FloatTag, fused_multiply_add(x, y, z));
        case FloatMin: return TRILIFE_VECTORS(FloatTag, compute_min(x, y));
        case FloatMax: return TRILIFE_VECTORS(FloatTag, compute_max(x, y));
        case FloatCompare: return TRILIFE_VECTORS(FloatTag, compare_lanes(x, y, mode));
        case FloatSet:
            return TRILIFE_VECTORS(FloatTag, compare_lanes(x, y, mode) & splat_word(to_bits(1.0F)));
        case IntAdd: return TRILIFE_VECTORS(WordTag, x + y);
        case IntAdd3: return TRILIFE_VECTORS(WordTag, x + y + z);
        case IntMad: return TRILIFE_VECTORS(WordTag, x * y + z);
        case ShiftLeftAdd: return TRILIFE_VECTORS(WordTag, hn::ShiftLeftSame(x, static_cast<int>(mode)) + y);
        case ShiftRightAdd:
            return TRILIFE_VECTORS(WordTag, hn::ShiftRightSame(x, static_cast<int>(mode)) + y);
        case IntMulHigh: return TRILIFE_SCALARS(int32_t, static_cast<int32_t>(std::int64_t{x} * y >> 32));
        case UintMulHigh: return TRILIFE_SCALARS(uint32_t, static_cast<uint32_t>(std::uint64_t{x} * y >> 32));
        case IntMin: return TRILIFE_VECTORS(IntTag, hn::Min(x, y));
        case IntMax: return TRILIFE_VECTORS(IntTag, hn::Max(x, y));
        case UintMin: return TRILIFE_VECTORS(WordTag, hn::Min(x, y));
        case UintMax: return TRILIFE_VECTORS(WordTag, hn::Max(x, y));
        case IntCompare: return TRILIFE_VECTORS(IntTag, compare_lanes(x, y, mode));
        case UintCompare: return TRILIFE_VECTORS(WordTag, compare_lanes(x, y, mode));
        case BitTest: return TRILIFE_VECTORS(WordTag, compare_lanes(x & y, splat_word(0), mode));
        case And: return TRILIFE_VECTORS(WordTag, x & y);
        case Or: return TRILIFE_VECTORS(WordTag, x | y);
        case Xor: return TRILIFE_VECTORS(WordTag, x ^ y);
        case Logic3: return TRILIFE_VECTORS(WordTag, apply_truth_table(x, y, z, mode));
        case ShiftLeft: return TRILIFE_VECTORS(WordTag, x << (y & splat_word(31)));
        case IntShiftRight: return TRILIFE_VECTORS(IntTag, x >> (y & hn::Set(IntTag(), 31)));
        case UintShiftRight: return TRILIFE_VECTORS(WordTag, x >> (y & splat_word(31)));
        case FunnelShift:
            return TRILIFE_VECTORS(WordTag, hn::ShiftLeftSame(x, static_cast<int>(mode)) |
                                                hn::ShiftRightSame(y, static_cast<int>(32 - mode)));
        case ExtractBits:
            return TRILIFE_VECTORS(WordTag, (x >> (y & splat_word(31))) & splat_word((1U << mode) - 1));
        case BitCount: return TRILIFE_VECTORS(WordTag, hn::PopulationCount(x));
        case BitReverse: return TRILIFE_SCALARS(uint32_t, reverse_bits(x));
        case FindHighBit: return TRILIFE_SCALARS(uint32_t, 31 - std::countl_zero(x));
        // A float has enough precision that double rounding does not change a sum or a product of two fp16
        // values.
        case HalfAdd: return TRILIFE_HALVES(x + y);
        case HalfMul: return TRILIFE_HALVES(x * y);
        case HalfFma: return TRILIFE_HALVES(add_for_half_rounding(x * y, z));
        case HalfMin: return TRILIFE_HALVES(compute_min(x, y));
        case HalfMax: return TRILIFE_HALVES(compute_max(x, y));
        case HalfCompare: return compare_halves;
        case HalfPack: return TRILIFE_VECTORS(WordTag, (x & splat_word(0xffff)) | hn::ShiftLeft<16>(y));
        case FloatToInt: return TRILIFE_SCALARS(float, to_int(x));
        case FloatToUint: return TRILIFE_SCALARS(float, to_uint(x));
        case IntToFloat: return TRILIFE_VECTORS(IntTag, hn::ConvertTo(FloatTag(), x));
        case UintToFloat: return TRILIFE_SCALARS(uint32_t, static_cast<float>(x));
        case FloatToHalf: return float_to_half;
        case HalfToFloat: return half_to_float;
        case Floor: return TRILIFE_SCALARS(float, std::floor(x));
        case Ceil: return TRILIFE_SCALARS(float, std::ceil(x));
        case Truncate: return TRILIFE_SCALARS(float, std::trunc(x));
        case RoundEven: return TRILIFE_VECTORS(FloatTag, round_to_even(x));
        case Reciprocal: return TRILIFE_VECTORS(FloatTag, splat_float(1) / x);
        case ReciprocalSqrt: return TRILIFE_VECTORS(FloatTag, splat_float(1) / hn::Sqrt(x));
        case Sqrt: return TRILIFE_VECTORS(FloatTag, hn::Sqrt(x));
        case Exp2: return TRILIFE_VECTORS(FloatTag, compute_exp2(x));
        case Log2: return TRILIFE_VECTORS(FloatTag, compute_log2(x));
        case Sin: return TRILIFE_VECTORS(FloatTag, compute_sin(x));
        case Cos: return TRILIFE_VECTORS(FloatTag, compute_cos(x));
        case DerivativeX: return compute_derivative<1>;
        case DerivativeY: return compute_derivative<2>;
        default: return nullptr;
    }
}

void init_kernels(Kernels* kernels) {
    for (int i = 0; i < opcode_count; ++i) kernels->by_opcode[i] = get_kernel(static_cast<Opcode>(i));
    kernels->modifier_kernels = {
        get_kernel(Opcode::Move),
        TRILIFE_VECTORS(WordTag, apply_sign_modifiers(x, ~0U, mode)),
        TRILIFE_VECTORS(IntTag, apply_int_modifiers(x, mode)),
        TRILIFE_VECTORS(WordTag, apply_sign_modifiers(x, 0x80000000, mode)),
        TRILIFE_VECTORS(WordTag, apply_sign_modifiers(apply_swizzle(x, mode), 0x80008000, mode)),
    };
    kernels->saturate_float = TRILIFE_VECTORS(FloatTag, saturate(x));
    kernels->saturate_halves = TRILIFE_HALVES(saturate(x));
    kernels->fill_rows = fill_rows;
    kernels->merge_lanes = merge_lanes;
    kernels->find_equal_lanes = find_equal_lanes;
    kernels->load_words = load_words;
    kernels->store_words = store_words;
    kernels->update_pattern = update_pattern;
}

}  // namespace
}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {

HWY_EXPORT(init_kernels);

Kernels Kernels::create_for_host() {
    Kernels kernels;
    HWY_DYNAMIC_DISPATCH(init_kernels)(&kernels);
    return kernels;
}

}  // namespace trilife
#endif
