#include "model/sm/prepared_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "model/common/probe_text.h"
#include "model/hw/isa/disassembler.h"

namespace trilife {
namespace {

bool is_full_rate_arithmetic(const Instruction& instruction) {
    return instruction.get_pipe() <= Pipe::Half || instruction.get_pipe() == Pipe::Multiply;
}

int compute_bank_conflict_cycles(const Instruction& instruction, const Instruction* previous,
                                 const ShaderHeader& header, const SmConfig& config) {
    // The other pipes take several cycles per warp, which hides their operand reads.
    if (!is_full_rate_arithmetic(instruction)) return 0;
    int max_bank_reads = 1;
    std::vector<Register> reads;
    for (int i = 0; i < 3; ++i) {
        const Register index = instruction.source[i].index;
        const bool is_reused = config.operand_reuse && previous && is_full_rate_arithmetic(*previous) &&
                               previous->source[i].index == index && previous->destination[0] != index;
        if (index >= header.register_count || is_reused || std::ranges::count(reads, index)) continue;
        reads.push_back(index);
        const auto is_same_bank = [&](Register other_index) {
            return (other_index - index) % config.register_banks == 0;
        };
        max_bank_reads =
            std::max(max_bank_reads, static_cast<int>(std::ranges::count_if(reads, is_same_bank)));
    }
    return divide_round_up(max_bank_reads, config.bank_ports()) - 1;
}

/// Returns the number of passes through the pipe. An attribute instruction takes one per row.
int count_passes(const Instruction& instruction, const SmConfig& config) {
    if (instruction.opcode == Opcode::DoubleDivide || instruction.opcode == Opcode::DoubleSqrt)
        return config.fp64_divide_passes;
    if (instruction.opcode == Opcode::IntMulHigh || instruction.opcode == Opcode::UintMulHigh)
        return config.instructions.multiply_high_passes;
    if (instruction.get_pipe() != Pipe::Attribute) return 1;
    if (get_memory_space(instruction.opcode) == MemorySpace::Stage)
        return std::max(std::popcount(instruction.get_word_mask()), 1);
    int row_count = 0;
    for (int i = 0; i < 4; ++i)
        row_count +=
            instruction.destination[i] != no_register || instruction.source[i].kind != Source::Kind::Absent;
    return std::max(row_count, 1);
}

OperandTraffic add_traffic(OperandTraffic sum, const Instruction& instruction, const ShaderHeader& header,
                           const SmConfig& config) {
    // Predicates and uniform registers are not in the register file.
    const auto get_bytes = [&](Register index) { return index < header.register_count ? 4U : 0U; };
    instruction.for_each_read_register([&](Register index) { sum.read_bytes += get_bytes(index); });
    instruction.for_each_written_register([&](Register index) { sum.written_bytes += get_bytes(index); });
    for (const Source& source : instruction.source)
        if (source.index < header.register_count &&
            (source.swizzle == Swizzle::LowLow || source.swizzle == Swizzle::HighHigh))
            sum.read_bytes -= 2;
    if (instruction.get_pipe() == Pipe::Attribute) sum.attribute_rows += count_passes(instruction, config);
    if (instruction.get_pipe() == Pipe::Double) sum.fp64_passes += count_passes(instruction, config);
    return sum;
}

TimedInstruction::SharedUnit get_shared_unit(Opcode opcode) {
    using enum TimedInstruction::SharedUnit;
    switch (opcode) {
        case Opcode::Texture: return Texture;
        case Opcode::LoadConstant: return ConstantCache;
        case Opcode::LoadLocal:
        case Opcode::StoreLocal: return L1;
        case Opcode::Shuffle:
        case Opcode::ShuffleXor: return SharedMemory;
        default: break;
    }
    const MemorySpace space = get_memory_space(opcode);
    return space >= MemorySpace::Buffer ? GlobalMemory : space == MemorySpace::Shared ? SharedMemory : None;
}

/// Returns the number of perspective-correct varying rows that `instruction` loads.
int count_perspective_rows(const Instruction& instruction, const ShaderHeader& header) {
    if (instruction.opcode != Opcode::LoadInput) return 0;
    int row_count = 0;
    for (std::size_t i = 0; i < instruction.destination.size(); ++i) {
        if (instruction.destination[i] == no_register) continue;
        const ShaderInput& input = header.input_table[instruction.word + i];
        row_count += input.source == ShaderInput::Source::Varying &&
                     input.interpolation == ShaderInput::Interpolation::Perspective;
    }
    return row_count;
}

bool is_shuffled_derivative(Opcode opcode, const SmConfig& config) {
    return (opcode == Opcode::DerivativeX || opcode == Opcode::DerivativeY) &&
           config.instructions.derivative_by_shuffle;
}

/// Returns the pipe whose lanes and latency apply to `instruction`, and whose counter counts it.
Pipe get_issue_pipe(const Instruction& instruction, const SmConfig& config) {
    return is_shuffled_derivative(instruction.opcode, config) ? Pipe::LoadStore : instruction.get_pipe();
}

/// Returns the unit that an instruction of `pipe` occupies.
Pipe get_occupied_unit(Pipe pipe, const SmConfig& config) {
    switch (pipe) {
        case Pipe::Integer:
        case Pipe::Multiply: return config.integer_on_cores ? Pipe::Float : pipe;
        case Pipe::Half: return config.fp16_on_cores ? Pipe::Float : pipe;
        case Pipe::Conversion: return config.instructions.conversion_on_sfu ? Pipe::Sfu : pipe;
        default: return pipe;
    }
}

/// Returns the issue cycles of the further machine instructions that `instruction` stands for.
int count_extra_issue_cycles(const Instruction& instruction, Stage stage, const SmConfig& config) {
    if (get_memory_space(instruction.opcode) == MemorySpace::Buffer)
        return config.instructions.buffer_setup_cycles *
               (is_load(instruction.opcode) ? divide_round_up(std::popcount(instruction.get_word_mask()), 2)
                                            : 1);
    if (instruction.opcode == Opcode::StoreOutput && stage == Stage::Pixel) {
        // Each output that repeats a register needs a move, and the instruction's own cycle stands for one.
        const auto& sources = instruction.source;
        int move_count = 0;
        for (auto source = sources.begin(); source != sources.end(); ++source)
            move_count += source->kind == Source::Kind::Zero ||
                          (source->index != no_register &&
                           std::ranges::count(sources.begin(), source, source->index, &Source::index) > 0);
        return std::max(move_count - 1, 0);
    }
    return is_shuffled_derivative(instruction.opcode, config) ? 1 : 0;
}

bool is_wide_access(const Instruction& instruction) {
    const MemorySpace space = get_memory_space(instruction.opcode);
    return (space == MemorySpace::Shared || space == MemorySpace::Buffer) &&
           std::popcount(instruction.get_word_mask()) > 2;
}

/// Returns true if instruction `index` is a comparison whose first reader, in code order, is a branch or has
/// it as its guard.
bool computes_condition(std::span<const Instruction> code, std::size_t index) {
    constexpr std::size_t max_distance = 64;
    if (!is_comparison(code[index].opcode)) return false;
    const Register result = code[index].destination[0];
    for (const Instruction& later :
         code.subspan(index + 1, std::min(max_distance, code.size() - index - 1))) {
        bool is_reader = false;
        later.for_each_read_register([&](Register source) { is_reader |= source == result; });
        if (is_reader)
            return later.get_pipe() == Pipe::Control ||
                   (later.has_guard() && later.source[Instruction::condition_index].index == result);
    }
    return false;
}

TimedInstruction compute_timing(const Instruction& instruction, Stage stage, bool computes_w,
                                const SmConfig& config) {
    const Pipe pipe = get_issue_pipe(instruction, config);
    // Pixel outputs stay in registers, so one pass through the fp32 cores stands for the few that need a
    // move.
    const bool is_pixel_output = stage == Stage::Pixel && instruction.opcode == Opcode::StoreOutput;
    const Pipe executing_pipe = is_pixel_output ? Pipe::Float : pipe;
    const int pass_count = is_pixel_output ? 1 : count_passes(instruction, config);
    const std::int64_t cycles_per_pass =
        (std::int64_t{warp_size} * config.schedulers << TimedInstruction::cycle_fraction_bits) /
        config.get_pipe_config(executing_pipe).lanes;
    TimedInstruction timed{
        .occupancy_cycles = static_cast<std::uint32_t>(cycles_per_pass * (pass_count + computes_w)),
        .opcode = instruction.opcode,
        .pipe = pipe,
        .unit = get_occupied_unit(executing_pipe, config),
        .shared_unit = get_shared_unit(instruction.opcode),
        .is_shared_load_or_store = instruction.opcode == Opcode::LoadShared ||
                                   instruction.opcode == Opcode::StoreShared ||
                                   is_shuffle(instruction.opcode),
        .computes_w = computes_w};

    Cycle latency = config.get_pipe_config(executing_pipe).latency +
                    ((timed.occupancy_cycles - cycles_per_pass) >> TimedInstruction::cycle_fraction_bits);
    // Each pass of an fp64 division depends on the previous one.
    if (pipe == Pipe::Double) latency = std::max<Cycle>(latency, config.fp64.latency * pass_count);
    if (computes_w) latency += config.sfu.latency;
    Stall cause = pipe == Pipe::Attribute ? Stall::Attribute : Stall::Dependency;
    if (pipe == Pipe::Control) cause = Stall::Branch;
    if (timed.shared_unit == TimedInstruction::SharedUnit::SharedMemory)
        cause = Stall::SharedMemory;
    else if (timed.shared_unit != TimedInstruction::SharedUnit::None)
        cause = pipe == Pipe::Texture ? Stall::Texture : Stall::Memory;
    else if (pipe == Pipe::LoadStore)
        latency += config.return_latency;
    timed.result_wait = {latency, cause};

    const auto to_scoreboard_index = [](Register index) {
        return static_cast<std::uint8_t>(index == no_register ? 0 : index + 1);
    };
    std::ranges::transform(instruction.destination, timed.destination.begin(), to_scoreboard_index);
    const auto add_register = [&](Register index) {
        if (!std::ranges::count(timed.registers, to_scoreboard_index(index)))
            timed.registers[timed.register_count++] = to_scoreboard_index(index);
    };
    instruction.for_each_read_register(add_register);
    instruction.for_each_written_register(add_register);
    timed.is_complex = get_opcode_info(instruction.opcode).destination_count != 1 ||
                       timed.shared_unit != TimedInstruction::SharedUnit::None;
    return timed;
}

}  // namespace

PreparedProgram::PreparedProgram(std::shared_ptr<const LoadedProgram> loaded, const SmConfig& config)
    : program(std::move(loaded)),
      register_row_count(config.get_rows_per_warp(program->header.register_count)),
      has_shared_memory(program->header.shared_memory_bytes > 0),
      executor_(*program),
      shared_config_(config.shared_memory) {
    if (register_row_count > config.get_rows_per_scheduler())
        throw InputError(
            fmt::format("a {} shader needs {} registers per thread, but {} = {} allows at most {}",
                        get_stage_name(program->header.stage), program->header.register_count,
                        config.registers.get_key(), config.registers(), config.get_max_thread_registers()));

    const std::vector<Instruction>& code = program->code;
    for (const Instruction& instruction : code)
        traffic_prefix_sums.push_back(
            add_traffic(traffic_prefix_sums.back(), instruction, program->header, config));

    std::vector<bool> is_block_start(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (i == 0 || (code[i - 1].get_pipe() == Pipe::Control && code[i - 1].opcode != Opcode::SetJoin))
            is_block_start[i] = true;
        if (code[i].opcode == Opcode::Branch) is_block_start[code[i].word] = true;
    }
    if (program->header.stage == Stage::Compute) {
        config.compute_workgroup_limit(program->header);  // It throws if no workgroup fits.
        prepare_shared_accesses(is_block_start);
    }

    // A warp latches the constant word that it read last and its current instruction line.
    std::optional<std::pair<int, std::uint32_t>> latched_constant;
    const ShaderHeader& header = program->header;
    bool has_w = false;
    reciprocal = compute_timing(Instruction{.opcode = Opcode::Reciprocal}, header.stage, false, config);
    for (std::size_t i = 0; i < code.size(); ++i) {
        const int perspective_row_count = count_perspective_rows(code[i], header);
        const bool computes_w = perspective_row_count > 0 && !std::exchange(has_w, true);
        TimedInstruction& timed =
            timed_instructions.emplace_back(compute_timing(code[i], header.stage, computes_w, config));
        timed.hold_cycles =
            compute_bank_conflict_cycles(code[i], is_block_start[i] ? nullptr : &code[i - 1], header, config);
        if (const int extra_cycles = count_extra_issue_cycles(code[i], header.stage, config)) {
            timed.hold_cycles = extra_cycles;
            timed.hold_cause = Stall::PipeBusy;
        }
        timed.result_wait = timed.result_wait.add_cycles(timed.hold_cycles);
        if (config.wide_access_cycles && is_wide_access(code[i])) {
            timed.hold_cycles += config.wide_access_cycles;
            timed.is_shared_load_or_store = false;
        }
        if (computes_condition(code, i))
            timed.result_wait = timed.result_wait.add_cycles(config.condition_latency);
        if (config.scalar_interpolation && header.stage == Stage::Pixel &&
            code[i].opcode == Opcode::LoadInput) {
            timed.hold_cycles = count_passes(code[i], config) + perspective_row_count + 2 * computes_w - 1;
            timed.hold_cause = Stall::Attribute;
        }
        timed.is_simple = !timed.is_complex && timed.hold_cycles == 0;
        timed.fetches_line = is_block_start[i] || (program->address + Program::get_instruction_offset(i)) %
                                                          config.instruction_cache.line_bytes <
                                                      sizeof(Instruction);
        if (is_block_start[i]) latched_constant.reset();
        if (!code[i].has_constant_source()) continue;
        const std::pair<int, std::uint32_t> constant{code[i].bank, code[i].word};
        timed.fetches_constant = std::exchange(latched_constant, constant) != constant;
    }
    for (std::size_t i = 1; i < code.size(); ++i)
        timed_instructions[i - 1].precedes_fetch =
            timed_instructions[i].fetches_line || timed_instructions[i].fetches_constant;
}

std::int64_t PreparedProgram::get_instruction_text_value(std::uint32_t index) {
    text_values_.resize(program->code.size());
    std::int64_t& value = text_values_[index];
    if (!value) value = intern_probe_text(disassemble(program->code[index], program->header));
    return value;
}

/// Accesses of one width through one register differ by a constant offset, which only rotates the banks.
void PreparedProgram::prepare_shared_accesses(const std::vector<bool>& is_block_start) {
    constexpr std::size_t max_repeat_distance = 16;
    const std::vector<Instruction>& code = program->code;
    shared_accesses_.resize(code.size());
    // The latest accesses of the block, newest first. An entry is null if its address register has changed.
    std::deque<const Instruction*> earlier_accesses;
    for (std::size_t i = 0; i < code.size(); ++i) {
        const Instruction& instruction = code[i];
        if (is_block_start[i]) earlier_accesses.clear();
        if (get_memory_space(instruction.opcode) == MemorySpace::Shared) {
            shared_accesses_[i].counter_index = static_cast<std::uint32_t>(conflict_counters_.size());
            conflict_counters_.emplace_back();
            const Source& address = instruction.source[0];
            const bool has_register_address = address.kind == Source::Kind::Register &&
                                              !address.has_modifiers() && !instruction.has_guard();
            const auto match = std::ranges::find_if(earlier_accesses, [&](const Instruction* earlier) {
                return earlier && earlier->opcode == instruction.opcode &&
                       earlier->source[0].index == address.index &&
                       earlier->get_word_mask() == instruction.get_word_mask() &&
                       (earlier->word - instruction.word) % shared_config_.bank_bytes() == 0;
            });
            if (has_register_address && match != earlier_accesses.end())
                shared_accesses_[i].repeat_distance =
                    static_cast<std::uint8_t>(match - earlier_accesses.begin() + 1);
            earlier_accesses.push_front(has_register_address ? &instruction : nullptr);
            if (earlier_accesses.size() > max_repeat_distance) earlier_accesses.pop_back();
            // A guarded access may record no passes, so no distance can be counted across it.
            if (instruction.has_guard()) earlier_accesses.clear();
        }
        instruction.for_each_written_register([&](Register index) {
            for (const Instruction*& earlier : earlier_accesses)
                if (earlier && earlier->source[0].index == index) earlier = nullptr;
        });
    }
}

std::shared_ptr<ProgramLibrary> ProgramLibraries::acquire_library(const SmConfig& config) {
    std::shared_ptr<ProgramLibrary> library = libraries_[&config].lock();
    if (!library) libraries_[&config] = library = std::make_shared<ProgramLibrary>(config);
    return library;
}

PreparedProgram& ProgramLibrary::find_or_add_program(const std::shared_ptr<const LoadedProgram>& program) {
    if (programs_.size() > eviction_threshold_) {
        std::erase_if(programs_, [](const auto& entry) { return entry.second.program.use_count() == 1; });
        last_used_ = {};
        eviction_threshold_ = 2 * programs_.size();
    }
    return programs_.try_emplace(program.get(), program, config_).first->second;
}

}  // namespace trilife
