#include <gmock/gmock.h>

#include <list>
#include <random>

#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

/// Returns the options of a memory system that translates 4 KiB pages, with one GPC per `ports_per_gpc`
/// sources.
MemoryBench::Options make_mmu_options(std::vector<std::string> settings, int source_count = 1,
                                      int ports_per_gpc = 0) {
    settings.insert(settings.begin(), {"mmu.enabled=true", "mmu.page_bytes=4096", "dram.rows=1024"});
    return {.settings = settings, .source_count = source_count, .ports_per_gpc = ports_per_gpc};
}

Ref<MemoryRequest> make_page_read(Address page_index, Client client = Client::Texture) {
    return MemoryRequest::make_read(page_index * 4096, 32, client);
}

TEST(Mmu, EachLevelThatMissesAddsItsRoundTrip) {
    MemoryBench bench("bench", make_mmu_options({"mmu.l1_tlb.ways=1", "mmu.l1_tlb.entries=1",
                                                 "mmu.l2_tlb.ways=1", "mmu.l2_tlb.entries=1",
                                                 "mmu.l2_tlb.entry_pages=2", "mmu.l3_tlb.entry_pages=2"}));
    // The first three reads bring their data into the L2, and their translations into the L3 TLB.
    const std::vector<Address> pages{0, 1, 2, 2, 0, 1};
    for (Cycle i = 0; i < std::ssize(pages); ++i) bench.add_request(make_page_read(pages[i]), 5000 * i);
    simulate();
    const auto get_latency = [&](int i) { return bench.sources[0].response_cycles[i] - 5000 * i; };
    const Cycle hit_latency = 2 * 44 + 2 * 4 + 24 + 2;
    EXPECT_EQ(get_latency(3), hit_latency);
    EXPECT_EQ(get_latency(4), hit_latency + 2 * 4 + 2 * 27);
    EXPECT_EQ(get_latency(5), hit_latency + 2 * 4);
    // The first walk reads four levels and then the data from DRAM. The second finds its directory entry in
    // the walk cache.
    EXPECT_GT(get_latency(0), 5 * (hit_latency + 60));
    EXPECT_EQ(bench.get_counter("walker.walks"), 2U);
    EXPECT_EQ(bench.get_counter("walker.table_reads"), 4U + 1U);
    EXPECT_EQ(bench.get_counter("walker.walk_cache_hits"), 1U);
    EXPECT_EQ(bench.get_counter("clients.page_table.useful_read_bytes"), 3 * 8 + 2 * 16U);
}

TEST(Mmu, L1TlbMissesMatchLruList) {
    MemoryBench bench("bench", make_mmu_options({"mmu.l1_tlb.entry_pages=4", "mmu.l2_tlb.entry_pages=4",
                                                 "mmu.l3_tlb.entry_pages=4"}));
    std::mt19937 random(1);
    std::list<Address> entries;
    std::uint64_t expected_miss_count = 0;
    constexpr unsigned read_count = 3000;
    for (unsigned i = 0; i < read_count; ++i) {
        const Address page_index = random() % 100;
        bench.add_request(make_page_read(page_index));
        expected_miss_count += entries.remove(page_index / 4) == 0;
        entries.push_front(page_index / 4);
        if (entries.size() > 16) entries.pop_back();
    }
    simulate();
    EXPECT_EQ(bench.get_counter("port0.tlb.misses"), expected_miss_count);
    EXPECT_EQ(bench.get_counter("port0.tlb.hits"), read_count - expected_miss_count);
    EXPECT_EQ(bench.get_counter("walker.walks"), 25U);
}

TEST(Mmu, BuffersHavePageSizeOfTheirOwn) {
    MemoryBench bench("bench", make_mmu_options({"mmu.buffer_page_bytes=65536"}, 3));
    for (Address page_index = 0; page_index < 64; ++page_index) {
        bench.sources[0].enqueue(make_page_read(page_index, Client::Texture));
        bench.sources[1].enqueue(make_page_read(page_index, Client::Global));
        const Ref<MemoryRequest> image_read = make_page_read(page_index, Client::Global);
        image_read->traffic.element_bytes = 4;
        bench.sources[2].enqueue(image_read);
    }
    simulate();
    EXPECT_EQ(bench.get_counter("port0.tlb.misses"), 64U);
    EXPECT_EQ(bench.get_counter("port1.tlb.misses"), 4U);
    EXPECT_EQ(bench.get_counter("port2.tlb.misses"), 64U);
}

TEST(Mmu, MissThroughputFollowsMissRegistersAndRateOfEachGpc) {
    struct Case {
        std::vector<std::string> settings;
        int ports_per_gpc;
        Cycle cycles_per_read;
    };
    const std::vector<Case> cases{{{"mmu.l1_tlb.miss_registers=2", "mmu.l1_tlb.miss_latency=10"}, 1, 10},
                                  {{"mmu.l1_tlb.miss_rate=0.2"}, 1, 5},
                                  {{"mmu.l2_tlb.rate=0.25"}, 1, 4},
                                  {{"mmu.l2_tlb.rate=0.25"}, 2, 8},
                                  {{"mmu.l2_tlb.rate=0.25", "mmu.l2_tlb.ports=2"}, 2, 4}};
    // A cycle through 32 pages always misses in the L1 TLB, and hits in the L2 TLB after its first round.
    constexpr int read_count = 20 * 32;
    ModuleArray<MemoryBench> benches;
    for (const Case& test : cases)
        for (MemorySource& source :
             benches.add("bench", make_mmu_options(test.settings, 2, test.ports_per_gpc)).sources)
            for (int i = -32; i < read_count; ++i) source.enqueue(make_page_read(i & 31), i < 0 ? 0 : 20'000);
    simulate();
    for (int i = 0; i < benches.size(); ++i)
        EXPECT_NEAR(benches[i].get_last_response_cycle() - 20'000,
                    read_count * cases[i].cycles_per_read + 130, 30)
            << i;
}

TEST(Mmu, WalksOverlapUpToWalkerCount) {
    MemoryBench serial("serial", make_mmu_options({"mmu.walkers=1"})),
        parallel("parallel", make_mmu_options({"mmu.walkers=8"}));
    for (MemoryBench* bench : {&serial, &parallel})
        for (Address i = 0; i < 400; ++i) bench->add_request(make_page_read(i));
    simulate();
    EXPECT_GT(serial.get_last_response_cycle(), 400 * 122);
    EXPECT_LT(parallel.get_last_response_cycle(), serial.get_last_response_cycle() / 3);
}

TEST(Mmu, PageTableReadsDoNotAliasData) {
    MemoryBench bench("bench", make_mmu_options({}));
    bench.add_request(make_page_read(100));
    bench.add_request(MemoryRequest::make_read(0, 4096 / 16, Client::Texture), 5000);
    simulate();
    EXPECT_EQ(bench.get_counter("clients.texture.fill_bytes"), 32U + 256U);
}

TEST(MmuConfig, RejectsInconsistentGeometry) {
    for (const char* setting : {"mmu.l1_tlb.entries=17", "mmu.page_bytes=5000", "mmu.l3_tlb.entry_pages=3",
                                "mmu.l1_tlb.entry_pages=2"})
        EXPECT_THROW(TestMemoryConfig({setting}), InputError) << setting;
}

}  // namespace
}  // namespace trilife
