#include "tb/trilife/reference_command.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/value.hpp>

#include "analysis/bottleneck/bottleneck_analyzer.h"
#include "analysis/statistics/statistics.h"
#include "base/text.h"
#include "tb/common/command_line.h"
#include "tb/system/system.h"

namespace trilife {
namespace {

namespace json = boost::json;

constexpr std::string_view generation_notice =
    "`trilife reference {}` prints this page from the declarations, and "
    "`scripts/update_references.sh` saves it.";

std::string escape_table_cell(std::string_view text) {
    return boost::replace_all_copy(std::string(text), "|", "\\|");
}

/// Maps a heading to its table text, in insertion order.
class SectionList {
public:
    std::string& operator[](const std::string& heading) {
        const auto it = std::ranges::find(entries, heading, &Section::first);
        return (it == entries.end() ? entries.emplace_back(heading, "") : *it).second;
    }

    using Section = std::pair<std::string, std::string>;
    std::vector<Section> entries;
};

void print_parameters(const SystemConfig& config) {
    fmt::print(
        "# Parameters\n\nSet one with `--set KEY=VALUE`, or in a YAML file for `--config`. The values are "
        "those of `gtx980`, unless the\n"
        "command is given another config.\n{}\n",
        fmt::format(generation_notice, "parameters"));
    SectionList sections;
    for (const ParameterBase* parameter : config.get_parameters()) {
        const std::size_t dot_position = parameter->get_key().find('.');
        sections[dot_position == std::string::npos
                     ? "The chip"
                     : fmt::format("`{}`", parameter->get_key().substr(0, dot_position))] +=
            fmt::format("| `{}` | {} | {} | {} | {} |\n", parameter->get_key(),
                        escape_table_cell(parameter->format_value()),
                        escape_table_cell(parameter->get_unit()),
                        escape_table_cell(parameter->format_range()),
                        escape_table_cell(parameter->get_description()));
    }
    for (const auto& [heading, rows] : sections.entries)
        fmt::print("\n## {}\n\n| Key | Value | Unit | Allowed | Meaning |\n|---|---|---|---|---|\n{}",
                   heading, rows);
}

void print_counters(const SystemConfig& config) {
    System system(config);
    fmt::print(
        "# Counters\n\nEach frame in `stats.json` has these counters under `units`, by module. Headings omit "
        "the modules' instance indices.\n{}\n",
        fmt::format(generation_notice, "counters"));
    SectionList modules_by_table;
    const Statistics statistics;
    for (const auto& [module, counters] : statistics.describe_counters()) {
        std::string rows;
        for (const auto& [name, counter] : counters.as_object())
            rows += fmt::format("| `{}` | {} | {} |\n", std::string_view(name),
                                escape_table_cell(counter.at("unit").as_string()),
                                escape_table_cell(counter.at("description").as_string()));
        modules_by_table[rows] += fmt::format(", `{}`", std::string_view(module));
    }
    for (const auto& [rows, modules] : modules_by_table.entries) {
        const std::size_t second_comma = modules.find(',', 1);
        fmt::print("\n## {}\n\n", modules.substr(2, second_comma - 2));
        if (second_comma != std::string::npos)
            fmt::print("Also in {}.\n\n", modules.substr(second_comma + 2));
        fmt::print("| Counter | Unit | Meaning |\n|---|---|---|\n{}", rows);
    }

    fmt::print(
        "\n## Limits\n\nThe bottlenecks that a [verdict](results.md#the-verdict) can name, and the settings "
        "that double their throughput or capacity.\n\n| Bottleneck | Kind | Block | Settings "
        "|\n|---|---|---|---|\n");
    for (const auto& [name, bottleneck] :
         BottleneckAnalyzer(config, system.gpu, statistics.get_counters()).describe_bottlenecks()) {
        std::string suggested_settings;
        for (const json::value& setting : bottleneck.at("relief").as_array())
            suggested_settings += fmt::format(" `{}`", setting.as_string().c_str());
        fmt::print("| `{}` | {} | {} |{} |\n", std::string_view(name),
                   bottleneck.at("kind").as_string().c_str(),
                   bottleneck.at("block").is_null() ? "" : bottleneck.at("block").as_string().c_str(),
                   suggested_settings);
    }
}

}  // namespace

int execute_reference_command(int argc, char** argv) {
    CommandLine command_line(
        "Usage: trilife reference parameters|counters [OPTION]...\n\nPrints every parameter, or every "
        "counter and bottleneck, with its unit and meaning, as Markdown.");
    if (!command_line.parse(argc, argv)) return 0;
    SystemConfig config;
    command_line.apply_to_config(config, default_preset_name);
    if (is_same_name(command_line.input, "parameters"))
        print_parameters(config);
    else if (is_same_name(command_line.input, "counters"))
        print_counters(config);
    else
        throw InputError("expected 'parameters' or 'counters'");
    return 0;
}

}  // namespace trilife
