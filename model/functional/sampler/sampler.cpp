#include "model/functional/sampler/sampler.h"

#include <fmt/format.h>

#include <cstring>

#include "base/errors.h"
#include "model/functional/sampler/lane_results.h"
#include "model/functional/sampler/texel_buffer.h"

namespace trilife {
namespace {

void validate_image(const TextureBinding& binding) {
    const ImageLayout& image = binding.image;
    if (!get_capabilities(image.format).is_sampled)
        throw SimulationError(fmt::format("the texture at {:#x} has the unsupported format {}", image.address,
                                          get_format_info(image.format).name));
    if (!image.width || !image.height || !image.slices || binding.first_level >= image.levels ||
        std::max(image.width, image.height) > max_surface_size ||
        image.levels > std::bit_width(0U + max_surface_size) || !std::has_single_bit(image.samples) ||
        image.address % max_request_bytes ||
        image.get_surface(0).get_size_bytes() * image.slices > max_level_bytes)
        throw SimulationError(
            fmt::format("the texture at {:#x} ({}x{}x{} texels, {} levels) has an unsupported size, "
                        "alignment or sample count",
                        image.address, image.width, image.height, image.slices, image.levels));
}

/// Returns the size of a range that starts at `first` and has `count` of `total` items, or the rest if
/// `count` is 0.
int get_range_size(int first, int count, int total) {
    return count ? std::min(count, total - first) : total - first;
}

void compute_view(const TextureBinding& binding, SampledView& view) {
    const ImageLayout& image = binding.image;
    const FormatInfo& info = get_format_info(image.format);
    const bool reads_stencil = binding.reads_stencil && has_stencil(image.format);
    view.format = reads_stencil ? Format::S8 : image.format;
    view.aspect_offset = reads_stencil ? info.stencil.low_bit / 8 : 0;
    view.layout = {info.block_width, info.block_height, image.is_linear};
    view.levels.clear();
    for (int i = 0; i < get_range_size(binding.first_level, binding.level_count, image.levels); ++i) {
        const int level = binding.first_level + i, slice_count = image.get_level_slice_count(level);
        const bool is_volume = binding.shape == TextureShape::Volume;
        const int first_slice = is_volume ? 0 : std::min<int>(binding.first_slice, slice_count - 1);
        const Surface surface = image.get_surface(level, first_slice);
        view.levels.push_back(
            {surface.address, image.get_level_width(level), image.get_level_height(level),
             is_volume ? slice_count : get_range_size(first_slice, binding.slice_count, slice_count),
             static_cast<std::uint32_t>(surface.get_pixel_address(0, image.is_linear ? 1 : block_size) -
                                        surface.address),
             static_cast<std::uint32_t>(surface.get_size_bytes()),
             std::countr_zero(surface.get_pixel_bytes())});
    }
}

/// Returns the result of QuerySize. The dimensions are 0 if `level_index` is out of range.
TexelWords query_level_size(const TextureBinding& binding, const SampledView& view,
                            std::uint32_t level_index) {
    const bool is_multisampled = binding.image.samples > 1;
    const auto count =
        static_cast<std::uint32_t>(is_multisampled ? binding.image.samples : view.levels.size());
    if (!is_multisampled && level_index >= count) return {0, 0, 0, count};
    const MipLevel& level = view.levels[is_multisampled ? 0 : level_index];
    return {
        static_cast<std::uint32_t>(level.width), static_cast<std::uint32_t>(level.height),
        static_cast<std::uint32_t>(level.slice_count / (binding.shape == TextureShape::CubeArray ? 6 : 1)),
        count};
}

TexelWords get_unbound_result(const TextureBinding& binding, const TextureOp& op) {
    if (op.kind == TextureOp::Kind::QuerySize) return {};
    TexelWords result =
        apply_swizzle(binding.swizzle, Format::None, {0, 0, 0, std::bit_cast<std::uint32_t>(1.0F)});
    if (op.kind == TextureOp::Kind::Gather) result.fill(std::uint32_t{result[op.gather_component % 4]});
    return result;
}

/// Replaces the settings that do not apply to an integer `format`, or to unnormalized coordinates.
SamplerState restrict_sampler(SamplerState sampler, Format format) {
    sampler.anisotropy = 1;
    if (is_integer(format)) {
        sampler.minify = sampler.magnify = Filter::Nearest;
        sampler.mip = std::min(sampler.mip, MipFilter::Nearest);
    }
    if (sampler.unnormalized) {
        sampler.minify = sampler.magnify;
        sampler.mip = MipFilter::None;
        for (Wrap& wrap : sampler.wrap)
            if (wrap != Wrap::Border) wrap = Wrap::Clamp;
    }
    return sampler;
}

}  // namespace

const SampledView& TextureSampler::get_view(const TextureBinding& binding, std::size_t slot,
                                            std::size_t memory_bytes) {
    if (slot >= cached_views_.size()) cached_views_.resize(slot + 1);
    CachedView& cached = cached_views_[slot];
    const ViewKey key{binding.image,       binding.first_level, binding.level_count,  binding.first_slice,
                      binding.slice_count, binding.shape,       binding.reads_stencil};
    static_assert(std::has_unique_object_representations_v<ViewKey>);
    if (std::memcmp(&cached.key, &key, sizeof key) != 0) {
        validate_image(binding);
        compute_view(binding, cached.view);
        cached.key = key;
        cached.end_address = binding.image.address + binding.image.get_size_bytes();
    }
    if (cached.end_address > memory_bytes || cached.end_address < binding.image.address)
        throw SimulationError(
            fmt::format("the texture at {:#x} extends past the end of memory", binding.image.address));
    return cached.view;
}

void TextureSampler::execute_instruction(const TextureBinding& binding, const TextureOperands& operands,
                                         std::span<const std::uint8_t> memory, Footprint& footprint) {
    footprint.reads.clear();
    footprint.sector_count = footprint.tap_count = footprint.conflict_count = 0;
    footprint.thread_count = count_quad_threads(operands.lanes);
    footprint.format = binding.image.format;

    const bool is_size_query = operands.op.kind == TextureOp::Kind::QuerySize;
    if (binding.image.format == Format::None)
        return write_each_lane(operands, [&](int) { return get_unbound_result(binding, operands.op); });
    if (binding.shape == TextureShape::Buffer) {
        if (!is_size_query)
            return fetch_from_texel_buffer(binding, operands, memory, granularity_, footprint);
        return write_each_lane(operands, [&](int) {
            return TexelWords{binding.buffer_texel_count, 1, 1, 1};
        });
    }

    const SampledView& view = get_view(binding, operands.op.slot, memory.size());
    footprint.format = view.format;
    if (is_size_query)
        return write_each_lane(operands, [&](int lane) {
            return query_level_size(binding, view, operands.lod ? operands.lod->bits[lane] : 0);
        });
    const auto run_with_sampler = [&](const SamplerState& sampler) {
        run_sample_job({binding, view, sampler, operands, memory.data(), granularity_, footprint});
    };
    if (is_integer(view.format) || binding.sampler.unnormalized)
        return run_with_sampler(restrict_sampler(binding.sampler, view.format));
    run_with_sampler(binding.sampler);
}

}  // namespace trilife
