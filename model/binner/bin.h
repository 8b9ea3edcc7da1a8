#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "model/functional/packets/geometry.h"

namespace trilife {

/// An inclusive rectangle of pixels. The default one is empty.
struct PixelBox {
    int left = std::numeric_limits<int>::max(), bottom = std::numeric_limits<int>::max();
    int right = -1, top = -1;

    static PixelBox from_triangle(const ScreenTriangle& triangle) {
        return {triangle.left, triangle.bottom, triangle.right, triangle.top};
    }

    bool empty() const { return left > right || bottom > top; }
    PixelBox intersect(const PixelBox& other) const {
        return {std::max(left, other.left), std::max(bottom, other.bottom), std::min(right, other.right),
                std::min(top, other.top)};
    }
    void extend(const PixelBox& other) {
        *this = {std::min(left, other.left), std::min(bottom, other.bottom), std::max(right, other.right),
                 std::max(top, other.top)};
    }
};

/// The triangles that a binner has stored since its last flush, and their draws, in API order.
class Bin {
public:
    /// The stored triangles of one batch.
    struct Segment {
        Ref<const Batch> batch;
        std::size_t first_triangle = 0, triangle_count = 0;
        PixelBox box;
    };
    struct DrawEntry {
        DrawRef draw;
        bool is_complete = false;  ///< True if the bin holds the end of the draw.
    };

    bool empty() const { return draws_.empty(); }
    const std::vector<DrawEntry>& get_draws() const { return draws_; }
    const std::vector<Segment>& get_segments() const { return segments_; }
    const PixelBox& get_box() const { return box_; }
    int get_triangle_count() const { return static_cast<int>(triangle_indices_.size()); }
    /// Returns the space that the varyings of the stored batches occupy in the attribute rings.
    std::int64_t get_varying_bytes() const { return varying_bytes_; }

    /// Returns true if `draw` is the last one that was added.
    bool ends_with(const Draw& draw) const { return !empty() && draws_.back().draw == &draw; }
    void add_draw(const DrawRef& draw) { draws_.push_back({draw}); }
    void complete_draw() { draws_.back().is_complete = true; }
    /// Stores element `index` of the triangles of `batch`, which must belong to the last draw.
    void add_triangle(const Batch& batch, std::size_t index);
    void clear();

    /// Makes `output` a batch of the triangles of `segment` that overlap `tile`, with their bounding boxes
    /// clipped to it. It has the vertices of the original batch, if it has any triangle.
    void extract_triangles(const Segment& segment, const PixelBox& tile, Batch& output) const;

private:
    std::vector<DrawEntry> draws_;
    std::vector<Segment> segments_;
    std::vector<std::uint32_t> triangle_indices_;
    PixelBox box_;
    std::int64_t varying_bytes_ = 0;
};

}  // namespace trilife
