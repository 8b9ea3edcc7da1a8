#include <algorithm>
#include <span>
#include <unordered_map>

#include "driver/compiler/backend/backend.h"

namespace trilife::compiler {
namespace {

/// The maximum distance, in instructions, over which a materialised constant is reused. Beyond it, freeing
/// the register is more profitable.
constexpr int max_reuse_distance = 48;

class ConstantMaterialiser {
public:
    ConstantMaterialiser(Function& function, int block) : function_(function), block_(block) {}

    void run() {
        Block& block = function_.blocks[block_];
        for (const Value value : block.code)
            for (const Operand& operand : function_[value].operands)
                if (function_.needs_constant_field(operand)) ++use_counts_[operand.value];
        for (const Value value : std::exchange(block.code, {})) {
            Node& node = function_[value];
            if (node.has_double_sources()) remove_zero_low_words(node);
            const Value inline_constant =
                uses_word_field(node.opcode) ? no_value : choose_inline_constant(node);
            for (std::size_t i = 0; i < node.operands.size(); ++i) {
                Operand& operand = node.operands[i];
                const bool must_be_register = i >= Node::first_register_operand ||
                                              (i == Instruction::condition_index && node.has_condition());
                if (function_.needs_constant_field(operand)
                        ? must_be_register || operand.value != inline_constant
                        : must_be_register && operand.is_present() && !function_.is_in_register(operand))
                    operand.value = materialise_constant(operand.value, node.line);
            }
            block.code.push_back(value);
        }
        if (block.has_branch() && !function_.is_in_register(block.condition))
            block.condition.value = materialise_constant(block.condition.value, block.line);
    }

private:
    struct Copy {
        Value value = no_value;
        int last_use = 0;
    };

    void remove_zero_low_words(Node& node) const {
        for (std::size_t i = Node::first_register_operand; i < node.operands.size(); ++i)
            if (function_.get_immediate_bits(node.operands[i].value) == 0U) node.operands[i] = {};
    }

    int get_position() const { return static_cast<int>(function_.blocks[block_].code.size()); }
    bool has_recent_copy(Value constant) const {
        const auto it = copies_.find(constant);
        return it != copies_.end() && get_position() - it->second.last_use <= max_reuse_distance;
    }

    /// Returns the constant that stays encoded in `node`, preferring one that is not already in a register,
    /// and then the one with the fewest uses in the block.
    Value choose_inline_constant(const Node& node) const {
        const auto get_rank = [&](Value constant) {
            return std::pair(has_recent_copy(constant), use_counts_.at(constant));
        };
        Value inline_constant = no_value;
        for (const Operand& operand :
             std::span(node.operands.data(), std::min(node.operands.size(), Node::first_register_operand)))
            if (function_.needs_constant_field(operand) &&
                (inline_constant == no_value || get_rank(operand.value) < get_rank(inline_constant)))
                inline_constant = operand.value;
        return inline_constant;
    }

    Value materialise_constant(Value constant, int line) {
        if (!has_recent_copy(constant)) {
            copies_[constant].value = function_.create_node(
                {.opcode = Opcode::Move, .line = line, .block = block_, .operands = {constant}});
            function_.blocks[block_].code.push_back(copies_[constant].value);
        }
        copies_[constant].last_use = get_position();
        return copies_[constant].value;
    }

    Function& function_;
    const int block_;
    std::unordered_map<Value, Copy> copies_;
    std::unordered_map<Value, int> use_counts_;
};

}  // namespace

void materialise_constants(Function& function) {
    for (int b = 0; b < std::ssize(function.blocks); ++b) ConstantMaterialiser(function, b).run();
}

}  // namespace trilife::compiler
