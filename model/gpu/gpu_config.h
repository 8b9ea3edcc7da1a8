#pragma once

#include "model/binner/binner_config.h"
#include "model/copy_engine/copy_engine_config.h"
#include "model/display/display_config.h"
#include "model/front_end/front_end_config.h"
#include "model/functional/raster/screen_config.h"
#include "model/giga_thread_engine/distributor_config.h"
#include "model/giga_thread_engine/workgroup_distributor_config.h"
#include "model/host_interface/host_config.h"
#include "model/memory/memory_config.h"
#include "model/pixel_crossbar/pixel_crossbar.h"
#include "model/polymorph/polymorph_config.h"
#include "model/pre_rop/pre_rop_config.h"
#include "model/raster/raster_config.h"
#include "model/rop/rop_config.h"
#include "model/sm/sm_config.h"
#include "model/texture/texture_config.h"
#include "model/work_crossbar/work_crossbar_config.h"

namespace trilife {

/// Returns the replacement units that declare parameters. See replaceable.h.
PlugInList& get_configurable_replacements();

/// The config of the chip, in pipeline order. The defaults describe a GeForce GTX 980.
struct GpuConfig : ConfigGroup {
    static constexpr int max_sms = 1024, max_cache_lines = 1 << 22;

    using ConfigGroup::ConfigGroup;

    Parameter<double> clock{this,  "clock",
                            1126,  {25, 20'000},
                            "MHz", "SM clock frequency; frame times are reported in cycles of this clock"};
    Parameter<double> graphics_clock_ratio{
        this,
        "graphics_clock_ratio",
        1,
        {0.125, 8},
        "ratio",
        "Graphics clock ratio: frequency of the front end, distributors, work crossbar, raster engines and "
        "pre-ROPs divided by the SM clock"};
    Parameter<double> memory_clock_ratio{this,
                                         "memory_clock_ratio",
                                         1,
                                         {0.125, 8},
                                         "ratio",
                                         "Memory clock ratio: frequency of the pixel and memory crossbars, "
                                         "ROPs, L2 and display divided by the SM clock"};
    Parameter<int> gpcs{this,    "gpcs", 4,
                        {1, 64}, "GPCs", "Number of GPCs, each with a raster engine, a pre-ROP and its SMs"};
    IntegerList sms{this,  "sms",
                    {4},   {1, 64},
                    "SMs", "Number of SMs per GPC: one value for all GPCs, or a list with one value per GPC"};
    Parameter<int> graphics_gpcs{
        this,    "graphics_gpcs", 64,
        {1, 64}, "GPCs",          "Maximum number of GPCs that draw; the others run only compute shaders"};
    Parameter<int> graphics_sms{
        this,  "graphics_sms",
        64,    {1, 64},
        "SMs", "Maximum number of SMs that draw in each of those GPCs; the others run only compute shaders"};

    HostConfig host{this, "host"};
    FrontEndConfig front_end{this, "front_end"};
    DistributorConfig distributor{this, "distributor"};
    WorkgroupDistributorConfig workgroup_distributor{this, "workgroup_distributor"};
    PolymorphConfig polymorph{this, "polymorph"};
    SmConfig sm{this, "sm"};
    TextureConfig texture{this, "texture"};
    WorkCrossbarConfig work_crossbar{this, "work_crossbar"};
    StreamOutputConfig stream_output{this, "stream_output"};
    ScreenConfig screen{this, "screen"};
    BinnerConfig binner{this, "binner"};
    RasterConfig raster{this, "raster"};
    PreRopConfig pre_rop{this, "pre_rop"};
    PixelCrossbarConfig pixel_crossbar{this, "pixel_crossbar"};
    RopConfig rop{this, "rop"};
    CopyEngineConfig copy_engine{this, "copy_engine"};
    MemoryConfig memory{this, "memory"};
    DisplayConfig display{this, "display"};
    PlugInConfigs replacement_configs{this, get_configurable_replacements()};

    Clock get_sm_clock() const { return Clock(clock); }
    Clock get_graphics_clock() const { return Clock(clock * graphics_clock_ratio); }
    Clock get_memory_clock() const { return Clock(clock * memory_clock_ratio); }
    std::vector<int> get_sm_counts_per_gpc() const {
        return sms().size() == 1 ? std::vector(gpcs(), sms()[0]) : sms();
    }
    int get_sm_count() const;
    // The GPCs that draw are the first ones of the chip, and the SMs that draw are the first ones of those.
    int get_graphics_gpc_count() const { return std::min<int>(gpcs, graphics_gpcs); }
    /// Returns one element for each GPC that draws.
    std::vector<int> get_graphics_sm_counts_per_gpc() const;
    int get_graphics_sm_count() const;

protected:
    void check() const override;
};

}  // namespace trilife
