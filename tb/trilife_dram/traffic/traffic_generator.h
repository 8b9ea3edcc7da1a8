#pragma once

#include <vector>

#include "base/random_generator.h"
#include "model/hw/address.h"
#include "tb/trilife_dram/traffic/request_source.h"
#include "tb/trilife_dram/traffic/traffic_config.h"

namespace trilife {

/// Generates streams of sequential requests from random start addresses. A run length of 1 gives random
/// traffic.
class TrafficGenerator : public RequestSource {
public:
    TrafficGenerator(const TrafficConfig& config, const DramConfig& dram);

    std::optional<TimedRequest> read_next_request() override;
    double get_fraction_done() const override;

private:
    struct Stream {
        std::uint64_t block_index = 0;  // Address in units of the request size.
        int remaining_request_count = 0;
        bool is_write = false;
    };

    const TrafficConfig& config_;
    const unsigned request_bytes_;
    const std::uint64_t block_count_;
    const double interval_cycles_;
    RandomGenerator random_;
    std::vector<Stream> streams_;
    std::int64_t generated_count_ = 0;
};

}  // namespace trilife
