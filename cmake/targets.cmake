# The compile options of every trilife library, and of every program that links one.
add_library(trilife_options INTERFACE)
target_include_directories(trilife_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:include/trilife>)
target_compile_features(trilife_options INTERFACE cxx_std_20)
target_compile_definitions(trilife_options INTERFACE
  SC_CPLUSPLUS=201703L # Debian builds SystemC as C++17.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)") # They lack FMA, so they are barely faster than the portable target.
# Floating-point contraction would make images depend on the host's instruction set.
target_compile_options(trilife_options INTERFACE -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # Otherwise std::popcount is a library call.
  target_compile_options(trilife_options INTERFACE -mpopcnt)
endif()
target_link_libraries(trilife_options INTERFACE Boost::headers fmt::fmt hwy::hwy)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-subobject-linkage)

# With its default heap size, GCC spends a tenth of the build time on garbage collection.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)

# Code outside the model's hot paths uses -O1, because -O3 compiles much more slowly and gains little there.
set(trilife_low_optimization $<$<NOT:$<CONFIG:Debug>>:-O1>)

# A target's sources are compiled together, so its templates are instantiated once and its calls are inlined.
option(TRILIFE_UNITY "Compile the sources of a target together" ON)
set(CMAKE_UNITY_BUILD ${TRILIFE_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

# Precompiled headers halve the build time. Libraries that do not use SystemC have their own.
set(trilife_standard_headers <algorithm> <array> <filesystem> <functional> <map> <memory> <optional> <span> <string>
  <unordered_map> <vector> <fmt/format.h>)
set(trilife_systemc_headers ${trilife_standard_headers} <systemc> <tlm>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers.cpp CONTENT "")
foreach(headers trilife_standard_headers trilife_systemc_headers)
  add_library(${headers} OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
  target_link_libraries(${headers} PRIVATE trilife_options)
  target_precompile_headers(${headers} PRIVATE ${${headers}})
endforeach()

# trilife_library(NAME [NO_SYSTEMC] [LIBRARY...]) builds the library trilife_NAME from the sources in and below the
# current directory, except those in a subdirectory that has its own CMakeLists.txt.
function(trilife_library name)
  cmake_parse_arguments(PARSE_ARGV 1 argument NO_SYSTEMC "" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB nested_lists */CMakeLists.txt)
  foreach(nested_list ${nested_lists})
    cmake_path(GET nested_list PARENT_PATH subdirectory)
    file(GLOB_RECURSE nested_sources ${subdirectory}/*.cpp)
    list(REMOVE_ITEM sources ${nested_sources})
  endforeach()
  add_library(trilife_${name} STATIC ${sources})
  target_link_libraries(trilife_${name} PUBLIC trilife_options ${argument_UNPARSED_ARGUMENTS})
  if(argument_NO_SYSTEMC)
    target_precompile_headers(trilife_${name} REUSE_FROM trilife_standard_headers)
  else()
    target_precompile_headers(trilife_${name} REUSE_FROM trilife_systemc_headers)
  endif()
  # Highway's macros apply to a whole translation unit, and a program may define its own main.
  list(FILTER sources INCLUDE REGEX "(_simd|/main)\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Adds each immediate subdirectory that has a CMakeLists.txt.
function(trilife_add_subdirectories)
  file(GLOB nested_lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(nested_list ${nested_lists})
    cmake_path(GET nested_list PARENT_PATH subdirectory)
    add_subdirectory(${subdirectory})
  endforeach()
endfunction()
