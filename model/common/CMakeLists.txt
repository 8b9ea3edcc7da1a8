trilife_library(common trilife_hw PkgConfig::systemc)
