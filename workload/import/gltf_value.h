#pragma once

#include <boost/json/value.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"

namespace trilife {

/// A JSON value of a glTF file, which may be absent. Each getter throws InputError, with the file and the
/// JSON path, if the value has another type, or if it is absent and there is no default.
class GltfValue {
public:
    /// `root` and `origin` must outlive the object and all values derived from it.
    GltfValue(const boost::json::value& root, const Origin& origin) : value_(&root), origin_(&origin) {}

    explicit operator bool() const { return value_ != nullptr; }

    /// Returns a member of an object. Every member of an absent object is absent.
    GltfValue operator[](std::string_view key) const;
    GltfValue get_extension(std::string_view name) const { return (*this)["extensions"][name]; }
    std::vector<std::string_view> get_keys() const;

    /// An absent array has no items.
    std::vector<GltfValue> get_items() const;
    /// Returns the item of this array whose index is the value `reference`.
    GltfValue get_item(const GltfValue& reference) const;

    std::uint32_t get_integer(std::optional<std::uint32_t> default_value = {}) const;
    double get_number(std::optional<double> default_value = {}) const;
    bool get_bool(bool default_value) const;
    std::string_view get_string(std::optional<std::string_view> default_value = {}) const;

    template <class Number, std::size_t size>
    std::array<Number, size> get_numbers(std::array<Number, size> numbers) const {
        const std::vector<GltfValue> items = get_items();
        if (value_ && items.size() != size) throw_expected(std::to_string(size) + " numbers");
        std::ranges::transform(items, numbers.begin(),
                               [](const GltfValue& item) { return static_cast<Number>(item.get_number()); });
        return numbers;
    }

    /// Returns the JSON text, which is empty for an absent value.
    std::string serialize() const;
    /// Returns the file and the JSON path, for a message.
    Origin get_origin() const;
    [[noreturn]] void throw_error(const std::string& cause) const { throw InputError(get_origin(), cause); }
    [[noreturn]] void throw_expected(std::string_view expected) const;

private:
    GltfValue(const boost::json::value* value, const Origin* origin, std::string path)
        : value_(value), origin_(origin), path_(std::move(path)) {}

    const boost::json::value* value_;
    const Origin* origin_;
    std::string path_;
};

}  // namespace trilife
