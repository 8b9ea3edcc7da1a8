#pragma once

#include <map>

#include "workload/import/model.h"

namespace trilife {

/// Completes the materials of formats older than glTF, which specify neither an alpha mode nor whether a bump
/// map holds heights or normals. It infers both from the texels.
class PhongMaterialConverter {
public:
    explicit PhongMaterialConverter(const Model& model) : model_(model) {}

    /// `material` must already have its colors and maps, and its opacity in `base_color[3]`. A `shininess` of
    /// 0 means unspecified.
    void complete_material(Model::Material& material, float shininess);

private:
    struct ImageProperties {
        bool is_grey = true;
        bool has_alpha = false;       ///< At least one alpha value is below 1.
        bool has_cutouts = false;     ///< At least one alpha value is below 0.5.
        bool is_translucent = false;  ///< Most texels have an opacity that is neither near 0 nor near 1.
    };

    /// Returns the properties of the image of `map`, which are computed on first use and cached.
    const ImageProperties& get_image_properties(const Model::TextureMap& map);

    const Model& model_;
    std::map<int, ImageProperties> properties_;
};

}  // namespace trilife
