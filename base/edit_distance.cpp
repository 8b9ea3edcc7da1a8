#include "base/edit_distance.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace trilife {

std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 0; i < a.size(); ++i) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t substitution = diagonal + !is_same_name(a.substr(i, 1), b.substr(j - 1, 1));
            diagonal = std::exchange(row[j], std::min({substitution, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace trilife
