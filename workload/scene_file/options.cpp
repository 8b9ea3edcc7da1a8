#include "workload/scene_file/options.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "base/text.h"
#include "workload/scene_file/readers.h"

namespace trilife {
namespace {

constexpr std::pair<std::string_view, bool Scene::Options::*> option_fields[] = {
    {"allow_missing_textures", &Scene::Options::allow_missing_textures},
    {"allow_unknown_names", &Scene::Options::allow_unknown_names}};

}  // namespace

void read_options(const YamlValue& root, Scene::Options& options) {
    for (const auto& [key, field] : option_fields) read_optional_key(root, key, options.*field);
}

std::vector<std::string> apply_option_settings(std::span<const std::string> settings,
                                               Scene::Options& options) {
    std::vector<std::string> other_settings;
    for (const std::string& setting : settings) {
        const std::size_t separator = setting.find('=');
        const std::string key = boost::trim_copy(setting.substr(0, separator).substr(setting.find('.') + 1));
        const auto* option = std::ranges::find_if(
            option_fields, [&](const auto& entry) { return is_same_name(entry.first, key); });
        if (option == std::end(option_fields) || separator == std::string::npos)
            other_settings.push_back(setting);
        else
            options.*option->second =
                YamlValue::parse(setting.substr(separator + 1), {"--set " + setting}).to_bool();
    }
    return other_settings;
}

}  // namespace trilife
