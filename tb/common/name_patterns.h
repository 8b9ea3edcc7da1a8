#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trilife {

/// Returns the indices of the hierarchical `names` in which the glob `pattern` matches consecutive
/// components, in any letter case. So `gpc0.sm*` matches every SM of GPC 0, and everything in those SMs.
std::vector<int> match_names(std::span<const std::string_view> names, const std::string& pattern);

/// Returns the name in `names`, or the trailing components of one, with the smallest edit distance to
/// `pattern`. Returns an empty string if `names` is empty.
std::string_view find_nearest_suffix(std::span<const std::string_view> names, const std::string& pattern);

}  // namespace trilife
