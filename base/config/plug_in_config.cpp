#include "base/config/plug_in_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.h"

namespace trilife {

std::size_t PlugInList::append_entry(std::string_view name, ConfigFactory factory) {
    if (std::ranges::any_of(names_, [&](std::string_view other) { return is_same_name(name, other); }))
        throw std::logic_error(fmt::format("a plug-in named {} is already registered", name));
    names_.push_back(name);
    config_factories_.push_back(factory);
    return names_.size() - 1;
}

PlugInConfigs::PlugInConfigs(ConfigGroup* parent, const PlugInList& plug_ins) {
    for (std::size_t i = 0; const auto factory : plug_ins.config_factories_) {
        configs_.push_back(factory ? factory(parent, plug_ins.names_[i]) : nullptr);
        ++i;
    }
}

PlugInConfigs::~PlugInConfigs() = default;

}  // namespace trilife
