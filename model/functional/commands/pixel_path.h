#pragma once

#include "model/functional/packets/draw.h"

namespace trilife {

/// Derives `depth_timing`, `color_target_mask` and `needs_pixel_shading` from the draw's state and pixel
/// shader. It also disables the depth test, stencil test and alpha to coverage where the targets do not
/// support them.
void choose_pixel_path(Draw& draw);

}  // namespace trilife
