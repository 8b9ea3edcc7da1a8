#pragma once

#include <glm/mat4x4.hpp>

#include <span>

#include "workload/import/gltf_document.h"
#include "workload/mesh.h"

namespace trilife {

/// The deformation that is applied to a primitive once, on the host.
struct GltfPose {
    std::vector<double> morph_weights;
    /// Transforms from bind space to world space; empty without a skin.
    std::span<const glm::dmat4> joint_matrices;
};

/// Returns true if a skin deforms `primitive`, which then ignores its node's transform.
bool is_skinned(const GltfValue& primitive, const GltfPose& pose);

/// Reads a primitive in `pose`, with the file's topology, vertex order and index order. Returns nullopt if it
/// has nothing to draw. Appends to `warnings`, and throws InputError.
std::optional<Mesh> read_gltf_primitive(GltfDocument& document, const GltfValue& primitive,
                                        const GltfPose& pose, std::vector<std::string>& warnings);

}  // namespace trilife
