#pragma once

#include <glslang/MachineIndependent/localintermediate.h>

namespace trilife::compiler {

/// Assigns locations to the vertex attributes or colour outputs that the shader uses and that have none. As
/// in Mesa, larger variables go first and equal ones in declaration order, each into the lowest free range.
void assign_missing_locations(glslang::TIntermediate& tree);

}  // namespace trilife::compiler
