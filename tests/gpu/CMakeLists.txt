trilife_test(gpu trilife_system trilife_scene PkgConfig::stb)

# These compare the pipeline's features with Mesa's llvmpipe or the OpenGL specification.
trilife_python_tests(gpu)
