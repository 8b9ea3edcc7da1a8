#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

namespace trilife {

/// An output file for VCD text. If the path ends in `.fst`, the text is streamed through GTKWave's vcd2fst.
/// I/O errors throw exceptions.
class WaveFile {
public:
    explicit WaveFile(std::filesystem::path path);
    WaveFile(const WaveFile&) = delete;
    WaveFile& operator=(const WaveFile&) = delete;
    ~WaveFile();

    /// Appends `lines`. On failure, the file ends with the lines of the previous call.
    void write(std::string_view lines);
    void finish();

private:
    void start_converter();
    /// Closes the descriptor and waits for the converter to exit. Returns true if both succeed.
    bool close_and_wait();

    std::filesystem::path path_;
    int descriptor_ = -1;
    pid_t converter_pid_ = 0;
    off_t written_bytes_ = 0;
};

}  // namespace trilife
