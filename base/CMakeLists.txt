add_compile_options(${trilife_low_optimization})
trilife_library(base NO_SYSTEMC yaml-cpp)

# Programs that are built outside the build tree find the data directory through this symbol. It has a library of its
# own, because an installed package defines the symbol itself.
file(CONFIGURE OUTPUT default_data_directory.cpp CONTENT
  "namespace trilife { extern const char* const default_data_directory = R\"(${PROJECT_SOURCE_DIR})\"; }\n")
add_library(trilife_location STATIC ${CMAKE_CURRENT_BINARY_DIR}/default_data_directory.cpp)
target_link_libraries(trilife_base PUBLIC $<BUILD_INTERFACE:trilife_location>)
