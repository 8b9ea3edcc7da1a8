#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// Describes how an SM implements the instructions that differ most between generations.
struct InstructionTimingConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag conversion_on_sfu{this, "conversion_on_sfu", false,
                           "Conversions, rounding and bit counts occupy the special function units"};
    Flag derivative_by_shuffle{this, "derivative_by_shuffle", false,
                               "A derivative is a shuffle in the load/store pipe, followed by an addition "
                               "that takes one more issue cycle"};
    Parameter<int> multiply_high_passes{
        this,     "multiply_high_passes",
        1,        {1, 16},
        "passes", "Passes through the integer multiplier for the high word of a product"};
    Parameter<int> buffer_setup_cycles{this,
                                       "buffer_setup_cycles",
                                       0,
                                       {0, 16},
                                       "cycles",
                                       "Issue cycles that prepare a storage buffer store, or every two words "
                                       "of a load, whose registers must be zero if it is out of range"};
};

}  // namespace trilife
