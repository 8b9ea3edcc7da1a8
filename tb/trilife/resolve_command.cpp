#include "tb/trilife/resolve_command.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>
#include <iostream>

#include "analysis/config/system_config.h"
#include "analysis/energy/chip_estimates.h"
#include "base/config/config_file.h"
#include "base/config/yaml_value.h"
#include "base/text.h"
#include "workload/capture/capture_reader.h"
#include "workload/scene.h"

namespace trilife {
namespace {

namespace json = boost::json;

class Resolver {
public:
    Resolver() { load_config(defaults_, default_preset_name); }

    json::object handle_request(const json::object& request) {
        const auto get_string = [&](const char* key) { return std::string(request.at(key).as_string()); };
        remaining_value_count_ = max_value_count;
        if (request.contains("file")) return {{"tree", yaml_to_json(YamlValue::load(get_string("file")))}};
        if (request.contains("yaml"))
            return {{"tree", yaml_to_json(YamlValue::parse(get_string("yaml"), {get_string("name")}))}};
        if (request.contains("number"))
            return {{"number", parse_parameter_number(get_string("number"), get_string("key"))}};
        if (request.contains("defaults")) return {{"defaults", get_default_values()}};
        if (request.contains("descriptions")) return {{"descriptions", get_descriptions()}};
        if (request.contains("scene"))
            return {{"queries", get_query_names(get_string("scene"), request.at("settings").as_array())}};
        return resolve_config(request.at("configs").as_array(), request.at("settings").as_array());
    }

private:
    static constexpr int max_value_count = 500'000;

    json::array yaml_to_json(const YamlValue& value) {
        if (--remaining_value_count_ < 0)
            value.throw_error(
                fmt::format("the file holds more than the limit of {} values", max_value_count));
        json::array node(2);
        node[0] = value.get_origin().line;
        if (value.is_scalar()) {
            node[1] = value.get_text();
        } else if (value.is_list()) {
            json::array& items = node[1].emplace_array();
            for (const YamlValue& item : value.get_items()) items.emplace_back(yaml_to_json(item));
        } else if (value.is_map()) {
            json::object& entries = node[1].emplace_object();
            for (const auto& [key, child] : value.get_entries())
                entries[key.get_text()] = json::array{key.get_origin().line, yaml_to_json(child)};
        }
        return node;
    }

    double parse_parameter_number(const std::string& text, const std::string& key) const {
        std::string_view unit;
        for (const ParameterBase* parameter : defaults_.get_parameters())
            if (is_same_name(parameter->get_key(), key)) unit = parameter->get_unit();
        const double value = parse_number(text, unit);
        if (!std::isfinite(value)) throw InputError(fmt::format("'{}' is not a finite number", text));
        return value;
    }

    json::object resolve_config(const json::array& names, const json::array& settings) const {
        SystemConfig config;
        load_config(config, default_preset_name);
        for (const json::value& name : names) load_config(config, std::string(name.as_string()));
        for (const json::value& setting : settings) apply_setting(config, std::string(setting.as_string()));
        config.check_all();
        json::object changed;
        for (std::size_t i = 0; i < config.get_parameters().size(); ++i)
            if (const std::string text = config.get_parameters()[i]->format_value();
                text != defaults_.get_parameters()[i]->format_value())
                changed[config.get_parameters()[i]->get_key()] = text;
        return add_chip_estimates(
            config, {{"changed", std::move(changed)}, {"memory_bytes", config.memory.get_capacity_bytes()}});
    }

    static json::array get_query_names(const std::string& scene_path, const json::array& settings) {
        if (is_capture_file(scene_path)) return {};
        std::vector<std::string> scene_settings;
        for (const json::value& setting : settings) scene_settings.emplace_back(setting.as_string());
        const Scene scene = load_scene(scene_path, scene_settings);
        json::array names;
        for (const std::string& name : scene.queries) names.emplace_back(name);
        return names;
    }

    json::object get_default_values() const {
        json::object values;
        for (const ParameterBase* parameter : defaults_.get_parameters())
            values[parameter->get_key()] = parameter->format_value();
        return values;
    }

    json::object get_descriptions() const {
        json::object descriptions;
        for (const ParameterBase* parameter : defaults_.get_parameters())
            descriptions[parameter->get_key()] = parameter->get_description();
        return descriptions;
    }

    SystemConfig defaults_;
    int remaining_value_count_ = 0;
};

}  // namespace

int execute_resolve_command() {
    Resolver resolver;
    json::parse_options parse_options;
    parse_options.allow_invalid_utf8 = true;
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line); std::cout << '\n' << std::flush) {
        try {
            std::cout << json::serialize(
                resolver.handle_request(json::parse(line, {}, parse_options).as_object()));
        } catch (const InputError& error) {
            std::cout << json::serialize(json::object{{"error", error.what()}});
        }
    }
    return 0;
}

}  // namespace trilife
