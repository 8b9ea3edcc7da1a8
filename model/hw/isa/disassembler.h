#pragma once

#include <string>

#include "model/hw/isa/program.h"

namespace trilife {

/// Formats one instruction, for example as `ffma.sat r0, -r1, c0[0x10], |r2|`. `header` tells which
/// register indices are predicates and uniform registers.
std::string disassemble(const Instruction& instruction, const ShaderHeader& header);

/// Formats `program` with one line per instruction, prefixed with the instruction's index.
std::string disassemble(const Program& program);

}  // namespace trilife
