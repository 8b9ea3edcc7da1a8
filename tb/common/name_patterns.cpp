#include "tb/common/name_patterns.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"

namespace trilife {
namespace {

// `fnmatch` recognises only slashes as separators.
std::string dots_to_slashes(std::string_view name) {
    std::string path(name);
    std::ranges::replace(path, '.', '/');
    return path;
}

/// Returns the offset of the component after the one at `offset`, or `npos`.
std::size_t find_next_component(std::string_view name, std::size_t offset) {
    const std::size_t dot = name.find('.', offset);
    return dot == std::string_view::npos ? dot : dot + 1;
}

}  // namespace

std::vector<int> match_names(std::span<const std::string_view> names, const std::string& pattern) {
    const std::string path_pattern = dots_to_slashes(pattern);
    std::vector<int> matches;
    for (int i = 0; i < std::ssize(names); ++i) {
        const std::string path = dots_to_slashes(names[i]);
        for (std::size_t offset = 0; offset < path.size(); offset = find_next_component(names[i], offset)) {
            if (fnmatch(path_pattern.c_str(), &path[offset], FNM_LEADING_DIR | FNM_CASEFOLD) != 0) continue;
            matches.push_back(i);
            break;
        }
    }
    return matches;
}

std::string_view find_nearest_suffix(std::span<const std::string_view> names, const std::string& pattern) {
    std::vector<std::string_view> suffixes;
    for (const std::string_view name : names)
        for (std::size_t offset = 0; offset < name.size(); offset = find_next_component(name, offset))
            suffixes.push_back(name.substr(offset));
    return suffixes.empty() ? "" : find_nearest_name(pattern, suffixes);
}

}  // namespace trilife
