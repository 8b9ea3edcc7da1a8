#include "workload/import/assimp_importer.h"

#include <assimp/scene.h>
#include <fmt/format.h>

#include <boost/container_hash/hash.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "workload/import/assimp_file.h"
#include "workload/import/assimp_material.h"
#include "workload/import/mesh_parts.h"

namespace trilife {
namespace {

Mesh convert_vertices(const aiMesh& source) {
    Mesh mesh{.name = source.mName.C_Str()};
    const unsigned vertex_count = source.mNumVertices;
    const auto add_attribute = [&](std::string name, auto get_element) {
        Mesh::Attribute attribute{std::move(name), static_cast<int>(get_element(0).size())};
        attribute.values.reserve(std::size_t{vertex_count} * attribute.component_count);
        for (unsigned vertex = 0; vertex < vertex_count; ++vertex)
            for (const float component : get_element(vertex)) attribute.values.push_back(component);
        mesh.attributes.push_back(std::move(attribute));
    };
    const auto to_array = [](const aiVector3D& vector) { return std::array{vector.x, vector.y, vector.z}; };
    add_attribute("position", [&](unsigned i) { return to_array(source.mVertices[i]); });
    if (source.HasNormals())
        add_attribute("normal", [&](unsigned i) { return to_array(source.mNormals[i]); });
    if (source.HasNormals() && source.HasTangentsAndBitangents()) {
        add_attribute("tangent", [&](unsigned i) {
            const aiVector3D& tangent = source.mTangents[i];
            return std::array{tangent.x, tangent.y, tangent.z,
                              (source.mNormals[i] ^ tangent) * source.mBitangents[i] < 0 ? -1.0f : 1.0f};
        });
    }
    for (int set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set) {
        // Assimp has v = 0 at an image's last row.
        if (const aiVector3D* uv = source.mTextureCoords[set])
            add_attribute(Model::get_uv_attribute_name(set), [&](unsigned i) {
                return std::array{uv[i].x, 1 - uv[i].y};
            });
    }
    if (const aiColor4D* colors = source.mColors[0]) {
        // Assimp gives some RGB colours an alpha of 0.
        const bool has_alpha =
            std::any_of(colors, colors + vertex_count, [](const aiColor4D& color) { return color.a != 0; });
        add_attribute("color", [&](unsigned i) {
            return std::array{colors[i].r, colors[i].g, colors[i].b, has_alpha ? colors[i].a : 1};
        });
    }
    return mesh;
}

class AssimpImporter {
public:
    AssimpImporter(const std::filesystem::path& path, const ImportOptions& options)
        : options_(options), origin_{path.string()}, scene_(read_assimp_scene(path, model_.warnings)) {}

    Model import() {
        for (aiMesh*& source : std::span(scene_->mMeshes, scene_->mNumMeshes)) {
            parts_.push_back(source->HasPositions() ? add_parts(*source) : std::vector<Model::Instance>());
            delete std::exchange(source,
                                 nullptr);  // Assimp's faces use four times the memory of `Mesh::indices`.
        }
        add_instances();
        if (options_.content == ImportOptions::Content::Scene) add_materials();
        return std::move(model_);
    }

private:
    /// Adds a mesh for each primitive type in `source`.
    std::vector<Model::Instance> add_parts(const aiMesh& source) {
        std::array<std::vector<std::uint32_t>, 3> indices;
        for (const aiFace& face : std::span(source.mFaces, source.mNumFaces))
            if (face.mNumIndices >= 1 && face.mNumIndices <= 3)
                std::copy_n(face.mIndices, face.mNumIndices,
                            std::back_inserter(indices[3 - face.mNumIndices]));
        if (!source.HasFaces()) {
            indices[2].resize(source.mNumVertices);
            std::iota(indices[2].begin(), indices[2].end(), 0);
        }
        std::vector<Model::Instance> parts;
        for (std::size_t type = 0; type < indices.size(); ++type) {
            if (indices[type].empty()) continue;
            if (const std::uint32_t index = std::ranges::max(indices[type]); index >= source.mNumVertices)
                throw InputError(origin_, fmt::format("index {} is out of range for the mesh's {} vertices",
                                                      index, source.mNumVertices));
            Mesh mesh = convert_vertices(source);
            mesh.origin = origin_;
            mesh.indices = std::move(indices[type]);
            mesh.indices.shrink_to_fit();
            mesh.index_bytes = get_min_index_bytes(source.mNumVertices);
            mesh.topology = std::array{Topology::Triangles, Topology::Lines, Topology::Points}[type];
            parts.push_back({find_or_add_mesh(std::move(mesh)), static_cast<int>(source.mMaterialIndex)});
        }
        return parts;
    }

    /// Deduplicates `mesh` and returns its index. Assimp copies the buffers that a file's meshes share, but
    /// in a scene they must share GPU memory.
    int find_or_add_mesh(Mesh mesh) {
        std::size_t hash = boost::hash_value(mesh.indices);
        for (const Mesh::Attribute& attribute : mesh.attributes) boost::hash_combine(hash, attribute.values);
        const auto [entry, is_new] = mesh_by_hash_.try_emplace(hash, static_cast<int>(model_.meshes.size()));
        const auto get_contents = [](const Mesh& candidate) {
            return std::tie(candidate.topology, candidate.indices, candidate.attributes);
        };
        if (options_.content == ImportOptions::Content::Scene && !is_new &&
            get_contents(model_.meshes[entry->second]) == get_contents(mesh))
            return entry->second;
        model_.meshes.push_back(std::move(mesh));
        return static_cast<int>(model_.meshes.size()) - 1;
    }

    /// Cameras are not imported, because these formats store an editor's viewpoints.
    void add_instances() {
        std::vector<std::pair<const aiNode*, glm::dmat4>> stack;
        if (scene_->mRootNode) stack.emplace_back(scene_->mRootNode, 1);
        while (!stack.empty()) {
            const auto [node, parent_to_world] = stack.back();
            stack.pop_back();
            const glm::dmat4 to_world =
                parent_to_world * glm::dmat4(glm::transpose(glm::make_mat4(&node->mTransformation.a1)));
            for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes))
                for (const Model::Instance& part : parts_.at(mesh))
                    model_.instances.push_back(
                        {part.mesh, part.material, std::bit_cast<Model::Matrix>(to_world)});
            model_.check_draw_count(origin_);
            for (unsigned child = node->mNumChildren; child-- > 0;)
                stack.emplace_back(node->mChildren[child], to_world);
        }
    }

    /// Reads only the materials that an instance uses.
    void add_materials() {
        AssimpMaterialReader reader(*scene_, origin_, options_, model_);
        std::map<unsigned, int> material_indices;
        for (Model::Instance& instance : model_.instances) {
            const auto [entry, is_new] =
                material_indices.try_emplace(instance.material, static_cast<int>(model_.materials.size()));
            if (is_new)
                model_.materials.push_back(entry->first < scene_->mNumMaterials
                                               ? reader.read_material(*scene_->mMaterials[entry->first])
                                               : Model::Material());
            instance.material = entry->second;
        }
    }

    const ImportOptions options_;
    const Origin origin_;
    Model model_;
    const std::unique_ptr<aiScene> scene_;
    std::vector<std::vector<Model::Instance>> parts_;  ///< Indexed by Assimp's mesh index.
    std::unordered_map<std::size_t, int> mesh_by_hash_;
};

}  // namespace

Model import_with_assimp(const std::filesystem::path& path, const ImportOptions& options) {
    return AssimpImporter(path, options).import();
}

}  // namespace trilife
