#pragma once

#include <boost/json/object.hpp>

namespace trilife {

struct SystemConfig;

/// Returns `object` with the estimates that need no simulation: the voltage, the area and the static power.
boost::json::object add_chip_estimates(const SystemConfig& config, boost::json::object object);

}  // namespace trilife
