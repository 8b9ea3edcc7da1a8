#pragma once

#include <span>

#include "base/clock.h"
#include "base/plug_ins.h"
#include "model/common/memory_request.h"

namespace trilife {

/// The first request of a crossbar port, while it waits for a full partition.
struct WaitingRequest {
    int port_index;
    Client client;
    Cycle arrival_cycle;  ///< The cycle in which the request reached its port.
    const tlm::tlm_generic_payload* payload;
};

/// Decides which waiting port a partition of the memory crossbar accepts next. The crossbar has one instance.
/// A constructor may take the number of ports and the number of partitions.
class CrossbarArbiter {
public:
    virtual ~CrossbarArbiter() = default;

    /// Returns an index into `requests`, which is not empty and is in the order in which the ports started to
    /// wait. `partition` then accepts that request.
    virtual std::size_t select_request(int partition, std::span<const WaitingRequest> requests) = 0;
};

/// Returns the registry of the policies that `memory.crossbar.arbitration` can select.
PlugIns<CrossbarArbiter, int, int>& crossbar_arbiters();

}  // namespace trilife
