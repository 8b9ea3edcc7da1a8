#pragma once

#include "base/config/parameter.h"

namespace trilife {

struct DriverConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag queued_beforehand{this, "queued_beforehand", false,
                           "Disables the host CPU cost model, as if all frames were queued before the run"};
    Parameter<double> call_time{this, "call_time", 20, {0, 1e6}, "ns", "Host CPU time per API call"};
    Parameter<double> draw_time{
        this,     "draw_time", 100,
        {0, 1e6}, "ns",        "Host CPU time to validate and encode a draw, in addition to the API call"};
    Parameter<double> state_time{this,     "state_time", 50,
                                 {0, 1e6}, "ns",         "Host CPU time to encode a changed state block"};
    Parameter<double> staging_rate{this,   "staging_rate",
                                   10,     {0.01, 10'000},
                                   "GB/s", "Host CPU throughput for copying upload data to staging memory"};
    Parameter<double> submit_time{this,     "submit_time", 5000,
                                  {0, 1e6}, "ns",          "Operating system time per pushbuffer submission"};
    Parameter<int> pushbuffer_bytes{
        this,     "pushbuffer_bytes",
        64 << 10, {512, 64 << 20},
        "bytes",  "Pushbuffer size: a pushbuffer is submitted when it is full or on a flush"};
    Parameter<int> pushbuffers{
        this,      "pushbuffers", 16,
        {1, 4096}, "pushbuffers", "Maximum pushbuffers in flight before the host blocks"};
    Parameter<int> constant_ring_bytes{
        this,    "constant_ring_bytes",
        1 << 20, {256, 256 << 20},
        "bytes", "Size of the ring buffer for versions of inline uniforms; the GPU drains when it wraps"};
    Parameter<double> timeout{
        this,
        "timeout",
        1e7,
        {1e5, 1e10},
        "cycles",
        "Deadlock timeout on the slowest clock: a fence wait fails after this many cycles without progress, "
        "even if the display or a user's clock is still running"};
};

}  // namespace trilife
