#pragma once

namespace trilife {

/// The capacity of a batch. A batch exceeds it only if a single primitive does.
struct BatchLimits {
    int vertex_count = 0, index_count = 0, primitive_count = 0, instance_count = 1;
};

}  // namespace trilife
