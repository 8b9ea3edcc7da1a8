#pragma once

#include "model/dram/dram_config.h"
#include "model/hw/address.h"

namespace trilife {

enum class TraceFormat : std::uint8_t {
    Auto,
    Dramsim3,
    RamulatorMemory,
    RamulatorCpu,
    RamulatorLoadStore,
    RamulatorReadWrite,
    Dramsys,
    DramsysRelative
};

struct TrafficConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> request_bytes{
        this,    "request_bytes",
        0,       {0, max_request_bytes},
        "bytes", "Size of a traced or generated request, a power of two; 0 for one burst"};
    Parameter<std::int64_t> requests{this,       "requests",
                                     100'000,    {1, 1'000'000'000},
                                     "requests", "Number of requests that the generator issues"};
    Parameter<int> streams{this,      "streams", 4,
                           {1, 1024}, "streams", "Number of address streams, interleaved round-robin"};
    Parameter<int> run_length{
        this,       "run_length",
        16,         {1, 1 << 30},
        "requests", "Run length: sequential requests of a stream before it jumps to a random address"};
    Parameter<double> write_share{this,   "write_share", 0.25,
                                  {0, 1}, "share",       "Probability that a run consists of writes"};
    Parameter<double> load{this,       "load",  1,
                           {0.001, 1}, "share", "Offered load, as a fraction of the peak bandwidth"};
    Parameter<std::int64_t> span{
        this,    "span",
        0,       {0, std::int64_t{1} << 42},
        "bytes", "Address range: all requests are below this address; 0 for the entire channel"};
    Parameter<int> seed{this, "seed", 1, {0, 1 << 30}, "", "Random seed of the generator"};

    Choice<TraceFormat> trace_format{
        this,
        "trace_format",
        TraceFormat::Auto,
        {"auto", "dramsim3", "ramulator-memory", "ramulator-cpu", "ramulator-load-store",
         "ramulator-read-write", "dramsys", "dramsys-relative"},
        "Format of the trace; auto detects it from the first request and the file's extension"};
    Parameter<double> trace_clock{
        this,         "trace_clock", 0,
        {0, 100'000}, "MHz",         "Frequency of the cycles in a trace; 0 for the DRAM's command clock"};
    Parameter<double> instructions_per_cycle{
        this,
        "instructions_per_cycle",
        4,
        {0.001, 1024},
        "instructions/cycle",
        "Converts the instruction counts of a ramulator-cpu trace to cycles"};

    unsigned get_request_bytes(const DramConfig& dram) const {
        return request_bytes > 0 ? request_bytes() : dram.get_access_bytes();
    }

private:
    void check() const override;
};

struct DramLogConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag commands{this, "commands", false, "Command log: write every DRAM command to commands.csv"};
    Flag requests{this, "requests", false,
                  "Request log: write the location and timing of every access to requests.csv"};
};

/// The parameters of `trilife-dram`.
struct ChannelConfig : ConfigGroup {
    DramConfig dram{this, "dram"};
    TrafficConfig traffic{this, "traffic"};
    DramLogConfig log{this, "log"};

private:
    void check() const override;
};

}  // namespace trilife
