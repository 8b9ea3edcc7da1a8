#pragma once

#include <concepts>
#include <memory>

#include "base/config/parameter.h"

namespace trilife {

/// True for a plug-in that declares parameters.
template <class T>
concept HasOwnConfig = std::derived_from<typename T::Config, ConfigGroup>;

/// The names of a registry's plug-ins, and the factories of their config groups. A config header needs only
/// this base class of PlugIns, and not the plug-ins' interface.
class PlugInList {
public:
    /// Returns the registered names, in the order of registration.
    const std::vector<std::string_view>& get_names() const { return names_; }

    /// Appends T, and returns its index. Throws `std::logic_error` if `name` is already registered.
    template <class T>
    std::size_t add_entry(std::string_view name) {
        ConfigFactory factory = nullptr;
        if constexpr (HasOwnConfig<T>)
            factory = [](ConfigGroup* parent, std::string_view group_name) -> std::unique_ptr<ConfigGroup> {
                return std::make_unique<typename T::Config>(parent, group_name);
            };
        return append_entry(name, factory);
    }

private:
    friend class PlugInConfigs;
    using ConfigFactory = std::unique_ptr<ConfigGroup> (*)(ConfigGroup*, std::string_view);

    std::size_t append_entry(std::string_view name, ConfigFactory factory);

    std::vector<std::string_view> names_;
    std::vector<ConfigFactory> config_factories_;
};

/// One plug-in of a registry, with the values of its parameters.
struct PlugInSelection {
    /// Implicit, because the index suffices for a plug-in without parameters.
    // NOLINTNEXTLINE(google-explicit-constructor)
    PlugInSelection(std::size_t plug_in_index, const ConfigGroup* own_config = nullptr)
        : index(plug_in_index), config(own_config) {}

    std::size_t index;
    const ConfigGroup* config;
};

/// The config groups of a registry's plug-ins. Each is a subgroup of `parent`, with its plug-in's name.
class PlugInConfigs {
public:
    PlugInConfigs(ConfigGroup* parent, const PlugInList& plug_ins);
    ~PlugInConfigs();

    PlugInSelection select(std::size_t index) const { return {index, configs_.at(index).get()}; }

private:
    std::vector<std::unique_ptr<ConfigGroup>> configs_;  // Null for a plug-in without parameters.
};

/// A parameter that selects a plug-in by name. `Enum` names the built-in plug-ins, which are registered
/// first. If `dram.page_policy` can select the plug-in `timeout`, its parameter `cycles` has the key
/// `dram.timeout.cycles`.
template <class Enum>
class PlugInChoice : public Choice<Enum> {
public:
    PlugInChoice(ConfigGroup* group, std::string_view name, Enum default_value, const PlugInList& plug_ins,
                 std::string_view description)
        : Choice<Enum>(group, name, default_value, plug_ins.get_names(), description),
          configs_(group, plug_ins) {}

    using Choice<Enum>::operator=;

    PlugInSelection get_selection() const { return configs_.select(static_cast<std::size_t>(this->value_)); }

private:
    PlugInConfigs configs_;
};

}  // namespace trilife
