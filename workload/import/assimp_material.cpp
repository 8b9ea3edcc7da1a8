#include "workload/import/assimp_material.h"

#include <assimp/scene.h>
#include <fmt/format.h>

namespace trilife {

Model::Material AssimpMaterialReader::read_material(const aiMaterial& source) {
    using enum Model::Material::Slot;
    aiColor4D base(1, 1, 1, 1), emissive;
    float shininess = 0;
    source.Get(AI_MATKEY_COLOR_DIFFUSE, base);
    source.Get(AI_MATKEY_OPACITY, base.a);
    source.Get(AI_MATKEY_COLOR_EMISSIVE, emissive);
    source.Get(AI_MATKEY_SHININESS, shininess);
    Model::Material material{.base_color = {base.r, base.g, base.b, base.a},
                             .emissive = {emissive.r, emissive.g, emissive.b}};
    material.maps[Base] = read_map(source, aiTextureType_DIFFUSE, ColorSpace::Srgb);
    material.maps[Normal] = read_map(source, aiTextureType_NORMALS, ColorSpace::Linear);
    material.maps[Emissive] = read_map(source, aiTextureType_EMISSIVE, ColorSpace::Srgb);
    for (int index = aiTextureType_DIFFUSE; index <= AI_TEXTURE_TYPE_MAX; ++index) {
        const auto type = static_cast<aiTextureType>(index);
        const bool is_read =
            type == aiTextureType_DIFFUSE || type == aiTextureType_NORMALS || type == aiTextureType_EMISSIVE;
        if (aiString name; source.Get(AI_MATKEY_TEXTURE(type, is_read ? 1 : 0), name) == AI_SUCCESS)
            model_.warnings.push_back(
                fmt::format("{}: the built-in material has no slot for texture '{:.200}', and ignores it",
                            origin_.to_string(), name.C_Str()));
    }
    converter_.complete_material(material, shininess);
    return material;
}

std::optional<Model::TextureMap> AssimpMaterialReader::read_map(const aiMaterial& source, unsigned type,
                                                                ColorSpace color_space) {
    aiString name;
    if (source.Get(AI_MATKEY_TEXTURE(type, 0), name) != AI_SUCCESS || name.length == 0) return std::nullopt;
    const auto [entry, is_new] = image_indices_.try_emplace({name.C_Str(), color_space});
    if (is_new) entry->second = load_image(name.C_Str(), color_space);
    const std::optional<int> image = entry->second;
    if (!image) return std::nullopt;

    Model::TextureMap map{{*image}};
    source.Get(AI_MATKEY_UVWSRC(type, 0), map.uv_set);
    if (aiUVTransform transform; source.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform) == AI_SUCCESS) {
        // The transform applies to Assimp's coordinates, whose v is 1 minus the mesh's.
        const aiVector2D scale = transform.mScaling, offset = transform.mTranslation;
        map.uv_transform = {scale.x, 0, 0, scale.y, offset.x, 1.0 - offset.y - scale.y};
        if (transform.mRotation != 0)
            model_.warnings.push_back(fmt::format("{}: the rotation of texture '{:.200}' is ignored",
                                                  origin_.to_string(), name.C_Str()));
    }
    std::array<int, 2> modes{aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    source.Get(AI_MATKEY_MAPPINGMODE_U(type, 0), modes[0]);
    source.Get(AI_MATKEY_MAPPINGMODE_V(type, 0), modes[1]);
    std::ranges::transform(modes, map.texture.sampler.wrap.begin(), [](int mode) {
        return mode == aiTextureMapMode_Mirror ? Wrap::Mirror
               : mode == aiTextureMapMode_Wrap ? Wrap::Repeat
                                               : Wrap::Clamp;
    });
    return map;
}

std::optional<int> AssimpMaterialReader::load_image(const std::string& name, ColorSpace color_space) {
    const aiTexture* embedded = scene_.GetEmbeddedTexture(name.c_str());
    if (!embedded) return loader_.load_file(name, color_space, origin_);
    // A height of 0 means that the data is an image file of `mWidth` bytes.
    if (embedded->mHeight == 0)
        return loader_.add_image(name, {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth},
                                 color_space, origin_);
    Texels texels{{.name = name,
                   .format = select_srgb_variant(Format::Rgba8, color_space == ColorSpace::Srgb),
                   .width = static_cast<int>(embedded->mWidth),
                   .height = static_cast<int>(embedded->mHeight),
                   .levels = ImageInfo::all_levels}};
    std::vector<std::uint8_t>& rgba = texels.levels.emplace_back();
    for (const aiTexel& texel :
         std::span(embedded->pcData, std::size_t{embedded->mWidth} * embedded->mHeight))
        rgba.insert(rgba.end(), {texel.r, texel.g, texel.b, texel.a});
    model_.images.push_back({origin_, std::move(texels)});
    return static_cast<int>(model_.images.size()) - 1;
}

}  // namespace trilife
