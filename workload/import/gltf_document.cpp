#include "workload/import/gltf_document.h"

#include <fmt/format.h>

#include <boost/beast/core/detail/base64.hpp>
#include <boost/json/parser.hpp>

#include <charconv>
#include <cstring>

#include "base/input_files.h"
#include "base/text.h"
#include "workload/import/model.h"

namespace trilife {

GltfDocument::GltfDocument(const std::filesystem::path& path)
    : origin_{path.string()},
      file_bytes_(read_file(path, Model::max_file_bytes)),
      input_byte_count_(file_bytes_.size()) {
    std::string_view text = strip_bom(file_bytes_);
    const bool is_glb = file_bytes_.starts_with("glTF");
    if (is_glb) {
        struct {
            std::uint32_t magic, version, length, json_length, json_type;
        } header{};
        std::memcpy(&header, file_bytes_.data(), std::min(file_bytes_.size(), sizeof header));
        if (file_bytes_.size() < std::max<std::size_t>(header.length, sizeof header + header.json_length))
            throw InputError(origin_, "the GLB file is truncated");
        constexpr std::size_t chunk_header_bytes = 8;
        const std::size_t binary_offset =
            sizeof header + (std::size_t{header.json_length} + 3) / 4 * 4 + chunk_header_bytes;
        if (binary_offset <= text.size()) binary_chunk_ = text.substr(binary_offset);
        text = text.substr(sizeof header, header.json_length);
        text = text.substr(0, text.find('\0'));
    }
    boost::json::parse_options options;
    options.max_depth = 128;
    options.allow_invalid_utf8 = true;
    boost::json::parser parser({}, options);
    boost::json::error_code error;
    const std::size_t parsed_length = parser.write(text.data(), text.size(), error);
    if (error) {
        const auto line = static_cast<int>(std::ranges::count(text.substr(0, parsed_length), '\n')) + 1;
        throw InputError({origin_.file, is_glb ? 0 : line}, "not valid JSON: " + error.message());
    }
    json_ = parser.release();
    if (!is_glb) std::string().swap(file_bytes_);
}

bool GltfDocument::is_version_1() const {
    // Version 1 may omit `asset`, but it stores its nodes in an object instead of an array.
    const boost::json::value* nodes = json_.is_object() ? json_.get_object().if_contains("nodes") : nullptr;
    return nodes && nodes->is_object() && !get_root()["asset"]["version"].serialize().starts_with("\"2");
}

std::string_view GltfDocument::read_buffer(const GltfValue& reference) {
    const GltfValue uri = get_item("buffers", reference)["uri"];
    const std::uint32_t index = reference.get_integer();
    if (!uri && index == 0 && binary_chunk_) return *binary_chunk_;
    const auto [entry, is_new] = buffers_.try_emplace(index);
    std::string& bytes = entry->second;
    if (!is_new) return bytes;
    if (std::optional<std::string> embedded = decode_data_uri(uri)) return bytes = std::move(*embedded);
    try {
        bytes = read_file(resolve_input_path(std::filesystem::path(origin_.file).parent_path(),
                                             decode_percent_escapes(uri.get_string())),
                          Model::max_file_bytes);
    } catch (const InputError& error) {
        uri.throw_error(error.what());
    }
    input_byte_count_ += bytes.size();
    return bytes;
}

std::string_view GltfDocument::read_buffer_view(const GltfValue& reference) {
    const GltfValue view = get_item("bufferViews", reference);
    const std::string_view buffer = read_buffer(view["buffer"]);
    const std::uint64_t offset = view["byteOffset"].get_integer(0), length = view["byteLength"].get_integer();
    if (offset + length > buffer.size())
        view.throw_error(fmt::format("the bufferView ends at byte {} and exceeds its buffer of {} bytes",
                                     offset + length, buffer.size()));
    return buffer.substr(offset, length);
}

void GltfDocument::count_decoded_values(std::uint64_t value_count) {
    const std::uint64_t limit = (1 << 27) + 100 * input_byte_count_;
    if ((decoded_value_count_ += value_count) > limit)
        throw InputError(origin_, fmt::format("the decoded meshes exceed the limit of {} values", limit));
}

std::optional<std::string> decode_data_uri(const GltfValue& uri) {
    const std::string_view text = uri.get_string();
    if (!is_same_name(text.substr(0, 5), "data:")) return std::nullopt;
    const std::size_t comma = text.find(',');
    const std::string_view payload = text.substr(comma + 1);
    if (comma == std::string_view::npos) uri.throw_error("the data URI has no comma");
    if (!text.substr(0, comma).ends_with(";base64")) return decode_percent_escapes(payload);
    std::string bytes(payload.size() / 4 * 3 + 3, '\0');
    const auto [byte_count, digit_count] =
        boost::beast::detail::base64::decode(bytes.data(), payload.data(), payload.size());
    if (digit_count < payload.size() && payload[digit_count] != '=')
        uri.throw_error(fmt::format("character {} of the data is not base64", digit_count + 1));
    bytes.resize(byte_count);
    return bytes;
}

std::string decode_percent_escapes(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        unsigned code = 0;
        const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                               std::from_chars(&uri[i + 1], &uri[i + 1] + 2, code, 16).ptr == &uri[i + 1] + 2;
        text.push_back(is_escape ? static_cast<char>(code) : uri[i]);
        if (is_escape) i += 2;
    }
    return text;
}

}  // namespace trilife
