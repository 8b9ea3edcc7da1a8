#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "workload/import/gltf_value.h"

namespace trilife {

/// The container of a .gltf or .glb file: its JSON, and its buffers, which are read on first use. All
/// functions throw InputError.
class GltfDocument {
public:
    explicit GltfDocument(const std::filesystem::path& path);
    GltfDocument(const GltfDocument&) = delete;
    GltfDocument& operator=(const GltfDocument&) = delete;

    GltfValue get_root() const { return {json_, origin_}; }
    /// Returns the item of the top-level array `array_name` whose index is the value `reference`.
    GltfValue get_item(std::string_view array_name, const GltfValue& reference) const {
        return get_root()[array_name].get_item(reference);
    }
    bool is_version_1() const;

    /// Returns the bytes of the buffer view whose index is the value `reference`.
    std::string_view read_buffer_view(const GltfValue& reference);

    /// Counts 32-bit values that are about to be decoded or copied. A small file can reference the same data
    /// any number of times, so the total is limited in proportion to the bytes read.
    void count_decoded_values(std::uint64_t value_count);

private:
    std::string_view read_buffer(const GltfValue& reference);

    const Origin origin_;
    std::string file_bytes_;  ///< The file contents, which are retained only for a GLB file.
    std::optional<std::string_view> binary_chunk_;  ///< A view of `file_bytes_`.
    boost::json::value json_;
    std::map<std::uint32_t, std::string> buffers_;
    std::uint64_t input_byte_count_ = 0, decoded_value_count_ = 0;
};

/// Returns the contents of a `data:` URI, or nullopt for any other URI.
std::optional<std::string> decode_data_uri(const GltfValue& uri);

/// Replaces each escape such as `%20` by its byte.
std::string decode_percent_escapes(std::string_view uri);

}  // namespace trilife
