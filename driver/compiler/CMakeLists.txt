add_subdirectory(glslang)

trilife_library(compiler NO_SYSTEMC trilife_hw)
target_link_libraries(trilife_compiler PRIVATE SPIRV-Tools-static $<BUILD_INTERFACE:trilife_location_glslang>)
add_dependencies(trilife_compiler trilife-glslang)

# GCC 12 reports false-positive overflows in Boost's small_vector.
target_compile_options(trilife_compiler PRIVATE -Wno-array-bounds
  $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow -Wno-stringop-overread -Wno-restrict>)
