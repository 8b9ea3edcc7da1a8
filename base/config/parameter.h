#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/errors.h"

namespace trilife {

class ParameterBase;
class YamlValue;

/// A section of the config. Its members register themselves, which provides parsing, range checks, `--set`,
/// the resolved config and the parameter reference:
///
///     struct RasterConfig : ConfigGroup {
///         using ConfigGroup::ConfigGroup;
///         Parameter<int> rate{this, "rate", 16, {1, 64}, "pixels/cycle", "Fine raster throughput"};
///     };
///
/// Units keep a reference to their group, so it must outlive them.
class ConfigGroup {
public:
    ConfigGroup() = default;
    ConfigGroup(ConfigGroup* parent, std::string_view name);
    ConfigGroup(const ConfigGroup&) = delete;
    ConfigGroup& operator=(const ConfigGroup&) = delete;
    virtual ~ConfigGroup();

    /// Returns every parameter in and below this group, in declaration order.
    const std::vector<ParameterBase*>& get_parameters() const { return parameters_; }

    /// Runs `check` on all subgroups, recursively, and then on this group.
    void check_all() const;

protected:
    /// Rejects invalid combinations of parameters by calling `require`.
    virtual void check() const {}

    /// If `condition` is false, throws InputError with `reason` and the values of `involved_parameters`. The
    /// error's origin is that of the parameter that was set last.
    static void require(bool condition, std::initializer_list<const ParameterBase*> involved_parameters,
                        std::string_view reason);

private:
    friend class ParameterBase;

    ConfigGroup* parent_ = nullptr;
    std::string prefix_;
    std::vector<ParameterBase*> parameters_;
    std::vector<const ConfigGroup*> groups_;
    std::uint64_t setting_count_ = 0;  // In the root group, the number of calls to `ParameterBase::set`.
};

class ParameterBase {
public:
    ParameterBase(const ParameterBase&) = delete;
    ParameterBase& operator=(const ParameterBase&) = delete;
    virtual ~ParameterBase();

    /// Returns the dotted path from the root group.
    const std::string& get_key() const { return key_; }
    const std::string& get_unit() const { return unit_; }
    const std::string& get_description() const { return description_; }
    /// Returns where a file or an option last set the parameter. Its `file` is empty if none has.
    const Origin& get_origin() const { return origin_; }

    void set(const YamlValue& value);
    void reset();

    /// Returns the value as YAML that `set` accepts.
    virtual std::string format_value() const = 0;
    /// Returns a description of the allowed values.
    virtual std::string format_range() const = 0;

protected:
    ParameterBase(ConfigGroup* group, std::string_view name, std::string_view unit,
                  std::string_view description);

    virtual void parse(const YamlValue& value) = 0;
    virtual void restore_default() = 0;

private:
    friend class ConfigGroup;

    std::string key_, unit_, description_;
    Origin origin_;
    ConfigGroup* root_ = nullptr;
    std::uint64_t setting_sequence_ = 0;  // The root's `setting_count_` when this parameter was last set.
};

/// A parameter that converts implicitly to T.
template <class T>
class ValueParameter : public ParameterBase {
public:
    operator const T&() const { return value_; }
    const T& operator()() const { return value_; }

protected:
    ValueParameter(ConfigGroup* group, std::string_view name, T default_value, std::string_view unit,
                   std::string_view description)
        : ParameterBase(group, name, unit, description), value_(default_value), default_(default_value) {}

    void restore_default() override { value_ = default_; }

    T value_;

private:
    T default_;
};

template <class T>
struct Range {
    T min, max;
};

/// A numeric parameter: T is int, std::int64_t or double. The units "bytes", "MHz", "ns" and "GB/s" accept
/// scaled suffixes such as MiB.
template <class T>
class Parameter : public ValueParameter<T> {
public:
    Parameter(ConfigGroup* group, std::string_view name, T default_value, Range<T> range,
              std::string_view unit, std::string_view description);

    /// Throws InputError if `value` is out of range.
    Parameter& operator=(T value);

    std::string format_value() const override;
    std::string format_range() const override;

private:
    void parse(const YamlValue& value) override;

    Range<T> range_;
};

extern template class Parameter<int>;
extern template class Parameter<std::int64_t>;
extern template class Parameter<double>;

class Flag : public ValueParameter<bool> {
public:
    Flag(ConfigGroup* group, std::string_view name, bool default_value, std::string_view description);

    Flag& operator=(bool value) {
        value_ = value;
        return *this;
    }

    std::string format_value() const override { return value_ ? "true" : "false"; }
    std::string format_range() const override { return "true, false"; }

private:
    void parse(const YamlValue& value) override;
};

/// A parameter that holds one integer or a list of integers.
class IntegerList : public ValueParameter<std::vector<int>> {
public:
    IntegerList(ConfigGroup* group, std::string_view name, std::vector<int> default_value, Range<int> range,
                std::string_view unit, std::string_view description);

    /// Throws InputError if the list is empty or a value is out of range.
    IntegerList& operator=(const std::vector<int>& values);

    std::string format_value() const override;
    std::string format_range() const override;

private:
    void parse(const YamlValue& value) override;

    Range<int> range_;
};

std::size_t parse_choice(const YamlValue& value, const std::vector<std::string_view>& names);
std::string format_choices(const std::vector<std::string_view>& names);

/// A parameter that selects an enumerator by name. `names[i]` is the name of the enumerator with value i.
template <class Enum>
class Choice : public ValueParameter<Enum> {
public:
    Choice(ConfigGroup* group, std::string_view name, Enum default_value, std::vector<std::string_view> names,
           std::string_view description)
        : ValueParameter<Enum>(group, name, default_value, "", description), names_(std::move(names)) {}

    Choice& operator=(Enum value) {
        this->value_ = value;
        return *this;
    }

    std::string format_value() const override {
        return std::string(names_[static_cast<std::size_t>(this->value_)]);
    }
    std::string format_range() const override { return format_choices(names_); }

private:
    void parse(const YamlValue& value) override {
        this->value_ = static_cast<Enum>(parse_choice(value, names_));
    }

    std::vector<std::string_view> names_;
};

}  // namespace trilife
