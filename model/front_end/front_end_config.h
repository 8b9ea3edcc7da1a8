#pragma once

#include "model/common/link_config.h"

namespace trilife {

struct FrontEndConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> contexts{this,      "contexts", 128,
                            {1, 4096}, "draws",    "Draw contexts: maximum draws and dispatches in flight"};
    Parameter<double> decode_rate{this,        "decode_rate", 4,
                                  {0.25, 256}, "bytes/cycle", "Pushbuffer decode throughput"};
    Parameter<int> draw_cycles{
        this, "draw_cycles", 16, {0, 100'000}, "cycles", "Time to fill a draw context and launch the draw"};
    Parameter<int> dispatch_cycles{
        this, "dispatch_cycles", 32, {0, 100'000}, "cycles", "Time to fill a context and launch a dispatch"};
    Parameter<int> dispatch_barrier_cycles{
        this,     "dispatch_barrier_cycles",
        1000,     {0, 1'000'000},
        "cycles", "Latency of a barrier or frame end that waits for dispatches, after they complete"};
    Parameter<int> barrier_cycles{this,     "barrier_cycles",
                                  0,        {0, 1'000'000},
                                  "cycles", "Latency of a barrier that waits for draws, after they complete"};
    Parameter<int> target_switch_cycles{this,
                                        "target_switch_cycles",
                                        0,
                                        {0, 1'000'000},
                                        "cycles",
                                        "Latency of a change of render targets, after the earlier draws and "
                                        "clears complete; with 0, it does not wait for them"};
    Parameter<int> target_resize_cycles{
        this,     "target_resize_cycles",
        0,        {0, 1'000'000},
        "cycles", "Additional latency of a change to render targets of a different size"};
    Parameter<int> compute_switch_cycles{this,
                                         "compute_switch_cycles",
                                         0,
                                         {0, 1'000'000},
                                         "cycles",
                                         "Latency of a change from graphics to compute, after the earlier "
                                         "draws and clears complete; with 0, graphics and compute overlap"};
    Parameter<int> decode_ahead_cycles{
        this,     "decode_ahead_cycles",
        0,        {0, 1'000'000},
        "cycles", "Maximum time for which the next frame's methods are decoded while a frame drains"};
    Parameter<int> program_switch_cycles{
        this,     "program_switch_cycles",
        48,       {0, 100'000},
        "cycles", "Penalty for a draw or dispatch whose shaders differ from the previous one's"};
    Parameter<int> state_switch_cycles{
        this,     "state_switch_cycles",
        8,        {0, 100'000},
        "cycles", "Penalty for each change of depth-stencil, blend or texture state"};
    Parameter<int> constant_writes{this,       "constant_writes",
                                   32,         {1, 4096},
                                   "requests", "Maximum outstanding writes of constants and query results"};
    Parameter<int> argument_reads{
        this, "argument_reads", 16, {1, 4096}, "draws", "Prefetch depth for the arguments of a multi-draw"};
    LinkConfig commands{this, "commands", {16, 4}, "pushbuffer data from the host interface"};
    LinkConfig copied{this, "copied", {16, 4}, "copy completions from the host interface"};
    LinkConfig retired{this, "retired", {32, 8}, "draw completions from a GPC"};
    LinkConfig dispatches_done{
        this, "dispatches_done", {8, 4}, "dispatch completions from the workgroup distributor"};
    LinkConfig transfers_done{this, "transfers_done", {8, 4}, "transfer completions from the copy engine"};
    LinkConfig rop_done{this, "rop_done", {4, 8}, "command acknowledgements from a ROP"};
};

}  // namespace trilife
