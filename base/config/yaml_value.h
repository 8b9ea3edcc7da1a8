#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"

namespace trilife {

/// A value of a user's YAML document, with its source location. Aliases and merge keys are resolved, and
/// duplicate keys are rejected. An accessor throws InputError, with the file and line, if the value has the
/// wrong type or range.
class YamlValue {
public:
    struct Entry;

    static constexpr std::uintmax_t max_file_bytes = 64 << 20;
    static constexpr int max_depth = 64;
    /// The maximum number of values that alias expansion may add.
    static constexpr std::int64_t max_aliased_values = 20'000'000;

    static YamlValue load(const std::filesystem::path& path);
    /// Parses `text` that is not from a file, such as an option's value. Every value in it has the location
    /// `origin`.
    static YamlValue parse(const std::string& text, const Origin& origin);

    bool is_null() const;
    bool is_scalar() const;
    bool is_list() const;
    bool is_map() const;

    /// Returns the number of values in this subtree, with aliases expanded.
    std::int64_t get_value_count() const;

    Origin get_origin() const;
    /// Returns the location of the first line of the text, which for a block scalar is the line after the
    /// `|`.
    Origin get_text_origin() const;
    [[noreturn]] void throw_error(const std::string& reason) const;

    const std::string& get_text() const;
    bool to_bool() const;
    /// See `parse_number`.
    double to_number(std::string_view unit = {}) const;
    std::int64_t to_integer(std::int64_t min, std::int64_t max, std::string_view unit = {}) const;
    /// Returns the index of this value in `names`, ignoring letter case.
    std::size_t to_choice_index(std::span<const std::string_view> names) const;

    std::span<const YamlValue> get_items() const;
    /// Returns the entries of a map in file order. A null value has no entries.
    std::span<const Entry> get_entries() const;

    /// Returns the value of `key`, ignoring letter case, or null. Use it for maps whose keys the file format
    /// defines.
    const YamlValue* find(std::string_view key) const;
    const YamlValue& at(std::string_view key) const;
    /// Rejects a key that is not in `keys`, naming the nearest valid one, and a key that occurs in two
    /// spellings.
    void check_keys(std::span<const std::string_view> keys) const;
    void check_keys(std::initializer_list<std::string_view> keys) const {
        check_keys({keys.begin(), keys.size()});
    }

    // These return a scalar, list or map with new contents and the same source location.
    YamlValue copy_with_text(std::string text) const;
    YamlValue copy_with_items(std::vector<YamlValue> items) const;
    YamlValue copy_with_entries(std::vector<Entry> entries) const;

private:
    struct Node;
    class Builder;

    explicit YamlValue(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
    static YamlValue create_with_limit_check(Node node);
    [[noreturn]] void throw_type_error(std::string_view expected) const;

    std::shared_ptr<const Node> node_;
};

struct YamlValue::Entry {
    YamlValue key, value;
};

}  // namespace trilife
