// The GPCs' links to the crossbar, the two halves of the L2, and the plug-ins of the crossbar.

#include <gmock/gmock.h>

#include "model/memory/crossbar_arbiter.h"
#include "model/memory/interleave.h"
#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

constexpr Cycle near_hit_latency = 2 * 44 + 2 * 4 + 24 + 2;

Ref<MemoryRequest> make_sector_read(Address address) {
    return MemoryRequest::make_read(address, 32, Client::Global);
}

TEST(GpcLink, PortsOfGpcShareEachLimitFairly) {
    struct Case {
        const char* setting;
        bool is_write;
        unsigned bytes;
        Cycle cycles_per_request;  // Of one port, while all four ports of its GPC are sending.
    };
    const std::vector<Case> cases{
        {"crossbar.gpc_request_rate=1", false, 32, 4}, {"crossbar.gpc_write_width=32", true, 128, 16},
        {"crossbar.gpc_write_width=32", false, 32, 1}, {"crossbar.gpc_response_width=64", false, 128, 8},
        {"crossbar.sm_request_width=8", true, 64, 8},  {"crossbar.sm_response_width=8", false, 64, 8}};
    constexpr int request_count = 400;
    ModuleArray<MemoryBench> benches;
    for (const Case& test : cases) {
        MemoryBench& bench = benches.add(
            "bench", MemoryBench::Options{.settings = {test.setting, "partitions=16", "mapping=linear"},
                                          .source_count = 8,
                                          .ports_per_gpc = 4});
        for (int port = 0; port < 8; ++port)
            for (int i = -1; i < request_count; ++i)
                bench.sources[port].enqueue(
                    MemoryRequest::make(test.is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                        Address{256} * port, test.bytes, Client::Global),
                    i < 0 ? 0 : 1000);
    }
    simulate();
    for (int i = 0; i < benches.size(); ++i)
        for (const MemorySource& source : benches[i].sources)
            EXPECT_NEAR(source.response_cycles.back() - 1000,
                        request_count * cases[i].cycles_per_request + near_hit_latency, 20)
                << cases[i].setting;
    EXPECT_GT(benches[0].get_counter("crossbar.gpc_waits"), 0U);
}

/// Two slices in two halves. Source i belongs to GPC i, and line i has its home in slice i.
struct HalvesBench : MemoryBench {
    HalvesBench(const sc_core::sc_module_name& name,
                const std::string& setting = "l2.halves.keeps_copies=true")
        : MemoryBench(name,
                      {.settings = {"partitions=2", "mapping=linear", "l2.halves.enabled=true", setting},
                       .source_count = 2,
                       .ports_per_gpc = 1}) {}

    /// Sends `request` from `source` after all earlier requests have completed.
    Ref<MemoryRequest> add_step(int source, Ref<MemoryRequest> request) {
        sources[source].enqueue(request, step_cycles * step_count++);
        return request;
    }

    std::vector<Cycle> get_latencies(int source) const {
        std::vector<Cycle> latencies = sources[source].response_cycles;
        for (Cycle& latency : latencies) latency %= step_cycles;
        return latencies;
    }

    static constexpr Cycle step_cycles = 1000;
    int step_count = 0;
};

// The link in both directions and its bandwidth, and the home slice.
constexpr Cycle far_hit_latency = near_hit_latency + 2 * 64 + 2 + 24 + 1;

TEST(L2Halves, FarLineIsCopiedUntilOtherHalfWritesIt) {
    HalvesBench bench("bench");
    bench.add_step(1, make_word_write(256, 32, Client::Global, 1));
    bench.add_step(0, make_sector_read(256));
    bench.add_step(0, make_sector_read(256));
    bench.add_step(1, make_word_write(256, 32, Client::Global, 2));
    const auto read = bench.add_step(0, make_sector_read(256));
    simulate();
    EXPECT_THAT(bench.get_latencies(0),
                testing::ElementsAre(far_hit_latency, near_hit_latency, far_hit_latency));
    EXPECT_EQ(get_word(*read, 0), 2U);
    EXPECT_EQ(bench.get_counter("l2.copy_hits"), 1U);
    EXPECT_EQ(bench.get_counter("l2.copy_invalidations"), 1U);
    EXPECT_EQ(bench.get_counter("l2.link_bytes"), 64U);
}

TEST(L2Halves, WriteGoesThroughToHomeAndLeavesCopy) {
    HalvesBench copying("copying"), forwarding("forwarding", "l2.halves.keeps_copies=false");
    for (HalvesBench* bench : {&copying, &forwarding}) {
        bench->add_step(0, make_word_write(256, 32, Client::Global, 1));
        bench->add_step(0, make_sector_read(256));
        bench->add_step(1, make_sector_read(256));
    }
    simulate();
    EXPECT_EQ(copying.get_latencies(0)[1], near_hit_latency);
    EXPECT_EQ(forwarding.get_latencies(0)[1], far_hit_latency);
    EXPECT_EQ(copying.get_latencies(1)[0], near_hit_latency);
    EXPECT_EQ(sum_counters("dram_read_bytes"), 0U);
}

TEST(L2Halves, ReadsOfPendingCopyAreMerged) {
    HalvesBench bench("bench");
    for (int i = 0; i < 10; ++i) bench.add_request(make_sector_read(256));
    simulate();
    EXPECT_EQ(bench.sources[0].response_cycles.size(), 10U);
    EXPECT_EQ(bench.get_counter("l2.far_requests"), 1U);
}

TEST(L2Halves, LinkWidthLimitsFarTraffic) {
    HalvesBench writes("writes"), reads("reads", "l2.halves.keeps_copies=false");
    for (int i = 0; i < 500; ++i) {
        writes.add_request(MemoryRequest::make_write(256, 128, Client::Global));
        reads.add_request(MemoryRequest::make_read(256, 128, Client::Global));
    }
    simulate();
    EXPECT_NEAR(writes.sources[0].response_cycles.back(), 500 * 128 / 16.0 + far_hit_latency, 20);
    EXPECT_NEAR(reads.sources[0].response_cycles.back(), 500 * 128 / 16.0 + far_hit_latency, 250);
}

TEST(L2Slice, FetchesAlignedBlockOfFillBytes) {
    MemoryBench bench("bench", {.settings = {"l2.fill_bytes=128"}});
    bench.add_request(make_word_write(128, 32, Client::Global, 1));
    bench.add_request(make_sector_read(192));
    bench.add_request(make_sector_read(224), 1000);
    simulate();
    EXPECT_EQ(sum_counters("dram_read_bytes"), 96U);
    EXPECT_EQ(sum_counters("read_hits"), 1U);
}

TEST(L2Slice, EccReadsOnlyPartlyWrittenSectorsBeforeWriteBack) {
    MemoryBench bench("bench", {.settings = {"l2.ecc=true", "partitions=1", "l2.size=256", "l2.ways=1"}});
    // The first sector is completed by a second write, and the second stays partial.
    for (const Address address : {0, 16, 32})
        bench.add_request(make_word_write(address, 16, Client::Global, 1));
    bench.add_request(make_word_write(256, 32, Client::Global, 1));
    simulate();
    EXPECT_EQ(sum_counters("l2.ecc_read_bytes"), 32U);
    EXPECT_EQ(sum_counters("dram_read_bytes"), 32U);
    EXPECT_EQ(sum_counters("dram_write_bytes"), 64U);
}

TEST(L2Slice, EccReadsOfSeveralLinesOverlap) {
    ModuleArray<MemoryBench> benches;
    for (const unsigned length : {256, 252}) {
        MemoryBench& bench =
            benches.add("bench", MemoryBench::Options{{"l2.ecc=true", "partitions=1", "l2.size=4096"}});
        for (Address line = 0; line < 1000; ++line)
            bench.add_request(make_word_write(line * 256, length, Client::Global, 1));
    }
    simulate();
    EXPECT_EQ(benches[1].get_counter("dram_read_bytes"), (1000 - 16) * 32U);
    EXPECT_LT(benches[1].get_last_response_cycle(), 2 * benches[0].get_last_response_cycle());
}

class XorPartitionMapper : public PartitionMapper {
public:
    explicit XorPartitionMapper(int partition_count) : mask_(partition_count - 1) {}

    int select_partition(std::uint64_t round_index, int index_in_round) const override {
        return index_in_round ^ static_cast<int>(round_index & mask_);
    }

private:
    unsigned mask_;
};

class HighestPortArbiter : public CrossbarArbiter {
    std::size_t select_request(int /*partition*/, std::span<const WaitingRequest> requests) override {
        ++grants_;
        return std::ranges::max_element(requests, {}, &WaitingRequest::port_index) - requests.begin();
    }

    Counter grants_{"grants", "requests", "Number of selected requests"};
};

[[maybe_unused]] const auto& registered_mapper = partition_mappers().add<XorPartitionMapper>("xor");
[[maybe_unused]] const auto& registered_arbiter = crossbar_arbiters().add<HighestPortArbiter>("highest_port");

TEST(PartitionMapper, PlugInDecidesPartitionOfWritesAndFastClears) {
    MemoryBench linear("linear", {.settings = {"mapping=linear"}}),
        permuted("permuted", {.settings = {"mapping=xor"}});
    for (MemoryBench* bench : {&linear, &permuted}) {
        bench->add_request(make_fast_clear(0, 64 * 256, Client::Color, 0x01010101));
        for (Address round = 0; round < 8; ++round)
            bench->add_request(make_word_write(round * 8 * 256, 4, Client::Other, 0));
    }
    simulate();
    EXPECT_EQ(linear.get_counter("partition0.l2.writes"), 8U);
    for (int i = 0; i < 8; ++i) EXPECT_EQ(permuted.get_counter(fmt::format("partition{}.l2.writes", i)), 1U);
    EXPECT_EQ(std::ranges::count(permuted.memory.get_memory_image(), 1), 64 * 256 - 8 * 4);
}

TEST(PartitionMapper, MappingThatIsNoPermutationIsRejected) {
    const TestMemoryConfig config({"mapping=xor"});
    EXPECT_THAT([&] { Interleave(6, 256, config.mapping.get_selection()); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("memory.mapping")));
}

TEST(CrossbarArbiter, PolicyDecidesWhichPortFinishesFirst) {
    ModuleArray<MemoryBench> benches;
    // The first two ports have a backlog when the third starts.
    for (const std::string policy : {"in_turn", "oldest_first", "highest_port"}) {
        MemoryBench& bench = benches.add(
            "bench", MemoryBench::Options{{"crossbar.arbitration=" + policy, "crossbar.slices.depth=3"}, 3});
        for (int port = 0; port < 3; ++port)
            for (int i = 0; i < (port < 2 ? 100 : 20); ++i)
                bench.sources[port].enqueue(MemoryRequest::make_write(0, 256, Client::Other),
                                            port < 2 ? 0 : 200);
    }
    simulate();
    const auto get_end_cycle = [&](int index) { return benches[index].sources[2].response_cycles.back(); };
    EXPECT_NEAR(get_end_cycle(0), 200 + 3 * 20 * 4 + near_hit_latency, 20);
    EXPECT_NEAR(get_end_cycle(1), 220 * 4 + near_hit_latency, 20);
    // The third port wins whenever it waits, and another port wins while it sends.
    EXPECT_NEAR(get_end_cycle(2), 200 + 2 * 20 * 4 + near_hit_latency, 20);
    EXPECT_EQ(benches[2].get_counter("crossbar.grants"), benches[2].get_counter("crossbar.waits"));
}

}  // namespace
}  // namespace trilife
