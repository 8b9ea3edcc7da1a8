#include "model/functional/memory/global_memory.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "model/functional/memory/atomics.h"
#include "model/sm/l1_cache.h"
#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

using Kind = GlobalAccess::Kind;
using Settings = std::vector<std::string>;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct TestL1Config : L1Config {
    explicit TestL1Config(const Settings& settings) {
        for (const std::string& setting : settings) apply_setting(*this, setting);
        check_all();
    }
};

/// An L1 with stubs for the core and the PolyMorph engine.
struct L1Bench : sc_core::sc_module {
    L1Bench(const sc_core::sc_module_name& name, const L1Config& config)
        : sc_module(name), l1("l1", stepper, config) {
        accesses.output.bind(l1.global_requests);
        l1.global_replies.bind(replies.input);
        local_accesses.output.bind(l1.local_requests);
        l1.local_replies.bind(local_replies.input);
        ring_reads.output.bind(l1.attribute_reads);
        ring_writes.output.bind(l1.attribute_writes);
    }

    Ref<GlobalAccess> send(Ref<GlobalAccess> access, Cycle cycle = 0) {
        accesses.enqueue(access, cycle);
        return access;
    }

    Stepper stepper{"stepper", Clock(1126)};
    PacketSource<Ref<GlobalAccess>> accesses{"accesses", stepper};
    PacketSource<LocalAccess> local_accesses{"local_accesses", stepper};
    L1Cache l1;
    PacketSink<Ref<GlobalAccess>> replies{"replies", stepper};
    PacketSink<LocalAccess> local_replies{"local_replies", stepper};
    MemorySource ring_reads{"ring_reads", stepper}, ring_writes{"ring_writes", stepper};
};

/// Two L1s on a memory system.
struct GlobalBench : sc_core::sc_module {
    GlobalBench(const sc_core::sc_module_name& name, MemoryBench::Options options = {},
                const Settings& l1_settings = {})
        : sc_module(name),
          l1_config(l1_settings),
          sms("sm", 2, l1_config),
          system("system", add_ports(std::move(options))) {}

    MemoryBench::Options add_ports(MemoryBench::Options options) {
        for (int gpc_index = 0; L1Bench & sm : sms)
            options.unit_ports.push_back(
                {sm.basename(),
                 {&sm.l1.local_memory, &sm.l1.attribute_memory, &sm.l1.global_memory},
                 {},
                 gpc_index++});
        return options;
    }

    std::uint64_t get_counter(const std::string& suffix) const {
        return sum_counters(suffix, name() + std::string("."));
    }

    TestL1Config l1_config;
    ModuleArray<L1Bench> sms;
    MemoryBench system;
};

/// Returns an access in which lane i has the address `address + i * stride`, and every word is `value`.
Ref<GlobalAccess> make_access(Kind kind, Address address, unsigned stride, int lane_bytes = 4,
                              std::uint32_t value = 0) {
    Ref<GlobalAccess> access = GlobalAccess::make();
    access->kind = kind;
    access->lanes = kind == Kind::Invalidate ? 0 : all_lanes;
    access->lane_bytes = static_cast<std::uint8_t>(lane_bytes);
    for (int lane = 0; lane < warp_size; ++lane) access->addresses[lane] = address + lane * stride;
    for (Lanes& row : access->data) row.bits.fill(value);
    return access;
}

TEST(Atomics, ComputeResultsOfSpecification) {
    using enum AtomicOperation;
    constexpr std::uint32_t minus_two = 0xFFFFFFFE;
    for (const auto& [operation, expected] :
         std::initializer_list<std::pair<AtomicOperation, std::uint32_t>>{{Add, 5},
                                                                          {IntMin, minus_two},
                                                                          {IntMax, 7},
                                                                          {UintMin, 7},
                                                                          {UintMax, minus_two},
                                                                          {And, 6},
                                                                          {Or, 0xFFFFFFFF},
                                                                          {Xor, 0xFFFFFFF9},
                                                                          {Exchange, 7},
                                                                          {CompareExchange, minus_two}}) {
        std::uint32_t word = minus_two;
        EXPECT_EQ(apply_atomic(operation, &word, 7, 1), minus_two);
        EXPECT_EQ(word, expected) << static_cast<int>(operation);
    }
    EXPECT_EQ(compute_atomic_result(CompareExchange, 1, 7, 1), 7U);
    EXPECT_EQ(compute_atomic_result(FloatAdd, 0x3FC00000, 0x40200000, 0), 0x40800000U);  // 1.5 + 2.5
}

TEST(GlobalMemory, BytesOutsideMemoryReadZeroAndAreNotWritten) {
    std::vector<std::uint8_t> bytes(32, 0xAA);
    const std::span memory(bytes.data(), 16);
    apply_global_access(*make_access(Kind::Store, 8, 16, 16, 0x01010101), memory);
    apply_global_access(*make_access(Kind::Atomic, 16, 4, 4, 1), memory);
    for (std::size_t i = 0; i < bytes.size(); ++i) EXPECT_EQ(bytes[i], i >= 8 && i < 16 ? 1 : 0xAA) << i;
    const Ref<GlobalAccess> load = make_access(Kind::Load, 12, 8, 8, 9);
    apply_global_access(*load, memory);
    EXPECT_EQ(load->data[0].bits[0], 0x01010101U);
    EXPECT_EQ(load->data[1].bits[0], 0U);
    EXPECT_EQ(load->data[0].bits[1], 0U);
}

TEST(GlobalMemory, CoalescesLanesIntoLinesAndSectorsOfConfig) {
    struct Case {
        unsigned line_bytes, sector_bytes, offset, stride, lane_bytes;
    };
    const std::vector<Case> cases{{128, 32, 0, 4, 4},   {128, 32, 4, 4, 4},   {128, 32, 0, 0, 4},
                                  {128, 32, 0, 16, 16}, {128, 32, 0, 64, 4},  {128, 32, 120, 256, 12},
                                  {256, 64, 0, 24, 8},  {128, 128, 0, 40, 2}, {256, 8, 3, 1, 1}};
    ModuleArray<GlobalBench> benches;
    for (const Case& test : cases)
        benches
            .add("bench", MemoryBench::Options{.settings = {"partitions=1", "crossbar.flit_bytes=8"}},
                 Settings{"cache.line_bytes=" + std::to_string(test.line_bytes),
                          "cache.sector_bytes=" + std::to_string(test.sector_bytes)})
            .sms[0]
            .send(make_access(Kind::Load, test.offset, test.stride, static_cast<int>(test.lane_bytes)));
    simulate();
    for (int i = 0; const Case& test : cases) {
        SCOPED_TRACE(i);
        std::set<unsigned> lines, sectors;
        for (unsigned lane = 0; lane < warp_size; ++lane)
            for (unsigned byte = 0; byte < test.lane_bytes; ++byte) {
                lines.insert((test.offset + lane * test.stride + byte) / test.line_bytes);
                sectors.insert((test.offset + lane * test.stride + byte) / test.sector_bytes);
            }
        const GlobalBench& bench = benches[i++];
        EXPECT_EQ(bench.get_counter("global.lines"), lines.size());
        EXPECT_EQ(bench.get_counter("global.l2_requests"), lines.size());
        EXPECT_EQ(bench.get_counter("global.sectors"), sectors.size());
        EXPECT_EQ(bench.get_counter("global.crossbar_bytes"), sectors.size() * test.sector_bytes);
    }
}

TEST(GlobalMemory, HitsAreLimitedByTagRateOrBandwidth) {
    GlobalBench tag_bound("tag_bound", {}, {"tag_rate=0.5"}), data_bound("data_bound", {}, {"bandwidth=16"});
    constexpr int access_count = 20;
    for (int i = 0; i <= access_count + 1; ++i) {
        tag_bound.sms[0].send(make_access(Kind::EvaluatedLoad, 0, 128), i ? 2000 : 0);
        data_bound.sms[0].send(make_access(Kind::EvaluatedLoad, 0, 16, 16), i ? 2000 : 0);
    }
    simulate();
    const auto measure_cycles = [](const GlobalBench& bench) {
        return bench.sms[0].replies.cycles.back() - bench.sms[0].replies.cycles[1];
    };
    EXPECT_EQ(measure_cycles(tag_bound), access_count * 32 * 2);
    EXPECT_EQ(measure_cycles(data_bound), access_count * 512 / 16);
    EXPECT_EQ(tag_bound.get_counter("cache.misses"), 32U);
}

TEST(GlobalMemory, BankConflictsSetCyclesOfHits) {
    struct Case {
        unsigned stride;
        int lane_bytes;
        Cycle cycles_per_access;
    };
    // All but the last were measured on an H100. In the last, 21 lines lie in one tag bank.
    const std::vector<Case> cases{{0, 4, 1},   {4, 4, 1}, {8, 4, 2},  {64, 4, 16}, {128, 4, 32}, {132, 4, 8},
                                  {516, 4, 8}, {8, 8, 2}, {0, 16, 4}, {32, 16, 8}, {644, 4, 21}};
    constexpr int access_count = 20;
    ModuleArray<GlobalBench> benches;
    for (const Case& test : cases) {
        GlobalBench& bench = benches.add("bench", MemoryBench::Options{},
                                         Settings{"tag_rate=4", "tag_banks=4", "data_bank_conflicts=true"});
        for (int i = 0; i <= access_count + 1; ++i)
            bench.sms[0].send(make_access(Kind::EvaluatedLoad, 0, test.stride, test.lane_bytes),
                              i ? 2000 : 0);
    }
    simulate();
    for (int i = 0; const Case& test : cases) {
        const std::vector<Cycle>& cycles = benches[i++].sms[0].replies.cycles;
        EXPECT_EQ(cycles.back() - cycles[1], access_count * test.cycles_per_access) << test.stride;
    }
}

TEST(GlobalMemory, OutOfOrderHitOvertakesMissesOnOtherLinesOnly) {
    GlobalBench in_order("in_order"), out_of_order("out_of_order", {}, {"out_of_order_loads=true"});
    for (GlobalBench* bench : {&in_order, &out_of_order}) {
        bench->sms[0].send(make_access(Kind::EvaluatedLoad, 0, 4));
        for (std::uint64_t tag = 1; const Address address : {1024, 1024, 0})
            bench->sms[0].send(make_access(Kind::EvaluatedLoad, address, 4), 2000)->tag = tag++;
    }
    simulate();
    const auto get_tags = [](const GlobalBench& bench) {
        std::vector<std::uint64_t> tags;
        for (const Ref<GlobalAccess>& reply : std::span(bench.sms[0].replies.packets).subspan(1))
            tags.push_back(reply->tag);
        return tags;
    };
    EXPECT_THAT(get_tags(in_order), testing::ElementsAre(1, 2, 3));
    EXPECT_THAT(get_tags(out_of_order), testing::ElementsAre(3, 1, 2));
}

TEST(GlobalMemory, SharedMemoryTakesCapacityAndPortOfUnifiedArray) {
    GlobalBench bench("bench", {}, {"cache.size=8192", "cache.ways=64", "unified_size=8192"});
    L1DataArray data_array{
        .next_free_cycle = 5000, .shared_memory_bytes = 4096 + 128, .serve_shared_requests = [] {}};
    bench.sms[1].l1.share_data_array(data_array);
    for (L1Bench& sm : bench.sms)
        for (int i = 0; i < 2; ++i) sm.send(make_access(Kind::EvaluatedLoad, 0, 128));
    simulate();
    // A cycle through 32 lines never hits in 31 lines.
    EXPECT_EQ(bench.get_counter("sm0.l1.cache.hits"), 32U);
    EXPECT_EQ(bench.get_counter("sm1.l1.cache.hits"), 0U);
    EXPECT_LT(bench.sms[0].replies.cycles[0], 5000);
    EXPECT_GT(bench.sms[1].replies.cycles[0], 5000);
    EXPECT_GE(data_array.next_free_cycle, 5000 + 2 * 8);
}

TEST(GlobalMemory, RequestLimitBoundsRequestsPerRoundTrip) {
    GlobalBench bench("bench", {}, {"global_requests=2"});
    for (int i = 0; i < 20; ++i) bench.sms[0].send(make_access(Kind::Store, 0, 0));
    simulate();
    const std::vector<Cycle>& cycles = bench.sms[0].replies.cycles;
    const Cycle round_trip = 2 * 44 + 2 * 4 + 24 + 1;  // The links, the slice's latency and its data port.
    EXPECT_EQ(cycles[18] - cycles[2], 8 * round_trip);
}

TEST(GlobalMemory, AtomicThroughputFollowsRatesOfL2) {
    // 32 lanes on one word need 32 operations in sequence; other lanes need one pass per 32 bytes.
    struct Case {
        double rate, same_address_rate;
        unsigned stride;
        Cycle cycles_per_access;
    };
    const std::vector<Case> cases{{1, 1, 0, 32}, {1, 1.0 / 9, 0, 288},   {4, 2, 0, 16},
                                  {1, 1, 4, 4},  {0.25, 1.0 / 9, 4, 16}, {0.5, 1, 8, 16}};
    constexpr int access_count = 24;
    ModuleArray<GlobalBench> benches;
    for (const Case& test : cases) {
        GlobalBench& bench = benches.add(
            "bench", MemoryBench::Options{.settings = {fmt::format("l2.atomic_rate={}", test.rate),
                                                       fmt::format("l2.same_address_atomic_rate={}",
                                                                   test.same_address_rate)}});
        for (int i = 0; i <= access_count + 1; ++i)
            bench.sms[0].send(make_access(Kind::Atomic, 0, test.stride, 4, 1), i ? 2000 : 0);
    }
    simulate();
    for (int i = 0; const Case& test : cases) {
        SCOPED_TRACE(i);
        const GlobalBench& bench = benches[i++];
        const auto& replies = bench.sms[0].replies;
        EXPECT_EQ(replies.cycles.back() - replies.cycles[1], access_count * test.cycles_per_access);
        EXPECT_EQ(replies.packets.back()->data[0].bits[31],
                  test.stride ? access_count + 1U : 32 * (access_count + 2U) - 1);
        EXPECT_EQ(bench.get_counter("l2.atomic_operations"), 32 * (access_count + 2U));
    }
}

TEST(GlobalMemory, AggregatedAtomicIsOneOperationWithSerialResults) {
    using enum AtomicOperation;
    GlobalBench bench("bench", {}, {"aggregate_atomics=true"});
    std::vector<std::uint8_t> memory(4096);
    std::vector<std::pair<Ref<GlobalAccess>, Ref<GlobalAccess>>> accesses;
    std::mt19937 random(1);
    std::uint64_t operation_count = 0, aggregated_count = 0;
    for (const AtomicOperation operation : {Add, IntMin, IntMax, UintMin, UintMax, And, Or, Xor, Exchange})
        for (const unsigned stride : {0U, 4U, 128U}) {
            const Ref<GlobalAccess> timed = make_access(Kind::Atomic, 0, stride),
                                    serial = make_access(Kind::Atomic, 0, stride);
            timed->operation = serial->operation = operation;
            timed->lanes = serial->lanes = static_cast<LaneMask>(random() | 6);
            for (std::uint32_t& operand : timed->data[0].bits) operand = static_cast<std::uint32_t>(random());
            serial->data = timed->data;
            apply_global_access(*serial, memory);
            accesses.emplace_back(bench.sms[0].send(timed), serial);
            const bool is_aggregated = stride == 0 && operation != Exchange;
            aggregated_count += is_aggregated ? 1 : 0;
            operation_count += is_aggregated ? 1 : std::popcount(timed->lanes);
        }
    simulate();
    for (const auto& [timed, serial] : accesses)
        for (LaneMask lanes = timed->lanes; lanes; lanes &= lanes - 1)
            EXPECT_EQ(timed->data[0].bits[std::countr_zero(lanes)],
                      serial->data[0].bits[std::countr_zero(lanes)]);
    EXPECT_EQ(bench.get_counter("l2.atomic_operations"), operation_count);
    EXPECT_EQ(bench.get_counter("global.aggregated_atomics"), aggregated_count);
}

TEST(GlobalMemory, CachedLoadIsStaleUntilFenceEpochOrCoherentLoad) {
    GlobalBench bench("bench");
    std::vector<Ref<GlobalAccess>> stale_loads, fresh_loads;
    for (std::uint32_t i = 0; i < 3; ++i) {
        const Cycle start = Cycle{4000} * i;
        bench.sms[0].send(make_access(Kind::Load, 0, 4), start);
        bench.sms[1].send(make_access(Kind::Store, 0, 4, 4, i + 1), start + 1000);
        stale_loads.push_back(bench.sms[0].send(make_access(Kind::Load, 0, 4), start + 2000));
        if (i == 0) bench.sms[0].send(make_access(Kind::Invalidate, 0, 0));
        fresh_loads.push_back(bench.sms[0].send(make_access(Kind::Load, 0, 4)));
        fresh_loads.back()->cache_epoch = i == 1;
        fresh_loads.back()->is_coherent = i == 2;
    }
    simulate();
    for (std::uint32_t i = 0; i < 3; ++i) {
        EXPECT_EQ(stale_loads[i]->data[0].bits[5], i);
        EXPECT_EQ(fresh_loads[i]->data[0].bits[5], i + 1);
    }
    EXPECT_EQ(bench.get_counter("global.invalidations"), 2U);
}

TEST(GlobalMemory, CheckerReportsStaleEvaluatedLoad) {
    GlobalBench bench("bench", {.settings = {"check_stale_reads=true"}});
    bench.sms[0].send(make_access(Kind::EvaluatedLoad, 0, 4));
    bench.sms[1].send(make_access(Kind::Store, 64, 0, 4, 1), 1000);
    bench.sms[0].send(make_access(Kind::EvaluatedLoad, 68, 0), 2000);
    bench.sms[0].send(make_access(Kind::EvaluatedLoad, 0, 4), 3000);
    EXPECT_THAT([] { simulate(); },
                ThrowsMessage<SimulationError>(HasSubstr("stale read of 0x40 in cycle 30")));
}

TEST(GlobalMemory, ThirdPartyMemoryIgnoresAtomicAndL1ReportsIt) {
    const L1Config config;
    L1Bench sm("sm", config);
    ModuleArray<GenericTlmMemory> memories("memory", 3, std::size_t{256});
    for (int i = 0;
         MemoryOutput * output : {&sm.l1.global_memory, &sm.l1.local_memory, &sm.l1.attribute_memory})
        output->bind(memories[i++].socket);
    sm.send(make_access(Kind::Atomic, 0, 4, 4, 1));
    EXPECT_THAT([] { simulate(); },
                ThrowsMessage<SimulationError>(HasSubstr("ignored the atomic operation")));
    EXPECT_THAT(memories[0].bytes, testing::Each(0));
}

/// Random accesses of one SM to its own range, and the results of executing them byte by byte.
class RandomProgram {
public:
    static constexpr unsigned range_bytes = 16 << 10;

    RandomProgram(Address base, unsigned seed) : base_(base), random_(seed) {}

    /// Fills half of the range with a fast clear, and half with compressible lines.
    void initialize_memory(MemoryBench& system) {
        system.add_request(make_fast_clear(base_, range_bytes / 2, Client::Color, 0x07070707));
        for (unsigned i = range_bytes / 2; i < range_bytes; i += 256)
            system.add_request(make_word_write(base_ + i, 256, Client::Color, 0x07070707));
    }

    void send_random_access(L1Bench& sm, Cycle cycle) {
        const auto kind = static_cast<Kind>(random_() % 4);
        const unsigned lane_bytes = kind == Kind::Atomic ? 4 : std::array{1, 2, 4, 8, 12, 16}[random_() % 6];
        const unsigned alignment = std::min(lane_bytes, 4U), spread = std::array{8, 300, 2000}[random_() % 3];
        const unsigned start =
            random_() % 4 ? random_() % 512 + range_bytes / 2 - 256 : random_() % (range_bytes - 2048);
        const Ref<GlobalAccess> access =
            make_access(kind == Kind::EvaluatedLoad ? Kind::Load : kind, 0, 0, static_cast<int>(lane_bytes));
        access->lanes = random_() % 2 ? all_lanes : random_();
        access->is_coherent = kind == Kind::EvaluatedLoad && random_() % 2;
        access->operation = random_() % 2 ? AtomicOperation::Add : AtomicOperation::Exchange;
        const bool is_contiguous = random_() % 2;
        for (int lane = 0; lane < warp_size; ++lane) {
            const unsigned offset =
                (start + (is_contiguous ? lane * lane_bytes : random_() % spread)) & -alignment;
            access->addresses[lane] = base_ + offset;
            std::array<std::uint32_t, 4> words{}, old_words{};
            for (int i = 0; i < 4; ++i) words[i] = access->data[i].bits[lane] = random_();
            if (!(access->lanes >> lane & 1)) continue;
            std::memcpy(old_words.data(), &bytes_[offset], lane_bytes);
            if (kind == Kind::Atomic && access->operation == AtomicOperation::Add) words[0] += old_words[0];
            if (access->kind != Kind::Load) std::memcpy(&bytes_[offset], words.data(), lane_bytes);
            for (unsigned i = 0; kind != Kind::Store && i < (lane_bytes + 3) / 4; ++i)
                expected_words_.emplace_back(&access->data[i].bits[lane], old_words[i]);
        }
        sm.send(access, cycle);
        // Local memory competes for the same lines.
        if (random_() % 4 == 0)
            sm.local_accesses.enqueue({(1 << 20) + random_() % 64 * 128, 128, true, true}, cycle);
    }

    void check_results(std::span<const std::uint8_t> memory) const {
        for (const auto& [actual, expected] : expected_words_) ASSERT_EQ(*actual, expected);
        EXPECT_TRUE(std::ranges::equal(bytes_, memory.subspan(base_, range_bytes)));
    }

private:
    const Address base_;
    std::mt19937 random_;
    std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(range_bytes, 7);
    std::vector<std::pair<const std::uint32_t*, std::uint32_t>> expected_words_;
};

TEST(GlobalMemory, RandomAccessesMatchScalarExecutionOnEveryConfig) {
    const Settings small_l2{"partitions=2", "l2.size=2048", "l2.ways=2"};
    const std::vector<std::pair<MemoryBench::Options, Settings>> configs{
        {{.settings = {"check_stale_reads=true"}}, {}},
        {{.settings = small_l2}, {"cache.size=1024", "cache.ways=2", "cache.miss_registers=1"}},
        {{.settings = {"l2.enabled=false", "l2.waiting_reads=1"}},
         {"cache.enabled=false", "global_requests=3"}},
        {{.settings = {"l2.write_policy=write_through", "crossbar.clients.depth=1"}},
         {"cache.line_bytes=256", "cache.sector_bytes=8", "tag_rate=4", "tag_banks=4",
          "data_bank_conflicts=true", "out_of_order_loads=true"}},
        {{.settings = {"partitions=2", "l2.size=2048", "l2.ways=2", "l2.halves.enabled=true", "l2.ecc=true",
                       "l2.fill_bytes=64", "mmu.enabled=true"}},
         {}},
        {{.settings = small_l2, .external_dram_style = GenericTlmMemory::TransportStyle::Pipelined},
         {"global_requests=1"}}};
    constexpr std::size_t access_count = 150;
    ModuleArray<GlobalBench> benches;
    std::vector<RandomProgram> programs;
    for (const auto& [options, l1_settings] : configs) {
        GlobalBench& bench = benches.add("bench", options, l1_settings);
        for (int i = 0; i < 2; ++i) {
            RandomProgram& program = programs.emplace_back(i * RandomProgram::range_bytes, programs.size());
            program.initialize_memory(bench.system);
            for (std::size_t j = 0; j < access_count; ++j) program.send_random_access(bench.sms[i], 20'000);
        }
    }
    simulate();
    for (int i = 0; i < std::ssize(programs); ++i) {
        SCOPED_TRACE(i);
        ASSERT_EQ(benches[i / 2].sms[i % 2].replies.packets.size(), access_count);
        programs[i].check_results(benches[i / 2].system.memory.get_memory_image());
    }
    EXPECT_GT(benches[0].get_counter("cache.hits"), 0U);
    EXPECT_GT(benches[1].get_counter("l2.compressed_lines"), 0U);
}

TEST(GlobalMemory, RunAheadChangesNoCycleOrValueOfRacingSms) {
    ModuleArray<GlobalBench> benches("bench", 2, MemoryBench::Options{}, Settings{"global_requests=8"});
    disable_run_ahead(benches[1]);
    for (GlobalBench& bench : benches)
        for (int i = 0; i < 2; ++i) {
            RandomProgram program(0, i);
            for (int j = 0; j < 100; ++j) program.send_random_access(bench.sms[i], 0);
        }
    simulate();
    for (int i = 0; i < 2; ++i) EXPECT_EQ(benches[0].sms[i].replies.cycles, benches[1].sms[i].replies.cycles);
    EXPECT_TRUE(std::ranges::equal(benches[0].system.memory.get_memory_image(),
                                   benches[1].system.memory.get_memory_image()));
    for (const char* counter :
         {"l1.blocked_cycles", "l1.busy_cycles", "cache.hits", "atomic_conflict_cycles"})
        EXPECT_EQ(benches[0].get_counter(counter), benches[1].get_counter(counter)) << counter;
}

}  // namespace
}  // namespace trilife
