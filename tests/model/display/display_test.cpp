#include "model/display/display.h"

#include <gmock/gmock.h>

#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

// A display whose refresh period is 100,000 cycles.
struct DisplayBench {
    explicit DisplayBench(const std::vector<std::string>& memory_settings = {})
        : memory_config(memory_settings) {
        config.enabled = true;
        front_end.output.bind(display.surface);
    }

    void keep_running_until(Cycle cycle) {
        other_client.enqueue(MemoryRequest::make_read(0, 4, Client::Other), cycle);
    }

    struct Config : DisplayConfig {
        Config() { refresh_rate = 10'000; }
    } config;
    TestMemoryConfig memory_config;
    Stepper stepper{"stepper", Clock(1000)};
    PacketSource<Surface> front_end{"front_end", stepper};
    MemorySource other_client{"other", stepper};
    Display display{"display", stepper, config};
    MemorySystem memory{"memory",
                        memory_config,
                        stepper.get_clock(),
                        {{"display", {&display.memory}}, {"other", {&other_client.output}}}};
};

constexpr Surface screen{.address = 1 << 20, .width = 200, .height = 100, .format = Format::Rgba8};
constexpr std::uint64_t screen_bytes = 25 * 13 * 256;

TEST(Display, ReadsEachTileOncePerRefreshAndLetsSimulationEnd) {
    DisplayBench bench;
    std::vector<Cycle> top_left_read_kilocycles;
    bench.display.on_scan = [&](const tlm::tlm_generic_payload& chunk) {
        if (chunk.get_address() == screen.get_pixel_address(0, 96))
            top_left_read_kilocycles.push_back(bench.display.now() / 1000);
    };
    bench.front_end.enqueue(screen);
    bench.keep_running_until(250'000);
    simulate();
    EXPECT_THAT(top_left_read_kilocycles, testing::ElementsAre(0, 100, 200));
    EXPECT_EQ(sum_counters("display.scanned_bytes"), 3 * screen_bytes);
    EXPECT_EQ(sum_counters("display.underruns"), 0U);
    EXPECT_GT(sum_counters("display.slack_cycles"), 0U);
}

TEST(Display, SwitchesSurfaceAtNextRefreshAndRgb565HalvesTraffic) {
    DisplayBench bench;
    bench.front_end.enqueue(screen);
    bench.front_end.enqueue({.width = screen.width, .height = screen.height, .format = Format::Rgb565},
                            50'000);
    bench.keep_running_until(150'000);
    simulate();
    EXPECT_EQ(sum_counters("display.useful_read_bytes"), screen_bytes + screen_bytes / 2);
}

TEST(Display, ReadsClearedAndCompressedLinesCorrectly) {
    DisplayBench bench({"l2.enabled=false"});
    bench.other_client.enqueue(
        make_fast_clear(screen.address, screen.get_size_bytes(), Client::Color, 0x11111111));
    bench.other_client.enqueue(
        make_word_write(screen.get_pixel_address(8, 8), 256, Client::Color, 0x22222222));
    std::map<std::uint8_t, std::uint64_t> byte_histogram;
    bench.display.on_scan = [&](const tlm::tlm_generic_payload& chunk) {
        for (unsigned i = 0; i < chunk.get_data_length(); ++i) ++byte_histogram[chunk.get_data_ptr()[i]];
    };
    bench.front_end.enqueue(screen, 1000);
    simulate();
    EXPECT_EQ(byte_histogram, (decltype(byte_histogram){{0x11, screen_bytes - 256}, {0x22, 256}}));
    EXPECT_EQ(sum_counters("dram_read_bytes"), 32U);
}

TEST(Display, UnderrunsWhenFifoDoesNotCoverLatency) {
    DisplayBench bench({"crossbar.clients.latency=500"});
    bench.config.fifo_bytes = 512;
    bench.front_end.enqueue(screen);
    simulate();
    EXPECT_EQ(sum_counters("display.underruns"), screen_bytes / 256);
}

TEST(Display, UnderrunsWhenOtherClientsSaturateMemory) {
    DisplayBench bench({"partitions=1", "dram.rows=256"});
    bench.config.fifo_bytes = 1024;
    for (Address i = 0; i < 4000; ++i)
        bench.other_client.enqueue(MemoryRequest::make_read((2 << 20) + 256 * i, 256, Client::Texture));
    bench.front_end.enqueue(screen);
    simulate();
    EXPECT_GT(sum_counters("display.underruns"), 0U);
    EXPECT_GT(sum_counters("display.scanned_bytes"), 0U);
    EXPECT_EQ(sum_counters("display.underruns") * 256 + sum_counters("display.scanned_bytes"), screen_bytes);
}

TEST(Display, DisabledDisplayAcceptsSurfacesAndReadsNothing) {
    DisplayBench bench;
    bench.config.enabled = false;
    for (int i = 0; i < 5; ++i) bench.front_end.enqueue(screen);
    simulate();
    EXPECT_EQ(bench.front_end.sent_cycles.size(), 5U);
    EXPECT_EQ(sum_counters("crossbar.requests"), 0U);
}

}  // namespace
}  // namespace trilife
