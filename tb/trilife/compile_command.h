#pragma once

namespace trilife {

/// Implements `trilife compile` and returns the exit status. `argv[0]` is the command's name.
int execute_compile_command(int argc, char** argv);

}  // namespace trilife
