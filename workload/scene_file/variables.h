#pragma once

#include <span>
#include <string>

#include "base/config/yaml_value.h"

namespace trilife {

/// Applies `settings` to `scene`, and replaces each `$name` with that entry of its `variables`. A setting is
/// `scene.NAME=VALUE` for a variable, or `scene.PATH=VALUE` with keys and list indices joined by dots.
YamlValue substitute_variables(YamlValue scene, std::span<const std::string> settings);

/// Removes the leading zeros if `text` is an integer, because a shader compiler would parse it as octal.
std::string strip_leading_zeros(std::string text);

}  // namespace trilife
