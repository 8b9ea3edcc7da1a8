#pragma once

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <system_error>

namespace trilife {

struct SubprocessResult {
    std::string error;   ///< Describes a timeout or a crash. Empty if the function returned.
    std::string output;  ///< The function's return value.
};

/// The file that receives the return value of the function that `run_in_subprocess` is running.
inline std::FILE* subprocess_output_file = nullptr;

/// Ends the calling subprocess as if its function had returned `output`.
[[noreturn]] inline void exit_subprocess(const std::string& output) {
    std::fwrite(output.data(), 1, output.size(), subprocess_output_file);
    _exit(std::fflush(subprocess_output_file));
}

/// Runs `function` in a forked process, which is killed after `cpu_seconds`. Tests use it to survive a crash
/// or a hang, and to run several simulations, because SystemC elaborates once in a process.
inline SubprocessResult run_in_subprocess(const std::function<std::string()>& function, rlim_t cpu_seconds) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
    const pid_t child = file ? fork() : -1;
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a subprocess");
    if (child == 0) {
        subprocess_output_file = file.get();
        const rlimit cpu_limit{cpu_seconds, cpu_seconds + 1};
        setrlimit(RLIMIT_CPU, &cpu_limit);
        [&]() noexcept { exit_subprocess(function()); }();  // An exception must not unwind into the test.
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return {.error = fmt::format("timeout after {} CPU seconds", cpu_seconds)};
    if (WIFSIGNALED(status)) return {.error = fmt::format("crash: {}", strsignal(WTERMSIG(status)))};
    if (status != 0) return {.error = fmt::format("exit status {}", WEXITSTATUS(status))};

    std::fseek(file.get(), 0, SEEK_END);
    std::string output(std::ftell(file.get()), '\0');
    std::rewind(file.get());
    output.resize(std::fread(output.data(), 1, output.size(), file.get()));
    return {.output = output};
}

}  // namespace trilife
