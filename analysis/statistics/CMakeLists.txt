trilife_library(statistics trilife_common Boost::json)
