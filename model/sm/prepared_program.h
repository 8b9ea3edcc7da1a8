#pragma once

#include <memory>
#include <unordered_map>

#include "model/functional/executor/executor.h"
#include "model/sm/bank_conflicts.h"
#include "model/sm/stall.h"

namespace trilife {

/// The scoreboard entries of an instruction's destinations.
using ScoreboardIndices = std::array<std::uint8_t, 4>;

/// The issue requirements and timing of an instruction, precomputed once per program and config.
struct TimedInstruction {
    static constexpr int cycle_fraction_bits = 16;
    /// Most instructions depend on at most this many registers, and write one.
    static constexpr int common_register_count = 4;

    /// The shared unit that receives an instruction whose latency is unknown at issue.
    enum class SharedUnit : std::uint8_t { None, Texture, ConstantCache, L1, GlobalMemory, SharedMemory };

    Wait result_wait;  ///< The result latency, relative to the issue cycle.
    /// Cycles for which the instruction occupies `unit`, with `cycle_fraction_bits` fraction bits.
    std::uint32_t occupancy_cycles = 0;
    Opcode opcode = Opcode::Exit;
    Pipe pipe = Pipe::Float;
    Pipe unit = Pipe::Float;
    /// Cycles for which the instruction blocks the scheduler after its issue cycle.
    std::uint8_t hold_cycles = 0;
    Stall hold_cause = Stall::BankConflict;
    SharedUnit shared_unit = SharedUnit::None;
    bool is_complex = false;  ///< True unless the opcode has exactly one destination and uses no shared unit.
    bool is_simple = false;   ///< True if `is_complex` is false and `hold_cycles` is 0.
    bool is_shared_load_or_store = false;  ///< Selects a fast path, which shuffles also take.
    bool computes_w = false;  ///< True if the instruction also interpolates 1/w and inverts it on an SFU.
    /// True if it can be the first instruction that a warp executes in its cache line.
    bool fetches_line = false;
    bool fetches_constant = false;  ///< True if its constant operand can need a new cache line.
    bool precedes_fetch = false;  ///< True if the next instruction has `fetches_line` or `fetches_constant`.
    std::uint8_t register_count = 0;
    // Scoreboard indices. Index 0 means no register, and index r + 1 means register r.
    ScoreboardIndices destination{};
    std::array<std::uint8_t, 16> registers{};  ///< The registers read or written, padded with 0.
};

/// Register, attribute and fp64 traffic per thread.
struct OperandTraffic {
    std::uint32_t read_bytes = 0, written_bytes = 0, attribute_rows = 0, fp64_passes = 0;
};

/// A program with the timing data for the shader cores of one config.
struct PreparedProgram {
    /// Throws InputError if one warp or workgroup of `loaded` does not fit in the SM.
    PreparedProgram(std::shared_ptr<const LoadedProgram> loaded, const SmConfig& config);

    Executor& get_executor() { return executor_; }
    /// Returns the executor, with the constants of `context` bound.
    Executor& bind_executor(const LaunchContext& context) {
        executor_.bind_context(context);
        return executor_;
    }

    /// Appends the passes of shared memory instruction `index` to `passes`, which holds those of the segment.
    void append_bank_passes(std::uint32_t index, const Lanes& addresses, LaneMask lanes,
                            std::vector<BankPasses>& passes) {
        const auto [counter_index, repeat_distance] = shared_accesses_[index];
        if (repeat_distance && repeat_distance <= passes.size())
            return passes.push_back(passes.end()[-repeat_distance]);
        passes.push_back(conflict_counters_[counter_index].count_passes(
            program->code[index], addresses, lanes, shared_config_, executor_.get_kernels()));
    }

    /// Returns the disassembly of instruction `index` as the value of a text probe.
    std::int64_t get_instruction_text_value(std::uint32_t index);

    const std::shared_ptr<const LoadedProgram> program;
    const int register_row_count;
    const bool has_shared_memory;
    std::vector<TimedInstruction> timed_instructions;
    /// Element i is the total traffic of the instructions before i; the last element covers the program.
    std::vector<OperandTraffic> traffic_prefix_sums{1};
    TimedInstruction reciprocal;  ///< The SFU operation that `computes_w` adds.
    /// The draw number of the last warp whose termination was checked, and that warp's `work_count` before
    /// the check.
    std::uint64_t checked_draw_number = 0, checked_work_count = 0;

private:
    struct SharedAccess {
        std::uint32_t counter_index = 0;
        /// If not 0, the access that is this many accesses earlier in the basic block has the same passes.
        std::uint8_t repeat_distance = 0;
    };

    void prepare_shared_accesses(const std::vector<bool>& is_block_start);

    Executor executor_;
    const SharedMemoryConfig& shared_config_;
    std::vector<BankConflictCounter> conflict_counters_;
    std::vector<SharedAccess> shared_accesses_;  // Per instruction, in a compute shader.
    std::vector<std::int64_t> text_values_;      // Per instruction, or 0 until it is first traced.
};

/// Caches the prepared programs of the cores that share a context and a config. An entry can be evicted only
/// when it holds the last reference to its LoadedProgram.
class ProgramLibrary {
public:
    explicit ProgramLibrary(const SmConfig& config) : config_(config) {}

    PreparedProgram& get_prepared_program(const std::shared_ptr<const LoadedProgram>& program) {
        PreparedProgram*& last_used = last_used_[static_cast<int>(program->header.stage)];
        if (!last_used || last_used->program != program) last_used = &find_or_add_program(program);
        return *last_used;
    }

private:
    PreparedProgram& find_or_add_program(const std::shared_ptr<const LoadedProgram>& program);

    const SmConfig& config_;
    std::array<PreparedProgram*, stage_count> last_used_{};
    std::unordered_map<const LoadedProgram*, PreparedProgram> programs_;
    std::size_t eviction_threshold_ = 0;
};

/// The program libraries of one SimulationContext.
class ProgramLibraries {
public:
    /// Returns the library of `config`, which is created if no core holds it.
    std::shared_ptr<ProgramLibrary> acquire_library(const SmConfig& config);

private:
    std::unordered_map<const SmConfig*, std::weak_ptr<ProgramLibrary>> libraries_;
};

}  // namespace trilife
