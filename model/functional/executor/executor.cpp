#include "model/functional/executor/executor.h"

#include <algorithm>

#include "model/functional/executor/doubles.h"

namespace trilife {

/// Executes one segment of one warp.
class Executor::SegmentRunner {
public:
    SegmentRunner(Executor& executor, WarpState& warp, WarpRecord& record, const SampleCallback& sample,
                  ExecutionBudget budget)
        : executor_(executor),
          kernels_(executor.kernels_),
          warp_(warp),
          record_(record),
          sample_callback_(sample),
          budget_(budget),
          common_rows_(executor.rows_.data()),
          warp_rows_(warp.rows.empty() ? common_rows_ : warp.rows.data()),
          warp_row_bytes_(to_offset(executor.get_warp_row_count())) {}

    void run() {
        record_.runs.clear();
        record_.accesses.clear();
        record_.instruction_count = 0;
        warp_.pause = WarpState::Pause::Instruction;
        if (warp_.is_done()) return;
        for (std::uint32_t index = warp_.pc; index != end_of_segment;)
            index = warp_.pending_access_count
                        ? execute_unless_blocked(index)
                        : execute_instruction(*run_frequent_steps(get_first_step(index)));
        if (warp_.is_done() || !warp_.rows.empty()) return;
        warp_.rows.assign(common_rows_,
                          common_rows_ + std::max<std::size_t>(executor_.get_warp_row_count(), 1));
        warp_.local_memory.swap(executor_.local_memory_);
    }

private:
    static constexpr std::uint32_t end_of_segment = ~std::uint32_t{0};

    const Step* get_first_step(std::uint32_t index) const {
        return executor_.steps_.data() + executor_.first_step_indices_[index];
    }
    static Lanes& get_row_at(Lanes* rows, RowOffset offset) {
        return *reinterpret_cast<Lanes*>(reinterpret_cast<std::byte*>(rows) + offset);
    }
    Lanes& get_operand(RowOffset offset) const {
        return get_row_at(offset < warp_row_bytes_ ? warp_rows_ : common_rows_, offset);
    }
    Lanes* get_row(Register index) const { return index == no_register ? nullptr : warp_rows_ + index; }
    Lanes& get_scratch_row() const {
        return common_rows_[executor_.get_temporary_row_index(result_temporary)];
    }
    const Lanes& get_zero_row() const { return common_rows_[executor_.get_zero_row_index()]; }
    LaneMask get_true_lanes(RowOffset condition) const {
        return warp_.active_lanes & ~kernels_.find_equal_lanes(get_operand(condition), 0);
    }

    /// Executes kernels and shared loads from `step`, and returns the first other step.
    const Step* run_frequent_steps(const Step* step) {
        for (;; ++step) {
            if (step->kernel) step = run_kernel_steps(step);
            if (!step->loads_shared_words) return step;
            const Instruction& instruction = executor_.code_[step->mode];
            const auto& destination = instruction.destination;
            const Lanes& addresses = get_operand(step->a);
            warp_.memory->observe_shared_access(step->mode, addresses, warp_.active_lanes);
            kernels_.load_words({addresses, instruction.word, 2, warp_.active_lanes}, warp_.shared_memory,
                                {get_row(destination[0]), get_row(destination[1]), get_row(destination[2]),
                                 get_row(destination[3])});
        }
    }

    /// Executes steps from `step` until one has no kernel, and returns that step.
    const Step* run_kernel_steps(const Step* step) {
        // If the reconvergence stack is empty, all inactive lanes have exited and may be overwritten.
        if (!warp_.stack.empty() || warp_.non_finite_counts) {
            for (; step->kernel; ++step) run_masked_step(*step);
            return step;
        }
        // The local copies stay in registers across the calls.
        Lanes *const common_rows = common_rows_, *const warp_rows = warp_rows_;
        if (warp_rows == common_rows)
            return run_unmasked_steps(
                step, [=](RowOffset offset) -> Lanes& { return get_row_at(common_rows, offset); });
        return run_unmasked_steps(step, [=, warp_row_bytes = warp_row_bytes_](RowOffset offset) -> Lanes& {
            return get_row_at(offset < warp_row_bytes ? warp_rows : common_rows, offset);
        });
    }

    template <class RowLookup>
    static const Step* run_unmasked_steps(const Step* step, RowLookup find_row) {
        for (; step->kernel; ++step)
            step->kernel(find_row(step->a), find_row(step->b), find_row(step->c), find_row(step->result),
                         step->mode);
        return step;
    }

    void run_masked_step(const Step& step) {
        const bool is_masked = step.kind != ResultKind::Temporary;
        Lanes& result = get_operand(step.result);
        step.kernel(get_operand(step.a), get_operand(step.b), get_operand(step.c),
                    is_masked ? get_scratch_row() : result, step.mode);
        if (is_masked) kernels_.merge_lanes(get_scratch_row(), warp_.active_lanes, result);
        if (warp_.non_finite_counts && step.kind >= ResultKind::Float) {
            if (step.kind == ResultKind::Float)
                count_non_finite(result, 0x7f800000, 0x7f800000);
            else
                count_non_finite(result, 0x7c00, 0x7c000000);
        }
    }

    /// Counts the active lanes of `result` in which either exponent has all bits set.
    void count_non_finite(const Lanes& result, std::uint32_t exponent_mask,
                          std::uint32_t other_exponent_mask) const {
        for (int lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t inverted_bits = ~result.bits[lane];
            const bool is_non_finite =
                !(inverted_bits & exponent_mask) || !(inverted_bits & other_exponent_mask);
            warp_.non_finite_counts->bits[lane] += is_non_finite & warp_.active_lanes >> lane;
        }
    }

    /// Executes one instruction of a warp that has deferred accesses. Returns like `execute_instruction`.
    std::uint32_t execute_unless_blocked(std::uint32_t index) {
        if (executor_.is_blocked_at(warp_, index)) return end_segment(index);
        for (const Step* step = get_first_step(index); step != get_first_step(index + 1); ++step) {
            if (!step->kernel) return execute_instruction(*step);
            run_masked_step(*step);
        }
        return index + 1;
    }

    /// Executes a step that has no kernel. Returns the index of the next instruction, or `end_of_segment`.
    std::uint32_t execute_instruction(const Step& step) {
        return step.has_guard ? execute_guarded_access(step) : execute_in_active_lanes(step);
    }

    /// If the guard disables any lane, the access is a run of its own, which may have no lanes.
    std::uint32_t execute_guarded_access(const Step& step) {
        const std::uint32_t index = step.mode;
        const Source& guard = executor_.code_[index].source[Instruction::condition_index];
        const LaneMask active_lanes = warp_.active_lanes;
        const LaneMask lanes = get_true_lanes(to_offset(guard.index)) ^ (guard.negate ? active_lanes : 0);
        if (lanes == active_lanes) return execute_in_active_lanes(step);
        end_run(index);
        warp_.active_lanes = lanes;
        const std::uint32_t next_index = lanes ? execute_in_active_lanes(step) : index + 1;
        end_run(index + 1);
        warp_.active_lanes = active_lanes;
        return next_index;
    }

    std::uint32_t execute_in_active_lanes(const Step& step) {
        using enum Opcode;
        const std::uint32_t index = step.mode;
        const Instruction& instruction = executor_.code_[index];
        switch (instruction.opcode) {
            case StoreOutput: store_output(instruction); break;
            case LoadConstant: load_constant(instruction, get_operand(step.a)); break;
            case LoadLocal:
            case StoreLocal: access_local_memory(instruction, step); break;
            case LoadStageInput:
            case LoadStageOutput:
            case StoreStageOutput:
            case LoadShared:
            case StoreShared: executor_.access_words(warp_, index, get_operand(step.a)); break;
            case AtomicShared:
            case LoadGlobal:
            case StoreGlobal:
            case AtomicGlobal:
                executor_.access_buffer(warp_, index, get_operand(step.a));
                return --budget_.max_accesses ? index + 1 : end_segment(index + 1);
            case LoadImage:
            case StoreImage:
            case AtomicImage:
                executor_.access_image(warp_, index);
                return --budget_.max_accesses ? index + 1 : end_segment(index + 1);
            case BufferSize:
                broadcast_value(get_buffer_bytes(warp_, instruction), warp_.active_lanes,
                                get_operand(step.result));
                break;
            case Texture:
                execute_texture(instruction);
                return --budget_.max_textures ? index + 1 : end_segment(index + 1);
            case Shuffle:
            case ShuffleXor: execute_shuffle(step, instruction.opcode == ShuffleXor); break;
            case Ballot:
                broadcast_value(get_true_lanes(step.a), warp_.active_lanes, get_operand(step.result));
                break;
            case ReadSpecial:
                read_special_register(static_cast<SpecialRegister>(instruction.mode),
                                      get_operand(step.result));
                break;
            case Barrier:
                if (executor_.header_.stage != Stage::Compute) break;
                return end_segment(index + 1, WarpState::Pause::Barrier);
            case MemoryFence: return end_segment(index + 1, WarpState::Pause::Fence);
            case Branch: return execute_branch(index, instruction.word, get_true_lanes(step.a));
            case SetJoin: break;
            case Join:
                if (warp_.stack.empty() || warp_.stack.top().address != index) break;
                end_run(index);
                warp_.active_lanes |= warp_.stack.pop().lanes;
                break;
            case Discard: return execute_discard(index, get_true_lanes(step.a));
            case Exit: end_run(index + 1); return resume_lowest_address();
            default: execute_double(instruction, step);
        }
        return index + 1;
    }

    void execute_double(const Instruction& instruction, const Step& step) const {
        std::array<DoubleRows, 3> operands{};
        const std::array high_rows{step.a, step.b, step.c};
        for (int i = 0; i < 3; ++i) {
            const Lanes* low = get_row(instruction.extra_registers[i]);
            operands[i] = {low ? low : &get_zero_row(), &get_operand(high_rows[i])};
        }
        const std::array<Lanes, 2> result =
            compute_double_operation(instruction.opcode, instruction.mode, operands);
        for (int i = 0; i < 2; ++i)
            if (Lanes* destination = get_row(instruction.destination[i]))
                kernels_.merge_lanes(result[i], warp_.active_lanes, *destination);
        if (!warp_.non_finite_counts) return;
        count_non_finite(result[1], 0x7ff00000, 0x7ff00000);
        if (instruction.opcode == Opcode::DoubleToFloat) count_non_finite(result[0], 0x7f800000, 0x7f800000);
    }

    std::uint32_t end_segment(std::uint32_t end, WarpState::Pause pause = WarpState::Pause::Instruction) {
        end_run(end);
        warp_.pause = pause;
        return end_of_segment;
    }

    void end_run(std::uint32_t end, LaneMask taken_lanes = 0) {
        if (end == warp_.pc) return;
        record_.runs.push_back({warp_.pc, end, warp_.active_lanes, taken_lanes});
        record_.instruction_count += end - warp_.pc;
        warp_.pc = end;
    }

    std::uint32_t continue_within_budget() const {
        return record_.instruction_count < budget_.max_instructions ? warp_.pc : end_of_segment;
    }

    std::uint32_t resume_lowest_address() {
        warp_.active_lanes = 0;
        if (warp_.stack.empty()) return end_of_segment;
        const auto [address, lanes] = warp_.stack.pop();
        warp_.pc = address;
        warp_.active_lanes = lanes;
        return continue_within_budget();
    }

    std::uint32_t execute_branch(std::uint32_t index, std::uint32_t target, LaneMask taken_lanes) {
        end_run(index + 1, taken_lanes);
        if (warp_.stack.empty() && (taken_lanes == 0 || taken_lanes == warp_.active_lanes)) {
            if (taken_lanes) warp_.pc = target;
            return continue_within_budget();
        }
        warp_.stack.push(target, taken_lanes);
        warp_.stack.push(index + 1, warp_.active_lanes & ~taken_lanes);
        return resume_lowest_address();
    }

    std::uint32_t execute_discard(std::uint32_t index, LaneMask lanes) {
        end_run(index + 1);
        warp_.live_lanes &= ~lanes;
        const LaneMask live_quads =
            compute_active_quad_mask(warp_.live_lanes) * make_low_lane_mask(quad_size);
        warp_.stack.retain_lanes(live_quads);
        warp_.stack.push(index + 1, warp_.active_lanes & live_quads);
        return resume_lowest_address();
    }

    void broadcast_value(std::uint32_t value, LaneMask lanes, Lanes& destination) const {
        kernels_.fill_rows(&get_scratch_row(), 1, value);
        kernels_.merge_lanes(get_scratch_row(), lanes, destination);
    }

    /// Returns the row of an unmodified `source`, or null if it is absent.
    const Lanes* get_source_row(const Source& source) const {
        return source.kind == Source::Kind::Zero ? &get_zero_row() : get_row(source.index);
    }

    void store_output(const Instruction& instruction) const {
        for (int i = 0; i < 4; ++i)
            if (const Lanes* source_row = get_source_row(instruction.source[i]))
                kernels_.merge_lanes(*source_row, warp_.active_lanes, warp_.outputs[instruction.word + i]);
    }

    /// Calls `visit(address, lanes)` for each distinct value in the active lanes of `addresses`. `visit` may
    /// overwrite those lanes.
    template <class Visitor>
    void for_each_address(const Lanes& addresses, Visitor&& visit) const {
        for (LaneMask remaining_lanes = warp_.active_lanes; remaining_lanes;) {
            const std::uint32_t address = addresses.bits[std::countr_zero(remaining_lanes)];
            const LaneMask lanes = remaining_lanes & kernels_.find_equal_lanes(addresses, address);
            remaining_lanes &= ~lanes;
            visit(address, lanes);
        }
    }

    void load_constant(const Instruction& instruction, const Lanes& addresses) {
        for_each_address(addresses, [&](std::uint32_t offset, LaneMask lanes) {
            const std::uint64_t address = std::uint64_t{offset & ~3U} + instruction.word;
            for (std::uint64_t i = 0; i < 4; ++i)
                if (Lanes* destination = get_row(instruction.destination[i]))
                    broadcast_value(executor_.read_constant_word(instruction.bank, address + 4 * i), lanes,
                                    *destination);
            const bool is_in_range = address < (*executor_.banks_)[instruction.bank].bytes.size();
            record_.accesses.push_back(
                {is_in_range ? static_cast<std::uint32_t>(address) : WarpRecord::Access::out_of_range,
                 lanes});
        });
    }

    void access_local_memory(const Instruction& instruction, const Step& step) {
        std::vector<Lanes>& local_memory = warp_.rows.empty() ? executor_.local_memory_ : warp_.local_memory;
        for_each_address(get_operand(step.a), [&](std::uint32_t offset, LaneMask lanes) {
            const std::uint32_t word = offset + instruction.word;
            const bool is_in_range = word < executor_.header_.local_word_count;
            if (instruction.opcode == Opcode::LoadLocal)
                kernels_.merge_lanes(is_in_range ? local_memory[word] : get_zero_row(), lanes,
                                     get_operand(step.result));
            else if (is_in_range)
                kernels_.merge_lanes(get_operand(step.b), lanes, local_memory[word]);
            record_.accesses.push_back({is_in_range ? word : WarpRecord::Access::out_of_range, lanes});
        });
    }

    void execute_texture(const Instruction& instruction) const {
        const auto& registers = instruction.extra_registers;
        TextureOperands operands{.op = instruction.texture,
                                 .lanes = warp_.active_lanes,
                                 .cube_layer = get_row(registers[TextureRegister::cube_layer]),
                                 .lod = get_source_row(instruction.source[3]),
                                 .reference = get_row(registers[TextureRegister::reference]),
                                 .offset = get_row(registers[TextureRegister::offset])};
        for (int i = 0; i < 3; ++i) {
            operands.coordinate[i] = get_source_row(instruction.source[i]);
            operands.dx[i] = get_row(registers[TextureRegister::dx + i]);
            operands.dy[i] = get_row(registers[TextureRegister::dy + i]);
        }
        for (int i = 0; i < 4; ++i) operands.result[i] = get_row(instruction.destination[i]);
        sample_callback_(operands);
    }

    void execute_shuffle(const Step& step, bool is_xor) const {
        for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t source_lane =
                (get_operand(step.b).bits[lane] ^ (is_xor ? lane : 0)) % warp_size;
            get_scratch_row().bits[lane] =
                get_operand(step.a).bits[warp_.active_lanes >> source_lane & 1 ? source_lane : lane];
        }
        kernels_.merge_lanes(get_scratch_row(), warp_.active_lanes, get_operand(step.result));
    }

    void read_special_register(SpecialRegister special, Lanes& result) const {
        const WarpLocation& location = warp_.location;
        for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
            const std::uint32_t helper_flag = (warp_.live_lanes >> lane & 1) - 1;
            const std::array values{
                lane, location.warp, location.sm, location.warps_per_sm, location.sm_count, helper_flag};
            get_scratch_row().bits[lane] = values[static_cast<int>(special)];
        }
        kernels_.merge_lanes(get_scratch_row(), warp_.active_lanes, result);
    }

    Executor& executor_;
    const Kernels& kernels_;
    WarpState& warp_;
    WarpRecord& record_;
    const SampleCallback& sample_callback_;
    ExecutionBudget budget_;
    Lanes* const common_rows_;
    Lanes* const warp_rows_;  // The registers and inputs.
    const RowOffset warp_row_bytes_;
};

void Executor::load_task(WarpTask& task, WarpState& warp) {
    task.outputs.resize(header_.output_row_count);
    task.write_inputs(get_input_rows());
    warp.lanes = task.active_lanes;
    warp.live_lanes = task.live_lanes;
    warp.outputs = task.outputs.data();
    warp.context = &task.get_context();
    warp.stage_inputs = task.stage_inputs;
    warp.stage_outputs = task.stage_outputs;
}

void Executor::start(WarpState& warp, WarpRecord& record, const SampleCallback& sample,
                     ExecutionBudget budget) {
    // Zero the state, so that uninitialized reads do not depend on which warp the host ran last.
    kernels_.fill_rows(rows_.data(), register_count_, 0);
    kernels_.fill_rows(warp.outputs, header_.output_row_count, 0);
    if (header_.local_word_count) local_memory_.assign(header_.local_word_count, Lanes{});
    warp.rows.clear();
    warp.spin_detector.reset();
    warp.pc = 0;
    warp.active_lanes = warp.lanes;
    warp.stack.clear();
    SegmentRunner(*this, warp, record, sample, budget).run();
}

void Executor::resume(WarpState& warp, WarpRecord& record, const SampleCallback& sample,
                      ExecutionBudget budget) {
    if (warp.spin_detector.count_pause(warp.pc)) {
        const auto [entry, is_new] = loop_state_registers_.try_emplace(warp.pc);
        if (is_new) entry->second = find_loop_state_registers(code_, warp.pc);
        warp.spin_detector.observe_state(warp, entry->second);
    }
    SegmentRunner(*this, warp, record, sample, budget).run();
}

}  // namespace trilife
