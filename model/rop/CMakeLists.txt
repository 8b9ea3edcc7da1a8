trilife_library(rop trilife_memory)
