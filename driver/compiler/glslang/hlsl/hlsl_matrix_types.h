#pragma once

#include <cstdint>
#include <vector>

class TIntermNode;

namespace trilife::compiler::hlsl {

// A SPIR-V matrix has at least two floating-point vectors of at least two components. HLSL has no such
// limits.

/// Replaces each matrix type of one column in `tree` with a vector, and each 1x1 matrix with an array of one
/// scalar.
void replace_single_column_matrices(TIntermNode& tree);

/// Returns a copy of the module `words` for validation, in which integer, bool and single-row matrices are
/// arrays of vectors. Such matrices are only constructed, copied and indexed, so the instructions stay valid.
/// The translator reads the original, in which uniforms and attributes keep their matrix layout.
std::vector<std::uint32_t> replace_matrices_with_arrays(const std::vector<std::uint32_t>& words);

}  // namespace trilife::compiler::hlsl
