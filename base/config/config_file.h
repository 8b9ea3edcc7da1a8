#pragma once

#include <string>

#include "base/config/parameter.h"

namespace trilife {

inline constexpr int config_format_version = 1;

/// Applies a preset or a YAML file to `root`, overriding earlier values. A file's `include:` lists presets or
/// files to apply first. A chip preset also resets the values that earlier presets set. Throws InputError.
void load_config(ConfigGroup& root, const std::string& name_or_file);

/// Applies `KEY=VALUE`. Throws InputError.
void apply_setting(ConfigGroup& root, const std::string& setting);

/// Returns every parameter with its unit and description, as YAML that `load_config` accepts.
std::string format_resolved_config(const ConfigGroup& root);

}  // namespace trilife
