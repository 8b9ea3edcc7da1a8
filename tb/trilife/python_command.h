#pragma once

namespace trilife {

/// Replaces this process with the Python package in scripts/trilife, which runs the command `argv[0]`.
[[noreturn]] void exec_python_command(int argc, char** argv);

}  // namespace trilife
