#pragma once

#include "model/mmu/page_walker.h"
#include "model/mmu/shared_tlb.h"

namespace trilife {

/// The shared levels of address translation: the L2 TLBs, one L3 TLB and the page walker.
class Mmu : public Module {
public:
    /// Creates an L2 TLB for each group of `l1_tlbs`. The caller binds `walker.memory`.
    Mmu(const sc_core::sc_module_name& name, Stepper& stepper, const MmuConfig& config,
        Address capacity_bytes, const std::vector<std::vector<Tlb*>>& l1_tlbs);

    PageWalker walker;

private:
    ModuleArray<SharedTlb> l2_tlbs_;
    std::optional<SharedTlb> l3_tlb_;
};

}  // namespace trilife
