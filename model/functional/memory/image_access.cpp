#include "model/functional/memory/image_access.h"

#include <cstring>

#include "model/hw/surface/element_runs.h"

namespace trilife {
namespace {

constexpr unsigned max_texel_bytes = 16;
const Lanes zero_lanes{};

/// The elements of a warp, packed in lane order as the format codecs require.
using PackedElements = std::array<std::uint8_t, warp_size * max_texel_bytes>;
using UnpackedTexels = std::array<float, 4 * warp_size>;

// Returns the size of a texel, or 0 if storage accesses do not support `format`.
unsigned get_texel_bytes(Format format) {
    const unsigned bytes = get_format_info(format).bytes;
    return is_block_compressed(format) || bytes > max_texel_bytes ? 0 : bytes;
}

const Lanes& get_operand(const Lanes* operand) {
    return operand ? *operand : zero_lanes;
}

// Calls `visit(lane, row, offset, bytes)` for each word of `GlobalAccess::data` that holds a part of a texel.
// `offset` is its position in `PackedElements`.
template <class Visitor>
void for_each_word(unsigned texel_bytes, Visitor visit) {
    for (unsigned row = 0; row < texel_bytes / 4; ++row)
        for (int lane = 0; lane < warp_size; ++lane) visit(lane, row, lane * texel_bytes + 4 * row, 4);
    for (int lane = 0; texel_bytes % 4 && lane < warp_size; ++lane)
        visit(lane, texel_bytes / 4, lane * texel_bytes + texel_bytes / 4 * 4, texel_bytes % 4);
}

}  // namespace

void locate_texels(const TextureBinding& view, const ImageCoordinates& coordinates, LaneMask lanes,
                   GlobalAccess& access) {
    const ImageLayout& image = view.image;
    const unsigned texel_bytes = get_texel_bytes(image.format);
    access.lane_bytes = static_cast<std::uint8_t>(texel_bytes ? texel_bytes : 4);
    access.lanes = 0;
    access.is_image = view.shape != TextureShape::Buffer;
    if (texel_bytes == 0) return;
    const auto& x = get_operand(coordinates[0]).bits;
    if (view.shape == TextureShape::Buffer) {
        for (int lane = 0; lane < warp_size; ++lane) {
            access.addresses[lane] = image.address + Address{x[lane]} * texel_bytes;
            access.lanes |= LaneMask{x[lane] < view.buffer_texel_count} << lane;
        }
        access.lanes &= lanes;
        return;
    }
    const int remaining_slices = image.get_level_slice_count(view.first_level) - view.first_slice;
    if (view.first_level >= image.levels || remaining_slices <= 0) return;
    const unsigned slice_count =
        view.slice_count ? std::min<int>(view.slice_count, remaining_slices) : remaining_slices;
    const Surface surface = image.get_surface(view.first_level, view.first_slice);
    const std::uint64_t slice_bytes = surface.get_size_bytes();
    const auto& y = get_operand(coordinates[1]).bits;
    const auto& slice = get_operand(coordinates[2]).bits;
    const auto& sample = get_operand(coordinates[3]).bits;
    // The comparisons are unsigned, so they also reject negative coordinates.
    for (int lane = 0; lane < warp_size; ++lane) {
        access.addresses[lane] = surface.get_pixel_address(x[lane], y[lane]) + slice[lane] * slice_bytes +
                                 sample[lane] * texel_bytes;
        access.lanes |= LaneMask{x[lane] < surface.width && y[lane] < surface.height &&
                                 slice[lane] < slice_count && sample[lane] < surface.samples}
                        << lane;
    }
    access.lanes &= lanes;
}

void encode_texels(const TextureBinding& view, const std::array<const Lanes*, 4>& channels,
                   GlobalAccess& access) {
    const unsigned texel_bytes = get_texel_bytes(view.image.format);
    if (texel_bytes == 0) return;
    UnpackedTexels texels;
    for (int i = 0; i < 4; ++i)
        for (int lane = 0; lane < warp_size; ++lane)
            texels[4 * lane + i] = get_operand(channels[i]).get_float(lane);
    PackedElements elements;
    pack_run(view.image.format, texels.data(), warp_size, elements.data());
    for_each_word(texel_bytes, [&](int lane, unsigned row, unsigned offset, unsigned bytes) {
        std::memcpy(&access.data[row].bits[lane], &elements[offset], bytes);
    });
}

void decode_texels(const TextureBinding& view, const GlobalAccess& access, LaneMask lanes,
                   const std::array<Lanes*, 4>& channels) {
    UnpackedTexels texels{};
    if (const unsigned texel_bytes = get_texel_bytes(view.image.format)) {
        PackedElements elements;
        for_each_word(texel_bytes, [&](int lane, unsigned row, unsigned offset, unsigned bytes) {
            const std::uint32_t word = access.lanes >> lane & 1 ? access.data[row].bits[lane] : 0;
            std::memcpy(&elements[offset], &word, bytes);
        });
        unpack_run(view.image.format, elements.data(), warp_size, texels.data());
    }
    for (int i = 0; i < 4; ++i)
        for (int lane = 0; channels[i] && lane < warp_size; ++lane)
            if (lanes >> lane & 1) channels[i]->set_float(lane, texels[4 * lane + i]);
}

}  // namespace trilife
