#pragma once

#include "model/functional/packets/global_access.h"

// Accesses to storage images and texel buffers. A load calls `locate_texels`, executes the access and calls
// `decode_texels`. A store calls `locate_texels` and `encode_texels`. An atomic needs only `locate_texels`.
namespace trilife {

/// The operands a to d of an image instruction: x, y, the slice and the sample. A null operand is zero.
using ImageCoordinates = std::array<const Lanes*, 4>;

/// Sets `access.addresses`, `lane_bytes` and `is_image`, and sets `access.lanes` to those of `lanes` whose
/// texel is inside the view. No lane is inside a view that is unbound or block-compressed.
void locate_texels(const TextureBinding& view, const ImageCoordinates& coordinates, LaneMask lanes,
                   GlobalAccess& access);

/// Converts `channels` to the format of `view`, into `access.data`. A null channel is zero.
void encode_texels(const TextureBinding& view, const std::array<const Lanes*, 4>& channels,
                   GlobalAccess& access);

/// Converts the loaded `access.data` into `lanes` of the non-null `channels`. A lane outside `access.lanes`
/// receives zero, with an alpha of one if the format has no alpha channel.
void decode_texels(const TextureBinding& view, const GlobalAccess& access, LaneMask lanes,
                   const std::array<Lanes*, 4>& channels);

}  // namespace trilife
