#pragma once

#include "driver/compiler/ir/function.h"

namespace trilife {
struct CompilerConfig;
}

namespace trilife::compiler {

/// Folds constants and constant branches, eliminates common subexpressions, and removes dead code.
void simplify_function(Function& function);
void remove_dead_code(Function& function);
/// Removes unreachable blocks, and merges straight-line sequences of blocks.
void simplify_control_flow(Function& function);
/// Appends block `second` to its only predecessor, `first`, and leaves `second` unreachable.
void merge_blocks(Function& function, int first, int second);

/// Fuses multiplies and adds into multiply-adds, and folds saturation into the producing instruction.
void fuse_instructions(Function& function);

/// Sets each block's `has_divergent_condition` and `has_divergent_control`.
void analyze_divergence(Function& function);
/// Runs `analyze_divergence`, and returns the instructions and phis whose results may differ between lanes.
ValueMask find_divergent_values(Function& function);
/// Replaces branches by selects (if-conversion) where that is cheaper or necessary, and records the reasons
/// in `function.decisions`. Returns true if any branch was flattened.
bool flatten_branches(Function& function, const CompilerConfig& config);
/// Replaces each full-warp test by true if no lane can be inactive at it, and otherwise by false.
void resolve_full_warp_tests(Function& function);
void report_divergent_derivatives(Function& function);
bool has_divergent_loop_after_discard(const Function& function);

/// Removes repeated loads and redundant fences, and merges adjacent words into vector loads and stores. Each
/// shared or global access must have at most one word.
void merge_memory_accesses(Function& function);

/// Combines the operands of each shared atomic that has a uniform address, so that one lane executes it.
void aggregate_shared_atomics(Function& function);

void hoist_loop_invariants(Function& function);
/// Moves each input load to the latest block that dominates all its uses.
void sink_inputs(Function& function);

}  // namespace trilife::compiler
