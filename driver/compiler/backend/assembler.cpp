#include <algorithm>

#include "driver/compiler/backend/backend.h"
#include "driver/compiler/compiler_config.h"
#include "driver/compiler/ir/flow_graph.h"

namespace trilife::compiler {
namespace {

/// A loop test of up to this many instructions is duplicated at the loop's end, which saves one branch per
/// iteration.
constexpr std::size_t max_duplicated_test_size = 8;

class Assembler {
public:
    Assembler(const Function& function, const RegisterAssignment& assignment)
        : function_(function),
          assignment_(assignment),
          registers_(assignment.registers),
          edge_indices_(function.compute_edge_indices()),
          machine_blocks_(function.blocks.size()) {}

    Assembly run(const ShaderHeader& header, bool announces_joins) {
        for (int b = 0; b < std::ssize(machine_blocks_); ++b) encode_block(b);
        if (announces_joins) announce_joins();
        // Blocks are visited in reverse order, so that each chain of empty blocks is followed only once.
        for (auto machine_block = machine_blocks_.rbegin(); machine_block != machine_blocks_.rend();
             ++machine_block)
            for (int& target : machine_block->targets) target = resolve_jump_chain(target);
        for (int b = 0; b < std::ssize(machine_blocks_); ++b) duplicate_loop_test(b);
        lay_out_blocks();

        ShaderHeader& result = assembly_.program.header = header;
        result.instruction_count = static_cast<std::uint32_t>(assembly_.program.code.size());
        result.register_count = static_cast<std::uint16_t>(assignment_.general_count);
        result.predicate_count = static_cast<std::uint16_t>(assignment_.predicate_count);
        result.uniform_register_count = static_cast<std::uint16_t>(assignment_.uniform_count);
        result.local_word_count = function_.local_word_count;
        result.shared_memory_bytes = function_.shared_memory_bytes;
        for (Instruction& instruction : assembly_.program.code) {
            if (instruction.opcode == Opcode::Branch)
                instruction.word = machine_blocks_[instruction.word].address;
            if (instruction.opcode == Opcode::Discard) result.has_discard = true;
            if (const Register index = instruction.destination[0];
                index != no_register && index >= result.register_count + result.predicate_count)
                instruction.route = Route::Uniform;
        }
        return std::move(assembly_);
    }

private:
    /// A block in machine code.
    struct MachineBlock {
        std::vector<std::pair<Instruction, int>> code;  ///< The instructions, each with its source line.
        boost::container::small_vector<int, 2> targets;
        Source condition;
        int line = 0;
        /// True if lanes that leave the block may have to wait for other lanes to reconverge.
        bool may_diverge = false;
        bool is_reachable = false, is_reconvergence_point = false, has_announced_join = false;
        std::uint32_t address = 0;
    };

    Source encode_source(const Operand& operand, Instruction& instruction) const {
        if (!operand.is_present()) return Source::make(Source::Kind::Absent);
        const Node& node = function_[operand.value];
        Source source = Source::make_register(registers_[operand.value]);
        if (function_.get_immediate_bits(operand.value) == 0U) {
            source = Source::make_zero();
        } else if (node.is_constant()) {
            source = node.kind == Node::Kind::Immediate ? Source::make_immediate() : Source::make_constant();
            instruction.word = node.word;
            instruction.bank = node.bank;
        }
        source.negate = operand.negate;
        source.absolute = operand.absolute;
        source.swizzle = operand.swizzle;
        return source;
    }

    Instruction encode_instruction(Value value) const {
        const Node& node = function_[value];
        Instruction instruction{.opcode = node.opcode,
                                .mode = node.mode,
                                .bank = node.bank,
                                .saturate = node.saturate,
                                .route = node.route,
                                .word = node.word,
                                .texture = node.texture};
        std::size_t result_index = 0;
        function_.for_each_result(
            value, [&](Value result) { instruction.destination[result_index++] = registers_[result]; });
        const std::size_t source_count = instruction.source.size();
        if (node.has_opcode(Opcode::FloatToHalf)) instruction.source[1] = Source::make_zero();
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const Source source = encode_source(node.operands[i], instruction);
            if (i < source_count)
                instruction.source[i] = source;
            else if (!node.is_guarded_arithmetic())
                instruction.extra_registers[i - source_count] = source.index;
        }
        return instruction;
    }

    void encode_block(int b) {
        const Block& block = function_.blocks[b];
        MachineBlock& machine_block = machine_blocks_[b];
        machine_block.line =
            block.line != 0 || block.code.empty() ? block.line : function_[block.code.back()].line;
        machine_block.targets = block.successors;
        machine_block.may_diverge =
            block.has_divergent_control || (block.has_branch() && block.has_divergent_condition);
        for (const Value value : block.code) {
            machine_block.code.emplace_back(encode_instruction(value), function_[value].line);
            if (function_[value].is_guarded_arithmetic()) emit_disabled_lane_copy(machine_block, value);
        }
        Instruction unused;
        if (block.has_branch()) machine_block.condition = encode_source(block.condition, unused);
        if (block.successors.size() == 1)
            emit_phi_copies(machine_block, b, function_.blocks[block.successors[0]]);
    }

    /// Completes the guarded arithmetic `value` in the lanes that its guard disables, unless its register
    /// holds their result already.
    void emit_disabled_lane_copy(MachineBlock& machine_block, Value value) const {
        const Node& node = function_[value];
        Instruction move{.opcode = Opcode::Move};
        move.destination[0] = registers_[value];
        move.source[0] = encode_source(node.operands.back(), move);
        move.source[Instruction::condition_index] = encode_source(node.get_condition().get_negated(), move);
        if (move.source[0].index != move.destination[0]) machine_block.code.emplace_back(move, node.line);
    }

    /// Adds one SetJoin for each point at which diverged lanes reconverge: before the first branch that leads
    /// there, or before the loop that this branch leaves. Lanes need not reconverge for the shader's last
    /// block, unless it accesses memory.
    void announce_joins() {
        const FlowGraph graph(function_);
        const int last_block = static_cast<int>(machine_blocks_.size()) - 1;
        std::vector<bool> is_announced(machine_blocks_.size() + 1);
        is_announced.back() = true;
        is_announced[last_block] = std::ranges::none_of(function_.blocks.back().code, [&](Value value) {
            return function_[value].get_memory_space() != MemorySpace::None ||
                   function_[value].has_opcode(Opcode::Texture);
        });
        for (int b = 0; b < last_block; ++b) {
            if (!function_.blocks[b].has_branch() || !function_.blocks[b].has_divergent_condition) continue;
            const int join = graph.get_reconvergence_block(b);
            if (is_announced[join]) continue;
            is_announced[join] = machine_blocks_[join].has_announced_join = true;
            int position = b;
            for (int loop = graph.get_loop_header(b); loop != no_block && graph.get_latch(loop) < join;
                 loop = graph.get_outer_loop(loop))
                position = function_.blocks[loop].predecessors[0];
            machine_blocks_[position].code.emplace_back(Instruction{.opcode = Opcode::SetJoin},
                                                        machine_blocks_[b].line);
        }
    }

    /// Emits the phi operands as a parallel copy: no register is overwritten while another copy still has to
    /// read it.
    void emit_phi_copies(MachineBlock& machine_block, int from, const Block& to) const {
        std::vector<Instruction> moves;
        for (const Value phi : to.phis) {
            Instruction move{.opcode = Opcode::Move};
            move.destination[0] = registers_[phi];
            move.source[0] = encode_source(function_[phi].operands[edge_indices_[from]], move);
            moves.push_back(move);
        }
        const auto is_redundant = [](const Instruction& move) {
            return move.source[0].index == move.destination[0];
        };
        const auto is_ready = [&](const Instruction& move) {
            return std::ranges::none_of(moves, [&](const Instruction& other_move) {
                return other_move.source[0].index == move.destination[0];
            });
        };
        for (std::erase_if(moves, is_redundant); !moves.empty(); std::erase_if(moves, is_redundant)) {
            if (const auto move = std::ranges::find_if(moves, is_ready); move != moves.end()) {
                machine_block.code.emplace_back(*move, machine_block.line);
                moves.erase(move);
                continue;
            }
            // Only cycles remain, so an XOR swap breaks one.
            const Register a = moves[0].destination[0], b = moves[0].source[0].index;
            for (const Register target : {a, b, a}) {
                Instruction swap_step{.opcode = Opcode::Xor,
                                      .source = {Source::make_register(a), Source::make_register(b)}};
                swap_step.destination[0] = target;
                machine_block.code.emplace_back(swap_step, machine_block.line);
            }
            for (Instruction& move : moves)
                if (Register& source_register = move.source[0].index;
                    source_register == a || source_register == b)
                    source_register = a + b - source_register;
        }
    }

    /// Skips blocks that contain only a forward jump. Back edges are kept, so that lanes reconverge before
    /// the next iteration.
    int resolve_jump_chain(int target) const {
        while (machine_blocks_[target].code.empty() && machine_blocks_[target].targets.size() == 1 &&
               machine_blocks_[target].targets[0] > target)
            target = machine_blocks_[target].targets[0];
        return target;
    }

    void duplicate_loop_test(int b) {
        MachineBlock& latch = machine_blocks_[b];
        if (latch.targets.size() != 1 || latch.targets[0] >= b) return;
        const MachineBlock& test = machine_blocks_[latch.targets[0]];
        if (test.targets.size() != 2 || test.code.size() > max_duplicated_test_size ||
            std::ranges::max(test.targets) <= b)
            return;
        latch.code.insert(latch.code.end(), test.code.begin(), test.code.end());
        latch.condition = test.condition;
        latch.line = test.line;
        latch.may_diverge = latch.may_diverge || test.may_diverge;
        latch.targets = test.targets;
    }

    void append_instruction(const Instruction& instruction, int line) {
        assembly_.program.code.push_back(instruction);
        assembly_.lines.push_back(line);
    }

    void emit_branch(const MachineBlock& from, Source condition, int target) {
        append_instruction(
            Instruction{
                .opcode = Opcode::Branch, .source = {condition}, .word = static_cast<std::uint32_t>(target)},
            from.line);
        if (from.may_diverge && &machine_blocks_[target] > &from)
            machine_blocks_[target].is_reconvergence_point = true;
    }

    void lay_out_blocks() {
        const int block_count = static_cast<int>(machine_blocks_.size());
        machine_blocks_[0].is_reachable = true;
        for (const MachineBlock& machine_block : machine_blocks_)
            if (machine_block.is_reachable)
                for (const int target : machine_block.targets) machine_blocks_[target].is_reachable = true;
        const std::vector<Instruction>& code = assembly_.program.code;
        for (int b = 0, next = 0; b < block_count; b = next) {
            for (++next; next < block_count && !machine_blocks_[next].is_reachable;) ++next;
            MachineBlock& machine_block = machine_blocks_[b];
            machine_block.address = static_cast<std::uint32_t>(code.size());
            // A preceding branch or exit already reconverges the waiting lanes, so it needs no join unless
            // one was announced.
            if (machine_block.has_announced_join ||
                (machine_block.is_reconvergence_point && code.back().opcode != Opcode::Branch &&
                 code.back().opcode != Opcode::Exit))
                append_instruction(
                    Instruction{.opcode = Opcode::Join},
                    machine_block.code.empty() ? machine_block.line : machine_block.code.front().second);
            for (const auto& [instruction, line] : machine_block.code) append_instruction(instruction, line);
            emit_terminator(machine_block, next);
        }
        if (code.back().opcode != Opcode::Exit)
            append_instruction(Instruction{.opcode = Opcode::Exit}, assembly_.lines.back());
    }

    void emit_terminator(MachineBlock& machine_block, int next) {
        if (machine_block.targets.empty())
            return append_instruction(Instruction{.opcode = Opcode::Exit}, machine_block.line);
        if (machine_block.targets.front() != machine_block.targets.back()) {
            if (machine_block.targets[0] == next ||
                (machine_block.targets[1] != next && machine_block.targets[1] < machine_block.targets[0])) {
                std::swap(machine_block.targets[0], machine_block.targets[1]);
                machine_block.condition.negate = !machine_block.condition.negate;
            }
            emit_branch(machine_block, machine_block.condition, machine_block.targets[0]);
        }
        if (machine_block.targets.back() != next)
            emit_branch(machine_block, Source::make_true(), machine_block.targets.back());
    }

    const Function& function_;
    const RegisterAssignment& assignment_;
    const std::vector<Register>& registers_;
    const std::vector<int> edge_indices_;
    std::vector<MachineBlock> machine_blocks_;
    Assembly assembly_;
};

}  // namespace

Assembly assemble_function(const Function& function, const RegisterAssignment& assignment,
                           const ShaderHeader& header, const CompilerConfig& config) {
    return Assembler(function, assignment).run(header, config.announce_joins);
}

}  // namespace trilife::compiler
