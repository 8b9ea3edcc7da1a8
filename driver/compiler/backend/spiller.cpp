#include <algorithm>
#include <cmath>

#include "driver/compiler/backend/backend.h"
#include "driver/compiler/backend/liveness.h"
#include "driver/compiler/ir/flow_graph.h"

namespace trilife::compiler {
namespace {

/// One iteration of spilling. A spilled value is stored after its definition, and reloaded before each use. A
/// copy of a constant is rematerialised instead.
class Spiller {
public:
    /// Values from `first_temporary` on were created by earlier iterations, and are never spilled.
    Spiller(Function& function, int register_limit, Value first_temporary)
        : function_(function),
          liveness_(function),
          register_limit_(register_limit),
          edge_indices_(function.compute_edge_indices()),
          first_temporary_(first_temporary),
          spill_info_(function.size()) {}

    // Marks the values to spill. Returns false if the register pressure is already within the limit.
    bool choose_spills() {
        if (liveness_.compute_peak_pressure() <= register_limit_) return false;
        compute_spill_costs();
        ValueSet live(function_.size());
        for (int b = 0; b < std::ssize(function_.blocks); ++b) {
            const Block& block = function_.blocks[b];
            live.assign(liveness_.get_live_out(b));
            reduce_pressure(live, no_value, no_value);
            for (std::size_t i = block.code.size(); i-- > 0;) {
                liveness_.step_backward(block.code[i], live);
                reduce_pressure(live, i > 0 ? block.code[i - 1] : no_value, block.code[i]);
            }
        }
        if (std::ranges::none_of(spill_info_, &SpillInfo::is_spilled))
            throw SimulationError(
                "spilling failed: register pressure exceeds register_limit, but no value can be spilled");
        return true;
    }

    /// Inserts the loads and stores, and returns the number of values that are stored to local memory.
    int rewrite_function() {
        int stored_count = 0;
        for (Value value = 0; value < spill_info_.size(); ++value) {
            if (!spill_info_[value].is_spilled || is_rematerialisable(value)) continue;
            spill_info_[value].spill_slot = spill_info_[value].incoming_slot = function_.local_word_count++;
            ++stored_count;
        }
        for (const Block& block : function_.blocks) allocate_incoming_slots(block);
        for (block_ = 0; block_ < std::ssize(function_.blocks); ++block_) rewrite_block();
        for (Block& block : function_.blocks)
            std::erase_if(block.phis, [&](Value phi) { return is_spilled(phi); });
        return stored_count;
    }

private:
    struct SpillInfo {
        /// The weighted number of loads and stores, divided by the length of the live range.
        double cost = 0;
        int live_range_length = 0;
        bool is_spilled = false;
        std::uint32_t spill_slot = 0;
        std::uint32_t incoming_slot = 0;  ///< The slot to which a phi's predecessors store its next value.
    };

    bool is_spilled(Value value) const { return value < spill_info_.size() && spill_info_[value].is_spilled; }
    bool is_rematerialisable(Value value) const {
        return function_[value].has_opcode(Opcode::Move) &&
               !function_.is_in_register(function_[value].operands[0]);
    }

    void compute_spill_costs() {
        const FlowGraph graph(function_);
        std::vector<int> last_read(function_.size());
        for (int b = 0; b < std::ssize(function_.blocks); ++b) {
            const Block& block = function_.blocks[b];
            const double weight = std::pow(8.0, std::min(graph.get_loop_depth(b), 8));
            const auto record_read = [&](Value value, int position) {
                spill_info_[value].live_range_length += position - std::exchange(last_read[value], position);
            };
            for (const Value value : liveness_.get_live_in(b)) last_read[value] = 0;
            for (const Value phi : block.phis) spill_info_[phi].cost += weight;
            int position = 0;
            for (const Value value : block.code) {
                ++position;
                for (const Operand& operand : function_[value].operands) {
                    if (!function_.is_in_register(operand)) continue;
                    record_read(operand.value, position);
                    spill_info_[operand.value].cost += weight;
                }
                function_.for_each_result(value, [&](Value result) {
                    last_read[result] = position;
                    spill_info_[result].cost += weight;
                });
            }
            for (const Value value : liveness_.get_live_out(b)) record_read(value, position + 1);
        }
        for (Value value = 0; value < spill_info_.size(); ++value)
            spill_info_[value].cost /=
                (spill_info_[value].live_range_length + 1) * (is_rematerialisable(value) ? 8 : 1);
    }

    /// Spills the cheapest values that are live between the instructions `before` and `after`, until the
    /// pressure is within the limit.
    void reduce_pressure(ValueSet& live, Value before, Value after) {
        if (live.size() <= register_limit_) return;
        const auto is_in_use = [&](Value value) {
            return function_.get_producer(value) == before ||
                   (after != no_value &&
                    std::ranges::count(function_[after].operands, value, &Operand::value) > 0);
        };
        std::vector<Value> candidates;
        int excess = live.size() - register_limit_;
        for (const Value value : std::vector(live.get_members())) {
            if (is_in_use(value)) continue;
            if (spill_info_[value].is_spilled) {
                live.erase(value);
                --excess;
            } else if (value < first_temporary_) {
                candidates.push_back(value);
            }
        }
        const auto last = candidates.begin() + std::clamp<std::ptrdiff_t>(excess, 0, std::ssize(candidates));
        std::ranges::partial_sort(candidates, last, {},
                                  [&](Value value) { return std::pair(spill_info_[value].cost, value); });
        for (auto value = candidates.begin(); value != last; ++value) spill_info_[*value].is_spilled = true;
    }

    /// Allocates a separate incoming slot for each spilled phi that another phi of `block` reads, because its
    /// old value must survive until then.
    void allocate_incoming_slots(const Block& block) {
        for (const Value phi : block.phis) {
            for (const Operand& operand : function_[phi].operands) {
                const Node& source = function_[operand.value];
                SpillInfo& source_info = spill_info_[operand.value];
                if (operand.value != phi && source_info.is_spilled && source.kind == Node::Kind::Phi &&
                    source.block == function_[phi].block &&
                    source_info.incoming_slot == source_info.spill_slot)
                    source_info.incoming_slot = function_.local_word_count++;
            }
        }
    }

    Value append_node(Node node) {
        node.line = line_;
        node.block = block_;
        return function_.blocks[block_].code.emplace_back(function_.create_node(std::move(node)));
    }
    Value emit_load(std::uint32_t spill_slot) {
        return append_node(
            {.opcode = Opcode::LoadLocal, .word = spill_slot, .operands = {function_.get_immediate(0)}});
    }
    void emit_store(std::uint32_t spill_slot, Value value) {
        if (function_[value].is_constant() && function_.get_immediate_bits(value) != 0U)
            value = append_node({.opcode = Opcode::Move, .operands = {value}});
        append_node({.opcode = Opcode::StoreLocal,
                     .word = spill_slot,
                     .operands = {function_.get_immediate(0), value}});
    }
    Value reload_value(Value value) {
        if (!is_spilled(value)) return value;
        return is_rematerialisable(value) ? append_node(function_[value])
                                          : emit_load(spill_info_[value].spill_slot);
    }

    void rewrite_instruction(Value value) {
        auto& operands = function_[value].operands;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Value original = operands[i].value, reloaded = reload_value(original);
            for (Operand& operand : operands)
                if (operand.value == original) operand.value = reloaded;
        }
        if (is_spilled(value) && is_rematerialisable(value)) return;
        function_.blocks[block_].code.push_back(value);
        function_.for_each_result(value, [&](Value result) {
            if (is_spilled(result)) emit_store(spill_info_[result].spill_slot, result);
        });
    }

    void rewrite_block() {
        Block& block = function_.blocks[block_];
        const std::vector<Value> code = std::exchange(block.code, {});
        line_ = block.line;
        for (const Value phi : block.phis)
            if (spill_info_[phi].incoming_slot != spill_info_[phi].spill_slot)
                emit_store(spill_info_[phi].spill_slot, emit_load(spill_info_[phi].incoming_slot));
        for (const Value value : code) {
            line_ = function_[value].line;
            rewrite_instruction(value);
        }
        if (block.has_branch()) block.condition.value = reload_value(block.condition.value);
        for (const int to : block.successors) {
            const int edge = edge_indices_[block_];
            for (const Value phi : function_.blocks[to].phis)
                if (is_spilled(phi))
                    emit_store(spill_info_[phi].incoming_slot,
                               reload_value(function_[phi].operands[edge].value));
            for (const Value phi : function_.blocks[to].phis)
                if (!is_spilled(phi))
                    function_[phi].operands[edge] = reload_value(function_[phi].operands[edge].value);
        }
    }

    Function& function_;
    const Liveness liveness_;
    const int register_limit_;
    const std::vector<int> edge_indices_;
    const Value first_temporary_;
    std::vector<SpillInfo> spill_info_;
    int block_ = 0, line_ = 0;
};

}  // namespace

int spill_values(Function& function, int register_limit) {
    constexpr int max_iterations = 64;
    const auto first_temporary = static_cast<Value>(function.size());
    int spilled_count = 0;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        Spiller spiller(function, register_limit, first_temporary);
        if (!spiller.choose_spills()) return spilled_count;
        spilled_count += spiller.rewrite_function();
    }
    throw SimulationError(
        "spilling failed: register pressure still exceeds register_limit after the maximum number of "
        "iterations");
}

}  // namespace trilife::compiler
