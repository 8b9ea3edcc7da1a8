#pragma once

#include <functional>
#include <map>

#include "model/functional/executor/kernels.h"
#include "model/functional/executor/memory_port.h"
#include "model/functional/executor/warp_state.h"
#include "model/functional/packets/warp_task.h"
#include "model/hw/isa/program.h"

namespace trilife {

/// Limits the length of a segment. A warp pauses at the first control instruction once it has executed
/// `max_instructions` instructions, or after `max_textures` texture instructions, or after
/// `max_accesses` instructions that use the `WarpMemoryPort`.
struct ExecutionBudget {
    std::uint64_t max_instructions = ~std::uint64_t{0};
    std::uint32_t max_textures = ~std::uint32_t{0};
    std::uint32_t max_accesses = ~std::uint32_t{0};
};

/// Executes the warps of one program functionally and records their traces. It does not model timing.
///
///     Executor executor(program);
///     executor.bind_constants(banks);
///     ... fill executor.get_input_rows(), and point warp.outputs at the output rows ...
///     executor.start(warp, record, sample);
///     while (!warp.is_done()) executor.resume(warp, record, sample);
///
/// A warp also pauses after a barrier or a fence, and before an instruction that needs the result of a
/// deferred access. All warps start in one set of rows, which stays in the host's cache. At its first pause,
/// a warp moves to rows of its own.
class Executor {
public:
    using ConstantBanks = std::array<ConstantBank, max_constant_banks>;
    using SampleCallback = std::function<void(const TextureOperands&)>;

    /// `program` must pass the validation of `decode_program`, and must outlive the executor.
    explicit Executor(const Program& program);
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;

    /// Binds the constants for all later warps. `banks` must stay valid while those warps run.
    void bind_constants(const ConstantBanks& banks);

    /// Binds the constants of `context`, unless they are bound already.
    void bind_context(const LaunchContext& context) {
        if (banks_ != &context.constants || bound_sequence_number_ != context.sequence_number ||
            !context.sequence_number)
            bind_constants(context.constants);
        bound_sequence_number_ = context.sequence_number;
    }

    /// Prepares `warp` and the input rows for `start`, and sizes `task.outputs`.
    void load_task(WarpTask& task, WarpState& warp);

    /// Returns the input rows, which the caller fills before `start`.
    Lanes* get_input_rows() { return &rows_[register_count_]; }

    /// Executes the first segment of `warp` and overwrites `record`. Registers, local memory and outputs are
    /// initialized to zero.
    void start(WarpState& warp, WarpRecord& record, const SampleCallback& sample,
               ExecutionBudget budget = {});
    void resume(WarpState& warp, WarpRecord& record, const SampleCallback& sample,
                ExecutionBudget budget = {});

    /// Returns true if `warp` cannot resume, because its next instruction depends on a deferred access.
    bool is_blocked(const WarpState& warp) const {
        return warp.pending_access_count && is_blocked_at(warp, warp.pc);
    }
    /// Delivers the result of a deferred load or atomic.
    void complete_access(WarpState& warp, const GlobalAccess& access, const AccessPart& part);

    const Kernels& get_kernels() const { return kernels_; }

private:
    /// The byte offset of a row in `rows_`, or in `WarpState::rows` if it is a register or an input.
    using RowOffset = std::uint32_t;

    /// The type of a step's result. A temporary is not visible to the warp.
    enum class ResultKind : std::uint8_t { Temporary, Bits, Float, Halves };

    /// An instruction translates to one or more steps. Source modifiers and saturation are separate steps.
    struct Step {
        Kernel kernel;  // Null if the instruction is not a pure function of its operands.
        RowOffset a, b, c, result;
        std::uint32_t mode;  // The kernel's mode, or the instruction index if `kernel` is null.
        ResultKind kind;
        bool loads_shared_words = false;  // True for an unguarded LoadShared whose elements have 32 bits.
        bool has_guard = false;           // True for a memory access with a guard.
    };

    /// A row that holds one word of a constant bank, broadcast to all lanes.
    struct ConstantRow {
        std::uint32_t row_index;
        std::uint32_t bank, address;
        Kernel modifier_kernel;
        std::uint32_t mode;
    };

    using UniformRows = std::map<std::array<std::uint32_t, 4>, RowOffset>;
    class SegmentRunner;

    void translate_instruction(std::uint32_t index, UniformRows& uniforms);
    void append_condition_step(const Instruction& instruction);
    RowOffset translate_operand(const Instruction& instruction, int source_index, UniformRows& uniforms);
    std::uint32_t read_constant_word(std::uint32_t bank, std::uint64_t address) const;
    std::size_t get_warp_row_count() const { return register_count_ + header_.input_row_count; }
    std::size_t get_zero_row_index() const { return get_warp_row_count(); }
    /// Temporaries 0 to 2 hold modified sources, and `result_temporary` holds a result.
    std::size_t get_temporary_row_index(int index) const { return get_warp_row_count() + 1 + index; }
    static RowOffset to_offset(std::size_t row_index) {
        return static_cast<RowOffset>(row_index * sizeof(Lanes));
    }
    Lanes* get_register_row(WarpState& warp, Register index) {
        return index == no_register ? nullptr : (warp.rows.empty() ? rows_ : warp.rows).data() + index;
    }

    // The memory instructions, defined in memory_instructions.cpp. `addresses` is the instruction's source a.
    static std::uint32_t get_buffer_bytes(const WarpState& warp, const Instruction& instruction);
    std::array<Lanes*, 4> get_destination_rows(WarpState& warp, const Instruction& instruction);
    std::array<const Lanes*, 4> get_data_rows(WarpState& warp, const Instruction& instruction);
    void access_words(WarpState& warp, std::uint32_t index, const Lanes& addresses);
    void access_shared_element(WarpState& warp, const Instruction& instruction, const Lanes& addresses);
    void access_buffer(WarpState& warp, std::uint32_t index, const Lanes& addresses);
    void access_image(WarpState& warp, std::uint32_t index);
    GlobalAccess& begin_access(WarpState& warp, const Instruction& instruction, bool may_be_written);
    void submit_access(WarpState& warp, GlobalAccess& access, const AccessPart& part);
    void count_pending_access(WarpState& warp, const AccessPart& part, int delta) const;
    void write_results(WarpState& warp, const GlobalAccess& access, const AccessPart& part, LaneMask lanes);
    bool is_blocked_at(const WarpState& warp, std::uint32_t index) const;

    static constexpr int result_temporary = 3;

    const ShaderHeader& header_;
    const std::vector<Instruction>& code_;
    const std::size_t register_count_ = header_.get_total_register_count();
    const Kernels kernels_ = Kernels::create_for_host();
    std::vector<Lanes> rows_;  // Layout: registers, inputs, zero, temporaries, then immediates and constants.
    std::vector<Lanes> local_memory_;
    std::vector<Step> steps_;
    // The index in `steps_` of each instruction's first step, followed by the number of steps.
    std::vector<std::uint32_t> first_step_indices_;
    std::vector<ConstantRow> constant_rows_;
    const ConstantBanks* banks_ = nullptr;
    std::uint64_t bound_sequence_number_ = 0;
    // Caches `find_loop_state_registers`.
    std::map<std::uint32_t, std::vector<Register>> loop_state_registers_;
};

}  // namespace trilife
