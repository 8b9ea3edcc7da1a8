#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"

namespace trilife {

enum class ColorGroup : std::uint8_t { Quad, EightSamples };

struct RopConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> count{this,     "count", 8,
                         {1, 256}, "units", "Number of ROP groups, each with its own pixel cache"};

    Parameter<double> color_rate{
        this,         "color_rate",    8,
        {0.01, 1024}, "samples/cycle", "Color write rate per ROP group, without blending"};
    Parameter<double> blend_rate{this,         "blend_rate",    8,
                                 {0.01, 1024}, "samples/cycle", "Blend rate per ROP group"};
    Parameter<double> fp16_blend_rate{this,
                                      "fp16_blend_rate",
                                      8,
                                      {0.01, 1024},
                                      "samples/cycle",
                                      "Blend rate per ROP group for formats with channels of 9 to 16 bits"};
    Parameter<double> fp32_blend_rate{
        this,         "fp32_blend_rate", 2,
        {0.01, 1024}, "samples/cycle",   "Blend rate per ROP group for formats with 32-bit channels"};
    Parameter<int> fp32_blend_channels{
        this,       "fp32_blend_channels",
        4,          {1, 4},
        "channels", "32-bit channels that are blended together; a sample with more takes several passes"};
    Choice<ColorGroup> color_group{
        this,
        "color_group",
        ColorGroup::Quad,
        {"quad", "eight_samples"},
        "Unit of color writes and blends, which costs the same however few of its samples a triangle covers: "
        "2x2 pixels, or 8 samples that are adjacent in memory"};
    Parameter<double> color_width{
        this,      "color_width", 64,
        {1, 4096}, "bytes/cycle", "Color write bandwidth from a ROP group to its pixel cache"};
    Parameter<int> samples_at_once{
        this,
        "samples_at_once",
        1,
        {1, 8},
        "samples",
        "Samples per color write: number of samples of one pixel that count as a single unblended write"};
    Parameter<double> depth_rate{this,         "depth_rate",    32,
                                 {0.01, 1024}, "samples/cycle", "Depth and stencil test rate per ROP group"};
    Parameter<double> depth_only_rate{
        this,
        "depth_only_rate",
        64,
        {0.01, 1024},
        "samples/cycle",
        "Depth and stencil test rate per ROP group in draws that write no color"};
    Parameter<double> shaded_depth_rate{this,
                                        "shaded_depth_rate",
                                        32,
                                        {0.01, 1024},
                                        "pixels/cycle",
                                        "Depth test rate per ROP group when the pixel shader writes depth"};
    Parameter<double> late_multisample_rate{this,
                                            "late_multisample_rate",
                                            1024,
                                            {0.01, 1024},
                                            "samples/cycle",
                                            "Late-Z rate per ROP group for multisampled quads that are not "
                                            "trivially accepted, unless the pixel shader writes depth"};
    Parameter<double> depth_width{
        this,          "depth_width",
        4096,          {1, 4096},
        "bytes/cycle", "Bandwidth with which a ROP group's tests read stored depths from its pixel cache"};
    Parameter<double> clear_width{
        this,      "clear_width", 64,
        {1, 4096}, "bytes/cycle", "Clear and resolve bandwidth per ROP group, excluding fast clears"};
    Parameter<double> memory_width{this,      "memory_width", 64,
                                   {1, 4096}, "bytes/cycle",  "Write bandwidth from a ROP group to the L2"};
    Parameter<int> write_header{this,
                                "write_header",
                                0,
                                {0, 256},
                                "bytes",
                                "Write header size: overhead that each write to the L2 adds to its data, "
                                "charged against memory_width"};
    Parameter<int> read_header{
        this,    "read_header",
        0,       {0, 256},
        "bytes", "Read request size: what each read from the L2 charges against memory_width"};
    Parameter<int> depth_merge_bytes{
        this,    "depth_merge_bytes",
        0,       {0, 256},
        "bytes", "What an early-Z write to a line that is already dirty charges against memory_width"};
    Parameter<int> draw_switch_cycles{
        this,     "draw_switch_cycles",
        0,        {0, 100'000},
        "cycles", "Time for which a change of draw stalls the color stage and the write port"};
    Parameter<double> read_width{this,      "read_width",  4096,
                                 {1, 4096}, "bytes/cycle", "Read bandwidth from the L2 to a ROP group"};
    Flag skip_unchanged{
        this, "skip_unchanged", false,
        "Do not write back 32-byte groups that a depth test or a blend has read and left unchanged"};
    Parameter<int> clean_delay{this,
                               "clean_delay",
                               0,
                               {0, 100'000},
                               "cycles",
                               "Time after its last write from which a fully written line is written back if "
                               "the port is idle; with 0, only evictions and flushes write"};
    Flag separate_stencil{this, "separate_stencil", false,
                          "Separate stencil plane: D24S8 depth and stencil are each read only if needed, and "
                          "written only if modified"};
    Parameter<int> window{
        this,      "window",   64,
        {1, 1024}, "requests", "Lookahead window size: number of requests whose pixels are prefetched"};

    Flag fast_depth_clear{this, "fast_depth_clear", true,
                          "Fast depth clear: clear entire depth blocks by updating only their tags"};
    Flag fast_color_clear{this, "fast_color_clear", true,
                          "Fast color clear: clear entire color blocks by updating only their tags"};

    CacheConfig cache{
        this,
        "cache",
        {.size = 32 << 10, .ways = 16, .line_bytes = 256, .miss_registers = 64, .hit_latency = 4}};
    LinkConfig requests{this, "requests", {48, 16}, "requests from the pixel crossbar"};
    LinkConfig commands{this, "commands", {4, 16}, "clears, resolves and flushes from the front end"};

protected:
    void check() const override {
        require(cache.sector_bytes >= 8, {&cache.sector_bytes},
                "the pixel cache sector size must be at least 8 bytes");
        require(cache.line_bytes >= 16, {&cache.line_bytes},
                "the pixel cache line size must be at least 16 bytes, the size of one RGBA32F sample");
    }
};

}  // namespace trilife
