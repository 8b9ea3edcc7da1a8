#pragma once

#include "workload/import/model.h"

namespace trilife {

/// Returns the smallest index size in bytes for `vertex_count` vertices. The index 0xffff is reserved for
/// restart.
inline int get_min_index_bytes(std::size_t vertex_count) {
    return vertex_count < 0xffff ? 2 : 4;
}

/// Converts a strip, fan or loop to a list of the same primitives, in the same order and with the same
/// winding.
void convert_to_list(Mesh& mesh);

/// Replaces `model.meshes` by their concatenation. Throws InputError with `origin` if they mix triangles,
/// lines and points.
void merge_parts(Model& model, const Origin& origin);

}  // namespace trilife
