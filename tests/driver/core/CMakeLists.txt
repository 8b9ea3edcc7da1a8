# The driver core does not use SystemC, so this program has GoogleTest's main in place of sc_main.
add_executable(test_driver_core driver_core_test.cpp)
target_link_libraries(test_driver_core PRIVATE trilife_driver_core GTest::gmock GTest::gtest_main)
target_compile_options(test_driver_core PRIVATE -Og)
set_target_properties(test_driver_core PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
gtest_add_tests(TARGET test_driver_core TEST_PREFIX driver_core.)
