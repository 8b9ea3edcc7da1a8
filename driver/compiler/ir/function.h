#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "driver/compiler/compiler.h"
#include "model/hw/isa/instruction.h"

namespace trilife::compiler {

/// A 32-bit scalar in SSA form, identified by the index of the node that defines it. An fp16 scalar occupies
/// the low 16 bits.
using Value = std::uint32_t;
inline constexpr Value no_value = ~Value{0};
inline constexpr int no_block = -1;
/// A set of values, with one element for each node of a function.
using ValueMask = std::vector<bool>;

struct Operand {
    Value value = no_value;
    bool negate = false;
    bool absolute = false;
    Swizzle swizzle = Swizzle::LowHigh;

    Operand(Value source_value = no_value) : value(source_value) {}

    bool is_present() const { return value != no_value; }
    bool has_modifiers() const { return negate || absolute || swizzle != Swizzle::LowHigh; }
    Operand get_negated() const {
        Operand result = *this;
        result.negate = !negate;
        return result;
    }
    bool operator==(const Operand&) const = default;
};

/// The memories whose accesses may depend on each other. Buffers and images are both `Global`, and a barrier
/// or fence orders `All`.
enum class MemorySpace : std::uint8_t { None, Shared, Global, StageOutputs, All };

/// What the optimiser knows about a shared or global access.
struct MemoryAccess {
    std::uint8_t size_bytes = 0;
    std::uint8_t alignment_bytes = 1;  ///< A power of two that divides the address operand.
    std::uint8_t shared_variable = 0;  ///< Shared accesses with different values never overlap.
    bool is_volatile = false, is_restrict = false;
    bool is_shared_fence = false;  ///< True for a fence that needs to order shared memory only.
};

/// Nodes use the SM's own opcodes, so no pass has to select instructions.
struct Node {
    enum class Kind : std::uint8_t {
        Instruction,
        Phi,        ///< A phi, with one operand per predecessor of its block.
        Immediate,  ///< The constant `word`.
        Uniform,    ///< The word at byte offset `word` of constant bank `bank`.
        /// Result number `mode` of an instruction with several results. Four channel nodes follow that
        /// instruction's node.
        Channel,
        /// A 64-bit scalar, whose operands are its low and high word. Only the front end uses it, and it is
        /// in no block.
        Pair,
    };

    /// The operands from this index on are the instruction's `extra_registers`. For guarded arithmetic, the
    /// operand at this index is the result in the lanes that the guard disables.
    static constexpr std::size_t first_register_operand = 4;

    Kind kind = Kind::Instruction;
    Opcode opcode = Opcode::Move;
    std::uint8_t mode = 0;
    std::uint8_t bank = 0;
    bool saturate = false;
    Route route = Route::Default;
    bool is_precise = false;    ///< True if the operation must not be fused.
    bool is_invariant = false;  ///< True for an output that must be bit-identical in every program.
    bool is_relaxed = false;    ///< True for an fp32 operation, select or phi that may be rounded to fp16.
    /// True for a Ballot that `resolve_full_warp_tests` replaces by a boolean constant.
    bool is_full_warp_test = false;
    bool is_warp_uniform = false;  ///< True for an input that has the same value in every lane.
    MemoryAccess access{};
    TextureOp texture{};
    std::uint32_t word = 0;  ///< An immediate field. For a texture instruction, it is the texture's handle.
    int line = 0;
    int block = no_block;
    /// The operands. An instruction with extra registers has four source operands, some of them absent.
    boost::container::small_vector<Operand, 3> operands;

    bool has_opcode(Opcode expected) const { return kind == Kind::Instruction && opcode == expected; }
    bool is_comparison() const { return kind == Kind::Instruction && trilife::is_comparison(opcode); }
    /// Returns the `mode` with which a comparison has the opposite result.
    std::uint8_t get_inverse_relation() const {
        const bool has_float_sources = get_opcode_info(opcode).source_type >= SourceType::Float;
        return mode ^ (has_float_sources ? Relation::mask : Relation::mask & ~Relation::unordered);
    }
    bool is_bitwise() const {
        return kind == Kind::Instruction && opcode >= Opcode::And && opcode <= Opcode::Logic3;
    }
    Pipe get_pipe() const { return Instruction{.opcode = opcode, .route = route}.get_pipe(); }
    /// Returns the operand at `Instruction::condition_index`, which may be absent.
    Operand get_condition() const {
        const bool has_position = kind == Kind::Instruction && accepts_condition(opcode) &&
                                  operands.size() > Instruction::condition_index;
        return has_position ? operands[Instruction::condition_index] : Operand();
    }
    bool has_condition() const { return get_condition().is_present(); }
    void set_condition(const Operand& condition) {
        if (operands.size() < first_register_operand) operands.resize(first_register_operand);
        operands[Instruction::condition_index] = condition;
    }
    bool is_guarded_arithmetic() const {
        return has_condition() && !is_comparison() && opcode <= Opcode::Cos;
    }
    bool is_constant() const { return kind == Kind::Immediate || kind == Kind::Uniform; }
    bool is_wide() const {
        return kind == Kind::Instruction && get_opcode_info(opcode).destination_count > 1;
    }
    bool has_result() const {
        return kind != Kind::Instruction || get_opcode_info(opcode).destination_count > 0;
    }
    bool has_side_effect() const { return !has_result() || is_atomic() || access.is_volatile; }
    bool is_atomic() const {
        return has_opcode(Opcode::AtomicShared) || has_opcode(Opcode::AtomicGlobal) ||
               has_opcode(Opcode::AtomicImage);
    }
    bool accesses_image() const { return opcode >= Opcode::LoadImage && opcode <= Opcode::AtomicImage; }
    bool has_double_sources() const {
        return (opcode >= Opcode::DoubleAdd && opcode <= Opcode::DoubleRound) ||
               (opcode >= Opcode::DoubleToFloat && opcode <= Opcode::DoubleToUint);
    }
    MemorySpace get_memory_space() const;
    /// Returns true if the result depends on which lanes are active.
    bool reads_active_lanes() const {
        return has_opcode(Opcode::Ballot) || has_opcode(Opcode::Shuffle) || has_opcode(Opcode::ShuffleXor);
    }
    /// Returns true if the node must keep its order among pinned instructions and must not be merged with an
    /// identical node.
    bool is_pinned() const;
    /// Returns true if the node computes a derivative, and so reads all four lanes of its quad.
    bool needs_quad() const;
};

enum class BranchHint : std::uint8_t { None, Flatten, Branch };

struct Block {
    std::vector<Value> phis, code;
    std::vector<int> predecessors;
    /// The successor blocks. A block without successors ends the thread. With two, the first is taken if
    /// `condition` is true, and neither has another predecessor.
    boost::container::small_vector<int, 2> successors;
    Operand condition;
    BranchHint hint = BranchHint::None;
    /// True if the branch is an `if` or `switch` of the source, rather than a loop test.
    bool is_selection = false;
    int line = 0;

    bool has_divergent_condition = false;  ///< True if `condition` may differ between lanes.
    bool has_divergent_control = false;    ///< True if the block may execute with some lanes inactive.

    bool has_branch() const { return successors.size() == 2; }
    int get_predecessor_index(int predecessor) const;
};

/// A complete shader, with every call inlined. Blocks are in final code order: every edge leads forward,
/// except the back edge from a loop's last block to its header. That edge is the header's second predecessor.
class Function {
public:
    Stage stage = Stage::Vertex;
    std::vector<Block> blocks;
    std::uint32_t local_word_count = 0, shared_memory_bytes = 0;
    /// The most registers per thread with which a compute shader's workgroup fits an SM.
    int workgroup_register_limit = max_registers;
    bool has_full_warps = false;        ///< True if every warp starts with all of its lanes active.
    bool has_integer_booleans = false;  ///< See `CompilerConfig::integer_booleans`.
    std::vector<Remark> decisions, warnings;

    Node& operator[](Value value) { return nodes_[value]; }
    const Node& operator[](Value value) const { return nodes_[value]; }
    std::size_t size() const { return nodes_.size(); }

    /// Adds `node` without inserting it into a block. References to existing nodes stay valid.
    Value create_node(Node node);
    Value get_immediate(std::uint32_t bits);
    Value get_uniform(int bank, std::uint32_t offset);

    std::optional<std::uint32_t> get_immediate_bits(Value value) const;
    static Value get_channel(Value wide, int index) { return wide + 1 + index; }
    /// Returns the instruction or phi that defines `value`.
    Value get_producer(Value value) const {
        return nodes_[value].kind == Node::Kind::Channel ? value - 1 - nodes_[value].mode : value;
    }
    int get_defining_block(Value value) const { return nodes_[get_producer(value)].block; }
    bool is_in_register(const Operand& operand) const {
        return operand.is_present() && !nodes_[operand.value].is_constant();
    }
    /// Returns true if `operand` is a constant other than zero, of which an instruction encodes only one.
    bool needs_constant_field(const Operand& operand) const {
        return operand.is_present() && nodes_[operand.value].is_constant() &&
               get_immediate_bits(operand.value) != 0U;
    }

    template <class Visit>
    void for_each_result(Value value, Visit&& visit) const {
        if (nodes_[value].is_wide())
            for (int i = 0; i < 4; ++i) visit(get_channel(value, i));
        else if (nodes_[value].has_result())
            visit(value);
    }

    /// Visits the operands of phis, instructions and branches.
    template <class Visit>
    void for_each_operand(Visit&& visit) {
        for (Block& block : blocks) {
            for (const auto* list : {&block.phis, &block.code})
                for (const Value value : *list)
                    for (Operand& operand : nodes_[value].operands)
                        if (operand.is_present()) visit(operand);
            if (block.has_branch()) visit(block.condition);
        }
    }

    /// Calls `visit(operand, block, at_end)` for each use. A phi's operand is used at the end of the
    /// corresponding predecessor.
    template <class Visit>
    void for_each_use(Visit&& visit) const {
        for (int b = 0; b < std::ssize(blocks); ++b) {
            const Block& block = blocks[b];
            for (const Value phi : block.phis)
                for (std::size_t i = 0; i < block.predecessors.size(); ++i)
                    visit(nodes_[phi].operands[i], block.predecessors[i], true);
            for (const Value value : block.code)
                for (const Operand& operand : nodes_[value].operands) visit(operand, b, false);
            if (block.has_branch()) visit(block.condition, b, true);
        }
    }

    std::vector<int> count_uses();
    /// Returns each block's index among its successor's predecessors, which selects its phi operands.
    std::vector<int> compute_edge_indices() const;
    void add_edge(int from, int to);
    /// Removes the edge, and its operand from each phi of `to`.
    void remove_edge(int from, int to);

private:
    Value intern_constant(Node::Kind kind, int bank, std::uint32_t word);

    std::deque<Node> nodes_;
    std::unordered_map<std::uint64_t, Value> constants_;
};

}  // namespace trilife::compiler
