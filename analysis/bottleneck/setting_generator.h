#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace trilife {

class ParameterBase;
struct SystemConfig;

/// A value for a parameter of the simulated config.
struct ParameterSetting {
    const ParameterBase* parameter;
    std::string value;

    /// Returns `KEY=VALUE`, as `--set` accepts it.
    std::string format() const;
};

/// Returns the value of a parameter that holds one number.
std::optional<double> get_numeric_value(const ParameterBase& parameter);

/// Returns the setting that multiplies the performance of `parameter` by `factor`: a time is divided, and any
/// other number is multiplied. An integer is rounded up, and a value that is not a number is unchanged.
ParameterSetting scale_parameter(const ParameterBase& parameter, double factor);

/// Derives settings from a config and validates them on a copy of it, so that the bottleneck report suggests
/// no setting that is invalid or changes nothing.
class SettingGenerator {
public:
    explicit SettingGenerator(const SystemConfig& config);
    ~SettingGenerator();

    /// Returns true if each of `settings` changes its parameter, and the config accepts them together.
    bool are_valid(std::span<const ParameterSetting> settings);

    /// Scales each of `parameters` by `factor`. If the config rejects a value, the factor of that parameter
    /// is halved until it reaches 2. A parameter that cannot be doubled is omitted.
    std::vector<ParameterSetting> scale_parameters(std::span<const ParameterBase* const> parameters,
                                                   double factor);

    /// Returns the setting of the default chip, which is a balanced design.
    ParameterSetting get_default_setting(const ParameterBase& parameter) const;
    /// Returns the factor that scales `parameter` to its default value, or 1 if there is none.
    double get_default_factor(const ParameterBase& parameter) const;

private:
    struct ParameterCopy {
        ParameterBase* parameter;
        std::string default_value;
        std::optional<double> default_number;
    };

    std::unique_ptr<SystemConfig> config_copy_;
    std::map<const ParameterBase*, ParameterCopy> parameter_copies_;
    std::map<std::string, bool> validity_by_settings_;
};

}  // namespace trilife
