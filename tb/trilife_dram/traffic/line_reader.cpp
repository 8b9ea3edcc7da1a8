#include "tb/trilife_dram/traffic/line_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/errors.h"
#include "base/text.h"

namespace trilife {

LineReader::LineReader(const std::filesystem::path& path)
    : file_name_(path.string()), file_(path, std::ios::binary), buffer_(max_line_bytes + 1) {
    if (!file_) throw_input_error(fmt::format("cannot be read: {}", std::strerror(errno)));
    if (std::error_code ignored; is_directory(path, ignored)) throw_input_error("is a directory, not a file");
    if (std::error_code ignored; is_regular_file(path, ignored)) file_bytes_ = file_size(path);
    try_refill_buffer();
    if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF"))
        throw_input_error("is UTF-16; save it as UTF-8");
    if (unread_.starts_with("\x1F\x8B"))
        throw_input_error("is compressed; pipe it through zcat, and name /dev/stdin");
    unread_ = strip_bom(unread_);
}

double LineReader::get_progress() const {
    if (file_bytes_ == 0) return 0;
    return std::min(static_cast<double>(bytes_read_) / static_cast<double>(file_bytes_), 1.0);
}

// A line ends in LF, CRLF or CR.
std::optional<std::string_view> LineReader::read_line() {
    if (unread_.empty()) try_refill_buffer();
    if (is_after_carriage_return_ && unread_.starts_with('\n')) unread_.remove_prefix(1);
    std::size_t length = 0;
    do {
        while (length < unread_.size() && unread_[length] != '\n' && unread_[length] != '\r') ++length;
    } while (length == unread_.size() && try_refill_buffer());
    if (unread_.empty()) return std::nullopt;
    ++line_number_;
    if (length > max_line_bytes)
        throw_input_error(fmt::format("the line is longer than the limit of {} bytes", max_line_bytes));
    const std::string_view line = unread_.substr(0, length);
    is_after_carriage_return_ = length < unread_.size() && unread_[length] == '\r';
    unread_.remove_prefix(std::min(length + 1, unread_.size()));
    return line;
}

// Returns false at the end of the file, or if the buffer is full.
bool LineReader::try_refill_buffer() {
    const std::size_t unread_bytes = unread_.size();
    if (unread_bytes > 0) std::memmove(buffer_.data(), unread_.data(), unread_bytes);
    file_.read(buffer_.data() + unread_bytes, static_cast<std::streamsize>(buffer_.size() - unread_bytes));
    if (file_.bad()) throw_input_error(fmt::format("cannot be read: {}", std::strerror(errno)));
    unread_ = {buffer_.data(), unread_bytes + static_cast<std::size_t>(file_.gcount())};
    bytes_read_ += file_.gcount();
    return file_.gcount() > 0;
}

void LineReader::throw_input_error(const std::string& cause) const {
    // The line number is part of the name because it can exceed the range of Origin::line.
    throw InputError({line_number_ > 0 ? fmt::format("{}:{}", file_name_, line_number_) : file_name_}, cause);
}

}  // namespace trilife
