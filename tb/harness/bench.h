#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <memory>
#include <variant>

#include "base/config/parameter.h"
#include "model/common/stepper.h"

namespace trilife {

class OutputFolder;

/// A result of a bench: one line of its output and one key of its `stats.json`.
struct Metric {
    std::string name;
    std::variant<std::monostate, std::uint64_t, double> value;

    /// Returns `numerator` / `denominator`, or a metric without a value if `denominator` is 0.
    static Metric make_ratio(std::string name, std::uint64_t numerator, std::uint64_t denominator);
};

/// Base class of a testbench: a unit under test and the stubs around it. It sends work items to the unit and
/// checks the results.
class Bench {
public:
    virtual ~Bench() = default;

    /// Creates the bench's own result files, before `run`. `compute_results` must finish them.
    virtual void open_files(OutputFolder& /*output_directory*/) {}
    virtual void run() { simulate(); }
    virtual double get_fraction_done() const;
    /// Returns true if all work items have completed. Checked at the end of the run.
    virtual bool is_done() const { return completed_item_count_ == expected_item_count_; }
    /// Returns the time at which the last item completed.
    virtual Time get_end_time() const { return stepper.get_clock().cycles_to_time(last_completion_cycle_); }
    /// Runs the final checks and returns the throughput and latency metrics.
    virtual std::vector<Metric> compute_results();

protected:
    /// `item_name` is a plural noun, such as "triangles".
    Bench(const Clock& clock, std::string item_name)
        : stepper("stepper", clock), item_name_(std::move(item_name)) {}

    /// Adds `count` to the number of items that must complete.
    void add_expected_items(std::uint64_t count) { expected_item_count_ += count; }
    /// Records the completion of one item, with a latency from `start_cycle` to `end_cycle`.
    void complete_item(Cycle start_cycle, Cycle end_cycle);
    /// Returns the counter `name`, whose total and per-cycle rate are reported with the results.
    std::uint64_t& get_throughput_counter(const std::string& name) { return throughput_counters_[name]; }
    Metric get_checks_passed_metric() const { return {"checks_passed", check_count_}; }

    /// Counts a check, and throws SimulationError with the formatted message if `condition` is false.
    template <class... Arguments>
    void expect(bool condition, fmt::format_string<const Arguments&...> message_format,
                const Arguments&... arguments) {
        ++check_count_;
        if (!condition) throw_check_failure(message_format, fmt::make_format_args(arguments...));
    }

    Stepper stepper;

private:
    [[noreturn]] static void throw_check_failure(fmt::string_view message_format, fmt::format_args arguments);

    const std::string item_name_;
    std::map<std::string, std::uint64_t> throughput_counters_;
    std::uint64_t expected_item_count_ = 0, completed_item_count_ = 0, check_count_ = 0, total_latency_ = 0;
    Cycle last_completion_cycle_ = 0, min_latency_ = never, max_latency_ = 0;
};

struct BenchProgram {
    std::string unit;  ///< The program is trilife-UNIT, and its examples are in configs/benches/UNIT.
    std::string help;
    std::string view = "all";
    std::string preset;           ///< Loaded before any `--config`.
    bool accepts_traces = false;  ///< If true, a non-YAML input is passed to `create_bench`.
    /// If set, it loads the presets and files of the command line in place of `load_config`.
    std::function<void(const std::vector<std::string>& names)> load_configs;
};

/// Implements a bench's `sc_main`: parses the options, loads the config, runs and checks the simulation, and
/// writes the waveforms and results.
int run_bench(int argc, char** argv, const BenchProgram& program, ConfigGroup& config,
              const std::function<std::unique_ptr<Bench>(const std::string& trace)>& create_bench);

}  // namespace trilife
