// Unrolls short counted loops by a constant factor.
#include <fmt/format.h>

#include <algorithm>

#include "driver/compiler/compiler_config.h"
#include "driver/compiler/frontend/translator.h"

namespace trilife::compiler {
namespace {

/// The factor for a loop whose trip count is unknown. A body that is too long for it is never unrolled
/// partially.
constexpr int run_time_unroll_factor = 4;
/// The size to which a loop with a constant trip count is unrolled, if it is too long to unroll fully.
constexpr int max_unrolled_instructions = 272;
/// This bounds the work for a body that constant folding makes short.
constexpr std::int64_t max_partial_unrolling_steps = 1 << 15;
constexpr std::int32_t max_step = 1 << 20;

/// Returns the number of instructions of `block` that remain when its sums have absorbed their products.
int estimate_fused_size(const Function& function, const Block& block) {
    const auto is_product = [&](const Operand& operand) {
        const Node& node = function[operand.value];
        return node.has_opcode(Opcode::FloatMul) || node.has_opcode(Opcode::HalfMul) ||
               node.has_opcode(Opcode::IntMad);
    };
    return static_cast<int>(std::ranges::count_if(block.code, [&](Value value) {
        const Node& node = function[value];
        const bool is_sum = node.opcode == Opcode::FloatAdd || node.opcode == Opcode::HalfAdd ||
                            node.opcode == Opcode::IntAdd;
        return !is_sum || std::ranges::none_of(node.operands, is_product);
    }));
}

}  // namespace

/// The loop's header must only compute an invariant bound, and compare a counter with it. Its body must add a
/// constant to the counter, and must not contain a loop. The caller checks that the loop has no other exit.
std::optional<Translator::CountedLoop> Translator::match_counted_loop(
    int header_block, const std::map<int, Value>& phis, std::int64_t iteration_step_count) const {
    const Block& header = function_.blocks[header_block];
    if (!is_reachable_ || !header.has_branch() || header.successors[0] != header_block + 1 ||
        header.is_selection || header.code.empty() || header.code.back() != header.condition.value)
        return std::nullopt;
    std::vector<Value> bound_code(header.code.begin(), header.code.end() - 1);
    const auto is_invariant = [&](const Operand& operand) {
        return !operand.is_present() || function_.get_defining_block(operand.value) < header_block ||
               function_[function_.get_producer(operand.value)].kind != Node::Kind::Phi;
    };
    for (const Value value : bound_code)
        if (function_[value].is_pinned() || function_[value].needs_quad() ||
            !std::ranges::all_of(function_[value].operands, is_invariant))
            return std::nullopt;
    const Node& test = function_[header.condition.value];
    if (!test.has_opcode(Opcode::IntCompare) && !test.has_opcode(Opcode::UintCompare)) return std::nullopt;
    const Value counter = test.operands[0].value, bound = test.operands[1].value;
    const auto phi = std::ranges::find_if(phis, [&](const auto& entry) { return entry.second == counter; });
    if (phi == phis.end() || !is_invariant(bound)) return std::nullopt;
    const Node& increment = function_[function_[counter].operands[1].value];
    if (!increment.has_opcode(Opcode::IntAdd) || increment.operands[0] != Operand(counter))
        return std::nullopt;
    const auto step =
        static_cast<std::int32_t>(function_.get_immediate_bits(increment.operands[1].value).value_or(0));
    if (step == 0 || step > max_step || step < -max_step ||
        (test.mode & ~Relation::equal) != (step > 0 ? Relation::less : Relation::greater))
        return std::nullopt;

    const Value start = function_[counter].operands[0].value;
    const bool has_uniform_trip_count = function_[start].is_constant() && function_[bound].is_constant();
    // Lanes with different trip counts do not stay together, because they enter the second loop at different
    // iterations.
    const auto involves_other_lanes = [&](Value value) {
        const Node& node = function_[value];
        const bool needs_convergence =
            node.reads_active_lanes() || node.needs_quad() || node.opcode == Opcode::Barrier;
        return (needs_convergence && !has_uniform_trip_count) || node.opcode == Opcode::MemoryFence ||
               node.access.is_volatile;
    };
    int body_size = 0;
    for (int b = header_block + 1; b < std::ssize(function_.blocks); ++b) {
        const Block& block = function_.blocks[b];
        if (std::ranges::any_of(block.code, involves_other_lanes) ||
            std::ranges::any_of(block.predecessors, [&](int from) { return from >= b; }))
            return std::nullopt;
        body_size += estimate_fused_size(function_, block) + (block.has_branch() ? 1 : 0);
    }

    CountedLoop loop{phi->first,           bound, step, test.mode, test.opcode == Opcode::IntCompare,
                     std::move(bound_code)};
    choose_unroll_factor(loop, start, body_size, iteration_step_count);
    return loop.factor > 1 ? std::optional(loop) : std::nullopt;
}

void Translator::choose_unroll_factor(CountedLoop& loop, Value start, int body_size,
                                      std::int64_t iteration_step_count) const {
    const int max_factor = static_cast<int>(std::min<std::int64_t>(
        std::min<int>(config_.unroll_limit, max_unrolled_instructions) / std::max(body_size, 1),
        max_partial_unrolling_steps / iteration_step_count));
    const auto first = function_.get_immediate_bits(start), last = function_.get_immediate_bits(loop.bound);
    if (!first || !last) {
        if (body_size <= config_.partial_unroll_limit)
            loop.factor = std::min(max_factor, run_time_unroll_factor);
        return;
    }
    if (max_factor < run_time_unroll_factor) return;
    const auto widen = [&](std::uint32_t bits) {
        return loop.is_signed ? std::int64_t{static_cast<std::int32_t>(bits)} : std::int64_t{bits};
    };
    const std::int64_t step = std::abs(loop.step),
                       span = (widen(*last) - widen(*first)) * (loop.step > 0 ? 1 : -1);
    const bool is_inclusive = (loop.relation & Relation::equal) != 0;
    const std::int64_t trip_count = (span + step - (is_inclusive ? 0 : 1)) / step;
    loop.factor = static_cast<int>(std::min<std::int64_t>(max_factor, trip_count / 2));
    // A counter that wraps around after the bound does not end the loop at `trip_count`.
    const std::int64_t end = widen(*first) + trip_count * loop.step;
    if (end != widen(static_cast<std::uint32_t>(end))) return;
    // A divisor of the trip count needs no second loop.
    for (int factor = loop.factor; 2 * factor > loop.factor && loop.has_remainder; --factor) {
        if (trip_count % factor != 0) continue;
        loop.factor = factor;
        loop.has_remainder = false;
    }
}

/// Builds a loop that runs `loop.factor` iterations at a time, and then a loop for the remaining iterations.
void Translator::unroll_partially(Frame& frame, int header, const CountedLoop& loop) {
    const IntegerMath math(builder_);
    const SpirvInstruction& merge = *frame.function.blocks[header].merge;
    const int end = module_.get_block_position(merge[0]);
    for (const Value value : loop.bound_code) {
        function_[value].block = builder_.block;
        function_.blocks[builder_.block].code.push_back(value);
    }
    // The first loop runs while the counter is strictly before `limit`, which is clamped so that it cannot
    // wrap.
    const bool is_ascending = loop.step > 0;
    const std::uint32_t distance =
        (loop.factor - 1) * std::abs(loop.step) - ((loop.relation & Relation::equal) != 0 ? 1 : 0);
    const std::uint32_t lowest = loop.is_signed ? 1U << 31 : 0;
    const Value clamped_bound =
        is_ascending ? math.emit_with_immediate(loop.is_signed ? Opcode::IntMax : Opcode::UintMax, loop.bound,
                                                lowest + distance)
                     : math.emit_with_immediate(loop.is_signed ? Opcode::IntMin : Opcode::UintMin, loop.bound,
                                                ~lowest - distance);
    const Value limit =
        math.emit_with_immediate(Opcode::IntAdd, clamped_bound, is_ascending ? -distance : distance);

    const std::map<int, Value> phis = open_loop(frame, header);
    const int header_block = builder_.block;
    const SlotArray header_slots = variables_.slots;
    const SpirvInstruction* const exit_branch = frame.exit_branch;
    for (int iteration = 0; iteration < loop.factor; ++iteration) {
        frame.exit_branch = exit_branch;
        frame.exit_condition =
            iteration > 0
                ? builder_.make_bool(true)
                : builder_.emit(loop.is_signed ? Opcode::IntCompare : Opcode::UintCompare,
                                {phis.at(loop.counter_slot), limit}, loop.relation & ~Relation::equal);
        translate_rolled_iteration(frame, header);
    }
    close_loop(header_block, phis);

    enter_block(frame, frame.pending_edges[end], header);
    variables_.slots = header_slots;
    if (loop.has_remainder) {
        const std::map<int, Value> remainder_phis = open_loop(frame, header);
        const int remainder_block = builder_.block;
        translate_rolled_iteration(frame, header);
        close_loop(remainder_block, remainder_phis);
    } else {
        frame.exit_branch = exit_branch;
        frame.exit_condition = builder_.make_bool(false);
        translate_iteration(frame, header);
    }
    function_.decisions.push_back(
        {function_.blocks[header_block].line, fmt::format("unrolled by a factor of {}", loop.factor)});
}

}  // namespace trilife::compiler
