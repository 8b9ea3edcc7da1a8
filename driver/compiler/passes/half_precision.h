#pragma once

#include <vector>

#include "driver/compiler/ir/function.h"

// Relaxed-precision arithmetic is translated and optimised as fp32. These passes move parts of it to fp16.
namespace trilife::compiler {

/// Returns the instructions, selects and phis that the source language allows to be computed in fp16.
ValueMask find_relaxed_values(const Function& function);

/// Computes the `selected` values in fp16, and converts each value that crosses between the precisions once.
/// `selected` must be a subset of `find_relaxed_values`. Existing values keep their indices.
void lower_to_half(Function& function, const ValueMask& selected);

/// Assigns each fp16 operand to a half of a register. With `enable_pairing`, two values share a register and
/// two operations share an instruction. Returns each value's partner, or `no_value`. `simplify_function` must
/// not run afterwards.
std::vector<Value> assign_register_halves(Function& function, bool enable_pairing);

/// Replaces conversions of uniforms in `default_bank` by fp16 copies, which it adds to that bank.
void fold_uniform_conversions(Function& function, ConstantBankInfo& default_bank);

struct HalfSelection {
    /// The relaxed values that can be paired, and the values between them. These save registers.
    ValueMask pairable;
    ValueMask profitable;  ///< The connected regions of `pairable` that also save issue cycles.
};

/// Chooses the relaxed values to compute in fp16, by trial lowering and a cost model.
HalfSelection select_half_values(const Function& function, bool enable_pairing,
                                 const ConstantBankInfo& default_bank);

/// Returns true if `node` is a uniform that the driver can convert before the draw. Other banks may be
/// buffers.
inline bool is_default_bank_uniform(const Node& node) {
    return node.kind == Node::Kind::Uniform && node.bank == 0;
}

/// Returns true if operand `index` of `node` is a floating-point input, as opposed to a select's condition.
inline bool is_data_operand(const Node& node, std::size_t index) {
    return !node.has_opcode(Opcode::Select) || index != 0;
}

}  // namespace trilife::compiler
