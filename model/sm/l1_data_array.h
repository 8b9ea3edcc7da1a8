#pragma once

#include <algorithm>
#include <functional>

#include "base/clock.h"

namespace trilife {

/// The SRAM that holds both an SM's shared memory and its L1 cache, if `sm.l1.unified_size` is not 0. The two
/// users reserve its single port in the order of their requests.
struct L1DataArray {
    /// Occupies the port for `cycle_count` cycles, starting no earlier than `cycle`. Returns the first one.
    Cycle reserve_cycles(Cycle cycle, Cycle cycle_count) {
        const Cycle start_cycle = std::max(cycle, next_free_cycle);
        next_free_cycle = start_cycle + cycle_count;
        return start_cycle;
    }

    Cycle next_free_cycle = 0;
    /// The capacity that the core has taken for shared memory. It is 0 while no resident workgroup uses any.
    int shared_memory_bytes = 0;
    /// Set by the core, which serves shared memory lazily. It reserves the port for every request that was
    /// issued before the current cycle, and the L1 calls it before each of its own reservations.
    std::function<void()> serve_shared_requests;
};

}  // namespace trilife
