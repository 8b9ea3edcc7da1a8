#include "workload/import/obj_statement_reader.h"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "workload/import/model.h"

namespace trilife {
namespace {

std::string convert_utf16_to_utf8(std::string_view bytes) {
    const std::size_t high_byte = bytes[0] == '\xfe' ? 0 : 1;
    std::u16string units;
    for (std::size_t i = 2; i + 1 < bytes.size(); i += 2)
        units.push_back(static_cast<std::uint8_t>(bytes[i + high_byte]) << 8 |
                        static_cast<std::uint8_t>(bytes[i + 1 - high_byte]));
    return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

ObjStatementReader::ObjStatementReader(const std::filesystem::path& path)
    : origin_{path.string()}, text_(read_file(path, Model::max_file_bytes)) {
    if (text_.starts_with("\xfe\xff") || text_.starts_with("\xff\xfe")) text_ = convert_utf16_to_utf8(text_);
    unread_text_ = strip_bom(text_);
}

bool ObjStatementReader::try_read_statement() {
    tokens_.clear();
    while (!unread_text_.empty()) {
        const std::string_view line(unread_text_.begin(), std::ranges::find_if(unread_text_, [](char c) {
                                        return c == '\n' || c == '\r';
                                    }));
        unread_text_.remove_prefix(line.size());
        unread_text_.remove_prefix(unread_text_.starts_with("\r\n") ? 2 : unread_text_.empty() ? 0 : 1);
        ++origin_.line;
        append_tokens(line);
        if (tokens_.empty()) continue;
        if (!tokens_.back().ends_with('\\')) break;
        tokens_.back().remove_suffix(1);
        if (tokens_.back().empty()) tokens_.pop_back();
    }
    if (tokens_.empty()) return false;
    keyword_ = tokens_.front();
    for (char& character : keyword_)
        character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return true;
}

void ObjStatementReader::append_tokens(std::string_view line) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    for (const char* start = line.begin();
         (start = std::find_if_not(start, line.end(), is_blank)) != line.end();) {
        if (*start == '#' && is_comment_start({start + 1, line.end()})) return;
        const char* end = std::find_if(start, line.end(), is_blank);
        tokens_.emplace_back(start, end);
        start = end;
    }
}

/// `text` follows a '#' at the start of a token. Exporters also use '#' in names: `#1`, `Material #25`,
/// `Paint #ff8000`.
bool ObjStatementReader::is_comment_start(std::string_view text) const {
    if (tokens_.size() == 1) return tokens_.front() == "v";
    if (tokens_.empty() || tokens_.front().size() <= 2) return true;
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view token = text.substr(0, text.find_first_of(" \t"));
    const bool is_color =
        token.size() == 6 && token.find_first_not_of("0123456789abcdefABCDEF") == token.npos;
    return !is_color && token.find_first_of("0123456789") != 0;
}

std::string ObjStatementReader::get_name(std::size_t first) const {
    if (first >= get_arguments().size()) return {};
    std::string_view name(get_arguments()[first].begin(), tokens_.back().end());
    if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
        name = name.substr(1, name.size() - 2);
    return std::string(name);
}

float ObjStatementReader::get_number(std::size_t argument) const {
    if (argument >= get_arguments().size())
        throw_error(fmt::format("'{:.60}' has too few numbers", tokens_.front()));
    const std::optional<float> number = parse_obj_float(get_arguments()[argument]);
    if (!number) throw_error(fmt::format("'{:.60}' is not a number", get_arguments()[argument]));
    return *number;
}

std::optional<float> parse_obj_float(std::string_view token) {
    // A double is parsed so that a value too small for a float becomes 0.
    const std::optional<double> number = parse_obj_number<double>(token);
    if (!number || !(std::abs(*number) <= std::numeric_limits<float>::max())) return std::nullopt;
    return static_cast<float>(*number);
}

}  // namespace trilife
