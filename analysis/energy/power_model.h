#pragma once

#include "analysis/area/area.h"
#include "analysis/energy/breakdown.h"

namespace trilife {

/// Scales the `energy` section, which describes a GTX 980, to the sizes, process and voltage of a config.
class PowerModel {
public:
    explicit PowerModel(const SystemConfig& config);

    const DieArea& get_area() const { return area_; }
    double get_voltage() const { return voltage_; }

    /// Returns the factor on the energy of an event in `block`. `wire_share` is the part of that energy which
    /// drives wires across the block, and therefore grows with the square root of its area. The wires of the
    /// crossbars span the die.
    double get_energy_scale(DieBlock block, double wire_share) const;

    /// Returns the power that does not depend on the workload: each block's leakage and clocks, the DRAM's
    /// standby power and the rest of the board.
    Breakdown get_static_watts_by_unit() const;
    /// Returns the same power, by the key of the `energy` section that it is proportional to.
    Breakdown get_static_watts_by_cost() const;

private:
    double get_block_static_watts(const BlockArea& block) const;
    double get_dram_interface_watts() const;
    double get_dram_standby_watts() const;

    const SystemConfig& config_;
    DieArea area_;
    double voltage_;
    double switching_scale_;  // The energy of a transition, relative to the reference conditions.
};

}  // namespace trilife
