# A project of its own: copy this folder anywhere.
cmake_minimum_required(VERSION 3.25)
project(trilife_examples LANGUAGES CXX)

if(trilife_IS_TOP_LEVEL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON) # trilife's tests build these from its package
elseif(NOT PROJECT_IS_TOP_LEVEL)
  return() # this is the copy within a trilife that was fetched
elseif(TRILIFE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(trilife GIT_REPOSITORY ${TRILIFE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(trilife)
else()
  find_package(trilife 0.1 REQUIRED)
endif()

add_executable(own_main own_main.cpp)
target_link_libraries(own_main PRIVATE trilife::system trilife::bench)

# trilife::program is all of `trilife`, so each of these has its commands and options.
foreach(example ideal_texture_unit page_policy warp_scheduler)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE trilife::program)
endforeach()
