#pragma once

#include "model/common/memory_sockets.h"
#include "tb/trilife_dram/traffic/request_source.h"

namespace trilife {

/// Issues a source's requests in order, at most one transaction per clock. A request without a length is
/// aligned down to `request_bytes`. A longer one is split at multiples of `max_request_bytes`.
class TrafficPlayer : public Unit {
public:
    MemoryOutput memory{"memory"};
    std::function<void()> on_last_request;

    TrafficPlayer(const sc_core::sc_module_name& name, Stepper& stepper, RequestSource& source,
                  unsigned request_bytes, std::uint64_t capacity_bytes);

    std::uint64_t get_completed_count() const { return completed_.value(); }

    /// Returns how many requests started at or above the capacity.
    std::uint64_t get_beyond_capacity_count() const { return beyond_capacity_count_; }

    /// Returns true once every request has received its response.
    bool is_done() const { return !next_request_ && outstanding_count_ == 0; }

private:
    void step() override;
    void fetch_request();

    RequestSource& source_;
    const unsigned request_bytes_;
    const std::uint64_t capacity_bytes_;
    std::optional<TimedRequest>
        next_request_;  // Its address and length cover the part that has not been sent.
    std::uint64_t outstanding_count_ = 0, beyond_capacity_count_ = 0;
    Counter completed_{"completed", "requests", "Number of requests completed by the controller"};
};

}  // namespace trilife
