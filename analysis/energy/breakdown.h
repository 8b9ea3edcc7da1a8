#pragma once

#include <algorithm>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <string_view>
#include <vector>

namespace trilife {

/// Rounds to six decimal places, which is one picojoule for a value in microjoules.
inline double round_estimate(double value) {
    return std::round(value * 1e6) / 1e6;
}

/// Sums of a quantity by name, in the order of first use. The names' storage must outlive the object.
class Breakdown {
public:
    void add(std::string_view name, double value) {
        const auto entry = std::ranges::find(entries_, name, &Entry::first);
        (entry == entries_.end() ? entries_.emplace_back(name, 0) : *entry).second += value;
    }

    double get_total() const {
        double total = 0;
        for (const Entry& entry : entries_) total += entry.second;
        return total;
    }

    /// Multiplies every sum by `factor`.
    void scale(double factor) {
        for (Entry& entry : entries_) entry.second *= factor;
    }

    boost::json::object to_json() const {
        boost::json::object object;
        for (const auto& [name, value] : entries_) object[name] = round_estimate(value);
        return object;
    }

private:
    using Entry = std::pair<std::string_view, double>;
    std::vector<Entry> entries_;
};

}  // namespace trilife
