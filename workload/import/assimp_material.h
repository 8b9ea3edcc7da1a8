#pragma once

#include "workload/import/phong_material.h"
#include "workload/import/texture_loader.h"

struct aiMaterial;
struct aiScene;

namespace trilife {

/// Converts Assimp's materials, and loads their images on first use. Throws InputError.
class AssimpMaterialReader {
public:
    AssimpMaterialReader(const aiScene& scene, Origin origin, const ImportOptions& options, Model& model)
        : scene_(scene),
          origin_(std::move(origin)),
          model_(model),
          loader_(options, model),
          converter_(model) {}

    Model::Material read_material(const aiMaterial& source);

private:
    /// `type` is an aiTextureType.
    std::optional<Model::TextureMap> read_map(const aiMaterial& source, unsigned type,
                                              ColorSpace color_space);
    std::optional<int> load_image(const std::string& name, ColorSpace color_space);

    const aiScene& scene_;
    const Origin origin_;
    Model& model_;
    TextureLoader loader_;
    PhongMaterialConverter converter_;
    std::map<std::pair<std::string, ColorSpace>, std::optional<int>> image_indices_;
};

}  // namespace trilife
