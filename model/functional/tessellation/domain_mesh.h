#pragma once

#include <boost/container/static_vector.hpp>
#include <vector>

#include "model/functional/tessellation/levels.h"

namespace trilife {

/// The points and primitives into which a patch's domain is subdivided. They follow Direct3D 11, which is one
/// of the subdivisions that Vulkan and OpenGL allow.
///
/// A triangle or a quad consists of concentric rings of points. Each side of a ring is joined to the same
/// side of the next ring by a strip of triangles. Sides run counter-clockwise, starting with the side at u =
/// 0.
///
/// A mesh with more points than a warp has lanes is ordered in blocks, as on an H100: the outer ring, and
/// then rectangles of 4x8 interior points.
class DomainMesh {
public:
    struct Point {
        DomainFixed u, v;
    };
    /// Indices of points. A line or a point repeats its last one.
    using Indices = std::array<std::uint16_t, 3>;

    /// Replaces the mesh. Winding refers to a domain whose origin is at the lower left.
    void generate(const TessellationMode& mode, const TessellationLevels& levels);

    const std::vector<Point>& get_points() const { return points_; }
    const std::vector<Indices>& get_primitives() const { return primitives_; }
    /// Returns the index after the last primitive of each block.
    const std::vector<int>& get_block_ends() const { return block_ends_; }

private:
    /// The points of one side of a ring, including both corners.
    using Side = boost::container::static_vector<std::uint16_t, max_tessellation_level + 1>;
    using Ring = std::array<Side, 4>;

    void generate_triangle(TessellationSpacing spacing, const TessellationLevels& levels);
    void generate_quad(TessellationSpacing spacing, const TessellationLevels& levels);
    void generate_isolines(TessellationSpacing spacing, const TessellationLevels& levels);
    template <class PointFunction>
    void add_ring(Ring& ring, int side_count, const std::array<int, 4>& segment_counts,
                  PointFunction get_point);
    template <class BlockFunction>
    void join_rings(const Ring& outer, const Ring& inner, int side_count, int depth, BlockFunction get_block);
    void sort_by_block();
    void join_edge(const Side& outer, const Side& inner);
    template <class BlockFunction>
    void join_interior_side(const Side& outer, const Side& inner, BlockFunction get_block);
    void add_cell(const std::uint16_t* outer, const std::uint16_t* inner, bool has_outer_diagonal);
    void add_triangle(std::uint16_t a, std::uint16_t b, std::uint16_t c);

    bool is_clockwise_ = false;
    std::vector<Point> points_;
    std::vector<Indices> primitives_, unsorted_primitives_;
    int block_ = 0;                      // The block of the triangles that are being added.
    std::vector<std::uint16_t> blocks_;  // One entry per triangle.
    std::vector<int> block_ends_;
};

}  // namespace trilife
