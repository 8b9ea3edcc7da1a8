add_compile_options(${trilife_low_optimization})
trilife_add_subdirectories()
trilife_library(analysis trilife_gpu trilife_scene trilife_statistics trilife_system_config PNG::PNG PkgConfig::stb)
