#include "workload/import/gltf_importer.h"

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <bit>
#include <numbers>

#include "workload/import/gltf_draco.h"
#include "workload/import/gltf_material.h"
#include "workload/import/gltf_primitive.h"

namespace trilife {
namespace {

/// Throws InputError for a required extension that is not implemented, unless it affects only shading. Adds a
/// warning for every other extension that is not implemented exactly.
void check_extensions(const GltfValue& root, bool is_shaded, std::vector<std::string>& warnings) {
    // Without a selected variant, KHR_materials_variants has no effect. XMP is metadata.
    constexpr std::string_view implemented[] = {
        "EXT_mesh_gpu_instancing", draco_extension_name,     "KHR_materials_emissive_strength",
        "KHR_materials_unlit",     "KHR_materials_variants", "KHR_mesh_quantization",
        "KHR_node_visibility",     "KHR_texture_transform",  "KHR_xmp",
        "KHR_xmp_json_ld",         "MSFT_texture_dds"};
    constexpr std::string_view shading_prefixes[] = {"KHR_materials_", "KHR_lights_", "EXT_lights_",
                                                     "KHR_technique"};
    for (const std::string_view list : {"extensionsRequired", "extensionsUsed"}) {
        for (const GltfValue& extension : root[list].get_items()) {
            const std::string_view name = extension.get_string();
            if (std::ranges::count(implemented, name) > 0) continue;
            const bool affects_only_shading = std::ranges::any_of(
                shading_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
            if (list == "extensionsRequired" && !affects_only_shading)
                root.throw_error(
                    fmt::format("the model requires {:.60}, which the loader does not implement", name));
            if (affects_only_shading && !is_shaded) continue;
            warnings.push_back(fmt::format("{}: {:.60} is {}", root.get_origin().to_string(), name,
                                           name == "KHR_materials_transmission"
                                               ? "approximated by blending, without its texture"
                                           : name == "KHR_materials_pbrSpecularGlossiness"
                                               ? "approximated without its specular colour and texture"
                                               : "ignored"));
        }
    }
}

/// `rotation` is a quaternion in glTF's order: x, y, z, w.
template <class Number>
glm::dmat4 compose_transform(const Number* translation, const Number* rotation, const Number* scale) {
    const glm::dquat quaternion(rotation[3], rotation[0], rotation[1], rotation[2]);
    return glm::scale(glm::translate(glm::dmat4(1), glm::dvec3(glm::make_vec3(translation))) *
                          glm::mat4_cast(glm::normalize(quaternion)),
                      glm::dvec3(glm::make_vec3(scale)));
}

glm::dmat4 read_node_transform(const GltfValue& node) {
    if (node["matrix"]) return glm::make_mat4(node["matrix"].get_numbers(Model::Matrix{}).data());
    return compose_transform(node["translation"].get_numbers(std::array{0.0, 0.0, 0.0}).data(),
                             node["rotation"].get_numbers(std::array{0.0, 0.0, 0.0, 1.0}).data(),
                             node["scale"].get_numbers(std::array{1.0, 1.0, 1.0}).data());
}

Model::Camera read_gltf_camera(const GltfValue& json, const glm::dmat4& to_world) {
    Model::Camera camera{std::bit_cast<Model::Matrix>(to_world)};
    const std::string_view type = json["type"].get_string();
    if (type != "perspective" && type != "orthographic")
        json["type"].throw_expected("perspective or orthographic");
    const GltfValue projection = json[type];
    camera.near = projection["znear"].get_number();
    camera.far = projection["zfar"].get_number(type == "perspective" ? std::optional(0.0) : std::nullopt);
    if (type == "perspective") {
        camera.fov = projection["yfov"].get_number();
        camera.aspect = projection["aspectRatio"].get_number(0);
        if (camera.fov <= 0 || camera.fov >= std::numbers::pi)
            projection["yfov"].throw_expected("between 0 and pi radians");
        if (camera.near <= 0) projection["znear"].throw_expected("more than 0");
    } else {
        camera.half_height = projection["ymag"].get_number();
        if (camera.half_height == 0) projection["ymag"].throw_expected("a number other than 0");
        camera.aspect = std::abs(projection["xmag"].get_number() / camera.half_height);
    }
    if (projection["zfar"] && camera.far <= camera.near) projection["zfar"].throw_expected("more than znear");
    return camera;
}

class GltfImporter {
public:
    GltfImporter(GltfDocument& document, const ImportOptions& options)
        : document_(document),
          root_(document.get_root()),
          is_full_scene_(options.content == ImportOptions::Content::Scene),
          nodes_(root_["nodes"].get_items()),
          material_reader_(document, options, model_) {}

    Model import() {
        const GltfValue asset = root_["asset"];
        if (!asset["version"].get_string().starts_with("2.")) asset["version"].throw_expected("\"2.0\"");
        if (asset["minVersion"].get_string("2.0") != "2.0") asset["minVersion"].throw_expected("\"2.0\"");
        check_extensions(root_, is_full_scene_, model_.warnings);
        check_draco_streams(document_);
        if (!is_full_scene_) {
            const std::vector<GltfValue> meshes = root_["meshes"].get_items();
            for (std::size_t i = 0; i < meshes.size(); ++i)
                parts_by_mesh_[{i, std::nullopt, {}}] = read_parts(meshes[i], {read_weights(meshes[i])}, {});
        } else if (!root_["animations"].get_items().empty()) {
            model_.warnings.push_back(root_.get_origin().to_string() + ": animations are ignored");
        }
        compute_world_transforms();
        if (root_["scene"])
            add_scene(document_.get_item("scenes", root_["scene"]));
        else if (const std::vector<GltfValue> scenes = root_["scenes"].get_items(); !scenes.empty())
            add_scene(scenes.front());
        else if (is_full_scene_)
            root_.throw_error("the file has no scene to draw");
        return std::move(model_);
    }

private:
    struct Part {
        int mesh = 0, material = 0;
        bool is_skinned = false;
    };
    using SkinIndex = std::optional<std::uint32_t>;

    std::size_t get_node_index(const GltfValue& reference) const {
        document_.get_item("nodes", reference);
        return reference.get_integer();
    }

    /// Computes the transform of every node, because a joint may be outside the scene.
    void compute_world_transforms() {
        is_referenced_.resize(nodes_.size());
        for (const GltfValue& node : nodes_) {
            for (const GltfValue& child : node["children"].get_items()) {
                if (is_referenced_[get_node_index(child)])
                    child.throw_error(fmt::format("node {} has two parents", child.get_integer()));
                is_referenced_[child.get_integer()] = true;
            }
            to_world_.push_back(read_node_transform(node));
        }
        std::vector<std::size_t> order;
        for (std::size_t node = 0; node < nodes_.size(); ++node)
            if (!is_referenced_[node]) order.push_back(node);
        for (std::size_t i = 0; i < order.size(); ++i) {
            for (const GltfValue& child : nodes_[order[i]]["children"].get_items()) {
                order.push_back(child.get_integer());
                to_world_[order.back()] = to_world_[order[i]] * to_world_[order.back()];
            }
        }
        if (order.size() != nodes_.size()) root_["nodes"].throw_error("the hierarchy has a cycle of nodes");
    }

    /// Visits the nodes depth first, in the file's order.
    void add_scene(const GltfValue& scene) {
        std::vector<std::pair<std::size_t, bool>> stack;
        for (const GltfValue& root : scene["nodes"].get_items()) {
            if (is_referenced_[get_node_index(root)])
                root.throw_error(fmt::format("node {} has a parent, or is listed twice", root.get_integer()));
            is_referenced_[root.get_integer()] = true;
            stack.emplace_back(root.get_integer(), true);
        }
        std::ranges::reverse(stack);
        while (!stack.empty()) {
            const auto [index, is_parent_visible] = stack.back();
            stack.pop_back();
            const GltfValue& node = nodes_[index];
            const bool is_visible =
                is_parent_visible && node.get_extension("KHR_node_visibility")["visible"].get_bool(true);
            if (node["camera"] && !model_.camera && is_full_scene_)
                model_.camera =
                    read_gltf_camera(document_.get_item("cameras", node["camera"]), to_world_[index]);
            if (node["mesh"] && is_visible) add_instances(node, to_world_[index]);
            const std::vector<GltfValue> children = node["children"].get_items();
            for (auto child = children.rbegin(); child != children.rend(); ++child)
                stack.emplace_back(child->get_integer(), is_visible);
        }
    }

    void add_instances(const GltfValue& node, const glm::dmat4& to_world) {
        const GltfValue instancing = node.get_extension("EXT_mesh_gpu_instancing");
        const std::vector<glm::dmat4> transforms =
            instancing ? read_instance_transforms(instancing["attributes"]) : std::vector<glm::dmat4>();
        for (const Part& part : get_node_parts(node)) {
            const glm::dmat4 part_to_world = part.is_skinned ? glm::dmat4(1) : to_world;
            if (!instancing)
                model_.instances.push_back(
                    {part.mesh, part.material, std::bit_cast<Model::Matrix>(part_to_world)});
            else
                for (const bool is_mirrored : {false, true})
                    add_instanced_draw(part, part_to_world, transforms, is_mirrored);
            model_.check_draw_count(root_.get_origin());
        }
    }

    std::vector<glm::dmat4> read_instance_transforms(const GltfValue& attributes) {
        const std::vector<std::string_view> keys = attributes.get_keys();
        if (keys.empty()) attributes.throw_expected("at least one attribute");
        const std::size_t instance_count =
            GltfAccessor(document_, attributes[keys.front()], 1, 16).element_count;
        // This counts the matrices, which are doubles, and the default values.
        document_.count_decoded_values(42 * instance_count);
        const auto read_values = [&](std::string_view key, std::initializer_list<float> default_value) {
            std::vector<float> values;
            if (!attributes[key]) {
                for (std::size_t i = 0; i < instance_count; ++i) values.insert(values.end(), default_value);
                return values;
            }
            const auto width = static_cast<int>(default_value.size());
            const GltfAccessor accessor(document_, attributes[key], width, width);
            if (accessor.element_count != instance_count)
                attributes[key].throw_error(
                    fmt::format("the accessor has {} elements, but there are {} instances",
                                accessor.element_count, instance_count));
            return accessor.read_floats();
        };
        const std::vector<float> translations = read_values("TRANSLATION", {0, 0, 0}),
                                 rotations = read_values("ROTATION", {0, 0, 0, 1}),
                                 scales = read_values("SCALE", {1, 1, 1});
        std::vector<glm::dmat4> transforms(instance_count);
        for (std::size_t i = 0; i < instance_count; ++i)
            transforms[i] = compose_transform(&translations[3 * i], &rotations[4 * i], &scales[3 * i]);
        return transforms;
    }

    /// Adds one draw for those `transforms` that are reflections, or for the others, because a draw has a
    /// single front face. The reflection moves from the instance transforms into the draw's own transform.
    void add_instanced_draw(const Part& part, const glm::dmat4& to_world,
                            std::span<const glm::dmat4> transforms, bool is_mirrored) {
        const glm::dmat4 reflection = glm::scale(glm::dmat4(1), {is_mirrored ? -1 : 1, 1, 1});
        document_.count_decoded_values(8 * transforms.size());
        Mesh::Attribute attribute{
            .name = std::string(Model::instance_transform_name), .component_count = 16, .divisor = 1};
        for (const glm::dmat4& transform : transforms) {
            if ((glm::determinant(transform) < 0) != is_mirrored) continue;
            const glm::mat4 matrix(reflection * transform);
            attribute.values.insert(attribute.values.end(), glm::value_ptr(matrix),
                                    glm::value_ptr(matrix) + 16);
        }
        if (attribute.values.empty()) return;
        model_.instances.push_back({part.mesh, part.material,
                                    std::bit_cast<Model::Matrix>(to_world * reflection),
                                    static_cast<std::uint32_t>(attribute.get_element_count())});
        if (!is_full_scene_) return;
        Mesh mesh = model_.meshes[part.mesh];
        document_.count_decoded_values(mesh.indices.size() +
                                       4 * mesh.attributes.size() * mesh.get_vertex_count());
        mesh.attributes.push_back(std::move(attribute));
        model_.instances.back().mesh = static_cast<int>(model_.meshes.size());
        model_.meshes.push_back(std::move(mesh));
    }

    static std::vector<double> read_weights(const GltfValue& owner) {
        std::vector<double> weights;
        for (const GltfValue& weight : owner["weights"].get_items()) weights.push_back(weight.get_number());
        return weights;
    }

    const std::vector<Part>& get_node_parts(const GltfValue& node) {
        const GltfValue mesh = document_.get_item("meshes", node["mesh"]);
        if (!is_full_scene_) return parts_by_mesh_.at({node["mesh"].get_integer(), std::nullopt, {}});
        const SkinIndex skin = node["skin"] ? SkinIndex(node["skin"].get_integer()) : std::nullopt;
        const auto [entry, is_new] =
            parts_by_mesh_.try_emplace({node["mesh"].get_integer(), skin, read_weights(node)});
        if (is_new) {
            GltfPose pose{read_weights(node["weights"] ? node : mesh)};
            if (skin) pose.joint_matrices = get_joint_matrices(node["skin"]);
            entry->second = read_parts(mesh, pose, skin);
        }
        return entry->second;
    }

    const std::vector<glm::dmat4>& get_joint_matrices(const GltfValue& reference) {
        const GltfValue skin = document_.get_item("skins", reference);
        const auto [entry, is_new] = joint_matrices_.try_emplace(reference.get_integer());
        std::vector<glm::dmat4>& matrices = entry->second;
        if (!is_new) return matrices;
        for (const GltfValue& joint : skin["joints"].get_items())
            matrices.push_back(to_world_[get_node_index(joint)]);
        if (matrices.empty()) skin["joints"].throw_expected("at least one joint");
        if (const GltfValue accessor = skin["inverseBindMatrices"]) {
            const std::vector<float> values = GltfAccessor(document_, accessor, 16, 16).read_floats();
            if (values.size() < 16 * matrices.size())
                accessor.throw_error(
                    fmt::format("there are {} matrices for {} joints", values.size() / 16, matrices.size()));
            for (std::size_t i = 0; i < matrices.size(); ++i)
                matrices[i] *= glm::dmat4(glm::make_mat4(&values[16 * i]));
        }
        return matrices;
    }

    std::vector<Part> read_parts(const GltfValue& mesh, const GltfPose& pose, SkinIndex skin) {
        std::vector<Part> parts;
        for (const GltfValue& primitive : mesh["primitives"].get_items()) {
            // In a scene, primitives that differ only in their material share one mesh, and so its GPU
            // buffers.
            std::string geometry =
                fmt::format("{} {}", skin.value_or(UINT32_MAX), fmt::join(pose.morph_weights, ","));
            for (const std::string_view key : {"attributes", "indices", "mode", "targets", "extensions"})
                geometry += " " + primitive[key].serialize();
            document_.count_decoded_values(geometry.size());
            const auto [entry, is_new] = mesh_by_geometry_.try_emplace(std::move(geometry), -1);
            if (is_new || !is_full_scene_) {
                if (std::optional<Mesh> part =
                        read_gltf_primitive(document_, primitive, pose, model_.warnings)) {
                    entry->second = static_cast<int>(model_.meshes.size());
                    part->name = mesh["name"].get_string("");
                    model_.meshes.push_back(std::move(*part));
                }
            }
            if (entry->second >= 0)
                parts.push_back({entry->second,
                                 is_full_scene_ ? get_material_index(primitive["material"]) : 0,
                                 is_skinned(primitive, pose)});
        }
        return parts;
    }

    int get_material_index(const GltfValue& reference) {
        const GltfValue material = reference ? document_.get_item("materials", reference) : reference;
        const auto [entry, is_new] = material_indices_.try_emplace(reference.get_integer(UINT32_MAX),
                                                                   static_cast<int>(model_.materials.size()));
        if (is_new) model_.materials.push_back(material_reader_.read_material(material));
        return entry->second;
    }

    GltfDocument& document_;
    const GltfValue root_;
    const bool is_full_scene_;
    const std::vector<GltfValue> nodes_;
    Model model_;
    GltfMaterialReader material_reader_;
    std::vector<bool> is_referenced_;   ///< Per node: true if it is a child or a root of the scene.
    std::vector<glm::dmat4> to_world_;  ///< World transform of each node.
    /// The key is the mesh's index, the node's skin and the node's morph weights.
    std::map<std::tuple<std::size_t, SkinIndex, std::vector<double>>, std::vector<Part>> parts_by_mesh_;
    std::map<std::string, int> mesh_by_geometry_;  ///< The value is -1 if there is nothing to draw.
    std::map<std::uint32_t, std::vector<glm::dmat4>> joint_matrices_;
    std::map<std::uint32_t, int> material_indices_;
};

}  // namespace

Model import_gltf(GltfDocument& document, const ImportOptions& options) {
    return GltfImporter(document, options).import();
}

}  // namespace trilife
