#pragma once

#include <vector>

#include "driver/compiler/ir/function.h"
#include "model/hw/isa/program.h"

namespace trilife::compiler {

/// SMs allocate registers in groups of this size, so those up to the next multiple are free to use.
inline constexpr int register_granule = 8;

/// Returns the maximum number of general registers that `function` can use.
int get_register_limit(const Function& function, const CompilerConfig& config);

/// Runs every pass between linking and register allocation, and returns the number of spilled values. Relaxed
/// arithmetic becomes fp16 only if the result is estimated to be faster than the fp32 version. fp16 copies of
/// uniforms are added to `default_bank`.
int lower_function(Function& function, const CompilerConfig& config, ConstantBankInfo& default_bank);

/// Combines instructions into compound and guarded ones, which the optimiser's passes do not accept.
void select_instructions(Function& function, const CompilerConfig& config);

/// Routes integer additions and left shifts to the multiplier, until its load equals the integer pipe's.
void balance_integer_pipes(Function& function);

/// Moves constants into registers where the encoding cannot hold them. An instruction encodes at most one
/// immediate or constant.
void materialise_constants(Function& function);

/// Moves input loads to just before their first use, and output stores to just after their operands are
/// computed.
void reduce_register_pressure(Function& function);

/// Orders each block to hide latency, using no more registers than `register_target` or the peak pressure of
/// the original order, whichever is greater.
void schedule_instructions(Function& function, int register_target);

/// Spills values to local memory until at most `register_limit` are live in registers. Returns the number of
/// spilled values.
int spill_values(Function& function, int register_limit);

/// Returns the booleans that are used only as conditions.
ValueMask find_predicate_values(const Function& function);
/// Returns the integers that the uniform data path can compute, and that all their users can read from it.
ValueMask find_uniform_values(const Function& function);

struct RegisterAssignment {
    std::vector<Register> registers;  ///< The register of each value, or `no_register` for an unused result.
    int general_count = 0, predicate_count = 0, uniform_count = 0;  ///< In the order of their indices.
};

RegisterAssignment allocate_registers(const Function& function, const CompilerConfig& config);

struct Assembly {
    Program program;
    std::vector<int> lines;
};

Assembly assemble_function(const Function& function, const RegisterAssignment& assignment,
                           const ShaderHeader& header, const CompilerConfig& config);

}  // namespace trilife::compiler
