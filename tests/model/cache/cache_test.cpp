#include <gmock/gmock.h>

#include <list>
#include <random>
#include <set>

#include "model/cache/tag_cache.h"
#include "tests/support/harness.h"
#include "tests/support/statistics.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Accesses `address`, allocating its line on a miss. Returns true on a hit.
bool access_line(CacheArray& array, Address address) {
    const int slot = array.find(address);
    if (slot != CacheArray::no_slot)
        array.record_access(slot);
    else
        array.assign_line(array.find_victim(address), address);
    return slot != CacheArray::no_slot;
}

TEST(CacheArray, MatchesListBasedReferenceModel) {
    std::mt19937 random(1);
    for (int iteration = 0; iteration < 200; ++iteration) {
        const int set_count = 1 + random() % 7, way_count = 1 + random() % 6, line_bytes = 4 << random() % 7;
        const auto replacement =
            iteration % 2 ? Replacement::LeastRecentlyUsed : Replacement::FirstInFirstOut;
        const CacheGeometry geometry{set_count * way_count * line_bytes, way_count, line_bytes, line_bytes,
                                     replacement};
        CacheArray array(geometry);
        const CacheArray empty_array(geometry);
        std::map<int, std::list<Address>> oracle;
        for (int i = 0; i < 1000; ++i) {
            const Address address = random() % (3 * geometry.size), line = address / line_bytes;
            std::list<Address>& set = oracle[empty_array.find_victim(address) / way_count];
            const bool is_resident = std::ranges::count(set, line) > 0;
            if (is_resident && random() % 16 == 0) {
                array.invalidate(array.find(address));
                set.remove(line);
                continue;
            }
            ASSERT_EQ(access_line(array, address), is_resident);
            if (is_resident && replacement == Replacement::FirstInFirstOut) continue;
            set.remove(line);
            set.push_back(line);
            if (std::ssize(set) > way_count) set.pop_front();
        }
    }
}

TEST(CacheArray, AlignedRangeOfCacheSizeHasNoConflictMisses) {
    CacheArray array({.size = 3 * 5 * 128, .ways = 3});
    for (const bool is_second_pass : {false, true})
        for (Address line = 700; line < 715; ++line)
            EXPECT_EQ(access_line(array, line * 128), is_second_pass);
}

TEST(CacheArray, SpreadsStridedAccessesAcrossSets) {
    const CacheArray array({.size = 64 * 128, .ways = 1});
    std::set<int> sets;
    for (Address i = 0; i < 256; ++i) sets.insert(array.find_victim(i << 16));
    EXPECT_GT(sets.size(), 56U);
}

TEST(CacheArray, RandomReplacementHitsInLoopThatThrashesLru) {
    const auto count_hits = [](Replacement replacement) {
        CacheArray array({.size = 8 * 128, .ways = 8, .replacement = replacement});
        int count = 0;
        for (Address i = 0; i < 900; ++i) count += access_line(array, i % 9 * 128);
        return count;
    };
    EXPECT_EQ(count_hits(Replacement::LeastRecentlyUsed), 0);
    EXPECT_GT(count_hits(Replacement::Random), 600);
}

TEST(CacheArray, NeverEvictsPinnedLine) {
    CacheArray array({.size = 256, .ways = 2});
    access_line(array, 0);
    access_line(array, 128);
    array[array.find(0)].pin_count = 1;
    EXPECT_EQ(array.find_victim(256), array.find(128));
    array[array.find(128)].pin_count = 1;
    EXPECT_EQ(array.find_victim(256), CacheArray::no_slot);
}

TEST(CacheArray, ComputesSectorMasks) {
    const CacheArray array({.size = 1024, .line_bytes = 256, .sector_bytes = 8});
    EXPECT_EQ(array.get_full_sector_mask(), 0xffffffffU);
    EXPECT_EQ(array.compute_sector_mask(256 + 15, 2), 0b110U);
    EXPECT_EQ(array.compute_sector_mask(255, 1), 1U << 31);
}

TEST(CacheConfig, RejectsInvalidGeometry) {
    const auto make_config_check = [](const CacheConfig::Defaults& defaults) {
        return [defaults] {
            ConfigGroup root;
            const CacheConfig config(&root, "cache", defaults);
            root.check_all();
        };
    };
    EXPECT_NO_THROW(make_config_check({.size = 3 * 5 * 128, .ways = 3})());
    EXPECT_THAT(make_config_check({.ways = 3}),
                ThrowsMessage<InputError>(HasSubstr("multiple of ways * line_bytes")));
    EXPECT_THAT(make_config_check({.line_bytes = 96}), ThrowsMessage<InputError>(HasSubstr("powers of two")));
    EXPECT_THAT(make_config_check({.sector_bytes = 256}),
                ThrowsMessage<InputError>(HasSubstr("1 to 32 sectors")));
}

/// Issues one cache access per cycle, and records the cycle in which each completes.
class CacheClient : public Unit {
public:
    using Access = std::function<std::optional<TagCache::CompletionToken>()>;

    TagCache cache;
    std::vector<Cycle> completion_cycles;

    CacheClient(const sc_core::sc_module_name& name, Stepper& stepper, const CacheConfig& config)
        : Unit(name, stepper), cache("cache", config, Client::Texture) {}

    void add_access(Cycle cycle, Access access) {
        accesses_.push({.cycle = cycle, .packet = std::move(access)});
    }
    void add_read(Address address, Cycle cycle = 0) {
        add_access(cycle, [=, this] { return cache.read(address, 4); });
    }
    void add_write(Address address) {
        add_access(0, [=, this] { return cache.write(address, 32); });
    }

private:
    void step() override {
        while (!accesses_.empty() && reached(std::max(next_free_cycle_, accesses_.front().cycle))) {
            const auto token = accesses_.front().packet();
            if (!token) break;
            tokens_.push(*token);
            accesses_.pop_front();
            next_free_cycle_ = now() + 1;
        }
        for (; !tokens_.empty() && cache.poll_completion(tokens_.front()); tokens_.pop_front())
            completion_cycles.push_back(now());
    }

    Fifo<Arrival<Access>> accesses_;
    Fifo<TagCache::CompletionToken> tokens_;
    Cycle next_free_cycle_ = 0;
};

const CacheConfig& select_prefetcher(CacheConfig& config, PrefetcherKind prefetcher) {
    if (config.prefetcher) *config.prefetcher = prefetcher;
    return config;
}

// A cache whose fills take 100 cycles.
struct CacheTestbench {
    explicit CacheTestbench(const CacheConfig::Defaults& defaults,
                            PrefetcherKind prefetcher = PrefetcherKind::None)
        : config(&root, "cache", defaults), client("client", stepper, select_prefetcher(config, prefetcher)) {
        memory.latency = 98;
        client.cache.memory.bind(memory.input);
    }

    ConfigGroup root;
    CacheConfig config;
    Stepper stepper{"stepper", Clock(1000)};
    CacheClient client;
    MemorySink memory{"memory", stepper, 1 << 16};
};

TEST(TagCache, FetchesEachSectorOnce) {
    CacheTestbench testbench({.hit_latency = 5});
    for (const Address address : {0, 8, 32}) testbench.client.add_read(address);
    testbench.client.add_read(4, 200);
    simulate();
    EXPECT_THAT(testbench.client.completion_cycles, ElementsAre(105, 105, 107, 205));
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 64U);
    EXPECT_EQ(sum_counters("cache.hits"), 2U);
    EXPECT_EQ(sum_counters("cache.misses"), 2U);
}

TEST(TagCache, StallsWhenAllMshrsAreInUse) {
    CacheTestbench testbench({.miss_registers = 3, .hit_latency = 0});
    for (Address i = 0; i < 7; ++i) testbench.client.add_read(i * 128);
    simulate();
    EXPECT_THAT(testbench.client.completion_cycles, ElementsAre(100, 101, 102, 200, 201, 202, 300));
}

TEST(TagCache, PrefetchHidesTheLatencyOfTheNextLine) {
    CacheTestbench testbench({.hit_latency = 0}, PrefetcherKind::NextLine);
    testbench.client.add_read(0);
    testbench.client.add_read(128, 50);
    testbench.client.add_read(256, 200);
    testbench.client.add_read(256, 300);
    simulate();
    EXPECT_THAT(testbench.client.completion_cycles, ElementsAre(100, 100, 200, 300));
    EXPECT_EQ(sum_counters("cache.misses"), 1U);
    EXPECT_EQ(sum_counters("cache.prefetches"), 3U);
    EXPECT_EQ(sum_counters("cache.useful_prefetches"), 2U);
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 32U + 3 * 128);
}

TEST(TagCache, DropsPrefetchesWithoutAnMshr) {
    CacheTestbench testbench({.miss_registers = 1, .hit_latency = 0}, PrefetcherKind::NextLine);
    for (const Address address : {0, 128}) testbench.client.add_read(address);
    simulate();
    EXPECT_THAT(testbench.client.completion_cycles, ElementsAre(100, 200));
    EXPECT_EQ(sum_counters("cache.dropped_prefetches"), 2U);
}

TEST(TagCache, CompletesFillsInOrder) {
    CacheTestbench testbench({.hit_latency = 0});
    testbench.memory.on_packet = [&](Transaction&) { testbench.memory.latency = 8; };
    testbench.client.add_read(0);
    testbench.client.add_read(128);
    simulate();
    EXPECT_THAT(testbench.client.completion_cycles, ElementsAre(100, 100));
}

TEST(TagCache, FetchesOnlyRequestedSectors) {
    CacheTestbench testbench({});
    testbench.client.add_access(0, [&] { return testbench.client.cache.read_sectors(128, 0b1010); });
    simulate();
    const tlm::tlm_generic_payload& fill = *testbench.memory.packets.at(0);
    EXPECT_EQ(fill.get_address(), 160U);
    EXPECT_EQ(fill.get_data_length(), 96U);
    EXPECT_EQ(std::count(fill.get_byte_enable_ptr(), fill.get_byte_enable_ptr() + 96, TLM_BYTE_ENABLED), 64);
}

TEST(TagCache, DisabledCacheForwardsEveryAccess) {
    CacheTestbench testbench({.enabled = false});
    for (int i = 0; i < 3; ++i) testbench.client.add_read(0);
    simulate();
    EXPECT_EQ(testbench.memory.packets.size(), 3U);
    EXPECT_EQ(get_traffic_extension(*testbench.memory.packets[0]).useful_bytes, 4U);
}

TEST(TagCache, MissesAfterInvalidation) {
    CacheTestbench testbench({});
    testbench.client.add_read(0);
    testbench.client.add_access(0, [&] {
        testbench.client.cache.invalidate();
        return testbench.client.cache.read(0, 4);
    });
    simulate();
    EXPECT_EQ(testbench.memory.packets.size(), 2U);
}

TEST(TagCache, WritesBackOnEviction) {
    CacheTestbench testbench(
        {.size = 128, .ways = 1, .write_policy = WritePolicy::WriteBack, .miss_registers = 1});
    for (const Address address : {0, 0, 32}) testbench.client.add_write(address);
    testbench.client.add_read(32);
    testbench.client.add_read(128);
    simulate();
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 64U);
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 32U);
    EXPECT_EQ(testbench.client.completion_cycles.size(), 5U);
}

TEST(TagCache, WritesThrough) {
    CacheTestbench testbench({.write_policy = WritePolicy::WriteThrough});
    for (const Address address : {0, 0, 32}) testbench.client.add_write(address);
    simulate();
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 96U);
}

TEST(TagCache, WriteThroughAllocatesAndDoesNotWaitForMemory) {
    CacheTestbench testbench({.write_policy = WritePolicy::WriteThrough});
    testbench.client.cache.enable_stale_read_check();
    testbench.memory.bytes[1] = 1;
    testbench.client.add_write(0);
    testbench.client.add_read(0);
    testbench.client.add_read(128);
    simulate();
    EXPECT_EQ(testbench.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 32U);
    EXPECT_LT(testbench.client.completion_cycles.at(1), 10);
    EXPECT_GT(testbench.client.completion_cycles.at(2), 10);
}

TEST(TagCache, ReportsOnlyReadsOfStaleBytes) {
    CacheTestbench testbench({});
    testbench.client.cache.enable_stale_read_check();
    testbench.memory.bytes[9] = 1;
    testbench.client.add_read(0);
    testbench.client.add_access(200, [&] {
        testbench.memory.bytes[21] = 1;
        return testbench.client.cache.read(8, 4);
    });
    testbench.client.add_read(20, 300);
    EXPECT_THAT([] { simulate(); },
                ThrowsMessage<SimulationError>(HasSubstr("stale read of 0x15 in cycle 300")));
}

TEST(TagCache, ReportsStaleSectorNextToMissingSector) {
    CacheTestbench testbench({});
    testbench.client.cache.enable_stale_read_check();
    testbench.client.add_read(0);
    testbench.client.add_access(200, [&] {
        testbench.memory.bytes[31] = 1;
        return testbench.client.cache.read(28, 8);
    });
    EXPECT_THAT([] { simulate(); }, ThrowsMessage<SimulationError>(HasSubstr("stale read of 0x1f")));
}

TEST(TagCache, ReportsOutOfRangeAddress) {
    CacheTestbench testbench({});
    testbench.client.add_read(1 << 16);
    EXPECT_THAT([] { simulate(); }, ThrowsMessage<SimulationError>(HasSubstr("TLM_ADDRESS_ERROR_RESPONSE")));
}

}  // namespace
}  // namespace trilife
