#pragma once

#include <stdexcept>
#include <string>

#include "model/common/counter.h"
#include "model/common/hierarchy.h"

namespace trilife {

/// Returns the sum of the counters whose full names start with `prefix` and end with `suffix`. Throws
/// `std::logic_error` if none matches.
inline std::uint64_t sum_counters(const std::string& suffix, const std::string& prefix = "") {
    std::uint64_t sum = 0;
    bool has_match = false;
    for (const Counter* counter : find_all<Counter>()) {
        const std::string name = std::string(".") + counter->name();
        if (!name.ends_with("." + suffix) || !name.starts_with("." + prefix)) continue;
        sum += counter->value();
        has_match = true;
    }
    if (!has_match) throw std::logic_error("no counter is named " + prefix + "*" + suffix);
    return sum;
}

}  // namespace trilife
