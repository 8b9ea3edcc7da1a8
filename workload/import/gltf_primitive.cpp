#include "workload/import/gltf_primitive.h"

#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>

#include <numeric>

#include "workload/import/gltf_draco.h"
#include "workload/import/mesh_parts.h"

namespace trilife {
namespace {

void store_direction(const glm::dvec3& direction, float* output) {
    const double length = glm::length(direction);
    for (int axis = 0; axis < 3 && length > 0; ++axis)
        output[axis] = static_cast<float>(direction[axis] / length);
}

class PrimitiveReader {
public:
    PrimitiveReader(GltfDocument& document, const GltfValue& primitive, const GltfPose& pose)
        : document_(document), primitive_(primitive), attributes_(primitive["attributes"]), pose_(pose) {
        if (const GltfValue extension = primitive.get_extension(draco_extension_name))
            draco_.emplace(document, extension);
    }

    Mesh read_mesh(std::vector<std::string>& warnings) {
        constexpr int max_uv_set_count = 32;
        add_attribute("POSITION", "position", 3, 3);
        add_attribute("NORMAL", "normal", 3, 3);
        // The specification requires tangents to be ignored without normals.
        if (attributes_["NORMAL"]) add_attribute("TANGENT", "tangent", 4, 4);
        for (int set = 0; set < max_uv_set_count; ++set)
            add_attribute(fmt::format("TEXCOORD_{}", set), Model::get_uv_attribute_name(set), 2, 2);
        add_attribute("COLOR_0", "color", 3, 4);
        read_indices(warnings);
        if (is_skinned(primitive_, pose_)) apply_skin();
        mesh_.index_bytes = get_min_index_bytes(vertex_count_);
        return std::move(mesh_);
    }

private:
    /// The first attribute that is read, POSITION, sets the vertex count.
    void check_element_count(const GltfValue& reference, std::size_t element_count) {
        if (mesh_.attributes.empty() && vertex_count_ == 0) vertex_count_ = element_count;
        if (element_count != vertex_count_)
            reference.throw_error(fmt::format("the accessor has {} elements, but POSITION has {}",
                                              element_count, vertex_count_));
    }

    Mesh::Attribute read_attribute(const std::string& semantic, int min_components, int max_components) {
        const GltfValue reference = attributes_[semantic];
        GltfAccessor accessor(document_, reference, min_components, max_components);
        // Integer colours are always normalized, although some exporters omit the flag.
        if (semantic == "COLOR_0") accessor.is_normalized = true;
        auto decompressed = draco_ ? draco_->read_attribute(semantic, accessor) : std::nullopt;
        check_element_count(reference, decompressed ? decompressed->size() / accessor.component_count
                                                    : accessor.element_count);
        return {semantic, accessor.component_count,
                decompressed ? std::move(*decompressed) : accessor.read_floats(),
                accessor.get_attribute_type()};
    }

    void add_attribute(const std::string& semantic, std::string name, int min_components,
                       int max_components) {
        if (!attributes_[semantic]) return;
        Mesh::Attribute attribute = read_attribute(semantic, min_components, max_components);
        if (attribute.component_count < max_components) {  // An RGB colour gets an alpha of 1.
            std::vector<float> rgba(4 * vertex_count_, 1);
            for (std::size_t i = 0; i < vertex_count_; ++i)
                std::copy_n(&attribute.values[3 * i], 3, &rgba[4 * i]);
            attribute.values = std::move(rgba);
            attribute.component_count = 4;
        }
        apply_morph_targets(semantic, attribute);
        attribute.name = std::move(name);
        mesh_.attributes.push_back(std::move(attribute));
    }

    void apply_morph_targets(const std::string& semantic, Mesh::Attribute& attribute) {
        const std::vector<GltfValue> targets = primitive_["targets"].get_items();
        const std::size_t width = attribute.component_count;
        bool is_morphed = false;
        for (std::size_t target = 0; target < std::min(targets.size(), pose_.morph_weights.size());
             ++target) {
            const GltfValue reference = targets[target][semantic];
            const auto weight = static_cast<float>(pose_.morph_weights[target]);
            if (!reference || weight == 0) continue;
            // A tangent's handedness has no displacement, and a colour's alpha may have none.
            const GltfAccessor accessor(document_, reference, std::min(attribute.component_count, 3),
                                        attribute.component_count);
            check_element_count(reference, accessor.element_count);
            const std::vector<float> displacements = accessor.read_floats();
            for (std::size_t vertex = 0; vertex < vertex_count_; ++vertex)
                for (int i = 0; i < (semantic == "TANGENT" ? 3 : accessor.component_count); ++i)
                    attribute.values[vertex * width + i] +=
                        weight * displacements[vertex * accessor.component_count + i];
            is_morphed = true;
        }
        if (!is_morphed) return;
        attribute.type = AttributeType::Float32;
        if (semantic == "COLOR_0")
            for (float& value : attribute.values) value = std::clamp(value, 0.0f, 1.0f);
        if (semantic == "NORMAL" || semantic == "TANGENT")
            for (std::size_t i = 0; i < attribute.values.size(); i += width)
                store_direction(glm::make_vec3(&attribute.values[i]), &attribute.values[i]);
    }

    void read_indices(std::vector<std::string>& warnings) {
        using enum Topology;
        constexpr std::array topologies{Points,    Lines,         LineLoop,   LineStrip,
                                        Triangles, TriangleStrip, TriangleFan};
        const std::uint32_t mode = primitive_["mode"].get_integer(4);
        if (mode >= topologies.size()) primitive_["mode"].throw_expected("0 to 6");
        mesh_.topology = draco_ ? Triangles : topologies[mode];
        if (draco_) {
            mesh_.indices = draco_->read_indices();
        } else if (const GltfValue reference = primitive_["indices"]) {
            mesh_.indices = GltfAccessor(document_, reference, 1, 1).read_indices();
        } else {
            mesh_.indices.resize(vertex_count_);
            std::iota(mesh_.indices.begin(), mesh_.indices.end(), 0);
        }
        for (const std::uint32_t index : mesh_.indices)
            if (index >= vertex_count_)
                primitive_.throw_error(
                    fmt::format("index {} is out of range for the mesh's {} vertices", index, vertex_count_));

        const std::size_t index_count = mesh_.indices.size(), primitive_size = mode >= 4   ? 3
                                                                               : mode >= 1 ? 2
                                                                                           : 1;
        const bool is_list = mesh_.topology == Triangles || mesh_.topology == Lines;
        const std::size_t excess_count =
            is_list || index_count < primitive_size ? index_count % primitive_size : 0;
        if (excess_count == 0) return;
        mesh_.indices.resize(index_count - excess_count);
        warnings.push_back(fmt::format("{}: the last {} of {} indices form no primitive and are ignored",
                                       primitive_.get_origin().to_string(), excess_count, index_count));
    }

    void apply_skin() {
        std::vector<std::pair<std::vector<float>, std::vector<float>>> influences;
        for (int set = 0; attributes_[fmt::format("JOINTS_{}", set)]; ++set)
            influences.emplace_back(read_attribute(fmt::format("JOINTS_{}", set), 4, 4).values,
                                    read_attribute(fmt::format("WEIGHTS_{}", set), 4, 4).values);
        std::vector<bool> is_mirrored(vertex_count_);
        for (std::size_t vertex = 0; vertex < vertex_count_; ++vertex) {
            glm::dmat4 matrix(0);
            double weight_sum = 0;
            for (const auto& [joints, weights] : influences) {
                for (std::size_t i = 4 * vertex; i < 4 * vertex + 4; ++i) {
                    if (weights[i] == 0) continue;
                    if (!(joints[i] >= 0 && joints[i] < static_cast<float>(pose_.joint_matrices.size())))
                        attributes_.throw_error(
                            fmt::format("joint {} of vertex {} is out of range for the skin's {} joints",
                                        joints[i], vertex, pose_.joint_matrices.size()));
                    matrix += pose_.joint_matrices[static_cast<std::size_t>(joints[i])] * double{weights[i]};
                    weight_sum += weights[i];
                }
            }
            // Quantized weights sum to 1 only approximately.
            is_mirrored[vertex] =
                transform_vertex(vertex, weight_sum == 0 ? glm::dmat4(1) : matrix / weight_sum);
        }
        if (std::ranges::count(is_mirrored, true) == 0) return;
        // A reflection reverses the winding, and the draw has no transform that could compensate for it.
        convert_to_list(mesh_);
        for (std::size_t i = 0; mesh_.topology == Topology::Triangles && i < mesh_.indices.size(); i += 3)
            if (is_mirrored[mesh_.indices[i]]) std::swap(mesh_.indices[i + 1], mesh_.indices[i + 2]);
    }

    /// Transforms the position, normal and tangent. Returns true if `matrix` is a reflection.
    bool transform_vertex(std::size_t vertex, const glm::dmat4& matrix) {
        const glm::dmat3 linear(matrix);
        const double determinant = glm::determinant(linear);
        for (Mesh::Attribute& attribute : mesh_.attributes) {
            float* const value = &attribute.values[vertex * attribute.component_count];
            if (attribute.name == "position") {
                const glm::vec3 position(matrix * glm::dvec4(glm::make_vec3(value), 1));
                std::copy_n(glm::value_ptr(position), 3, value);
            } else if (attribute.name == "normal" && determinant != 0) {
                store_direction(glm::dvec3(glm::make_vec3(value)) * glm::inverse(linear), value);
            } else if (attribute.name == "tangent") {
                store_direction(linear * glm::dvec3(glm::make_vec3(value)), value);
                if (determinant < 0) value[3] = -value[3];
            } else {
                continue;
            }
            attribute.type = AttributeType::Float32;
        }
        return determinant < 0;
    }

    GltfDocument& document_;
    const GltfValue primitive_, attributes_;
    const GltfPose& pose_;
    std::optional<DracoPrimitive> draco_;
    Mesh mesh_;
    std::size_t vertex_count_ = 0;
};

}  // namespace

bool is_skinned(const GltfValue& primitive, const GltfPose& pose) {
    return !pose.joint_matrices.empty() && primitive["attributes"]["JOINTS_0"];
}

std::optional<Mesh> read_gltf_primitive(GltfDocument& document, const GltfValue& primitive,
                                        const GltfPose& pose, std::vector<std::string>& warnings) {
    if (!primitive["attributes"]) primitive["attributes"].throw_expected("an object");
    if (!primitive["attributes"]["POSITION"]) {
        // The specification tells renderers to skip such a primitive.
        warnings.push_back(primitive.get_origin().to_string() +
                           ": the primitive has no POSITION and is skipped");
        return std::nullopt;
    }
    Mesh mesh = PrimitiveReader(document, primitive, pose).read_mesh(warnings);
    if (mesh.indices.empty()) return std::nullopt;
    mesh.origin = document.get_root().get_origin();
    return mesh;
}

}  // namespace trilife
