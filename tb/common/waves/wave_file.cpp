#include "tb/common/waves/wave_file.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <fstream>
#include <system_error>
#include <utility>

namespace trilife {
namespace {

[[noreturn]] void throw_system_error(int error, const std::string& message) {
    throw std::system_error(error, std::generic_category(), message);
}

/// Checks the file's structure, because vcd2fst ignores write errors. An FST file is a sequence of blocks,
/// each with a type and a length, and the hierarchy block is last.
bool is_complete_fst(const std::filesystem::path& path) {
    constexpr unsigned char hierarchy = 4, hierarchy_lz4 = 6, hierarchy_double_lz4 = 7;
    const std::uintmax_t size = std::filesystem::file_size(path);
    std::ifstream file(path, std::ios::binary);
    std::array<unsigned char, 9> block_header{};
    std::uintmax_t offset = 0;
    while (offset < size && file.seekg(static_cast<std::streamoff>(offset)) &&
           file.read(reinterpret_cast<char*>(block_header.data()), block_header.size()))
        offset += 1 + boost::endian::load_big_u64(&block_header[1]);
    return offset == size && (block_header[0] == hierarchy || block_header[0] == hierarchy_lz4 ||
                              block_header[0] == hierarchy_double_lz4);
}

}  // namespace

WaveFile::WaveFile(std::filesystem::path path) : path_(std::move(path)) {
    if (path_.extension() == ".fst")
        start_converter();
    else if ((descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0)
        throw_system_error(errno, "cannot write " + path_.string());
}

WaveFile::~WaveFile() {
    close_and_wait();
}

void WaveFile::start_converter() {
    // Uses a socket, because writing to a pipe whose reader has exited would kill the program with SIGPIPE.
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
        throw_system_error(errno, "cannot start vcd2fst");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[0], STDIN_FILENO);
    // In its own process group, the converter does not receive Ctrl-C, so it completes the file however the
    // run ends.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const std::array<const char*, 6> command{"vcd2fst", "-v", "-", "-f", path_.c_str(), nullptr};
    const int error = posix_spawnp(&converter_pid_, command[0], &actions, &attributes,
                                   const_cast<char* const*>(command.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[0]);
    descriptor_ = sockets[1];
    if (error == 0) return;
    close(descriptor_);
    throw_system_error(error, "cannot start vcd2fst, which comes with GTKWave");
}

void WaveFile::write(std::string_view lines) {
    for (std::string_view remaining = lines; !remaining.empty();) {
        const ssize_t written_bytes =
            converter_pid_ ? send(descriptor_, remaining.data(), remaining.size(), MSG_NOSIGNAL)
                           : ::write(descriptor_, remaining.data(), remaining.size());
        if (written_bytes >= 0) {
            remaining.remove_prefix(written_bytes);
        } else if (const int error = errno; error != EINTR) {
            close_and_wait();
            std::error_code ignored;
            if (!converter_pid_) std::filesystem::resize_file(path_, written_bytes_, ignored);
            throw_system_error(error, "cannot write " + path_.string());
        }
    }
    written_bytes_ += std::ssize(lines);
}

bool WaveFile::close_and_wait() {
    if (descriptor_ < 0) return true;
    const bool is_closed = close(std::exchange(descriptor_, -1)) == 0;
    int status = 0;
    while (converter_pid_ && waitpid(converter_pid_, &status, 0) < 0 && errno == EINTR) {
    }
    return is_closed && status == 0;
}

void WaveFile::finish() {
    if (!close_and_wait() || (converter_pid_ && !is_complete_fst(path_)))
        throw std::runtime_error("cannot finish " + path_.string() + "; is the disk full?");
}

}  // namespace trilife
