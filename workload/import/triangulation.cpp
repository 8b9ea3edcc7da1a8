#include "workload/import/triangulation.h"

#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

namespace trilife {

void triangulate_polygon(std::span<const std::uint32_t> polygon, std::span<const float> positions,
                         std::vector<std::uint32_t>& triangles, const Origin& origin) {
    constexpr std::size_t max_concave_vertex_count = 1 << 14;  // Ear clipping takes quadratic time.
    const auto get_point = [&](std::uint32_t index) {
        return glm::dvec3(glm::make_vec3(&positions[std::size_t{3} * index]));
    };
    const auto compute_area_vector = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        return glm::cross(get_point(b) - get_point(a), get_point(c) - get_point(a));
    };
    glm::dvec3 normal(0);
    for (std::size_t i = 2; i < polygon.size(); ++i)
        normal += compute_area_vector(polygon[0], polygon[i - 1], polygon[i]);
    const auto is_clockwise = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        return glm::dot(compute_area_vector(a, b, c), normal) < 0;
    };

    // A fan covers the polygon exactly if none of its triangles is reversed.
    bool needs_clipping = false;
    for (std::size_t i = 2; i < polygon.size(); ++i)
        needs_clipping = needs_clipping || is_clockwise(polygon[0], polygon[i - 1], polygon[i]);
    std::vector<std::uint32_t> remaining;
    if (needs_clipping) {
        if (polygon.size() > max_concave_vertex_count)
            throw InputError(origin, fmt::format("a concave polygon has {} vertices; the limit is {}",
                                                 polygon.size(), max_concave_vertex_count));
        remaining.assign(polygon.begin(), polygon.end());
        // A self-intersecting polygon may have no ear. The loop then ends, and the remainder becomes a fan.
        for (std::size_t tip = 0, failure_count = 0;
             remaining.size() > 3 && failure_count < remaining.size();) {
            const std::size_t size = remaining.size();
            tip %= size;
            const std::uint32_t a = remaining[(tip + size - 1) % size], b = remaining[tip],
                                c = remaining[(tip + 1) % size];
            const auto is_inside = [&](std::uint32_t vertex) {
                const glm::dvec3 point = get_point(vertex);
                return !is_clockwise(c, a, vertex) && !is_clockwise(a, b, vertex) &&
                       !is_clockwise(b, c, vertex) && point != get_point(a) && point != get_point(b) &&
                       point != get_point(c);
            };
            if (is_clockwise(a, b, c) || std::ranges::any_of(remaining, is_inside)) {
                ++failure_count;
            } else {
                triangles.insert(triangles.end(), {a, b, c});
                remaining.erase(remaining.begin() + static_cast<std::ptrdiff_t>(tip));
                failure_count = 0;
            }
            ++tip;
        }
        polygon = remaining;
    }
    for (std::size_t i = 2; i < polygon.size(); ++i)
        triangles.insert(triangles.end(), {polygon[0], polygon[i - 1], polygon[i]});
}

}  // namespace trilife
