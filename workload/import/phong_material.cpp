#include "workload/import/phong_material.h"

#include <cmath>

#include "model/hw/surface/texels.h"

namespace trilife {

void PhongMaterialConverter::complete_material(Model::Material& material, float shininess) {
    using enum Model::Material::Slot;
    using enum Model::Material::AlphaMode;
    if (shininess > 0) material.roughness = std::pow(2 / (shininess + 2), 0.25f);
    // Exporters write an opacity of 0 for "not set".
    if (!(material.base_color[3] > 0)) material.base_color[3] = 1;
    if (const auto& map = material.maps[Base]) {
        // Exporters write the untextured viewport colour beside a map, so it must not tint the map.
        material.base_color = {1, 1, 1, material.base_color[3]};
        if (get_image_properties(*map).has_cutouts) material.alpha_mode = Mask;
    }
    if (const auto& map = material.maps[Normal]) material.has_height_map = get_image_properties(*map).is_grey;
    if (auto& map = material.maps[Opacity]) {
        const ImageProperties& properties = get_image_properties(*map);
        material.alpha_mode = properties.is_translucent ? Blend : Mask;
        material.is_opacity_in_alpha = properties.has_alpha;
        const auto& base = material.maps[Base];
        // The base map's alpha already applies.
        if (properties.has_alpha && base &&
            model_.images[base->texture.image].texels.info.name ==
                model_.images[map->texture.image].texels.info.name)
            map.reset();
    }
    if (material.base_color[3] < 1) material.alpha_mode = Blend;
}

const PhongMaterialConverter::ImageProperties& PhongMaterialConverter::get_image_properties(
    const Model::TextureMap& map) {
    const auto [entry, is_new] = properties_.try_emplace(map.texture.image);
    ImageProperties& properties = entry->second;
    if (!is_new) return properties;
    const Texels& texels = model_.images[map.texture.image].texels;
    const Format format = texels.info.format;
    std::vector<std::uint8_t> converted;
    if (is_block_compressed(format))
        converted = decompress_blocks(format, texels.info.width, texels.info.height, texels.levels.front());
    else if (select_srgb_variant(format, false) != Format::Rgba8)
        converted = elements_to_rgba8(format, texels.levels.front());
    const Bytes rgba = converted.empty() ? texels.levels.front() : converted;

    std::array<std::size_t, 4> offsets{};
    std::ranges::transform(texels.swizzle, offsets.begin(),
                           [](char name) { return std::string_view("rgba").find(name); });
    const auto is_intermediate = [](int value) { return value >= 16 && value < 240; };
    constexpr int grey_tolerance = 16;  // Block compression and RGB565 tint grey texels slightly.
    std::size_t intermediate_red_count = 0, intermediate_alpha_count = 0;
    for (std::size_t i = 0; i < rgba.size(); i += 4) {
        const int red = rgba[i + offsets[0]], green = rgba[i + offsets[1]], blue = rgba[i + offsets[2]],
                  alpha = rgba[i + offsets[3]];
        if (std::abs(red - green) > grey_tolerance || std::abs(red - blue) > grey_tolerance)
            properties.is_grey = false;
        if (alpha < 255) properties.has_alpha = true;
        if (alpha < 128) properties.has_cutouts = true;
        intermediate_red_count += is_intermediate(red);
        intermediate_alpha_count += is_intermediate(alpha);
    }
    properties.is_translucent =
        (properties.has_alpha ? intermediate_alpha_count : intermediate_red_count) > rgba.size() / 8;
    return properties;
}

}  // namespace trilife
