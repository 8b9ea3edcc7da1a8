#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/errors.h"

namespace trilife {

/// Appends `polygon.size() - 2` triangles with the polygon's winding to `triangles`. `polygon` indexes
/// `positions`, which has three floats per vertex. A convex polygon becomes a fan about its first vertex.
/// Throws InputError with `origin` for a concave polygon with too many vertices.
void triangulate_polygon(std::span<const std::uint32_t> polygon, std::span<const float> positions,
                         std::vector<std::uint32_t>& triangles, const Origin& origin);

}  // namespace trilife
