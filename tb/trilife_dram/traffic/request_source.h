#pragma once

#include <optional>

#include "base/clock.h"
#include "model/hw/address.h"

namespace trilife {

struct TimedRequest {
    Address address = 0;
    bool is_write = false;
    Cycle cycle = 0;  ///< The earliest cycle in which the request is issued.
    /// The exact length in bytes from `address`, or 0 for one aligned request of the default size.
    std::uint32_t length = 0;
    /// If set, `cycle` counts from the cycle in which the previous request was accepted.
    bool is_relative = false;

    bool operator==(const TimedRequest&) const = default;
};

/// Produces the requests for one DRAM channel, in issue order.
class RequestSource {
public:
    virtual ~RequestSource() = default;

    /// Consumes and returns the next request, or nullopt after the last.
    virtual std::optional<TimedRequest> read_next_request() = 0;

    /// Returns the progress from 0 to 1, or 0 if the length is unknown.
    virtual double get_fraction_done() const = 0;
};

}  // namespace trilife
