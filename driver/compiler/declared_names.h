#pragma once

#include <set>
#include <string>

#include "driver/compiler/compiler.h"

namespace trilife {

/// Returns the qualified names, without array indices, of the uniforms and samplers that `source` declares,
/// including those that it does not use. Parses the shader, and throws InputError if it is invalid.
std::set<std::string> get_declared_uniform_names(const ShaderSource& source, Stage stage);

}  // namespace trilife
