#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/config/yaml_value.h"
#include "workload/scene.h"

namespace trilife {

/// Sets the options that are top-level keys of the scene file `root`. Throws InputError.
void read_options(const YamlValue& root, Scene::Options& options);

/// Applies each setting of the form `scene.OPTION=VALUE`, and returns the other settings. Throws InputError.
std::vector<std::string> apply_option_settings(std::span<const std::string> settings,
                                               Scene::Options& options);

}  // namespace trilife
