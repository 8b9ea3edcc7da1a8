// Selects each thread's mip levels, filter, and anisotropic probe count and axis.
#if defined(TRILIFE_SAMPLER_LEVEL_OF_DETAIL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_SAMPLER_LEVEL_OF_DETAIL_INL_H
#undef TRILIFE_SAMPLER_LEVEL_OF_DETAIL_INL_H
#else
#define TRILIFE_SAMPLER_LEVEL_OF_DETAIL_INL_H
#endif

#include "model/functional/sampler/cube_map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::sampling::HWY_NAMESPACE {

/// The level-of-detail state of a vector of threads.
struct LodState {
    Floats unclamped_lod;  ///< The level of detail, including biases.
    Ints level;  ///< The level clamped to the image, in fixed point with `weight_bits` fraction bits.
    Mask is_linear;
    Floats probe_count;  ///< The number of probes in the level that is being read.
    /// The number of probes in the finer and the coarser level. The probes of each are weighted by the count
    /// of the other, so that the sum has an exact divisor.
    Floats fine_probe_count, coarse_probe_count;
    Floats major_length;  ///< The length of `anisotropy_axis` in texels of level 0.
    /// The coordinate delta over which the probes are spread; set only for anisotropic filtering.
    Vector3 anisotropy_axis;
};

HWY_INLINE bool is_anisotropic(const SampleJob& job) {
    using enum TextureOp::Kind;
    const TextureOp::Kind kind = job.operands.op.kind;
    return job.sampler.anisotropy > 1 && job.binding.shape != TextureShape::Volume && kind != Lod &&
           kind != Fetch && kind != Gather;
}

/// Returns log2(`value`) within 0.0002, exactly for powers of two. An input of 0 gives -127.
HWY_INLINE Floats approximate_log2(Floats value) {
    const Uints bits = hn::BitCast(du, value);
    const Floats fraction = int_to_float(df, extract_bit_field<0, 23>(bits)) * splat(0x1p-23F);
    Floats polynomial = splat(-0.0803073F);
    for (const float coefficient : {0.3170007F, -0.6747666F, 1.4380732F})
        polynomial = polynomial * fraction + splat(coefficient);
    return int_to_float(df, extract_bit_field<23, 8>(bits)) - splat(127.0F) + polynomial * fraction;
}

/// Returns the squared length of the coordinate change `delta`, in texels of level 0. The result is finite.
HWY_INLINE Floats compute_squared_texel_distance(const SampleJob& job, const Vector3& coordinates,
                                                 Vector3 delta) {
    const MipLevel& base = job.view.levels[0];
    if (is_cube(job.binding.shape))
        delta = CubeFace::from_direction(coordinates).project_derivative(coordinates, delta);
    const Floats u = delta[0] * splat_float(base.width), v = delta[1] * splat_float(base.height);
    Floats sum = u * u + v * v;
    if (job.binding.shape == TextureShape::Volume) {
        const Floats w = delta[2] * splat_float(base.slice_count);
        sum = sum + w * w;
    }
    return clamp_floats(sum, splat(0.0F), splat(0x1p60F));
}

/// Returns the number of probes for a footprint that is `length` probes long. They are added in pairs,
/// symmetric about the center. The tolerance keeps rounding errors from adding a pair.
HWY_INLINE Floats round_up_to_probe_pairs(Floats length) {
    return hn::Ceil((length - splat(1.0F / 128)) * splat(0.5F)) * splat(2.0F);
}

/// Returns the number of probes in `level`, where `lod_state.probe_count` is the most. A coarser level needs
/// fewer.
HWY_INLINE Floats count_level_probes(const LodState& lod_state, Ints level) {
    const Floats length = lod_state.major_length / to_floats(splat(1) << level);
    return hn::Min(hn::Max(round_up_to_probe_pairs(length), splat(2.0F)), lod_state.probe_count);
}

/// Places the probes along the major axis of the ellipse that the derivatives `dx` and `dy` span, whose
/// squared lengths are `xx` and `yy`. Returns the squared width of a probe in texels.
HWY_INLINE Floats place_probes(const SampleJob& job, const Vector3& coordinates, const Vector3& dx,
                               const Vector3& dy, Floats xx, Floats yy, LodState& lod_state) {
    const Floats one = splat(1.0F), half = splat(0.5F);
    const Vector3 diagonal{dx[0] + dy[0], dx[1] + dy[1], dx[2] + dy[2]};
    const Floats xy = (compute_squared_texel_distance(job, coordinates, diagonal) - xx - yy) * half;
    // The squared axes are the eigenvalues of [xx xy; xy yy].
    const Floats mean = (xx + yy) * half, difference = (xx - yy) * half;
    const Floats radius = hn::Sqrt(difference * difference + xy * xy);
    const Floats squared_major = mean + radius;
    // A probe is at least one texel wide, so a magnified surface needs few probes.
    const Floats squared_width = hn::Min(squared_major, hn::Max(mean - radius, one));
    const Floats max_ratio = splat_float(std::min<int>(job.sampler.anisotropy, max_anisotropy));
    const Floats ratio = clamp_floats(hn::Sqrt(squared_major / squared_width), one, max_ratio);
    const Mask has_multiple_probes = ratio > splat(1 + 1.0F / 128);
    lod_state.probe_count =
        hn::IfThenElse(has_multiple_probes, hn::Min(round_up_to_probe_pairs(ratio), max_ratio), one);
    lod_state.major_length = hn::Sqrt(squared_major);

    // The major eigenvector is a direction on the screen.
    const Mask is_wide = difference > splat(0.0F);
    const Floats x = select(is_wide, radius + difference, xy), y = select(is_wide, xy, radius - difference);
    const Floats inverse_length = one / hn::Sqrt(x * x + y * y);
    for (std::size_t i = 0; i < 3; ++i)
        lod_state.anisotropy_axis[i] =
            hn::IfThenElseZero(has_multiple_probes, (x * dx[i] + y * dy[i]) * inverse_length);
    if (!is_cube(job.binding.shape)) lod_state.anisotropy_axis[2] = splat(0.0F);
    return hn::Max(squared_width, squared_major / (max_ratio * max_ratio));
}

/// Sets `unclamped_lod`, and the probes of anisotropic filtering. Without explicit gradients, all pixels of a
/// quad use the derivatives of its first pixel.
HWY_INLINE void compute_pixel_footprint(const SampleJob& job, int lane, LodState& lod_state) {
    const TextureOperands& operands = job.operands;
    Vector3 coordinates, dx, dy;
    if (operands.op.kind == TextureOp::Kind::Gradient) {
        coordinates = load_vector(operands.coordinate, lane);
        dx = load_vector(operands.dx, lane);
        dy = load_vector(operands.dy, lane);
    } else {
        coordinates = load_from_quad<0>(operands.coordinate, lane);
        const Vector3 right = load_from_quad<1>(operands.coordinate, lane);
        const Vector3 above = load_from_quad<2>(operands.coordinate, lane);
        dx = {right[0] - coordinates[0], right[1] - coordinates[1], right[2] - coordinates[2]};
        dy = {above[0] - coordinates[0], above[1] - coordinates[1], above[2] - coordinates[2]};
    }
    const Floats squared_length_x = compute_squared_texel_distance(job, coordinates, dx),
                 squared_length_y = compute_squared_texel_distance(job, coordinates, dy);
    const Floats squared_size = is_anisotropic(job) ? place_probes(job, coordinates, dx, dy, squared_length_x,
                                                                   squared_length_y, lod_state)
                                                    : hn::Max(squared_length_x, squared_length_y);
    lod_state.unclamped_lod = approximate_log2(squared_size) * splat(0.5F);
}

HWY_INLINE void compute_lod(const SampleJob& job, int lane, LodState& lod_state) {
    using enum TextureOp::Kind;
    const SamplerState& sampler = job.sampler;
    const ImageLayout& image = job.binding.image;
    const TextureOp::Kind kind = job.operands.op.kind;
    const auto level_count = static_cast<int>(job.view.levels.size());
    const int last_level = sampler.mip == MipFilter::None ? 0 : level_count - 1;
    const auto to_lane_mask = [](bool condition) { return condition ? all_lanes : 0; };

    lod_state.level = splat(0);
    lod_state.probe_count = lod_state.fine_probe_count = lod_state.coarse_probe_count = splat(1.0F);
    lod_state.is_linear =
        lanes_to_mask(to_lane_mask(kind == Gather || (kind != Fetch && sampler.minify == Filter::Linear)), 0);
    if (kind == Fetch && image.samples == 1)
        lod_state.level =
            hn::ShiftLeft<weight_bits>(clamp_index(load_ints(job.operands.lod, lane), level_count));
    if (kind == Fetch || kind == Gather) return;
    if (last_level == 0 && sampler.minify == sampler.magnify && kind != QueryLod && !is_anisotropic(job))
        return;

    lod_state.unclamped_lod = splat(0.0F);
    if (kind != Lod) compute_pixel_footprint(job, lane, lod_state);
    if (kind == Lod) lod_state.unclamped_lod = load_floats(job.operands.lod, lane);
    Floats bias = splat(sampler.lod_bias);
    if (kind == Bias) bias = bias + load_floats(job.operands.lod, lane);
    lod_state.unclamped_lod =
        lod_state.unclamped_lod + clamp_floats(bias, splat(-max_lod_bias), splat(max_lod_bias));

    const Floats clamped =
        clamp_floats(lod_state.unclamped_lod, splat(sampler.min_lod), splat(sampler.max_lod));
    if (sampler.minify != sampler.magnify)
        lod_state.is_linear = hn::Xor(lod_state.is_linear, clamped <= splat(0.0F));
    const Floats level = clamp_floats(clamped, splat(0.0F), splat_float(last_level));
    lod_state.level = sampler.mip == MipFilter::Nearest
                          ? hn::ShiftLeft<weight_bits>(hn::ConvertTo(di, hn::Ceil(level - splat(0.5F))))
                          : floor_to_ints(level * splat_float(weight_one) + splat(0.5F));
    if (!is_anisotropic(job)) return;
    const Ints fine_level = hn::ShiftRight<weight_bits>(lod_state.level);
    lod_state.fine_probe_count = count_level_probes(lod_state, fine_level);
    lod_state.coarse_probe_count = count_level_probes(lod_state, fine_level + splat(1));
}

}  // namespace trilife::sampling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
