#include "workload/import/mtl_library.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace trilife {

void MtlLibrary::read_files(const ObjStatementReader& reader) {
    const std::filesystem::path obj_path = reader.get_origin().file;
    // The arguments are either a list of files or one name with spaces.
    std::vector<std::string> names(reader.get_arguments().begin(), reader.get_arguments().end());
    if (!std::ranges::all_of(names, [](const std::string& name) { return has_extension(name, ".mtl"); }))
        names = {reader.get_name()};
    for (const std::string& name : names) {
        std::optional<std::filesystem::path> path = find_referenced_file(obj_path, name);
        if (!path && names.size() == 1) {
            // Users rename an OBJ file and its MTL file together.
            path = find_referenced_file(obj_path, obj_path.stem().string() + ".mtl");
            if (path)
                model_.warnings.push_back(
                    fmt::format("{}: material file '{:.200}' is missing; '{}' is used instead",
                                reader.get_origin().to_string(), name, path->filename().string()));
        }
        if (!path)
            loader_.report_missing_file(reader.get_origin(), fmt::format("material file '{:.200}'", name));
        else if (read_paths_.insert(*path).second)
            read_file(*path);
    }
}

void MtlLibrary::read_file(const std::filesystem::path& path) {
    Definition* definition = nullptr;
    for (ObjStatementReader reader(path); reader.try_read_statement();) {
        if (reader.get_keyword() == "newmtl")
            definition = &definitions_[reader.get_name()];
        else if (definition)
            read_property(reader, *definition);
    }
}

void MtlLibrary::read_property(const ObjStatementReader& reader, Definition& definition) {
    using enum Model::Material::Slot;
    static const std::map<std::string_view, Model::Material::Slot> map_slots{
        {"map_kd", Base}, {"map_ke", Emissive}, {"map_emissive", Emissive}, {"map_d", Opacity},
        {"norm", Normal}, {"map_kn", Normal},   {"bump", Normal},           {"map_bump", Normal}};
    const std::string& keyword = reader.get_keyword();
    const std::size_t argument_count = reader.get_arguments().size();
    Model::Material& material = definition.material;
    if (keyword == "kd" || keyword == "ke") {
        // A single number applies to all three channels.
        for (std::size_t channel = 0; channel < 3; ++channel)
            (keyword == "kd" ? material.base_color[channel] : material.emissive[channel]) =
                reader.get_number(argument_count == 1 ? 0 : channel);
        if (keyword == "ke") definition.has_emission = true;
    } else if (keyword == "d") {
        material.base_color[3] =
            reader.get_number(argument_count > 1 && reader.get_arguments()[0] == "-halo" ? 1 : 0);
        definition.has_dissolve = true;
    } else if (keyword == "tr" && !definition.has_dissolve) {
        material.base_color[3] = 1 - reader.get_number(0);
    } else if (keyword == "ns") {
        definition.shininess = reader.get_number(0);
    } else if (keyword == "pm") {
        material.metallic = reader.get_number(0);
    } else if (keyword == "pr") {
        // Converts the roughness to the equivalent Phong exponent.
        definition.shininess = 2 / std::pow(std::clamp(reader.get_number(0), 0.01f, 0.999f), 4.0f) - 2;
    } else if (const auto slot = map_slots.find(keyword); slot != map_slots.end()) {
        read_map(reader, slot->second, definition);
    } else if (keyword.starts_with("map_") || keyword == "disp" || keyword == "decal" || keyword == "refl") {
        definition.warnings.push_back(fmt::format("{}: the built-in material ignores '{:.60}'",
                                                  reader.get_origin().to_string(), keyword));
    }
}

void MtlLibrary::read_map(const ObjStatementReader& reader, Model::Material::Slot slot,
                          Definition& definition) {
    const std::span<const std::string_view> arguments = reader.get_arguments();
    if (arguments.empty()) return;  // Some exporters write a statement for each unused slot.
    MapStatement statement{reader.get_origin()};
    std::array<float, 3> offset{}, scale{1, 1, 1}, ignored_numbers{};
    std::size_t argument_index = 0;
    while (argument_index + 1 < arguments.size() && arguments[argument_index].starts_with('-')) {
        const std::string_view option = arguments[argument_index++];
        const auto is_option = [&](std::string_view name) { return is_same_name(option, name); };
        if (is_option("-o") || is_option("-s") || is_option("-t") || is_option("-mm")) {
            // All numbers but the first are optional.
            std::array<float, 3>& numbers = is_option("-o")   ? offset
                                            : is_option("-s") ? scale
                                                              : ignored_numbers;
            numbers[0] = reader.get_number(argument_index++);
            for (std::size_t i = 1;
                 i < 3 && argument_index + 1 < arguments.size() && parse_obj_float(arguments[argument_index]);
                 ++i)
                numbers[i] = reader.get_number(argument_index++);
        } else if (is_option("-bm")) {
            const float multiplier = reader.get_number(argument_index++);
            if (slot == Model::Material::Normal) definition.material.normal_scale = multiplier;
        } else if (is_option("-clamp")) {
            const std::string_view value = arguments[argument_index++];
            if (!is_same_name(value, "on") && !is_same_name(value, "off"))
                reader.throw_error(fmt::format("-clamp takes 'on' or 'off', not '{:.60}'", value));
            if (is_same_name(value, "on")) statement.map.texture.sampler.wrap = {Wrap::Clamp, Wrap::Clamp};
        } else if (is_option("-blendu") || is_option("-blendv") || is_option("-boost") || is_option("-cc") ||
                   is_option("-colorspace") || is_option("-imfchan") || is_option("-texres") ||
                   is_option("-type")) {
            ++argument_index;
        } else {
            reader.throw_error(fmt::format("there is no texture option '{:.60}'", option));
        }
        if (!is_option("-o") && !is_option("-s") && !is_option("-bm") && !is_option("-clamp"))
            definition.warnings.push_back(
                fmt::format("{}: the texture option {} is ignored", reader.get_origin().to_string(), option));
    }
    statement.file_name = reader.get_name(argument_index);
    if (statement.file_name.empty()) reader.throw_error("the texture has no file name");
    // The options apply to the file's coordinates, whose v is 1 minus the mesh's.
    statement.map.uv_transform = {scale[0], 0, 0, scale[1], offset[0], 1.0 - offset[1] - scale[1]};
    definition.maps.insert_or_assign(slot, std::move(statement));
}

Model::Material MtlLibrary::load_material(const std::string& name, const Origin& origin) {
    const auto it = definitions_.find(name);
    if (it == definitions_.end()) {
        // Exporters use these names for faces that have no material.
        const bool is_placeholder =
            name.empty() || name == "(null)" || is_same_name(name, "none") || is_same_name(name, "default");
        if (!is_placeholder && definitions_.empty())
            model_.warnings.push_back(
                fmt::format("{}: no material file defines '{:.60}'; the default material is used",
                            origin.to_string(), name));
        else if (!is_placeholder)
            loader_.report_missing_file(origin, fmt::format("material '{:.60}'", name));
        return Definition().material;
    }
    using enum Model::Material::Slot;
    const Definition& definition = it->second;
    Model::Material material = definition.material;
    for (const auto& [slot, statement] : definition.maps) {
        // An opacity map that is also the base map shares its image, whose alpha is linear in any case.
        const bool is_base_file =
            definition.maps.contains(Base) && definition.maps.at(Base).file_name == statement.file_name;
        const bool is_srgb = slot == Base || slot == Emissive || (slot == Opacity && is_base_file);
        // A path is relative to the MTL file, but some exporters make it relative to the OBJ file.
        const bool is_relative_to_obj = !find_referenced_file(statement.origin.file, statement.file_name) &&
                                        find_referenced_file(origin.file, statement.file_name);
        if (const auto image =
                loader_.load_file(statement.file_name, is_srgb ? ColorSpace::Srgb : ColorSpace::Linear,
                                  is_relative_to_obj ? origin : statement.origin))
            material.maps[slot].emplace(statement.map).texture.image = *image;
    }
    if (material.maps[Emissive] && !definition.has_emission) material.emissive = {1, 1, 1};
    converter_.complete_material(material, definition.shininess);
    model_.warnings.insert(model_.warnings.end(), definition.warnings.begin(), definition.warnings.end());
    return material;
}

}  // namespace trilife
