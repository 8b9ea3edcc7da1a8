#include <algorithm>
#include <cstring>

#include "model/functional/executor/executor.h"

namespace trilife {

Executor::Executor(const Program& program) : header_(program.header), code_(program.code) {
    rows_.resize(get_temporary_row_index(result_temporary) + 1);
    UniformRows uniforms;
    for (std::uint32_t index = 0; index < code_.size(); ++index) translate_instruction(index, uniforms);
    first_step_indices_.push_back(static_cast<std::uint32_t>(steps_.size()));
}

void Executor::translate_instruction(std::uint32_t index, UniformRows& uniforms) {
    const Instruction& instruction = code_[index];
    first_step_indices_.push_back(static_cast<std::uint32_t>(steps_.size()));
    const RowOffset zero = to_offset(get_zero_row_index()),
                    temporary = to_offset(get_temporary_row_index(result_temporary));
    if (instruction.opcode == Opcode::LoadInput) {
        const Kernel move_kernel = kernels_.by_opcode[static_cast<int>(Opcode::Move)];
        for (int i = 0; i < 4; ++i)
            if (const Register destination = instruction.destination[i]; destination != no_register)
                steps_.push_back({move_kernel, to_offset(register_count_ + instruction.word + i), zero, zero,
                                  to_offset(destination), 0, ResultKind::Bits});
        return;
    }

    const Kernel kernel = kernels_.by_opcode[static_cast<int>(instruction.opcode)];
    const RowOffset a = translate_operand(instruction, 0, uniforms);
    const RowOffset b = translate_operand(instruction, 1, uniforms);
    const RowOffset c = translate_operand(instruction, 2, uniforms);
    const RowOffset result =
        instruction.destination[0] == no_register ? temporary : to_offset(instruction.destination[0]);
    if (!kernel)
        return steps_.push_back({nullptr, a, b, c, result, index, ResultKind::Bits,
                                 instruction.opcode == Opcode::LoadShared &&
                                     instruction.get_element_bytes() == 4 && !instruction.has_guard(),
                                 instruction.has_guard()});

    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const bool is_half = (opcode >= HalfAdd && opcode <= HalfMax) || opcode == FloatToHalf;
    const bool is_float = (opcode >= FloatAdd && opcode <= FloatMax) || opcode >= HalfToFloat;
    const ResultKind kind = is_half ? ResultKind::Halves : is_float ? ResultKind::Float : ResultKind::Bits;
    steps_.push_back({kernel, a, b, c, temporary, instruction.mode, ResultKind::Temporary});
    if (instruction.saturate)
        steps_.push_back({is_half ? kernels_.saturate_halves : kernels_.saturate_float, temporary, temporary,
                          temporary, temporary, 0, ResultKind::Temporary});
    if (instruction.has_condition()) append_condition_step(instruction);
    steps_.back().result = result;
    steps_.back().kind = kind;
}

/// Appends a step that combines the result in the temporary row with the condition of `instruction`.
void Executor::append_condition_step(const Instruction& instruction) {
    const Source& source = instruction.source[Instruction::condition_index];
    const RowOffset condition = to_offset(source.index),
                    temporary = to_offset(get_temporary_row_index(result_temporary));
    if (instruction.has_guard()) {
        const RowOffset previous = to_offset(instruction.destination[0]);
        return steps_.push_back({kernels_.by_opcode[static_cast<int>(Opcode::Select)], condition,
                                 source.negate ? previous : temporary, source.negate ? temporary : previous});
    }
    const std::uint32_t condition_table = source.negate ? ~TruthTable::b : TruthTable::b;
    const std::uint32_t table = instruction.mode & Relation::or_condition ? TruthTable::a | condition_table
                                                                          : TruthTable::a & condition_table;
    steps_.push_back({kernels_.by_opcode[static_cast<int>(Opcode::Logic3)], temporary, condition, condition,
                      temporary, table & 0xff});
}

Executor::RowOffset Executor::translate_operand(const Instruction& instruction, int source_index,
                                                UniformRows& uniforms) {
    const Source& source = instruction.source[source_index];
    if (source.kind == Source::Kind::Absent) return to_offset(get_zero_row_index());
    const auto type = static_cast<std::uint32_t>(
        source.has_modifiers() ? get_opcode_info(instruction.opcode).source_type : SourceType::Raw);
    const Kernel modifier_kernel = kernels_.modifier_kernels[type];
    const std::uint32_t mode = Kernels::encode_modifiers(source);
    if (source.kind == Source::Kind::Register) {
        const RowOffset row = to_offset(source.index),
                        temporary = to_offset(get_temporary_row_index(source_index));
        if (!source.has_modifiers()) return row;
        steps_.push_back({modifier_kernel, row, row, row, temporary, mode, ResultKind::Temporary});
        return temporary;
    }

    const bool is_constant = source.kind == Source::Kind::Constant;
    const std::uint32_t word = source.kind == Source::Kind::Zero ? 0 : instruction.word;
    RowOffset& offset = uniforms[{is_constant ? instruction.bank + 1U : 0, word, type, mode}];
    if (offset) return offset;
    const auto row_index = static_cast<std::uint32_t>(rows_.size());
    Lanes& row = rows_.emplace_back();
    if (is_constant) {
        constant_rows_.push_back({row_index, instruction.bank, word, modifier_kernel, mode});
    } else {
        kernels_.fill_rows(&row, 1, word);
        modifier_kernel(row, row, row, row, mode);
    }
    return offset = to_offset(row_index);
}

void Executor::bind_constants(const ConstantBanks& banks) {
    banks_ = &banks;
    bound_sequence_number_ = 0;
    for (const auto& [row_index, bank, address, modifier_kernel, mode] : constant_rows_) {
        Lanes* row = &rows_[row_index];
        kernels_.fill_rows(row, 1, read_constant_word(bank, address));
        if (mode) modifier_kernel(*row, *row, *row, *row, mode);
    }
}

std::uint32_t Executor::read_constant_word(std::uint32_t bank, std::uint64_t address) const {
    const std::vector<std::uint8_t>& bytes = (*banks_)[bank].bytes;
    std::uint32_t word = 0;
    if (address + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[address], sizeof word);
    return word;
}

}  // namespace trilife
