trilife_test(inspection PkgConfig::stb)
target_compile_definitions(test_inspection PRIVATE TRILIFE_PROGRAM="$<TARGET_FILE:trilife>")
add_dependencies(test_inspection trilife)
