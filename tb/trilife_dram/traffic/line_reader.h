#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <vector>

namespace trilife {

/// Streams the lines of a UTF-8 text file or pipe in constant memory. All errors are InputError.
class LineReader {
public:
    static constexpr std::size_t max_line_bytes = 1 << 16;

    explicit LineReader(const std::filesystem::path& path);

    /// Returns the next line without its terminator, valid until the next call, or nullopt at the end of the
    /// file.
    std::optional<std::string_view> read_line();

    /// Returns the fraction of the file that has been read, or 0 for a pipe.
    double get_progress() const;

    const std::string& get_file_name() const { return file_name_; }

    /// Throws InputError with the file name, the current line number and `cause`.
    [[noreturn]] void throw_input_error(const std::string& cause) const;

private:
    bool try_refill_buffer();

    std::string file_name_;
    std::ifstream file_;
    std::vector<char> buffer_;
    std::string_view unread_;
    std::uintmax_t file_bytes_ = 0, bytes_read_ = 0;
    std::int64_t line_number_ = 0;
    bool is_after_carriage_return_ = false;
};

}  // namespace trilife
