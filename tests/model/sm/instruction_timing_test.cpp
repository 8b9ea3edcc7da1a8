// Tests the timing of guarded instructions, routes, and the options of InstructionTimingConfig.
#include <gmock/gmock.h>

#include <deque>

#include "tests/model/sm/core_bench.h"

namespace trilife {
namespace {

/// All benches of a test run concurrently, because SystemC elaborates only once.
class InstructionTimingTest : public testing::Test {
protected:
    using Setup = std::function<void(SmConfig&)>;

    /// Adds a bench whose SM issues one instruction per cycle, and has separate integer units of 64 lanes.
    CoreBench& add_bench(const Setup& setup = {}) {
        SmConfig& config = configs_.emplace_back();
        config.dispatch_units = 1;
        config.integer_on_cores = false;
        config.integer.lanes = 64;
        config.multiply.lanes = 64;
        if (setup) setup(config);
        return benches_.add("bench", config);
    }

    /// Returns a function that, after the simulation, gives a scheduler's cycles per repetition of the
    /// independent instructions `group`.
    std::function<double()> measure_group_cycles(const std::vector<std::pair<Opcode, Route>>& group,
                                                 const Setup& setup = {}) {
        constexpr int repetition_count = 100;
        const auto add_run = [&](int count) {
            TestAssembler code;
            for (int i = 0; i < count * std::ssize(group); ++i) {
                const auto [opcode, route] = group[i % group.size()];
                std::array<Source, 4> sources{};
                std::fill_n(sources.begin(), get_opcode_info(opcode).source_count, r(0));
                code.emit(opcode, 1 + i % 30, sources).route = route;
            }
            CoreBench& bench = add_bench(setup);
            const Ref<Draw> draw = bench.make_draw(code.build_program());
            bench.add_warps(draw, 1, bench.warm_up_caches(draw));
            return &bench;
        };
        return [short_run = add_run(repetition_count), long_run = add_run(2 * repetition_count)] {
            return static_cast<double>(long_run->get_cycles_after_warm_up() -
                                       short_run->get_cycles_after_warm_up()) /
                   repetition_count;
        };
    }

private:
    std::deque<SmConfig> configs_;
    ModuleArray<CoreBench> benches_;
};

TEST_F(InstructionTimingTest, RoutesAndOptionsSelectTheOccupiedPipe) {
    using enum Opcode;
    constexpr Route own_pipe = Route::Default;
    const std::vector<std::pair<std::function<double()>, double>> cases{
        {measure_group_cycles({{Xor, own_pipe}, {IntAdd, own_pipe}}), 4},
        {measure_group_cycles({{Xor, own_pipe}, {IntAdd, Route::Multiply}}), 2},
        {measure_group_cycles({{Xor, own_pipe}, {IntAdd, Route::Uniform}}), 2},
        {measure_group_cycles({{Xor, own_pipe}, {IntMad, own_pipe}}), 2},
        {measure_group_cycles({{UintMulHigh, own_pipe}},
                              [](SmConfig& c) { c.instructions.multiply_high_passes = 3; }),
         6},
        {measure_group_cycles({{Floor, own_pipe}, {Exp2, own_pipe}}), 4},
        {measure_group_cycles({{Floor, own_pipe}, {Exp2, own_pipe}},
                              [](SmConfig& c) { c.instructions.conversion_on_sfu = true; }),
         8},
        {measure_group_cycles({{DerivativeX, own_pipe}}), 1},
        {measure_group_cycles({{DerivativeX, own_pipe}},
                              [](SmConfig& c) { c.instructions.derivative_by_shuffle = true; }),
         4}};
    CoreBench::run_simulation();
    for (std::size_t i = 0; i < cases.size(); ++i) EXPECT_NEAR(cases[i].first(), cases[i].second, 0.05) << i;
}

TEST_F(InstructionTimingTest, GuardedAccessReachesTheBanksOnlyInItsLanes) {
    constexpr int local_index = 0, address = 1, guard = 2;
    TestAssembler code;
    code.emit_input(local_index, 0);
    code.emit_with_immediate(Opcode::ShiftLeft, address, local_index, 7);  // Every lane uses bank 0.
    code.emit_with_immediate(Opcode::UintCompare, guard, local_index, 5, Relation::less);
    code.emit_access(Opcode::LoadShared, address, {3}).source[Instruction::condition_index] = r(guard);
    code.emit_access(Opcode::LoadShared, address, {4}, 4);
    CoreBench& bench = add_bench();
    bench.add_dispatch(code.build_kernel(2 * warp_size, 8192), 1);
    CoreBench::run_simulation();
    EXPECT_EQ(bench.get_counter("core.shared_memory.passes"), 5 + 2 * warp_size);
    EXPECT_EQ(bench.get_counter("core.load_store_instructions"), 4);
    EXPECT_EQ(bench.get_counter("core.branches"), 0);
}

}  // namespace
}  // namespace trilife
