#include "model/functional/tessellation/pattern.h"

namespace trilife {

Ref<const TessellationPattern> PatternCache::get_pattern(const TessellationMode& mode,
                                                         const TessellationLevels& levels) {
    std::uint64_t hash = std::bit_cast<std::uint32_t>(mode);
    const auto add_to_hash = [&](DomainFixed level) {
        hash = (std::rotl(hash, 23) + level) * 0x9E3779B97F4A7C15;
    };
    std::ranges::for_each(levels.outer, add_to_hash);
    std::ranges::for_each(levels.inner, add_to_hash);
    Ref<const TessellationPattern>& entry = patterns_[hash >> (64 - index_bits)];
    if (entry && entry->levels == levels &&
        std::bit_cast<std::uint32_t>(entry->mode) == std::bit_cast<std::uint32_t>(mode))
        return entry;

    const Ref<TessellationPattern> pattern = pool_.allocate();
    pattern->mode = mode;
    pattern->levels = levels;
    mesh_.generate(mode, levels);
    split_into_chunks(*pattern);
    return entry = pattern;
}

void PatternCache::split_into_chunks(TessellationPattern& pattern) {
    const auto& points = mesh_.get_points();
    const auto& primitives = mesh_.get_primitives();
    const bool has_lines = get_primitive_vertex_count(pattern.mode) == 2;
    vertex_indices_.assign(points.size(), -1);
    vertices_.resize(3 * primitives.size());
    pattern.chunks.clear();
    pattern.primitives.resize(primitives.size());

    int first_vertex = 0, end_vertex = 0, first_primitive = 0;
    const auto end_chunk = [&](int end_primitive) {
        pattern.chunks.push_back({static_cast<std::uint16_t>(first_vertex),
                                  static_cast<std::uint16_t>(end_vertex - first_vertex),
                                  static_cast<std::uint16_t>(first_primitive),
                                  static_cast<std::uint16_t>(end_primitive - first_primitive)});
        first_vertex = end_vertex;
        first_primitive = end_primitive;
    };
    auto block_end = mesh_.get_block_ends().begin();
    for (int index = 0; index < std::ssize(primitives); ++index) {
        if (index == *block_end) {
            end_chunk(index);
            ++block_end;
        }
        const auto [a, b, c] = primitives[index];
        const auto is_new = [&](int point) { return vertex_indices_[point] < first_vertex; };
        const int lane_count = end_vertex - first_vertex;
        if (lane_count > warp_size - 3 &&
            lane_count + is_new(a) + (b != a && is_new(b)) + (c != b && is_new(c)) > warp_size)
            end_chunk(index);
        const auto find_or_allocate_lane = [&](int point) {
            if (is_new(point)) {
                vertex_indices_[point] = end_vertex;
                vertices_[end_vertex++] = points[point];
            }
            return static_cast<std::uint8_t>(vertex_indices_[point] - first_vertex);
        };
        pattern.primitives[index] = {
            .lanes = {find_or_allocate_lane(a), find_or_allocate_lane(b), find_or_allocate_lane(c)},
            .continues_strip = has_lines && index > 0 && primitives[index - 1][1] == a};
    }
    end_chunk(static_cast<int>(primitives.size()));

    for (auto& component : pattern.coordinates) component.resize(end_vertex);
    const auto convert_component = [&](int component, auto get_value) {
        std::transform(vertices_.begin(), vertices_.begin() + end_vertex,
                       pattern.coordinates[component].begin(), [&](const DomainMesh::Point& point) {
                           return std::bit_cast<std::uint32_t>(
                               static_cast<float>(static_cast<int>(get_value(point))) / domain_one);
                       });
    };
    const DomainFixed w_mask = pattern.mode.domain == TessellationDomain::Triangles ? ~DomainFixed{0} : 0;
    convert_component(0, [](const DomainMesh::Point& point) { return point.u; });
    convert_component(1, [](const DomainMesh::Point& point) { return point.v; });
    convert_component(
        2, [=](const DomainMesh::Point& point) { return (domain_one - point.u - point.v) & w_mask; });
}

}  // namespace trilife
