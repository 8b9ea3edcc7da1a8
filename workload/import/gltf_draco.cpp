#include "workload/import/gltf_draco.h"

#include <draco/compression/decode.h>

#include "workload/import/trial_read.h"

namespace trilife {
DracoPrimitive::DracoPrimitive(GltfDocument& document, const GltfValue& extension)
    : document_(document), extension_(extension) {
    const std::string_view stream = document.read_buffer_view(extension["bufferView"]);
    draco::DecoderBuffer buffer;
    buffer.Init(stream.data(), stream.size());
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok())
        extension.throw_error("the Draco stream is corrupt: " + result.status().error_msg_string());
    mesh_ = std::move(result).value();
}

DracoPrimitive::~DracoPrimitive() = default;

std::vector<std::uint32_t> DracoPrimitive::read_indices() const {
    document_.count_decoded_values(std::uint64_t{3} * mesh_->num_faces());
    std::vector<std::uint32_t> indices;
    for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face)
        for (const draco::PointIndex& point : mesh_->face(face)) indices.push_back(point.value());
    return indices;
}

std::optional<std::vector<float>> DracoPrimitive::read_attribute(std::string_view semantic,
                                                                 const GltfAccessor& accessor) {
    const GltfValue unique_id = extension_["attributes"][semantic];
    if (!unique_id) return std::nullopt;
    const std::int32_t index = mesh_->GetAttributeIdByUniqueId(unique_id.get_integer());
    if (index < 0) unique_id.throw_error("the Draco stream has no attribute with this id");
    draco::PointAttribute& attribute = *mesh_->attribute(index);
    attribute.set_normalized(
        accessor.is_normalized);  // Encoders do not always copy the flag into the stream.
    const std::size_t width = accessor.component_count;
    document_.count_decoded_values(width * mesh_->num_points());
    std::vector<float> values(width * mesh_->num_points());
    for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
        const draco::AttributeValueIndex value = attribute.mapped_index(point);
        if (value.value() >= attribute.size() ||
            !attribute.ConvertValue(value, static_cast<std::int8_t>(width), &values[point.value() * width]))
            unique_id.throw_error("the Draco stream has an invalid value for this attribute");
    }
    return values;
}

void check_draco_streams(GltfDocument& document) {
    std::map<std::uint32_t, std::string_view> streams;
    for (const GltfValue& mesh : document.get_root()["meshes"].get_items())
        for (const GltfValue& primitive : mesh["primitives"].get_items())
            if (const GltfValue view = primitive.get_extension(draco_extension_name)["bufferView"])
                streams[view.get_integer()] = document.read_buffer_view(view);
    if (streams.empty()) return;
    std::uint64_t byte_count = 0;
    std::vector<std::string> arguments;
    for (const auto& stream : streams) {
        document.count_decoded_values(stream.second.size());  // Buffer views may overlap.
        byte_count += arguments.emplace_back(stream.second).size();
    }
    run_trial_read("Draco", std::move(arguments), byte_count, document.get_root().get_origin());
}

}  // namespace trilife
