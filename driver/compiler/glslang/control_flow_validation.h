#pragma once

namespace trilife::compiler {

/// Prepares the wrappers around SPIRV-Tools' control-flow validation for one module. If `is_enabled` is
/// false, the validator skips its checks of structured control flow and of dominance.
void reset_control_flow_validation(bool is_enabled);

}  // namespace trilife::compiler
