#pragma once

#include "base/config/yaml_value.h"

namespace trilife {

struct YamlValue::Node {
    enum class Kind : std::uint8_t { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    bool is_block_scalar = false;
    int line = 0;
    int depth = 1;
    std::int64_t value_count = 1;  // The number of values in this subtree, with aliases expanded.
    std::shared_ptr<const std::string> file;
    std::string text;
    std::vector<YamlValue> items;
    std::vector<Entry> entries;
};

}  // namespace trilife
