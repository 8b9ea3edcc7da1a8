#pragma once

namespace trilife {

struct SystemConfig;

/// The properties of a process node, relative to 28 nm.
struct ProcessScale {
    double logic_area, memory_area, analog_area;
    double capacitance;  ///< The capacitance that one operation switches.
    double leakage;      ///< The leakage current of one transistor.
};

/// Interpolates between the known nodes, geometrically. `node_nm` must be in the range of `process.node`.
ProcessScale compute_process_scale(double node_nm);

/// Returns the supply voltage that the chip's fastest clock needs. All clock domains share one supply.
double compute_supply_voltage(const SystemConfig& config);

}  // namespace trilife
