#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "model/dram/command_checker.h"
#include "model/dram/dram_channel.h"
#include "tests/model/dram/dram_setup.h"

namespace trilife {
namespace {

using testing::ElementsAre;

/// Drives a DramChannel directly, and checks its commands with a CommandChecker.
struct ChannelBench {
    explicit ChannelBench(const std::string& device, const std::vector<std::string>& settings = {})
        : setup(device, settings) {
        channel.is_logging = true;
    }

    void run_until(Cycle cycle) {
        channel.advance_to_cycle(now = cycle);
        while (!channel.log.empty() && channel.log.front().cycle <= now)
            checker.check(commands.emplace_back(channel.log.pop().packet.command));
    }

    /// Runs until the channel accepts an access, and queues it. Its tag is its index. It has a unique block
    /// unless `block` is set.
    void add_access(bool is_write, int bank, int row, int burst_count = 1, std::optional<Address> block = {},
                    std::uint64_t masked_bursts = 0) {
        const DramAccess access{.block = block.value_or(access_count),
                                .bursts = (std::uint64_t{1} << burst_count) - 1,
                                .bank = bank,
                                .row = row,
                                .is_write = is_write,
                                .tag = access_count,
                                .masked_bursts = masked_bursts};
        while (!channel.can_accept(access)) run_next_command();
        channel.enqueue(access, now);
        enqueue_cycles.push_back(now);
        ++access_count;
    }

    void run_next_command() {
        if (channel.get_next_command_cycle() > 1'000'000'000)
            throw std::runtime_error("the channel is deadlocked");
        run_until(channel.get_next_command_cycle());
    }

    void run_until_idle() {
        while (!channel.empty()) run_next_command();
        run_until(std::max(now, channel.get_last_data_end_cycle()));
    }

    /// Returns the latency of one read of `row` in `bank` on an idle channel.
    Cycle measure_read_latency(int bank, int row) {
        run_until(now + 200);
        add_access(false, bank, row);
        run_until_idle();
        return now - enqueue_cycles.back();
    }

    std::vector<std::uint32_t> get_read_order() const {
        std::vector<std::uint32_t> tags;
        for (const auto& read : channel.finished_reads) tags.push_back(read.tag);
        return tags;
    }

    // Returns one character per issued column command: R for a read and W for a write.
    std::string format_column_commands() const {
        std::string text;
        for (const DramCommand& command : commands)
            if (DramCommand::is_column_command(command.kind)) text += DramCommand::names[command.kind][0];
        return text;
    }

    DramSetup setup;
    DramStatistics statistics;
    DramChannel channel{setup.dram, statistics};
    CommandChecker checker{"channel", setup.dram};
    std::vector<DramCommand> commands;
    std::vector<Cycle> enqueue_cycles;
    std::uint32_t access_count = 0;
    Cycle now = 0;
};

TEST(DramChannel, IdleLatenciesMatchReferenceDevices) {
    for (const auto& [device, miss_latency, conflict_latency] :
         {std::tuple{"dramsim3-gddr5-open", 51, 75}, std::tuple{"dramsim3-ddr4-open", 49, 71}}) {
        ChannelBench bench(device);
        EXPECT_EQ(bench.measure_read_latency(3, 7), miss_latency);
        EXPECT_EQ(bench.measure_read_latency(3, 7), 27);
        EXPECT_EQ(bench.measure_read_latency(3, 8), conflict_latency);
        EXPECT_EQ(bench.statistics.row_hits.value(), 1U);
        EXPECT_EQ(bench.statistics.row_misses.value(), 1U);
        EXPECT_EQ(bench.statistics.row_conflicts.value(), 1U);
        EXPECT_EQ(bench.statistics.read_latency.value(), 27U + miss_latency + conflict_latency);
        for (const char* bin : {"read_latency_under_32", "read_latency_under_64", "read_latency_under_128"})
            EXPECT_EQ(get_object_by_name<Counter>(bin).value(), 1U);
    }
}

TEST(DramChannel, PredictivePolicyHidesPrechargeLatency) {
    // Each row is read three times. A row hit takes 7 clocks; tRP adds 4 and tRCD adds 3.
    const std::pair<std::string, std::vector<Cycle>> policies[] = {
        {"open", {14, 7, 7}}, {"closed", {10, 10, 10}}, {"predictive", {10, 7, 7}}};
    for (const auto& [policy, expected] : policies) {
        ChannelBench bench("ddr-2002", {"timing.refi=0", "page_policy=" + policy});
        std::vector<Cycle> latencies;
        for (int row = 0; row < 10; ++row)
            latencies = {bench.measure_read_latency(0, row), bench.measure_read_latency(0, row),
                         bench.measure_read_latency(0, row)};
        EXPECT_EQ(latencies, expected) << policy;
        if (policy != "predictive") continue;
        bench.measure_read_latency(0, 9);
        EXPECT_EQ(bench.statistics.wrong_close_predictions.value(), 1U);
        EXPECT_EQ(bench.statistics.correct_keep_predictions.value(), 20U);
        EXPECT_EQ(bench.statistics.correct_close_predictions.value() +
                      bench.statistics.wrong_keep_predictions.value(),
                  9U);
        EXPECT_GE(bench.statistics.correct_close_predictions.value(), 6U);
    }
}

TEST(DramChannel, FcfsPreservesOrderAndFrFcfsPrioritizesRowHits) {
    const std::pair<std::string, std::vector<std::uint32_t>> schedulers[] = {{"fcfs", {0, 1, 2, 3}},
                                                                             {"fr-fcfs", {0, 2, 3, 1}}};
    for (const auto& [scheduler, expected_order] : schedulers) {
        ChannelBench bench("dramsim3-gddr5-open", {"scheduler=" + scheduler});
        for (const auto& [bank, row] : {std::pair{0, 1}, {0, 2}, {0, 1}, {1, 1}})
            bench.add_access(false, bank, row);
        bench.run_until_idle();
        EXPECT_EQ(bench.get_read_order(), expected_order) << scheduler;
    }
}

TEST(DramChannel, RowHitsCannotStarveOldestAccess) {
    ChannelBench bench("dramsim3-gddr5-open", {"overtake_limit=5"});
    for (int i = 0; i < 100; ++i) bench.add_access(false, 0, i == 1 ? 2 : 1);
    bench.run_until_idle();
    EXPECT_EQ(bench.get_read_order()[6], 1U);
}

TEST(DramChannel, NeitherDirectionStarvesTheOther) {
    for (const bool is_write_dominated : {false, true}) {
        ChannelBench bench("dramsim3-gddr5-open", {"write_patience=300"});
        for (int i = 0; i < 1000; ++i) bench.add_access(is_write_dominated != (i == 20), 0, 0);
        bench.run_until_idle();
        EXPECT_LT(bench.format_column_commands().find(is_write_dominated ? 'R' : 'W'),
                  is_write_dominated ? 22U : 160U);
    }
}

TEST(DramChannel, WritesDrainBetweenTheWatermarks) {
    ChannelBench bench("dramsim3-gddr5-open", {"write_entries=8", "drain_start=0.75", "drain_stop=0.25"});
    for (int i = 0; i < 3; ++i) bench.add_access(false, 0, 0);
    for (int i = 0; i < 6; ++i) bench.add_access(true, 0, 0);
    bench.run_until_idle();
    EXPECT_EQ(bench.format_column_commands(), "WWWWRRRWW");
    EXPECT_EQ(bench.statistics.write_drains.value(), 2U);
}

TEST(DramChannel, ClosedPagesOverlapReadsAndWritesInDifferentBanks) {
    // Two banks are read and two are written. Each takes one access per tRC of 80 clocks.
    ChannelBench bench("dramsim3-gddr5-closed", {"timing.refi=0"});
    constexpr int accesses_per_bank = 500;
    for (int i = 0; i < 4 * accesses_per_bank; ++i) bench.add_access(i % 2 == 1, i % 4, 0);
    bench.run_until_idle();
    EXPECT_LT(bench.now, accesses_per_bank * 80 * 11 / 10);
}

TEST(DramChannel, AccessesToSameBurstIssueInOrder) {
    ChannelBench bench("dramsim3-gddr5-open", {"write_entries=1"});
    for (const bool is_write : {false, true, false, false, true, false})
        bench.add_access(is_write, 0, 0, 1, 0);
    bench.run_until_idle();
    EXPECT_EQ(bench.format_column_commands(), "RWRRWR");
}

TEST(DramChannel, SaturatingBusNeedsTwoBankGroups) {
    for (const int group_count : {1, 2}) {
        ChannelBench bench("gddr5-7000", {"timing.refi=0"});
        for (int i = 0; i < 1000; ++i) bench.add_access(false, i % group_count, 0, 8);
        bench.run_until_idle();
        EXPECT_NEAR(bench.now, 8000 * (group_count == 1 ? 3 : 2), 80);
        EXPECT_NEAR(bench.statistics.bus_spacing_clocks.value(), group_count == 1 ? 8000 : 0, 40);
    }
}

TEST(DramChannel, BusCountersAttributeEveryClock) {
    ChannelBench bench("dramsim3-gddr5-open");
    bench.run_until(3799);
    bench.add_access(true, 0, 0, 1, 0);   // REF at 3800, ACT at 3874, WR at 3894
    bench.add_access(false, 0, 0, 1, 0);  // RD at 3913
    bench.run_until(3999);
    bench.channel.update_clock_counters(4000);
    const DramStatistics& statistics = bench.statistics;
    EXPECT_THAT((std::array{statistics.bus_refresh_clocks.value(), statistics.bus_row_wait_clocks.value(),
                            statistics.bus_write_clocks.value(), statistics.bus_turnaround_clocks.value(),
                            statistics.bus_read_clocks.value(), statistics.bus_idle_clocks.value()}),
                ElementsAre(74, 20, 2, 18, 2, 3800 + 84));
}

TEST(DramChannel, RowWaitCountersNameTheirCause) {
    struct Case {
        std::string policy;
        int bank_stride, row_stride;
        Counter DramStatistics::*expected_counter;
    };
    // Each access after the first waits for tRC, which is 80 clocks, or for t32AW and tRRD, which is 10.
    for (const auto& [policy, bank_stride, row_stride, expected_counter] :
         {Case{"closed", 0, 0, &DramStatistics::bus_row_reopen_clocks},
          Case{"closed", 0, 1, &DramStatistics::bus_row_conflict_clocks},
          Case{"open", 0, 1, &DramStatistics::bus_row_conflict_clocks},
          Case{"open", 1, 0, &DramStatistics::bus_activate_limit_clocks}}) {
        ChannelBench bench("dramsim3-gddr5-" + policy);
        for (int i = 0; i < 10; ++i) bench.add_access(false, i * bank_stride, i * row_stride);
        bench.run_until_idle();
        const DramStatistics& statistics = bench.statistics;
        const unsigned expected_clocks = 9 * ((bank_stride == 0 ? 80 : 10) - 2);
        EXPECT_EQ((statistics.*expected_counter).value(), expected_clocks)
            << policy << bank_stride << row_stride;
        EXPECT_EQ(statistics.bus_row_miss_clocks.value(), 24U);
        EXPECT_EQ(statistics.bus_row_wait_clocks.value(), expected_clocks + 24);
        EXPECT_EQ(statistics.row_reopens.value(), bank_stride + row_stride == 0 ? 9U : 0U);
    }
}

TEST(DramChannel, ActiveClocksLastFromActivateToPrecharge) {
    ChannelBench bench("dramsim3-gddr5-closed");
    // The two rows are open for tRAS, 56 clocks, and tRRD apart.
    for (int i = 0; i < 2; ++i) {
        bench.add_access(false, 0, 0);
        bench.add_access(false, 1, 0);
        bench.run_until(bench.now + 500);
    }
    bench.channel.update_clock_counters(bench.now);
    EXPECT_EQ(bench.statistics.active_clocks.value(), 2U * (56 + 10));
}

TEST(DramChannel, PseudoChannelsTransferConcurrentlyAndShareTheRowCommandBus) {
    const auto measure_cycles = [](int pseudo_channel_count, int burst_count, int row_stride) {
        ChannelBench bench(
            "hbm3-5238",
            {"timing={refi: 0, faw: 0, rrd_s: 0, rrd_l: 0, ras: 0, rp: 0, rtp: 0}",
             "page_policy=" + std::string(row_stride ? "closed" : "open"), "command_bus.activate_clocks=4"});
        for (int i = 0; i < 2000; ++i)
            bench.add_access(false, i % pseudo_channel_count * 32 + i / pseudo_channel_count % 16,
                             i * row_stride, burst_count);
        bench.run_until_idle();
        return bench.now;
    };
    // A burst occupies one data bus for 2 clocks, and an ACT the common row command bus for 4.
    EXPECT_NEAR(measure_cycles(1, 8, 0), 2000 * 8 * 2, 100);
    EXPECT_NEAR(measure_cycles(2, 8, 0), 2000 * 8, 100);
    EXPECT_NEAR(measure_cycles(1, 1, 1), 2000 * 4, 100);
    EXPECT_NEAR(measure_cycles(2, 1, 1), 2000 * 4, 100);
}

TEST(DramChannel, OnlyReadsPayForChangingTheStackId) {
    for (const bool is_write : {false, true}) {
        ChannelBench bench("hbm3-5200", {"timing.refi=0", "scheduler=fcfs"});
        for (int i = 0; i < 1000; ++i) bench.add_access(is_write, i % 2 * 16, 0);
        bench.run_until_idle();
        EXPECT_NEAR(bench.now, is_write ? 2000 : 3000, 60);
    }
}

TEST(DramChannel, PerBankRefreshHidesBehindOtherBanks) {
    for (const std::string device : {"hbm3-5200", "gddr6-14000", "lpddr5-6400", "ddr5-4800"})
        for (const bool is_per_bank : {false, true}) {
            ChannelBench bench(device, {is_per_bank ? "refresh=per-bank" : "refresh=all-bank"});
            const DramConfig& config = bench.setup.dram;
            const Cycle interval = config.timing.refi.to_clocks(config.get_clock());
            // A stream that alternates between the bank groups, and reads 8 blocks of each row.
            for (int i = 0; bench.now < 4 * interval + interval / 2; ++i)
                bench.add_access(
                    false,
                    (i % config.bank_groups + i / (8 * config.bank_groups) * config.bank_groups) %
                        config.get_bank_count(),
                    i / (8 * config.get_bank_count()), 8);
            const double utilization = static_cast<double>(bench.statistics.bus_read_clocks.value()) /
                                       static_cast<double>(bench.now);
            EXPECT_TRUE(is_per_bank ? utilization > 0.97 : utilization < 0.95)
                << device << " " << is_per_bank << " " << utilization;
            EXPECT_NEAR(bench.statistics.refreshed_banks.value(), 4.25 * config.get_bank_count(),
                        0.3 * config.get_bank_count())
                << device;
        }
}

TEST(DramChannel, SkippingIdleRefreshesDoesNotChangeResults) {
    for (const std::string& device : dram_devices) {
        const auto simulate_channel = [&](bool is_logging) {
            ChannelBench bench(device);
            bench.channel.is_logging = is_logging;  // A channel that logs its commands skips none.
            std::mt19937 random(1);
            for (int i = 0; i < 200; ++i) {
                if (i % 20 == 0) bench.run_until(bench.now + static_cast<Cycle>(random() % 100'000));
                bench.add_access(false, static_cast<int>(random() % bench.setup.dram.get_bank_count()),
                                 i % 3);
            }
            bench.run_until_idle();
            std::vector<Cycle> results{static_cast<Cycle>(bench.statistics.refreshes.value()),
                                       static_cast<Cycle>(bench.statistics.refreshed_banks.value())};
            for (const auto& read : bench.channel.finished_reads) results.push_back(read.data_end_cycle);
            return results;
        };
        EXPECT_EQ(simulate_channel(false), simulate_channel(true)) << device;
    }
}

TEST(DramChannel, LongIdlePeriodIsSkippedAndCountsAllRefreshes) {
    ChannelBench bench("dramsim3-gddr5-open", {"ranks=2"});
    bench.channel.is_logging = false;
    bench.measure_read_latency(0, 0);
    bench.run_until(3800 * Cycle{10'000'000'000} + 9);
    EXPECT_EQ(bench.statistics.refreshes.value(), 20'000'000'000U);
    bench.add_access(false, 0, 0);
    EXPECT_EQ(bench.channel.get_next_command_cycle() % 3800, 74);
}

TEST(DramChannel, RandomDevicesAndTrafficAreLegalAndComplete) {
    for (unsigned seed = 0; seed < 20 * dram_devices.size(); ++seed) {
        std::mt19937 random(seed);
        const auto next_int = [&](int bound) { return static_cast<int>(random() % bound); };
        std::vector<std::string> settings{
            fmt::format("ranks={}", 1 + next_int(2)),
            fmt::format("banks_per_group={}", 1 + next_int(4)),
            fmt::format("read_entries={}", 1 + next_int(12)),
            fmt::format("write_entries={}", 1 + next_int(12)),
            fmt::format("overtake_limit={}", next_int(8)),
            fmt::format("scheduler={}", next_int(4) ? "fr-fcfs" : "fcfs"),
            fmt::format("page_policy={}", std::array{"open", "closed", "predictive"}[next_int(3)])};
        if (seed % 2) {
            for (const char* delay : {"cl", "cwl", "rcd_read", "rcd_write", "rp", "ras", "rtp", "wr", "faw",
                                      "ppd", "rtrs", "ccd_mw", "ccd_l_wr", "ccd_r"})
                settings.push_back(fmt::format("timing.{}={}", delay, next_int(30)));
            const int spacing = next_int(6);
            settings.push_back(
                fmt::format("timing={{ccd_s: {}, ccd_l: {}, rfc: 50, rfc_pb: {}, rrefd: {}, pbr2pbr: {}, "
                            "aw32: 0, refi: 5000}}",
                            spacing, spacing + next_int(12), 1 + next_int(400), next_int(10), next_int(10)));
            const bool is_split = next_int(2);
            settings.push_back(fmt::format(
                "command_bus={{split: {}, activate_clocks: {}, column_clocks: {}, precharge_clocks: {}}}",
                is_split, 1 + next_int(4), 1 + next_int(3), 1 + next_int(2)));
            settings.push_back(fmt::format("pseudo_channels={}", is_split ? 1 + next_int(2) : 1));
            settings.emplace_back(next_int(2) ? "refresh=per-bank" : "refresh=all-bank");
        } else {
            settings.emplace_back("timing.refi=7.8 us");
        }
        SCOPED_TRACE(seed);
        ChannelBench bench(dram_devices[seed / 2 % dram_devices.size()], settings);
        std::uint64_t burst_count = 0;
        for (int i = 0; i < 400; ++i) {
            if (next_int(20) == 0) bench.run_until(bench.now + next_int(500));
            const int bank = next_int(bench.setup.dram.get_bank_count()), row = next_int(2),
                      access_burst_count = 1 + next_int(next_int(2) ? 8 : 40);
            const bool is_write = next_int(3) == 0;
            const std::uint64_t masked_bursts =
                is_write && next_int(2) ? random() % (std::uint64_t{1} << access_burst_count) : 0;
            bench.add_access(is_write, bank, row, access_burst_count, (bank * 2 + row) * 4 + next_int(4),
                             masked_bursts);
            burst_count += access_burst_count;
        }
        bench.run_until_idle();
        bench.run_until(bench.now + 100);
        bench.channel.update_clock_counters(bench.now + 1);
        const DramStatistics& statistics = bench.statistics;
        EXPECT_EQ(bench.format_column_commands().size(), burst_count);
        EXPECT_EQ(statistics.reads.value() + statistics.writes.value(), 400U);
        EXPECT_EQ(bench.channel.finished_reads.size(), statistics.reads.value());
        EXPECT_EQ(
            statistics.row_hits.value() + statistics.row_misses.value() + statistics.row_conflicts.value(),
            burst_count);
        EXPECT_EQ(statistics.bus_read_clocks.value() + statistics.bus_write_clocks.value() +
                      statistics.bus_turnaround_clocks.value() + statistics.bus_spacing_clocks.value() +
                      statistics.bus_row_wait_clocks.value() + statistics.bus_refresh_clocks.value() +
                      statistics.bus_idle_clocks.value(),
                  static_cast<std::uint64_t>(bench.setup.dram.pseudo_channels * (bench.now + 1)));
    }
}

}  // namespace
}  // namespace trilife
