#include "model/mmu/mmu.h"

namespace trilife {

Mmu::Mmu(const sc_core::sc_module_name& name, Stepper& stepper, const MmuConfig& config,
         Address capacity_bytes, const std::vector<std::vector<Tlb*>>& l1_tlbs)
    : Module(name), walker("walker", stepper, config, capacity_bytes) {
    std::vector<Tlb*> l2_tlbs;
    l2_tlbs.reserve(l1_tlbs.size());
    for (const std::vector<Tlb*>& group : l1_tlbs)
        l2_tlbs.push_back(
            &l2_tlbs_.add("l2_tlb", stepper, "l2_tlb", config.l2_tlb, config, group, config.l1_tlb).tlb);
    l3_tlb_.emplace("l3_tlb", stepper, "l3_tlb", config.l3_tlb, config, l2_tlbs, config.l2_tlb);
    l3_tlb_->tlb.next_level.bind(walker.requests);
}

}  // namespace trilife
