#pragma once

#include <memory>

#include "workload/import/gltf_accessor.h"

namespace draco {
class Mesh;
}

namespace trilife {

inline constexpr std::string_view draco_extension_name = "KHR_draco_mesh_compression";

/// The decompressed geometry of one glTF primitive. All functions throw InputError.
class DracoPrimitive {
public:
    /// `extension` is the primitive's KHR_draco_mesh_compression object.
    DracoPrimitive(GltfDocument& document, const GltfValue& extension);
    ~DracoPrimitive();

    /// Returns a triangle list.
    std::vector<std::uint32_t> read_indices() const;
    /// Returns the attribute `semantic` in the format that `accessor` describes, or nullopt if it is not
    /// compressed.
    std::optional<std::vector<float>> read_attribute(std::string_view semantic, const GltfAccessor& accessor);

private:
    GltfDocument& document_;
    const GltfValue extension_;
    std::unique_ptr<draco::Mesh> mesh_;
};

/// Decodes every compressed primitive in a helper process. Throws InputError if the decoder crashes or
/// exceeds a resource limit.
void check_draco_streams(GltfDocument& document);

}  // namespace trilife
