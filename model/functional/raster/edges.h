#pragma once

#include "model/functional/packets/pixels.h"

namespace trilife {

/// Returns twice the triangle's area in square subpixels. It is positive if the winding is counter-clockwise.
inline std::int64_t compute_signed_area(const ScreenTriangle& triangle) {
    const auto& [a, b, c] = triangle.vertices;
    return std::int64_t{b.x - a.x} * (c.y - a.y) - std::int64_t{c.x - a.x} * (b.y - a.y);
}

/// A triangle's three edge functions, in exact fixed point. Fill rule: a sample exactly on an edge is covered
/// if that edge is a left or bottom edge.
class Edges {
public:
    /// One edge function relative to a tile. The sample at (x, y), in sixteenths of a pixel, is inside if a *
    /// x + b * y > threshold.
    struct TileEdge {
        std::int32_t a, b, threshold;
    };

    /// Computes the edge functions of `triangle`, whose area must not be zero.
    void set_triangle(const ScreenTriangle& triangle) {
        const int winding_sign = compute_signed_area(triangle) > 0 ? 1 : -1;
        for (int i = 0; i < 3; ++i) {
            const ScreenVertex &from = triangle.vertices[i], &to = triangle.vertices[(i + 1) % 3];
            const std::int64_t a = winding_sign * (from.y - to.y), b = winding_sign * (to.x - from.x);
            const bool is_inclusive = a > 0 || (a == 0 && b > 0);
            edges_[i] = {a, b, -a * from.x - b * from.y - !is_inclusive};
        }
    }

    /// Returns true if the square of `size` pixels at (`x`, `y`) is entirely outside one of the edges.
    bool is_square_outside(int x, int y, int size) const {
        bool is_outside = false;
        for (const Edge& edge : edges_)
            is_outside |=
                edge.evaluate_at_pixel(x + (edge.a > 0 ? size : 0), y + (edge.b > 0 ? size : 0)) < 0;
        return is_outside;
    }

    /// Returns the covered samples of the 8x8 tile at (`x`, `y`).
    TileCoverage compute_coverage(int x, int y, int sample_count) const;

private:
    struct Edge {
        std::int64_t a, b, c;

        /// Evaluates the edge function at the corner of pixel (`x`, `y`). The result is non-negative inside.
        std::int64_t evaluate_at_pixel(int x, int y) const {
            return (a * x + b * y) * (1 << subpixel_bits) + c;
        }
    };

    std::array<Edge, 3> edges_{};
};

}  // namespace trilife
