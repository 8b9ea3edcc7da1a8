trilife_library(dram trilife_common)
