#pragma once

namespace trilife {

/// Implements `trilife run` and returns the exit status. `argv[0]` is the command's name.
int execute_run_command(int argc, char** argv);

}  // namespace trilife
