#include <gmock/gmock.h>

#include <random>

#include "tests/model/sm/core_bench.h"

namespace trilife {
namespace {

using enum Opcode;
using testing::HasSubstr;

/// Emits `count` instructions, each of which depends on the instruction `chain_count` positions earlier.
void emit_chains(TestAssembler& code, Opcode opcode, int count, int chain_count) {
    for (int i = 0; i < count; ++i) {
        std::array<Source, 4> sources{};
        std::fill_n(sources.begin(), get_opcode_info(opcode).source_count, r(i % chain_count));
        code.emit(opcode, i % chain_count, sources);
    }
}

Program make_chain_program(Opcode opcode, int count, int chain_count, int register_count = 0) {
    TestAssembler code;
    emit_chains(code, opcode, count, chain_count);
    return code.build_program(register_count);
}

/// All benches of a test run concurrently, because SystemC elaborates only once.
class ShaderCoreTest : public testing::Test {
protected:
    using Setup = std::function<void(SmConfig&)>;

    CoreBench& add_bench(const Setup& setup = {}) {
        SmConfig& config = configs_.emplace_back();
        if (setup) setup(config);
        return benches_.add("bench", config);
    }

    /// Adds a bench that runs `warp_count` warps of `program` with warm caches.
    CoreBench& add_timed_bench(const Program& program, int warp_count, const Setup& setup = {}) {
        CoreBench& core_bench = add_bench(setup);
        const Ref<Draw> draw = core_bench.make_draw(program);
        core_bench.add_warps(draw, warp_count, core_bench.warm_up_caches(draw));
        return core_bench;
    }

    /// Adds a bench for each program. Returns a function that, after the simulation, gives the cycles of
    /// `variant` minus those of `baseline`.
    std::function<Cycle()> measure_extra_cycles(const Program& baseline, const Program& variant,
                                                int warp_count, const Setup& setup = {}) {
        return [baseline_bench = &add_timed_bench(baseline, warp_count, setup),
                variant_bench = &add_timed_bench(variant, warp_count, setup)] {
            return variant_bench->get_cycles_after_warm_up() - baseline_bench->get_cycles_after_warm_up();
        };
    }

    SmConfig default_config_;

private:
    std::deque<SmConfig> configs_;
    ModuleArray<CoreBench> benches_;
};

TEST_F(ShaderCoreTest, DependentInstructionWaitsForPipeLatency) {
    std::vector<std::pair<Opcode, std::function<Cycle()>>> cases;
    for (const Opcode opcode : {FloatFma, IntAdd, HalfFma, Floor, Exp2})
        cases.emplace_back(opcode, measure_extra_cycles(make_chain_program(opcode, 10, 1),
                                                        make_chain_program(opcode, 60, 1), 1));
    const auto get_slow_sfu_cycles =
        measure_extra_cycles(make_chain_program(Sin, 10, 1), make_chain_program(Sin, 60, 1), 1,
                             [](SmConfig& c) { c.sfu.latency = 150; });
    CoreBench::run_simulation();
    for (const auto& [opcode, get_extra_cycles] : cases)
        EXPECT_EQ(get_extra_cycles(),
                  50 * default_config_.get_pipe_config(get_opcode_info(opcode).pipe).latency);
    EXPECT_EQ(get_slow_sfu_cycles(), 50 * 150);
}

TEST_F(ShaderCoreTest, IssueRateIsMinimumOfPipeAndDispatchWidth) {
    struct Case {
        Opcode opcode;
        int lanes, dispatch_units;
        std::function<Cycle()> get_extra_cycles;
    };
    std::vector<Case> cases{{FloatFma, 128, 2}, {FloatFma, 64, 2}, {FloatFma, 192, 2}, {FloatFma, 256, 1},
                            {HalfFma, 128, 2},  {HalfFma, 64, 2},  {Exp2, 32, 2},      {Exp2, 12, 1}};
    for (Case& test_case : cases)
        test_case.get_extra_cycles =
            measure_extra_cycles(make_chain_program(test_case.opcode, 120, 24),
                                 make_chain_program(test_case.opcode, 360, 24), 4, [&](SmConfig& c) {
                                     (test_case.opcode == Exp2      ? c.sfu
                                      : test_case.opcode == HalfFma ? c.fp16
                                                                    : c.fp32)
                                         .lanes = test_case.lanes;
                                     c.dispatch_units = test_case.dispatch_units;
                                 });
    CoreBench::run_simulation();
    for (const Case& test_case : cases)
        EXPECT_NEAR(
            test_case.get_extra_cycles(),
            240.0 * 4 * warp_size / std::min(test_case.lanes, 4 * test_case.dispatch_units * warp_size), 1)
            << test_case.lanes;
}

TEST_F(ShaderCoreTest, DualIssueNeedsAnIndependentInstructionAndAnotherUnit) {
    const auto make_pair_program = [](int count, bool is_dependent) {
        TestAssembler code;
        for (int i = 0; i < count; ++i) {
            code.emit(FloatAdd, i % 16, {r(i % 16), r(i % 16)});
            code.emit(IntAdd, 16 + i % 16, {r(is_dependent ? i % 16 : 16 + i % 16), Source::make_zero()});
        }
        return code.build_program();
    };
    const Setup use_separate_integer_pipe = [](SmConfig& c) { c.integer_on_cores = false; };
    const auto get_dual_issue_cycles = measure_extra_cycles(
        make_pair_program(32, false), make_pair_program(96, false), 1, use_separate_integer_pipe);
    const auto get_shared_pipe_cycles =
        measure_extra_cycles(make_pair_program(32, false), make_pair_program(96, false), 1);
    const auto get_dependent_cycles = measure_extra_cycles(
        make_pair_program(32, true), make_pair_program(96, true), 1, use_separate_integer_pipe);
    CoreBench::run_simulation();
    EXPECT_EQ(get_dual_issue_cycles(), 64);
    EXPECT_EQ(get_shared_pipe_cycles(), 128);
    EXPECT_EQ(get_dependent_cycles(), 64 * default_config_.fp32.latency);
}

TEST_F(ShaderCoreTest, RegisterBankConflictsSerializeReads) {
    const auto make_strided_program = [](int count, int stride, bool should_alternate) {
        TestAssembler code;
        for (int i = 0; i < count; ++i) {
            const int first_register = 16 + (should_alternate ? i % 2 * 16 : 0);
            code.emit(FloatFma, i % 16,
                      {r(first_register), r(first_register + stride), r(first_register + 2 * stride)});
        }
        return code.build_program();
    };
    const auto measure_strided_cycles = [&](int stride, bool should_alternate, const Setup& setup = {}) {
        return measure_extra_cycles(make_strided_program(32, stride, should_alternate),
                                    make_strided_program(96, stride, should_alternate), 1, setup);
    };
    const auto get_no_conflict_cycles = measure_strided_cycles(1, true),
               get_two_way_cycles = measure_strided_cycles(2, true),
               get_three_way_cycles = measure_strided_cycles(4, true),
               get_reuse_cycles = measure_strided_cycles(4, false);
    const auto get_no_reuse_cycles =
        measure_strided_cycles(4, false, [](SmConfig& c) { c.operand_reuse = false; });
    const auto get_two_port_cycles = measure_strided_cycles(4, true, [](SmConfig& c) { c.bank_ports = 2; });
    CoreBench::run_simulation();
    EXPECT_THAT((std::vector{get_no_conflict_cycles(), get_two_way_cycles(), get_three_way_cycles(),
                             get_reuse_cycles(), get_no_reuse_cycles(), get_two_port_cycles()}),
                testing::ElementsAre(64, 128, 192, 64, 192, 128));
}

TEST_F(ShaderCoreTest, RegisterCountLimitsOccupancy) {
    constexpr int warp_count = 192, read_count = 4;
    constexpr Cycle latency = 20000;
    // Each scheduler has 16,384 registers. A warp uses 32 times the per-thread count, rounded up to a
    // multiple of 8.
    const std::vector<std::pair<int, int>> occupancy_cases{{32, 64}, {33, 48}, {64, 32}, {128, 16}, {255, 8}};
    std::vector<CoreBench*> benches;
    for (const auto& [register_count, expected] : occupancy_cases) {
        EXPECT_EQ(default_config_.compute_occupancy(register_count), expected);
        TestAssembler code;
        for (int i = 0; i < read_count; ++i) code.emit(Texture, 0, {r(0)});
        code.emit_output(0, 0);
        CoreBench& core_bench = *benches.emplace_back(&add_bench());
        core_bench.texture_latency = latency;
        core_bench.add_warps(core_bench.make_draw(code.build_program(register_count)), warp_count);
    }
    CoreBench::run_simulation();
    for (std::size_t i = 0; i < benches.size(); ++i) {
        const Cycle cycles = benches[i]->shaded_pixels.cycles.back();
        EXPECT_EQ(cycles / (read_count * latency), warp_count / occupancy_cases[i].second);
        EXPECT_NEAR(1.0 * benches[i]->get_counter("core.resident_warp_cycles") / cycles,
                    occupancy_cases[i].second, 0.2);
        EXPECT_GT(benches[i]->get_counter("core.slots_texture"), 0.99 * 8 * cycles);
        EXPECT_EQ(benches[i]->shaded_pixels.packets.back()->outputs[0].bits[7], read_count);
    }
}

/// Returns a program in which lanes below `split_lane` run 40 dependent instructions and the other lanes run
/// 25.
Program make_if_else_program(std::uint32_t split_lane) {
    TestAssembler code;
    code.emit_lane_id(1);
    code.emit_with_immediate(UintCompare, 1, 1, split_lane, Relation::equal | Relation::greater);
    const std::uint32_t else_branch = code.emit_branch(r(1));
    emit_chains(code, FloatAdd, 40, 1);
    const std::uint32_t end_branch = code.emit_branch(Source::make_true());
    code.bind_branch_target(else_branch);
    emit_chains(code, FloatAdd, 25, 1);
    code.bind_branch_target(end_branch);
    return code.build_program();
}

TEST_F(ShaderCoreTest, DivergentWarpExecutesBothPaths) {
    const auto get_divergence_cycles =
        measure_extra_cycles(make_if_else_program(32), make_if_else_program(8), 1);
    CoreBench &divergent_bench = add_timed_bench(make_if_else_program(8), 0),
              &uniform_bench = add_timed_bench(make_if_else_program(0), 0);
    CoreBench::run_simulation();
    // The else path's first instruction dual-issues with its Join, and the final Join with its last
    // instruction. The else path directly follows the first path's branch, so that branch has no jump
    // latency.
    EXPECT_EQ(get_divergence_cycles(), 24 * default_config_.fp32.latency - default_config_.jump_latency + 1);
    EXPECT_EQ(uniform_bench.get_counter("core.warp_instructions"), 16 * (3 + 26 + 2));
    EXPECT_EQ(uniform_bench.get_counter("core.divergent_branches"), 0);
    EXPECT_EQ(divergent_bench.get_counter("core.warp_instructions"), 16 * (3 + 41 + 26 + 2));
    EXPECT_EQ(divergent_bench.get_counter("core.thread_instructions"), 16 * (5 * 32 + 41 * 8 + 26 * 24));
    EXPECT_EQ(divergent_bench.get_counter("core.branches"), 16 * 2);
    EXPECT_EQ(divergent_bench.get_counter("core.divergent_branches"), 16);
}

TEST_F(ShaderCoreTest, DivergenceLatencyAppliesToTheSplitAndToTheSwitchOfPaths) {
    const auto set_latency = [](SmConfig& c) { c.divergence_latency = 50; };
    const auto get_baseline_cycles =
                   measure_extra_cycles(make_if_else_program(32), make_if_else_program(8), 1),
               get_cycles =
                   measure_extra_cycles(make_if_else_program(32), make_if_else_program(8), 1, set_latency);
    CoreBench::run_simulation();
    // The else path's first instruction also waits for the last result of the first path, which the latency
    // hides.
    EXPECT_NEAR(get_cycles() - get_baseline_cycles(), 2 * 50, default_config_.fp32.latency);
}

TEST_F(ShaderCoreTest, PolicyDeterminesWarpCompletionOrder) {
    const auto add_policy_bench = [&](SchedulingPolicy policy) {
        return &add_timed_bench(make_chain_program(FloatFma, 398, 8), 4, [&](SmConfig& c) {
            c.schedulers = 1;
            c.fp32.lanes = 32;
            c.policy = policy;
            c.active_warps = 2;
            c.greedy_cycles = 200;
        });
    };
    const std::array benches{add_policy_bench(SchedulingPolicy::GreedyThenOldest),
                             add_policy_bench(SchedulingPolicy::LooseRoundRobin),
                             add_policy_bench(SchedulingPolicy::TwoLevel),
                             add_policy_bench(SchedulingPolicy::GreedyThenRoundRobin)};
    CoreBench::run_simulation();
    const std::array<std::array<int, 4>, 4> expected_end_cycles{
        {{400, 800, 1200, 1600}, {1600, 1600, 1600, 1600}, {800, 800, 1600, 1600}, {1000, 1200, 1400, 1600}}};
    for (int policy = 0; policy < 4; ++policy)
        for (int warp = 0; warp < 4; ++warp)
            EXPECT_NEAR(benches[policy]->shaded_pixels.cycles[16 + warp] - CoreBench::warm_up_end_cycle,
                        default_config_.launch_latency + expected_end_cycles[policy][warp], 16)
                << policy << " " << warp;
}

TEST_F(ShaderCoreTest, GreedyCyclesBoundTheWaitOfAnOlderWarp) {
    constexpr int long_count = 400;
    const auto add_limited_bench = [&](int greedy_cycles) {
        CoreBench& bench = add_bench([=](SmConfig& c) {
            c.schedulers = 1;
            c.dispatch_units = 1;
            c.greedy_cycles = greedy_cycles;
        });
        const Ref<Draw> older = bench.make_draw(make_chain_program(Exp2, 2, 1)),
                        younger = bench.make_draw(make_chain_program(FloatFma, long_count, 8));
        for (const Cycle cycle : {Cycle{0}, Cycle{CoreBench::warm_up_end_cycle}}) {
            bench.add_warps(older, 1, cycle);
            bench.add_warps(younger, 1, cycle);
        }
        return &bench;
    };
    const CoreBench *greedy = add_limited_bench(1000), *limited = add_limited_bench(4);
    CoreBench::run_simulation();
    EXPECT_GT(greedy->shaded_pixels.cycles.at(2) - CoreBench::warm_up_end_cycle, long_count);
    EXPECT_LT(limited->shaded_pixels.cycles.at(2) - CoreBench::warm_up_end_cycle, long_count / 4);
}

TEST_F(ShaderCoreTest, ConditionLatencyDelaysBranchesAndNotSelects) {
    const auto make_program = [](Opcode reader, int count) {
        TestAssembler code;
        for (int i = 0; i < count; ++i) {
            code.emit_with_immediate(UintCompare, 1, 0, 0, Relation::less);
            if (reader == Branch)
                code.bind_branch_target(code.emit_branch(r(1)));
            else
                code.emit(Select, 0, {r(1), r(2), r(3)});
        }
        return code.build_program();
    };
    constexpr int count = 10, latency = 9;
    std::vector<std::array<CoreBench*, 2>> benches;
    for (const Opcode reader : {Branch, Select})
        benches.push_back({&add_timed_bench(make_program(reader, count), 1),
                           &add_timed_bench(make_program(reader, count), 1,
                                            [](SmConfig& c) { c.condition_latency = int{latency}; })});
    CoreBench::run_simulation();
    EXPECT_EQ(benches[0][1]->get_cycles_after_warm_up() - benches[0][0]->get_cycles_after_warm_up(),
              count * latency);
    EXPECT_EQ(benches[1][1]->get_cycles_after_warm_up(), benches[1][0]->get_cycles_after_warm_up());
}

TEST_F(ShaderCoreTest, FullTextureQueueStallsTheWarpUntilTheUnitAcceptsAnInstruction) {
    constexpr int read_count = 8;
    const auto get_extra_cycles = [&](int queue_depth) {
        return measure_extra_cycles(
            make_chain_program(Texture, 0, 1),
            [] {
                TestAssembler code;
                for (int i = 0; i < read_count; ++i) code.emit(Texture, 1 + i, {r(0)});
                return code.build_program();
            }(),
            1, [=](SmConfig& c) { c.texture_queue = queue_depth; });
    };
    const auto get_shallow_cycles = get_extra_cycles(1), get_deep_cycles = get_extra_cycles(read_count);
    CoreBench::run_simulation();
    // An entry is held until the acceptance has returned, and not for the 200 cycles of the texture unit.
    const int round_trip = default_config_.texture.latency + default_config_.return_latency;
    const int issue_interval = warp_size * default_config_.schedulers / default_config_.texture.lanes;
    EXPECT_EQ(get_shallow_cycles() - get_deep_cycles(), (read_count - 1) * (round_trip - issue_interval));
}

TEST_F(ShaderCoreTest, ReservesCapacityForOnePixelWarp) {
    std::vector<CoreBench*> benches;
    for (const int register_count : {8, 200}) {
        TestAssembler code;
        code.emit(Texture, 0, {r(0)});
        CoreBench& core_bench = *benches.emplace_back(&add_bench());
        core_bench.texture_latency = 50'000;
        core_bench.add_warps(core_bench.make_draw(code.build_program(register_count)), 100, 0, Stage::Vertex);
        core_bench.add_warps(core_bench.make_draw(TestAssembler().build_program(register_count)), 1, 1000);
    }
    CoreBench::run_simulation();
    for (const CoreBench* core_bench : benches) {
        EXPECT_LT(core_bench->shaded_pixels.cycles.at(0), 2000);
        EXPECT_EQ(core_bench->shaded_vertices.packets.size(), 100U);
    }
}

TEST_F(ShaderCoreTest, LocalMemoryLargerThanL1CausesTraffic) {
    const auto add_spill_bench = [&](std::uint32_t word_count) {
        TestAssembler code;
        code.program.header.local_word_count = word_count;
        code.emit_input(0, 0);
        for (std::uint32_t i = 0; i < word_count; ++i)
            code.emit(StoreLocal, -1, {Source::make_zero(), r(0)}, i);
        for (std::uint32_t i = 0; i < word_count; ++i) code.emit(LoadLocal, 1, {Source::make_zero()}, i);
        code.emit_output(0, 1);
        CoreBench& core_bench = add_bench();
        core_bench.add_warps(core_bench.make_draw(code.build_program()), 1);
        return &core_bench;
    };
    CoreBench *small_spill = add_spill_bench(20), *large_spill = add_spill_bench(400);
    CoreBench::run_simulation();
    EXPECT_EQ(small_spill->get_counter("l1.local_bytes"), 2 * 20 * 128);
    EXPECT_TRUE(small_spill->local_sink.packets.empty());
    EXPECT_EQ(large_spill->local_sink.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 400U * 128);
    EXPECT_EQ(large_spill->local_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND), 400U * 128);
    EXPECT_EQ(large_spill->shaded_pixels.packets[0]->outputs[0].bits[5], 5U);
    // The local memory of warp slot 0 of SM 1.
    const Address slot_address = CoreBench::local_memory_address + Address{64} * 400 * 128;
    for (const Transaction& request : large_spill->local_sink.packets)
        EXPECT_LT(request->get_address() - slot_address, 400U * 128);
}

TEST_F(ShaderCoreTest, L1BandwidthLimitsAttributeReads) {
    CoreBench& core_bench = add_bench([](SmConfig& c) { c.l1.bandwidth = 16; });
    for (int i = 0; i < 20; ++i)
        core_bench.ring_reads.enqueue(MemoryRequest::make_read(0, 128, Client::Attribute));
    CoreBench::run_simulation();
    EXPECT_EQ(core_bench.attribute_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND), 20U * 128);
    EXPECT_NEAR(core_bench.ring_reads.response_cycles.at(19) - core_bench.ring_reads.response_cycles[0],
                19 * 128 / 16.0, 1);
}

TEST_F(ShaderCoreTest, CachesKeepCodeAndConstantsUntilTheEpochChanges) {
    TestAssembler code;
    for (std::uint32_t i = 0; i < 64; ++i) code.emit(IntAdd, 0, {r(0), Source::make_constant()}, 4 * i);
    code.emit_output(0, 0);
    const Program program = code.build_program();
    std::vector<CoreBench*> benches;
    for (const std::uint32_t epoch : {0, 1}) {
        CoreBench& core_bench = *benches.emplace_back(&add_bench());
        const Ref<Draw> first_draw = core_bench.make_draw(program),
                        second_draw = core_bench.make_draw(program);
        second_draw->programs[Stage::Pixel] = first_draw->programs[Stage::Pixel];
        second_draw->cache_epoch = epoch;
        second_draw->constants[0].bytes[0] = 100;
        core_bench.add_warps(second_draw, 4, core_bench.warm_up_caches(first_draw));
    }
    CoreBench::run_simulation();
    const Address code_bytes =
        round_up(program.get_size_bytes(), Address{256}) - Program::code_offset / 256 * 256;
    for (const std::uint64_t epoch : {0, 1}) {
        EXPECT_EQ(benches[epoch]->instruction_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND),
                  (1 + epoch) * code_bytes);
        EXPECT_EQ(benches[epoch]->constant_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND),
                  (1 + epoch) * 256);
        EXPECT_EQ(benches[epoch]->shaded_pixels.packets.front()->outputs[0].bits[0], 63U * 32);
        EXPECT_EQ(benches[epoch]->shaded_pixels.packets.back()->outputs[0].bits[0], 63U * 32 + 100);
    }
    EXPECT_GT(benches[1]->get_cycles_after_warm_up(),
              benches[0]->get_cycles_after_warm_up() + 4 * CoreBench::memory_latency);
}

TEST_F(ShaderCoreTest, RetainedInstructionsSurviveAnEpochAndNotANewProgram) {
    const Program program = make_chain_program(FloatAdd, 64, 1);
    std::vector<CoreBench*> benches;
    for (const bool is_reloaded : {false, true}) {
        CoreBench& core_bench =
            *benches.emplace_back(&add_bench([](SmConfig& c) { c.retain_instructions = true; }));
        const Ref<Draw> first_draw = core_bench.make_draw(program),
                        second_draw = core_bench.make_draw(program);
        LoadedProgram loaded = *first_draw->programs[Stage::Pixel];
        loaded.unique_id += is_reloaded;
        second_draw->programs = {};
        second_draw->programs[Stage::Pixel] = std::make_shared<LoadedProgram>(loaded);
        second_draw->cache_epoch = 1;
        core_bench.add_warps(second_draw, 4, core_bench.warm_up_caches(first_draw));
    }
    CoreBench::run_simulation();
    const auto retained_bytes = benches[0]->instruction_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND);
    EXPECT_EQ(benches[1]->instruction_sink.count_transferred_bytes(tlm::TLM_READ_COMMAND),
              2 * retained_bytes);
}

TEST_F(ShaderCoreTest, RejectsShaderWithTooManyRegisters) {
    CoreBench& core_bench = add_bench([](SmConfig& c) { c.registers = 8192; });
    core_bench.add_warps(core_bench.make_draw(TestAssembler().build_program(65)), 1);
    EXPECT_THAT(CoreBench::run_simulation,
                testing::ThrowsMessage<InputError>(HasSubstr("needs 65 registers per thread")));
}

TEST_F(ShaderCoreTest, WatchdogReportsInfiniteLoopEarly) {
    TestAssembler code;
    emit_chains(code, IntAdd, 9, 3);
    code.emit_branch(Source::make_true(), 2);
    CoreBench& core_bench = add_bench();
    core_bench.add_warps(core_bench.make_draw(code.build_program()), 64);
    EXPECT_THAT(CoreBench::run_simulation,
                testing::ThrowsMessage<SimulationError>(testing::ContainsRegex(
                    "draw 1: the pixel shader .* warp [0-9]+ of SM 1 is at instruction 2 .iadd")));
}

TEST_F(ShaderCoreTest, WatchdogDetectsInfiniteLoopAfterLongFiniteWarp) {
    TestAssembler code;  // The loop terminates only in the first warp.
    code.emit_input(0, 0);
    code.emit(Shuffle, 0, {r(0), Source::make_zero()});
    code.emit_with_immediate(UintCompare, 0, 0, 0, Relation::equal);
    const std::uint32_t loop_start = code.get_next_address();
    code.emit(IntAdd, 1, {r(1), r(0)});
    code.emit_with_immediate(IntCompare, 2, 1, static_cast<std::uint32_t>(-100'000), Relation::greater);
    code.emit_branch(r(2), loop_start);
    CoreBench& core_bench = add_bench([](SmConfig& c) { c.watchdog = 1'000'000; });
    core_bench.add_warps(core_bench.make_draw(code.build_program()), 64);
    EXPECT_THROW(CoreBench::run_simulation(), SimulationError);
    EXPECT_LT(core_bench.get_counter("core.thread_instructions"), 64 * 20'000 * warp_size);
}

/// Returns a program with an input-dependent loop and branch around random instructions for every pipe.
Program make_random_program(std::mt19937& random) {
    TestAssembler code;
    code.program.header.local_word_count = 8;
    const auto pick_register = [&] { return static_cast<int>(random() % 6); };
    const auto emit_random_block = [&] {
        for (auto remaining_count = random() % 12; remaining_count > 0; --remaining_count)
            switch (random() % 9) {
                case 0: code.emit(Texture, pick_register(), {r(pick_register())}); break;
                case 1: code.emit(LoadLocal, pick_register(), {r(7)}, pick_register()); break;
                case 2: code.emit(StoreLocal, -1, {r(7), r(pick_register())}, pick_register()); break;
                case 3: code.emit(LoadConstant, pick_register(), {r(8)}, 60); break;
                case 4: code.emit(Exp2, pick_register(), {r(pick_register())}); break;
                case 5:
                    code.emit(IntAdd, pick_register(), {r(pick_register()), Source::make_constant()},
                              random() % 256 * 4);
                    break;
                case 6: code.emit_input(pick_register(), 0); break;
                default:
                    code.emit(IntMad, pick_register(),
                              {r(pick_register()), r(pick_register()), r(pick_register())});
            }
    };
    code.emit_input(8, 0);
    code.emit_with_immediate(And, 7, 8, 3);
    code.emit_with_immediate(And, 6, 8, 7);
    const std::uint32_t loop_start = code.get_next_address();
    emit_random_block();
    const std::uint32_t skip_branch = code.emit_branch(r(7));
    emit_random_block();
    code.bind_branch_target(skip_branch);
    code.emit_with_immediate(UintShiftRight, 6, 6, 1);
    code.program.code[code.emit_branch(r(6))].word = loop_start;
    code.emit(Join, -1);
    code.emit(Discard, -1, {r(7)});
    code.emit_output(0, pick_register());
    emit_random_block();
    return code.build_program(static_cast<int>(random() % 100));
}

struct CountingObserver : CoreObserver {
    void on_issue(const WarpTask&, std::uint32_t, LaneMask, bool) override { ++instruction_count; }
    void on_stall(const WarpTask&, std::uint32_t, Stall cause, Cycle cycles) override {
        stall_cycles[static_cast<int>(cause)] += cycles;
    }
    void on_finish(const WarpTask&, int, const LaneCounts& counts) override {
        for (const std::uint32_t count : counts.instructions.bits) thread_instruction_count += count;
    }

    std::int64_t instruction_count = 0, thread_instruction_count = 0;
    std::array<Cycle, stall_count> stall_cycles{};
};

TEST_F(ShaderCoreTest, LookAheadAndObserverPreserveTimingAndAllSlotsAreCounted) {
    constexpr int seed_count = 12;
    std::vector<CoreBench*> benches;
    std::array<CountingObserver, seed_count> observers;
    std::array<int, seed_count> slots_per_cycle{};
    for (int i = 0; i < 2 * seed_count; ++i) {
        std::mt19937 random(i / 2);
        const auto next_random_int = [&](int max_value) {
            return static_cast<int>(1 + random() % max_value);
        };
        CoreBench& core_bench = *benches.emplace_back(&add_bench([&](SmConfig& c) {
            c.schedulers = next_random_int(4);
            c.dispatch_units = next_random_int(3);
            c.warps = 4 + next_random_int(40);
            c.policy = static_cast<SchedulingPolicy>(i / 2 % 4);
            c.launch_latency = next_random_int(90);
            c.return_latency = next_random_int(40);
            c.sfu.latency = next_random_int(100);
            c.textures_in_flight = next_random_int(6);
            c.loads_in_flight = next_random_int(6);
            c.greedy_cycles = next_random_int(12);
            c.texture_queue = next_random_int(4);
            c.graphics_warps = 1 + next_random_int(40);
            c.instruction_buffer = 256 * next_random_int(8);
            c.constant_buffer = 64 * next_random_int(8);
            slots_per_cycle[i / 2] = c.schedulers * c.dispatch_units;
        }));
        if (i % 2) {
            core_bench.core.disable_look_ahead();
            core_bench.core.set_observer(observers[i / 2]);
        }
        for (int draw_index = 0; draw_index < 6; ++draw_index) {
            const Ref<Draw> next_draw = core_bench.make_draw(make_random_program(random));
            next_draw->cache_epoch = draw_index / 2;
            core_bench.add_warps(next_draw, 5, Cycle{300} * draw_index, Stage::Vertex);
            core_bench.add_warps(next_draw, 15, Cycle{300} * draw_index, Stage::Pixel, 0xfff0ff7f);
        }
    }
    CoreBench::run_simulation();
    const Cycle cycles =
        benches[0]->core.get_clock().time_to_cycles(get_kernel_time() + Stepper::max_run_ahead_time);
    for (std::size_t seed = 0; seed < seed_count; ++seed) {
        SCOPED_TRACE(seed);
        const CoreBench &look_ahead_bench = *benches[2 * seed], &stepped_bench = *benches[2 * seed + 1];
        ASSERT_EQ(look_ahead_bench.shaded_pixels.cycles.size(), 90U);
        EXPECT_EQ(look_ahead_bench.shaded_pixels.cycles, stepped_bench.shaded_pixels.cycles);
        EXPECT_EQ(look_ahead_bench.shaded_vertices.cycles, stepped_bench.shaded_vertices.cycles);
        EXPECT_EQ(look_ahead_bench.get_counter("core.helper_lanes"), 90 * 5);
        EXPECT_EQ(look_ahead_bench.get_counter("core.warp_instructions"), observers[seed].instruction_count);
        EXPECT_EQ(look_ahead_bench.get_counter("core.thread_instructions"),
                  observers[seed].thread_instruction_count);
        std::int64_t counted_slots = look_ahead_bench.get_counter("core.warp_instructions") +
                                     look_ahead_bench.get_counter("core.slots_unpaired");
        EXPECT_LE(look_ahead_bench.get_counter("core.slots_unpaired"),
                  2 * look_ahead_bench.get_counter("core.warp_instructions"));
        for (int cause = 0; cause < stall_count; ++cause) {
            const std::string name = "core.slots_" + std::string(stall_names[cause]);
            counted_slots += look_ahead_bench.get_counter(name);
            EXPECT_EQ(look_ahead_bench.get_counter(name), stepped_bench.get_counter(name)) << name;
            EXPECT_EQ(look_ahead_bench.get_counter(name) > 0 && cause > 0,
                      observers[seed].stall_cycles[cause] > 0)
                << name;
        }
        EXPECT_EQ(counted_slots, cycles * slots_per_cycle[seed]);
    }
}

}  // namespace
}  // namespace trilife
