#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"

namespace trilife {

struct L1Config : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    CacheConfig cache{this,
                      "cache",
                      {.size = 24 << 10,
                       .ways = 12,
                       .write_policy = WritePolicy::WriteBack,
                       .miss_registers = 64,
                       .hit_latency = 56}};
    Parameter<int> bandwidth{
        this,          "bandwidth",
        128,           {4, 4096},
        "bytes/cycle", "L1 bandwidth, shared by local memory, global memory and the attribute rings"};
    Parameter<double> tag_rate{
        this,       "tag_rate",    1,
        {0.01, 64}, "lines/cycle", "Tag look-up rate for global accesses, which need one look-up per line"};
    Parameter<int> tag_banks{
        this,    "tag_banks",
        1,       {1, 16},
        "banks", "Number of tag banks, which share tag_rate equally; lines of one access conflict in a bank"};
    Flag data_bank_conflicts{
        this, "data_bank_conflicts", false,
        "Banked data array: a pass reads one word from each of 32 banks, and takes 128 bytes of bandwidth"};
    Flag out_of_order_loads{
        this, "out_of_order_loads", false,
        "Out-of-order completion: a load of read-only memory does not wait for misses on other lines"};
    Flag aggregate_atomics{
        this, "aggregate_atomics", false,
        "An integer atomic on a buffer whose active lanes all have one address is one operation in the L2"};
    Parameter<int> unified_size{this,
                                "unified_size",
                                0,
                                {0, 1 << 27},
                                "bytes",
                                "Capacity of one SRAM for the cache and the shared memory, which then share "
                                "its port; 0 if they are separate"};
    Parameter<int> global_requests{
        this,      "global_requests", 256,
        {1, 4096}, "requests",        "Maximum number of global memory requests in flight to the L2"};
    Parameter<int> attribute_requests{
        this,      "attribute_requests", 64,
        {1, 4096}, "requests",           "Maximum number of attribute ring requests in flight to the L2"};
    LinkConfig loads_and_stores{this, "loads_and_stores", {8, 4}, "local or global accesses from the core"};
    LinkConfig attributes{this, "attributes", {8, 2}, "attribute accesses from the PolyMorph engine"};

protected:
    void check() const override;
};

}  // namespace trilife
