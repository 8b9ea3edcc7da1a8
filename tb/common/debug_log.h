#pragma once

#include <string>
#include <vector>

namespace trilife {

/// Enables the debug log of every Module whose name matches one of `patterns` (see `match_names`), and prints
/// each message as one line on the standard error. Call it after constructing the model. Throws InputError
/// for a pattern that matches no module.
void enable_debug_logs(const std::vector<std::string>& patterns);

}  // namespace trilife
