#include "tb/trilife_dram/traffic/traffic_config.h"

#include <fmt/format.h>

#include <bit>

namespace trilife {

void TrafficConfig::check() const {
    require(request_bytes == 0 || std::has_single_bit(static_cast<unsigned>(request_bytes)), {&request_bytes},
            "a request's size must be a power of two");
}

void ChannelConfig::check() const {
    require(static_cast<std::uint64_t>(traffic.span) <= dram.get_capacity_bytes(),
            {&traffic.span, &dram.rows},
            fmt::format("the channel holds only {} bytes", dram.get_capacity_bytes()));
}

}  // namespace trilife
