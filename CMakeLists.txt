cmake_minimum_required(VERSION 3.25)
project(trilife VERSION 0.1.0 DESCRIPTION "A cycle-level model of a graphics processor" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A parent project may set no build type. Without optimization the model runs tens of times slower.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
option(TRILIFE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# The programs look for presets, scenes and scripts in ../share/trilife, relative to their executable.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/trilife)
foreach(directory configs scripts waves)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${PROJECT_BINARY_DIR}/share/trilife/${directory} SYMBOLIC)
endforeach()

# Each layer may include only those listed before it; tests/layers checks this.
add_subdirectory(base)
add_subdirectory(model)
add_subdirectory(driver)
add_subdirectory(workload)
add_subdirectory(analysis)
add_subdirectory(tb)
include(cmake/install.cmake)
if(TRILIFE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
