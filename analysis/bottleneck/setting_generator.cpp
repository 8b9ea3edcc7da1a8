#include "analysis/bottleneck/setting_generator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/config/system_config.h"
#include "base/config/yaml_value.h"

namespace trilife {
namespace {

bool is_duration(const ParameterBase& parameter) {
    return parameter.get_unit() == "cycles" || parameter.get_unit() == "ns";
}

/// The tolerance keeps a product such as 3 * (16 / 3.0) from rounding to the next integer.
std::int64_t round_up_scaled_value(double value) {
    return static_cast<std::int64_t>(std::ceil(value - 1e-6));
}

void set_parameter_text(ParameterBase& parameter, const std::string& text) {
    if (parameter.format_value() != text) parameter.set(YamlValue::parse(text, {}));
}

}  // namespace

std::string ParameterSetting::format() const {
    return parameter->get_key() + "=" + value;
}

std::optional<double> get_numeric_value(const ParameterBase& parameter) {
    if (const auto* number = dynamic_cast<const ValueParameter<int>*>(&parameter)) return (*number)();
    if (const auto* number = dynamic_cast<const ValueParameter<double>*>(&parameter)) return (*number)();
    if (const auto* number = dynamic_cast<const ValueParameter<std::int64_t>*>(&parameter))
        return static_cast<double>((*number)());
    return {};
}

ParameterSetting scale_parameter(const ParameterBase& parameter, double factor) {
    if (const auto* list = dynamic_cast<const IntegerList*>(&parameter)) {
        std::vector<std::int64_t> values;
        for (const int value : (*list)()) values.push_back(round_up_scaled_value(value * factor));
        return {&parameter,
                values.size() == 1 ? fmt::to_string(values[0]) : fmt::format("[{}]", fmt::join(values, ","))};
    }
    const std::optional<double> number = get_numeric_value(parameter);
    if (!number) return {&parameter, parameter.format_value()};
    const double value = is_duration(parameter) ? *number / factor : *number * factor;
    return {&parameter, dynamic_cast<const ValueParameter<double>*>(&parameter)
                            ? fmt::to_string(value)
                            : fmt::to_string(round_up_scaled_value(value))};
}

SettingGenerator::SettingGenerator(const SystemConfig& config)
    : config_copy_(std::make_unique<SystemConfig>()) {
    // The parameters of a config that derives from SystemConfig follow these, and are not validated.
    for (std::size_t i = 0; ParameterBase * copy : config_copy_->get_parameters()) {
        const ParameterBase* original = config.get_parameters()[i++];
        parameter_copies_[original] = {copy, copy->format_value(), get_numeric_value(*copy)};
        set_parameter_text(*copy, original->format_value());
    }
}

SettingGenerator::~SettingGenerator() = default;

bool SettingGenerator::are_valid(std::span<const ParameterSetting> settings) {
    std::string text;
    for (const ParameterSetting& setting : settings) {
        if (setting.value == setting.parameter->format_value()) return false;
        text += setting.format() + " ";
    }
    const auto [entry, is_new] = validity_by_settings_.try_emplace(text, true);
    if (!is_new) return entry->second;
    const auto set_copy = [this](const ParameterBase* parameter, const std::string& value) {
        if (const auto copy = parameter_copies_.find(parameter); copy != parameter_copies_.end())
            set_parameter_text(*copy->second.parameter, value);
    };
    try {
        for (const auto& [parameter, value] : settings) set_copy(parameter, value);
        config_copy_->check_all();
    } catch (const InputError&) {
        entry->second = false;
    }
    for (const ParameterSetting& setting : settings)
        set_copy(setting.parameter, setting.parameter->format_value());
    return entry->second;
}

std::vector<ParameterSetting> SettingGenerator::scale_parameters(
    std::span<const ParameterBase* const> parameters, double factor) {
    std::vector<ParameterSetting> settings;
    for (const ParameterBase* parameter : parameters) {
        if (std::ranges::count(settings, parameter, &ParameterSetting::parameter)) continue;
        double parameter_factor = factor;
        while (true) {
            settings.push_back(scale_parameter(*parameter, parameter_factor));
            if (are_valid(settings)) break;
            settings.pop_back();
            if (parameter_factor <= 2) break;
            parameter_factor = std::exp2(std::ceil(std::log2(parameter_factor)) - 1);
        }
    }
    return settings;
}

ParameterSetting SettingGenerator::get_default_setting(const ParameterBase& parameter) const {
    const auto copy = parameter_copies_.find(&parameter);
    return {&parameter,
            copy == parameter_copies_.end() ? parameter.format_value() : copy->second.default_value};
}

double SettingGenerator::get_default_factor(const ParameterBase& parameter) const {
    const auto copy = parameter_copies_.find(&parameter);
    if (copy == parameter_copies_.end()) return 1;
    const double value = get_numeric_value(parameter).value_or(0),
                 default_value = copy->second.default_number.value_or(0);
    if (value <= 0 || default_value <= 0) return 1;
    return is_duration(parameter) ? value / default_value : default_value / value;
}

}  // namespace trilife
