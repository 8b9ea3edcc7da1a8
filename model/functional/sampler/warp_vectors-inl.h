// The SIMD vector types and helpers with which the sampler processes a warp. Include this file after
// hwy/highway.h.
#if defined(TRILIFE_SAMPLER_WARP_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_SAMPLER_WARP_VECTORS_INL_H
#undef TRILIFE_SAMPLER_WARP_VECTORS_INL_H
#else
#define TRILIFE_SAMPLER_WARP_VECTORS_INL_H
#endif

#include "base/simd-inl.h"
#include "model/functional/sampler/sample_job.h"
#include "model/hw/surface/pixel_codec-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::sampling::HWY_NAMESPACE {

using namespace trilife::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): the codecs for this target

using FloatTag = hn::CappedTag<float, 16>;
inline constexpr FloatTag df;
inline constexpr hn::RebindToSigned<FloatTag> di;
inline constexpr hn::RebindToUnsigned<FloatTag> du;
inline constexpr int vector_lanes = hn::MaxLanes(df);

using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<decltype(di)>;
using Uints = hn::Vec<decltype(du)>;
using Mask = hn::Mask<FloatTag>;
using Vector3 = std::array<Floats, 3>;
using Color = Channels<FloatTag>;

/// Holds one value per thread of the warp. The index is the first lane of a vector.
template <class V>
struct PerWarp {
    std::array<V, warp_size / vector_lanes> vectors;

    HWY_INLINE V& operator[](unsigned lane) { return vectors[lane / vector_lanes]; }
    HWY_INLINE const V& operator[](unsigned lane) const { return vectors[lane / vector_lanes]; }
};

HWY_INLINE Floats splat(float value) {
    return hn::Set(df, value);
}
HWY_INLINE Ints splat(int value) {
    return hn::Set(di, value);
}
HWY_INLINE Uints splat(unsigned value) {
    return hn::Set(du, value);
}
HWY_INLINE Floats splat_float(int value) {
    return splat(static_cast<float>(value));
}
HWY_INLINE Floats to_floats(Ints value) {
    return hn::ConvertTo(df, value);
}
HWY_INLINE Ints floor_to_ints(Floats value) {
    return hn::ConvertTo(di, hn::Floor(value));
}

template <class M>
HWY_INLINE Mask as_mask(M mask) {
    return hn::RebindMask(df, mask);
}

template <class V>
HWY_INLINE V select(Mask mask, V if_true, V if_false) {
    return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), mask), if_true, if_false);
}

HWY_INLINE Mask lanes_to_mask(LaneMask lanes, int lane) {
    return bits_to_mask(df, lanes >> lane);
}
HWY_INLINE LaneMask mask_to_lanes(Mask mask, int lane) {
    return static_cast<LaneMask>(mask_to_bits(df, mask) << lane);
}

/// Clamps `value`. Unlike Highway's Clamp, it returns `min_value` for NaN on every target.
HWY_INLINE Floats clamp_floats(Floats value, Floats min_value, Floats max_value) {
    return hn::Min(select(value > min_value, value, min_value), max_value);
}

HWY_INLINE Ints clamp_index(Ints index, int size) {
    return hn::Min(hn::Max(index, splat(0)), splat(size - 1));
}

HWY_INLINE Mask is_out_of_range(Ints index, int size) {
    return as_mask(hn::BitCast(du, index) > splat(static_cast<unsigned>(size - 1)));
}

/// Loads a vector of `operand` starting at `lane`, or zeros if `operand` is null.
HWY_INLINE Uints load_bits(const Lanes* operand, int lane) {
    return operand ? hn::Load(du, &operand->bits[lane]) : hn::Zero(du);
}
HWY_INLINE Ints load_ints(const Lanes* operand, int lane) {
    return hn::BitCast(di, load_bits(operand, lane));
}
HWY_INLINE Floats load_floats(const Lanes* operand, int lane) {
    return hn::BitCast(df, load_bits(operand, lane));
}
HWY_INLINE Vector3 load_vector(const std::array<const Lanes*, 3>& operands, int lane) {
    return {load_floats(operands[0], lane), load_floats(operands[1], lane), load_floats(operands[2], lane)};
}

/// Broadcasts the value of pixel `Pixel` of each quad to the quad's lanes.
template <int Pixel>
HWY_INLINE Floats load_from_quad(const Lanes* operand, int lane) {
#if HWY_TARGET == HWY_SCALAR
    return load_floats(operand, lane - lane % quad_size + Pixel);
#else
    return hn::Broadcast<Pixel>(load_floats(operand, lane));
#endif
}
template <int Pixel>
HWY_INLINE Vector3 load_from_quad(const std::array<const Lanes*, 3>& operands, int lane) {
    return {load_from_quad<Pixel>(operands[0], lane), load_from_quad<Pixel>(operands[1], lane),
            load_from_quad<Pixel>(operands[2], lane)};
}

template <class V>
HWY_INLINE std::uint32_t reduce_or(V bits) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(hn::DFromV<V>()) > 4) {
        const hn::Half<hn::DFromV<V>> half;
        return reduce_or(hn::LowerHalf(half, bits) | hn::UpperHalf(half, bits));
    } else {
        bits = bits | hn::Shuffle1032(bits);
        return hn::GetLane(bits | hn::Shuffle2301(bits));
    }
#else
    return hn::GetLane(bits);
#endif
}

HWY_INLINE std::uint32_t reduce_min(Uints values) {
    return hn::GetLane(hn::MinOfLanes(du, values));
}

HWY_INLINE void store_result(const TextureOperands& operands, int component, int lane, Floats value) {
    Lanes* result = operands.result[component];
    if (!result) return;
    const Uints merged =
        select(lanes_to_mask(operands.lanes, lane), hn::BitCast(du, value), load_bits(result, lane));
    hn::Store(merged, du, &result->bits[lane]);
}

}  // namespace trilife::sampling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
