#include "workload/import/gltf_value.h"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>

#include <cmath>

namespace trilife {

GltfValue GltfValue::operator[](std::string_view key) const {
    if (value_ && !value_->is_object()) throw_expected("an object");
    const boost::json::value* member = value_ ? value_->get_object().if_contains(key) : nullptr;
    return {member && !member->is_null() ? member : nullptr, origin_,
            fmt::format("{}{}{:.60}", path_, path_.empty() ? "" : ".", key)};
}

std::vector<std::string_view> GltfValue::get_keys() const {
    if (!value_ || !value_->is_object()) throw_expected("an object");
    std::vector<std::string_view> keys;
    for (const auto& member : value_->get_object()) keys.emplace_back(member.key());
    return keys;
}

std::vector<GltfValue> GltfValue::get_items() const {
    if (!value_) return {};
    if (!value_->is_array()) throw_expected("an array");
    std::vector<GltfValue> items;
    for (const boost::json::value& item : value_->get_array())
        items.push_back({&item, origin_, fmt::format("{}[{}]", path_, items.size())});
    return items;
}

GltfValue GltfValue::get_item(const GltfValue& reference) const {
    if (value_ && !value_->is_array()) throw_expected("an array");
    const std::uint32_t index = reference.get_integer();
    const boost::json::value* item = value_ ? value_->get_array().if_contains(index) : nullptr;
    if (!item) reference.throw_error(fmt::format("'{}' has no item {}", path_, index));
    return {item, origin_, fmt::format("{}[{}]", path_, index)};
}

std::uint32_t GltfValue::get_integer(std::optional<std::uint32_t> default_value) const {
    if (!value_ && default_value) return *default_value;
    // The specification allows an integer to be written as 3.0 or 3e0.
    const double number = value_ && value_->is_number() ? get_number() : -1;
    if (number < 0 || number > UINT32_MAX || number != std::floor(number))
        throw_expected(fmt::format("an integer from 0 to {}", UINT32_MAX));
    return static_cast<std::uint32_t>(number);
}

double GltfValue::get_number(std::optional<double> default_value) const {
    if (!value_ && default_value) return *default_value;
    if (!value_ || !value_->is_number() || !std::isfinite(value_->to_number<double>()))
        throw_expected("a number");
    return value_->to_number<double>();
}

bool GltfValue::get_bool(bool default_value) const {
    if (!value_) return default_value;
    if (!value_->is_bool()) throw_expected("true or false");
    return value_->get_bool();
}

std::string_view GltfValue::get_string(std::optional<std::string_view> default_value) const {
    if (!value_ && default_value) return *default_value;
    if (!value_ || !value_->is_string()) throw_expected("a string");
    return value_->get_string();
}

std::string GltfValue::serialize() const {
    return value_ ? boost::json::serialize(*value_) : "";
}

Origin GltfValue::get_origin() const {
    return path_.empty() ? *origin_ : Origin{fmt::format("{}: {}", origin_->to_string(), path_)};
}

void GltfValue::throw_expected(std::string_view expected) const {
    throw_error(fmt::format("expected {}, found {:.60}", expected, value_ ? serialize() : "nothing"));
}

}  // namespace trilife
