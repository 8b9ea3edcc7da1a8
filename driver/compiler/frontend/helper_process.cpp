#include "driver/compiler/frontend/helper_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

namespace trilife {

/// The helper's path in the build tree or installation that the program was linked against.
extern const char* const default_glslang_path;

namespace compiler {

std::filesystem::path find_glslang_executable() {
    const std::filesystem::path prefix =
        std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
    const std::filesystem::path path = prefix / "libexec/trilife/trilife-glslang";
    return exists(path) ? path : default_glslang_path;
}

void HelperProcess::start() {
    if (process_id_ > 0 && parent_id_ == getpid()) {
        if (waitpid(process_id_, nullptr, WNOHANG) == 0) return;
        close(socket_);
    }
    process_id_ = -1;
    std::string path = find_glslang_executable().replace_filename(executable_name_);
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot create a socket for " + path);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    char* const arguments[] = {path.data(), nullptr};
    pid_t process_id = -1;
    const int error = posix_spawn(&process_id, path.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    if (error != 0) {
        close(sockets[0]);
        throw std::system_error(error, std::generic_category(), "cannot execute the helper " + path);
    }
    process_id_ = process_id;
    parent_id_ = getpid();
    socket_ = sockets[0];
}

std::optional<Message> HelperProcess::exchange_messages(const Message& message) const {
    return send_message(socket_, message) ? receive_message(socket_) : std::nullopt;
}

int HelperProcess::stop() {
    int status = 0;
    if (process_id_ < 0 || parent_id_ != getpid()) return status;
    shutdown(socket_, SHUT_RDWR);  // Unlike close, this also takes effect if a forked process holds a copy.
    close(socket_);
    TEMP_FAILURE_RETRY(waitpid(process_id_, &status, 0));
    process_id_ = -1;
    return status;
}

}  // namespace compiler
}  // namespace trilife
