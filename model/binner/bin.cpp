#include "model/binner/bin.h"

namespace trilife {

void Bin::add_triangle(const Batch& batch, std::size_t index) {
    if (segments_.empty() || segments_.back().batch != &batch) {
        segments_.push_back({.batch = &batch, .first_triangle = triangle_indices_.size()});
        varying_bytes_ += batch.get_varying_storage_bytes();
    }
    const PixelBox box = PixelBox::from_triangle(batch.triangles[index]);
    triangle_indices_.push_back(static_cast<std::uint32_t>(index));
    ++segments_.back().triangle_count;
    segments_.back().box.extend(box);
    box_.extend(box);
}

void Bin::clear() {
    draws_.clear();
    segments_.clear();
    triangle_indices_.clear();
    box_ = {};
    varying_bytes_ = 0;
}

void Bin::extract_triangles(const Segment& segment, const PixelBox& tile, Batch& output) const {
    const Batch& source = *segment.batch;
    output.triangles.clear();
    for (const std::uint32_t index :
         std::span(triangle_indices_).subspan(segment.first_triangle, segment.triangle_count)) {
        const PixelBox box = PixelBox::from_triangle(source.triangles[index]).intersect(tile);
        if (box.empty()) continue;
        ScreenTriangle& triangle = output.triangles.emplace_back(source.triangles[index]);
        triangle.left = static_cast<std::int16_t>(box.left);
        triangle.bottom = static_cast<std::int16_t>(box.bottom);
        triangle.right = static_cast<std::int16_t>(box.right);
        triangle.top = static_cast<std::int16_t>(box.top);
    }
    if (output.triangles.empty()) return;
    output.draw = source.draw;
    output.is_last_in_draw = false;
    output.stage = source.stage;
    output.instance = source.instance;
    output.vertex_ids = source.vertex_ids;
    output.outputs = source.outputs;
    output.lines = source.lines;
    output.varyings_address = source.varyings_address;
    output.varying_count = source.varying_count;
    output.varying_bytes_per_vertex = source.varying_bytes_per_vertex;
}

}  // namespace trilife
