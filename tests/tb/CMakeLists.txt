trilife_test(tb trilife_harness)
trilife_python_tests(tb)
