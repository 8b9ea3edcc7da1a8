add_executable(trilife-replay main.cpp capture_player.cpp native_device.cpp ../common/version.cpp)
target_compile_definitions(trilife-replay PRIVATE TRILIFE_VERSION="${PROJECT_VERSION}")
target_link_libraries(trilife-replay PRIVATE trilife_capture trilife_native_calls Boost::program_options PNG::PNG
  PkgConfig::vulkan)
target_precompile_headers(trilife-replay REUSE_FROM trilife_standard_headers)
