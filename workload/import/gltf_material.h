#pragma once

#include "workload/import/gltf_document.h"
#include "workload/import/texture_loader.h"

namespace trilife {

/// Reads the materials of a glTF file, and loads their images on first use. Throws InputError.
class GltfMaterialReader {
public:
    GltfMaterialReader(GltfDocument& document, const ImportOptions& options, Model& model)
        : document_(document), model_(model), loader_(options, model) {}

    /// An absent `json` gives the specification's default material.
    Model::Material read_material(const GltfValue& json);

private:
    std::optional<Model::TextureMap> read_map(const GltfValue& texture_info, ColorSpace color_space);
    std::optional<int> load_texture_image(const GltfValue& texture, ColorSpace color_space);
    std::optional<int> load_image(const GltfValue& reference, ColorSpace color_space);

    GltfDocument& document_;
    Model& model_;
    TextureLoader loader_;
    std::map<std::pair<std::uint32_t, ColorSpace>, std::optional<int>> image_indices_;
};

}  // namespace trilife
