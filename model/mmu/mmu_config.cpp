#include "model/mmu/mmu_config.h"

#include <bit>

namespace trilife {

TlbConfig::TlbConfig(ConfigGroup* parent, std::string_view name, const Defaults& defaults)
    : ConfigGroup(parent, name),
      entries(this, "entries", defaults.entries, {1, 1 << 16}, "entries", "Capacity of one TLB"),
      ways(this, "ways", defaults.ways, {1, 4096}, "entries", "Associativity: entries per set"),
      entry_pages(this, "entry_pages", 1, {1, 32}, "pages",
                  "Number of consecutive pages that one entry translates"),
      miss_registers(this, "miss_registers", defaults.miss_registers, {1, 4096}, "misses",
                     "Maximum number of misses in flight"),
      miss_latency(this, "miss_latency", defaults.miss_latency, {1, 4096}, "cycles",
                   "One-way link latency to the next level; a miss takes at least twice as long") {}

void TlbConfig::check() const {
    require(entries % ways == 0, {&entries, &ways}, "the number of entries must be a multiple of ways");
    require(std::has_single_bit(static_cast<unsigned>(entry_pages)), {&entry_pages},
            "the number of pages per entry must be a power of two");
}

void MmuConfig::check() const {
    for (const Parameter<int>* bytes : {&buffer_page_bytes, &page_bytes})
        require(std::has_single_bit(static_cast<unsigned>(*bytes)), {bytes},
                "a page size must be a power of two");
    require(l1_tlb.entry_pages <= l2_tlb.entry_pages && l2_tlb.entry_pages <= l3_tlb.entry_pages,
            {&l1_tlb.entry_pages, &l2_tlb.entry_pages, &l3_tlb.entry_pages},
            "an entry must not translate more pages than an entry of the next level");
}

}  // namespace trilife
