#include "model/functional/sampler/sample_job.h"

#include <algorithm>

#include "model/functional/sampler/block_cache.h"
#include "model/functional/sampler/texel_banks.h"
#include "model/hw/surface/block_decoders.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/functional/sampler/sample_job_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "model/functional/sampler/level_of_detail-inl.h"
#include "model/functional/sampler/texel_address-inl.h"
#include "model/functional/sampler/texel_reads-inl.h"
#include "model/hw/surface/block_codec-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::sampling::HWY_NAMESPACE {
namespace {

using Kind = TextureOp::Kind;

/// One value for each texel of a tap. Functions fill these a vector at a time, because compilers copy entire
/// arrays in narrower pieces, which stalls the loads that follow.
template <std::size_t TexelCount>
using TapWords = std::array<Words<FloatTag>, TexelCount>;
template <std::size_t TexelCount>
using TapColors = std::array<Color, TexelCount>;

/// Sets the `words` that an element of `element_bytes` has.
HWY_INLINE void gather_elements(const std::uint8_t* level_data, unsigned element_bytes, Uints offset,
                                Words<FloatTag>& words) {
    const auto* source = reinterpret_cast<const std::uint32_t*>(level_data);
    const Ints index = hn::BitCast(di, hn::ShiftRight<2>(offset));
    words[0] = hn::GatherIndex(du, source, index);
    if (element_bytes < 4) words[0] = words[0] >> hn::ShiftLeft<3>(extract_bit_field<0, 2>(offset));
    if (element_bytes > 4) words[1] = hn::GatherIndex(du, source + 1, index);
    if (element_bytes > 8) {
        words[2] = hn::GatherIndex(du, source + 2, index);
        words[3] = hn::GatherIndex(du, source + 3, index);
    }
}

template <std::size_t TexelCount>
HWY_INLINE void read_decoded_texels(Format format, const std::uint8_t* level_data, const Tap<TexelCount>& tap,
                                    TapWords<TexelCount>& words) {
    constexpr std::size_t count = TexelCount * vector_lanes;
    HWY_ALIGN std::array<std::uint32_t, count> offsets, indices;
    HWY_ALIGN std::array<std::uint32_t, 2 * count> decoded;
    for (std::size_t i = 0; i < TexelCount; ++i) {
        hn::Store(tap[i].offset, du, &offsets[i * vector_lanes]);
        hn::Store(tap[i].index_in_block, du, &indices[i * vector_lanes]);
    }
    BlockCache::get_instance(format).read_texels(level_data, offsets.data(), indices.data(), count,
                                                 decoded.data());
    for (std::size_t word = 0; word < get_decoded_texel_words(format); ++word)
        for (std::size_t i = 0; i < TexelCount; ++i)
            words[i][word] = hn::Load(du, &decoded[word * count + i * vector_lanes]);
}

template <std::size_t TexelCount>
HWY_INLINE void unpack_tap(Format format, const TapWords<TexelCount>& words, TapColors<TexelCount>& colors) {
    const std::size_t channel_count = get_format_info(format).channel_count;
    for (std::size_t c = 0; c < channel_count; ++c)
#pragma GCC unroll 4  // Unrolling lets the texels share the decoding of the channel's field.
        for (std::size_t i = 0; i < TexelCount; ++i) colors[i][c] = unpack_channel(df, format, c, words[i]);
    for (std::size_t c = channel_count; c < 4; ++c)
        for (Color& color : colors) color[c] = splat(0.0F);
}

/// Reads the texels of `tap` in any format, in the units of `get_full_scale`. Missing channels are 0.
template <std::size_t TexelCount>
HWY_NOINLINE void read_texels(Format format, const std::uint8_t* level_data, const Tap<TexelCount>& tap,
                              TapColors<TexelCount>& colors) {
    const FormatInfo& info = get_format_info(format);
    TapWords<TexelCount> words;
    if (has_block_decoder(format)) {
        read_decoded_texels(format, level_data, tap, words);
    } else {
        for (std::size_t i = 0; i < TexelCount; ++i)
            gather_elements(level_data, info.bytes, tap[i].offset, words[i]);
        if (is_block_compressed(format)) {
            for (std::size_t i = 0; i < TexelCount; ++i)
                unpack_block_unscaled(df, format, words[i], tap[i].index_in_block, colors[i]);
            return;
        }
    }
    // The calls are identical, but each lets the compiler remove the other types from the loop.
    if (info.type == NumericType::Unorm) return unpack_tap(format, words, colors);
    if (info.type == NumericType::Snorm) return unpack_tap(format, words, colors);
    if (info.type == NumericType::Srgb) return unpack_tap(format, words, colors);
    unpack_tap(format, words, colors);
}

HWY_INLINE Floats compare_depth(Compare compare_op, Floats reference, Floats depth) {
    const Uints outcome =
        select(reference < depth, splat(1U), select(reference == depth, splat(2U), splat(4U)));
    return hn::IfThenZeroElse(as_mask((outcome & splat(static_cast<unsigned>(compare_op))) == splat(0U)),
                              splat(1.0F));
}

/// Filters one instruction a level at a time, so that the level's geometry is uniform across the lanes.
///
/// `IsSimple` selects the common case: a filtered color from a tiled 2D texture, with normalized coordinates
/// and no border or offset. It only lets the compiler eliminate the other cases.
template <bool IsSimple>
class WarpFilter {
public:
    HWY_INLINE explicit WarpFilter(const SampleJob& job) : job_(job) {}

    HWY_INLINE void filter_all_levels() {
        Uints level_mask = splat(0U);
        LaneMask linear_lanes = 0;
        for (int lane = 0; lane < warp_size; lane += vector_lanes) {
            LodState& lod_state = lod_states_[lane];
            compute_lod(job_, lane, lod_state);
            const Uints fixed = hn::BitCast(du, lod_state.level);
            const Uints level_bits = splat(1U) << hn::ShiftRight<weight_bits>(fixed) |
                                     splat(1U) << hn::ShiftRight<weight_bits>(fixed + splat(weight_one - 1U));
            level_mask =
                select(lanes_to_mask(get_operands().lanes, lane), level_mask | level_bits, level_mask);
            linear_lanes |= mask_to_lanes(lod_state.is_linear, lane);
            sums_[lane].fill(splat(-0.0F));  // Starting from -0 preserves the sign of a fetched -0.
        }
        for (std::uint32_t remaining_levels = reduce_or(level_mask); remaining_levels;
             remaining_levels &= remaining_levels - 1) {
            if (linear_lanes & get_operands().lanes)
                read_level<4>(std::countr_zero(remaining_levels));
            else
                read_level<1>(std::countr_zero(remaining_levels));
        }
        write_results();
    }

private:
    const TextureOperands& get_operands() const { return job_.operands; }
    const SamplerState& get_sampler() const { return job_.sampler; }
    Format get_format() const { return job_.view.format; }
    TexelLayout get_layout() const {
        const TexelLayout& layout = job_.view.layout;
        return {layout.block_width, layout.block_height, !IsSimple && layout.is_linear};
    }
    bool has_integers() const { return !IsSimple && is_integer(get_format()); }
    bool has_cube_coordinates() const {
        return !IsSimple && is_cube(job_.binding.shape) && !has_kind(Kind::Fetch);
    }
    bool is_seamless_cube() const { return has_cube_coordinates() && get_sampler().seamless_cube; }
    bool has_offset() const { return !IsSimple && get_operands().offset && !is_cube(job_.binding.shape); }
    bool has_kind(Kind kind) const { return !IsSimple && get_operands().op.kind == kind; }
    bool has_shape(TextureShape shape) const { return !IsSimple && job_.binding.shape == shape; }
    bool is_shadow() const { return !IsSimple && get_operands().op.is_shadow; }
    // The texels of a cube tap may lie in several faces, so they have no common columns and rows.
    bool has_bank_conflicts() const { return job_.granularity.bank_count != 0 && !is_seamless_cube(); }
    bool has_border() const {
        const auto& wrap = get_sampler().wrap;
        return !IsSimple &&
               (has_kind(Kind::Fetch) || (!is_seamless_cube() && std::ranges::count(wrap, Wrap::Border)));
    }

    template <std::size_t TexelCount>
    HWY_INLINE void read_level(int level_index) {
        const MipLevel& level = job_.view.levels[level_index];
        PerWarp<Floats> weight;
        LaneMask lanes = 0;
        for (int lane = 0; lane < warp_size; lane += vector_lanes) {
            const Ints distance = hn::Abs(lod_states_[lane].level - splat(level_index * weight_one));
            weight[lane] = to_floats(splat(weight_one) - distance) * splat(1.0F / weight_one);
            lanes |= mask_to_lanes(weight[lane] > splat(0.0F), lane);
        }
        lanes &= get_operands().lanes;
        if (is_anisotropic(job_)) {
            for (int lane = 0; lane < warp_size; lane += vector_lanes) {
                LodState& lod_state = lod_states_[lane];
                const Mask is_fine = as_mask(lod_state.level > splat(level_index * weight_one - 1));
                lod_state.probe_count =
                    select(is_fine, lod_state.fine_probe_count, lod_state.coarse_probe_count);
                weight[lane] =
                    weight[lane] * select(is_fine, lod_state.coarse_probe_count, lod_state.fine_probe_count);
            }
        }
        if (has_bank_conflicts() && lanes != all_lanes) tap_elements_ = {};
        for (int probe = 0; lanes; ++probe) {
            const bool has_two_slices =
                has_shape(TextureShape::Volume) && TexelCount > 1 && !has_kind(Kind::Gather);
            job_.footprint.tap_count += count_quad_threads(lanes);
            LaneMask continuing_lanes = 0, linear_lanes = 0;
            for (int lane = 0; lane < warp_size; lane += vector_lanes) {
                if (!(lanes >> lane & make_low_lane_mask(vector_lanes))) continue;
                for (int slice = 0; slice < (has_two_slices ? 2 : 1); ++slice)
                    read_tap<TexelCount>(level, lane, probe, slice, lanes_to_mask(lanes, lane), weight[lane]);
                continuing_lanes |=
                    mask_to_lanes(lod_states_[lane].probe_count > splat_float(probe + 1), lane);
                if (has_two_slices) linear_lanes |= mask_to_lanes(lod_states_[lane].is_linear, lane);
            }
            if (has_two_slices) job_.footprint.tap_count += count_quad_threads(lanes & linear_lanes);
            // On an H100, threads with several probes have almost no conflicts.
            if (has_bank_conflicts() && probe == 0)
                job_.footprint.conflict_count +=
                    (has_two_slices ? 2 : 1) *
                    count_texel_bank_conflicts(
                        tap_elements_, lanes & ~continuing_lanes,
                        quad_size * (has_kind(Kind::Fetch) ? job_.granularity.fetch_quad_count : 1),
                        level.pixel_shift, job_.granularity.bank_count);
            lanes &= continuing_lanes;
        }
        reads_.flush_to_footprint(job_, level.address);
    }

    HWY_INLINE Vector3 compute_probe_coordinates(int lane, int probe) const {
        Vector3 coordinates = load_vector(get_operands().coordinate, lane);
        if (!is_anisotropic(job_)) return coordinates;
        const LodState& lod_state = lod_states_[lane];
        const Floats probe_offset = (splat_float(probe) + splat(0.5F)) / lod_state.probe_count - splat(0.5F);
        return {coordinates[0] + probe_offset * lod_state.anisotropy_axis[0],
                coordinates[1] + probe_offset * lod_state.anisotropy_axis[1],
                coordinates[2] + probe_offset * lod_state.anisotropy_axis[2]};
    }

    HWY_INLINE Ints load_texel_offset(int lane, int axis) const {
        if (!has_offset()) return splat(0);
        return hn::ShiftRight<24>(hn::ShiftLeftSame(load_ints(get_operands().offset, lane), 24 - 8 * axis));
    }

    HWY_INLINE TexelPair compute_texel_pair(int lane, int axis, Floats coordinate, int size) const {
        if (has_kind(Kind::Fetch)) {
            const Ints index = hn::BitCast(di, coordinate) + load_texel_offset(lane, axis);
            return {{index, index}, splat(0.0F)};
        }

        const Ints offset = load_texel_offset(lane, axis);
        return locate_texels(coordinate, size, get_sampler().wrap[axis], lod_states_[lane].is_linear,
                             has_offset() ? &offset : nullptr,
                             !IsSimple && get_sampler().unnormalized && !has_cube_coordinates());
    }

    /// Returns the array layer that is nearest to `coordinate`.
    static HWY_INLINE Ints select_layer(Floats coordinate, int layer_count) {
        return floor_to_ints(
            clamp_floats(coordinate + splat(0.5F), splat(0.0F), splat_float(std::max(layer_count - 1, 0))));
    }

    /// Returns the slice of the first face of each lane's cube.
    HWY_INLINE Ints select_cube(const MipLevel& level, int lane) const {
        if (!has_shape(TextureShape::CubeArray)) return splat(0);
        return select_layer(load_floats(get_operands().cube_layer, lane), level.slice_count / 6) * splat(6);
    }

    /// The offset within a level of the slice and sample that a read accesses, and the slice's weight.
    struct Slice {
        Uints offset;
        Floats weight;
        Mask is_outside;
    };

    HWY_INLINE Slice compute_slice(const MipLevel& level, int lane, Floats coordinate,
                                   int slice_index) const {
        Slice slice{splat(0U), splat(1.0F), lanes_to_mask(0, 0)};
        if (has_shape(TextureShape::Volume) || (has_kind(Kind::Fetch) && !has_shape(TextureShape::Flat))) {
            const TexelPair z = compute_texel_pair(lane, 2, coordinate, level.slice_count);
            slice = {compute_slice_offset(level, z.index[slice_index]),
                     slice_index ? z.fraction : splat(1.0F) - z.fraction,
                     is_out_of_range(z.index[slice_index], level.slice_count)};
        } else if (has_shape(TextureShape::Array)) {
            slice.offset = compute_slice_offset(level, select_layer(coordinate, level.slice_count));
        }
        if (has_kind(Kind::Fetch)) {
            const ImageLayout& image = job_.binding.image;
            const Ints level_or_sample = load_ints(get_operands().lod, lane);
            slice.is_outside =
                hn::Or(slice.is_outside,
                       is_out_of_range(level_or_sample, image.samples > 1
                                                            ? image.samples
                                                            : static_cast<int>(job_.view.levels.size())));
            const Ints sample = clamp_index(level_or_sample, image.samples);
            slice.offset =
                slice.offset + hn::BitCast(du, sample * splat(int{get_format_info(image.format).bytes}));
        }
        return slice;
    }

    template <std::size_t TexelCount>
    HWY_INLINE void read_tap(const MipLevel& level, int lane, int probe, int slice_index, Mask lanes,
                             Floats weight) {
        Vector3 coordinates = compute_probe_coordinates(lane, probe);
        const Mask is_linear = lod_states_[lane].is_linear;
        Tap<TexelCount> tap;
        if (is_seamless_cube()) {
            compute_cube_tap(level, get_layout(), coordinates, select_cube(level, lane), is_linear, tap);
        } else {
            Slice slice = compute_slice(level, lane, coordinates[2], slice_index);
            if (has_cube_coordinates()) {
                const CubeFace face = CubeFace::from_direction(coordinates);
                slice.offset = compute_slice_offset(level, select_cube(level, lane) + face.get_index());
                coordinates = face.project_direction(coordinates);
            }
            const TexelPair x = compute_texel_pair(lane, 0, coordinates[0], level.width),
                            y = compute_texel_pair(lane, 1, coordinates[1], level.height);
            compute_tap(level, get_layout(), has_border(), x, y, slice.offset, tap);
            if (has_bank_conflicts()) {
                store_elements(x, level.width, get_layout().block_width, lane, tap_elements_.columns);
                store_elements(y, level.height, get_layout().block_height, lane, tap_elements_.rows);
            }
            if (has_border())
                for (Texel& texel : tap) texel.is_outside = hn::Or(texel.is_outside, slice.is_outside);
            if (slice_index) lanes = hn::And(lanes, is_linear);
            if (!IsSimple) weight = weight * slice.weight;
        }

        for (std::size_t i = 0; i < TexelCount; ++i) {
            if (!IsSimple) tap[i].offset = tap[i].offset + splat(unsigned{job_.view.aspect_offset});
            const Mask reading_lanes = i ? hn::And(lanes, is_linear) : lanes;
            reads_.add_offsets(has_border() ? hn::AndNot(tap[i].is_outside, reading_lanes) : reading_lanes,
                               tap[i].offset);
        }
        const std::uint8_t* texels = job_.memory + level.address;
        TapColors<TexelCount> values;
        const bool is_common_format = IsSimple && get_format() == Format::Rgba8;
        if (!is_common_format) load_texel_values(texels, lane, tap, values);
        if (has_kind(Kind::Gather)) {
            constexpr std::array<std::size_t, 4> gather_components{3, 2, 0, 1};
            for (std::size_t i = 0; i < TexelCount; ++i)
                sums_[lane][gather_components[i]] = values[i][get_source_channel(0) % 4];
            return;
        }
        Color color;
        color.fill(splat(-0.0F));
        if (is_common_format) {
            for (const Texel& texel : tap) {
                Words<FloatTag> words;
                gather_elements(texels, 4, texel.offset, words);
                add_texel<TexelCount>(texel, unpack_unscaled(df, Format::Rgba8, words), color);
            }
        } else {
            for (std::size_t i = 0; i < TexelCount; ++i) add_texel<TexelCount>(tap[i], values[i], color);
        }
        if (!IsSimple) lanes = hn::And(lanes, weight > splat(0.0F));
#pragma GCC unroll 4
        for (std::size_t c = 0; c < color.size(); ++c)
            sums_[lane][c] =
                select(lanes, has_integers() ? color[c] : sums_[lane][c] + weight * color[c], sums_[lane][c]);
    }

    HWY_INLINE void store_elements(const TexelPair& texels, int size, unsigned block_extent, int lane,
                                   std::array<Lanes, 2>& elements) const {
        for (std::size_t i = 0; i < 2; ++i) {
            const Uints index =
                hn::BitCast(du, has_border() ? clamp_index(texels.index[i], size) : texels.index[i]);
            hn::Store(block_extent > 1 ? divide_coordinate(index, block_extent) : index, du,
                      &elements[i].bits[lane]);
        }
    }

    /// Adds the weighted `value` of `texel` to `sum`, which is exact for 8-bit channels. A texel with zero
    /// weight is skipped, even an infinite one.
    template <std::size_t TexelCount>
    static HWY_INLINE void add_texel(const Texel& texel, const Color& value, Color& sum) {
#pragma GCC unroll 4
        for (std::size_t c = 0; c < sum.size(); ++c)
            sum[c] = TexelCount == 1
                         ? value[c]
                         : select(texel.weight > splat(0.0F), sum[c] + texel.weight * value[c], sum[c]);
    }

    template <std::size_t TexelCount>
    HWY_INLINE void load_texel_values(const std::uint8_t* texels, int lane, const Tap<TexelCount>& tap,
                                      TapColors<TexelCount>& values) const {
        read_texels(get_format(), texels, tap, values);
        for (std::size_t i = 0; i < TexelCount; ++i) {
            Color& value = values[i];
            if (has_border() && !hn::AllFalse(df, tap[i].is_outside))
                for (std::size_t c = 0; c < get_format_info(get_format()).channel_count; ++c)
                    value[c] = select(tap[i].is_outside, get_border_channel(c), value[c]);
            if (is_shadow())
                value[0] = compare_depth(get_sampler().compare,
                                         clamp_to_format_range(load_floats(get_operands().reference, lane)),
                                         value[0] / splat(get_full_scale(get_format(), 0)));
        }
    }

    HWY_INLINE Floats clamp_to_format_range(Floats value) const {
        if (get_format_info(get_format()).type == NumericType::Snorm) return clamp_to_range(df, value, -1, 1);
        return is_normalized(get_format()) ? clamp_to_unit(df, value) : value;
    }

    HWY_INLINE Floats get_border_channel(std::size_t channel) const {
        if (has_kind(Kind::Fetch)) return splat(0.0F);
        if (has_integers()) return splat(get_sampler().border[channel]);
        return clamp_to_format_range(splat(get_sampler().border[channel])) *
               splat(get_full_scale(get_format(), channel));
    }

    /// Returns the Channel that the swizzle selects for `component` of the result.
    std::size_t get_source_channel(int component) const {
        if (has_kind(Kind::Gather)) component = is_shadow() ? 0 : get_operands().op.gather_component % 4;
        return static_cast<std::size_t>(job_.binding.swizzle[component]);
    }

    HWY_INLINE void write_results() const {
        for (int component = 0; component < 4; ++component) {
            if (!get_operands().result[component]) continue;
            const std::size_t channel = get_source_channel(component);
            if (channel >= get_format_info(get_format()).channel_count) {
                const bool is_one = static_cast<Channel>(channel) == Channel::Alpha ||
                                    static_cast<Channel>(channel) == Channel::One;
                for (int lane = 0; lane < warp_size; lane += vector_lanes)
                    store_result(get_operands(), component, lane,
                                 splat(is_one ? get_default_alpha(get_format()) : 0.0F));
                continue;
            }
            const Floats scale =
                splat(is_shadow() && channel == 0 ? 1 : get_full_scale(get_format(), channel));
            for (int lane = 0; lane < warp_size; lane += vector_lanes) {
                const Floats sum = sums_[lane][has_kind(Kind::Gather) ? component : channel];
                store_result(get_operands(), component, lane,
                             has_integers() ? sum
                                            : sum / (scale * lod_states_[lane].fine_probe_count *
                                                     lod_states_[lane].coarse_probe_count));
            }
        }
    }

    const SampleJob& job_;
    PerWarp<LodState> lod_states_;
    PerWarp<Color> sums_;
    TexelReads reads_;
    TapElements tap_elements_;
};

HWY_NOINLINE void query_lod(const SampleJob& job) {
    // All lanes are computed before any store, because results may alias operands.
    PerWarp<LodState> lod_states;
    for (int lane = 0; lane < warp_size; lane += vector_lanes) compute_lod(job, lane, lod_states[lane]);
    for (int lane = 0; lane < warp_size; lane += vector_lanes) {
        store_result(job.operands, 0, lane, to_floats(lod_states[lane].level) * splat(1.0F / weight_one));
        store_result(job.operands, 1, lane, lod_states[lane].unclamped_lod);
    }
}

template <bool IsSimple>
HWY_NOINLINE void filter_warp(const SampleJob& job) {
    WarpFilter<IsSimple>(job).filter_all_levels();
}

}  // namespace

void run_job(const SampleJob& job) {
    const TextureOp& op = job.operands.op;
    const auto& wrap = job.sampler.wrap;
    if (op.kind == Kind::QueryLod)
        query_lod(job);
    else if (job.binding.shape == TextureShape::Flat && op.kind != Kind::Fetch && op.kind != Kind::Gather &&
             !op.is_shadow && !job.operands.offset && wrap[0] != Wrap::Border && wrap[1] != Wrap::Border &&
             !job.sampler.unnormalized && !job.view.layout.is_linear && !is_integer(job.view.format))
        filter_warp<true>(job);
    else
        filter_warp<false>(job);
}

}  // namespace trilife::sampling::HWY_NAMESPACE

HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {
namespace sampling {

HWY_EXPORT(run_job);

static void dispatch_job(const SampleJob& job) {
    HWY_DYNAMIC_DISPATCH(run_job)(job);
}

}  // namespace sampling

void run_sample_job(const SampleJob& job) {
    sampling::dispatch_job(job);
}

}  // namespace trilife
#endif
