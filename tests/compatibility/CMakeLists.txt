add_test(NAME compatibility.stored_data COMMAND /usr/bin/python3 -s -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(compatibility.stored_data PROPERTIES TIMEOUT 900 ENVIRONMENT TRILIFE_PROGRAM=$<TARGET_FILE:trilife>)
