#include "model/common/probe_text.h"

#include <deque>
#include <string>
#include <unordered_map>

namespace trilife {
namespace {

struct ProbeTextTable {
    std::deque<std::string> texts{""};  // A deque, because the keys of `values` refer to its elements.
    std::unordered_map<std::string_view, std::int64_t> values{{texts.front(), 0}};
};

ProbeTextTable& get_probe_text_table() {
    static ProbeTextTable table;
    return table;
}

}  // namespace

std::int64_t intern_probe_text(std::string_view text) {
    auto& [texts, values] = get_probe_text_table();
    if (const auto it = values.find(text); it != values.end()) return it->second;
    const std::int64_t value = std::ssize(texts);
    values.emplace(texts.emplace_back(text), value);
    return value;
}

std::string_view get_probe_text(std::int64_t value) {
    return get_probe_text_table().texts.at(value);
}

}  // namespace trilife
