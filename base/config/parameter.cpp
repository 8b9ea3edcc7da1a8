#include "base/config/parameter.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/config/yaml_value.h"

namespace trilife {

ConfigGroup::ConfigGroup(ConfigGroup* parent, std::string_view name)
    : parent_(parent), prefix_(parent->prefix_ + std::string(name) + ".") {
    parent->groups_.push_back(this);
}

// These destructors are out of line, because inlining them for hundreds of members slows compilation.
ConfigGroup::~ConfigGroup() = default;
ParameterBase::~ParameterBase() = default;

void ConfigGroup::check_all() const {
    for (const ConfigGroup* group : groups_) group->check_all();
    check();
}

void ConfigGroup::require(bool condition, std::initializer_list<const ParameterBase*> involved_parameters,
                          std::string_view reason) {
    if (condition) return;
    std::vector<std::string> values;
    for (const ParameterBase* parameter : involved_parameters)
        values.push_back(fmt::format("{} is {}", parameter->get_key(), parameter->format_value()));
    const std::string message = fmt::format("{} ({})", reason, fmt::join(values, ", "));
    const Origin& origin =
        (*std::ranges::max_element(involved_parameters, {}, &ParameterBase::setting_sequence_))->get_origin();
    throw origin.file.empty() ? InputError(message) : InputError(origin, message);
}

ParameterBase::ParameterBase(ConfigGroup* group, std::string_view name, std::string_view unit,
                             std::string_view description)
    : key_(group->prefix_ + std::string(name)), unit_(unit), description_(description) {
    for (; group; group = group->parent_) {
        group->parameters_.push_back(this);
        root_ = group;
    }
}

void ParameterBase::set(const YamlValue& value) {
    try {
        parse(value);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}, for {}", error.what(), key_));
    }
    origin_ = value.get_origin();
    setting_sequence_ = ++root_->setting_count_;
}

void ParameterBase::reset() {
    restore_default();
    origin_ = {};
    setting_sequence_ = 0;
}

template <class T>
Parameter<T>::Parameter(ConfigGroup* group, std::string_view name, T default_value, Range<T> range,
                        std::string_view unit, std::string_view description)
    : ValueParameter<T>(group, name, default_value, unit, description), range_(range) {}

template <class T>
Parameter<T>& Parameter<T>::operator=(T value) {
    if (!(value >= range_.min && value <= range_.max))
        throw InputError(fmt::format("{} must be {}, not {}", this->get_key(), format_range(), value));
    this->value_ = value;
    return *this;
}

template <class T>
std::string Parameter<T>::format_value() const {
    return fmt::to_string(this->value_);
}

template <class T>
std::string Parameter<T>::format_range() const {
    return fmt::format("{} to {}", range_.min, range_.max);
}

template <class T>
void Parameter<T>::parse(const YamlValue& value) {
    if constexpr (std::is_integral_v<T>) {
        this->value_ = static_cast<T>(value.to_integer(range_.min, range_.max, this->get_unit()));
    } else {
        const double number = value.to_number(this->get_unit());
        if (!(number >= range_.min && number <= range_.max))
            value.throw_error(
                fmt::format("expected a number from {}, found '{}'", format_range(), value.get_text()));
        this->value_ = number;
    }
}

template class Parameter<int>;
template class Parameter<std::int64_t>;
template class Parameter<double>;

Flag::Flag(ConfigGroup* group, std::string_view name, bool default_value, std::string_view description)
    : ValueParameter(group, name, default_value, "", description) {}

void Flag::parse(const YamlValue& value) {
    value_ = value.to_bool();
}

IntegerList::IntegerList(ConfigGroup* group, std::string_view name, std::vector<int> default_value,
                         Range<int> range, std::string_view unit, std::string_view description)
    : ValueParameter(group, name, std::move(default_value), unit, description), range_(range) {}

IntegerList& IntegerList::operator=(const std::vector<int>& values) {
    if (values.empty() || std::ranges::min(values) < range_.min || std::ranges::max(values) > range_.max)
        throw InputError(fmt::format("{} must be {}", get_key(), format_range()));
    value_ = values;
    return *this;
}

std::string IntegerList::format_value() const {
    return value_.size() == 1 ? fmt::to_string(value_[0]) : fmt::format("[{}]", fmt::join(value_, ", "));
}

std::string IntegerList::format_range() const {
    return fmt::format("{} to {}, or a list of such values", range_.min, range_.max);
}

void IntegerList::parse(const YamlValue& value) {
    std::vector<int> numbers;
    for (const YamlValue& item : value.is_list() ? value.get_items() : std::span(&value, 1))
        numbers.push_back(static_cast<int>(item.to_integer(range_.min, range_.max, get_unit())));
    if (numbers.empty()) value.throw_error("the list is empty");
    value_ = std::move(numbers);
}

std::size_t parse_choice(const YamlValue& value, const std::vector<std::string_view>& names) {
    return value.to_choice_index(names);
}

std::string format_choices(const std::vector<std::string_view>& names) {
    return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace trilife
