#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"

namespace trilife {

/// Parameters of one SM's texture hardware.
struct TextureConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    LinkConfig requests{this, "requests", {12, 4}, "texture instructions from the SM"};
    Parameter<double> address_rate{
        this,         "address_rate", 8,
        {0.125, 256}, "taps/cycle",   "Address generation rate, in bilinear or nearest reads"};
    Parameter<double> gradient_rate{
        this,
        "gradient_rate",
        256,
        {0.125, 256},
        "threads/cycle",
        "Rate of explicit gradients; a quad whose threads have different gradients counts twice"};
    Parameter<int> fetch_quads{this,
                               "fetch_quads",
                               1,
                               {1, 2},
                               "quads",
                               "Texel fetch width: quads of a texel fetch that pass through the pipeline in "
                               "the time of one filtered quad"};
    Parameter<int> address_latency{
        this,     "address_latency",
        24,       {0, 4096},
        "cycles", "Address generation latency, from the coordinates to the first tag lookup"};
    Parameter<double> tag_rate{this, "tag_rate", 4, {0.125, 256}, "lines/cycle", "Tag lookup rate"};
    CacheConfig cache{
        this, "cache", {.size = 48 << 10, .ways = 96, .miss_registers = 256, .hit_latency = 20}};
    Parameter<int> banks{this,
                         "banks",
                         0,
                         {0, 64},
                         "banks",
                         "Number of 8-byte data banks that a quad reads: 16, 32 or 64, or 0 for a cache "
                         "without bank conflicts"};
    Parameter<double> miss_rate{
        this,         "miss_rate",     256,
        {0.125, 256}, "sectors/cycle", "Miss rate: sectors that the cache can request from memory"};
    Parameter<int> fifo_depth{this,
                              "fifo_depth",
                              64,
                              {1, 4096},
                              "instructions",
                              "Latency FIFO depth: warp instructions between the address stage and the "
                              "reply, which hide miss latency"};
    Parameter<double> sector_rate{
        this,         "sector_rate",   8,
        {0.125, 256}, "sectors/cycle", "Data bank bandwidth from the cache to the filter"};
    Parameter<double> filter_rate{this,
                                  "filter_rate",
                                  8,
                                  {0.125, 256},
                                  "taps/cycle",
                                  "Filter rate, in bilinear or nearest reads: equals the number of texture "
                                  "units per SM in a data sheet"};
    Parameter<int> filter_bits{
        this,   "filter_bits",
        64,     {8, 128},
        "bits", "Filter width: the widest texel filtered at full rate; wider texels take several passes"};
    Parameter<int> channel_bits{this,
                                "channel_bits",
                                128,
                                {32, 128},
                                "bits",
                                "Filter output width: an instruction whose requested channels have more bits "
                                "is filtered several times"};
    Parameter<int> filter_latency{this,     "filter_latency",
                                  32,       {0, 4096},
                                  "cycles", "Filter latency, from the last filtered texel to the reply"};

protected:
    void check() const override {
        require(cache.line_bytes >= 16, {&cache.line_bytes},
                "the line size must be at least 16 bytes, the size of the widest texel or block");
        require(banks == 0 || banks == 16 || banks == 32 || banks == 64, {&banks},
                "the bank count must be 0, 16, 32 or 64");
    }
};

}  // namespace trilife
