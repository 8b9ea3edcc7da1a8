#include "tb/harness/bench.h"

#include <boost/json/value.hpp>
#include <utility>

#include "analysis/statistics/statistics.h"
#include "base/config/config_file.h"
#include "base/data_directory.h"
#include "base/text.h"
#include "model/common/link.h"
#include "tb/common/command_line.h"
#include "tb/common/debug_log.h"
#include "tb/common/progress.h"
#include "tb/common/waves/waves.h"

namespace trilife {
namespace {

namespace fs = std::filesystem;

std::map<std::string, fs::path> find_examples(const std::string& unit) {
    std::map<std::string, fs::path> examples;
    std::error_code ignored;
    for (const fs::path& file :
         fs::directory_iterator(get_data_directory() / "configs" / "benches" / unit, ignored))
        examples[file.stem()] = file;
    return examples;
}

/// Returns the input's path if it is a trace. Otherwise appends the input to `command_line.configs` and
/// returns an empty string.
std::string resolve_input(CommandLine& command_line, const BenchProgram& program) {
    fs::path input = command_line.input;
    if (input.empty()) return {};
    std::error_code ignored;
    for (const auto& [name, file] : find_examples(program.unit))
        if (is_same_name(name, command_line.input) && !fs::is_regular_file(input, ignored)) input = file;
    if (program.accepts_traces && !is_yaml(input)) return input;
    if (!fs::exists(input, ignored))
        throw InputError({input}, "is neither a file nor one of the examples that --help lists");
    // The ./ prefix prevents a match with a preset name.
    command_line.configs.push_back(input.has_parent_path() ? input : "." / input);
    return {};
}

void report_results(const std::vector<Metric>& metrics, Statistics& statistics,
                    OutputFolder& output_directory) {
    boost::json::object header;
    std::string text;
    for (const auto& [name, value] : metrics) {
        header[name] = nullptr;
        if (const auto* count = std::get_if<std::uint64_t>(&value)) {
            header[name] = *count;
            text += fmt::format("{:27} {}\n", name, *count);
        } else if (const auto* number = std::get_if<double>(&value)) {
            header[name] = *number;
            text += fmt::format("{:27} {:.3f}\n", name, *number);
        }
    }
    boost::json::object details = statistics.collect_interval();
    for (const Metric& metric : metrics) details.erase(metric.name);
    details["counters"] = statistics.describe_counters();
    StatsFile(output_directory.reserve_file("stats.json"), header).finish(details);
    output_directory.commit();
    fmt::print("{}", text);
}

}  // namespace

Metric Metric::make_ratio(std::string name, std::uint64_t numerator, std::uint64_t denominator) {
    if (denominator == 0) return {std::move(name), {}};
    return {std::move(name), static_cast<double>(numerator) / static_cast<double>(denominator)};
}

double Bench::get_fraction_done() const {
    return static_cast<double>(completed_item_count_) /
           static_cast<double>(std::max<std::uint64_t>(expected_item_count_, 1));
}

void Bench::complete_item(Cycle start_cycle, Cycle end_cycle) {
    expect(++completed_item_count_ <= expected_item_count_, "more {} completed than the {} that were sent",
           item_name_, expected_item_count_);
    last_completion_cycle_ = std::max(last_completion_cycle_, end_cycle);
    total_latency_ += end_cycle - start_cycle;
    min_latency_ = std::min(min_latency_, end_cycle - start_cycle);
    max_latency_ = std::max(max_latency_, end_cycle - start_cycle);
}

void Bench::throw_check_failure(fmt::string_view message_format, fmt::format_args arguments) {
    throw SimulationError(fmt::format("a check failed at {} ps: {}", get_kernel_time(),
                                      fmt::vformat(message_format, arguments)));
}

std::vector<Metric> Bench::compute_results() {
    const auto cycle_count = static_cast<std::uint64_t>(last_completion_cycle_);
    std::vector<Metric> metrics{{"cycles", cycle_count}};
    const auto add_throughput = [&](const std::string& name, std::uint64_t count) {
        metrics.push_back({name, count});
        metrics.push_back(Metric::make_ratio(name + "_per_cycle", count, cycle_count));
    };
    add_throughput(item_name_, completed_item_count_);
    for (const auto& [name, count] : throughput_counters_) add_throughput(name, count);
    metrics.push_back({"least_latency", static_cast<std::uint64_t>(std::min(min_latency_, max_latency_))});
    metrics.push_back(Metric::make_ratio("mean_latency", total_latency_, completed_item_count_));
    metrics.push_back({"most_latency", static_cast<std::uint64_t>(max_latency_)});
    metrics.push_back(get_checks_passed_metric());
    return metrics;
}

int run_bench(int argc, char** argv, const BenchProgram& program, ConfigGroup& config,
              const std::function<std::unique_ptr<Bench>(const std::string& trace)>& create_bench) {
    const std::string name = "trilife-" + program.unit;
    return run_with_error_handling(name.c_str(), [&] {
        std::string usage = fmt::format(
            "Usage: {} [{}STIMULUS] [OPTION]...\n\n{}\nSTIMULUS is a YAML file of parameters, or an example:",
            name, program.accepts_traces ? "TRACE|" : "", program.help);
        for (const auto& example : find_examples(program.unit)) usage += "\n  " + example.first;
        CommandLine command_line(usage);
        command_line.add_output_options();
        if (!command_line.parse(argc, argv)) return 0;
        const std::string trace = resolve_input(command_line, program);
        if (program.load_configs) program.load_configs(std::exchange(command_line.configs, {}));
        command_line.apply_to_config(config, program.preset);
        const std::unique_ptr<Bench> bench = create_bench(trace);
        enable_debug_logs(command_line.debug_log_patterns);

        OutputFolder output_directory(command_line.output_directory);
        output_directory.reserve_file("stats.json");
        output_directory.write_file("config.yaml", format_resolved_config(config));
        bench->open_files(output_directory);
        Waves waves(command_line.wave_options, output_directory, program.view);
        Statistics statistics;
        {
            const ProgressMonitor progress([&] { return bench->get_fraction_done(); });
            bench->run();
        }
        if (!bench->is_done())
            throw SimulationError("deadlock: no unit can make progress, and work items are outstanding\n" +
                                  format_deadlock_report());
        SimulationContext::get_default().finalize_counters(bench->get_end_time());
        const std::vector<Metric> metrics = bench->compute_results();
        waves.finish();
        report_results(metrics, statistics, output_directory);
        return 0;
    });
}

}  // namespace trilife
