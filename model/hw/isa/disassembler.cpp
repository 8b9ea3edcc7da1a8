#include "model/hw/isa/disassembler.h"

#include <fmt/format.h>

#include <bit>

namespace trilife {
namespace {

constexpr std::array relation_names{"never", "lt",  "eq",  "le",  "gt",  "ne",  "ge",  "ordered",
                                    "nan",   "ltu", "equ", "leu", "gtu", "neu", "geu", "always"};
constexpr std::array special_names{"lane_id", "warp_id", "sm_id", "warps_per_sm", "sm_count", "helper"};
constexpr std::array texture_kind_names{"",       ".bias",   ".lod",  ".grad",
                                        ".fetch", ".gather", ".size", ".query_lod"};
constexpr std::array rounding_names{".floor", ".ceil", ".trunc", ".even"};
constexpr std::array atomic_names{".add", ".imin", ".imax", ".umin", ".umax", ".and",
                                  ".or",  ".xor",  ".exch", ".cas",  ".fadd"};
constexpr std::array swizzle_names{"", ".ll", ".hh", ".hl"};
constexpr std::array route_names{"", ".mul", ".int", ".uniform"};

std::string format_register(Register index, const ShaderHeader& header) {
    const int first_predicate = header.register_count,
              first_uniform = first_predicate + header.predicate_count;
    if (index == no_register) return "_";
    if (index < first_predicate) return fmt::format("r{}", index);
    return index < first_uniform ? fmt::format("p{}", index - first_predicate)
                                 : fmt::format("u{}", index - first_uniform);
}

bool has_double_sources(Opcode opcode) {
    return get_opcode_info(opcode).pipe == Pipe::Double &&
           (opcode < Opcode::FloatToDouble || opcode > Opcode::UintToDouble);
}

/// A double is printed as `high:low`.
std::string format_source(const Instruction& instruction, int source_index, const ShaderHeader& header) {
    const Source& source = instruction.source[source_index];
    const bool is_condition = source_index == Instruction::condition_index && instruction.has_condition();
    const SourceType type = is_condition ? SourceType::Bits : get_opcode_info(instruction.opcode).source_type;
    const bool is_double = has_double_sources(instruction.opcode) && source.kind != Source::Kind::Absent;
    std::string text = source.kind == Source::Kind::Zero ? "0" : format_register(source.index, header);
    if (source.kind == Source::Kind::Constant)
        text = fmt::format("c{}[{:#x}]", instruction.bank, instruction.word);
    if (source.kind == Source::Kind::Immediate)
        text = type == SourceType::Float && !is_double
                   ? fmt::format("{}", std::bit_cast<float>(instruction.word))
                   : fmt::format("{:#x}", instruction.word);
    if (const Register low = instruction.extra_registers[source_index]; is_double)
        text += low == no_register ? ":0" : ":" + format_register(low, header);
    text += swizzle_names[static_cast<int>(source.swizzle)];
    if (source.absolute) text = "|" + text + "|";
    if (source.negate) text = (type == SourceType::Bits ? "~" : "-") + text;
    return text;
}

std::string format_suffix(const Instruction& instruction) {
    if (is_atomic(instruction.opcode)) return atomic_names.at(instruction.mode);
    if (get_memory_space(instruction.opcode) != MemorySpace::None) {
        const unsigned element_bytes = instruction.get_element_bytes();
        return fmt::format("{}{}", element_bytes < 4 ? fmt::format(".u{}", 8 * element_bytes) : "",
                           instruction.mode & AccessMode::coherent ? ".coherent" : "");
    }
    switch (instruction.opcode) {
        case Opcode::DoubleRound: return rounding_names.at(instruction.mode);
        case Opcode::MemoryFence:
            return static_cast<MemoryScope>(instruction.mode) == MemoryScope::Device ? ".device"
                                                                                     : ".workgroup";
        case Opcode::DoubleCompare:
        case Opcode::FloatCompare:
        case Opcode::FloatSet:
        case Opcode::IntCompare:
        case Opcode::UintCompare:
        case Opcode::BitTest:
        case Opcode::HalfCompare:
            return fmt::format(".{}{}", relation_names[instruction.mode & Relation::mask],
                               !is_comparison(instruction.opcode) || !instruction.has_condition() ? ""
                               : instruction.mode & Relation::or_condition                        ? ".or"
                                                                                                  : ".and");
        case Opcode::Logic3: return fmt::format(".{:#04x}", instruction.mode);
        case Opcode::ShiftLeftAdd:
        case Opcode::ShiftRightAdd:
        case Opcode::FunnelShift:
        case Opcode::ExtractBits: return fmt::format(".{}", instruction.mode);
        case Opcode::DerivativeX:
        case Opcode::DerivativeY: return instruction.mode == 1 ? ".coarse" : "";
        case Opcode::Texture:
            return fmt::format("{}{}", texture_kind_names[static_cast<int>(instruction.texture.kind)],
                               instruction.texture.is_shadow ? ".shadow" : "");
        default: return instruction.saturate ? ".sat" : "";
    }
}

/// Removes trailing absent operands, so that "_" is printed only before a present operand.
void trim_absent_operands(std::vector<std::string>& operands) {
    while (!operands.empty() && operands.back() == "_") operands.pop_back();
}

void add_texture_operands(const Instruction& instruction, std::vector<std::string>& operands) {
    constexpr std::array names{"reference", "offset", "dx0", "dx1", "dx2", "dy0", "dy1", "dy2"};
    for (int i = 0; i < TextureRegister::count; ++i)
        if (instruction.extra_registers[i] != no_register)
            operands.push_back(fmt::format("{}=r{}", names[i], instruction.extra_registers[i]));
    if (instruction.texture.kind == TextureOp::Kind::Gather)
        operands.push_back(fmt::format("channel={}", instruction.texture.gather_component));
}

/// Returns the name of the memory in which `instruction` has an address, or an empty string.
std::string format_memory_name(const Instruction& instruction) {
    switch (instruction.opcode) {
        case Opcode::LoadConstant: return fmt::format("c{}", instruction.bank);
        case Opcode::LoadLocal:
        case Opcode::StoreLocal: return "local";
        case Opcode::LoadStageInput: return "stage_in";
        default: break;
    }
    switch (get_memory_space(instruction.opcode)) {
        case MemorySpace::Stage: return "stage_out";
        case MemorySpace::Shared: return "shared";
        case MemorySpace::Buffer: return fmt::format("b{}", instruction.bank);
        default: return "";
    }
}

void add_data_operands(const Instruction& instruction, const ShaderHeader& header,
                       std::vector<std::string>& operands) {
    std::vector<std::string> data(4);
    for (int i = 0; i < 4; ++i) data[i] = format_register(instruction.extra_registers[i], header);
    trim_absent_operands(data);
    if (!data.empty()) operands.push_back(fmt::format("{{{}}}", fmt::join(data, ", ")));
}

}  // namespace

std::string disassemble(const Instruction& instruction, const ShaderHeader& header) {
    std::vector<std::string> operands;
    for (const Register index : instruction.destination) operands.push_back(format_register(index, header));
    trim_absent_operands(operands);
    const std::string first_source = format_source(instruction, 0, header);
    const std::string address = first_source == "0" ? fmt::format("{:#x}", instruction.word)
                                                    : fmt::format("{}+{:#x}", first_source, instruction.word);
    // Leading sources that are part of the address or are an always-true condition.
    int skipped_source_count = 0;
    if (const std::string memory_name = format_memory_name(instruction); !memory_name.empty()) {
        operands.push_back(fmt::format("{}[{}]", memory_name, address));
        skipped_source_count = 1;
    }
    switch (instruction.opcode) {
        case Opcode::LoadInput: operands.push_back(fmt::format("in[{}]", instruction.word)); break;
        case Opcode::StoreOutput: operands.push_back(fmt::format("out[{}]", instruction.word)); break;
        case Opcode::BufferSize: operands.push_back(fmt::format("b{}", instruction.bank)); break;
        case Opcode::LoadImage:
        case Opcode::StoreImage:
        case Opcode::AtomicImage:
        case Opcode::Texture: operands.push_back(fmt::format("t{}", instruction.texture.slot)); break;
        case Opcode::ReadSpecial: operands.emplace_back(special_names.at(instruction.mode)); break;
        case Opcode::Branch: operands.push_back(fmt::format("@{}", instruction.word)); [[fallthrough]];
        case Opcode::Discard: skipped_source_count = first_source == "~0" ? 1 : 0; break;
        default: break;
    }
    for (int i = skipped_source_count; i < (instruction.has_condition() ? Instruction::condition_index : 4);
         ++i)
        operands.push_back(format_source(instruction, i, header));
    trim_absent_operands(operands);
    const std::string condition = format_source(instruction, Instruction::condition_index, header);
    if (instruction.has_condition() && !instruction.has_guard()) operands.push_back(condition);
    if (instruction.opcode == Opcode::Texture) add_texture_operands(instruction, operands);
    if (get_memory_space(instruction.opcode) != MemorySpace::None)
        add_data_operands(instruction, header, operands);
    return fmt::format("{}{}{}{}{}{}", instruction.has_guard() ? "@" + condition + " " : "",
                       get_opcode_info(instruction.opcode).name, format_suffix(instruction),
                       route_names[static_cast<int>(instruction.route)], operands.empty() ? "" : " ",
                       fmt::join(operands, ", "));
}

std::string disassemble(const Program& program) {
    std::string text;
    for (std::size_t i = 0; i < program.code.size(); ++i)
        text += fmt::format("{:5}  {}\n", i, disassemble(program.code[i], program.header));
    return text;
}

}  // namespace trilife
