#pragma once

#include <string>
#include <vector>

#include "base/config/config_file.h"
#include "model/dram/dram_config.h"

namespace trilife {

inline const std::vector<std::string> dram_devices{
    "ddr-2002",    "gddr5-7000",          "lpddr4-3200",        "ddr4-3200", "hbm2-2000",
    "hbm3-5200",   "dramsim3-gddr5-open", "dramsim3-ddr4-open", "hbm3-5238", "hbm3e-6400",
    "gddr6-14000", "lpddr5-6400",         "ddr5-4800"};

/// The config of the preset `device`, with the command checker enabled, overridden by `settings` such as
/// "timing.cl=9".
struct DramSetup : ConfigGroup {
    explicit DramSetup(const std::string& device, const std::vector<std::string>& settings = {}) {
        load_config(*this, device);
        dram.checked = true;
        for (const std::string& setting : settings) apply_setting(*this, "dram." + setting);
        check_all();
    }

    DramConfig dram{this, "dram"};
};

}  // namespace trilife
