#include "tb/common/waves/vcd_writer.h"

#include <fmt/compile.h>

#include <bit>
#include <cstring>
#include <utility>

#include "model/common/probe_text.h"

namespace trilife {
namespace {

constexpr std::size_t max_numeric_line_bytes = 96;

constexpr auto binary_digits = [] {
    std::array<std::array<char, 8>, 256> table{};
    for (int byte = 0; byte < 256; ++byte)
        for (int bit = 0; bit < 8; ++bit) table[byte][bit] = byte << bit & 128 ? '1' : '0';
    return table;
}();

/// Returns the VCD identifier code for `index`, in the sequence for which readers have a fast path.
std::string make_identifier_code(std::size_t index) {
    std::string code;
    for (++index; index > 0; index /= 94) code += static_cast<char>('!' + --index % 94);
    return code;
}

/// Escapes `name` as a single token that GTKWave decodes back to `name`.
std::string escape_token(std::string_view name) {
    // GTKWave would parse `?red?` as a color.
    std::string token = name.empty() || name.front() == '?' ? "\\040" : "";
    for (const unsigned char byte : name)
        if (byte > ' ' && byte < 127 && byte != '\\' && byte != '$')
            token += static_cast<char>(byte);
        else
            token += fmt::format("\\{:03o}", byte);
    return token;
}

}  // namespace

VcdWriter::VcdWriter(const std::vector<WaveSignal>& signals, const std::vector<std::filesystem::path>& paths)
    : files_(paths.begin(), paths.end()) {
    append_text("$version trilife $end\n$timescale 1ps $end\n");
    std::string open_scope;  // The open scopes, each followed by a dot.
    const auto close_scopes = [&](std::string_view name) {
        for (; !name.starts_with(open_scope);
             open_scope.erase(open_scope.rfind('.', open_scope.size() - 2) + 1))
            append_text("$upscope $end\n");
    };
    for (const WaveSignal& signal : signals) {
        const std::string_view name = signal.name;
        close_scopes(name);
        for (std::size_t dot = 0; (dot = name.find('.', open_scope.size())) != name.npos;
             open_scope = name.substr(0, dot + 1))
            append_text(fmt::format("$scope module {} $end\n",
                                    name.substr(open_scope.size(), dot - open_scope.size())));
        declare_variable(signal, name.substr(open_scope.size()));
    }
    close_scopes("");
    append_text("$enddefinitions $end\n");
    flush();
}

void VcdWriter::declare_variable(const WaveSignal& signal, std::string_view name) {
    const std::string code = make_identifier_code(variables_.size());
    Variable& variable = variables_.emplace_back();
    variable.bit_count = signal.bit_count;
    const std::string suffix = (signal.bit_count == 1 ? "" : " ") + code + "\n";
    variable.suffix_length = static_cast<int>(suffix.copy(variable.suffix.data(), variable.suffix.size()));
    if (signal.is_text) variable.value_names = &text_tokens_;
    if (!signal.value_names.empty()) {
        const auto [it, is_new] =
            value_name_tables_.try_emplace({signal.value_names.data(), signal.value_names.size()});
        if (is_new) std::ranges::transform(signal.value_names, std::back_inserter(it->second), escape_token);
        variable.value_names = &it->second;
        if (signal.bit_count)
            append_text(
                fmt::format("$comment {} counts from 0: {} $end\n", name, fmt::join(it->second, " ")));
    }
    append_text(fmt::format("$var {} {} {} {}{} $end\n", signal.bit_count ? "wire" : "string",
                            std::max(signal.bit_count, 1), code, name,
                            signal.bit_count > 1 ? fmt::format(" [{}:0]", signal.bit_count - 1) : ""));
}

inline char* VcdWriter::reserve_buffer(std::size_t byte_count) {
    if (used_bytes_ + byte_count > buffer_.size()) [[unlikely]]
        buffer_.resize(2 * (used_bytes_ + byte_count));
    return buffer_.data() + used_bytes_;
}

void VcdWriter::append_text(std::string_view text) {
    used_bytes_ += text.copy(reserve_buffer(text.size()), text.size());
}

void VcdWriter::append_time(Time time) {
    time_ = time;
    char* line = reserve_buffer(max_numeric_line_bytes);
    used_bytes_ += fmt::format_to(line, FMT_COMPILE("#{}\n"), static_cast<std::uint64_t>(time)) - line;
}

// Extends `text_tokens_` up to `max_value`. If the file shows numbers, a comment gives the text of each.
void VcdWriter::load_probe_texts(std::int64_t max_value, bool is_numeric) {
    for (std::int64_t value = std::ssize(text_tokens_); value <= max_value; ++value) {
        const std::string& token = text_tokens_.emplace_back(escape_token(get_probe_text(value)));
        if (is_numeric && value > 0) append_text(fmt::format("$comment text {}: {} $end\n", value, token));
    }
}

void VcdWriter::append_value(Variable& variable, std::int64_t value) {
    if (variable.value_names == &text_tokens_) load_probe_texts(value, variable.bit_count > 0);
    variable.value = value;
    const auto number = static_cast<std::uint64_t>(value);
    char* out = nullptr;
    if (variable.bit_count == 0) {
        const bool has_name = number < variable.value_names->size();
        std::string numeric_text;
        const std::string& token =
            has_name ? (*variable.value_names)[number] : numeric_text = fmt::to_string(value);
        out = reserve_buffer(token.size() + max_numeric_line_bytes);
        *out++ = 's';
        out = std::ranges::copy(token, out).out;
    } else {
        out = reserve_buffer(max_numeric_line_bytes);
        if (variable.bit_count > 1) *out++ = 'b';
        const int digit_count =
            static_cast<int>(std::bit_width((number & ~0ULL >> (64 - variable.bit_count)) | 1));
        std::uint64_t remaining_bits = number << (64 - digit_count);
        for (int written_digit_count = 0; written_digit_count < digit_count;
             written_digit_count += 8, remaining_bits <<= 8)
            std::memcpy(out + written_digit_count, binary_digits[remaining_bits >> 56].data(), 8);
        out += digit_count;
    }
    std::memcpy(out, variable.suffix.data(), variable.suffix.size());
    used_bytes_ = out + variable.suffix_length - buffer_.data();
}

void VcdWriter::write_initial_values(Time time, std::span<const std::int64_t> values) {
    append_time(time);
    // No comment may appear within $dumpvars.
    for (std::size_t i = 0; i < values.size(); ++i)
        if (variables_[i].value_names == &text_tokens_)
            load_probe_texts(values[i], variables_[i].bit_count > 0);
    append_text("$dumpvars\n");
    for (std::size_t i = 0; i < values.size(); ++i) append_value(variables_[i], values[i]);
    append_text("$end\n");
}

void VcdWriter::flush() {
    const std::string_view lines(buffer_.data(), std::exchange(used_bytes_, 0));
    for (WaveFile& file : files_) file.write(lines);
}

void VcdWriter::finish(Time time) {
    if (time > time_) append_time(time);
    flush();
    for (WaveFile& file : files_) file.finish();
}

}  // namespace trilife
