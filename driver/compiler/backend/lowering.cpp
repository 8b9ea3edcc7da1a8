#include <algorithm>

#include "driver/compiler/backend/backend.h"
#include "driver/compiler/backend/liveness.h"
#include "driver/compiler/compiler_config.h"
#include "driver/compiler/ir/cost_model.h"
#include "driver/compiler/passes/half_precision.h"
#include "driver/compiler/passes/passes.h"

namespace trilife::compiler {
namespace {

/// The typical capacity of a scheduler: its warp slots, and its register rows. One row holds one register for
/// every thread of a warp.
constexpr int typical_warp_slots = 16, typical_register_rows = 512;

/// The spiller needs this many registers. A workgroup that does not fit with them is rejected at its
/// dispatch.
constexpr int min_register_limit = 16;

/// A smaller estimated saving is within the error of the cost model, so the shader stays in fp32.
constexpr double min_relative_saving = 0.03;

bool has_guarded_arithmetic(const Function& function) {
    return std::ranges::any_of(function.blocks, [&](const Block& block) {
        return std::ranges::any_of(block.code,
                                   [&](Value value) { return function[value].is_guarded_arithmetic(); });
    });
}

/// Returns the number of spilled values.
int run_lowering_passes(Function& function, const CompilerConfig& config, ConstantBankInfo& default_bank) {
    assign_register_halves(function, config.pair_halves);
    fold_uniform_conversions(function, default_bank);
    select_instructions(function, config);
    sink_inputs(function);
    materialise_constants(function);
    hoist_loop_invariants(function);
    reduce_register_pressure(function);
    // The result of guarded arithmetic cannot take the register of its guard, so it may need one more.
    const int register_limit =
        get_register_limit(function, config) - (has_guarded_arithmetic(function) ? 1 : 0);
    const int register_target = config.register_target - config.reserved_registers +
                                (function.stage == Stage::Compute ? 0 : config.extra_graphics_registers());
    schedule_instructions(function, std::min(register_target, register_limit));
    const int spilled_value_count = spill_values(function, register_limit);
    if (spilled_value_count > 0) schedule_instructions(function, register_limit);
    if (config.add_on_multiplier) balance_integer_pipes(function);
    return spilled_value_count;
}

/// Returns the cycles that one warp needs for `block` if it runs alone. `ready_cycles` is scratch space,
/// indexed by value.
int estimate_block_latency(const Function& function, int block, std::vector<int>& ready_cycles) {
    int cycle = 0, last_result_cycle = 0;
    for (const Value value : function.blocks[block].code) {
        for (const Operand& operand : function[value].operands)
            if (function.is_in_register(operand) && function.get_defining_block(operand.value) == block)
                cycle = std::max(cycle, ready_cycles[function.get_producer(operand.value)]);
        ready_cycles[value] = cycle++ + get_typical_latency(function[value]);
        last_result_cycle = std::max(last_result_cycle, ready_cycles[value]);
    }
    return last_result_cycle;
}

/// One choice of precisions for a shader, lowered, with its estimated scheduler cycles per warp.
struct Variant {
    Variant(Function source, const CompilerConfig& config, ConstantBankInfo bank)
        : function(std::move(source)),
          default_bank(std::move(bank)),
          spilled_value_count(run_lowering_passes(function, config, default_bank)) {
        const int granule_count = std::max(
            1, (Liveness(function).compute_peak_pressure() + register_granule - 1) / register_granule);
        resident_warp_count =
            std::min(typical_warp_slots, typical_register_rows / (granule_count * register_granule));
        estimate_cycles(config.fp16_cost);
    }

    void estimate_cycles(double fp16_cost) {
        const std::vector<ProfileValues> frequencies = estimate_block_frequencies(function);
        std::vector<int> ready_cycles(function.size());
        // The occupancy of each pipe, followed by the latency that the other warps cannot hide.
        std::array<ProfileValues, pipe_count + 1> bounds{};
        for (int b = 0; b < std::ssize(function.blocks); ++b) {
            for (const Value value : function.blocks[b].code) {
                const Pipe pipe = function[value].get_pipe();
                const Pipe unit = pipe <= Pipe::Half || pipe == Pipe::Multiply ? Pipe::Float : pipe;
                const double scale = pipe == Pipe::Half ? fp16_cost : 1;
                add_scaled(total_cycles, frequencies[b], scale * get_issue_cost(pipe));
                add_scaled(bounds[static_cast<int>(unit)], frequencies[b],
                           scale * get_occupancy_cycles(pipe));
            }
            const double latency = estimate_block_latency(function, b, ready_cycles);
            add_scaled(bounds.back(), frequencies[b], latency / resident_warp_count);
        }
        add_scaled(total_cycles, bounds.back(), 1);
        for (const ProfileValues& bound : bounds)
            for (std::size_t i = 0; i < bound.size(); ++i)
                bottleneck_cycles[i] = std::max(bottleneck_cycles[i], bound[i]);
    }

    /// Returns true if no profile makes this variant slower than `other`, at least one makes it significantly
    /// faster, and occupancy does not decrease.
    bool is_faster_than(const Variant& other) const {
        bool is_significantly_faster = false;
        for (std::size_t i = 0; i < total_cycles.size(); ++i) {
            if (total_cycles[i] > other.total_cycles[i] || bottleneck_cycles[i] > other.bottleneck_cycles[i])
                return false;
            is_significantly_faster = is_significantly_faster ||
                                      total_cycles[i] < (1 - min_relative_saving) * other.total_cycles[i];
        }
        return is_significantly_faster && resident_warp_count >= other.resident_warp_count;
    }

    Function function;
    ConstantBankInfo default_bank;
    int spilled_value_count;
    int resident_warp_count = 0;
    ProfileValues total_cycles{};       ///< The estimate if the pipes barely overlap.
    ProfileValues bottleneck_cycles{};  ///< The estimate if the pipes overlap fully.
};

/// Returns the number of relaxed arithmetic instructions of `function` for which `predicate(value)` holds.
template <class Predicate>
int count_relaxed_instructions(const Function& function, Predicate&& predicate) {
    int count = 0;
    for (const Block& block : function.blocks)
        for (const Value value : block.code) count += function[value].is_relaxed && predicate(value) ? 1 : 0;
    return count;
}

}  // namespace

int get_register_limit(const Function& function, const CompilerConfig& config) {
    return std::max(
        std::min<int>(function.workgroup_register_limit, config.register_limit) - config.reserved_registers,
        min_register_limit);
}

int lower_function(Function& function, const CompilerConfig& config, ConstantBankInfo& default_bank) {
    resolve_full_warp_tests(function);
    if (config.aggregate_shared_atomics) aggregate_shared_atomics(function);
    merge_memory_accesses(function);
    const int relaxed_count = count_relaxed_instructions(function, [](Value) { return true; });
    if (relaxed_count == 0) return run_lowering_passes(function, config, default_bank);

    Variant best(function, config, default_bank);
    const bool is_register_limited =
        best.resident_warp_count < typical_warp_slots || best.spilled_value_count > 0;
    int half_count = 0;
    const auto evaluate_selection = [&](const ValueMask& selected) {
        const int count = count_relaxed_instructions(function, [&](Value value) { return selected[value]; });
        if (count == 0) return;
        Function lowered = function;
        lower_to_half(lowered, selected);
        Variant variant(std::move(lowered), config, default_bank);
        if (!variant.is_faster_than(best)) return;
        best = std::move(variant);
        half_count = count;
    };
    const HalfSelection selection = select_half_values(function, config.pair_halves, default_bank);
    evaluate_selection(selection.profitable);
    if (is_register_limited && selection.pairable != selection.profitable)
        evaluate_selection(selection.pairable);

    function = std::move(best.function);
    default_bank = std::move(best.default_bank);
    function.decisions.push_back({0, "relaxed precision: fp16 is estimated to be faster for " +
                                         std::to_string(half_count) + " of " + std::to_string(relaxed_count) +
                                         " operations"});
    return best.spilled_value_count;
}

}  // namespace trilife::compiler
