trilife_library(mmu trilife_cache)
