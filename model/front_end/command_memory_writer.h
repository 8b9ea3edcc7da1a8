#pragma once

#include "model/common/memory_sockets.h"

namespace trilife {

/// Issues the front end's writes of constants and reports, which share one limit on outstanding requests.
class CommandMemoryWriter {
public:
    static constexpr unsigned port_bytes = 32;

    CommandMemoryWriter(MemoryOutput& memory, int max_outstanding_count)
        : memory_(memory), max_outstanding_count_(max_outstanding_count) {}

    /// Returns true if a write can be sent in this cycle. Otherwise the unit wakes up when that may change.
    bool poll_ready() { return outstanding_count_ < max_outstanding_count_ && memory_.ready(); }

    /// Requires `poll_ready`. The response carries `tag`.
    void send_write(Address address, std::span<const std::uint8_t> data, std::uint64_t tag) {
        const auto request = memory_.make_write(address, data.size(), Client::Command, tag);
        std::ranges::copy(data, request->data.begin());
        memory_.send(request, static_cast<Cycle>(divide_round_up(data.size(), port_bytes)));
        ++outstanding_count_;
    }

    void complete_write() { --outstanding_count_; }

private:
    MemoryOutput& memory_;
    const int max_outstanding_count_;
    int outstanding_count_ = 0;
};

}  // namespace trilife
