#include "analysis/inspection/source_profile.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <numeric>
#include <sstream>

#include "analysis/statistics/warnings.h"
#include "base/text.h"
#include "model/hw/isa/disassembler.h"

namespace trilife {
namespace {

constexpr int cost_width = 68;
constexpr int first_attributed_stall = static_cast<int>(Stall::NoWarp) + 1;

std::string format_cost_heading() {
    return fmt::format("{:>6} {:>12} {:>12} {:>6} {:>8}  {:<18}", "share", "cycles", "instructions", "lanes",
                       "stalled", "mostly on");
}

double compute_percent(std::int64_t part, std::int64_t total) {
    return total ? 100.0 * static_cast<double>(part) / static_cast<double>(total) : 0;
}

/// Quotes `text`, and prefixes an apostrophe if a spreadsheet would parse it as a formula.
std::string escape_csv_field(std::string text) {
    boost::trim(text);
    const bool is_formula = text.find_first_of("=+-@") == 0;
    return fmt::format("\"{}{}\"", is_formula ? "'" : "", boost::replace_all_copy(text, "\"", "\"\""));
}

bool is_profiled_by_instruction(const CompiledShader& shader) {
    return shader.source.language == ShaderLanguage::Spirv;
}

/// Returns the number that the user sees for `line`: the line in the file, or the index of the instruction.
int get_displayed_line(const CompiledShader& shader, std::size_t line) {
    if (line == 0) return 0;
    return is_profiled_by_instruction(shader) ? static_cast<int>(line) - 1
                                              : shader.source.get_origin(static_cast<int>(line)).line;
}

/// SPIR-V has no source text, so its lines are the disassembled instructions.
std::vector<std::string> split_source_lines(const CompiledShader& shader) {
    std::vector<std::string> lines{"(no line)"};
    if (is_profiled_by_instruction(shader)) {
        const Program program = decode_program(shader.binary);
        for (const Instruction& instruction : program.code)
            lines.push_back(disassemble(instruction, program.header));
    } else {
        std::string_view text = shader.source.text;
        text = strip_bom(text);
        std::istringstream stream{std::string(text)};
        for (std::string line; std::getline(stream, line);) {
            std::ranges::replace_if(
                line, [](unsigned char c) { return c < ' ' && c != '\t'; }, ' ');
            lines.push_back(boost::trim_right_copy(line));
        }
    }
    return lines;
}

}  // namespace

Cycle SourceProfile::Cost::get_cycles() const {
    return std::accumulate(stall_cycles.begin(), stall_cycles.end(), issue_cycles);
}

std::string SourceProfile::Cost::format_columns(Cycle total_cycles) const {
    if (warp_instruction_count == 0) return {};
    const auto* dominant_stall = std::ranges::max_element(stall_cycles);
    return fmt::format("{:5.1f}% {:12} {:12} {:5.0f}% {:7.0f}%  {}",
                       compute_percent(get_cycles(), total_cycles), get_cycles(), warp_instruction_count,
                       compute_percent(thread_instruction_count, warp_instruction_count * warp_size),
                       compute_percent(get_cycles() - issue_cycles, get_cycles()),
                       *dominant_stall ? stall_names[dominant_stall - stall_cycles.begin()] : "");
}

Cycle SourceProfile::Shader::get_cycles() const {
    Cycle sum = 0;
    for (const Cost& cost : costs) sum += cost.get_cycles();
    return sum;
}

void SourceProfile::record_issue(const WarpTask& task, std::uint32_t instruction, LaneMask lanes,
                                 bool is_dual_issued) {
    Cost& cost = get_line_cost(task, instruction);
    ++cost.warp_instruction_count;
    cost.thread_instruction_count += std::popcount(lanes);
    cost.issue_cycles += is_dual_issued ? 0 : 1;
}

void SourceProfile::record_stall(const WarpTask& task, std::uint32_t instruction, Stall cause, Cycle cycles) {
    get_line_cost(task, instruction).stall_cycles[static_cast<int>(cause)] += cycles;
}

SourceProfile::Cost& SourceProfile::get_line_cost(const WarpTask& task, std::uint32_t instruction) {
    const LoadedProgram& program = task.get_context().get_program(task.stage);
    Shader*& shader = shaders_by_program_id_[program.unique_id];
    if (!shader) shader = &find_or_add_shader(find_shader_(program.address));
    if (is_profiled_by_instruction(*shader->compiled)) return shader->costs.at(instruction + 1);
    const auto line = static_cast<std::size_t>(shader->compiled->source_lines.at(instruction));
    // A #line directive can specify any line number.
    return shader->costs[line < shader->costs.size() ? line : 0];
}

SourceProfile::Shader& SourceProfile::find_or_add_shader(const ShaderRef& compiled) {
    if (!compiled) throw SimulationError("a shader that is being profiled has been destroyed");
    Shader& shader = shaders_[compiled.get()];
    if (!shader.compiled) {
        shader = {compiled, compiled->source.origin.file, split_source_lines(*compiled)};
        if (is_profiled_by_instruction(*compiled)) {
            // Each program that links a module has different instructions for it.
            shader.name = to_printable_text(shader.name);
            if (const int variant = ++variant_counts_[{shader.name, compiled->header.stage}]; variant > 1)
                shader.name += fmt::format(" (variant {})", variant);
        }
        shader.costs.resize(shader.source_lines.size());
    }
    return shader;
}

std::vector<const SourceProfile::Shader*> SourceProfile::get_shaders_by_cost() const {
    std::vector<const Shader*> sorted;
    for (const auto& [program_id, shader] : shaders_by_program_id_)
        if (std::ranges::count(sorted, shader) == 0) sorted.push_back(shader);
    std::ranges::stable_sort(sorted, std::greater(), &Shader::get_cycles);
    return sorted;
}

Cycle SourceProfile::get_total_cycles() const {
    Cycle sum = 0;
    for (const auto& [compiled, shader] : shaders_) sum += shader.get_cycles();
    return sum;
}

std::string SourceProfile::format_listing() const {
    const Cycle total = get_total_cycles();
    std::string text;
    for (const Shader* shader : get_shaders_by_cost()) {
        const CompiledShader& compiled = *shader->compiled;
        text += fmt::format("{}: {} shader, {} registers, {:.1f}% of the cycles\n{:{}} {:>5}\n",
                            Origin{shader->name, compiled.source.get_origin(0).line}.to_string(),
                            get_stage_name(compiled.header.stage), compiled.header.register_count,
                            compute_percent(shader->get_cycles(), total), format_cost_heading(), cost_width,
                            "line");
        for (std::size_t line = shader->costs[0].warp_instruction_count ? 0 : 1;
             line < shader->source_lines.size(); ++line)
            text += fmt::format("{:{}} {:5}  {}\n", shader->costs[line].format_columns(total), cost_width,
                                get_displayed_line(compiled, line), shader->source_lines[line]);
        text += '\n';
    }
    return text;
}

std::string SourceProfile::format_csv() const {
    std::string text =
        fmt::format("file,line,stage,cycles,warp_instructions,thread_instructions,issuing,{},source\n",
                    fmt::join(std::span(stall_names).subspan(first_attributed_stall), ","));
    for (const Shader* shader : get_shaders_by_cost())
        for (std::size_t line = 0; line < shader->costs.size(); ++line) {
            const Cost& cost = shader->costs[line];
            if (cost.warp_instruction_count == 0) continue;
            text += fmt::format("{},{},{},{},{},{},{},{},{}\n", escape_csv_field(shader->name),
                                get_displayed_line(*shader->compiled, line),
                                get_stage_name(shader->compiled->header.stage), cost.get_cycles(),
                                cost.warp_instruction_count, cost.thread_instruction_count, cost.issue_cycles,
                                fmt::join(std::span(cost.stall_cycles).subspan(first_attributed_stall), ","),
                                escape_csv_field(shader->source_lines[line]));
        }
    return text;
}

std::string SourceProfile::format_hottest_lines(std::size_t count) const {
    std::vector<std::pair<const Shader*, int>> lines;
    for (const Shader* shader : get_shaders_by_cost())
        for (int line = 0; line < std::ssize(shader->costs); ++line)
            if (shader->costs[line].warp_instruction_count) lines.emplace_back(shader, line);
    std::ranges::stable_sort(lines, std::greater(),
                             [](const auto& entry) { return entry.first->costs[entry.second].get_cycles(); });
    const Cycle total = get_total_cycles();
    std::string text = fmt::format("{:{}} line\n", format_cost_heading(), cost_width);
    for (const auto& [shader, line] : std::span(lines).first(std::min(count, lines.size()))) {
        Origin origin = shader->compiled->source.get_origin(line);
        origin.file = std::filesystem::path(shader->name).filename();
        if (is_profiled_by_instruction(*shader->compiled)) origin.file += fmt::format(" #{}", line - 1);
        text += fmt::format("{:{}} {}  {:.48}\n", shader->costs[line].format_columns(total), cost_width,
                            origin.to_string(), boost::trim_left_copy(shader->source_lines[line]));
    }
    return text;
}

}  // namespace trilife
