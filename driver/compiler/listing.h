#pragma once

#include <string>

#include "driver/compiler/compiler.h"

namespace trilife {

/// Returns the disassembly, with each run of instructions annotated with its source line.
std::string format_disassembly(const CompiledShader& shader);

/// Returns one line per branch and loop of the source, with the optimization decision and its reason.
std::string format_decisions(const CompiledShader& shader);

/// Returns the shader's cost per thread: instructions by pipe, registers, spills and local memory.
std::string format_costs(const CompiledShader& shader);

}  // namespace trilife
