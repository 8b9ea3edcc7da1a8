// Replaces a shared atomic whose lanes all have one address by the atomic of a single lane.
#include "driver/compiler/ir/builder.h"
#include "driver/compiler/ir/flow_graph.h"
#include "driver/compiler/passes/passes.h"
#include "model/hw/lanes.h"

namespace trilife::compiler {
namespace {

/// Returns the instruction that combines two operands of `operation`, if they may be reassociated.
std::optional<Opcode> get_combining_opcode(AtomicOperation operation) {
    switch (operation) {
        case AtomicOperation::Add: return Opcode::IntAdd;
        case AtomicOperation::IntMin: return Opcode::IntMin;
        case AtomicOperation::IntMax: return Opcode::IntMax;
        case AtomicOperation::UintMin: return Opcode::UintMin;
        case AtomicOperation::UintMax: return Opcode::UintMax;
        case AtomicOperation::And: return Opcode::And;
        case AtomicOperation::Or: return Opcode::Or;
        case AtomicOperation::Xor: return Opcode::Xor;
        default: return std::nullopt;
    }
}

class AtomicAggregator {
public:
    explicit AtomicAggregator(Function& function)
        : function_(function),
          graph_(function),
          builder_(function),
          divergent_(find_divergent_values(function)),
          use_counts_(function.count_uses()) {}

    /// Returns true if any atomic was replaced.
    bool run() {
        for (int b = 0; b < std::ssize(function_.blocks); ++b) {
            builder_.block = b;
            for (const Value value : std::exchange(function_.blocks[b].code, {})) {
                if (const std::optional<Value> result = try_aggregate(value))
                    replacements_[Function::get_channel(value, 0)] = *result;
                else
                    function_.blocks[b].code.push_back(value);
            }
        }
        function_.for_each_operand([&](Operand& operand) {
            if (const auto entry = replacements_.find(operand.value); entry != replacements_.end())
                operand.value = entry->second;
        });
        return !replacements_.empty();
    }

private:
    /// A value of a loop is treated as divergent outside it, because lanes may exit in different iterations.
    bool is_uniform(const Operand& operand) const {
        if (!function_.is_in_register(operand)) return true;
        const int loop = graph_.get_loop_header(function_.get_defining_block(operand.value));
        return !divergent_[function_.get_producer(operand.value)] &&
               (loop == no_block || graph_.is_in_loop(loop, builder_.block));
    }

    /// Returns each lane's old value if the instruction `value` was replaced.
    std::optional<Value> try_aggregate(Value value) {
        const Node& node = function_[value];
        if (!node.has_opcode(Opcode::AtomicShared) || !is_uniform(node.operands[0])) return std::nullopt;
        const std::optional<Opcode> opcode = get_combining_opcode(static_cast<AtomicOperation>(node.mode));
        if (!opcode) return std::nullopt;
        builder_.line = node.line;
        const Value operand = node.operands[Node::first_register_operand].value;
        if (is_uniform(operand)) {
            // The banks merge increments whose result is unused.
            const bool is_plain_increment = function_.get_immediate_bits(operand) == 1U &&
                                            use_counts_[Function::get_channel(value, 0)] == 0;
            if (opcode != Opcode::IntAdd || is_plain_increment) return std::nullopt;
            return emit_counted_addition(node, operand);
        }
        if (!function_.has_full_warps || function_.blocks[builder_.block].has_divergent_control ||
            node.has_condition())
            return std::nullopt;
        return emit_scanned_atomic(node, *opcode, operand);
    }

    /// Multiplies the uniform `addend` by the number of participating lanes.
    Value emit_counted_addition(const Node& atomic, Value addend) {
        const Value members = builder_.emit(
            Opcode::Ballot,
            {atomic.has_condition() ? builder_.emit_with_modifiers(SourceType::Bits, atomic.get_condition())
                                    : builder_.make_bool(true)});
        const auto add_for_each_lane = [&](Value lanes, Value base) {
            return builder_.emit(Opcode::IntMad, {builder_.emit(Opcode::BitCount, {lanes}), addend, base});
        };
        const Value total = add_for_each_lane(members, builder_.make_bits(0));
        const Value old_value = emit_in_lane(atomic, total, builder_.emit(Opcode::FindHighBit, {members}));
        const Operand later_lanes =
            builder_.emit(Opcode::ShiftLeft, {builder_.make_bits(~0U), emit_lane_id()});
        return add_for_each_lane(builder_.emit(Opcode::And, {members, later_lanes.get_negated()}), old_value);
    }

    /// Combines the operands by an inclusive scan. Every lane must be active.
    Value emit_scanned_atomic(const Node& atomic, Opcode opcode, Value operand) {
        const auto combine_with_earlier_lane = [&](Value own_value, Value source, std::uint32_t distance) {
            const Value lane = builder_.emit(Opcode::IntAdd, {emit_lane_id(), builder_.make_bits(-distance)});
            const Value is_first =
                builder_.emit(Opcode::IntCompare, {lane, builder_.make_bits(0)}, Relation::less);
            const Value earlier_value = builder_.emit(Opcode::Shuffle, {source, lane});
            return builder_.emit_select(is_first, own_value,
                                        builder_.emit(opcode, {own_value, earlier_value}));
        };
        for (std::uint32_t distance = 1; distance < warp_size; distance *= 2)
            operand = combine_with_earlier_lane(operand, operand, distance);
        return combine_with_earlier_lane(emit_in_lane(atomic, operand, builder_.make_bits(warp_size - 1)),
                                         operand, 1);
    }

    /// Executes `atomic` with `operand` in `lane` only, and broadcasts the old value.
    Value emit_in_lane(Node atomic, Value operand, Value lane) {
        atomic.operands[Node::first_register_operand] = operand;
        atomic.set_condition(builder_.emit_equal(emit_lane_id(), lane));
        const Value old_value = Function::get_channel(builder_.emit(std::move(atomic)), 0);
        return builder_.emit(Opcode::Shuffle, {old_value, lane});
    }

    Value emit_lane_id() { return builder_.emit_read_special(SpecialRegister::LaneId); }

    Function& function_;
    const FlowGraph graph_;
    Builder builder_;
    const ValueMask divergent_;
    const std::vector<int> use_counts_;
    std::unordered_map<Value, Value> replacements_;
};

}  // namespace

void aggregate_shared_atomics(Function& function) {
    if (function.shared_memory_bytes == 0 || !AtomicAggregator(function).run()) return;
    simplify_function(function);
    analyze_divergence(function);
}

}  // namespace trilife::compiler
