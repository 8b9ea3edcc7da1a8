#include "base/config/config_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/config/yaml_value.h"
#include "base/data_directory.h"
#include "base/text.h"

namespace trilife {

namespace {

namespace fs = std::filesystem;

constexpr int max_config_files = 256;

std::map<std::string, fs::path> list_presets() {
    std::map<std::string, fs::path> result;
    for (const char* kind : {"chips", "dram"})
        for (const fs::directory_entry& file :
             fs::directory_iterator(get_data_directory() / "configs" / kind))
            if (file.path().extension() == ".yaml") result[file.path().stem()] = file.path();
    return result;
}

/// One config file or `--set` option, within which each parameter may be set only once.
class ConfigLayer {
public:
    explicit ConfigLayer(ConfigGroup& root) : root_(root) {}

    void apply_value(const std::string& key, const Origin& origin, const YamlValue& value) {
        bool is_group = false;
        for (ParameterBase* parameter : root_.get_parameters()) {
            if (is_same_name(parameter->get_key(), key)) {
                if (const auto [first, is_new] = definition_lines_.emplace(parameter, origin.line); !is_new)
                    throw InputError(origin, fmt::format("duplicate key '{}', first given on line {}", key,
                                                         first->second));
                return parameter->set(value);
            }
            is_group |=
                is_same_name(std::string_view(parameter->get_key()).substr(0, key.size() + 1), key + ".");
        }
        if (!is_group) throw_unknown_key(key, origin, value);
        if (!value.is_map() && !value.is_null())
            throw InputError(origin, fmt::format("'{}' is a group of keys, such as '{}'", key,
                                                 find_nearest_key(key + ".")));
        for (const auto& [name, child] : value.get_entries())
            apply_value(key + "." + name.get_text(), name.get_origin(), child);
    }

private:
    /// Returns the valid key nearest to `key`. It prefers keys with the same last component, to detect a key
    /// in the wrong group.
    std::string find_nearest_key(const std::string& key) const {
        std::vector<std::string_view> keys;
        for (const ParameterBase* parameter : root_.get_parameters()) keys.emplace_back(parameter->get_key());
        std::vector<std::string_view> keys_with_suffix = keys;
        const std::string suffix = "." + key.substr(key.rfind('.') + 1);
        std::erase_if(keys_with_suffix, [&](std::string_view candidate) {
            return !("." + std::string(candidate)).ends_with(suffix);
        });
        return std::string(find_nearest_name(key, keys_with_suffix.empty() ? keys : keys_with_suffix));
    }

    [[noreturn]] void throw_unknown_key(const std::string& key, const Origin& origin,
                                        const YamlValue& value) const {
        // The keys nested under a misspelled group help to identify the intended group.
        std::string full_key = key;
        for (const YamlValue* child = &value; child->is_map() && !child->get_entries().empty();
             child = &child->get_entries().front().value)
            full_key += "." + child->get_entries().front().key.get_text();
        throw InputError(origin, fmt::format("unknown key '{:.100}'; the nearest valid key is '{}'", key,
                                             find_nearest_key(full_key)));
    }

    ConfigGroup& root_;
    std::map<const ParameterBase*, int> definition_lines_;
};

class ConfigLoader {
public:
    explicit ConfigLoader(ConfigGroup& root) : root_(root) {}

    void load_file(const std::string& name, const fs::path& directory, const Origin& include_origin) {
        const fs::path path = resolve_path(name, directory, include_origin);
        const YamlValue file = YamlValue::load(path);
        if (file.is_null()) throw InputError({path.string()}, "the config file is empty");
        const fs::path canonical_path = fs::is_regular_file(path) ? fs::canonical(path) : path;
        if (std::ranges::count(include_stack_, canonical_path))
            throw InputError(include_origin, fmt::format("'{}' includes itself", name));
        if (++file_count_ > max_config_files)
            throw InputError(include_origin,
                             fmt::format("more includes than the limit of {}", max_config_files));
        if (canonical_path.parent_path() == fs::canonical(get_data_directory() / "configs/chips"))
            reset_preset_values();

        if (const YamlValue* version = file.find("format_version"))
            if (version->to_integer(1, 1 << 30) > config_format_version)
                version->throw_error("this config was saved by a later version of trilife");
        include_stack_.push_back(canonical_path);
        if (const YamlValue* include = file.find("include"))
            for (const YamlValue& item : include->is_list() ? include->get_items() : std::span(include, 1))
                load_file(item.get_text(), path.parent_path(), item.get_origin());
        include_stack_.pop_back();

        ConfigLayer layer(root_);
        for (const auto& [key, value] : file.get_entries())
            if (&value != file.find("include") && &value != file.find("format_version"))
                layer.apply_value(key.get_text(), key.get_origin(), value);
    }

private:
    fs::path resolve_path(const std::string& name, const fs::path& directory,
                          const Origin& include_origin) const {
        std::vector<std::string_view> names;
        for (const auto& [preset, path] : presets_) {
            if (is_same_name(preset, name)) return path;
            names.push_back(preset);
        }
        // A copy of a preset still finds the files that the preset includes.
        for (const fs::path& base : {directory, get_data_directory() / "configs/chips"})
            if (std::error_code ignored; fs::exists(base / name, ignored)) return base / name;
        throw InputError(include_origin,
                         fmt::format("'{}' is neither a file nor a preset; the presets are {}", name,
                                     fmt::join(names, ", ")));
    }

    void reset_preset_values() {
        const std::string preset_directory = get_data_directory() / "configs" / "";
        for (ParameterBase* parameter : root_.get_parameters())
            if (parameter->get_origin().file.starts_with(preset_directory)) parameter->reset();
    }

    ConfigGroup& root_;
    const std::map<std::string, fs::path> presets_ = list_presets();
    std::vector<fs::path> include_stack_;
    int file_count_ = 0;
};

}  // namespace

void load_config(ConfigGroup& root, const std::string& name_or_file) {
    ConfigLoader(root).load_file(name_or_file, "", {"--config"});
}

void apply_setting(ConfigGroup& root, const std::string& setting) {
    const Origin origin{"--set " + setting};
    const std::size_t equals_index = setting.find('=');
    if (equals_index == std::string::npos || equals_index + 1 == setting.size())
        throw InputError(origin, "expected KEY=VALUE");
    std::string key = setting.substr(0, equals_index);
    std::erase(key, ' ');
    ConfigLayer(root).apply_value(key, origin, YamlValue::parse(setting.substr(equals_index + 1), origin));
}

std::string format_resolved_config(const ConfigGroup& root) {
    // Keep each group's parameters contiguous, even if subgroups are declared between them.
    const auto get_group_prefix = [](const ParameterBase* parameter) {
        return parameter->get_key().substr(0, parameter->get_key().rfind('.') + 1);
    };
    std::vector<ParameterBase*> parameters = root.get_parameters();
    std::ranges::stable_sort(parameters, {}, get_group_prefix);

    std::string yaml = fmt::format("format_version: {}\n", config_format_version), previous_key;
    for (const ParameterBase* parameter : parameters) {
        const std::string& key = parameter->get_key();
        std::size_t start = 0, indent = 0;
        for (std::size_t dot = 0; (dot = key.find('.', start)) != std::string::npos;
             start = dot + 1, indent += 2)
            if (previous_key.compare(0, dot + 1, key, 0, dot + 1) != 0)
                yaml += fmt::format("{:{}}{}:\n", "", indent, key.substr(start, dot - start));
        const std::string line =
            fmt::format("{:{}}{}: {}", "", indent, key.substr(start), parameter->format_value());
        yaml += fmt::format("{:40} # {} [{}{}{}]\n", line, parameter->get_description(),
                            parameter->format_range(), parameter->get_unit().empty() ? "" : " ",
                            parameter->get_unit());
        previous_key = key;
    }
    return yaml;
}

}  // namespace trilife
