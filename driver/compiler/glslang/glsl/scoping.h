#pragma once

namespace trilife::compiler {

/// Discards the lookahead of the previous GLSL shader. Call this before parsing each one.
void reset_scanner_state();

}  // namespace trilife::compiler
