#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <numeric>
#include <random>

#include "model/cache/tag_cache.h"
#include "model/common/hierarchy.h"
#include "model/dram/dram_controller.h"
#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Ref<MemoryRequest> make_line_read(Address address, Client client = Client::Texture) {
    return MemoryRequest::make_read(address, max_request_bytes, client);
}

TEST(MemorySystem, HitLatencyIsSumOfStagesAndMissAddsDramLatency) {
    MemoryBench bench("bench", {});
    bench.add_request(MemoryRequest::make_read(4096, 32, Client::Texture), 0);
    bench.add_request(MemoryRequest::make_read(4096, 32, Client::Texture), 1000);
    simulate();
    const std::vector<Cycle>& cycles = bench.sources[0].response_cycles;
    // The links, the slice, and one cycle each on the slice's data port and the crossbar port.
    const Cycle hit_latency = 2 * 44 + 2 * 4 + 24 + 2;
    EXPECT_EQ(cycles[1] - 1000, hit_latency);
    EXPECT_NEAR(cycles[0] - hit_latency, 379 - 207, 30);  // The published miss and hit latencies of Maxwell.
    EXPECT_EQ(sum_counters("read_hits"), 1U);
    EXPECT_EQ(sum_counters("dram_read_bytes"), 32U);
}

double measure_streaming_gigabytes_per_second(bool is_write) {
    MemoryBench bench("bench", {.settings = {"dram.rows=1024"}, .source_count = 16});
    const Address bytes = 16 << 20;
    for (Address address = 0; address < bytes; address += 256)
        bench.sources[address / 256 % 16].enqueue(
            is_write ? MemoryRequest::make_write(address, 256, Client::Other) : make_line_read(address));
    simulate();
    const double transferred_bytes = sum_counters("dram_read_bytes") + sum_counters("dram_write_bytes");
    return 1e3 * transferred_bytes /
           bench.stepper.get_clock().cycles_to_time(bench.get_last_response_cycle());
}

TEST(MemorySystem, StreamsReadsNearPeakDramBandwidth) {
    EXPECT_THAT(measure_streaming_gigabytes_per_second(false),
                testing::AllOf(testing::Gt(0.78 * 224), testing::Lt(224)));
}

TEST(MemorySystem, StreamsWritesNearPeakDramBandwidth) {
    EXPECT_THAT(measure_streaming_gigabytes_per_second(true),
                testing::AllOf(testing::Gt(0.78 * 224), testing::Lt(224)));
}

TEST(MemoryCrossbar, ClientsOfPortShareItsBandwidthInEachDirection) {
    MemoryBench writes("writes",
                       {.settings = {"crossbar.port_width=16"}, .source_count = 4, .sources_per_port = 2});
    MemoryBench reads("reads",
                      {.settings = {"crossbar.port_width=16"}, .source_count = 4, .sources_per_port = 2});
    for (Address i = 0; i < 2000; ++i) {
        writes.sources[i % 4].enqueue(MemoryRequest::make_write(i * 256, 256, Client::Other));
        reads.sources[i % 4].enqueue(make_line_read(i * 256));
    }
    simulate();
    EXPECT_NEAR(writes.get_last_response_cycle(), 1000 * 256 / 16.0, 150);
    EXPECT_NEAR(reads.get_last_response_cycle(), 1000 * 256 / 16.0, 500);
}

TEST(MemoryCrossbar, PartitionArbitratesByArrivalThenPortIndex) {
    MemoryBench bench("bench", {.source_count = 3});
    for (int port = 0; port < 3; ++port)
        bench.sources[port].enqueue(make_word_write(0, 256, Client::Other, port), port == 2 ? 0 : 1);
    const auto read = bench.add_request(make_line_read(0), 500);
    simulate();
    const auto get_response_cycle = [&](int port) { return bench.sources[port].response_cycles[0]; };
    EXPECT_EQ(get_response_cycle(0), get_response_cycle(2) + 4);
    EXPECT_EQ(get_response_cycle(1), get_response_cycle(0) + 4);
    EXPECT_EQ(get_word(*read, 0), 1U);
}

TEST(MemoryCrossbar, PortsShareFullPartitionFairly) {
    MemoryBench bench("bench", {.settings = {"crossbar.slices.depth=3"}, .source_count = 70});
    for (MemorySource& source : bench.sources)
        for (int i = 0; i < 50; ++i) source.enqueue(MemoryRequest::make_write(0, 256, Client::Other));
    simulate();
    EXPECT_NEAR(bench.get_last_response_cycle(), 70 * 50 * 4, 150);
    for (const MemorySource& source : bench.sources)
        EXPECT_GT(source.response_cycles.back(), bench.get_last_response_cycle() * 0.95);
    EXPECT_GT(sum_counters("crossbar.waits"), 3000U);
}

TEST(MemoryCrossbar, DisplayHasPriorityInWaitQueue) {
    ModuleArray<MemoryBench> benches;
    for (const std::string policy : {"in_turn", "display_first"}) {
        MemoryBench& bench =
            benches.add("bench", MemoryBench::Options{{"crossbar.arbitration=" + policy}, 10});
        bench.add_request(make_fast_clear(0, 256, Client::Color, 0));
        for (int port = 0; port < 10; ++port)
            for (int i = 0; i < 500; ++i)
                bench.sources[port].enqueue(make_line_read(0, port == 9 ? Client::Display : Client::Texture));
    }
    simulate();
    EXPECT_NEAR(benches[0].sources[9].response_cycles.back(), 10 * 500 * 4, 600);
    EXPECT_NEAR(benches[1].sources[9].response_cycles.back(), 500 * 4, 600);
    EXPECT_NEAR(benches[1].get_last_response_cycle(), benches[0].get_last_response_cycle(), 200);
}

TEST(MemoryCrossbar, ExecutesMisalignedFastClearAsOrdinaryWrite) {
    MemoryBench bench("bench", {});
    bench.add_request(make_fast_clear(128, 512, Client::Color, 0x11111111));
    simulate();
    EXPECT_EQ(std::ranges::count(bench.memory.get_memory_image().first(1024), 0x11), 512);
    EXPECT_EQ(std::ranges::count(bench.memory.get_memory_image().subspan(128, 512), 0x11), 512);
}

TEST(MemoryCrossbar, RespondsToInvalidRequestWithError) {
    MemoryBench bench("bench", {});
    const Address end_address = bench.config.get_capacity_bytes();
    std::map<std::uint64_t, tlm::tlm_response_status> actual;
    bench.sources[0].output.divert([&](Cycle, Transaction&& response) {
        actual[get_traffic_extension(*response).tag] = response->get_response_status();
    });
    std::map<std::uint64_t, tlm::tlm_response_status> expected;
    const auto add_case = [&](const Ref<MemoryRequest>& request, tlm::tlm_response_status status) {
        request->traffic.tag = expected.size();
        expected[request->traffic.tag] = status;
        return bench.add_request(request);
    };
    add_case(make_line_read(end_address - 256), tlm::TLM_OK_RESPONSE);
    add_case(make_line_read(end_address - 255), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    add_case(make_line_read(~Address{255}), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    add_case(make_fast_clear(end_address - 256, 512, Client::Color, 1), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    add_case(make_line_read(0), tlm::TLM_BURST_ERROR_RESPONSE)->set_streaming_width(4);
    add_case(MemoryRequest::make_read(0, 0, Client::Other), tlm::TLM_BURST_ERROR_RESPONSE);
    add_case(MemoryRequest::make(tlm::TLM_IGNORE_COMMAND, 0, 4, Client::Other), tlm::TLM_OK_RESPONSE);
    simulate();
    EXPECT_EQ(actual, expected);
}

/// A third-party initiator that uses blocking transport with unlimited data lengths.
struct BlockingInitiator : sc_core::sc_module {
    tlm_utils::simple_initiator_socket<BlockingInitiator> socket{"socket"};
    std::function<void()> thread_body;

    explicit BlockingInitiator(const sc_core::sc_module_name& name) : sc_module(name) {
        SC_HAS_PROCESS(BlockingInitiator);
        SC_THREAD(run_thread);
    }

    void run_thread() { thread_body(); }

    void access_memory(tlm::tlm_command command, Address address, std::span<std::uint8_t> data,
                       bool is_debug = false, std::span<std::uint8_t> enables = {}) {
        tlm::tlm_generic_payload payload;
        payload.set_command(command);
        payload.set_address(address);
        payload.set_data_ptr(data.data());
        payload.set_data_length(data.size());
        payload.set_streaming_width(data.size());
        payload.set_byte_enable_ptr(enables.data());
        payload.set_byte_enable_length(enables.size());
        if (is_debug) {
            EXPECT_EQ(socket->transport_dbg(payload), data.size());
            return;
        }
        sc_core::sc_time delay;
        socket->b_transport(payload, delay);
        EXPECT_TRUE(payload.is_response_ok());
    }
};

TEST(MemorySystem, ServesLongBlockingAccessesWithRepeatingByteEnables) {
    BlockingInitiator host("host");
    MemoryBench bench("bench", {.settings = {"l2.size=512", "l2.ways=1", "partitions=3"},
                                .third_party_initiators = {&host.socket}});
    std::vector<std::uint8_t> written_data(5000), read_data(5000, 9), enables{0xff, 0, 0xff};
    std::iota(written_data.begin(), written_data.end(), 1);
    host.thread_body = [&] {
        host.access_memory(tlm::TLM_WRITE_COMMAND, 77, written_data, false, enables);
        host.access_memory(tlm::TLM_READ_COMMAND, 77, read_data);
    };
    simulate();
    for (std::size_t i = 1; i < written_data.size(); i += 3) written_data[i] = 0;
    EXPECT_EQ(read_data, written_data);
    EXPECT_EQ(sum_counters("other.useful_write_bytes"), 3333U);
}

TEST(MemorySystem, DebugWriteIsNotOverwrittenByStaleDramData) {
    BlockingInitiator host("host");
    MemoryBench bench("bench", {.settings = {"l2.enabled=false"}, .third_party_initiators = {&host.socket}});
    bench.add_request(make_word_write(0, 256, Client::Color, 0x11111111));
    const auto read = bench.add_request(make_line_read(0), 3000);
    std::array<std::uint8_t, 4> word{1, 2, 3, 4}, debug_read_data{};
    host.thread_body = [&] {
        sc_core::wait(1, sc_core::SC_US);
        host.access_memory(tlm::TLM_WRITE_COMMAND, 8, word, true);
        host.access_memory(tlm::TLM_READ_COMMAND, 6, debug_read_data, true);
    };
    simulate();
    EXPECT_THAT(debug_read_data, ElementsAre(0x11, 0x11, 1, 2));
    EXPECT_EQ(get_word(*read, 2), 0x04030201U);
    EXPECT_EQ(get_word(*read, 63), 0x11111111U);
    EXPECT_EQ(bench.sources[0].output.get_memory_image()[8], 1);
}

TEST(L2Slice, ReadDataComesFromDram) {
    MemoryBench bench("bench", {.settings = {"l2.enabled=false", "partitions=1", "external_dram_data=trust"},
                                .external_dram_style = GenericTlmMemory::TransportStyle::Pipelined});
    bench.add_request(make_word_write(256, 256, Client::Color, 0x01020304));
    bench.add_request(make_line_read(0), 1000);
    const auto read = bench.add_request(make_line_read(256), 2000);
    bench.sources[0].on_response = [&](const Transaction& response) {
        if (response->get_address() == 0) bench.external_drams[0].bytes[256 + 4] = 0xff;
    };
    simulate();
    EXPECT_EQ(bench.external_drams[0].written_bytes, 32U);
    for (std::size_t i = 0; i < 64; ++i)
        EXPECT_EQ(get_word(*read, i), i / 8 == 1 ? 0x010203ffU : 0x01020304U);
}

TEST(MemorySystem, ImageGrowsWithUsedAddressesAndInvalidatesDmi) {
    MemoryBench bench("bench", {.settings = {"dram.rows=65536"}});
    constexpr Address far_address = 64 << 20;
    bench.add_request(make_word_write(0, 4, Client::Other, 7));
    bench.add_request(make_word_write(far_address, 4, Client::Other, 9), 1000);
    std::vector<std::size_t> image_sizes;
    MemoryOutput& client = bench.sources[0].output;
    bench.sources[0].on_response = [&](const Transaction&) {
        image_sizes.push_back(client.get_memory_image().size());
    };
    simulate();
    ASSERT_THAT(image_sizes, ElementsAre(testing::Lt(1U << 20), testing::Gt(far_address)));
    EXPECT_LT(image_sizes[1], 2 * far_address);
    EXPECT_EQ(client.get_memory_image()[0], 7);
    EXPECT_EQ(client.get_memory_image()[far_address], 9);
}

TEST(L2Slice, WritesBackPartialSectorsAsMaskedWrites) {
    ModuleArray<MemoryBench> benches;
    std::vector<std::vector<Cycle>> write_cycles(2);
    for (const unsigned length : {32, 28}) {
        MemoryBench& bench = benches.add(
            "bench",
            MemoryBench::Options{.settings = {"l2.enabled=false", "partitions=1", "dram.timing.ccd_mw=32"}});
        bench.add_request(make_word_write(0, 32, Client::Other, 1));
        bench.add_request(make_word_write(32, length, Client::Other, 2));
        find_all<DramController>().back()->command_issued.add_listener(
            [&cycles = write_cycles[benches.size() - 1]](const DramCommand& command, Address) {
                if (command.kind == DramCommand::Wr) cycles.push_back(command.cycle);
            });
    }
    simulate();
    ASSERT_THAT(write_cycles, testing::Each(testing::SizeIs(2)));
    EXPECT_EQ(write_cycles[0][1] - write_cycles[0][0], 3);
    EXPECT_EQ(write_cycles[1][1] - write_cycles[1][0], 32);
}

TEST(L2Slice, MergesMissesAndFetchesOnlyMissingSectors) {
    MemoryBench bench("bench", {});
    for (Address i = 0; i < 8; ++i) bench.add_request(make_word_write(32 + 4 * i, 4, Client::Other, 1));
    bench.add_request(make_word_write(64, 4, Client::Other, 2));
    const auto read = bench.add_request(MemoryRequest::make_read(0, 96, Client::Other));
    bench.add_request(MemoryRequest::make_read(4, 4, Client::Other));
    simulate();
    EXPECT_EQ(sum_counters("dram_read_bytes"), 64U);
    EXPECT_EQ(sum_counters("read_misses"), 1U);
    EXPECT_EQ(sum_counters("read_merges"), 1U);
    EXPECT_EQ(get_word(*read, 16), 2U);
}

TEST(L2Slice, ReportsUsefulBytesToDram) {
    MemoryBench bench("bench", {.settings = {"partitions=1", "l2.size=256", "l2.ways=1"}});
    for (const Address address : {0, 4, 4, 60, 128})
        bench.add_request(make_word_write(address, 8, Client::Host, 1));
    bench.add_request(make_word_write(128, 64, Client::Host, 2));
    bench.add_request(MemoryRequest::make_read(256 + 28, 8, Client::Index));
    simulate();
    EXPECT_EQ(sum_counters("host_useful_bytes"), 12U + 8 + 64);
    EXPECT_EQ(sum_counters("host_moved_bytes"), 5U * 32);
    EXPECT_EQ(sum_counters("index_useful_bytes"), 8U);
    EXPECT_EQ(sum_counters("index_moved_bytes"), 2U * 32);
}

TEST(L2Slice, EachResourceLimitReducesThroughput) {
    const std::vector<std::string> limits{
        "l2.width=64",        "l2.width=2",         "l2.tag_rate=0.05",    "l2.miss_registers=2",
        "l2.waiting_reads=2", "l2.clear_rate=0.01", "l2.hit_latency=3000", "crossbar.flit_bytes=256"};
    ModuleArray<MemoryBench> benches;
    for (const std::string& limit : limits) {
        MemoryBench& bench = benches.add("bench", MemoryBench::Options{.settings = {"partitions=1", limit}});
        bench.add_request(make_fast_clear(1 << 20, 64 * 256, Client::Color, 0));
        for (Address i = 0; i < 1000; ++i)
            bench.add_request(MemoryRequest::make_read(32 * i, 32, Client::Other));
    }
    simulate();
    for (int i = 1; i < benches.size(); ++i)
        EXPECT_GT(benches[i].get_last_response_cycle(), 1.5 * benches[0].get_last_response_cycle())
            << limits[i];
}

// Writes and then reads a surface through a disabled L2, so that every line goes through the DRAM.
struct SurfaceBench : MemoryBench {
    static constexpr Address line_count = 512;

    SurfaceBench(const sc_core::sc_module_name& name, Client client, const std::string& setting,
                 std::uint32_t step)
        : MemoryBench(name, {.settings = {"l2.enabled=false", setting}}) {
        for (Address i = 0; i < line_count; ++i) add_request(make_word_write(256 * i, 256, client, i, step));
        for (Address i = 0; i < line_count; ++i)
            reads.push_back(add_request(make_line_read(256 * i, client), 10'000));
    }

    std::vector<Ref<MemoryRequest>> reads;
};

TEST(L2Slice, CompressionReducesTrafficAndIsLossless) {
    SurfaceBench depth("depth", Client::Depth, "l2.color_compression=false", 1000);
    SurfaceBench raw_depth("raw_depth", Client::Depth, "l2.depth_compression=false", 1000);
    SurfaceBench color("color", Client::Color, "l2.depth_compression=false", 0);
    SurfaceBench raw_color("raw_color", Client::Color, "l2.color_compression=false", 0);
    simulate();
    const std::map<std::string, unsigned> line_bytes{
        {"depth", 64}, {"raw_depth", 256}, {"color", 32}, {"raw_color", 256}};
    for (const auto& [bench, bytes] : line_bytes) {
        EXPECT_EQ(sum_counters("dram_write_bytes", bench), SurfaceBench::line_count * bytes) << bench;
        EXPECT_EQ(sum_counters("dram_read_bytes", bench), SurfaceBench::line_count * bytes) << bench;
    }
    for (Address i = 0; i < SurfaceBench::line_count; ++i) {
        ASSERT_EQ(depth.reads[i]->data, make_word_write(0, 256, Client::Depth, i, 1000)->data);
        ASSERT_EQ(color.reads[i]->data, make_word_write(0, 256, Client::Color, i, 0)->data);
    }
}

TEST(L2Slice, PartialWriteFetchesCompressedLine) {
    MemoryBench bench("bench", {.settings = {"l2.enabled=false"}});
    bench.add_request(make_word_write(0, 256, Client::Color, 5));
    bench.add_request(make_word_write(16, 16, Client::Color, 6), 1000);
    simulate();
    EXPECT_EQ(sum_counters("expansions"), 1U);
    EXPECT_EQ(sum_counters("color.fill_bytes"), 32U);
    EXPECT_EQ(sum_counters("color.write_back_bytes"), 32U + 64U);
}

TEST(L2Slice, FastClearAndReadsOfClearedLinesCauseNoDramTraffic) {
    MemoryBench bench("bench", {.settings = {"partitions=3", "interleave_bytes=1024"}});
    bench.add_request(make_fast_clear(256, 100 * 256, Client::Depth, 0x00ffffff));
    const auto last_line_read = bench.add_request(make_line_read(100 * 256));
    simulate();
    EXPECT_EQ(get_word(*last_line_read, 63), 0x00ffffffU);
    EXPECT_EQ(std::ranges::count(bench.memory.get_memory_image().first(1 << 16), 0xff), 100 * 192);
    EXPECT_EQ(sum_counters("cleared_lines"), 100U);
    EXPECT_EQ(sum_counters("dram_read_bytes") + sum_counters("dram_write_bytes"), 0U);
}

TEST(MemorySystem, NarrowerChannelsReduceOverfetchWithoutSlowingLargeAccesses) {
    ModuleArray<MemoryBench> small_access_benches, large_access_benches;
    for (const int partition_count : {1, 2, 4}) {
        const MemoryBench::Options options{
            .settings = {"partitions=" + std::to_string(partition_count),
                         "dram.bus_bits=" + std::to_string(128 / partition_count), "dram.burst_length=2",
                         "dram.beats_per_clock=2", "dram.data_rate=650", "dram.bank_groups=1",
                         "dram.timing.ccd_s=1", "dram.timing.ccd_l=1", "dram.timing.cl=4",
                         "dram.timing.cwl=1", "dram.link.latency=4", "l2.enabled=false"}};
        MemoryBench& scattered = small_access_benches.add("small", options);
        MemoryBench& streamed = large_access_benches.add("large", options);
        for (Address i = 0; i < 2000; ++i) {
            scattered.add_request(make_word_write(40 * i, 8, Client::Color, 1));
            streamed.add_request(make_line_read(256 * i));
        }
    }
    simulate();
    for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(sum_counters("color.useful_write_bytes", small_access_benches[i].name()), 2000U * 8);
        EXPECT_EQ(sum_counters("color_useful_bytes", small_access_benches[i].name()), 2000U * 8);
        EXPECT_EQ(sum_counters("dram_write_bytes", small_access_benches[i].name()), 2000U * 32 >> i);
        EXPECT_NEAR(large_access_benches[i].get_last_response_cycle(),
                    large_access_benches[0].get_last_response_cycle(),
                    0.05 * large_access_benches[0].get_last_response_cycle());
    }
}

TEST(MemorySystem, EnablesStaleReadCheckInClientCaches) {
    struct Reader : Unit {
        Reader(const sc_core::sc_module_name& name, Stepper& stepper) : Unit(name, stepper) {}
        void step() override {
            if (now() % 1000 == 0) cache.read(0, 4);
            if (now() < 2000) schedule_wake_up(now() / 1000 * 1000 + 1000);
        }
        ConfigGroup root;
        CacheConfig config{&root, "cache", {}};
        TagCache cache{"cache", config, Client::Texture};
    };
    const TestMemoryConfig config({"check_stale_reads=true"});
    Stepper stepper("stepper", Clock(1126));
    Reader reader("reader", stepper);
    MemorySource writer("writer", stepper);
    const MemorySystem memory("memory", config, stepper.get_clock(),
                              {{"port", {&reader.cache.memory, &writer.output}}});
    writer.enqueue(make_word_write(0, 4, Client::Color, 7), 1500);
    EXPECT_THAT([] { simulate(); },
                ThrowsMessage<SimulationError>(HasSubstr("reader.cache: stale read of 0x0 in cycle 2000")));
}

TEST(MemoryConfig, RejectsInvalidParameters) {
    const auto expect_input_error = [](const std::vector<std::string>& settings,
                                       const char* expected_reason) {
        EXPECT_THAT([&] { TestMemoryConfig config(settings); },
                    ThrowsMessage<InputError>(HasSubstr(expected_reason)));
    };
    expect_input_error({"interleave_bytes=768"}, "power of two");
    expect_input_error({"crossbar.flit_bytes=24"}, "power of two");
    expect_input_error({"l2.ways=7"}, "multiple of ways * line_bytes");
    expect_input_error({"l2.line_bytes=128"}, "l2.line_bytes");
    expect_input_error({"partitions=128", "dram.rows=1048576"}, "256 GiB");
}

}  // namespace
}  // namespace trilife
