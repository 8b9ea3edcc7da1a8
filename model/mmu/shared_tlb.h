#pragma once

#include "model/mmu/tlb.h"

namespace trilife {

/// A TLB that serves the misses of several TLBs of the previous level. Each of its ports looks up its
/// requesters' misses in the order of their arrival, with ties going to the lower input index. Hits overtake
/// misses while a miss register is free.
class SharedTlb : public Unit {
public:
    Tlb tlb;

    /// Binds `requesters`, whose config is `requester_config`. The names of the bottleneck resources start
    /// with `level_name`.
    SharedTlb(const sc_core::sc_module_name& name, Stepper& stepper, const std::string& level_name,
              const SharedTlbConfig& config, const MmuConfig& mmu_config, const std::vector<Tlb*>& requesters,
              const TlbConfig& requester_config);

private:
    struct Waiter {
        Tlb::MissId miss_id;
        int input_index;
        Transaction request;
    };

    struct Port {
        Throughput look_ups;
        ArrivalQueue<Transaction> requests;
    };

    void step() override;
    Port* find_oldest_ready_port();
    void respond_to_waiters();

    ModuleArray<MemoryInput> inputs_;
    std::vector<Port> ports_;
    std::vector<Waiter> waiters_;  // Bounded by the requesters' miss registers.
    Fifo<Cycle> fill_cycles_;      // The fills that `waiters_` has not been checked against.
    bool is_out_of_miss_registers_ = false;
};

}  // namespace trilife
