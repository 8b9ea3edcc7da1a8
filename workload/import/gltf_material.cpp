#include "workload/import/gltf_material.h"

#include <fmt/format.h>

#include <cmath>

namespace trilife {
namespace {

/// Returns the index of `value` among the OpenGL enumerants `codes`. The last one is the default.
std::size_t find_enumerant(const GltfValue& value, std::initializer_list<std::uint32_t> codes) {
    const auto* it = std::ranges::find(codes, value.get_integer(*std::rbegin(codes)));
    if (it == codes.end()) value.throw_expected(fmt::format("one of {}", fmt::join(codes, ", ")));
    return it - codes.begin();
}

SamplerState read_gltf_sampler(const GltfValue& json) {
    constexpr Filter filters[] = {Filter::Nearest, Filter::Linear};
    constexpr MipFilter mip_filters[] = {MipFilter::None, MipFilter::Nearest, MipFilter::Linear};
    const auto read_wrap = [&](std::string_view key) {
        return std::array{Wrap::Clamp, Wrap::Mirror,
                          Wrap::Repeat}[find_enumerant(json[key], {33071, 33648, 10497})];
    };
    const std::size_t minify = find_enumerant(json["minFilter"], {9728, 9729, 9984, 9985, 9986, 9987});
    return {.magnify = filters[find_enumerant(json["magFilter"], {9728, 9729})],
            .minify = filters[minify % 2],
            .mip = mip_filters[minify / 2],
            .wrap = {read_wrap("wrapS"), read_wrap("wrapT")}};
}

}  // namespace

Model::Material GltfMaterialReader::read_material(const GltfValue& json) {
    using enum Model::Material::Slot;
    using enum Model::Material::AlphaMode;
    const auto get_factor = [](const GltfValue& value, double default_value) {
        return static_cast<float>(value.get_number(default_value));
    };
    Model::Material material;
    const std::string_view alpha_mode = json["alphaMode"].get_string("OPAQUE");
    material.alpha_mode = alpha_mode == "BLEND" ? Blend : alpha_mode == "MASK" ? Mask : Opaque;
    if (material.alpha_mode == Opaque && alpha_mode != "OPAQUE")
        json["alphaMode"].throw_expected("OPAQUE, MASK or BLEND");
    material.alpha_cutoff = get_factor(json["alphaCutoff"], 0.5);
    material.is_double_sided = json["doubleSided"].get_bool(false);
    material.is_unlit = static_cast<bool>(json.get_extension("KHR_materials_unlit"));

    const GltfValue pbr = json["pbrMetallicRoughness"];
    const GltfValue glossy = json.get_extension("KHR_materials_pbrSpecularGlossiness");
    const bool is_glossy = glossy && !material.is_unlit;
    material.base_color =
        (is_glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"]).get_numbers(material.base_color);
    material.maps[Base] =
        read_map(is_glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"], ColorSpace::Srgb);
    if (material.is_unlit) return material;

    if (is_glossy) {
        material.roughness = 1 - get_factor(glossy["glossinessFactor"], 1);
    } else {
        material.metallic = get_factor(pbr["metallicFactor"], 1);
        material.roughness = get_factor(pbr["roughnessFactor"], 1);
        material.maps[MetalRough] = read_map(pbr["metallicRoughnessTexture"], ColorSpace::Linear);
    }
    material.maps[Normal] = read_map(json["normalTexture"], ColorSpace::Linear);
    material.normal_scale = get_factor(json["normalTexture"]["scale"], 1);
    material.maps[Occlusion] = read_map(json["occlusionTexture"], ColorSpace::Linear);
    material.occlusion_strength = get_factor(json["occlusionTexture"]["strength"], 1);
    material.maps[Emissive] = read_map(json["emissiveTexture"], ColorSpace::Srgb);
    material.emissive = json["emissiveFactor"].get_numbers(material.emissive);
    for (float& channel : material.emissive)
        channel *= get_factor(json.get_extension("KHR_materials_emissive_strength")["emissiveStrength"], 1);
    material.transmission =
        get_factor(json.get_extension("KHR_materials_transmission")["transmissionFactor"], 0);
    return material;
}

std::optional<Model::TextureMap> GltfMaterialReader::read_map(const GltfValue& texture_info,
                                                              ColorSpace color_space) {
    if (!texture_info) return std::nullopt;
    const GltfValue texture = document_.get_item("textures", texture_info["index"]);
    const std::optional<int> image = load_texture_image(texture, color_space);
    if (!image) return std::nullopt;

    Model::TextureMap map{{*image}};
    if (const GltfValue sampler = texture["sampler"])
        map.texture.sampler = read_gltf_sampler(document_.get_item("samplers", sampler));
    const GltfValue transform = texture_info.get_extension("KHR_texture_transform");
    map.uv_set = static_cast<int>(transform["texCoord"].get_integer(texture_info["texCoord"].get_integer(0)));
    const auto [offset_u, offset_v] = transform["offset"].get_numbers(std::array{0.0, 0.0});
    const auto [scale_u, scale_v] = transform["scale"].get_numbers(std::array{1.0, 1.0});
    const double angle = transform["rotation"].get_number(0), cosine = std::cos(angle),
                 sine = std::sin(angle);
    map.uv_transform = {scale_u * cosine, -scale_u * sine, scale_v * sine,
                        scale_v * cosine, offset_u,        offset_v};
    return map;
}

std::optional<int> GltfMaterialReader::load_texture_image(const GltfValue& texture, ColorSpace color_space) {
    const GltfValue source = texture["source"];
    if (const GltfValue dds_source = texture.get_extension("MSFT_texture_dds")["source"]) {
        try {
            if (const std::optional<int> image = load_image(dds_source, color_space); image || !source)
                return image;
        } catch (const InputError& error) {
            // For example, the GPU has no BC7.
            if (!source) throw;
            model_.warnings.push_back(fmt::format("{}; the texture's fallback image is used", error.what()));
        }
    }
    if (source) return load_image(source, color_space);
    loader_.report_missing_file(texture.get_origin(), "a PNG, JPEG or DDS source");
    return std::nullopt;
}

std::optional<int> GltfMaterialReader::load_image(const GltfValue& reference, ColorSpace color_space) {
    const GltfValue image = document_.get_item("images", reference);
    const auto [entry, is_new] = image_indices_.try_emplace({reference.get_integer(), color_space});
    if (!is_new) return entry->second;
    const Origin origin = document_.get_root().get_origin();
    const std::string name = fmt::format("image {}", reference.get_integer());
    if (const GltfValue view = image["bufferView"])
        entry->second = loader_.add_image(name, document_.read_buffer_view(view), color_space, origin);
    else if (const std::optional<std::string> bytes = decode_data_uri(image["uri"]))
        entry->second = loader_.add_image(name, *bytes, color_space, origin);
    else
        entry->second =
            loader_.load_file(decode_percent_escapes(image["uri"].get_string()), color_space, origin);
    return entry->second;
}

}  // namespace trilife
