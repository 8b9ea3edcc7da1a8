#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// The part of the `energy` section that depends on the DRAM device. The defaults describe GDDR5.
struct DramEnergyConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    static constexpr Range<double> valid_range{0, 1e9};

    Parameter<double> dram_byte{
        this,        "dram_byte", 150,
        valid_range, "pJ",        "Energy per byte transferred on the DRAM data bus, with the controller"};
    Parameter<double> dram_activate{
        this, "dram_activate", 2000, valid_range, "pJ", "Energy to activate and precharge a DRAM row"};
    Parameter<double> dram_refresh{this, "dram_refresh",
                                   4000, valid_range,
                                   "pJ", "Energy of a refresh command, per bank that it refreshes"};
    Parameter<double> dram_standby{
        this, "dram_standby",
        0.02, valid_range,
        "W",  "DRAM standby power with all banks precharged, per GB/s of peak bandwidth"};
    Parameter<double> dram_active{
        this,        "dram_active", 0.008,
        valid_range, "W",           "Additional DRAM power while a row is open, per GB/s of peak bandwidth"};
    Parameter<double> partition_power{this, "partition_power",
                                      1,    valid_range,
                                      "W",  "Static power of the DRAM interface of one memory partition"};
};

/// The part of the `area` section that depends on the DRAM device.
struct DramAreaConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<double> dram_pin{this,      "dram_pin", 0.13,
                               {0, 1000}, "mm2",      "Area of the DRAM interface per data pin"};
};

}  // namespace trilife
