#pragma once

#include <map>
#include <set>

#include "driver/compiler/compiler_config.h"
#include "driver/compiler/frontend/memory_operations.h"
#include "driver/compiler/frontend/stage_io.h"
#include "driver/compiler/frontend/translation.h"
#include "driver/compiler/frontend/use_ranges.h"
#include "driver/compiler/frontend/variables.h"

namespace trilife::compiler {

/// Translates SPIR-V to scalar IR by symbolic execution, with SSA values in place of run-time values.
/// translator.cpp handles the instructions within a block, and control_flow.cpp handles branches, loops and
/// calls.
class Translator {
public:
    Translator(const SpirvModule& module, Stage stage, Resources& resources, const CompilerConfig& config,
               DiscardMode discard_mode, std::set<Id>& memory_variables);

    Translation run();

private:
    /// A control-flow edge to a block that has not been created yet.
    struct Edge {
        int from = no_block;
        int arm = -1;  ///< The successor index of a conditional branch, or -1 for a jump.
        SlotArray slots;
    };
    using Edges = std::vector<Edge>;

    /// The state of one inlined call.
    struct Frame {
        const SpirvFunction& function;
        const UseRanges& use_ranges;
        /// The last block position at which each local variable is live, keyed by its first slot.
        std::map<std::size_t, int> last_live_positions;
        Id result = 0;  ///< The variable that holds the return value.
        /// The unresolved edges, indexed by the position of their target block.
        std::vector<Edges> pending_edges;
        Edges return_edges;
        /// The reason for not unrolling each rolled loop, keyed by its header's position.
        std::map<int, std::string> rolled_loops;
        /// The position of the innermost loop's merge block while that loop is being unrolled, or -1.
        int unrolled_merge_position = -1;
        /// True if an exit test of that loop was constant in the current iteration.
        bool is_exit_test_constant = false;
        /// The first OpBranchConditional of the last rolled loop whose condition was not constant.
        const SpirvInstruction* exit_branch = nullptr;
        /// Replaces the condition of `exit_branch`, the loop's exit test, when it is next translated.
        Value exit_condition = no_value;
    };

    /// The state before a loop, to which translation can return.
    struct Checkpoint {
        Edge edge;
        std::size_t code_size, return_count, decision_count, warning_count;
        int emitted_count;
    };

    /// A loop that runs while its counter, which changes by `step`, has the `relation` to `bound`.
    struct CountedLoop {
        int counter_slot;
        Value bound;
        std::int32_t step;
        std::uint8_t relation;
        bool is_signed;
        std::vector<Value> bound_code;  ///< The instructions of the header that compute `bound`.
        int factor = 1;                 ///< The number of iterations to unroll.
        bool has_remainder = true;      ///< False if the trip count is known to be a multiple of `factor`.
    };

    /// Adds `step_count` to the work done, and throws InputError if the shader exceeds the step budget or the
    /// operation limit.
    void consume_steps(std::int64_t step_count);
    void declare_global(const SpirvInstruction& variable);
    void allocate_variable(Id id, const Type& type, bool allow_fp16);
    void declare_variable(const SpirvInstruction& variable);
    void declare_port_variable(const SpirvInstruction& variable);
    bool is_relaxed(Id id, const Type& type) const;
    /// Returns true if the value has relaxed precision and the cost model chooses its precision.
    bool is_half_optional(Id id, const Type& type) const;
    /// Returns true if the value has relaxed precision and is rounded to fp16 regardless of cost.
    bool is_half_forced(Id id, const Type& type) const;
    const Composite& get_value(Id id) const;
    const Pointer& resolve_pointer(Id id);
    Composite load_pointer(const Pointer& source);
    void store_pointer(const Pointer& target, const Composite& values);
    void translate_instruction(const SpirvInstruction& instruction);
    Operation make_operation(const SpirvInstruction& instruction, std::span<const std::uint32_t> words,
                             std::uint32_t extended_opcode);
    /// Returns false if `instruction` is not an atomic, a barrier or an access to a storage resource.
    bool try_translate_memory(const SpirvInstruction& instruction);
    void translate_operation(const SpirvInstruction& instruction, std::span<const std::uint32_t> words,
                             std::uint32_t extended_opcode);
    void translate_extended(const SpirvInstruction& instruction);
    Composite load_sample_offset(Value sample);
    Composite translate_interpolation(std::uint32_t function, std::span<const std::uint32_t> words);

    Composite inline_call(Id function, std::span<const std::uint32_t> arguments);
    void translate_blocks(Frame& frame, int first, int end);
    void translate_block(Frame& frame, int position);
    void translate_iteration(Frame& frame, int header);
    void translate_loop(Frame& frame, int header);
    Checkpoint make_checkpoint(const Frame& frame) const;
    /// Discards the translation of the loop at `header`.
    void roll_back(Frame& frame, int header, const Checkpoint& checkpoint);
    /// Unrolls the loop at `header`. On failure, restores the previous state and returns the reason.
    std::optional<std::string> unroll_or_roll_back(Frame& frame, int header);
    std::optional<std::string> unroll_loop(Frame& frame, int header);
    void build_loop(Frame& frame, int header);
    /// Starts the header block of a loop, and returns its phis, keyed by slot.
    std::map<int, Value> open_loop(const Frame& frame, int header);
    /// Translates one iteration, and continues at its back edges.
    void translate_rolled_iteration(Frame& frame, int header);
    void close_loop(int header_block, const std::map<int, Value>& phis);
    /// Analyzes the loop that was just closed, and returns nothing unless it is worth unrolling partially.
    /// Translating its body took `iteration_step_count` steps.
    std::optional<CountedLoop> match_counted_loop(int header_block, const std::map<int, Value>& phis,
                                                  std::int64_t iteration_step_count) const;
    void choose_unroll_factor(CountedLoop& loop, Value start, int body_size,
                              std::int64_t iteration_step_count) const;
    void unroll_partially(Frame& frame, int header, const CountedLoop& loop);
    void translate_terminator(Frame& frame, const SpirvBlock& block);
    void translate_conditional_branch(Frame& frame, const SpirvBlock& block);
    void translate_switch(Frame& frame, const SpirvBlock& block);
    Edges emit_conditional_branch(const SpirvBlock& block, Value condition);
    Edge make_jump_edge() const { return {builder_.block, -1, variables_.slots}; }
    void add_pending_edge(Frame& frame, Edge edge, const SpirvBlock& from, Id target);
    int create_block();
    void link_edge(const Edge& edge, int to);
    void record_local_lifetimes(Frame& frame) const;
    void enter_block(const Frame& frame, Edges& pending_edges, int position);
    void merge_slots(const Frame& frame, const Edges& edges, int position);
    Value make_phi(int block, std::size_t slot, std::span<const Value> operands);

    const SpirvModule& module_;
    const Stage stage_;
    Resources& resources_;
    const CompilerConfig& config_;
    const DiscardMode discard_mode_;
    const SpirvModule::EntryPoint entry_;
    const std::int64_t step_budget_;
    Translation result_;
    Function& function_ = result_.function;
    Builder builder_{function_};
    Variables variables_;
    StageIo stage_io_{module_, stage_, entry_, builder_, variables_, result_};
    MemoryLayout layout_{
        module_, builder_, {builder_, result_.inputs, entry_.workgroup_size}, config_.check_each_access};
    MemoryOperations memory_{module_, stage_, resources_, builder_, layout_};
    std::vector<bool> relaxed_slots_;  ///< For each slot, true if its phis get `Node::is_relaxed`.
    std::vector<Composite> values_;    ///< The value of each SPIR-V id.
    std::unordered_map<Id, Pointer> pointers_;
    std::unordered_map<Id, UseRanges> use_ranges_;  ///< The use ranges of each function.
    /// The unsupported feature of each variable that is an error only if it is used.
    std::unordered_map<Id, std::string> unsupported_variables_;
    bool is_reachable_ = true;
    int nesting_depth_ = 0, rolled_loop_depth_ = 0;
    std::int64_t step_count_ = 0;
};

}  // namespace trilife::compiler
