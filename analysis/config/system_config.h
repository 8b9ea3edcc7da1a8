#pragma once

#include "analysis/config/area_config.h"
#include "analysis/config/energy_config.h"
#include "analysis/config/process_config.h"
#include "driver/compiler/compiler_config.h"
#include "driver/core/driver_config.h"
#include "model/gpu/gpu_config.h"

namespace trilife {

inline constexpr const char* default_preset_name = "gtx980";

/// The root of a config file: the GPU, the driver, the compiler and the area and energy models.
struct SystemConfig : GpuConfig {
    DriverConfig driver{this, "driver"};
    CompilerConfig compiler{this, "compiler"};
    ProcessConfig process{this, "process"};
    AreaConfig area{this, "area"};
    EnergyConfig energy{this, "energy"};

    SystemConfig();
    ~SystemConfig() override;

protected:
    void check() const override;
};

}  // namespace trilife
