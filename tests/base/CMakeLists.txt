trilife_test(base)
