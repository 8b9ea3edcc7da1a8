#pragma once

#include <cstddef>
#include <string_view>

namespace trilife {

/// Returns the Levenshtein distance between `a` and `b`. Characters are compared as by `is_same_name`.
std::size_t compute_edit_distance(std::string_view a, std::string_view b);

}  // namespace trilife
