# These are ordinary Vulkan programs, which link only the loader and run under `trilife exec`.
add_library(vulkan_test_device STATIC test_device.cpp)
target_include_directories(vulkan_test_device PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(vulkan_test_device PUBLIC cxx_std_20)
target_compile_options(vulkan_test_device PUBLIC -O0)
target_link_libraries(vulkan_test_device PUBLIC PkgConfig::vulkan)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_vulkan ${sources})
target_link_libraries(test_vulkan PRIVATE vulkan_test_device GTest::gtest_main)
add_executable(present_frames present_frames.cpp)
target_link_libraries(present_frames PRIVATE vulkan_test_device)
set_target_properties(test_vulkan present_frames PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME vulkan.functional COMMAND trilife exec --functional --out functional
  -- $<TARGET_FILE:test_vulkan> --gtest_filter=-Timing.*)
add_test(NAME vulkan.timed COMMAND trilife exec --out timed -- $<TARGET_FILE:test_vulkan>)
set_tests_properties(vulkan.functional vulkan.timed PROPERTIES TIMEOUT 300)
