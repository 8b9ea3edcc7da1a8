#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "base/edit_distance.h"
#include "base/errors.h"
#include "base/input_files.h"

namespace trilife {
namespace {

char normalize_character(char character) {
    return character == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
}

std::string_view trim_whitespace(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

struct UnitSuffix {
    std::string_view unit, suffix;
    double numerator, denominator = 1;  // The scale is a fraction, because 0.001 is not exact in binary.
};

constexpr UnitSuffix unit_suffixes[] = {
    {"bytes", "B", 1},       {"bytes", "KiB", 1 << 10}, {"bytes", "MiB", 1 << 20}, {"bytes", "GiB", 1 << 30},
    {"MHz", "Hz", 1, 1e6},   {"MHz", "kHz", 1, 1e3},    {"MHz", "GHz", 1e3},       {"ns", "ps", 1, 1e3},
    {"ns", "us", 1e3},       {"ns", "µs", 1e3},         {"ns", "ms", 1e6},         {"ns", "s", 1e9},
    {"GB/s", "MB/s", 1, 1e3}};

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uintmax_t max_bytes) {
    const Origin origin{path.string()};
    if (std::error_code ignored; is_directory(path, ignored))
        throw InputError(origin, "is a directory, not a file");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(origin, fmt::format("cannot be read: {}", std::strerror(errno)));
    record_input_file(path);
    const auto check_size_limit = [&](std::uintmax_t size) {
        if (size > max_bytes)
            throw InputError(origin, fmt::format("is longer than the limit of {} bytes", max_bytes));
    };
    if (is_regular_file(path)) check_size_limit(file_size(path));
    std::string bytes;
    for (char block[1 << 16]; file.read(block, sizeof block) || file.gcount() > 0;) {
        bytes.append(block, static_cast<std::size_t>(file.gcount()));
        check_size_limit(bytes.size());
    }
    return bytes;
}

bool is_same_name(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, normalize_character, normalize_character);
}

std::string_view find_nearest_name(std::string_view name, std::span<const std::string_view> names) {
    name = name.substr(0, 200);
    return *std::ranges::min_element(
        names, {}, [&](std::string_view candidate) { return compute_edit_distance(name, candidate); });
}

double parse_number(std::string_view text, std::string_view unit) {
    const auto make_error = [&](std::string_view reason) {
        return InputError(fmt::format("'{:.60}' {}", text, reason));
    };
    std::string normalized_text(trim_whitespace(text));
    if (const std::size_t space_index = normalized_text.find(no_break_space);
        space_index != std::string::npos)
        normalized_text.replace(space_index, no_break_space.size(), " ");
    std::erase(normalized_text, '_');
    std::string_view remaining = normalized_text;
    const double sign = remaining.starts_with('-') ? -1 : 1;
    if (remaining.starts_with('-') || remaining.starts_with('+')) remaining.remove_prefix(1);
    if (is_same_name(remaining, ".inf")) return sign * std::numeric_limits<double>::infinity();
    if (is_same_name(remaining, ".nan")) return std::numeric_limits<double>::quiet_NaN();

    const bool is_hexadecimal = is_same_name(remaining.substr(0, 2), "0x");
    if (is_hexadecimal) remaining.remove_prefix(2);
    double value = 0;
    const auto [end, error] =
        std::from_chars(remaining.data(), remaining.data() + remaining.size(), value,
                        is_hexadecimal ? std::chars_format::hex : std::chars_format::general);
    if (error == std::errc::result_out_of_range) throw make_error("is too large or too small a number");
    if (error != std::errc{} || remaining.starts_with('-')) throw make_error("is not a number");
    value *= sign;

    const std::string_view suffix =
        trim_whitespace(remaining.substr(static_cast<std::size_t>(end - remaining.data())));
    // If the suffix contains an upper-case letter, a lower-case b denotes bits.
    const auto is_upper_case = [](unsigned char character) { return std::isupper(character); };
    if ((unit == "bytes" || unit == "GB/s") && (suffix.ends_with('b') || suffix.ends_with("b/s")) &&
        std::ranges::any_of(suffix, is_upper_case))
        throw make_error(fmt::format("appears to be in bits; specify it in {}", unit));
    if (suffix.empty() || is_same_name(suffix, unit)) return value;
    std::string valid_suffixes(unit);
    for (const UnitSuffix& unit_suffix : unit_suffixes) {
        if (unit_suffix.unit != unit) continue;
        if (is_same_name(suffix, unit_suffix.suffix))
            return value * unit_suffix.numerator / unit_suffix.denominator;
        valid_suffixes += fmt::format(", {}", unit_suffix.suffix);
    }
    if (suffix.starts_with(',')) throw make_error("is ambiguous: write decimals with a point, and no comma");
    throw make_error(unit.empty() ? "is not a number" : "is not a number in " + valid_suffixes);
}

std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t min, std::int64_t max,
                                          std::string_view unit) try {
    const double value = parse_number(text, unit);
    if (value != std::floor(value) || value < static_cast<double>(min) || value > static_cast<double>(max))
        return std::nullopt;
    return static_cast<std::int64_t>(value);
} catch (const InputError&) {
    return std::nullopt;
}

std::string format_nearest_name_hint(std::string_view name, std::span<const std::string_view> names) {
    return names.empty() ? "" : fmt::format("; the nearest is '{}'", find_nearest_name(name, names));
}

}  // namespace trilife
