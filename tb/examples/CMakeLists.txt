# This is a standalone project, which can be copied to any directory.
cmake_minimum_required(VERSION 3.25)
project(trilife_examples LANGUAGES CXX)

if(trilife_IS_TOP_LEVEL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON) # trilife's tests build these against the installed package.
elseif(NOT PROJECT_IS_TOP_LEVEL)
  return() # This is the copy inside a trilife that FetchContent downloaded.
elseif(TRILIFE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(trilife GIT_REPOSITORY ${TRILIFE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(trilife)
else()
  find_package(trilife 0.1 REQUIRED)
endif()

add_executable(own_main own_main.cpp)
target_link_libraries(own_main PRIVATE trilife::system trilife::bench)

# trilife::program contains the whole `trilife` program, so these examples have its commands and options.
foreach(example ideal_texture_unit page_policy texture_prefetcher throttled_texture_unit warp_scheduler)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE trilife::program)
endforeach()
