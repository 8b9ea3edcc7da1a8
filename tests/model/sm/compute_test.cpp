#include <gmock/gmock.h>

#include <deque>
#include <numeric>
#include <random>

#include "model/functional/compute/shader_runner.h"
#include "model/hw/isa/shader_error.h"
#include "tests/model/sm/core_bench.h"

namespace trilife {
namespace {

using enum Opcode;
using std::uint32_t;
using testing::HasSubstr;

// The registers that `begin_kernel` sets.
constexpr int local_id = 10, workgroup_id = 11, zero = 12, one = 13, local_address = 14, global_address = 15;

/// Starts a kernel whose workgroups have `size` threads. The two addresses are the ids times 4 bytes.
TestAssembler begin_kernel(uint32_t size) {
    TestAssembler code;
    code.emit_input(local_id, 0);
    code.emit_input(workgroup_id, 1);
    code.emit_constant(one, 1);
    code.emit_with_immediate(ShiftLeft, local_address, local_id, 2);
    code.emit(IntMad, global_address, {r(workgroup_id), Source::make_immediate(), r(local_address)},
              4 * size);
    return code;
}

/// Emits a branch that the lanes take in which `source` has `relation` to `value`.
uint32_t emit_branch_if(TestAssembler& code, int source, int relation, uint32_t value, uint32_t target = 0) {
    code.emit_with_immediate(UintCompare, 9, source, value, relation);
    return code.emit_branch(r(9), target);
}

/// Runs `dispatch` without timing on zeroed memory, and returns the memory.
std::vector<std::uint8_t> run_functionally(const Dispatch& dispatch, std::int64_t watchdog_limit = 1 << 24) {
    std::vector<std::uint8_t> memory(1 << 20);
    ShaderRunner(watchdog_limit).run_dispatch(dispatch, memory);
    return memory;
}

/// All benches of a test run concurrently, because SystemC elaborates only once.
class ComputeTest : public testing::Test {
protected:
    using Setup = std::function<void(SmConfig&)>;

    CoreBench& add_bench(const Setup& setup = {}) {
        SmConfig& config = configs_.emplace_back();
        if (setup) setup(config);
        return benches_.add("bench", config);
    }

    /// Checks that both modes end `kernel` with an error that contains `message`, at an instruction from
    /// `first` to `last`. Returns the bench of the timed run.
    const CoreBench& expect_diagnosis(const Program& kernel, uint32_t workgroup_count,
                                      const std::string& message, uint32_t first, uint32_t last,
                                      std::optional<uint32_t> barrier_index,
                                      std::int64_t watchdog_limit = 1 << 24) {
        CoreBench& bench = add_bench([=](SmConfig& c) { c.watchdog = watchdog_limit; });
        const DispatchRef dispatch = bench.add_dispatch(kernel, workgroup_count);
        const auto matcher = testing::Throws<ShaderError>(
            testing::AllOf(testing::Property(&ShaderError::what,
                                             testing::AllOf(HasSubstr("dispatch 1"), HasSubstr(message))),
                           testing::Field(&ShaderError::instruction_index,
                                          testing::AllOf(testing::Ge(first), testing::Le(last))),
                           testing::Field(&ShaderError::barrier_index, barrier_index)));
        EXPECT_THAT([&] { run_functionally(*dispatch, watchdog_limit); }, matcher);
        EXPECT_THAT(CoreBench::run_simulation, matcher);
        return bench;
    }

    /// Adds a bench that runs one workgroup of `kernel` with warm instruction caches. Returns a function that
    /// gives its cycles after the simulation.
    std::function<Cycle()> time_workgroup(const Program& kernel, const Setup& setup) {
        CoreBench& bench = add_bench(setup);
        // Consecutive workgroups start at different schedulers, so one workgroup does not warm them all.
        bench.workgroup_source.enqueue({bench.add_dispatch(kernel, 8)}, CoreBench::warm_up_end_cycle);
        return [&bench] { return bench.finished_workgroups.cycles.back() - CoreBench::warm_up_end_cycle; };
    }

private:
    std::deque<SmConfig> configs_;
    ModuleArray<CoreBench> benches_;
};

TEST_F(ComputeTest, BankPassesFollowFromTheStrideAndTheBanks) {
    struct Case {
        Opcode opcode;
        int word_count, stride_words, banks, bank_bytes, pass_count, conflict_count;
    };
    std::vector<Case> cases{{LoadShared, 1, 0, 32, 4, 1, 0},  {LoadShared, 2, 2, 32, 4, 2, 0},
                            {LoadShared, 2, 4, 32, 4, 4, 2},  {LoadShared, 2, 0, 32, 4, 1, 0},
                            {LoadShared, 4, 4, 32, 4, 4, 0},  {LoadShared, 4, 8, 32, 4, 8, 4},
                            {LoadShared, 4, 0, 32, 4, 2, 0},  {StoreShared, 4, 32, 32, 4, 32, 28},
                            {LoadShared, 2, 2, 32, 8, 1, 0},  {LoadShared, 1, 32, 32, 8, 16, 15},
                            {LoadShared, 1, 32, 33, 4, 1, 0}, {AtomicShared, 1, 0, 32, 4, 32, 31},
                            {AtomicShared, 1, 1, 32, 4, 1, 0}};
    for (const int banks : {32, 16})
        for (const int stride : {1, 2, 3, 8, 32}) {
            const int pass_count = warp_size / banks * std::gcd(stride, banks);
            cases.push_back({stride % 2 ? StoreShared : LoadShared, 1, stride, banks, 4, pass_count,
                             pass_count - warp_size / banks});
        }
    constexpr int access_count = 16, warp_count = 8, pass_cycles = 3, atomic_cycles = 5;
    std::vector<CoreBench*> benches;
    for (const Case& test : cases) {
        TestAssembler code = begin_kernel(0);
        code.emit_lane_id(8);
        code.emit(IntMad, 8, {r(8), Source::make_immediate(), r(zero)}, 4 * test.stride_words);
        code.emit(Barrier, -1);
        for (int i = 0; i < access_count; ++i) {
            const auto get_register = [&](int word) { return word < test.word_count ? word : -1; };
            if (test.opcode == AtomicShared)
                code.emit_atomic(AtomicShared, AtomicOperation::Add, -1, 8, one);
            else
                code.emit_access(test.opcode, 8, {0, get_register(1), get_register(2), get_register(3)},
                                 16 * i);
        }
        benches.push_back(&add_bench([&](SmConfig& c) {
            c.shared_memory.banks = test.banks;
            c.shared_memory.bank_bytes = test.bank_bytes;
            c.shared_memory.pass_cycles = pass_cycles;
            c.shared_memory.atomic_cycles = atomic_cycles;
        }));
        const Program kernel = code.build_kernel(warp_count * warp_size, 8192);
        // The second workgroup runs alone, with warm instruction caches.
        const DispatchRef dispatch = benches.back()->add_dispatch(kernel, 1);
        benches.back()->workgroup_source.enqueue({dispatch}, CoreBench::warm_up_end_cycle);
    }
    CoreBench::run_simulation();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        SCOPED_TRACE(i);
        const int instruction_count = warp_count * access_count,
                  pass_count = instruction_count * cases[i].pass_count;
        EXPECT_EQ(benches[i]->get_counter("core.shared_memory.passes"), 2 * pass_count);
        EXPECT_EQ(benches[i]->get_counter("core.shared_memory.bank_conflicts"),
                  2 * instruction_count * cases[i].conflict_count);
        const Cycle bank_cycles =
            Cycle{pass_count} * (cases[i].opcode == AtomicShared ? atomic_cycles : pass_cycles);
        EXPECT_THAT(benches[i]->finished_workgroups.cycles.at(1) - CoreBench::warm_up_end_cycle - bank_cycles,
                    testing::AllOf(testing::Gt(0), testing::Lt(400)));
    }
}

TEST_F(ComputeTest, BankPassesAreReusedOnlyForTheSameAddressPattern) {
    TestAssembler code = begin_kernel(0);
    code.emit_with_immediate(ShiftLeft, 8, local_id, 3);
    code.emit_access(LoadShared, 8, {0});              // A stride of 2 words takes 2 passes.
    code.emit_access(LoadShared, local_address, {1});  // Consecutive words take 1 pass.
    code.emit_access(LoadShared, 8, {2}, 4);           // 2 passes.
    code.emit_with_immediate(ShiftLeft, 8, local_id, 5);
    code.emit_access(LoadShared, 8, {3});           // A stride of 8 words takes 8 passes.
    code.emit_access(LoadShared, 8, {8}, 4);        // It takes 8 passes, and sets every address to 0.
    code.emit_access(LoadShared, 8, {4});           // 1 pass.
    code.emit_access(LoadShared, 8, {0, 1, 2, 3});  // A broadcast of 128 bits takes 2 passes.
    CoreBench& bench = add_bench();
    bench.add_dispatch(code.build_kernel(warp_size, 8192), 1);
    CoreBench::run_simulation();
    EXPECT_EQ(bench.get_counter("core.shared_memory.passes"), 2 + 1 + 2 + 8 + 8 + 1 + 2);
}

TEST_F(ComputeTest, EachPortHasAnEqualShareOfTheBankBandwidth) {
    constexpr int load_count = 8;
    TestAssembler code = begin_kernel(0);
    code.emit_with_immediate(ShiftLeft, 8, local_id, 7);  // Each load takes 32 passes.
    for (int i = 0; i < load_count; ++i) code.emit_access(LoadShared, 8, {i});
    const auto time_with_ports = [&](int warp_count, int port_count) {
        return time_workgroup(code.build_kernel(static_cast<std::uint16_t>(warp_count * warp_size), 16384),
                              [=](SmConfig& c) { c.shared_memory.ports = port_count; });
    };
    const std::array get_cycles{time_with_ports(1, 1), time_with_ports(1, 2), time_with_ports(4, 1),
                                time_with_ports(4, 2)};
    CoreBench::run_simulation();
    // One warp can use only one port. Four warps use both, and only the last load of each port is slower.
    EXPECT_EQ(get_cycles[1]() - get_cycles[0](), load_count * 32);
    EXPECT_NEAR(get_cycles[3](), get_cycles[2](), 3 * 32);
}

TEST_F(ComputeTest, OnlyIncrementsWithoutAResultAreMerged) {
    struct Case {
        uint32_t operand;
        int destination, pass_count;
    };
    const std::array cases{Case{1, -1, 1}, Case{2, -1, 8}, Case{1, 0, 8}};
    std::vector<CoreBench*> benches;
    for (const Case& test : cases) {
        TestAssembler code = begin_kernel(warp_size);
        code.emit_with_immediate(And, 8, local_address, 12);  // Eight lanes share each of four words.
        code.emit_constant(7, test.operand);
        code.emit_atomic(AtomicShared, AtomicOperation::Add, test.destination, 8, 7);
        code.emit(Barrier, -1);
        code.emit_access(LoadShared, zero, {1});
        code.emit_access(StoreGlobal, global_address, {1});
        benches.push_back(&add_bench([](SmConfig& c) { c.shared_memory.merge_increments = true; }));
        benches.back()->add_dispatch(code.build_kernel(warp_size, 16), 1);
    }
    CoreBench::run_simulation();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        EXPECT_EQ(benches[i]->get_counter("core.shared_memory.passes"), cases[i].pass_count + 1) << i;
        EXPECT_EQ(benches[i]->read_word(0), 8 * cases[i].operand) << i;
    }
}

TEST_F(ComputeTest, OnlyWideAccessesHoldTheRegisterBanks) {
    TestAssembler code = begin_kernel(0);
    code.emit_access(LoadShared, zero, {0, 1});
    code.emit_access(LoadShared, zero, {0, 1, 2, 3});
    code.emit_access(StoreShared, zero, {0, 1, 2, 3});
    const Program kernel = code.build_kernel(warp_size, 16);
    CoreBench &baseline = add_bench(), &bench = add_bench([](SmConfig&c) { c.wide_access_cycles = 3; });
    baseline.add_dispatch(kernel, 1);
    bench.add_dispatch(kernel, 1);
    CoreBench::run_simulation();
    const int slots_per_cycle = SmConfig().dispatch_units;
    EXPECT_EQ(
        bench.get_counter("core.slots_bank_conflict") - baseline.get_counter("core.slots_bank_conflict"),
        2 * 3 * slots_per_cycle);
}

TEST_F(ComputeTest, ShufflesOccupyTheBanks) {
    constexpr int shuffle_count = 8, warp_count = 4;
    TestAssembler code = begin_kernel(0);
    for (int i = 0; i < shuffle_count; ++i) code.emit(ShuffleXor, i, {r(local_id), r(one)});
    const Program kernel = code.build_kernel(warp_count * warp_size);
    const auto get_fast_cycles =
        time_workgroup(kernel, [](SmConfig& c) { c.shared_memory.pass_cycles = 10; });
    const auto get_slow_cycles =
        time_workgroup(kernel, [](SmConfig& c) { c.shared_memory.pass_cycles = 13; });
    CoreBench::run_simulation();
    EXPECT_EQ(get_slow_cycles() - get_fast_cycles(), 3 * shuffle_count * warp_count);
}

TEST_F(ComputeTest, BarrierUnitServesOneWarpPerInterval) {
    constexpr int barrier_count = 10, warp_count = 16;
    TestAssembler code = begin_kernel(0);
    for (int i = 0; i < barrier_count; ++i) code.emit(Barrier, -1);
    const Program kernel = code.build_kernel(warp_count * warp_size);
    const auto get_fast_cycles = time_workgroup(kernel, [](SmConfig& c) { c.barrier_interval = 10; });
    const auto get_slow_cycles = time_workgroup(kernel, [](SmConfig& c) { c.barrier_interval = 12; });
    CoreBench::run_simulation();
    EXPECT_EQ(get_slow_cycles() - get_fast_cycles(), 2 * barrier_count * (warp_count - 1));
}

TEST_F(ComputeTest, FirstWarpsOfConsecutiveWorkgroupsUseDifferentSchedulers) {
    CoreBench& bench = add_bench();
    std::vector<int> schedulers;
    bench.core.warp_launched.add_listener(
        [&](const WarpTask&, int scheduler, int) { schedulers.push_back(scheduler); });
    bench.add_dispatch(begin_kernel(0).build_kernel(4 * warp_size), 4);
    CoreBench::run_simulation();
    EXPECT_THAT((std::array{schedulers.at(0), schedulers.at(4), schedulers.at(8), schedulers.at(12)}),
                testing::UnorderedElementsAre(0, 1, 2, 3));
}

TEST_F(ComputeTest, EarlyReleaseFreesResourcesBeforeTheStoresComplete) {
    const auto add_store_bench = [&](bool has_store, bool is_early) {
        TestAssembler code = begin_kernel(2 * warp_size);
        if (has_store) code.emit_access(StoreGlobal, global_address, {one});
        CoreBench& bench = add_bench([=](SmConfig& c) { c.early_workgroup_release = is_early; });
        bench.add_dispatch(code.build_kernel(2 * warp_size), 1);
        return &bench.finished_workgroups;
    };
    const auto *late = add_store_bench(true, false), *early = add_store_bench(true, true),
               *no_store = add_store_bench(false, true);
    CoreBench::run_simulation();
    const auto get_events = [](const PacketSink<Workgroup>* sink) {
        std::vector<int> events;
        for (const Workgroup& workgroup : sink->packets) events.push_back(workgroup.events);
        return events;
    };
    EXPECT_THAT(get_events(late), testing::ElementsAre(Workgroup::released | Workgroup::completed));
    EXPECT_THAT(get_events(no_store), testing::ElementsAre(Workgroup::released | Workgroup::completed));
    ASSERT_THAT(get_events(early), testing::ElementsAre(Workgroup::released, Workgroup::completed));
    EXPECT_EQ(early->cycles[1], late->cycles[0]);
    EXPECT_GT(early->cycles[1] - early->cycles[0], CoreBench::memory_latency);
}

TEST_F(ComputeTest, GraphicsWarpLimitLeavesTheOtherSlotsToWorkgroups) {
    CoreBench& bench = add_bench([](SmConfig& c) { c.graphics_warps = 8; });
    bench.texture_latency = 20'000;
    TestAssembler code;
    code.emit(Texture, 0, {r(0)});
    bench.add_dispatch(TestAssembler(code).build_kernel(8 * warp_size), 7);
    bench.add_warps(bench.make_draw(code.build_program()), 16);
    CoreBench::run_simulation();
    EXPECT_EQ(bench.finished_workgroups.cycles.back() / bench.texture_latency, 1);
    EXPECT_EQ(bench.shaded_pixels.cycles.at(7) / bench.texture_latency, 1);
    EXPECT_EQ(bench.shaded_pixels.cycles.at(8) / bench.texture_latency, 2);
}

TEST_F(ComputeTest, TheScarcestResourceLimitsOccupancy) {
    struct Case {
        std::uint16_t size;
        int register_count;
        uint32_t shared_bytes;
        int expected_count;
    };
    // The SM has 32 slots, 64 warps, 4 x 512 register rows, and 96 KiB of shared memory in granules of 256
    // bytes.
    const std::vector<Case> cases{{32, 16, 0, 32},
                                  {129, 16, 0, 64 / 5},
                                  {96, 65, 0, 4 * (512 / 72) / 3},
                                  {64, 16, 12289, 98304 / 12544},
                                  {1024, 64, 48 << 10, 1}};
    std::vector<CoreBench*> benches;
    std::vector<int> early_warp_counts(cases.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        TestAssembler code;
        code.emit(Texture, 0, {r(0)});
        const Program kernel =
            code.build_kernel(cases[i].size, cases[i].shared_bytes, cases[i].register_count);
        EXPECT_EQ(SmConfig().compute_workgroup_limit(kernel.header), cases[i].expected_count);
        CoreBench* bench = benches.emplace_back(&add_bench());
        bench->texture_latency = 5000;
        bench->add_dispatch(kernel, 2 * cases[i].expected_count);
        bench->core.warp_launched.add_listener([=, &early_warp_counts](const WarpTask&, int, int) {
            early_warp_counts[i] += bench->core.now() < bench->texture_latency;
        });
    }
    CoreBench::run_simulation();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        EXPECT_EQ(early_warp_counts[i],
                  cases[i].expected_count * divide_round_up<int>(cases[i].size, warp_size))
            << i;
        EXPECT_EQ(std::ssize(benches[i]->finished_workgroups.packets), 2 * cases[i].expected_count);
    }
}

TEST_F(ComputeTest, WorkgroupThatCannotFitNamesTheParameter) {
    const auto expect_error = [](const SmConfig& config, const ShaderHeader& header, const char* key) {
        EXPECT_THAT([&] { config.compute_workgroup_limit(header); },
                    testing::ThrowsMessage<InputError>(HasSubstr(key)));
    };
    SmConfig config;
    config.warps = 24;
    config.shared_memory.size = 1024;
    expect_error(config, {.workgroup_size = {32, 25, 1}}, "warps = 24");
    expect_error(config, {.register_count = 129, .workgroup_size = {32, 13, 1}}, "registers = 65536");
    expect_error(config, {.shared_memory_bytes = 1025}, "size = 1024");
}

TEST_F(ComputeTest, BarrierOrdersSharedMemoryAndIgnoresExitedWarps) {
    constexpr uint32_t size = 100, active_count = 64;
    TestAssembler code = begin_kernel(size);
    const uint32_t exit_branch = emit_branch_if(code, local_id, Relation::greater, active_count - 1);
    // The first warp stores late, so the second one would read zero without the barrier.
    const uint32_t skip_branch = emit_branch_if(code, local_id, Relation::greater, 31);
    code.emit(Texture, 5, {r(zero)});
    code.emit(IntAdd, 5, {r(5), r(5)});
    code.bind_branch_target(skip_branch);
    code.emit_access(LoadShared, local_address, {0});
    code.emit(IntAdd, 0, {r(0), r(global_address)});
    code.emit_access(StoreShared, local_address, {0});
    code.emit(Barrier, -1);
    code.emit_with_immediate(Xor, 1, local_address, 4 * 33);
    code.emit_access(LoadShared, 1, {2});
    code.emit_access(StoreGlobal, global_address, {2});
    code.bind_branch_target(exit_branch);
    CoreBench& bench = add_bench([](SmConfig& c) { c.workgroups = 1; });
    bench.texture_latency = 1000;
    bench.add_dispatch(code.build_kernel(size, 4 * size), 3);
    CoreBench::run_simulation();
    for (uint32_t i = 0; i < 3 * size; ++i)
        ASSERT_EQ(bench.read_word(i), i % size < active_count ? 4 * (i / size * size + (i % size ^ 33)) : 0)
            << i;
    EXPECT_EQ(bench.get_counter("core.workgroup_table.barriers"), 3);
    EXPECT_GT(bench.get_counter("core.slots_barrier"), 3 * 2 * 900);
}

TEST_F(ComputeTest, LoadsOverlapAndDeviceFencesWaitForStores) {
    constexpr Cycle latency = 10'000;
    const auto add_kernel = [&](const std::function<void(TestAssembler&)>& emit_body) {
        TestAssembler code = begin_kernel(32);
        emit_body(code);
        CoreBench& bench = add_bench();
        bench.global_sink.latency = latency * 9 / 10;  // The memory's clock is slower.
        bench.add_dispatch(code.build_kernel(32), 1);
        return &bench;
    };
    const CoreBench* loads = add_kernel([](TestAssembler& code) {
        for (int i = 0; i < 4; ++i) code.emit_access(LoadGlobal, global_address, {i}, 1024 * i);
        for (int i = 0; i < 4; ++i) code.emit(IntAdd, 4, {r(4), r(i)});
    });
    const auto add_fenced_stores = [&](MemoryScope scope) {
        return add_kernel([=](TestAssembler& code) {
            for (int i = 0; i < 3; ++i) {
                code.emit_access(StoreGlobal, global_address, {one}, 1024 * i);
                code.emit_fence(scope);
            }
        });
    };
    const CoreBench *workgroup_fences = add_fenced_stores(MemoryScope::Workgroup),
                    *device_fences = add_fenced_stores(MemoryScope::Device);
    CoreBench::run_simulation();
    EXPECT_EQ(loads->finished_workgroups.cycles.at(0) / latency, 1);
    EXPECT_EQ(workgroup_fences->finished_workgroups.cycles.at(0) / latency, 1);
    EXPECT_EQ(device_fences->finished_workgroups.cycles.at(0) / latency, 3);
    EXPECT_EQ(device_fences->get_counter("core.slots_fence") / (2 * latency), 3);
    EXPECT_EQ(loads->get_counter("core.global_loads"), 4);
    EXPECT_EQ(device_fences->get_counter("core.global_stores"), 3);
}

TEST_F(ComputeTest, WordsOutsideTheBufferReadZeroAndAreNotWritten) {
    constexpr uint32_t word_count = 70;  // The vector of lane 17 straddles the end.
    TestAssembler code = begin_kernel(32);
    code.emit_with_immediate(ShiftLeft, 8, local_id, 4);
    code.emit_access(StoreGlobal, 8, {one, local_id, -1, local_address}).bank = 1;
    code.emit_access(StoreGlobal, 8, {one}, 2).bank = 2;  // This buffer is unbound.
    code.emit_access(StoreGlobal, 8, {one}, 3).mode = AccessMode::byte;
    for (int i = 0; i < 4; ++i) code.emit_constant(i, 99);
    code.emit_access(LoadGlobal, 8, {0, 1, 2, 3}).bank = 1;
    code.emit(BufferSize, 4).bank = 1;
    code.emit(IntAdd, 2, {r(2), r(4)});
    code.emit_access(StoreGlobal, 8, {0, 1, 2, 3}, 1024);
    CoreBench& bench = add_bench([](SmConfig& c) { c.loads_in_flight = 1; });
    const Ref<Dispatch> dispatch = bench.add_dispatch(code.build_kernel(32), 1);
    dispatch->buffers.push_back({0, 4 * word_count, true});
    CoreBench::run_simulation();
    for (uint32_t i = 0; i < 4 * warp_size; ++i) {
        const uint32_t lane = i / 4, stored = i < word_count ? std::array{1U, lane, 0U, 4 * lane}[i % 4] : 0;
        const uint32_t top_byte = i % 4 == 0 ? 1 << 24 : 0;
        EXPECT_EQ(bench.read_word(i), stored | top_byte) << i;
        EXPECT_EQ(bench.read_word(256 + i),
                  (i < word_count ? stored | top_byte : 0) + (i % 4 == 2 ? 4 * word_count : 0))
            << i;
    }
    EXPECT_EQ(run_functionally(*dispatch), bench.global_sink.bytes);
}

TEST_F(ComputeTest, HelperLanesDoNotStoreAndWarpsRetireAfterTheirStores) {
    constexpr LaneMask live_lanes = 0x7f3f1f0f;
    TestAssembler code;
    code.emit_lane_id(0);
    code.emit_constant(one, 1);
    code.emit_with_immediate(ShiftLeft, 1, 0, 2);
    code.emit_with_immediate(UintCompare, 2, 0, 1, Relation::equal);
    code.emit(Discard, -1, {r(2)});
    code.emit_access(StoreGlobal, 1, {one}, 4);
    code.emit_atomic(AtomicGlobal, AtomicOperation::Add, -1, zero, one);
    CoreBench& bench = add_bench();
    bench.global_sink.latency = 5000;
    bench.add_warps(bench.make_draw(code.build_program()), 1, 0, Stage::Pixel, live_lanes);
    CoreBench::run_simulation();
    EXPECT_EQ(bench.read_word(0), std::popcount(live_lanes) - 1U);
    for (int lane = 0; lane < warp_size; ++lane)
        EXPECT_EQ(bench.read_word(1 + lane), (live_lanes & ~2U) >> lane & 1);
    EXPECT_GT(bench.shaded_pixels.cycles.at(0), 5000);
}

TEST_F(ComputeTest, DoubleRateFollowsTheLanesAndPasses) {
    constexpr int instruction_count = 32, warp_count = 32, lane_count = 8, divide_passes = 5;
    std::vector<CoreBench*> benches;
    for (const Opcode opcode : {DoubleMul, DoubleDivide}) {
        TestAssembler code;
        for (int i = 0; i < instruction_count; ++i) code.emit(opcode, i % 4, {r(5), r(6)});
        CoreBench& bench = *benches.emplace_back(&add_bench([](SmConfig& c) {
            c.fp64.lanes = lane_count;
            c.fp64_divide_passes = divide_passes;
        }));
        bench.add_dispatch(code.build_kernel(warp_count * warp_size), 1);
    }
    CoreBench::run_simulation();
    for (const int i : {0, 1}) {
        const int pass_count = instruction_count * warp_count * (i ? divide_passes : 1);
        EXPECT_EQ(benches[i]->get_counter("core.fp64_passes"), pass_count);
        const int issue_cycles = pass_count * warp_size / lane_count;
        EXPECT_NEAR(benches[i]->finished_workgroups.cycles.at(0) - issue_cycles, 200, 200);
    }
}

/// Lane 0 of each warp acquires the lock at word 0, increments word 1 without an atomic, and releases the
/// lock.
Program make_lock_kernel(bool is_shared, std::uint16_t size) {
    const Opcode atomic = is_shared ? AtomicShared : AtomicGlobal, load = is_shared ? LoadShared : LoadGlobal;
    const MemoryScope scope = is_shared ? MemoryScope::Workgroup : MemoryScope::Device;
    TestAssembler code = begin_kernel(size);
    code.emit_lane_id(0);
    const uint32_t skip_branch = code.emit_branch(r(0));
    const uint32_t loop_start = code.get_next_address();
    code.emit_atomic(atomic, AtomicOperation::CompareExchange, 1, zero, one, zero);
    code.emit_branch(r(1), loop_start);
    code.emit_fence(scope);
    code.emit_access(load, zero, {2}, 4);
    code.emit(IntAdd, 2, {r(2), r(one)});
    code.emit_access(is_shared ? StoreShared : StoreGlobal, zero, {2}, 4);
    code.emit_fence(scope);
    code.emit_atomic(atomic, AtomicOperation::Exchange, -1, zero, zero);
    code.bind_branch_target(skip_branch);
    if (is_shared) {
        code.emit(Barrier, -1);
        code.emit_access(LoadShared, zero, {2}, 4);
        code.emit_access(StoreGlobal, zero, {2}, 4);
    }
    return code.build_kernel(size, is_shared ? 8 : 0);
}

TEST_F(ComputeTest, SpinLocksMakeProgressUnderEveryPolicy) {
    std::vector<std::pair<CoreBench*, DispatchRef>> runs;
    for (int i = 0; i < 6; ++i) {
        // With one entry, a policy that always prefers the oldest warps would starve the owner of the lock.
        CoreBench& bench = add_bench([=](SmConfig& c) {
            c.policy = static_cast<SchedulingPolicy>(i % 3);
            c.schedulers = 1;
            c.active_warps = 2;
            c.watchdog = 20'000;
            c.loads_in_flight = 1;
        });
        runs.emplace_back(&bench, i < 3 ? bench.add_dispatch(make_lock_kernel(true, 256), 1)
                                        : bench.add_dispatch(make_lock_kernel(false, 64), 4));
    }
    CoreBench::run_simulation();
    for (const auto& [bench, dispatch] : runs) {
        EXPECT_EQ(bench->read_word(1), 8U);
        EXPECT_EQ(run_functionally(*dispatch), bench->global_sink.bytes);
    }
}

TEST_F(ComputeTest, WorkgroupsCanWaitForLaterOnes) {
    constexpr uint32_t workgroup_count = 5;
    TestAssembler code = begin_kernel(1);
    code.emit_atomic(AtomicGlobal, AtomicOperation::Add, -1, zero, one);
    const uint32_t loop_start = code.get_next_address();
    code.emit_access(LoadGlobal, zero, {0}).mode = AccessMode::coherent;
    emit_branch_if(code, 0, Relation::less, workgroup_count, loop_start);
    code.emit_access(StoreGlobal, global_address, {0}, 4);
    CoreBench& bench = add_bench();
    const DispatchRef dispatch = bench.add_dispatch(code.build_kernel(1), workgroup_count);
    CoreBench::run_simulation();
    for (uint32_t i = 0; i <= workgroup_count; ++i) EXPECT_EQ(bench.read_word(i), workgroup_count);
    EXPECT_EQ(run_functionally(*dispatch), bench.global_sink.bytes);
}

TEST_F(ComputeTest, LongLoopOnUnchangedMemoryIsNotReportedAsSpinning) {
    TestAssembler code = begin_kernel(32);
    const uint32_t loop_start = code.get_next_address();
    code.emit_access(LoadGlobal, zero, {0}, 1024).mode = AccessMode::coherent;
    // The trip count is only in shared memory, and the registers repeat.
    code.emit_access(LoadShared, local_address, {1});
    code.emit(IntAdd, 1, {r(1), r(one)});
    code.emit_access(StoreShared, local_address, {1});
    code.emit_with_immediate(UintCompare, 1, 1, 5000, Relation::less);
    code.emit(Or, 1, {r(1), r(0)});
    code.emit_branch(r(1), loop_start);
    code.emit_access(StoreGlobal, zero, {one});
    CoreBench& bench = add_bench();
    const DispatchRef dispatch = bench.add_dispatch(code.build_kernel(32, 128), 1);
    CoreBench::run_simulation();
    EXPECT_EQ(bench.read_word(0), 1U);
    EXPECT_EQ(run_functionally(*dispatch), bench.global_sink.bytes);
}

TEST_F(ComputeTest, EndlessSpinLockIsReportedWithTheBarrierThatItBlocks) {
    TestAssembler code = begin_kernel(128);
    const uint32_t skip_branch = emit_branch_if(code, local_id, Relation::greater, 63);
    const uint32_t loop_start = code.get_next_address();
    code.emit(IntAdd, 2, {r(2), r(one)});  // A count of the attempts does not hide the repetition.
    code.emit_atomic(AtomicGlobal, AtomicOperation::Exchange, 1, zero, one);
    const uint32_t loop_end = code.emit_branch(r(1), loop_start);
    code.bind_branch_target(skip_branch);
    const uint32_t barrier_index = code.get_next_address();
    code.emit(Barrier, -1);
    code.emit_access(StoreGlobal, zero, {zero, 2});
    const CoreBench& bench =
        expect_diagnosis(code.build_kernel(128), 20, "spin lock", loop_start, loop_end, barrier_index);
    EXPECT_LT(bench.get_counter("core.thread_instructions") / warp_size, 1 << 20);
}

TEST_F(ComputeTest, WarpsAtDifferentBarriersAreReported) {
    TestAssembler code = begin_kernel(64);
    const uint32_t branch = emit_branch_if(code, local_id, Relation::greater, 31);
    code.emit(Barrier, -1);
    code.emit(Exit, -1);
    code.bind_branch_target(branch);
    for (int i = 0; i < 4; ++i) code.emit(IntAdd, 0, {r(0), r(0)});
    const uint32_t second_barrier = code.get_next_address();
    code.emit(Barrier, -1);
    expect_diagnosis(code.build_kernel(64), 1, "can never complete", second_barrier, second_barrier,
                     branch + 1);
}

TEST_F(ComputeTest, EndlessLoopWithStoresIsReportedEarlyAndWithoutExtraStores) {
    constexpr std::int64_t watchdog_limit = 100'000;
    TestAssembler code = begin_kernel(64);
    const uint32_t loop_start = code.get_next_address();
    code.emit_access(LoadShared, local_address, {0});
    for (int i = 0; i < 16; ++i) code.emit(IntAdd, 0, {r(0), r(one)});
    code.emit_access(StoreShared, local_address, {0});
    code.emit_atomic(AtomicGlobal, AtomicOperation::UintMax, -1, zero, 0);
    const uint32_t loop_end = code.emit_branch(r(0), loop_start);
    const CoreBench& bench = expect_diagnosis(code.build_kernel(64, 256), 16, "may not terminate", loop_start,
                                              loop_end, {}, watchdog_limit);
    EXPECT_LT(bench.get_counter("core.thread_instructions") / warp_size, 32 * watchdog_limit / 10);
    EXPECT_LT(bench.read_word(0), watchdog_limit / 10);
}

/// Returns a loop of random accesses to the workgroup's words of shared and global memory. Unless `is_racy`
/// is true, a barrier follows each access, stores go to a thread's own word, and atomics commute and return
/// nothing.
Program make_random_kernel(std::mt19937& random, bool is_racy) {
    const auto size = static_cast<std::uint16_t>(1 + random() % 128);
    TestAssembler code = begin_kernel(size);
    const auto pick_register = [&] { return static_cast<int>(random() % 4); };
    for (int i = 0; i < 4; ++i)
        code.emit(IntMad, i, {r(global_address), Source::make_immediate(), r(local_id)}, random());
    code.emit(IntAdd, 5, {r(global_address), Source::make(Source::Kind::Register, local_address, true)});
    const uint32_t loop_start = code.get_next_address();
    for (int i = 0; i < 12; ++i) {
        const bool is_shared = random() % 3;
        const int data = pick_register(), other = pick_register(),
                  own_address = is_shared ? local_address : global_address;
        code.emit_with_immediate(And, 7, pick_register(), 4 * (std::bit_floor(size) - 1U));
        if (!is_shared) code.emit(IntAdd, 7, {r(7), r(5)});
        code.emit_with_immediate(And, 9, pick_register(), random() % 2 ? 4 : 0);
        const uint32_t skip_branch = code.emit_branch(r(9));
        switch (random() % 6) {
            case 0: code.emit_access(is_shared ? LoadShared : LoadGlobal, 7, {data}); break;
            case 1:
                code.emit_access(is_shared ? StoreShared : StoreGlobal, is_racy ? 7 : own_address, {data});
                break;
            case 2:
                code.emit_atomic(is_shared ? AtomicShared : AtomicGlobal,
                                 static_cast<AtomicOperation>(random() % (is_racy ? 10 : 8)),
                                 is_racy && random() % 2 ? other : -1, 7, data, other);
                break;
            case 3: code.emit_fence(is_shared ? MemoryScope::Workgroup : MemoryScope::Device); break;
            case 4: code.emit(ShuffleXor, data, {r(other), r(one)}); break;
            default: code.emit(IntMad, data, {r(other), r(data), r(local_id)});
        }
        code.bind_branch_target(skip_branch);
        if (!is_racy || random() % 8 == 0) code.emit(Barrier, -1);
    }
    code.emit(IntAdd, 6, {r(6), r(one)});
    emit_branch_if(code, 6, Relation::less, 3, loop_start);
    code.emit_with_immediate(ShiftLeft, 7, global_address, 2);
    code.emit_access(StoreGlobal, 7, {0, 1, 2, 3}, 1 << 16);
    return code.build_kernel(size, 4 * size);
}

TEST_F(ComputeTest, LookAheadChangesNothingAndRaceFreeKernelsMatchTheFunctionalRun) {
    constexpr int seed_count = 12, workgroup_count = 6;
    std::vector<std::pair<CoreBench*, DispatchRef>> runs;
    for (int i = 0; i < 2 * seed_count; ++i) {
        std::mt19937 random(i / 2);
        const auto next_int = [&](int max_value) { return static_cast<int>(1 + random() % max_value); };
        CoreBench& bench = add_bench([&](SmConfig& c) {
            c.schedulers = next_int(4);
            c.dispatch_units = next_int(3);
            c.warps = 3 + next_int(20);
            c.workgroups = next_int(4);
            c.policy = static_cast<SchedulingPolicy>(i / 2 % 4);
            c.launch_latency = next_int(90);
            c.return_latency = next_int(40);
            c.loads_in_flight = next_int(6);
            c.instruction_buffer = 256 * next_int(16);
            c.barrier_latency = next_int(10) - 1;
            c.shared_memory.banks = next_int(40);
            c.shared_memory.latency = next_int(10) - 1;
            c.shared_memory.ports = next_int(3);
            c.shared_memory.in_flight = next_int(6);
            c.barrier_interval = next_int(4) - 1;
            c.wide_access_cycles = next_int(3) - 1;
            c.early_workgroup_release = next_int(2) == 1;
        });
        if (i % 2) bench.core.disable_look_ahead();
        TestAssembler pixel_code;
        pixel_code.emit(Texture, 0, {r(0)});
        bench.add_warps(bench.make_draw(pixel_code.build_program()), 20);
        runs.emplace_back(&bench, bench.add_dispatch(make_random_kernel(random, i / 2 % 2), workgroup_count));
        bench.add_warps(bench.make_draw(pixel_code.build_program()), 20, 0, Stage::Vertex);
    }
    CoreBench::run_simulation();
    for (std::size_t seed = 0; seed < seed_count; ++seed) {
        SCOPED_TRACE(seed);
        const CoreBench &bench = *runs[2 * seed].first, &stepped_bench = *runs[2 * seed + 1].first;
        const auto is_completed = [](const Workgroup& workgroup) {
            return (workgroup.events & Workgroup::completed) != 0;
        };
        ASSERT_EQ(std::ranges::count_if(bench.finished_workgroups.packets, is_completed), workgroup_count);
        ASSERT_EQ(bench.shaded_pixels.cycles.size() + bench.shaded_vertices.cycles.size(), 40U);
        EXPECT_EQ(bench.finished_workgroups.cycles, stepped_bench.finished_workgroups.cycles);
        EXPECT_EQ(bench.shaded_vertices.cycles, stepped_bench.shaded_vertices.cycles);
        EXPECT_TRUE(bench.global_sink.bytes == stepped_bench.global_sink.bytes);
        EXPECT_TRUE(seed % 2 || bench.global_sink.bytes == run_functionally(*runs[2 * seed].second));
        for (const std::string_view cause : stall_names) {
            const std::string name = "core.slots_" + std::string(cause);
            EXPECT_EQ(bench.get_counter(name), stepped_bench.get_counter(name)) << name;
        }
    }
}

TEST_F(ComputeTest, EachStageKeepsASlotWhileEarlierStagesAreBlocked) {
    CoreBench& bench = add_bench([](SmConfig& c) { c.warps = 16; });
    PacketSource<Ref<WarpTask>> geometry_source("geometry", bench.stepper);
    PacketSink<Ref<WarpTask>> geometry_sink("shaded_geometry", bench.stepper, {1, 1});
    geometry_source.output.bind(bench.core.get_warp_input(Stage::Geometry));
    bench.core.get_warp_output(Stage::Geometry).bind(geometry_sink.input);
    const Ref<Draw> draw = bench.make_draw(TestAssembler().build_program());
    draw->programs[Stage::Geometry] = draw->programs[Stage::Vertex];
    bench.shaded_vertices.next_accept_cycle = 50'000;
    geometry_sink.next_accept_cycle = 40'000;
    bench.add_warps(draw, 100, 0, Stage::Vertex);
    for (int i = 0; i < 10; ++i) geometry_source.enqueue(bench.make_task(draw, Stage::Geometry), 10'000);
    bench.add_warps(draw, 1, 20'000);
    // The workgroup cannot launch before the blocked warps leave, and must not hold back the pixel warp.
    bench.add_dispatch(TestAssembler().build_kernel(512), 1, 15'000)->sequence_number = 0;
    CoreBench::run_simulation();
    EXPECT_LT(bench.shaded_pixels.cycles.at(0), 21'000);
    EXPECT_LT(geometry_sink.cycles.at(9), 50'000);
    EXPECT_GT(bench.finished_workgroups.cycles.at(0), 50'000);
    EXPECT_EQ(bench.get_counter("core.geometry_warps_launched"), 10);
}

TEST(ShaderRunner, BuiltInInputsEnumerateTheGrid) {
    using enum ShaderInput::Source;
    TestAssembler code;
    ShaderHeader& header = code.program.header;
    header = {.stage = Stage::Compute, .workgroup_size = {5, 3, 4}};
    for (std::uint8_t i = 0; i < 10; ++i) {
        header.input_table[i] = {
            .source = std::array{LocalInvocationId, WorkgroupId, WorkgroupCount, SubgroupId}[i / 3],
            .component = static_cast<std::uint8_t>(i % 3)};
        code.emit_input(i, i);
    }
    // Each invocation appends its inputs to the buffer, and the lanes of an atomic go in order.
    code.emit_constant(one, 40);
    code.emit_atomic(AtomicGlobal, AtomicOperation::Add, global_address, zero, one);
    for (int i = 0; i < 10; ++i) code.emit_access(StoreGlobal, global_address, {i}, 4 + 4 * i);
    const Ref<Dispatch> dispatch = Dispatch::make();
    dispatch->programs[Stage::Compute] =
        std::make_shared<LoadedProgram>(LoadedProgram{code.finish_program()});
    dispatch->buffers = {{0, 1 << 20, true}};
    dispatch->call = {.count = {2, 1, 3}, .base = {7, 8, 9}};
    const std::vector<std::uint8_t> memory = run_functionally(*dispatch);
    for (uint32_t i = 0; i < 6 * 60; ++i) {
        std::array<uint32_t, 10> inputs{};
        std::memcpy(&inputs, &memory[4 + 40 * i], sizeof inputs);
        const uint32_t thread = i % 60, workgroup = i / 60;
        ASSERT_THAT(inputs, testing::ElementsAre(thread % 5, thread / 5 % 3, thread / 15, 7 + workgroup % 2,
                                                 8, 9 + workgroup / 2, 2, 1, 3, thread / 32));
    }
}

TEST(ShaderRunner, DamagedKernelsAreRejectedOrStayInsideTheirBuffer) {
    std::mt19937 random(1);
    int run_count = 0;
    for (int round = 0; round < 1000; ++round) {
        std::vector<std::uint8_t> binary = make_random_kernel(random, true).encode();
        for (int i = 0; i < 3; ++i)
            binary[Program::code_offset + random() % (binary.size() - Program::code_offset)] ^=
                1 << random() % 8;
        const Ref<Dispatch> dispatch = Dispatch::make();
        dispatch->buffers = {{1024, 1022, true}};
        dispatch->textures.resize(max_textures);
        std::vector<std::uint8_t> memory(4096);
        try {
            dispatch->programs[Stage::Compute] =
                std::make_shared<LoadedProgram>(LoadedProgram{decode_program(binary)});
            ShaderRunner(5000).run_dispatch(*dispatch, memory);
            ++run_count;
        } catch (const InputError&) {
        } catch (const ShaderError&) {
        }
        std::fill_n(memory.begin() + 1024, 1022, 0);
        ASSERT_EQ(std::ranges::count(memory, 0), 4096) << round;
    }
    EXPECT_GT(run_count, 20);
}

}  // namespace
}  // namespace trilife
