#pragma once

#include "model/functional/packets/geometry.h"

namespace trilife {

/// Returns the index of the element of `attribute` that the vertex in `lane` of `batch` reads.
inline std::uint32_t get_element_index(const VertexAttribute& attribute, const Batch& batch,
                                       std::size_t lane) {
    return attribute.divisor ? batch.draw->call.first_instance + batch.get_instance(lane) / attribute.divisor
                             : batch.vertex_ids[lane];
}

/// Fills `batch.inputs` with the inputs that the vertex shader's header lists. `memory` points to GPU address
/// 0.
void read_vertex_inputs(Batch& batch, const std::uint8_t* memory);

}  // namespace trilife
