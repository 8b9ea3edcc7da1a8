trilife_library(bench trilife_statistics Boost::program_options)
target_compile_definitions(trilife_bench PRIVATE TRILIFE_VERSION="${PROJECT_VERSION}")
