#include "driver/compiler/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "model/hw/isa/disassembler.h"

namespace trilife {
namespace {

constexpr std::size_t max_quoted_bytes = 120;

/// Returns `line` trimmed, with control characters replaced by spaces, and truncated to `max_quoted_bytes`.
std::string make_printable(std::string line) {
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    line.erase(0, line.find_first_not_of(' '));
    line.erase(line.find_last_not_of(' ') + 1);
    if (line.size() <= max_quoted_bytes) return line;
    std::size_t end = max_quoted_bytes;
    while (end > 0 && (line[end] & 0xc0) == 0x80) --end;  // Avoids splitting a UTF-8 character.
    return line.substr(0, end) + "...";
}

/// Returns the lines of `source`, keyed by line number after `#line` directives are applied.
std::map<int, std::string> split_source_lines(const ShaderSource& source) {
    std::map<int, std::string> lines;
    if (source.language == ShaderLanguage::Spirv) return lines;
    std::istringstream text(source.text);
    int line_number = 1;
    for (std::string line; std::getline(text, line);) {
        const std::string& printable_line = lines[line_number] = make_printable(line);
        line_number = printable_line.starts_with("#line ")
                          ? std::clamp(std::atoi(printable_line.c_str() + 6), 0, 1 << 30)
                          : line_number + 1;
    }
    return lines;
}

/// Maps `line` to the line number in the user's file. A SPIR-V module's lines already refer to its original
/// source.
int get_user_line(const ShaderSource& source, int line) {
    return source.language == ShaderLanguage::Spirv ? line : source.get_origin(line).line;
}

}  // namespace

std::string format_disassembly(const CompiledShader& shader) {
    const Program program = decode_program(shader.binary);
    const std::map<int, std::string> lines = split_source_lines(shader.source);
    std::string text;
    for (std::size_t i = 0; i < program.code.size(); ++i) {
        std::string row = fmt::format("{:6}  {}", i, disassemble(program.code[i], program.header));
        if (const int line = shader.source_lines[i];
            line > 0 && (i == 0 || line != shader.source_lines[i - 1])) {
            row = fmt::format("{:48} ; {:4}", row, get_user_line(shader.source, line));
            if (lines.contains(line)) row += "  " + lines.at(line);
        }
        text += row + '\n';
    }
    return text;
}

std::string format_decisions(const CompiledShader& shader) {
    std::string text;
    for (const Remark& decision : shader.decisions)
        text += decision.line > 0
                    ? fmt::format("line {}: {}\n", get_user_line(shader.source, decision.line), decision.text)
                    : decision.text + '\n';
    return text;
}

std::string format_costs(const CompiledShader& shader) {
    std::array<int, pipe_count> counts{};
    for (const Instruction& instruction : decode_program(shader.binary).code)
        ++counts[static_cast<int>(instruction.get_pipe())];
    std::vector<std::string> parts;
    for (int pipe = 0; pipe < pipe_count; ++pipe)
        if (counts[pipe] > 0) parts.push_back(fmt::format("{} {}", counts[pipe], pipe_names[pipe]));
    return fmt::format(
        "instructions  {}: {}\n"
        "registers     {} per thread\n"
        "spills        {} values\n"
        "local memory  {} bytes per thread\n",
        shader.header.instruction_count, fmt::join(parts, ", "), shader.header.register_count,
        shader.spilled_value_count, 4 * shader.header.local_word_count);
}

}  // namespace trilife
