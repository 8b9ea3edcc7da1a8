#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/errors.h"

namespace trilife {

/// Splits an OBJ or MTL file into statements. It accepts UTF-8 and UTF-16, any line ending, comments and
/// continuation lines. All functions throw InputError.
class ObjStatementReader {
public:
    explicit ObjStatementReader(const std::filesystem::path& path);
    ObjStatementReader(const ObjStatementReader&) = delete;
    ObjStatementReader& operator=(const ObjStatementReader&) = delete;

    /// Advances to the next statement. Returns false at the end of the file.
    bool try_read_statement();

    /// Returns the statement's first token in lower case.
    const std::string& get_keyword() const { return keyword_; }
    std::span<const std::string_view> get_arguments() const { return std::span(tokens_).subspan(1); }
    /// Returns the text from argument `first` to the last one, without enclosing quotes.
    std::string get_name(std::size_t first = 0) const;
    float get_number(std::size_t argument) const;

    const Origin& get_origin() const { return origin_; }
    [[noreturn]] void throw_error(const std::string& cause) const { throw InputError(origin_, cause); }

private:
    void append_tokens(std::string_view line);
    bool is_comment_start(std::string_view text) const;

    Origin origin_;
    std::string text_, keyword_;
    std::string_view unread_text_;
    std::vector<std::string_view> tokens_;
};

/// Returns nullopt unless the entire `token` is a number.
template <class Number>
std::optional<Number> parse_obj_number(std::string_view token) {
    if (token.starts_with('+')) token.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
    return error == std::errc{} && end == token.data() + token.size() ? std::optional(number) : std::nullopt;
}

/// Returns nullopt unless the entire `token` is a number that is finite as a float.
std::optional<float> parse_obj_float(std::string_view token);

}  // namespace trilife
