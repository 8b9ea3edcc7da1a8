#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "model/dram/dram_controller.h"
#include "tb/trilife_dram/traffic/trace_reader.h"
#include "tb/trilife_dram/traffic/traffic_generator.h"
#include "tb/trilife_dram/traffic/traffic_player.h"
#include "tests/model/dram/dram_setup.h"

namespace trilife {
namespace {

std::vector<TimedRequest> collect_requests(RequestSource&& source) {
    std::vector<TimedRequest> requests;
    while (const auto request = source.read_next_request()) requests.push_back(*request);
    return requests;
}

TraceReader make_trace_reader(const std::string& text, const std::string& extension = ".trace",
                              const ChannelConfig& config = {}) {
    struct TemporaryFile {
        ~TemporaryFile() { std::filesystem::remove(path); }
        std::string path;
    } file{fmt::format("{}{}{}", testing::TempDir(), getpid(), extension)};
    std::ofstream(file.path, std::ios::binary) << text;
    return TraceReader(file.path, config);
}

TEST(TraceReader, AcceptsFormattingVariants) {
    const std::vector<TimedRequest> expected{{0x1AC0, false, 0}, {0x40, true, 1000}};
    for (const char* text : {"0x1AC0 READ 0\n0x40 WRITE 1000\n",
                             "\xEF\xBB\xBF"
                             "0x1ac0 read 0\r\n\r\n0X40\tWrite  1000",
                             "# two\r1AC0 P_MEM_RD 00 # first\r  0x0040 P_MEM_WR 1e3 \r\r"})
        EXPECT_EQ(collect_requests(make_trace_reader(text)), expected) << text;
}

TEST(TraceReader, ClassifiesCommandsAsDramsim3Does) {
    const auto read_requests = [](const std::string& command) {
        return collect_requests(make_trace_reader("0x40 " + command + " 7"));
    };
    for (const char* command : {"READ", "IFETCH", "P_FETCH", "P_MEM_RD", "P_LOCK_RD", "P_LOCK_WR"})
        EXPECT_THAT(read_requests(command), testing::ElementsAre(TimedRequest{0x40, false, 7})) << command;
    for (const char* command : {"WRITE", "write", "P_MEM_WR", "BOFF"})
        EXPECT_THAT(read_requests(command), testing::ElementsAre(TimedRequest{0x40, true, 7})) << command;
}

TEST(TraceReader, PreservesLinesAndLineNumbersAcrossBufferBoundaries) {
    for (std::size_t padding = 0; padding < 24; ++padding) {
        std::string text = std::string(LineReader::max_line_bytes - padding, ' ') + "\r\n";
        text += "0x40 READ 7\r\n0x80 WRITE 8\r\noops";
        TraceReader reader = make_trace_reader(text);
        EXPECT_EQ(reader.read_next_request(), (TimedRequest{0x40, false, 7}));
        EXPECT_EQ(reader.read_next_request(), (TimedRequest{0x80, true, 8}));
        EXPECT_THAT([&] { reader.read_next_request(); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(".trace:4: ")));
    }
}

TEST(TraceReader, ReportsLineNumberOfInvalidLine) {
    const std::pair<std::string, std::string> cases[] = {
        {"0x0 READ 0\n\n0xG READ 1", ":3: expected a hexadecimal address"},
        {"0x10000000000000000 READ 0", ":1: expected a hexadecimal address"},
        {"0x0 LOAD 0", ":1: expected READ or WRITE, found 'LOAD'"},
        {"0x0 READ", ":1: expected an integer cycle from 0 to 1000000000000, found nothing"},
        {"0x0 READ -1", ":1: expected an integer cycle"},
        {"0x0 READ 1.5", ":1: expected an integer cycle"},
        {"0x0 READ 99999999999999999999", ":1: expected an integer cycle"},
        {"0x0 READ 1 2", ":1: expected the end of the line"},
        {"0x0 READ 1\n0x40 R", ":2: expected an integer cycle"},
        {"0x0 R\n0x40 X", ":2: expected R or W, found 'X'"},
        {"LD 0x0\nST 12ab", ":2: expected a decimal or 0x address"},
        {"3 64\n-1 128", ":2: expected an integer instruction count"},
        {"3 64 128 192", ":1: expected the end of the line"},
        {"R 0,1,2", ":1: the address vector has 3 levels"},
        {"R 1,0,0,0,0", ":1: expected an integer channel"},
        {"R 0,0,4,0,0", ":1: expected an integer bank (see dram.banks_per_group) from 0 to 3"},
        {"R 0,0,0,,0", ":1: expected an integer row"},
        {"0: (0) read 0x0", ":1: expected an integer length from 1"},
        {"0: (64 read 0x0", ":1: expected ')'"},
        {"0: (2) read 0xffffffffffffffff", ":1: the request extends beyond"},
        {"0: write 0x0 0xZZ", ":1: expected hexadecimal data"},
        {"0: read", ":1: expected a hexadecimal address"},
        {"1000000000000 0\n1000000000000 0\n1000000000000 0\n1000000000000 0\n8 0", "later than the limit"},
        {std::string(100'000, '0'), ":1: the line is longer"},
        {"\xFF\xFE", "UTF-16"},
        {"# nothing\n", "contains no requests"}};
    for (const auto& test_case : cases)
        EXPECT_THAT([&] { collect_requests(make_trace_reader(test_case.first)); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(test_case.second)));
}

using Requests = std::vector<TimedRequest>;

TEST(TraceReader, ReadsUntimedRamulatorTraces) {
    const Requests expected{{0x1000, false}, {0x2040, true}};
    for (const char* text :
         {"0x1000 R\n0x2040 W\n", "1000 r\r\n2040 w", "0x1000\n0x2040 W", "LD 0x1000\nST 8256\n",
          "# comment\nld 4096\nst 0X2040 # comment", "R 0x1000 # a, b\nW 8256"})
        EXPECT_EQ(collect_requests(make_trace_reader(text)), expected) << text;
}

TEST(TraceReader, ReadsRamulatorCpuTracesWithWriteBacks) {
    // The accesses are instructions 4, 44 and 52, at 4 instructions per cycle.
    EXPECT_EQ(collect_requests(make_trace_reader("3 20734016\n39 0x100 8256\n7 64 W\n")),
              (Requests{{20734016, false, 1, 0, true},
                        {0x100, false, 10, 0, true},
                        {8256, true},
                        {64, true, 2, 0, true}}));
    ChannelConfig config;
    config.traffic.instructions_per_cycle = 0.5;
    EXPECT_EQ(collect_requests(make_trace_reader("3 64 R", ".trace", config)),
              (Requests{{64, false, 8, 0, true}}));
}

TEST(TraceReader, MapsRamulatorAddressVectorsToTheirBankAndRow) {
    // DRAMsim3's DDR4 layout has the column at bit 6, the group at 13, the bank at 15 and the row at 17.
    ChannelConfig config;
    load_config(config, "dramsim3-ddr4-open");
    const Address address = 100 << 17 | 2 << 15 | 1 << 13 | 32 << 6;
    EXPECT_EQ(collect_requests(make_trace_reader("R 0,0,1,2,100,32\nW 0, 1, 2, 100, 32", ".trace", config)),
              (Requests{{address, false}, {address, true}}));

    // An HBM3 vector has a pseudo channel and a stack ID. Here the column is at bit 5, the pseudo channel at
    // 10, the group at 11, the bank at 13, the stack ID at 15 and the row at 16.
    load_config(config, "hbm3-5238");
    apply_setting(config, "dram.interleave_bytes=1024");
    EXPECT_EQ(collect_requests(make_trace_reader("R 0,1,1,2,3,100,4", ".trace", config)),
              (Requests{{100 << 16 | 1 << 15 | 3 << 13 | 2 << 11 | 1 << 10 | 4 << 5, false}}));
}

TEST(TraceReader, ReadsDramsysTraces) {
    Requests expected{{0x400140, false, 31}, {0x7fff8000, true, 56}, {0x180, false, 81, 128}};
    for (const char* text : {"# cycle: command address\n31:\tread\t0x400140\n56: write 0x7fff8000 "
                             "0x123456789abcdef0123\n81: (128) read 0x180\n",
                             "31 read 0x400140\r\n56:WRITE 7fff8000\r\n81 : ( 128 )read 180"})
        for (const std::string extension : {".stl", ".trace", ".RSTL"}) {
            for (TimedRequest& request : expected) request.is_relative = extension == ".RSTL";
            EXPECT_EQ(collect_requests(make_trace_reader(text, extension)), expected) << extension << text;
        }
}

TEST(TraceReader, ConvertsTheTraceClockWithoutAccumulatingRoundingErrors) {
    ChannelConfig config;
    config.traffic.trace_clock = 1400;  // One cycle is 1.25 command clocks.
    EXPECT_EQ(collect_requests(make_trace_reader("8: read 0x0", ".stl", config)), (Requests{{0, false, 10}}));
    config.traffic.trace_format = TraceFormat::DramsysRelative;
    Cycle total_cycles = 0;
    for (const TimedRequest& request :
         collect_requests(make_trace_reader("1: read 0\n1: read 0\n1: read 0\n1: read 0", ".txt", config)))
        total_cycles += request.cycle;
    EXPECT_EQ(total_cycles, 5);
}

/// Plays a trace on one channel, and records the cycle in which each transaction is sent.
struct TraceBench : sc_core::sc_module {
    TraceBench(const sc_core::sc_module_name& name, const std::string& text,
               const std::string& extension = ".trace", const std::string& device = "dramsim3-gddr5-open",
               const std::vector<std::string>& settings = {})
        : sc_module(name), setup(device, settings), reader(make_trace_reader(text, extension)) {
        player.memory.bind(dram.requests);
        player.memory.sent.add_listener(
            [this](const tlm::tlm_generic_payload&) { send_cycles.push_back(player.now()); });
    }

    DramSetup setup;
    TraceReader reader;
    std::vector<Cycle> send_cycles;
    Stepper stepper{"stepper", setup.dram.get_clock()};
    TrafficPlayer player{"player", stepper, reader, setup.dram.get_access_bytes(),
                         setup.dram.get_capacity_bytes()};
    DramController dram{"dram", stepper, setup.dram, DramController::DataStorage::Disabled};
};

TEST(TrafficPlayer, RelativeDelaysFollowThePreviousRequestAndLongRequestsAreSplit) {
    TraceBench bench("bench", "31: read 0x0\n20: (512) read 0x160\n5: write 0x1000", ".rstl");
    simulate();
    EXPECT_THAT(bench.send_cycles, testing::ElementsAre(31, 51, 52, 53, 58));
    EXPECT_EQ(bench.player.get_completed_count(), 3U);
    EXPECT_EQ(bench.dram.get_statistics().read_bytes.value(), 64U + 9 * 64);
}

TEST(TrafficPlayer, AddressesBeyondTheCapacityAreNotRowHits) {
    std::string text = "0xffffffffffffffff READ 0\n0xffffffffffffff80 READ 0\n0x0 READ 0\n";
    for (int bit = 31; bit < 64; ++bit) text += fmt::format("{:#x} READ 0\n", Address{1} << bit);
    TraceBench bench("bench", text);
    simulate();
    EXPECT_EQ(bench.player.get_completed_count(), 36U);
    EXPECT_EQ(bench.player.get_beyond_capacity_count(), 35U);
    EXPECT_EQ(bench.dram.get_statistics().row_hits.value(), 1U);  // The first two requests share a row.
}

TEST(TrafficPlayer, OnlyPartialBurstsWaitForTccdmw) {
    ModuleArray<TraceBench> benches;
    for (const char* request : {"(64) write 0x40", "(63) write 0x40", "(63) write 0x41", "(130) write 0x40"})
        benches.add("bench", std::string("0: write 0x0\n0: ") + request, ".stl", "lpddr4-3200");
    simulate();
    const Cycle unmasked_end_cycle =
        benches[0].dram.get_last_data_end_cycle();  // The second WR follows after tCCD, 8 clocks.
    EXPECT_EQ(benches[1].dram.get_last_data_end_cycle() - unmasked_end_cycle, 32 - 8);
    EXPECT_EQ(benches[2].dram.get_last_data_end_cycle() - unmasked_end_cycle, 32 - 8);
    EXPECT_EQ(benches[3].dram.get_last_data_end_cycle() - unmasked_end_cycle, 8 + 32);
}

TEST(TrafficPlayer, IdleRefreshesAreCountedButNotIssuedWhileCommandsAreObserved) {
    TraceBench bench("bench", "0x0 READ 0\n0x100 READ 3800001000");
    int command_count = 0;
    bench.dram.command_issued.add_listener([&](const DramCommand&, Address) { ++command_count; });
    simulate();
    EXPECT_EQ(bench.dram.get_statistics().refreshes.value(), 1'000'000U);
    EXPECT_LT(command_count, 20);
    EXPECT_EQ(bench.dram.get_last_data_end_cycle(), 3800001000 + 1 + 51);
}

TEST(TrafficGenerator, InterleavesStreamsAtConfiguredLoad) {
    const DramSetup setup("gddr5-7000");
    TrafficConfig config;
    config.requests = 8000;
    config.streams = 2;
    config.run_length = 4;
    config.load = 0.25;
    config.span = 1 << 20;
    const std::vector<TimedRequest> requests = collect_requests(TrafficGenerator(config, setup.dram));
    ASSERT_EQ(requests.size(), 8000U);
    for (std::size_t i = 0; i < requests.size(); ++i) {
        ASSERT_EQ(requests[i].cycle, static_cast<Cycle>(8 * i));
        const TimedRequest& first_request_of_run = requests[i / 8 * 8 + i % 2];
        ASSERT_EQ(requests[i].address, (first_request_of_run.address + i % 8 / 2 * 32) % (1 << 20));
        ASSERT_EQ(requests[i].is_write, first_request_of_run.is_write);
    }
    EXPECT_NEAR(std::ranges::count(requests, true, &TimedRequest::is_write), 2000, 250);
    config.seed = 2;
    EXPECT_NE(collect_requests(TrafficGenerator(config, setup.dram)), requests);
}

// The expected values are DRAMsim3's clock counts for 100,000 requests of such traffic, which is limited by
// the device and not by the controller.
TEST(TrafficPlayer, RandomTrafficDurationMatchesDramsim3) {
    struct Testbench : sc_core::sc_module {
        Testbench(const sc_core::sc_module_name& name, const std::string& device,
                  const TrafficConfig& traffic, double clocks)
            : sc_module(name), setup(device), generator(traffic, setup.dram), expected_clocks(clocks) {
            player.memory.bind(dram.requests);
        }
        DramSetup setup;
        TrafficGenerator generator;
        double expected_clocks;
        Stepper stepper{"stepper", setup.dram.get_clock()};
        TrafficPlayer player{"player", stepper, generator, 64, setup.dram.get_capacity_bytes()};
        DramController dram{"dram", stepper, setup.dram, DramController::DataStorage::Disabled};
    };
    TrafficConfig reads, mixed;
    for (TrafficConfig* traffic : {&reads, &mixed}) {
        traffic->run_length = 1;
        traffic->requests = 20'000;
    }
    reads.write_share = 0;
    mixed.write_share = 1.0 / 3;
    ModuleArray<Testbench> benches;
    benches.add("bench", "dramsim3-gddr5-open", reads, 1175606);
    benches.add("bench", "dramsim3-gddr5-closed", mixed, 1178357);
    benches.add("bench", "dramsim3-ddr4-open", mixed, 921593);
    benches.add("bench", "dramsim3-ddr4-closed", reads, 899638);
    simulate();
    for (const Testbench& bench : benches) {
        EXPECT_TRUE(bench.player.is_done());
        EXPECT_NEAR(5.0 * static_cast<double>(bench.dram.get_last_data_end_cycle()) / bench.expected_clocks,
                    1, 0.03)
            << bench.name();
    }
}

}  // namespace
}  // namespace trilife
