#pragma once

#include "workload/import/gltf_document.h"
#include "workload/mesh.h"

namespace trilife {

/// A glTF accessor in any of its forms: strided, normalized, quantized, sparse, or without a buffer view. All
/// functions throw InputError.
class GltfAccessor {
public:
    /// `reference` is the accessor's index. Its elements must have between `min_components` and
    /// `max_components` components.
    GltfAccessor(GltfDocument& document, const GltfValue& reference, int min_components, int max_components);

    std::vector<float> read_floats() const;
    /// The component type must be an unsigned integer.
    std::vector<std::uint32_t> read_indices() const;

    /// Returns the GPU format that stores the values exactly, in the file's size if the GPU has that format.
    AttributeType get_attribute_type() const;

    std::size_t element_count = 0;
    int component_count = 0;
    bool is_normalized = false;

private:
    template <class Value>
    std::vector<Value> read_values() const;

    GltfDocument& document_;
    GltfValue json_;
};

}  // namespace trilife
