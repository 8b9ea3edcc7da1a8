#pragma once

#include "model/common/link_config.h"

namespace trilife {

struct DisplayConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag enabled{this, "enabled", false,
                 "Scan-out enable: continuously read the last presented surface from memory"};
    Parameter<double> refresh_rate{this,         "refresh_rate", 60,
                                   {1, 100'000}, "Hz",           "Refresh rate: scan-outs per second"};
    Parameter<double> blanking{
        this,     "blanking", 0.04,
        {0, 0.9}, "share",    "Blanking interval: fraction of each refresh in which no pixel is displayed"};
    Parameter<int> fifo_bytes{this,    "fifo_bytes",
                              8192,    {256, 1 << 20},
                              "bytes", "Scan-out FIFO size: how far the display reads ahead"};
    LinkConfig surface{this, "surface", {2, 32}, "presented surfaces"};
};

}  // namespace trilife
