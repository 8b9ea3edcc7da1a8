# The entry points, type tables and dispatch functions are generated from the Vulkan registry.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated_files calls.h dispatch.cpp entry_points.cpp handlers.h native_calls.cpp prototypes.h types.cpp)
list(TRANSFORM generated_files PREPEND ${generated}/)
set(generator ${PROJECT_SOURCE_DIR}/scripts/generate_vulkan.py)
set(generator_inputs ${vulkan_registry} ${CMAKE_CURRENT_SOURCE_DIR}/protocol/protocol.xml)
add_custom_command(OUTPUT ${generated_files} COMMAND ${generator} ${generator_inputs} ${generated}
  DEPENDS ${generator} ${generator_inputs})
add_custom_target(trilife_vulkan_sources DEPENDS ${generated_files})

# The ICD and the simulator share the protocol. The ICD needs only the image layouts of the rest of trilife.
add_library(trilife_vulkan_protocol STATIC protocol/codec.cpp protocol/socket.cpp ${generated}/types.cpp)
target_link_libraries(trilife_vulkan_protocol PUBLIC trilife_options)
add_dependencies(trilife_vulkan_protocol trilife_vulkan_sources)
target_include_directories(trilife_vulkan_protocol PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)

add_library(trilife_native_calls STATIC ${generated}/native_calls.cpp)
target_link_libraries(trilife_native_calls PUBLIC trilife_vulkan_protocol)

file(GLOB server_sources CONFIGURE_DEPENDS server/*.cpp)
add_library(trilife_vulkan STATIC ${server_sources} ${generated}/dispatch.cpp)
target_link_libraries(trilife_vulkan PUBLIC trilife_vulkan_protocol trilife_driver_core)

file(GLOB icd_sources CONFIGURE_DEPENDS icd/*.cpp)
add_library(trilife-icd MODULE ${icd_sources} ${generated}/entry_points.cpp ../core/resources.cpp
  ${PROJECT_SOURCE_DIR}/model/hw/surface/format.cpp)
target_link_libraries(trilife-icd PRIVATE trilife_vulkan_protocol PkgConfig::xcb Threads::Threads)
target_compile_definitions(trilife-icd PRIVATE VK_NO_PROTOTYPES)
# The connection outlives every instance, so the loader must not unload the library.
target_link_options(trilife-icd PRIVATE LINKER:-z,defs,-z,nodelete LINKER:--as-needed)
set_target_properties(trilife-icd trilife_vulkan_protocol PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)
set_target_properties(trilife-icd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/trilife)
configure_file(icd/trilife_icd.json ${PROJECT_BINARY_DIR}/libexec/trilife/trilife_icd.json COPYONLY)
