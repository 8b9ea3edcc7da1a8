#pragma once

#include <string>
#include <vector>

namespace trilife {

/// Prints `message` on the standard error and records it for `stats.json`. A repeated message is ignored.
void report_warning(const std::string& message);

/// Returns the warnings of this process, which runs one simulation, in the order in which they were reported.
const std::vector<std::string>& get_warnings();

/// Routes each `SC_REPORT_WARNING` that SystemC would display, such as a third-party model's, to
/// `report_warning`.
void capture_systemc_warnings();

/// Returns `text` as valid UTF-8, which JSON requires, with each control character replaced by a space.
std::string to_printable_text(const std::string& text);

}  // namespace trilife
