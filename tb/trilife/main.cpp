#include <fmt/format.h>

#include <string_view>

#include "base/errors.h"
#include "tb/common/command_line.h"
#include "tb/common/version.h"
#include "tb/trilife/compile_command.h"
#include "tb/trilife/exec_command.h"
#include "tb/trilife/python_command.h"
#include "tb/trilife/reference_command.h"
#include "tb/trilife/resolve_command.h"
#include "tb/trilife/run_command.h"

namespace trilife {
namespace {

constexpr std::string_view commands_help =
    "Usage: trilife COMMAND [OPTION]...\n\n"
    "  run         Simulate a scene, a 3D model or a capture on the whole GPU\n"
    "  exec        Run a Vulkan or OpenGL program on the simulated GPU\n"
    "  report      Explain a run, or compare two, in one HTML page\n"
    "  trace       Export a run for Perfetto\n"
    "  sweep       Run scenes over many designs, or search them, and tabulate and plot the results\n"
    "  sensitivity Simulate candidate changes to a design, and rank them by speed-up\n"
    "  experiment  Reproduce a known effect of GPU hardware\n"
    "  compile     Show the assembly that a shader becomes, and what it costs\n"
    "  reference   List every parameter or counter, with its unit and meaning\n"
    "\n`trilife COMMAND --help` lists a command's options, and `trilife --version` prints the version.";

int dispatch_command(int argc, char** argv) {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "run") return execute_run_command(argc - 1, argv + 1);
    if (command == "exec") return execute_exec_command(argc - 1, argv + 1);
    if (command == "resolve") return execute_resolve_command();
    if (command == "compile") return execute_compile_command(argc - 1, argv + 1);
    if (command == "reference") return execute_reference_command(argc - 1, argv + 1);
    if (command == "report" || command == "trace" || command == "sweep" || command == "sensitivity" ||
        command == "experiment")
        exec_python_command(argc - 1, argv + 1);
    if (command == "--version") {
        print_version();
        return 0;
    }
    if (command == "--help" || command == "-h") {
        fmt::print("{}\n", commands_help);
        return 0;
    }
    throw InputError(fmt::format(
        "{}\n\n{}", command.empty() ? "missing command" : fmt::format("unknown command '{}'", command),
        commands_help));
}

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    return trilife::run_with_error_handling("trilife", [&] { return trilife::dispatch_command(argc, argv); });
}
