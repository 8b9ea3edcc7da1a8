trilife_library(cache trilife_common)
