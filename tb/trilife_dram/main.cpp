#include "analysis/config/system_config.h"
#include "base/config/config_file.h"
#include "base/config/yaml_value.h"
#include "model/dram/dram_controller.h"
#include "tb/common/output_folder.h"
#include "tb/harness/bench.h"
#include "tb/trilife_dram/traffic/dram_logs.h"
#include "tb/trilife_dram/traffic/trace_reader.h"
#include "tb/trilife_dram/traffic/traffic_generator.h"
#include "tb/trilife_dram/traffic/traffic_player.h"

namespace trilife {
namespace {

std::unique_ptr<RequestSource> create_request_source(const ChannelConfig& config, const std::string& trace) {
    if (trace.empty()) return std::make_unique<TrafficGenerator>(config.traffic, config.dram);
    return std::make_unique<TraceReader>(trace, config);
}

/// Loads the presets and files `names`, which may describe an entire chip, and copies the values that
/// `config` has.
void load_channel_configs(ChannelConfig& config, const std::vector<std::string>& names) {
    struct ChipConfig : SystemConfig {
        TrafficConfig traffic{this, "traffic"};
        DramLogConfig log{this, "log"};
    } chip;
    for (const std::string& name : names) load_config(chip, name);
    for (const ParameterBase* source : chip.get_parameters()) {
        if (source->get_origin().file.empty()) continue;
        for (ParameterBase* target : config.get_parameters())
            if (target->get_key() == source->get_key())
                target->set(YamlValue::parse(source->format_value(), source->get_origin()));
    }
}

class DramBench : public Bench {
public:
    DramBench(const ChannelConfig& config, const std::string& trace)
        : Bench(config.dram.get_clock(), "requests"),
          config_(config),
          source_(create_request_source(config, trace)),
          player_("player", stepper, *source_, config.traffic.get_request_bytes(config.dram),
                  config.dram.get_capacity_bytes()),
          dram_("dram", stepper, config.dram, DramController::DataStorage::Disabled) {
        player_.memory.bind(dram_.requests);
        player_.on_last_request = [this] { dram_.disable_idle_refresh_tracing(); };
    }

    void open_files(OutputFolder& output_directory) override {
        if (config_.log.commands)
            command_log_.emplace(output_directory.reserve_file("commands.csv"), config_.dram, dram_);
        if (config_.log.requests)
            request_log_.emplace(output_directory.reserve_file("requests.csv"), config_.dram, dram_);
    }

    double get_fraction_done() const override { return source_->get_fraction_done(); }
    bool is_done() const override { return player_.is_done(); }
    Time get_end_time() const override {
        return dram_.get_clock().cycles_to_time(dram_.get_last_data_end_cycle());
    }

    std::vector<Metric> compute_results() override {
        if (command_log_) command_log_->finish();
        if (request_log_) request_log_->finish();
        const DramStatistics& statistics = dram_.get_statistics();
        const auto cycles = static_cast<std::uint64_t>(dram_.get_last_data_end_cycle());
        const std::uint64_t row_hit_count = statistics.row_hits.value();
        const std::uint64_t bytes = statistics.read_bytes.value() + statistics.write_bytes.value();
        const std::uint64_t bus_cycles =
            statistics.bus_read_clocks.value() + statistics.bus_write_clocks.value();
        const std::uint64_t available_bus_cycles = cycles * config_.dram.pseudo_channels;
        expect(bytes == bus_cycles / config_.dram.get_burst_clocks() * config_.dram.get_access_bytes() &&
                   bus_cycles <= available_bus_cycles,
               "{} bytes are inconsistent with {} busy clocks of the data bus out of {}", bytes, bus_cycles,
               available_bus_cycles);
        return {{"requests", player_.get_completed_count()},
                {"requests_beyond_capacity", player_.get_beyond_capacity_count()},
                {"cycles", cycles},
                {"activates", statistics.activates.value()},
                {"refreshes", statistics.refreshes.value()},
                Metric::make_ratio(
                    "row_hit_rate", row_hit_count,
                    row_hit_count + statistics.row_misses.value() + statistics.row_conflicts.value()),
                Metric::make_ratio("mean_read_latency", statistics.read_latency.value(),
                                   statistics.reads.value()),
                Metric::make_ratio("bus_utilization", bus_cycles, available_bus_cycles),
                Metric::make_ratio("gigabytes_per_second", 1000 * bytes, get_end_time()),
                get_checks_passed_metric()};
    }

private:
    const ChannelConfig& config_;
    const std::unique_ptr<RequestSource> source_;
    TrafficPlayer player_;
    DramController dram_;
    std::optional<DramCommandLog> command_log_;
    std::optional<DramRequestLog> request_log_;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    ChannelConfig config;
    const BenchProgram program{
        .unit = "dram",
        .help =
            "Simulates one DRAM channel. TRACE has DRAMsim3's lines, `0xADDRESS READ|WRITE CYCLE`, or the\n"
            "format of Ramulator 1, Ramulator 2 or DRAMSys. Without it, the generator runs, as the "
            "`traffic`\n"
            "parameters describe. The default device is gddr5-7000; `--config` names another, or a chip "
            "preset.\n"
            "`--set log.commands=true` writes commands.csv, and `--set log.requests=true` requests.csv.",
        .view = "dram",
        .accepts_traces = true,
        .load_configs = [&](const std::vector<std::string>& names) { load_channel_configs(config, names); }};
    return run_bench(argc, argv, program, config, [&](const std::string& trace) {
        if (trace.empty() && config.dram.checked.get_origin().file.empty()) config.dram.checked = true;
        return std::make_unique<DramBench>(config, trace);
    });
}
