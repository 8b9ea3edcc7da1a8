add_subdirectory(traffic)

add_executable(trilife-dram main.cpp)
target_link_libraries(trilife-dram PRIVATE trilife_dram_traffic trilife_harness)
target_precompile_headers(trilife-dram REUSE_FROM trilife_systemc_headers)
