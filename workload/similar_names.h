#pragma once

#include <string_view>

namespace trilife {

/// Returns true if `name` is plausibly a misspelling of `candidate`. Ignoring letter case and punctuation,
/// either one contains the other, or they differ by at most one edit for every three characters.
bool is_similar_name(std::string_view name, std::string_view candidate);

}  // namespace trilife
