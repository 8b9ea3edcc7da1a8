#pragma once

#include <optional>
#include <span>

#include "model/hw/state/graphics_state.h"
#include "tests/support/format_oracle.h"

namespace trilife::oracle {

/// Returns the result of `lane` according to section 8.14 of the OpenGL 4.6 specification, in double
/// precision. Returns nullopt if the result depends on a rounding that the specification leaves undefined.
std::optional<Rgba> sample_texture(const TextureBinding& binding, const TextureOperands& operands, int lane,
                                   std::span<const std::uint8_t> memory);

}  // namespace trilife::oracle
