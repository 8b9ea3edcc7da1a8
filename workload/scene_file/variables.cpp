#include "workload/scene_file/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <optional>
#include <vector>

#include "base/text.h"

namespace trilife {
namespace {

constexpr std::size_t max_substituted_bytes = 64 << 20;
constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// Returns the index of the entry called `name`, preferring an exact match to a case-insensitive one, or
/// `entries.size()` if there is none.
std::size_t find_entry_index(std::span<const YamlValue::Entry> entries, std::string_view name) {
    auto it = std::ranges::find_if(entries, [&](const auto& entry) { return entry.key.get_text() == name; });
    if (it == entries.end())
        it = std::ranges::find_if(
            entries, [&](const auto& entry) { return is_same_name(entry.key.get_text(), name); });
    return static_cast<std::size_t>(it - entries.begin());
}

std::string format_key_suggestion(std::span<const YamlValue::Entry> entries, std::string_view name) {
    std::vector<std::string_view> names;
    for (const YamlValue::Entry& entry : entries) names.emplace_back(entry.key.get_text());
    return trilife::format_nearest_name_hint(name, names);
}

/// Returns a copy of `parent` with the value at `path` replaced by `text`. Only an existing value can be set,
/// so that a misspelled uniform name is an error instead of a new uniform.
YamlValue apply_setting(const YamlValue& parent, std::span<const std::string> path, const std::string& text,
                        const Origin& origin) {
    // The new value inherits the origin of the old one, so file names stay relative to the scene file.
    if (path.empty()) return YamlValue::parse(text, parent.get_origin());
    const std::string& segment = path.front();
    if (parent.is_list()) {
        std::vector<YamlValue> items(parent.get_items().begin(), parent.get_items().end());
        std::size_t index = 0;
        const auto [end, error] = std::from_chars(segment.data(), segment.data() + segment.size(), index);
        if (error != std::errc{} || *end != '\0' || index >= items.size())
            throw InputError(origin, fmt::format("the list at {} has {} items, counted from 0, and no '{}'",
                                                 parent.get_origin().to_string(), items.size(), segment));
        items[index] = apply_setting(items[index], path.subspan(1), text, origin);
        return parent.copy_with_items(std::move(items));
    }
    std::vector<YamlValue::Entry> entries;
    if (parent.is_map()) entries.assign(parent.get_entries().begin(), parent.get_entries().end());
    const std::size_t index = find_entry_index(entries, segment);
    if (index == entries.size())
        throw InputError(
            origin, fmt::format("there is no '{}' to set at {}{}", segment, parent.get_origin().to_string(),
                                format_key_suggestion(entries, segment)));
    entries[index].value = apply_setting(entries[index].value, path.subspan(1), text, origin);
    return parent.copy_with_entries(std::move(entries));
}

YamlValue apply_setting(const YamlValue& scene, const std::string& setting) {
    const Origin origin{"--set " + setting};
    const std::size_t separator = setting.find('=');
    if (separator == std::string::npos) throw InputError(origin, "expected KEY=VALUE");
    std::vector<std::string> path;
    boost::split(path, setting.substr(0, separator), [](char character) { return character == '.'; });
    for (std::string& segment : path) boost::trim(segment);
    path.front() = "variables";
    const YamlValue* variables = scene.find("variables");
    const bool is_variable = variables && (variables->find(path.at(1)) || !scene.find(path.at(1)));
    return apply_setting(scene, std::span(path).subspan(is_variable ? 0 : 1), setting.substr(separator + 1),
                         origin);
}

class VariableSubstituter {
public:
    /// A variable may refer to variables that are defined before it.
    explicit VariableSubstituter(const YamlValue& variables) {
        for (const auto& [name, value] : variables.get_entries()) {
            if (name.get_text().empty() ||
                name.get_text().find_first_not_of(name_characters) != std::string::npos)
                name.throw_error("a variable name may contain only letters, digits and '_'");
            variables_.push_back({name, substitute_value(value).value_or(value)});
        }
    }

    /// Returns `value` with its variables substituted, or nullopt if it uses none.
    std::optional<YamlValue> substitute_value(const YamlValue& value) {
        if (value.is_scalar()) return substitute_scalar(value);
        bool is_changed = false;
        const auto substitute_child = [&](YamlValue& child) {
            if (std::optional<YamlValue> substituted = substitute_value(child)) {
                child = std::move(*substituted);
                is_changed = true;
            }
        };
        if (value.is_list()) {
            std::vector<YamlValue> items(value.get_items().begin(), value.get_items().end());
            std::ranges::for_each(items, substitute_child);
            return is_changed ? std::optional(value.copy_with_items(std::move(items))) : std::nullopt;
        }
        std::vector<YamlValue::Entry> entries(value.get_entries().begin(), value.get_entries().end());
        for (YamlValue::Entry& entry : entries) substitute_child(entry.value);
        return is_changed ? std::optional(value.copy_with_entries(std::move(entries))) : std::nullopt;
    }

private:
    std::optional<YamlValue> substitute_scalar(const YamlValue& value) {
        const std::string& text = value.get_text();
        if (text.find('$') == std::string::npos) return {};
        const bool is_source = text.find('\n') != std::string::npos;
        std::string result;
        std::size_t position = 0;
        for (std::size_t dollar_position = 0;
             (dollar_position = text.find('$', position)) != std::string::npos;) {
            result.append(text, position, dollar_position - position);
            position = std::min(text.find_first_not_of(name_characters, dollar_position + 1), text.size());
            // `$$` and a `$` without a name are a literal dollar sign.
            if (position == dollar_position + 1) {
                result += '$';
                if (text[position] == '$') ++position;
                continue;
            }
            const std::string name = text.substr(dollar_position + 1, position - dollar_position - 1);
            const std::size_t index = find_entry_index(variables_, name);
            if (index == variables_.size())
                value.throw_error(fmt::format("there is no variable '{:.60}'{}", name,
                                              format_key_suggestion(variables_, name)));
            const YamlValue& variable = variables_[index].value;
            if (dollar_position == 0 && position == text.size()) return variable;
            if (!variable.is_scalar())
                value.throw_error(
                    fmt::format("variable '{}' is not a scalar, so it cannot be part of a string", name));
            if ((substituted_bytes_ += variable.get_text().size()) > max_substituted_bytes)
                value.throw_error(fmt::format("variable substitution exceeds the limit of {} bytes",
                                              max_substituted_bytes));
            result += is_source ? strip_leading_zeros(variable.get_text()) : variable.get_text();
        }
        return value.copy_with_text(result.append(text, position));
    }

    std::vector<YamlValue::Entry> variables_;
    std::size_t substituted_bytes_ = 0;
};

}  // namespace

std::string strip_leading_zeros(std::string text) {
    const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
    if (text.size() > first_digit && text.find_first_not_of("0123456789", first_digit) == std::string::npos)
        text.erase(first_digit,
                   std::min(text.find_first_not_of('0', first_digit), text.size() - 1) - first_digit);
    return text;
}

YamlValue substitute_variables(YamlValue scene, std::span<const std::string> settings) {
    for (const std::string& setting : settings) scene = apply_setting(scene, setting);
    const YamlValue* variables = scene.find("variables");
    return variables ? VariableSubstituter(*variables).substitute_value(scene).value_or(scene) : scene;
}

}  // namespace trilife
