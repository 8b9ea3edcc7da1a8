trilife_test(compiler trilife_compiler trilife_sm SPIRV-Tools-opt)
