#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// The manufacturing process and its voltage curve. They affect the area and energy estimates, but not
/// timing. The defaults are the reference conditions of the `area` and `energy` sections.
struct ProcessConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    static constexpr double reference_node_nm = 28, reference_voltage = 1.05, reference_clock_mhz = 1126;

    Parameter<double> node{
        this,
        "node",
        reference_node_nm,
        {3, 180},
        "nm",
        "Process node: scales area, switched capacitance and leakage from their values at 28 nm"};
    Parameter<double> voltage{this,     "voltage", reference_voltage,
                              {0.3, 3}, "V",       "Supply voltage that process.clock needs"};
    Parameter<double> clock{
        this,         "clock", reference_clock_mhz,
        {25, 20'000}, "MHz",   "Clock frequency that the logic reaches at process.voltage"};
    Parameter<double> threshold_voltage{
        this, "threshold_voltage",
        0.45, {0, 3},
        "V",  "Threshold voltage: the frequency is proportional to the supply voltage minus this value"};
    Parameter<double> min_voltage{this,     "min_voltage", 0.8,
                                  {0.3, 3}, "V",           "Minimum supply voltage, at any clock frequency"};

protected:
    void check() const override {
        require(threshold_voltage < voltage, {&threshold_voltage, &voltage},
                "the threshold voltage must be below the supply voltage");
        require(min_voltage <= voltage, {&min_voltage, &voltage},
                "the minimum voltage must not exceed the supply voltage");
    }
};

}  // namespace trilife
