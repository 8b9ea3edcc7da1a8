#include "workload/mesh.h"

#include <glm/geometric.hpp>
#include <glm/gtc/packing.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

namespace trilife {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

struct ShapeVertex {
    glm::vec3 position, normal;
    glm::vec2 uv;
};

Mesh make_empty_shape() {
    return {.attributes = {{"position", 3}, {"normal", 3}, {"uv", 2}}};
}

/// Adds (`column_count` + 1) x (`row_count` + 1) vertices, and two triangles per grid cell.
template <class MakeVertex>
void add_patch(Mesh& mesh, unsigned column_count, unsigned row_count, MakeVertex make_vertex) {
    const auto first_vertex = static_cast<std::uint32_t>(mesh.get_vertex_count());
    for (unsigned row = 0; row <= row_count; ++row) {
        for (unsigned column = 0; column <= column_count; ++column) {
            const glm::dvec2 uv(static_cast<double>(column) / column_count,
                                static_cast<double>(row) / row_count);
            const ShapeVertex vertex = make_vertex(uv, column, row);
            for (int axis = 0; axis < 3; ++axis) {
                mesh.attributes[0].values.push_back(vertex.position[axis]);
                mesh.attributes[1].values.push_back(vertex.normal[axis]);
                if (axis < 2) mesh.attributes[2].values.push_back(vertex.uv[axis]);
            }
            if (row == row_count || column == column_count) continue;
            for (const unsigned offset : {0u, 1u, column_count + 1, column_count + 1, 1u, column_count + 2})
                mesh.indices.push_back(first_vertex + row * (column_count + 1) + column + offset);
        }
    }
}

glm::vec3 revolve_point(glm::vec2 radius_and_y, double revolutions) {
    // `fmod` makes the first and last vertices of a revolution identical, so the seam has no crack.
    const auto angle = static_cast<float>(std::fmod(revolutions, 1)) * 2 * pi;
    return {radius_and_y.x * std::sin(angle), radius_and_y.y, radius_and_y.x * std::cos(angle)};
}

glm::vec2 normalize_or_zero(glm::vec2 vector) {
    return vector == glm::vec2(0) ? vector : glm::normalize(vector);
}

/// A 2D polyline whose normals point to the right of its direction.
struct Outline {
    std::span<const std::array<float, 2>> points;
    bool is_closed;

    int get_edge_count() const { return static_cast<int>(points.size()) - !is_closed; }
    glm::vec2 get_point(int index) const {
        const int size = static_cast<int>(points.size());
        const auto& point = points[is_closed ? (index + size) % size : std::clamp(index, 0, size - 1)];
        return {point[0], point[1]};
    }
    glm::vec2 get_edge_normal(int edge) const {
        const glm::vec2 tangent = get_point(edge + 1) - get_point(edge);
        return normalize_or_zero({tangent.y, -tangent.x});
    }
    /// Returns the normal at the start (`endpoint` 0) or end (1) of `edge`. It is averaged with the adjacent
    /// edge's normal unless the two differ by 35 degrees or more.
    glm::vec2 get_vertex_normal(int edge, unsigned endpoint) const {
        const glm::vec2 edge_normal = get_edge_normal(edge),
                        adjacent_normal = get_edge_normal(endpoint ? edge + 1 : edge - 1);
        return glm::dot(edge_normal, adjacent_normal) > 0.82f
                   ? normalize_or_zero(edge_normal + adjacent_normal)
                   : edge_normal;
    }
};

}  // namespace

std::vector<std::uint8_t> Mesh::Attribute::to_bytes() const {
    std::vector<std::uint8_t> packed(get_element_count() * get_stride());
    const auto pack_components = [&](auto pack) {
        const float* value = values.data();
        for (std::size_t start = 0; start < packed.size(); start += get_stride()) {
            for (int component = 0; component < component_count; ++component) {
                const auto bits = pack(*value++);
                std::memcpy(&packed[start + component * sizeof bits], &bits, sizeof bits);
            }
        }
    };
    switch (type) {
        case AttributeType::Float16: pack_components(glm::packHalf1x16); break;
        case AttributeType::Unorm8: pack_components(glm::packUnorm1x8); break;
        case AttributeType::Snorm8: pack_components(glm::packSnorm1x8); break;
        case AttributeType::Unorm16: pack_components(glm::packUnorm1x16); break;
        case AttributeType::Snorm16: pack_components(glm::packSnorm1x16); break;
        default:
            std::ranges::copy_n(reinterpret_cast<const std::uint8_t*>(values.data()), std::ssize(packed),
                                packed.begin());
    }
    return packed;
}

const Mesh::Attribute* Mesh::find_attribute(std::string_view attribute_name) const {
    const auto it = std::ranges::find(attributes, attribute_name, &Attribute::name);
    return it == attributes.end() ? nullptr : &*it;
}

std::size_t Mesh::get_vertex_count() const {
    const auto it = std::ranges::find(attributes, 0u, &Attribute::divisor);
    return it == attributes.end() ? 0 : it->get_element_count();
}

Mesh make_grid_mesh(int column_count, int row_count) {
    Mesh mesh = make_empty_shape();
    add_patch(mesh, column_count, row_count, [](glm::dvec2 uv, unsigned, unsigned) {
        return ShapeVertex{{uv * 2.0 - 1.0, 0}, {0, 0, 1}, uv};
    });
    return mesh;
}

Mesh make_sphere_mesh(int column_count, int row_count) {
    Mesh mesh = make_empty_shape();
    add_patch(mesh, column_count, row_count, [](glm::dvec2 uv, unsigned, unsigned) {
        const glm::vec3 point = revolve_point({std::sin(uv.y * pi), -std::cos(uv.y * pi)}, uv.x);
        return ShapeVertex{point, point, uv};
    });
    return mesh;
}

Mesh make_box_mesh(const std::array<float, 3>& size) {
    Mesh mesh = make_empty_shape();
    const glm::vec3 half_size = glm::vec3(size[0], size[1], size[2]) / 2.0f;
    for (const glm::vec3 outward :
         {glm::vec3(1, 0, 0), {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
        const glm::vec3 up = outward.y == 0 ? glm::vec3(0, 1, 0) : glm::vec3(0, 0, -outward.y),
                        right = glm::cross(up, outward);
        add_patch(mesh, 1, 1, [&](glm::vec2 uv, unsigned, unsigned) {
            return ShapeVertex{(outward + right * (uv.x * 2 - 1) + up * (uv.y * 2 - 1)) * half_size, outward,
                               uv};
        });
    }
    return mesh;
}

Mesh make_lathe_mesh(std::span<const std::array<float, 2>> profile, int segment_count) {
    Mesh mesh = make_empty_shape();
    const Outline path{profile, false};
    for (int edge = 0; edge < path.get_edge_count(); ++edge) {
        add_patch(mesh, segment_count, 1, [&](glm::dvec2 uv, unsigned, unsigned endpoint) {
            return ShapeVertex{revolve_point(path.get_point(edge + static_cast<int>(endpoint)), uv.x),
                               revolve_point(path.get_vertex_normal(edge, endpoint), uv.x),
                               {uv.x, (edge + uv.y) / path.get_edge_count()}};
        });
    }
    return mesh;
}

Mesh make_prism_mesh(std::span<const std::array<float, 2>> outline, float bore_radius) {
    Mesh mesh = make_empty_shape();
    const Outline path{outline, true};
    for (int edge = 0; edge < path.get_edge_count(); ++edge) {
        add_patch(mesh, 1, 1, [&](glm::dvec2 uv, unsigned endpoint, unsigned) {
            return ShapeVertex{{path.get_point(edge + static_cast<int>(endpoint)), uv.y - 0.5},
                               {path.get_vertex_normal(edge, endpoint), 0},
                               {(edge + uv.x) / path.get_edge_count(), uv.y}};
        });
    }
    for (const float face_sign : {1.0f, -1.0f}) {
        add_patch(mesh, path.get_edge_count(), 1, [&](glm::dvec2, int column, bool is_second_row) {
            const glm::vec2 rim = path.get_point(column), point = is_second_row == (face_sign > 0)
                                                                      ? normalize_or_zero(rim) * bore_radius
                                                                      : rim;
            return ShapeVertex{{point, face_sign / 2}, {0, 0, face_sign}, point * 0.5f + 0.5f};
        });
    }
    if (bore_radius > 0) {
        add_patch(mesh, path.get_edge_count(), 1, [&](glm::dvec2 uv, int column, unsigned) {
            const glm::vec2 outward = normalize_or_zero(path.get_point(column));
            return ShapeVertex{{outward * bore_radius, 0.5 - uv.y}, {-outward, 0}, uv};
        });
    }
    return mesh;
}

Mesh make_knot_mesh(const std::array<int, 2>& winding_counts, float minor_radius, float tube_radius,
                    const std::array<int, 2>& segment_counts) {
    Mesh mesh = make_empty_shape();
    add_patch(mesh, segment_counts[0], segment_counts[1], [&](glm::dvec2 uv, unsigned, unsigned) {
        const auto rotate_in_plane = [](glm::vec3 x_axis, glm::vec3 y_axis, double revolutions) {
            const glm::vec3 circle = revolve_point({1, 0}, revolutions);
            return x_axis * circle.z + y_axis * circle.x;
        };
        const glm::vec3 axis(0, 0, 1),
            radial = rotate_in_plane({1, 0, 0}, {0, 1, 0}, std::fmod(uv.x, 1) * winding_counts[0]);
        const glm::vec3 outward = rotate_in_plane(radial, axis, std::fmod(uv.x, 1) * winding_counts[1]),
                        center = radial + outward * minor_radius;
        const glm::vec3 tangent = glm::cross(axis, center) * static_cast<float>(winding_counts[0]) +
                                  glm::cross(outward, glm::cross(axis, radial)) *
                                      (minor_radius * static_cast<float>(winding_counts[1]));
        const glm::vec3 normal = rotate_in_plane(outward, glm::normalize(glm::cross(outward, tangent)), uv.y);
        return ShapeVertex{center + normal * tube_radius, normal, uv};
    });
    return mesh;
}

}  // namespace trilife
