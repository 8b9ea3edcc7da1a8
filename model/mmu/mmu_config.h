#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// The config of one level of TLBs.
struct TlbConfig : ConfigGroup {
    struct Defaults {
        int entries, ways, miss_registers, miss_latency;
    };

    TlbConfig(ConfigGroup* parent, std::string_view name, const Defaults& defaults);

    Parameter<int> entries, ways, entry_pages, miss_registers, miss_latency;
    Parameter<double> miss_rate{this,       "miss_rate",    1,
                                {0.01, 64}, "misses/cycle", "Rate of one TLB's requests to the next level"};

protected:
    void check() const override;
};

/// The config of a level of TLBs that serve several requesters each.
struct SharedTlbConfig : TlbConfig {
    using TlbConfig::TlbConfig;

    Parameter<double> rate{this, "rate", 1, {0.01, 64}, "look-ups/cycle", "Look-up rate of one port"};
    Parameter<int> ports{
        this,    "ports",
        1,       {1, 64},
        "ports", "Number of look-up ports of one TLB, to which its requesters are assigned in rotation"};
};

/// The config of address translation. The defaults of the TLBs describe Fermi, Kepler and Maxwell.
struct MmuConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag enabled{this, "enabled", false,
                 "Address translation; if false, there are no TLBs and no page walks"};
    Parameter<int> buffer_page_bytes{
        this,    "buffer_page_bytes",
        2 << 20, {4096, 1 << 30},
        "bytes", "Page size of the storage buffers and texel buffers of shaders"};
    Parameter<int> page_bytes{
        this, "page_bytes", 2 << 20, {4096, 1 << 30}, "bytes", "Page size of images and of all other memory"};
    TlbConfig l1_tlb{this, "l1_tlb", {.entries = 16, .ways = 16, .miss_registers = 16, .miss_latency = 4}};
    SharedTlbConfig l2_tlb{
        this, "l2_tlb", {.entries = 65, .ways = 65, .miss_registers = 64, .miss_latency = 27}};
    SharedTlbConfig l3_tlb{
        this, "l3_tlb", {.entries = 1024, .ways = 8, .miss_registers = 64, .miss_latency = 4}};
    Parameter<int> address_bits{
        this,   "address_bits",
        40,     {38, 64},
        "bits", "Width of a virtual address; each level of the page table translates 9 bits"};
    Parameter<int> walkers{this, "walkers", 32, {1, 4096}, "walks", "Maximum number of page walks in flight"};
    Parameter<int> walk_cache_entries{
        this,      "walk_cache_entries",
        32,        {1, 4096},
        "entries", "Capacity of the fully associative cache of page directory entries"};

private:
    void check() const override;
};

}  // namespace trilife
