#pragma once

#include <variant>

#include "model/hw/pushbuffer/methods.h"

namespace trilife {

/// The data of a doorbell write: the range of a pushbuffer in host memory.
struct Submission {
    Address address = 0;
    std::uint64_t bytes = 0;
};

/// A 64-bit write to host memory.
struct HostWrite {
    Address address = 0;
    std::uint64_t value = 0;
};

/// A request from the front end to the host interface, which processes requests in order.
using HostRequest = std::variant<Copy, HostWrite>;

/// The host interface sends this to the front end when `count` more copies have completed.
struct CopiesDone {
    int count = 0;
};

}  // namespace trilife
