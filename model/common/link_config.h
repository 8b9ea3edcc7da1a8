#pragma once

#include "base/config/parameter.h"
#include "model/common/link_parameters.h"

namespace trilife {

/// The depth and latency of a link. `traffic_description` names its packets, such as "batches from the
/// distributor".
struct LinkConfig : ConfigGroup {
    LinkConfig(ConfigGroup* parent, std::string_view name, Link defaults,
               const std::string& traffic_description)
        : ConfigGroup(parent, name),
          depth(this, "depth", defaults.depth, {1, 4096}, "packets",
                "Queue depth (credits) for " + traffic_description),
          latency(this, "latency", defaults.latency, {1, 4096}, "cycles",
                  "One-way link latency of " + traffic_description + ", and of credits") {}

    operator Link() const { return {depth, latency, &depth}; }

    Parameter<int> depth, latency;
};

}  // namespace trilife
