#include <fmt/format.h>

#include <algorithm>

#include "driver/compiler/compiler_config.h"
#include "driver/compiler/frontend/translator.h"

namespace trilife::compiler {
namespace {

constexpr int max_nesting_depth = 256;  ///< The maximum combined nesting depth of calls and loops.
constexpr std::size_t max_cases = 1024;
/// This bounds the work for a long loop that constant folding reduces to no instructions.
constexpr std::int64_t max_unrolling_steps = 1 << 18;
/// The iteration limit for a loop without an `[unroll]` attribute.
constexpr int max_unrolled_iterations = 256;
constexpr int max_requested_iterations = 4096, max_requested_instructions = 65536;

using Blocks = std::span<const SpirvBlock>;

bool is_kill(spv::Op op) {
    return op == spv::OpKill || op == spv::OpTerminateInvocation;
}

/// Returns true if a loop's continue block shifts, multiplies or divides an integer, and adds to none.
bool is_geometric_step(const SpirvBlock& block) {
    const auto contains_any = [&](std::initializer_list<spv::Op> ops) {
        return std::ranges::any_of(block.code, [&](const SpirvInstruction& instruction) {
            return std::ranges::count(ops, instruction.op) > 0;
        });
    };
    return contains_any({spv::OpShiftLeftLogical, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic,
                         spv::OpIMul, spv::OpUDiv, spv::OpSDiv}) &&
           !contains_any({spv::OpIAdd, spv::OpISub});
}

/// Finds the variables, parameters and phis that a range of blocks may write.
class WriteFinder {
public:
    explicit WriteFinder(const SpirvModule& module) : module_(module) {}

    std::set<Id> written_ids;

    void scan_with_callees(Blocks blocks) {
        scan_blocks(blocks, false);
        while (!unscanned_callees_.empty()) {
            const Id callee = unscanned_callees_.back();
            unscanned_callees_.pop_back();
            scan_blocks(module_.get_function(callee).blocks, true);
        }
    }

private:
    void scan_blocks(Blocks blocks, bool only_globals) {
        for (const SpirvBlock& block : blocks) {
            for (const SpirvInstruction& instruction : block.code) {
                if (instruction.op == spv::OpStore || instruction.op == spv::OpCopyMemory)
                    add_written_pointer(instruction[0], only_globals);
                if (is_geometry_emission(instruction.op)) written_ids.insert(emission_state_id);
                if (instruction.op == spv::OpPhi && !only_globals) written_ids.insert(instruction.result);
                if (instruction.op == spv::OpExtInst && instruction.size() == 4)
                    add_written_pointer(instruction[3], only_globals);
                if (instruction.op != spv::OpFunctionCall) continue;
                for (const Id argument : instruction.operands.subspan(1))
                    add_written_pointer(argument, only_globals);
                if (callees_.insert(instruction[0]).second) unscanned_callees_.push_back(instruction[0]);
            }
        }
    }

    void add_written_pointer(Id id, bool only_globals) {
        const SpirvInstruction* source = module_.get_definition(id);
        if (source == nullptr || source->type == 0 ||
            module_.get_type(source->type).kind != Type::Kind::Pointer)
            return;
        source = &find_base_pointer(module_, *source);
        if (!only_globals || (source->op == spv::OpVariable && (*source)[0] != spv::StorageClassFunction))
            written_ids.insert(source->result);
    }

    const SpirvModule& module_;
    std::set<Id> callees_;
    std::vector<Id> unscanned_callees_;
};

/// Returns true if an id defined in the loop [`header`, `end`) may be used outside it, by later code or by a
/// phi of an enclosing loop.
bool has_escaping_results(const SpirvModule& module, const UseRanges& use_ranges, Blocks blocks, int header,
                          int end) {
    // glslang keeps everything that outlives a statement in a variable.
    if (module.source.language != ShaderLanguage::Spirv) return false;
    for (const SpirvBlock& block : blocks.subspan(header, end - header))
        for (const SpirvInstruction& instruction : block.code)
            if (use_ranges.is_used_outside(instruction.result, header, end)) return true;
    return false;
}

}  // namespace

Composite Translator::inline_call(Id function, std::span<const std::uint32_t> arguments) {
    const SpirvFunction& callee = module_.get_function(function);
    Frame frame{callee, use_ranges_.try_emplace(function, module_, callee).first->second};
    if (frame.function.blocks.empty())
        module_.throw_unsupported(builder_.line, "a function from another module");
    if (++nesting_depth_ > max_nesting_depth)
        module_.throw_error(
            builder_.line,
            fmt::format("calls and loops exceed the maximum nesting depth of {}", max_nesting_depth));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Id parameter = frame.function.parameters[i];
        if (module_.get_value_type(parameter).kind == Type::Kind::Pointer)
            pointers_[parameter] = resolve_pointer(arguments[i]);
        else
            values_[parameter] = get_value(arguments[i]);
    }

    // The result and each phi are modelled as variables, which are written on the edges that lead to their
    // readers.
    const Variables::ScopeMark mark = variables_.get_scope_mark();
    const auto declare_temporary = [&](Id id) {
        const Type& type = module_.get_value_type(id);
        allocate_variable(id, type, true);
        pointers_[id] = {id, &type};
        consume_steps(1);
    };
    frame.result = function;
    declare_temporary(function);
    for (const SpirvBlock& block : frame.function.blocks) {
        consume_steps(1 + std::ssize(block.code) / 16);
        for (const SpirvInstruction& instruction : block.code) {
            if (instruction.op != spv::OpPhi) continue;
            if (module_.get_type(instruction.type).kind == Type::Kind::Pointer)
                module_.throw_unsupported(instruction.line, "a variable pointer");
            declare_temporary(instruction.result);
        }
    }

    frame.pending_edges.resize(frame.function.blocks.size());
    translate_block(frame, 0);
    const int block_count = static_cast<int>(callee.blocks.size());
    if (block_count > 1) record_local_lifetimes(frame);
    translate_blocks(frame, 1, block_count);
    enter_block(frame, frame.return_edges, block_count);
    Composite result = is_reachable_ ? variables_.load(pointers_[function]) : Composite();
    variables_.release_scope(mark);
    --nesting_depth_;
    return result;
}

void Translator::record_local_lifetimes(Frame& frame) const {
    for (int position = 0; position < std::ssize(frame.function.blocks); ++position) {
        for (const SpirvInstruction& instruction : frame.function.blocks[position].code) {
            if (instruction.op != spv::OpVariable && instruction.op != spv::OpPhi) continue;
            if (const auto [first, count] = variables_.get_slot_range(instruction.result); count > 0)
                frame.last_live_positions[first] =
                    instruction.op == spv::OpPhi
                        ? frame.use_ranges.extend_to_loop_end(position)
                        : frame.use_ranges.get_last_live_position(instruction.result);
        }
    }
}

void Translator::translate_blocks(Frame& frame, int first, int end) {
    for (int position = first; position < end; ++position) {
        if (frame.pending_edges[position].empty()) continue;
        enter_block(frame, frame.pending_edges[position], position);
        if (frame.function.blocks[position].is_loop_header())
            translate_loop(frame, position);
        else
            translate_block(frame, position);
    }
}

void Translator::translate_block(Frame& frame, int position) {
    const SpirvBlock& block = frame.function.blocks[position];
    for (const SpirvInstruction& instruction : block.code) {
        translate_instruction(instruction);
        if (!is_reachable_) return;
    }
    translate_terminator(frame, block);
}

/// Translates one iteration, and leaves its back edges pending at `header`.
void Translator::translate_iteration(Frame& frame, int header) {
    translate_block(frame, header);
    translate_blocks(frame, header + 1,
                     module_.get_block_position((*frame.function.blocks[header].merge)[0]));
}

void Translator::translate_loop(Frame& frame, int header) {
    const SpirvInstruction& merge = *frame.function.blocks[header].merge;
    const int line = merge.line != 0 ? merge.line : builder_.line,
              outer_merge_position = frame.unrolled_merge_position;
    const bool outer_exit_test_constant = frame.is_exit_test_constant;
    if (++nesting_depth_ > max_nesting_depth)
        module_.throw_error(
            line, fmt::format("calls and loops exceed the maximum nesting depth of {}", max_nesting_depth));
    if ((merge[2] & spv::LoopControlDontUnrollMask) != 0)
        frame.rolled_loops[header] = "the source has the [loop] attribute";
    if (!config_.unroll_geometric_loops && (merge[2] & spv::LoopControlUnrollMask) == 0 &&
        is_geometric_step(frame.function.blocks[module_.get_block_position(merge[1])]))
        frame.rolled_loops.try_emplace(header, "the counter does not change by a constant");
    if (!frame.rolled_loops.contains(header))
        if (std::optional<std::string> reason = unroll_or_roll_back(frame, header))
            frame.rolled_loops[header] = *reason;
    if (const auto it = frame.rolled_loops.find(header); it != frame.rolled_loops.end()) {
        function_.decisions.push_back({line, "loop: " + it->second});
        if ((merge[2] & spv::LoopControlUnrollMask) != 0)
            function_.warnings.push_back({line, "[unroll] is ignored: " + it->second});
        build_loop(frame, header);
    } else {
        function_.decisions.push_back({line, "unrolled: the trip count is constant"});
    }
    frame.unrolled_merge_position = outer_merge_position;
    frame.is_exit_test_constant = outer_exit_test_constant;
    --nesting_depth_;
}

Translator::Checkpoint Translator::make_checkpoint(const Frame& frame) const {
    return {make_jump_edge(),           function_.blocks.back().code.size(), frame.return_edges.size(),
            function_.decisions.size(), function_.warnings.size(),           builder_.emitted_count};
}

void Translator::roll_back(Frame& frame, int header, const Checkpoint& checkpoint) {
    function_.blocks.resize(checkpoint.edge.from + 1);
    function_.blocks.back().code.resize(checkpoint.code_size);
    function_.blocks.back().successors.clear();
    function_.decisions.resize(checkpoint.decision_count);
    function_.warnings.resize(checkpoint.warning_count);
    frame.return_edges.resize(checkpoint.return_count);
    frame.pending_edges[header].clear();
    frame.pending_edges[module_.get_block_position((*frame.function.blocks[header].merge)[0])].clear();
    builder_.block = checkpoint.edge.from;
    builder_.emitted_count = checkpoint.emitted_count;
    variables_.slots = checkpoint.edge.slots;
    is_reachable_ = true;
}

std::optional<std::string> Translator::unroll_or_roll_back(Frame& frame, int header) {
    const Checkpoint checkpoint = make_checkpoint(frame);
    std::optional<std::string> reason = unroll_loop(frame, header);
    if (reason) roll_back(frame, header, checkpoint);
    return reason;
}

std::optional<std::string> Translator::unroll_loop(Frame& frame, int header) {
    const Blocks blocks = frame.function.blocks;
    const SpirvInstruction& merge = *blocks[header].merge;
    const int end = module_.get_block_position(merge[0]), initial_emitted_count = builder_.emitted_count;
    const bool is_unroll_requested = (merge[2] & spv::LoopControlUnrollMask) != 0;
    const int max_iterations = is_unroll_requested ? max_requested_iterations : max_unrolled_iterations;
    const int instruction_limit =
        is_unroll_requested ? max_requested_instructions : static_cast<int>(config_.unroll_limit);
    const bool has_live_out_results = has_escaping_results(module_, frame.use_ranges, blocks, header, end);
    const std::int64_t initial_step_count = step_count_;
    frame.unrolled_merge_position = end;
    for (int iteration = 0;; ++iteration) {
        frame.is_exit_test_constant = false;
        translate_iteration(frame, header);
        if (frame.pending_edges[header].empty()) return std::nullopt;
        if (!frame.is_exit_test_constant) return "the trip count is not constant";
        if (has_live_out_results && !frame.pending_edges[end].empty())
            return "the loop has an early exit, and later code uses its results";
        if (iteration == max_iterations) return fmt::format("the trip count exceeds {}", max_iterations);
        if (builder_.emitted_count - initial_emitted_count > instruction_limit)
            return fmt::format("unrolling would produce over {} operations", instruction_limit);
        if (!is_unroll_requested && step_count_ - initial_step_count > max_unrolling_steps)
            return "evaluating the loop at compile time exceeds the step limit";
        enter_block(frame, frame.pending_edges[header], header);
    }
}

void Translator::build_loop(Frame& frame, int header) {
    const Checkpoint checkpoint = make_checkpoint(frame);
    const std::map<int, Value> phis = open_loop(frame, header);
    const int header_block = builder_.block;
    const std::int64_t initial_step_count = step_count_;
    frame.exit_branch = nullptr;
    translate_rolled_iteration(frame, header);
    close_loop(header_block, phis);
    const SpirvInstruction& merge = *frame.function.blocks[header].merge;
    if ((merge[2] & spv::LoopControlDontUnrollMask) != 0 ||
        frame.return_edges.size() != checkpoint.return_count ||
        frame.pending_edges[module_.get_block_position(merge[0])].size() != 1 ||
        frame.exit_branch == nullptr || (*frame.exit_branch)[2] != merge[0])
        return;
    if (const std::optional<CountedLoop> loop =
            match_counted_loop(header_block, phis, step_count_ - initial_step_count + 1)) {
        roll_back(frame, header, checkpoint);
        unroll_partially(frame, header, *loop);
    }
}

std::map<int, Value> Translator::open_loop(const Frame& frame, int header) {
    const int end = module_.get_block_position((*frame.function.blocks[header].merge)[0]);
    WriteFinder finder(module_);
    finder.scan_with_callees(Blocks(frame.function.blocks).subspan(header, end - header));
    const int preheader = builder_.block, header_block = create_block();
    function_.add_edge(preheader, header_block);
    std::map<int, Value> phis;
    for (const Id id : finder.written_ids) {
        const auto it = pointers_.find(id);
        const auto [first, count] =
            variables_.get_slot_range(it == pointers_.end() ? id : it->second.variable);
        for (int slot = first; slot < first + count; ++slot) {
            if (phis.contains(slot)) continue;
            phis[slot] = make_phi(header_block, slot, std::array{variables_.slots[slot]});
            variables_.slots.set(slot, phis[slot]);
        }
    }
    return phis;
}

void Translator::translate_rolled_iteration(Frame& frame, int header) {
    frame.unrolled_merge_position = -1;
    ++rolled_loop_depth_;
    translate_iteration(frame, header);
    --rolled_loop_depth_;
    enter_block(frame, frame.pending_edges[header], header);
}

void Translator::close_loop(int header_block, const std::map<int, Value>& phis) {
    if (!is_reachable_) return;
    function_.add_edge(builder_.block, header_block);
    for (const auto& [slot, phi] : phis) function_[phi].operands.emplace_back(variables_.slots[slot]);
}

void Translator::translate_terminator(Frame& frame, const SpirvBlock& block) {
    const SpirvInstruction& terminator = *block.terminator;
    if (terminator.line != 0) builder_.line = terminator.line;
    builder_.is_precise = false;
    function_.blocks[builder_.block].line = builder_.line;
    switch (terminator.op) {
        case spv::OpBranch: add_pending_edge(frame, make_jump_edge(), block, terminator[0]); break;
        case spv::OpBranchConditional: translate_conditional_branch(frame, block); break;
        case spv::OpSwitch: translate_switch(frame, block); break;
        case spv::OpReturnValue:
            variables_.store(pointers_[frame.result], get_value(terminator[0]));
            [[fallthrough]];
        case spv::OpReturn:
            consume_steps(1);
            frame.return_edges.push_back(make_jump_edge());
            break;
        case spv::OpUnreachable: break;
        default:
            if (!is_kill(terminator.op))
                module_.throw_unsupported(builder_.line, format_opcode(terminator.op));
            builder_.emit(Opcode::Discard, {builder_.make_bool(true)});
    }
}

void Translator::translate_conditional_branch(Frame& frame, const SpirvBlock& block) {
    const SpirvInstruction& branch = *block.terminator;
    Value condition = get_value(branch[0])[0];
    if (&branch == frame.exit_branch && frame.exit_condition != no_value)
        condition = std::exchange(frame.exit_condition, no_value);
    const auto get_terminator = [&](Id target) -> const SpirvInstruction& {
        return *frame.function.blocks[module_.get_block_position(target)].terminator;
    };
    const auto is_loop_exit = [&](Id target) {
        const SpirvInstruction& terminator = get_terminator(target);
        return module_.get_block_position(target) == frame.unrolled_merge_position ||
               terminator.op == spv::OpReturn || terminator.op == spv::OpReturnValue ||
               (terminator.op == spv::OpBranch &&
                module_.get_block_position(terminator[0]) == frame.unrolled_merge_position);
    };
    if (const std::optional<std::uint32_t> constant = function_.get_immediate_bits(condition)) {
        if (module_.get_definition(branch[0])->op != spv::OpConstantTrue &&
            (is_loop_exit(branch[1]) || is_loop_exit(branch[2])))
            frame.is_exit_test_constant = true;
        add_pending_edge(frame, make_jump_edge(), block, branch[*constant != 0 ? 1 : 2]);
        return;
    }
    // Unless the code before a discard can store, it has no visible effect, so the discarded lanes can follow
    // the other arm as helper lanes.
    for (const int arm : {1, 2}) {
        if (!is_kill(get_terminator(branch[arm]).op) || discard_mode_ == DiscardMode::Terminate ||
            rolled_loop_depth_ > 0 ||
            (memory_.has_storage_resources() &&
             !frame.function.blocks[module_.get_block_position(branch[arm])].code.empty()))
            continue;
        builder_.emit(Opcode::Discard, {arm == 1 ? condition : builder_.emit_not(condition)});
        result_.demotes_discarded_lanes = true;
        add_pending_edge(frame, make_jump_edge(), block, branch[3 - arm]);
        return;
    }
    if (frame.exit_branch == nullptr) frame.exit_branch = &branch;
    Edges arms = emit_conditional_branch(block, condition);
    for (const int arm : {0, 1}) add_pending_edge(frame, std::move(arms[arm]), block, branch[1 + arm]);
}

/// Emits a chain of comparisons, one per case target.
void Translator::translate_switch(Frame& frame, const SpirvBlock& block) {
    const SpirvInstruction& branch = *block.terminator;
    const Composite selector = get_value(branch[0]);
    const int selector_bytes = module_.get_value_type(branch[0]).scalar_bytes;
    const std::size_t literal_words = selector.size(), case_words = literal_words + 1;
    const auto emit_match = [&](std::size_t first_word) {
        Value is_match = builder_.make_bool(true);
        for (std::size_t i = 0; i < literal_words; ++i) {
            const Value literal = resize_integer(builder_, builder_.make_bits(branch[first_word + i]), 4,
                                                 std::min(selector_bytes, 4), false);
            is_match = builder_.emit(Opcode::And, {is_match, builder_.emit_equal(selector[i], literal)});
        }
        return is_match;
    };
    if ((branch.size() - 2) / case_words > max_cases)
        module_.throw_error(builder_.line, fmt::format("a switch can have at most {} cases", max_cases));
    std::set<Id> tested_targets{branch[1]};
    for (std::size_t i = 2; i < branch.size(); i += case_words) {
        const Id target = branch[i + literal_words];
        if (!tested_targets.insert(target).second) continue;
        Value matches = builder_.make_bool(false);
        for (std::size_t j = i; j < branch.size(); j += case_words)
            if (branch[j + literal_words] == target)
                matches = builder_.emit(Opcode::Or, {matches, emit_match(j)});
        if (matches == builder_.make_bool(true))
            return add_pending_edge(frame, make_jump_edge(), block, target);
        if (matches == builder_.make_bool(false)) continue;
        Edges arms = emit_conditional_branch(block, matches);
        add_pending_edge(frame, std::move(arms[0]), block, target);
        arms.erase(arms.begin());
        enter_block(frame, arms, module_.get_block_position(block.label));
    }
    add_pending_edge(frame, make_jump_edge(), block, branch[1]);
}

Translator::Edges Translator::emit_conditional_branch(const SpirvBlock& block, Value condition) {
    Block& from = function_.blocks[builder_.block];
    from.condition = condition;
    from.successors = {no_block, no_block};
    from.line = builder_.line;
    from.is_selection = block.merge != nullptr && !block.is_loop_header();
    const std::uint32_t control = from.is_selection ? (*block.merge)[1] : 0;
    from.hint = (control & spv::SelectionControlFlattenMask) != 0       ? BranchHint::Flatten
                : (control & spv::SelectionControlDontFlattenMask) != 0 ? BranchHint::Branch
                                                                        : BranchHint::None;
    return {{builder_.block, 0, variables_.slots}, {builder_.block, 1, variables_.slots}};
}

void Translator::add_pending_edge(Frame& frame, Edge edge, const SpirvBlock& from, Id target) {
    const int position = module_.get_block_position(target);
    consume_steps(1);
    std::swap(edge.slots, variables_.slots);
    for (const SpirvInstruction& phi : frame.function.blocks[position].code) {
        if (phi.op == spv::OpExtInst) continue;  // Only debug instructions can precede a phi.
        if (phi.op != spv::OpPhi) break;
        consume_steps(std::ssize(phi.operands) / 64);
        for (std::size_t i = 0; i < phi.size(); i += 2)
            if (phi[i + 1] == from.label) variables_.store(pointers_[phi.result], get_value(phi[i]));
    }
    std::swap(edge.slots, variables_.slots);
    frame.pending_edges[position].push_back(std::move(edge));
}

int Translator::create_block() {
    function_.blocks.emplace_back().line = builder_.line;
    return builder_.block = static_cast<int>(function_.blocks.size()) - 1;
}

void Translator::link_edge(const Edge& edge, int to) {
    if (edge.arm < 0) return function_.add_edge(edge.from, to);
    function_.blocks[edge.from].successors[edge.arm] = to;
    function_.blocks[to].predecessors.push_back(edge.from);
}

/// Continues translation in a block that all of `pending_edges` lead to, and that corresponds to the SPIR-V
/// block at `position`.
void Translator::enter_block(const Frame& frame, Edges& pending_edges, int position) {
    Edges edges = std::exchange(pending_edges, {});
    is_reachable_ = !edges.empty();
    if (!is_reachable_) return;
    if (edges.size() == 1) {
        builder_.block = edges[0].from;
        if (edges[0].arm >= 0 || edges[0].from + 1 != std::ssize(function_.blocks))
            link_edge(edges[0], create_block());
        variables_.slots = std::move(edges[0].slots);
        return;
    }
    for (Edge& edge : edges) {
        if (edge.arm < 0) continue;
        link_edge(edge, create_block());  // This splits the critical edge, so that it can hold phi copies.
        edge.from = builder_.block;
    }
    const int merge_block = create_block();
    for (const Edge& edge : edges) function_.add_edge(edge.from, merge_block);
    merge_slots(frame, edges, position);
}

/// Makes a phi in the current block for each slot that differs among `edges` and is live at `position`.
void Translator::merge_slots(const Frame& frame, const Edges& edges, int position) {
    std::vector<std::size_t> differing_slots;
    for (std::size_t i = 1; i < edges.size(); ++i)
        edges[i].slots.for_each_difference(edges[i - 1].slots,
                                           [&](std::size_t slot) { differing_slots.push_back(slot); });
    consume_steps(std::ssize(differing_slots) / 4);
    std::ranges::sort(differing_slots);
    differing_slots.erase(std::unique(differing_slots.begin(), differing_slots.end()), differing_slots.end());

    variables_.slots = edges[0].slots;
    std::vector<Value> operands(edges.size());
    for (const std::size_t slot : differing_slots) {
        // Globals, the callers' variables and the result have lower slots than every local variable.
        const auto next_local = frame.last_live_positions.upper_bound(slot);
        if (next_local != frame.last_live_positions.begin() && std::prev(next_local)->second < position)
            continue;
        for (std::size_t i = 0; i < edges.size(); ++i) operands[i] = edges[i].slots[slot];
        variables_.slots.set(slot, make_phi(builder_.block, slot, operands));
    }
}

Value Translator::make_phi(int block, std::size_t slot, std::span<const Value> operands) {
    consume_steps(std::ssize(operands));
    return function_.blocks[block].phis.emplace_back(
        function_.create_node({.kind = Node::Kind::Phi,
                               .is_relaxed = relaxed_slots_[slot],
                               .line = builder_.line,
                               .block = block,
                               .operands = {operands.begin(), operands.end()}}));
}

}  // namespace trilife::compiler
