#pragma once

namespace trilife {

/// Prints the output of `--version`, which has the version of the CMake project.
void print_version();

}  // namespace trilife
