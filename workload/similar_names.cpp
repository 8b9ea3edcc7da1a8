#include "workload/similar_names.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "base/edit_distance.h"

namespace trilife {
namespace {

std::string normalize_name(std::string_view name) {
    constexpr std::size_t max_compared_length = 200;
    std::string normalized;
    for (const unsigned char character : name.substr(0, max_compared_length))
        if (std::isalnum(character) || character > 0x7f)
            normalized.push_back(static_cast<char>(std::tolower(character)));
    return normalized;
}

}  // namespace

bool is_similar_name(std::string_view name, std::string_view candidate) {
    std::string shorter = normalize_name(name), longer = normalize_name(candidate);
    if (shorter.size() > longer.size()) std::swap(shorter, longer);
    if (shorter.size() >= 3 && longer.find(shorter) != std::string::npos) return true;
    // A transposition counts as two edits, which would exceed the threshold of a short name.
    const std::size_t distance = compute_edit_distance(shorter, longer);
    return 3 * distance <= longer.size() + 1 ||
           (distance == 2 && std::ranges::is_permutation(shorter, longer));
}

}  // namespace trilife
