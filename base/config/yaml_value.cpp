#include "base/config/yaml_value.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/config/yaml_node.h"
#include "base/text.h"

namespace trilife {

YamlValue YamlValue::copy_with_text(std::string text) const {
    Node node = *node_;
    node.text = std::move(text);
    return create_with_limit_check(std::move(node));
}

YamlValue YamlValue::copy_with_items(std::vector<YamlValue> items) const {
    Node node = *node_;
    node.items = std::move(items);
    return create_with_limit_check(std::move(node));
}

YamlValue YamlValue::copy_with_entries(std::vector<Entry> entries) const {
    Node node = *node_;
    node.entries = std::move(entries);
    return create_with_limit_check(std::move(node));
}

// Variable substitution can expand a document exponentially, as aliases can, so the same limits apply.
YamlValue YamlValue::create_with_limit_check(Node node) {
    const std::int64_t previous_value_count = std::exchange(node.value_count, 1);
    const auto add_child = [&](const YamlValue& child) {
        node.depth = std::max(node.depth, child.node_->depth + 1);
        node.value_count += child.node_->value_count;
    };
    for (const YamlValue& item : node.items) add_child(item);
    for (const Entry& entry : node.entries) add_child(entry.value);
    YamlValue value(std::make_shared<Node>(std::move(node)));
    if (value.node_->depth > max_depth ||
        value.node_->value_count - previous_value_count > max_aliased_values)
        value.throw_error(fmt::format("variables expand to more than the limit of {} values or {} levels",
                                      max_aliased_values, max_depth));
    return value;
}

bool YamlValue::is_null() const {
    return node_->kind == Node::Kind::Null;
}
bool YamlValue::is_scalar() const {
    return node_->kind == Node::Kind::Scalar;
}
bool YamlValue::is_list() const {
    return node_->kind == Node::Kind::List;
}
bool YamlValue::is_map() const {
    return node_->kind == Node::Kind::Map;
}

std::int64_t YamlValue::get_value_count() const {
    return node_->value_count;
}

Origin YamlValue::get_origin() const {
    return {*node_->file, node_->line};
}

Origin YamlValue::get_text_origin() const {
    return {*node_->file, node_->line + node_->is_block_scalar};
}

void YamlValue::throw_error(const std::string& reason) const {
    throw InputError(get_origin(), reason);
}

void YamlValue::throw_type_error(std::string_view expected) const {
    const std::string actual = is_null()   ? "nothing"
                               : is_list() ? "a list"
                               : is_map()  ? "a map"
                                           : fmt::format("'{:.60}'", node_->text);
    throw_error(fmt::format("expected {}, found {}", expected, actual));
}

const std::string& YamlValue::get_text() const {
    if (!is_scalar()) throw_type_error("a name or text");
    return node_->text;
}

bool YamlValue::to_bool() const {
    constexpr std::string_view spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (std::size_t i = 0; i < std::size(spellings); ++i)
        if (is_same_name(node_->text, spellings[i])) return i % 2 == 1;
    throw_type_error("true or false");
}

double YamlValue::to_number(std::string_view unit) const {
    if (!is_scalar()) throw_type_error("a number");
    try {
        return parse_number(node_->text, unit);
    } catch (const InputError& error) {
        throw_error(error.what());
    }
}

std::int64_t YamlValue::to_integer(std::int64_t min, std::int64_t max, std::string_view unit) const {
    if (const auto parsed = is_scalar() ? parse_integer(node_->text, min, max, unit) : std::nullopt)
        return *parsed;
    to_number(unit);  // Throws a more specific error if the value is not a number.
    throw_type_error(fmt::format("an integer from {} to {}", min, max));
}

std::size_t YamlValue::to_choice_index(std::span<const std::string_view> names) const {
    for (std::size_t i = 0; i < names.size(); ++i)
        if (is_scalar() && is_same_name(node_->text, names[i])) return i;
    throw_type_error(fmt::format("one of {}", fmt::join(names, ", ")));
}

std::span<const YamlValue> YamlValue::get_items() const {
    if (!is_list()) throw_type_error("a list");
    return node_->items;
}

std::span<const YamlValue::Entry> YamlValue::get_entries() const {
    if (!is_map() && !is_null()) throw_type_error("a map of keys and values");
    return node_->entries;
}

const YamlValue* YamlValue::find(std::string_view key) const {
    for (const Entry& entry : get_entries())
        if (is_same_name(entry.key.get_text(), key)) return &entry.value;
    return nullptr;
}

const YamlValue& YamlValue::at(std::string_view key) const {
    if (const YamlValue* value = find(key)) return *value;
    throw_error(fmt::format("the key '{}' is missing", key));
}

void YamlValue::check_keys(std::span<const std::string_view> keys) const {
    for (const Entry& entry : get_entries()) {
        const std::string& name = entry.key.get_text();
        if (std::ranges::none_of(keys, [&](std::string_view key) { return is_same_name(name, key); }))
            entry.key.throw_error(fmt::format("unknown key '{:.60}'; the nearest valid key is '{}'", name,
                                              find_nearest_name(name, keys)));
        if (find(name) != &entry.value) entry.key.throw_error(fmt::format("duplicate key '{}'", name));
    }
}

}  // namespace trilife
