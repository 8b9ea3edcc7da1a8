#pragma once

#include <glslang/Include/Types.h>

#include <string>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// Enforces the limits on memory, macro expansion and structs while one shader is compiled; glslang has none
/// of its own. The limits count bytes and tokens, so the result does not depend on the host's speed.
class ResourceLimits {
public:
    explicit ResourceLimits(const ShaderSource& source);
    ResourceLimits(const ResourceLimits&) = delete;
    ResourceLimits& operator=(const ResourceLimits&) = delete;
    ~ResourceLimits();
};

/// Raises the current shader's memory limit in proportion to `source_bytes` of further source text.
void raise_memory_limit(std::size_t source_bytes);

/// Reports an input error at `line` of the current shader, or at no line if it is 0, and ends the process.
/// Wrapped functions use this, because glslang is compiled without exception support.
[[noreturn]] void abort_compilation(int line, const std::string& cause);

/// Aborts the compilation if the struct `type` is too large. glslang visits every nested member whenever a
/// type is used, and their number can double with each struct.
void check_struct_size(const glslang::TSourceLoc& location, const glslang::TType& type);

}  // namespace trilife::compiler
