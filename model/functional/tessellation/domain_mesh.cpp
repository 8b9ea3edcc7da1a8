#include "model/functional/tessellation/domain_mesh.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "model/hw/lanes.h"

namespace trilife {
namespace {

constexpr int max_half_segments = max_tessellation_level / 2;

/// Half an edge has 32 slots for segments, from the corner to the middle. Returns the number of other slots
/// that receive a segment before `slot` does as the level rises. It matches the order in which
/// EdgeSubdivision splits segments, so that a triangle appears where a segment has zero length.
constexpr int get_slot_rank(unsigned slot) {
    return slot == 0 ? 0 : static_cast<int>((max_half_segments + slot) >> (std::countr_zero(slot) + 1));
}

constexpr int block_rows = 7, blocks_per_row = max_tessellation_level / 3;

/// Returns the block of a cell in a grid of `row_count` rows. A block has as many columns as fit in a warp,
/// so those of a partial last row are wider. Block 0 is the outer ring.
constexpr int get_cell_block(int column, int row, int row_count) {
    const int block_row = row / block_rows;
    const int height = std::min(block_rows, row_count - block_row * block_rows);
    return 1 + column / (warp_size / (height + 1) - 1) + block_row * blocks_per_row;
}

/// Returns the block of a triangle's interior cell that is `distance` cells away from `side`, and `position`
/// cells along it. The interior has `size` cells per side. Each corner has a square grid of cells, and the
/// two grids at side 0 form one rectangle.
constexpr int get_triangle_cell_block(int side, int distance, int position, int size) {
    constexpr int third_grid_offset = max_tessellation_level / block_rows * blocks_per_row;
    const int remainder = size - 1 - position;
    if (side == 0) return get_cell_block(distance, position, size);
    if (side == 1)
        return 2 * position < size ? get_cell_block(position, size - 1 - distance, size)
                                   : third_grid_offset + get_cell_block(remainder, distance, size / 2);
    return 2 * remainder < size ? get_cell_block(remainder, distance, size)
                                : third_grid_offset + get_cell_block(distance, position, size / 2);
}

}  // namespace

void DomainMesh::generate(const TessellationMode& mode, const TessellationLevels& levels) {
    is_clockwise_ = mode.is_clockwise;
    points_.clear();
    primitives_.clear();
    blocks_.clear();
    block_ = 0;
    switch (mode.domain) {
        case TessellationDomain::Triangles: generate_triangle(mode.spacing, levels); break;
        case TessellationDomain::Quads: generate_quad(mode.spacing, levels); break;
        case TessellationDomain::Isolines: generate_isolines(mode.spacing, levels); break;
    }
    if (mode.is_point_mode) {
        primitives_.clear();
        for (std::size_t i = 0; i < points_.size(); ++i) {
            const auto index = static_cast<std::uint16_t>(i);
            primitives_.push_back({index, index, index});
        }
    }
    if (mode.is_point_mode || blocks_.empty() || points_.size() <= warp_size)
        block_ends_.assign(1, static_cast<int>(primitives_.size()));
    else
        sort_by_block();
}

// This is a counting sort. Each entry of `block_ends_` advances from its block's start to its end.
void DomainMesh::sort_by_block() {
    block_ends_.assign(std::ranges::max(blocks_) + 1, 0);
    for (const int block : blocks_) ++block_ends_[block];
    std::exclusive_scan(block_ends_.begin(), block_ends_.end(), block_ends_.begin(), 0);
    unsorted_primitives_ = primitives_;
    for (std::size_t i = 0; i < blocks_.size(); ++i)
        primitives_[block_ends_[blocks_[i]]++] = unsorted_primitives_[i];
    block_ends_.erase(std::unique(block_ends_.begin(), block_ends_.end()), block_ends_.end());
}

inline void DomainMesh::add_triangle(std::uint16_t a, std::uint16_t b, std::uint16_t c) {
    primitives_.push_back(is_clockwise_ ? Indices{a, c, b} : Indices{a, b, c});
    blocks_.push_back(static_cast<std::uint16_t>(block_));
}

// Adds the points `get_point(side, index)`, for each index below that side's segment count.
template <class PointFunction>
void DomainMesh::add_ring(Ring& ring, int side_count, const std::array<int, 4>& segment_counts,
                          PointFunction get_point) {
    const auto first_index = static_cast<std::uint16_t>(points_.size());
    for (int side = 0; side < side_count; ++side) {
        ring[side].clear();
        for (int index = 0; index < segment_counts[side]; ++index) {
            ring[side].push_back(static_cast<std::uint16_t>(points_.size()));
            points_.push_back(get_point(side, index));
        }
        ring[side].push_back(side == side_count - 1 ? first_index
                                                    : static_cast<std::uint16_t>(points_.size()));
    }
}

void DomainMesh::generate_triangle(TessellationSpacing spacing, const TessellationLevels& levels) {
    // Returns the point at `position` along `side`, on a ring that is `inset` away from the edges.
    const auto make_point = [](int side, DomainFixed position, DomainFixed inset) {
        const DomainFixed shift = (inset + 1) / 2;
        const DomainFixed rising = position - shift, falling = domain_one - position - shift;
        return side == 0   ? Point{inset, falling}
               : side == 1 ? Point{rising, inset}
                           : Point{falling, domain_one - falling - inset};
    };
    const std::array edges{EdgeSubdivision(spacing, levels.outer[0]),
                           EdgeSubdivision(spacing, levels.outer[1]),
                           EdgeSubdivision(spacing, levels.outer[2])};
    std::array<Ring, 2> rings;
    add_ring(rings[0], 3,
             {edges[0].get_segment_count(), edges[1].get_segment_count(), edges[2].get_segment_count()},
             [&](int side, int index) { return make_point(side, edges[side].get_position(index), 0); });

    const EdgeSubdivision interior(spacing, levels.inner[0]);
    const int ring_count = interior.get_segment_count() / 2, size = interior.get_segment_count() - 2;
    const auto get_block = [&](int side, int distance, int position) {
        return get_triangle_cell_block(side, distance, position, size);
    };
    for (int depth = 1; depth <= ring_count; ++depth) {
        constexpr DomainFixed two_thirds = 2 * domain_one / 3;
        const DomainFixed inset =
            (interior.get_position(depth) * two_thirds + domain_one / 2) >> domain_fraction_bits;
        const int segment_count = interior.get_segment_count() - 2 * depth;
        add_ring(rings[depth % 2], 3, {segment_count, segment_count, segment_count},
                 [&](int side, int index) {
                     return make_point(side, interior.get_position(depth + index), inset);
                 });
        if (segment_count == 0) points_.push_back({domain_one / 3, domain_one / 3});
        join_rings(rings[1 - depth % 2], rings[depth % 2], 3, depth, get_block);
    }
    const Ring& center = rings[ring_count % 2];
    if (interior.get_segment_count() % 2 == 0) return;
    block_ = size > 0 ? get_cell_block(size / 2, size / 2, size) : 0;
    add_triangle(center[0][0], center[1][0], center[2][0]);
}

void DomainMesh::generate_quad(TessellationSpacing spacing, const TessellationLevels& levels) {
    const std::array edges{
        EdgeSubdivision(spacing, levels.outer[0]), EdgeSubdivision(spacing, levels.outer[1]),
        EdgeSubdivision(spacing, levels.outer[2]), EdgeSubdivision(spacing, levels.outer[3])};
    std::array<Ring, 2> rings;
    add_ring(rings[0], 4,
             {edges[0].get_segment_count(), edges[1].get_segment_count(), edges[2].get_segment_count(),
              edges[3].get_segment_count()},
             [&](int side, int index) {
                 const DomainFixed rising = edges[side].get_position(index), falling = domain_one - rising;
                 return std::array<Point, 4>{
                     {{0, falling}, {rising, 0}, {domain_one, rising}, {falling, domain_one}}}[side];
             });
    if (levels.inner[0] == domain_one) {
        add_triangle(1, 2, 0);
        add_triangle(2, 3, 0);
        return;
    }

    // The interior points form a grid.
    const EdgeSubdivision columns(spacing, levels.inner[0]), rows(spacing, levels.inner[1]);
    const int width = columns.get_segment_count(), height = rows.get_segment_count();
    const auto first_index = static_cast<int>(points_.size());
    for (int y = 1; y < height; ++y)
        for (int x = 1; x < width; ++x) points_.push_back({columns.get_position(x), rows.get_position(y)});
    const auto trace_side = [&](Side& side, int x, int y, int dx, int dy, int segment_count) {
        side.clear();
        for (int i = 0; i <= segment_count; ++i)
            side.push_back(
                static_cast<std::uint16_t>(first_index + (y + i * dy - 1) * (width - 1) + x + i * dx - 1));
    };
    const auto get_block = [&](int side, int distance, int position) {
        const int last_column = width - 3, last_row = height - 3;
        return side == 0   ? get_cell_block(distance, last_row - position, height - 2)
               : side == 1 ? get_cell_block(position, distance, height - 2)
               : side == 2 ? get_cell_block(last_column - distance, position, height - 2)
                           : get_cell_block(last_column - position, last_row - distance, height - 2);
    };
    const int ring_count = std::min(width, height) / 2;
    for (int depth = 1; depth <= ring_count; ++depth) {
        Ring& ring = rings[depth % 2];
        trace_side(ring[0], depth, height - depth, 0, -1, height - 2 * depth);
        trace_side(ring[1], depth, depth, 1, 0, width - 2 * depth);
        trace_side(ring[2], width - depth, depth, 0, 1, height - 2 * depth);
        trace_side(ring[3], width - depth, height - depth, -1, 0, width - 2 * depth);
        join_rings(rings[1 - depth % 2], ring, 4, depth, get_block);
    }
    if (std::min(width, height) % 2 == 0) return;

    // The innermost ring encloses one row or column of cells. The middle cell of a column has the other
    // diagonal.
    Ring& center = rings[ring_count % 2];
    const bool is_row = width > height;
    const Side& outer = center[is_row ? 1 : 0];
    Side& inner = center[is_row ? 3 : 2];
    std::ranges::reverse(inner);
    const std::size_t cell_count = outer.size() - 1;
    for (std::size_t i = 0; i < cell_count; ++i) {
        block_ = get_block(is_row ? 1 : 0, ring_count - 1, ring_count - 1 + static_cast<int>(i));
        add_cell(&outer[i], &inner[i], !is_row && 2 * i + 1 == cell_count);
    }
}

void DomainMesh::generate_isolines(TessellationSpacing spacing, const TessellationLevels& levels) {
    const EdgeSubdivision lines(TessellationSpacing::Equal, levels.outer[0]),
        segments(spacing, levels.outer[1]);
    for (int line = 0; line < lines.get_segment_count(); ++line) {
        for (int i = 0; i <= segments.get_segment_count(); ++i) {
            const auto index = static_cast<std::uint16_t>(points_.size());
            points_.push_back({segments.get_position(i), lines.get_position(line)});
            if (i > 0) primitives_.push_back({static_cast<std::uint16_t>(index - 1), index, index});
        }
    }
}

// `inner` is the ring at `depth`. `get_block(side, distance, position)` returns the block of an interior
// cell.
template <class BlockFunction>
void DomainMesh::join_rings(const Ring& outer, const Ring& inner, int side_count, int depth,
                            BlockFunction get_block) {
    for (int side = 0; side < side_count; ++side) {
        if (depth == 1)
            join_edge(outer[side], inner[side]);
        else
            join_interior_side(outer[side], inner[side], [&](std::size_t segment) {
                return get_block(side, depth - 2, depth - 2 + static_cast<int>(segment));
            });
    }
}

// Joins an edge of the patch to the first interior ring. Their levels are independent, so their segments are
// merged in the order of their slots. The interior ring lacks the segments of slot 0.
void DomainMesh::join_edge(const Side& outer, const Side& inner) {
    const auto outer_count = static_cast<int>(outer.size()) - 1,
               inner_count = static_cast<int>(inner.size()) + 1;
    const std::uint16_t *outer_point = outer.data(), *inner_point = inner.data();
    const auto advance_outer = [&] {
        add_triangle(outer_point[0], outer_point[1], inner_point[0]);
        ++outer_point;
    };
    const auto advance_inner = [&] {
        add_triangle(inner_point[0], outer_point[0], inner_point[1]);
        ++inner_point;
    };
    // Only every `slot_step`-th slot is occupied at these levels.
    const int slot_step =
        max_half_segments /
        static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(outer_count, inner_count) / 2)));
    for (int slot = 0; slot < max_half_segments; slot += slot_step) {
        if (slot > 0 && get_slot_rank(slot) < inner_count / 2) advance_inner();
        if (get_slot_rank(slot) < outer_count / 2) advance_outer();
    }
    if (inner_count % 2) advance_inner();
    if (outer_count % 2) {
        add_triangle(inner_point[0], outer_point[0], outer_point[1]);
        ++outer_point;
    }
    for (int slot = max_half_segments - slot_step; slot >= 0; slot -= slot_step) {
        if (get_slot_rank(slot) < outer_count / 2) advance_outer();
        if (slot > 0 && get_slot_rank(slot) < inner_count / 2) advance_inner();
    }
}

// `outer` has two more segments than `inner`. The diagonals are mirrored about the middle of the side.
template <class BlockFunction>
void DomainMesh::join_interior_side(const Side& outer, const Side& inner, BlockFunction get_block) {
    const std::size_t cell_count = inner.size() - 1;
    block_ = get_block(0);
    add_triangle(outer[0], outer[1], inner[0]);
    for (std::size_t i = 0; i < cell_count; ++i) {
        block_ = get_block(i + 1);
        add_cell(&outer[i + 1], &inner[i], i < inner.size() / 2);
    }
    block_ = get_block(cell_count + 1);
    add_triangle(outer[cell_count + 1], outer[cell_count + 2], inner[cell_count]);
}

// Adds the two triangles between a pair of segments. The diagonal starts at `outer[0]` or at `inner[0]`.
inline void DomainMesh::add_cell(const std::uint16_t* outer, const std::uint16_t* inner,
                                 bool has_outer_diagonal) {
    if (has_outer_diagonal) {
        add_triangle(outer[0], inner[1], inner[0]);
        add_triangle(outer[0], outer[1], inner[1]);
    } else {
        add_triangle(inner[0], outer[0], outer[1]);
        add_triangle(inner[0], outer[1], inner[1]);
    }
}

}  // namespace trilife
