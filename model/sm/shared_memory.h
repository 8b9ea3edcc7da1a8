#pragma once

#include "model/sm/workgroup_table.h"

namespace trilife {

/// The banks of an SM's shared memory, which serve the accesses and shuffles of all schedulers in issue
/// order. Barriers and workgroup fences pass through the same ports to the barrier unit, behind the accesses
/// that they order.
///
/// Loads and stores have already taken effect in the executor, so only atomics access data here. A response
/// takes at least `return_latency` cycles, which lets the core serve several cycles of requests in one step.
class SharedMemory : public Module {
public:
    SharedMemory(const sc_core::sc_module_name& name, const SmConfig& config, SharedQueues& queues,
                 ModuleArray<WarpScheduler>& schedulers, WorkgroupTable& workgroups, L1DataArray& data_array);

    /// Serves the requests that were issued before the core's current cycle.
    void serve_requests();
    void update_tracing_flag();

private:
    void serve_request(int scheduler_index, const SharedRequest& request);
    Cycle reserve_passes(int scheduler_index, Cycle issue_cycle, BankPasses passes, Cycle pass_cycles);
    void serve_synchronization(int scheduler_index, const SharedRequest& request);
    void serve_atomic(int scheduler_index, const SharedRequest& request);

    const SharedMemoryConfig& config_;
    const Cycle pass_cycles_, barrier_interval_, result_latency_, return_latency_;
    Cycle barrier_free_cycle_ = 0;
    std::vector<Cycle> port_free_cycles_;
    std::vector<Cycle*> scheduler_ports_;  // Per scheduler, its element of `port_free_cycles_`.
    L1DataArray& data_array_;
    Unit& core_;
    SharedQueues& queues_;
    ModuleArray<WarpScheduler>& schedulers_;
    WorkgroupTable& workgroups_;

    Counter loads_{"loads", "instructions", "Shared memory loads, counted once per warp"};
    Counter stores_{"stores", "instructions", "Shared memory stores, counted once per warp"};
    Counter atomics_{"atomics", "instructions", "Shared memory atomics, counted once per warp"};
    Counter shuffles_{"shuffles", "instructions", "Shuffles, counted once per warp"};
    Counter passes_{"passes", "passes", "Passes through the banks; in a pass, each bank serves one word"};
    Counter conflicts_{
        "bank_conflicts", "passes",
        "Extra passes, because lanes accessed different words of one bank, or had atomics on one word"};
    Counter busy_cycles_{"bank_cycles", "cycles", "Cycles in which the banks were occupied"};
    Counter barrier_cycles_{"barrier_cycles", "cycles", "Cycles in which the barrier unit was occupied"};
    Probe passes_probe_{"access_passes", 8};
};

}  // namespace trilife
