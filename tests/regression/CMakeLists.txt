add_test(NAME regression.pinned_results COMMAND /usr/bin/python3 -s -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(regression.pinned_results PROPERTIES TIMEOUT 900 ENVIRONMENT TRILIFE_PROGRAM=$<TARGET_FILE:trilife>)
