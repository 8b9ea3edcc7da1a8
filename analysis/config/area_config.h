#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// The areas of the building blocks at 28 nm, including their wiring. They do not affect timing.
/// DramAreaConfig adds to this section.
struct AreaConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    static constexpr Range<double> valid_range{0, 1000};

    Parameter<double> sram{this,        "sram", 0.0035,
                           valid_range, "mm2",  "Area per KiB of a cache or shared memory"};
    Parameter<double> register_file{this,        "register_file", 0.005,
                                    valid_range, "mm2",           "Area per KiB of a register file"};
    Parameter<double> buffer{this,        "buffer", 0.01,
                             valid_range, "mm2",    "Area per KiB of queues, tags and request tables"};
    Parameter<double> fp32_lane{
        this,        "fp32_lane", 0.02,
        valid_range, "mm2",       "Area of an fp32 lane; the lanes of the other pipes are in proportion"};
    Parameter<double> scheduler{this,        "scheduler", 0.3,
                                valid_range, "mm2",       "Area of a warp scheduler with one dispatch unit"};
    Parameter<double> texture_unit{this,  "texture_unit",
                                   0.22,  valid_range,
                                   "mm2", "Area of the addressing and filtering logic for one tap per cycle"};
    Parameter<double> geometry{
        this,        "geometry", 2,
        valid_range, "mm2",      "Area of the fixed-function geometry logic for one primitive per cycle"};
    Parameter<double> raster{
        this,        "raster", 4,
        valid_range, "mm2",    "Area of the logic of a raster engine and pre-ROP for 16 pixels per cycle"};
    Parameter<double> rop{this,        "rop", 0.3,
                          valid_range, "mm2", "Area of the ROP logic for one color sample per cycle"};
    Parameter<double> port_byte{
        this, "port_byte", 0.003, valid_range, "mm2", "Area per byte of width of a cache port or data path"};
    Parameter<double> crosspoint_byte{this,   "crosspoint_byte",
                                      0.0003, valid_range,
                                      "mm2",  "Area per byte of width of a crossbar's crosspoint"};
    Parameter<double> host_pads{this,        "host_pads", 5,
                                valid_range, "mm2",       "Area of the pads of the host link"};
    Parameter<double> sm_other{
        this,  "sm_other",
        0,     valid_range,
        "mm2", "Area per SM of logic that the model has no units for, such as tensor cores"};
    Parameter<double> other{
        this,  "other",
        20,    valid_range,
        "mm2", "Area that the model has no units for: video engines, display outputs and power management"};
};

}  // namespace trilife
