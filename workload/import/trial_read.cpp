#include "workload/import/trial_read.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>

#include "driver/compiler/frontend/helper_process.h"

namespace trilife {

void run_trial_read(const std::string& library_name, std::vector<std::string> arguments,
                    std::uint64_t input_byte_count, const Origin& origin) {
    arguments.insert(arguments.begin(), {library_name, std::to_string(input_byte_count)});
    compiler::HelperProcess process("trilife-model-check");
    process.start();
    if (process.exchange_messages(arguments)) return;
    const int status = process.stop();
    const bool is_timeout = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
    const bool is_out_of_memory = WIFEXITED(status) && WEXITSTATUS(status) == trial_out_of_memory_status;
    throw InputError(origin, fmt::format("the model is corrupt or truncated: {} {}", library_name,
                                         is_timeout         ? "exceeds its time limit"
                                         : is_out_of_memory ? "exceeds its memory limit"
                                                            : "crashes on it"));
}

}  // namespace trilife
