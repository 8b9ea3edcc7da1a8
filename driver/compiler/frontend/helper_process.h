#pragma once

#include <sys/types.h>

#include <filesystem>

#include "driver/compiler/frontend/message_socket.h"

namespace trilife::compiler {

/// Returns the path of the trilife-glslang executable. The one under the running program's own prefix is
/// preferred, so that an installation can be relocated.
std::filesystem::path find_glslang_executable();

/// Owns one process of a helper executable in the directory of trilife-glslang. The class is not thread-safe.
class HelperProcess {
public:
    explicit HelperProcess(std::string executable_name) : executable_name_(std::move(executable_name)) {}
    HelperProcess(const HelperProcess&) = delete;
    HelperProcess& operator=(const HelperProcess&) = delete;
    ~HelperProcess() { stop(); }

    /// Spawns the process unless it is running. Throws std::system_error if it cannot be executed.
    void start();
    /// Sends `message` and returns the response, or nothing if the process has terminated.
    std::optional<Message> exchange_messages(const Message& message) const;
    /// Ends the process and returns its wait status.
    int stop();

private:
    const std::string executable_name_;
    pid_t process_id_ = -1;
    pid_t parent_id_ = -1;  ///< Differs from getpid() in a forked copy of the program that called start().
    int socket_ = -1;
};

}  // namespace trilife::compiler
