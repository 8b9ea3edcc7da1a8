find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(trilife_test_main STATIC support/main.cpp)
target_link_libraries(trilife_test_main PUBLIC trilife_common GTest::gtest GTest::gmock rapidcheck)
target_precompile_headers(trilife_test_main PRIVATE ${trilife_systemc_headers} <gmock/gmock.h>)
target_compile_options(trilife_test_main PUBLIC -Og) # The tests take longer to compile than to run.

# trilife_test(NAME [LIBRARY...]) builds the program test_NAME from the sources in the current directory.
# CTest runs each test in its own process, because SystemC can elaborate only once per process.
function(trilife_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE trilife_test_main ${ARGN})
  target_precompile_headers(test_${name} REUSE_FROM trilife_test_main)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(test_${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# trilife_python_tests(PREFIX) adds each test_NAME.py in the current directory as the test PREFIX.NAME.
function(trilife_python_tests prefix)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${prefix}.\\1" name ${file})
    add_test(NAME ${name} COMMAND /usr/bin/python3 -s -m pytest -q ${file})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT TRILIFE_PROGRAM=$<TARGET_FILE:trilife>)
  endforeach()
endfunction()

trilife_add_subdirectories()
