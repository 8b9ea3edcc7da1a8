#include "tb/common/command_line.h"

#include <boost/algorithm/string.hpp>
#include <boost/program_options.hpp>
#include <csignal>
#include <iostream>

#include "analysis/statistics/warnings.h"
#include "base/config/config_file.h"
#include "base/text.h"
#include "model/common/optional_probes.h"
#include "tb/common/version.h"

namespace trilife {

namespace po = boost::program_options;

CommandLine::CommandLine(const std::string& usage) : options(usage + "\n\nOptions", 100) {
    options.add_options()("help,h", "Print this help");
    options.add_options()("version", "Print the version");
    options.add_options()("config", po::value(&configs)->value_name("NAME|FILE"),
                          "A preset or a YAML file; later ones override earlier ones");
    options.add_options()("set", po::value(&settings)->value_name("KEY=VALUE"), "Override one parameter");
}

void CommandLine::add_output_options() {
    options.add_options()("out", po::value(&output_directory)->value_name("DIR"),
                          "Output directory (default: out)");
    const auto add_units = [this](const std::vector<std::string>& lists) {
        wave_options.unit_patterns = split_list_options(lists);
        std::erase(wave_options.unit_patterns, "");
    };
    const auto set_window = [this](const std::string& text) {
        wave_options.window = WaveWindow::parse(text);
    };
    auto add_option = options.add_options();
    add_option("vcd", po::bool_switch(&wave_options.vcd), "Write waves.vcd and GTKWave save files");
    add_option("fst", po::bool_switch(&wave_options.fst), "Write waves.fst, which is far smaller");
    add_option("wave-view", po::value(&wave_options.view)->value_name("NAME|FILE"),
               "Record and show a layout: pipeline, warps, crossbar, memory, dram or all");
    add_option("wave-units",
               po::value<std::vector<std::string>>()->value_name("PATTERN")->notifier(add_units),
               "Record all signals of these units only: gpc0.sm1, 'rop*'");
    add_option("wave-window", po::value<std::string>()->value_name("KIND=RANGE")->notifier(set_window),
               "Record only time=2us..5us, frame=2 or draw=3..4");
    add_option("wave-numbers", po::bool_switch(&wave_options.use_numeric_values),
               "Write enum values as numbers, for strict VCD readers");
    const auto add_debug_logs = [this](const std::vector<std::string>& lists) {
        debug_log_patterns = split_list_options(lists);
        std::erase(debug_log_patterns, "");
    };
    add_option("debug-log",
               po::value<std::vector<std::string>>()->value_name("PATTERN")->notifier(add_debug_logs),
               "Log these modules' events to stderr: front_end, 'rop*'");
}

bool CommandLine::parse(int argc, char** argv) try {
    std::vector<std::string> inputs;
    po::options_description all_options;
    all_options.add(options).add_options()("input", po::value(&inputs));
    po::positional_options_description positional;
    positional.add("input", -1);
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    po::variables_map values;
    po::store(
        po::command_line_parser(argc, argv).options(all_options).positional(positional).style(style).run(),
        values);
    if (values.count("help")) {
        std::cout << options;
        return false;
    }
    if (values.count("version")) {
        print_version();
        return false;
    }
    po::notify(values);
    wave_options.vcd |= !wave_options.fst && (wave_options.use_numeric_values || values.count("wave-view") ||
                                              values.count("wave-units") || values.count("wave-window"));
    should_create_optional_probes = wave_options.vcd || wave_options.fst;
    if (inputs.size() > 1) throw InputError("expected one input, but got a second: '" + inputs[1] + "'");
    if (!inputs.empty()) input = inputs.front();
    if (!inputs.empty() && input.empty()) throw InputError("the input's name is empty");
    return true;
} catch (const po::error& error) {
    throw InputError(std::string(error.what()) + "; see --help");
}

const char* CommandLine::find_timing_option() const {
    return wave_options.vcd              ? "--vcd"
           : wave_options.fst            ? "--fst"
           : !debug_log_patterns.empty() ? "--debug-log"
                                         : nullptr;
}

std::vector<std::string> CommandLine::extract_scene_settings() {
    const auto first_scene_setting = std::stable_partition(
        settings.begin(), settings.end(),
        [](const std::string& setting) { return !is_same_name(setting.substr(0, 6), "scene."); });
    std::vector<std::string> scene_settings(first_scene_setting, settings.end());
    settings.erase(first_scene_setting, settings.end());
    return scene_settings;
}

void CommandLine::apply_to_config(ConfigGroup& config, const std::string& default_preset) const {
    if (!default_preset.empty()) load_config(config, default_preset);
    for (const std::string& name : configs) load_config(config, name);
    for (const std::string& setting : settings) apply_setting(config, setting);
    config.check_all();
}

std::vector<std::string> split_list_options(const std::vector<std::string>& values) {
    std::vector<std::string> items;
    for (const std::string& value : values) {
        std::vector<std::string> parts;
        boost::split(parts, value, boost::is_any_of(","));
        for (const std::string& part : parts) items.push_back(boost::trim_copy(part));
    }
    return items;
}

int run_with_error_handling(const char* program_name, const std::function<int()>& program) {
    // Exceeding the file size limit then causes a write error, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
    capture_systemc_warnings();
    try {
        const int status = program();
        if (std::fflush(stdout) != 0 || std::ferror(stdout))
            throw std::runtime_error("cannot write to the standard output");
        return status;
    } catch (const std::exception& error) {
        std::cerr << program_name << ": " << error.what() << '\n';
        return dynamic_cast<const InputError*>(&error) ? 2 : 1;
    }
}

}  // namespace trilife
