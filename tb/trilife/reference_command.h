#pragma once

namespace trilife {

/// Implements `trilife reference` and returns the exit status. `argv[0]` is the command's name.
int execute_reference_command(int argc, char** argv);

}  // namespace trilife
