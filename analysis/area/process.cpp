#include "analysis/area/process.h"

#include <algorithm>
#include <cmath>

#include "analysis/config/system_config.h"

namespace trilife {
namespace {

struct ProcessNode {
    double node_nm;
    ProcessScale scale;
};

// All values are estimates. The logic areas follow the transistor densities of GPUs, and the memory areas
// follow the sizes of SRAM cells.
constexpr ProcessNode process_nodes[] = {
    {3, {0.09, 0.16, 0.62, 0.25, 0.22}},  //
    {4, {0.125, 0.165, 0.65, 0.29, 0.25}},
    {7, {0.2, 0.21, 0.7, 0.36, 0.3}},
    {16, {0.55, 0.58, 0.85, 0.62, 0.45}},
    {20, {0.6, 0.64, 0.9, 0.78, 0.9}},
    {28, {1, 1, 1, 1, 1}},
    {40, {2, 1.9, 1.2, 1.43, 1.6}},
    {90, {10, 8, 1.8, 3.2, 1.6}},
    {180, {41, 37, 2.8, 6.4, 0.1}},
};

}  // namespace

ProcessScale compute_process_scale(double node_nm) {
    const ProcessNode* upper = std::ranges::upper_bound(process_nodes, node_nm, {}, &ProcessNode::node_nm);
    const ProcessNode& lower = upper[-1];
    if (lower.node_nm == node_nm) return lower.scale;
    const double weight = std::log(node_nm / lower.node_nm) / std::log(upper->node_nm / lower.node_nm);
    const auto interpolate = [&](double ProcessScale::*member) {
        return lower.scale.*member * std::pow(upper->scale.*member / lower.scale.*member, weight);
    };
    return {interpolate(&ProcessScale::logic_area), interpolate(&ProcessScale::memory_area),
            interpolate(&ProcessScale::analog_area), interpolate(&ProcessScale::capacitance),
            interpolate(&ProcessScale::leakage)};
}

double compute_supply_voltage(const SystemConfig& config) {
    const ProcessConfig& process = config.process;
    const double max_clock_mhz =
        config.clock * std::max({1.0, config.graphics_clock_ratio(), config.memory_clock_ratio()});
    return std::max(process.min_voltage(),
                    std::lerp(process.threshold_voltage(), process.voltage(), max_clock_mhz / process.clock));
}

}  // namespace trilife
