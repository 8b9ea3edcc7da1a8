#include "analysis/energy/chip_estimates.h"

#include <boost/json/value.hpp>

#include "analysis/config/system_config.h"
#include "analysis/energy/power_model.h"

namespace trilife {

boost::json::object add_chip_estimates(const SystemConfig& config, boost::json::object object) {
    const PowerModel model(config);
    const DieArea& area = model.get_area();
    Breakdown areas;
    for (std::size_t i = 0; i < area.blocks.size(); ++i)
        areas.add(die_block_names[i], area.get_scaled_mm2(area.blocks[i]));
    object["process_nm"] = config.process.node();
    object["voltage"] = round_estimate(model.get_voltage());
    object["estimated_area_mm2"] = round_estimate(areas.get_total());
    object["estimated_area_by_unit_mm2"] = areas.to_json();
    const Breakdown watts = model.get_static_watts_by_unit();
    object["estimated_static_power_w"] = round_estimate(watts.get_total());
    object["estimated_static_power_by_unit_w"] = watts.to_json();
    return object;
}

}  // namespace trilife
