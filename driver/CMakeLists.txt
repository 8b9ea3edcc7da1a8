add_compile_options(${trilife_low_optimization})
trilife_add_subdirectories()
