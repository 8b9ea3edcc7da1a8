#include "tb/trilife/python_command.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

#include "base/data_directory.h"

namespace trilife {

void exec_python_command(int argc, char** argv) {
    setenv("TRILIFE_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
    setenv("PYTHONPATH", (get_data_directory() / "scripts").c_str(), 1);
    unsetenv("PYTHONHOME");
    // -s and -P prevent the user's site packages and files in the working directory from shadowing Debian's
    // packages.
    std::vector<const char*> command{"/usr/bin/python3", "-s", "-P", "-m", "trilife"};
    command.insert(command.end(), argv, argv + argc);
    command.push_back(nullptr);
    execv(command.front(), const_cast<char* const*>(command.data()));
    throw std::system_error(errno, std::generic_category(), "cannot start /usr/bin/python3");
}

}  // namespace trilife
