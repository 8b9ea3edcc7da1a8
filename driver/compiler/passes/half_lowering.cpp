#include <algorithm>
#include <bit>
#include <cmath>

#include "driver/compiler/ir/constant_folding.h"
#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/ir/use_list.h"
#include "driver/compiler/passes/half_precision.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

std::optional<Opcode> get_half_opcode(const Node& node) {
    if (node.kind != Node::Kind::Instruction) return std::nullopt;
    switch (node.opcode) {
        case Opcode::FloatAdd: return Opcode::HalfAdd;
        case Opcode::FloatMul: return Opcode::HalfMul;
        case Opcode::FloatFma: return Opcode::HalfFma;
        case Opcode::FloatMin: return Opcode::HalfMin;
        case Opcode::FloatMax: return Opcode::HalfMax;
        default: return std::nullopt;
    }
}

/// Returns true if no immediate operand would overflow or become subnormal in fp16.
bool are_immediates_in_half_range(const Function& function, const Node& node) {
    return std::ranges::all_of(node.operands, [&](const Operand& operand) {
        const float magnitude =
            std::abs(std::bit_cast<float>(function.get_immediate_bits(operand.value).value_or(0)));
        return magnitude == 0 || (magnitude >= 0x1p-14F && magnitude <= 65504);
    });
}

bool is_exact_half_immediate(const Function& function, Value value) {
    const std::optional<std::uint32_t> bits = function.get_immediate_bits(value);
    return bits &&
           std::bit_cast<std::uint32_t>(widen_half(round_to_half(std::bit_cast<float>(*bits)))) == *bits;
}

/// A phi or select without the relaxed flag may still be rounded if every input is relaxed, or if every user
/// is. Each of the two rules is a greatest fixed point over chains of phis and selects.
class RelaxedValueFinder {
public:
    explicit RelaxedValueFinder(const Function& function)
        : function_(function), uses_(function), relaxed_in_source_(function.size()) {}

    ValueMask run() {
        for (const Block& block : function_.blocks) {
            for (const auto* list : {&block.phis, &block.code}) {
                for (const Value value : *list) {
                    const Node& node = function_[value];
                    if (!are_immediates_in_half_range(function_, node)) continue;
                    relaxed_in_source_[value] = node.is_relaxed;
                    if (node.kind == Node::Kind::Phi || node.has_opcode(Opcode::Select))
                        merges_.push_back(value);
                }
            }
        }
        ValueMask relaxed = find_fixed_point(&RelaxedValueFinder::has_relaxed_inputs);
        const ValueMask relaxed_by_users = find_fixed_point(&RelaxedValueFinder::has_relaxed_users);
        for (const Value value : merges_) relaxed[value] = relaxed[value] || relaxed_by_users[value];
        return relaxed;
    }

private:
    using Rule = bool (RelaxedValueFinder::*)(Value, const ValueMask&) const;

    bool has_relaxed_inputs(Value value, const ValueMask& relaxed) const {
        const Node& node = function_[value];
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const Value input = node.operands[i].value;
            if (is_data_operand(node, i) && !relaxed[input] && !is_exact_half_immediate(function_, input))
                return false;
        }
        return true;
    }

    bool has_relaxed_users(Value value, const ValueMask& relaxed) const {
        return std::ranges::all_of(uses_.get_uses(value), [&](const UseList::Use& use) {
            return use.user != no_value && relaxed[use.user] &&
                   !(function_[use.user].has_opcode(Opcode::Select) &&
                     function_[use.user].operands[0].value == value);
        });
    }

    ValueMask find_fixed_point(Rule rule) const {
        ValueMask relaxed = relaxed_in_source_;
        for (const Value value : merges_) relaxed[value] = true;
        std::vector<Value> worklist = merges_;
        while (!worklist.empty()) {
            const Value value = worklist.back();
            worklist.pop_back();
            if (!relaxed[value] || relaxed_in_source_[value] || (this->*rule)(value, relaxed)) continue;
            relaxed[value] = false;
            for (const Operand& operand : function_[value].operands) worklist.push_back(operand.value);
            for (const UseList::Use& use : uses_.get_uses(value))
                if (use.user != no_value) worklist.push_back(use.user);
        }
        return relaxed;
    }

    const Function& function_;
    const UseList uses_;
    ValueMask relaxed_in_source_;  ///< The values that the source declares with relaxed precision.
    std::vector<Value> merges_;    ///< The phis and selects.
};

class HalfLowering {
public:
    HalfLowering(Function& function, const ValueMask& selected)
        : function_(function),
          graph_(function),
          selected_(selected),
          conversions_(function.size(), no_value),
          block_conversions_(function.blocks.size()) {}

    void run() {
        for (int b = 0; b < std::ssize(function_.blocks); ++b) rewrite_block(b);
        for (const Value conversion : conversions_)
            if (conversion != no_value) assign_final_block(conversion);
        ValueMask inserted(function_.size());
        for (int b = 0; b < std::ssize(function_.blocks); ++b) insert_conversions(b, inserted);
    }

private:
    int get_source_block(Value value) const { return std::max(function_.get_defining_block(value), 0); }

    void rewrite_block(int b) {
        Block& block = function_.blocks[b];
        for (const Value phi : block.phis) {
            Node& node = function_[phi];
            for (std::size_t i = 0; i < node.operands.size(); ++i)
                rewrite_operand(node.operands[i], selected_[phi], block.predecessors[i], node.line);
        }
        for (const Value value : block.code) {
            Node& node = function_[value];
            for (std::size_t i = 0; i < node.operands.size(); ++i) {
                Operand& operand = node.operands[i];
                if (!operand.is_present()) continue;
                // A derivative also reads lanes that are inactive in a divergent block.
                const bool reads_inactive_lanes = node.needs_quad() && block.has_divergent_control;
                rewrite_operand(operand, selected_[value] && is_data_operand(node, i),
                                reads_inactive_lanes ? get_source_block(operand.value) : b, node.line);
            }
            if (selected_[value]) node.opcode = get_half_opcode(node).value_or(node.opcode);
        }
        if (block.has_branch()) rewrite_operand(block.condition, false, b, block.line);
    }

    /// Redirects the operand to a conversion if its precision differs. The conversion dominates all its uses.
    void rewrite_operand(Operand& operand, bool as_half, int use_block, int line) {
        if (selected_[operand.value] == as_half) return;
        if (const std::optional<std::uint32_t> bits = function_.get_immediate_bits(operand.value)) {
            operand.value = function_.get_immediate(round_to_half(std::bit_cast<float>(*bits)));
            return;
        }
        Value& conversion = conversions_[operand.value];
        if (conversion == no_value)
            conversion = function_.create_node({.opcode = as_half ? Opcode::FloatToHalf : Opcode::HalfToFloat,
                                                .line = line,
                                                .block = use_block,
                                                .operands = {operand.value}});
        int& block = function_[conversion].block;
        block = graph_.find_common_dominator(block, use_block);
        operand.value = conversion;
    }

    /// Moves the conversion out of the loops that do not define its source.
    void assign_final_block(Value conversion) {
        Node& node = function_[conversion];
        const Value source = node.operands[0].value;
        // A uniform's conversion costs no instruction. It moves to the entry block, because conversions are
        // paired only within a block.
        if (is_default_bank_uniform(function_[source])) node.block = 0;
        while (graph_.get_loop_header(node.block) > get_source_block(source))
            node.block = function_.blocks[graph_.get_loop_header(node.block)].predecessors[0];
        block_conversions_[node.block].push_back(conversion);
    }

    /// Inserts each conversion of block `b` before its first use, or else at the end of the block.
    void insert_conversions(int b, ValueMask& inserted) {
        std::vector<Value>& code = function_.blocks[b].code;
        const auto insert_conversion = [&](Value value) {
            const bool is_conversion = value >= conversions_.size() && function_.is_in_register(value);
            if (!is_conversion || inserted[value]) return;
            inserted[value] = true;
            code.push_back(value);
        };
        for (const Value value : std::exchange(code, {})) {
            for (const Operand& operand : function_[value].operands) insert_conversion(operand.value);
            code.push_back(value);
        }
        for (const Value conversion : block_conversions_[b]) insert_conversion(conversion);
    }

    Function& function_;
    const FlowGraph graph_;
    const ValueMask& selected_;
    std::vector<Value> conversions_;  ///< The conversion of each source value, or `no_value`.
    std::vector<std::vector<Value>> block_conversions_;
};

}  // namespace

ValueMask find_relaxed_values(const Function& function) {
    return RelaxedValueFinder(function).run();
}

void lower_to_half(Function& function, const ValueMask& selected) {
    HalfLowering(function, selected).run();
    simplify_function(
        function);  // Cancels conversions next to explicit fp16 code, and compares halves directly.
}

}  // namespace trilife::compiler
