#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace trilife {

/// U+00A0, which often occurs in text that is pasted from a web page.
inline constexpr std::string_view no_break_space = "\u00a0";

/// Returns the contents of the file at `path`. Throws InputError, naming the file, if it cannot be read or is
/// longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uintmax_t max_bytes = std::uintmax_t{1} << 30);

/// Returns true if two names are equal, ignoring letter case and treating `-` as `_`.
bool is_same_name(std::string_view a, std::string_view b);

/// Returns true if `path` has the extension `extension`, ignoring letter case. `extension` includes the
/// leading dot.
inline bool has_extension(const std::filesystem::path& path, std::string_view extension) {
    return is_same_name(path.extension().string(), extension);
}
inline bool is_yaml(const std::filesystem::path& path) {
    return has_extension(path, ".yaml") || has_extension(path, ".yml");
}

inline std::string_view strip_bom(std::string_view text) {
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Returns the element of `names` with the smallest edit distance from `name`. `names` must not be empty.
std::string_view find_nearest_name(std::string_view name, std::span<const std::string_view> names);

/// Parses a number such as 701, 0701, +7, 1_000, 1e3, 0x40 or .inf. It may be followed by `unit`, or by a
/// scaled form of "bytes", "MHz", "ns" or "GB/s", as in `2 MiB` or `1.1GHz`. Throws InputError.
double parse_number(std::string_view text, std::string_view unit = {});

/// Like `parse_number`, but returns no value unless `text` is an integer from `min` to `max`.
std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t min, std::int64_t max,
                                          std::string_view unit = {});

/// Returns "; the nearest is 'NAME'", or an empty string if `names` is empty.
std::string format_nearest_name_hint(std::string_view name, std::span<const std::string_view> names);

}  // namespace trilife
