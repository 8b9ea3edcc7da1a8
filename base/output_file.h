#pragma once

#include <filesystem>
#include <fstream>

namespace trilife {

/// An output stream that reports a failed write as a std::runtime_error with the file's path.
class OutputFile : public std::ofstream {
public:
    explicit OutputFile(const std::filesystem::path& path);

    /// Throws if opening the file or any write has failed.
    void check_status();
    /// Closes the file, and then calls `check_status`.
    void finish();

private:
    std::filesystem::path path_;
};

}  // namespace trilife
