// Combines the optimiser's two-input operations into the SM's compound instructions, and chooses their pipes.
#include <algorithm>
#include <bit>
#include <map>

#include "driver/compiler/backend/backend.h"
#include "driver/compiler/compiler_config.h"
#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

using enum Opcode;
using OperandList = decltype(Node::operands);

/// Rewrites each instruction to absorb producers that have no other use, which then become dead code.
class InstructionCombiner {
public:
    InstructionCombiner(Function& function, const CompilerConfig& config)
        : function_(function), config_(config), use_counts_(function.count_uses()) {}

    void run() {
        for (const Block& block : function_.blocks)
            for (const Value value : block.code) combine_instruction(function_[value]);
    }

private:
    void combine_instruction(Node& node) {
        block_ = node.block;
        switch (node.opcode) {
            case IntMad: return convert_to_shift(node);
            case IntAdd:
                if (!combine_funnel_shift(node) && !combine_shift_add(node)) combine_sums(node);
                return;
            case And:
            case Or:
            case Xor:
                if (!combine_comparisons(node) && !combine_funnel_shift(node) && !combine_bit_field(node))
                    combine_logic(node);
                return;
            case IntCompare:
            case UintCompare: return combine_bit_test(node);
            case Select: return convert_to_guard(node);
            default: return;
        }
    }

    /// Returns the instruction that defines `operand`, if `operand` is its only use and is in its block.
    const Node* find_absorbable(const Operand& operand) const {
        const Node& node = function_[operand.value];
        const bool is_absorbable = node.kind == Node::Kind::Instruction && node.block == block_ &&
                                   use_counts_[operand.value] == 1 && !node.has_condition();
        return is_absorbable ? &node : nullptr;
    }
    const Node* find_absorbable(const Operand& operand, Opcode opcode) const {
        const Node* node = find_absorbable(operand);
        return node != nullptr && node->opcode == opcode ? node : nullptr;
    }

    /// Returns the distance of the absorbable shift by a constant that defines `operand`, or 0.
    std::uint8_t find_shift_distance(const Operand& operand, Opcode opcode) const {
        const Node* shift = find_absorbable(operand, opcode);
        return shift == nullptr ? 0 : function_.get_immediate_bits(shift->operands[1].value).value_or(0) % 32;
    }
    Operand get_first_operand(const Operand& operand) const { return function_[operand.value].operands[0]; }

    /// Replaces `node`, unless `operands` has two constants, of which one would need a move.
    bool try_replace(Node& node, Opcode opcode, int mode, OperandList operands) const {
        Value constant = no_value;
        for (const Operand& operand : operands) {
            if (!function_.needs_constant_field(operand)) continue;
            if (constant != no_value && constant != operand.value) return false;
            constant = operand.value;
        }
        node.opcode = opcode;
        node.mode = static_cast<std::uint8_t>(mode);
        node.operands = std::move(operands);
        return true;
    }

    void convert_to_shift(Node& node) const {
        const std::uint32_t factor = function_.get_immediate_bits(node.operands[1].value).value_or(0);
        if (factor < 2 || !std::has_single_bit(factor)) return;
        const int distance = std::countr_zero(factor);
        if (function_.get_immediate_bits(node.operands[2].value) == 0U &&
            try_replace(node, ShiftLeft, 0, {node.operands[0], function_.get_immediate(distance)}))
            return;
        try_replace(node, ShiftLeftAdd, distance, {node.operands[0], node.operands[2]});
    }

    /// The two shifted values have no bit in common, so a sum, an OR and an XOR of them are equal.
    bool combine_funnel_shift(Node& node) const {
        if (!config_.three_input_integer || node.opcode == And || node.operands[0].has_modifiers() ||
            node.operands[1].has_modifiers())
            return false;
        for (const int side : {0, 1}) {
            const Operand high = node.operands[side], low = node.operands[1 - side];
            const int distance = find_shift_distance(high, ShiftLeft);
            if (distance + find_shift_distance(low, UintShiftRight) == 32)
                return try_replace(node, FunnelShift, distance,
                                   {get_first_operand(high), get_first_operand(low)});
        }
        return false;
    }

    bool combine_shift_add(Node& node) const {
        for (const int side : {0, 1}) {
            const Operand term = node.operands[side], addend = node.operands[1 - side];
            if (const int distance = find_shift_distance(term, ShiftLeft); distance != 0 && !term.absolute) {
                Operand shifted = get_first_operand(term);
                shifted.negate = term.negate;
                if (try_replace(node, ShiftLeftAdd, distance, {shifted, addend})) return true;
            }
            if (const int distance = find_shift_distance(term, UintShiftRight);
                distance != 0 && config_.three_input_integer && !term.has_modifiers() &&
                !addend.has_modifiers() &&
                try_replace(node, ShiftRightAdd, distance, {get_first_operand(term), addend}))
                return true;
        }
        return false;
    }

    void combine_sums(Node& node) const {
        for (const int side : {0, 1}) {
            const Operand term = node.operands[side];
            const Node* sum = find_absorbable(term, IntAdd);
            if (!config_.three_input_integer || sum == nullptr || term.absolute) continue;
            OperandList terms = sum->operands;
            for (Operand& inner_term : terms) inner_term.negate = inner_term.negate != term.negate;
            terms.push_back(node.operands[1 - side]);
            if (try_replace(node, IntAdd3, 0, std::move(terms))) return;
        }
    }

    /// Turns the AND or OR of two comparisons into one comparison with a condition.
    bool combine_comparisons(Node& node) const {
        for (const int side : {1, 0}) {
            const Operand result = node.operands[side], condition = node.operands[1 - side];
            const Node* comparison = find_absorbable(result);
            if (node.opcode == Xor || comparison == nullptr || !comparison->is_comparison() ||
                !function_[condition.value].is_comparison())
                continue;
            node.mode = (result.negate ? comparison->get_inverse_relation() : comparison->mode) |
                        (node.opcode == Or ? Relation::or_condition : 0);
            node.opcode = comparison->opcode;
            node.operands = comparison->operands;
            node.set_condition(condition);
            return true;
        }
        return false;
    }

    bool combine_bit_field(Node& node) const {
        const std::uint32_t mask = function_.get_immediate_bits(node.operands[1].value).value_or(0);
        const Node* shift = find_absorbable(node.operands[0], UintShiftRight);
        return config_.bit_field_extract && node.opcode == And && shift != nullptr && mask != 0 &&
               std::has_single_bit(mask + 1) && !node.operands[0].negate && !node.operands[1].negate &&
               try_replace(node, ExtractBits, std::bit_width(mask), shift->operands);
    }

    /// Returns the truth table of `operand` over `inputs`, to which it appends new inputs. A set bit i of
    /// `absorbed_mask` expands operand i of `node` into its own operands.
    unsigned compute_truth_table(const Node& node, unsigned absorbed_mask, OperandList& inputs) const {
        constexpr std::array input_tables{TruthTable::a, TruthTable::b, TruthTable::c};
        std::array<unsigned, 3> tables{};
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const Operand& operand = node.operands[i];
            if ((absorbed_mask >> i & 1) != 0) {
                tables[i] = compute_truth_table(function_[operand.value], 0, inputs);
            } else if (function_.get_immediate_bits(operand.value) != 0U) {
                const std::size_t index =
                    std::ranges::find(inputs, operand.value, &Operand::value) - inputs.begin();
                if (index == inputs.size()) inputs.emplace_back(operand.value);
                tables[i] = input_tables[index % input_tables.size()];
            }
            if (operand.negate) tables[i] = ~tables[i];
        }
        const auto [a, b, c] = tables;
        if (node.opcode != Logic3) return node.opcode == And ? a & b : node.opcode == Or ? a | b : a ^ b;
        unsigned table = 0;
        for (int row = 0; row < 8; ++row)
            table |= (node.mode >> (4 * (a >> row & 1) + 2 * (b >> row & 1) + (c >> row & 1)) & 1U) << row;
        return table;
    }

    void combine_logic(Node& node) const {
        unsigned absorbable_mask = 0;
        for (const int side : {0, 1})
            if (const Node* inner = find_absorbable(node.operands[side]);
                inner != nullptr && inner->is_bitwise())
                absorbable_mask |= 1U << side;
        for (const unsigned absorbed_mask : {3U, 1U, 2U}) {
            if (!config_.three_input_integer || (absorbed_mask & ~absorbable_mask) != 0) continue;
            OperandList inputs;
            const unsigned table = compute_truth_table(node, absorbed_mask, inputs);
            if (inputs.size() > 3) continue;
            inputs.resize(3, function_.get_immediate(0));
            if (try_replace(node, Logic3, static_cast<int>(table), std::move(inputs))) return;
        }
    }

    void combine_bit_test(Node& node) const {
        const Node* masked = find_absorbable(node.operands[0], And);
        const bool is_equality =
            node.mode == Relation::equal || node.mode == (Relation::less | Relation::greater);
        if (config_.three_input_integer && masked != nullptr && is_equality &&
            function_.get_immediate_bits(node.operands[1].value) == 0U)
            try_replace(node, BitTest, node.mode, masked->operands);
    }

    /// Replaces a select by the guarded instruction that computes one of its values.
    void convert_to_guard(Node& select) const {
        const Operand condition = select.operands[0];
        for (const int side : {1, 2}) {
            const Operand other_value = select.operands[3 - side];
            const Node* producer = find_absorbable(select.operands[side]);
            if (!config_.predication || producer == nullptr || !accepts_condition(producer->opcode) ||
                producer->is_comparison() || !function_.is_in_register(other_value) ||
                !function_.is_in_register(condition))
                continue;
            if (const Pipe pipe = producer->get_pipe(); pipe > Pipe::Half && pipe != Pipe::Multiply) continue;
            select = *producer;
            select.set_condition(side == 1 ? condition : condition.get_negated());
            select.operands.push_back(other_value);
            return;
        }
    }

    Function& function_;
    const CompilerConfig& config_;
    const std::vector<int> use_counts_;
    int block_ = no_block;
};

/// Returns true if the multiplier can execute `node` as a multiplication by a constant.
bool can_run_on_multiplier(const Function& function, const Node& node) {
    switch (node.opcode) {
        case IntAdd: return !node.operands[0].absolute && !node.operands[1].absolute;
        case ShiftLeft: return function.get_immediate_bits(node.operands[1].value).has_value();
        case ShiftLeftAdd:
            return !node.operands[0].absolute && !node.operands[1].absolute &&
                   function.is_in_register(node.operands[1]);
        default: return false;
    }
}

/// Replaces each FloatSet by a comparison, a select of -1 or 0, its absolute value, and a conversion.
void expand_float_sets(Function& function) {
    for (Block& block : function.blocks) {
        for (const Value value : std::exchange(block.code, {})) {
            Node& node = function[value];
            const auto append = [&](Opcode opcode, std::uint8_t mode, OperandList operands) {
                return block.code.emplace_back(function.create_node({.opcode = opcode,
                                                                     .mode = mode,
                                                                     .line = node.line,
                                                                     .block = node.block,
                                                                     .operands = std::move(operands)}));
            };
            if (node.opcode == FloatSet) {
                const Value zero = function.get_immediate(0),
                            condition = append(FloatCompare, node.mode, node.operands);
                Operand integer = append(Select, 0, {condition, function.get_immediate(~0U), zero});
                integer.absolute = true;
                node.operands = {append(IntAdd, 0, {integer, zero})};
                node.opcode = IntToFloat;
                node.mode = 0;
            }
            block.code.push_back(value);
        }
    }
}

}  // namespace

void select_instructions(Function& function, const CompilerConfig& config) {
    if (config.integer_booleans) expand_float_sets(function);
    InstructionCombiner(function, config).run();
    remove_dead_code(function);
    if (!config.fast_conversions) return;
    for (const Block& block : function.blocks) {
        for (const Value value : block.code) {
            Node& node = function[value];
            if (node.opcode == IntToFloat || node.opcode == UintToFloat || node.opcode == FloatToHalf)
                node.route = Route::Integer;
            if (node.opcode == HalfToFloat) node.route = Route::Multiply;
        }
    }
}

void balance_integer_pipes(Function& function) {
    struct Region {
        int integer_load = 0, multiplier_load = 0;
        std::vector<Node*> flexible_nodes;
    };
    // Warps in different blocks share the pipes, so all blocks with the same innermost loop form one region.
    const FlowGraph graph(function);
    std::map<int, Region> regions;
    for (int b = 0; b < std::ssize(function.blocks); ++b) {
        Region& region = regions[graph.get_loop_header(b)];
        for (const Value value : function.blocks[b].code) {
            Node& node = function[value];
            if (can_run_on_multiplier(function, node)) {
                region.flexible_nodes.push_back(&node);
                continue;
            }
            // The multiplier is one of the two halves of the fp32 pipe, so it also takes half of that pipe's
            // load.
            const Pipe pipe = node.get_pipe();
            region.integer_load += pipe == Pipe::Integer ? 2 : 0;
            region.multiplier_load += pipe == Pipe::Multiply ? 2 : pipe == Pipe::Float ? 1 : 0;
        }
    }
    for (const auto& [loop_header, region] : regions) {
        // The multiplier's share is spread evenly over the region.
        const int count = static_cast<int>(region.flexible_nodes.size());
        const int share =
            std::clamp((region.integer_load - region.multiplier_load + 2 * count + 2) / 4, 0, count);
        for (std::int64_t i = 0; i < count; ++i)
            if ((i + 1) * share / count != i * share / count)
                region.flexible_nodes[i]->route = Route::Multiply;
    }
}

}  // namespace trilife::compiler
