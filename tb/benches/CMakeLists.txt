add_subdirectory(common)

# Each source file in this directory builds one program: giga_thread.cpp builds trilife-giga-thread.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM unit)
  string(REPLACE _ - program trilife-${unit})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE trilife_unit_benches)
  target_precompile_headers(${program} REUSE_FROM trilife_systemc_headers)
endforeach()
