#include "tb/system/system.h"

#include "driver/compiler/frontend/to_spirv.h"
#include "model/functional/gpu/functional_gpu_config.h"

namespace trilife {

const SystemConfig& validate_and_start_parser(const SystemConfig& config) {
    config.check_all();
    compiler::start_parser();
    return config;
}

DeviceLimits make_device_limits(const SystemConfig& config) {
    return {config.memory.get_capacity_bytes(), config.get_sm_count(), config.sm.warps,
            static_cast<std::uint64_t>(config.polymorph.ring_bytes)};
}

FunctionalGpuConfig make_functional_config(const SystemConfig& config) {
    return {.batch_limits = config.distributor.get_batch_limits(),
            .screen_map = ScreenMap(config.screen, config.get_graphics_sm_counts_per_gpc()),
            .coalescer = {config.pre_rop.tile_bins, config.pre_rop.bin_warps, config.pre_rop.warp_tiles},
            .chip_size = {.warps_per_sm = static_cast<std::uint32_t>(config.sm.warps),
                          .sm_count = static_cast<std::uint32_t>(config.get_sm_count())},
            .watchdog_limit = config.sm.watchdog};
}

System::System(const SystemConfig& config, MemorySystem::Dram dram) : System("", config, dram) {}

System::System(const std::string& prefix, const SystemConfig& config, MemorySystem::Dram dram)
    : gpu((prefix + "gpu").c_str(), validate_and_start_parser(config), dram),
      device((prefix + "host").c_str(), config.driver, config.compiler, make_device_limits(config),
             gpu.host_interface) {}

FunctionalSystem::FunctionalSystem(const SystemConfig& config)
    : backend(make_functional_config(validate_and_start_parser(config)), config.memory.get_capacity_bytes()),
      device(sc_core::sc_gen_unique_name("device"), config.driver, config.compiler,
             make_device_limits(config), backend) {}

}  // namespace trilife
