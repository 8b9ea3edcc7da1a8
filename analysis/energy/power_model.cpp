#include "analysis/energy/power_model.h"

#include <cmath>

#include "analysis/config/system_config.h"

namespace trilife {
namespace {

/// The die that the `energy` section describes: that of the default config.
struct ReferenceDie {
    DieArea area = estimate_area(SystemConfig());
    double logic_mm2 = 0;

    ReferenceDie() {
        for (const BlockArea& block : area.blocks) logic_mm2 += block.instance_count * block.logic_mm2;
    }
};

const ReferenceDie& get_reference_die() {
    static const ReferenceDie die;
    return die;
}

}  // namespace

PowerModel::PowerModel(const SystemConfig& config)
    : config_(config),
      area_(estimate_area(config)),
      voltage_(compute_supply_voltage(config)),
      switching_scale_(area_.scale.capacitance * std::pow(voltage_ / ProcessConfig::reference_voltage, 2)) {}

double PowerModel::get_energy_scale(DieBlock block, double wire_share) const {
    const DieArea& reference = get_reference_die().area;
    const double area_ratio = block == DieBlock::Crossbars
                                  ? area_.get_digital_mm2() / reference.get_digital_mm2()
                                  : area_[block].get_digital_mm2() / reference[block].get_digital_mm2();
    return switching_scale_ * std::lerp(1, std::sqrt(area_ratio), wire_share);
}

double PowerModel::get_block_static_watts(const BlockArea& block) const {
    const ReferenceDie& reference = get_reference_die();
    // The leakage current grows with about the square of the voltage, and the power with its cube.
    const double leakage = block.get_digital_mm2() / reference.area.get_digital_mm2() * area_.scale.leakage *
                           std::pow(voltage_ / ProcessConfig::reference_voltage, 3);
    const double clock_load = block.logic_mm2 / reference.logic_mm2 * switching_scale_ * config_.clock *
                              block.clock_ratio / ProcessConfig::reference_clock_mhz;
    const double reference_watts = config_.energy.sm_power * reference.area[DieBlock::Issue].instance_count;
    return block.instance_count * reference_watts *
           std::lerp(clock_load, leakage, config_.energy.leakage_share());
}

Breakdown PowerModel::get_static_watts_by_unit() const {
    Breakdown watts;
    for (std::size_t i = 0; i < area_.blocks.size(); ++i)
        watts.add(die_block_names[i], get_block_static_watts(area_.blocks[i]));
    watts.add("dram", get_dram_interface_watts() + get_dram_standby_watts());
    watts.add("board", config_.energy.board_power);
    return watts;
}

Breakdown PowerModel::get_static_watts_by_cost() const {
    const EnergyConfig& energy = config_.energy;
    const DramEnergyConfig& dram_energy = config_.memory.dram.energy;
    Breakdown watts;
    for (const BlockArea& block : area_.blocks)
        watts.add(energy.sm_power.get_key(), get_block_static_watts(block));
    watts.add(dram_energy.partition_power.get_key(), get_dram_interface_watts());
    watts.add(dram_energy.dram_standby.get_key(), get_dram_standby_watts());
    watts.add(energy.board_power.get_key(), energy.board_power);
    return watts;
}

double PowerModel::get_dram_interface_watts() const {
    return config_.memory.dram.energy.partition_power * config_.memory.partitions;
}

double PowerModel::get_dram_standby_watts() const {
    return config_.memory.dram.energy.dram_standby * get_channel_gigabytes_per_second(config_) *
           config_.memory.partitions;
}

}  // namespace trilife
