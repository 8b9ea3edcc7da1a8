#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "model/dram/command_checker.h"
#include "model/dram/dram_address_map.h"
#include "model/dram/timing_rules.h"
#include "tests/model/dram/dram_setup.h"

namespace trilife {
namespace {

using enum DramCommand::Kind;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Returns the message of the first violation that `checker` finds in `commands`, or an empty string.
std::string find_first_violation(CommandChecker checker, const std::vector<DramCommand>& commands) {
    try {
        for (const DramCommand& command : commands) checker.check(command);
    } catch (const SimulationError& error) {
        return error.what();
    }
    return "";
}

TEST(DramConfig, DefaultsMatchGddr5Preset) {
    ConfigGroup root;
    DramConfig defaults(&root, "dram");
    defaults.checked = true;
    EXPECT_EQ(format_resolved_config(root), format_resolved_config(DramSetup("gddr5-7000")));
    EXPECT_EQ(defaults.get_access_bytes(), 32U);
    EXPECT_EQ(defaults.get_capacity_bytes(), 512U << 20);
    EXPECT_EQ(defaults.get_clock().get_megahertz(), 1750);
}

TEST(DramConfig, ParsesDelaysInClocksOrTime) {
    const std::pair<std::string, Cycle> spellings[] = {
        {"9", 9},        {"9 clocks", 9},     {"13.75ns", 22},    {"13.8 NS", 23},
        {"0.01 us", 16}, {"[4, 7.5 ns]", 12}, {"[14, 7.5ns]", 14}};
    for (const auto& [text, clocks] : spellings) {
        const DramSetup setup("ddr4-3200", {"timing.rp=" + text});
        EXPECT_EQ(setup.dram.timing.rp.to_clocks(setup.dram.get_clock()), clocks) << text;
        const DramSetup reparsed("ddr4-3200", {"timing.rp=" + setup.dram.timing.rp.format_value()});
        EXPECT_EQ(reparsed.dram.timing.rp.to_clocks(reparsed.dram.get_clock()), clocks) << text;
    }
}

std::vector<const DelayParameter*> get_physical_delays(const DramTimingConfig& timing) {
    return {&timing.cl,    &timing.cwl,   &timing.rcd_read, &timing.rcd_write, &timing.rp,
            &timing.ras,   &timing.rtp,   &timing.wr,       &timing.rrd_s,     &timing.rrd_l,
            &timing.wtr_s, &timing.wtr_l, &timing.faw,      &timing.rfc,       &timing.refi};
}

TEST(DramConfig, PhysicalDelaysDoNotShrinkWithTheDataRate) {
    std::vector<std::string> devices = dram_devices;
    devices.emplace_back("gddr5-3696");
    for (const std::string& device : devices) {
        const DramSetup setup(device);
        const Clock clock = setup.dram.get_clock(), faster_clock(4 * clock.get_megahertz());
        // Each is rounded up to whole clocks, so it may be up to one slow clock shorter on the faster clock.
        for (const DelayParameter* delay : get_physical_delays(setup.dram.timing))
            EXPECT_GT(delay->to_clocks(faster_clock), 4 * (delay->to_clocks(clock) - 1))
                << device << " " << delay->get_key();
    }
}

TEST(DramConfig, ReferenceDeviceClockCountsMatchDramsim3) {
    const std::pair<std::string, std::vector<Cycle>> devices[] = {
        {"dramsim3-gddr5-open", {24, 7, 24, 20, 24, 56, 5, 24, 10, 10, 10, 10, 40, 74, 3800}},
        {"dramsim3-ddr4-open", {22, 16, 22, 22, 22, 52, 12, 24, 4, 8, 4, 12, 34, 560, 12480}}};
    for (const auto& [device, expected] : devices) {
        const DramSetup setup(device);
        std::vector<Cycle> actual;
        for (const DelayParameter* delay : get_physical_delays(setup.dram.timing))
            actual.push_back(delay->to_clocks(setup.dram.get_clock()));
        EXPECT_EQ(actual, expected) << device;
    }
}

TEST(DramConfig, RejectsInvalidParameters) {
    const std::pair<std::string, std::string> cases[] = {{"timing.rp=13.75", "timing.rp"},
                                                         {"timing.rp=-1 ns", "timing.rp"},
                                                         {"timing.rp=[]", "empty"},
                                                         {"bus_bits=48", "power of two"},
                                                         {"beats_per_clock=3", "integer number"},
                                                         {"ranks=8", "at most 64 banks"},
                                                         {"interleave_bytes=16", "interleave"},
                                                         {"row_bytes=1000", "multiple"},
                                                         {"timing.ccd_s=9", "bank group"},
                                                         {"timing.refi=100", "refreshes"},
                                                         {"pseudo_channels=2", "separate row and column"},
                                                         {"refresh=per-bank", "tRFCpb"},
                                                         {"drain_stop=1", "drain"}};
    for (const auto& [setting, expected_reason] : cases) {
        const std::vector<std::string> settings{setting};
        EXPECT_THAT([&] { DramSetup("gddr5-7000", settings); },
                    ThrowsMessage<InputError>(HasSubstr(expected_reason)));
    }
}

TEST(DramAddressMap, MatchesDramsim3BitFields) {
    const DramAddressMap map(DramSetup("dramsim3-ddr4-open").dram);
    for (Address address = 1; address < Address{1} << 33; address = address * 3 + 64) {
        EXPECT_EQ(map.map_address(address).bank, static_cast<int>(address >> 13 & 15));
        EXPECT_EQ(map.map_address(address).row, static_cast<int>(address >> 17));
    }
}

TEST(DramAddressMap, IsBijectiveForNonPowerOfTwoCounts) {
    for (const std::string mapping :
         {"row-bank-group-column", "row-bank-column-group", "row-column-bank-group", "bank-group-row-column"})
        for (const std::string hash : {"false", "true"})
            for (const std::string group_count : {"3", "4"}) {
                const DramSetup setup(
                    "gddr5-7000", {"mapping=" + mapping, "bank_hash=" + hash, "bank_groups=" + group_count,
                                   "ranks=2", "stack_ids=2", "pseudo_channels=2", "command_bus.split=true",
                                   "rows=37", "row_bytes=768"});
                const DramAddressMap map(setup.dram);
                std::map<std::pair<int, int>, int> actual, expected;
                for (Address address = 0; address < setup.dram.get_capacity_bytes(); address += 256) {
                    int& row_offset = actual[{map.map_address(address).bank, map.map_address(address).row}];
                    ASSERT_EQ(map.find_address(map.map_address(address), row_offset), address)
                        << mapping << hash << group_count;
                    row_offset += 256;
                }
                for (int i = 0; i < setup.dram.get_bank_count() * 37; ++i) expected[{i / 37, i % 37}] = 768;
                EXPECT_TRUE(actual == expected) << mapping << hash << group_count;
            }
}

TEST(DramAddressMap, HashSpreadsRowStrideAcrossBanks) {
    for (const bool is_hash_enabled : {false, true}) {
        const DramAddressMap map(
            DramSetup("gddr5-7000", {is_hash_enabled ? "bank_hash=true" : "bank_hash=false"}).dram);
        std::set<int> banks;
        for (Address i = 0; i < 16; ++i) banks.insert(map.map_address(i << 20).bank);
        EXPECT_EQ(banks.size(), is_hash_enabled ? 16U : 1U);
    }
}

// The delays are those of the two reference devices. The last command of each case is at its first legal
// clock.
TEST(CommandChecker, DetectsEachRuleViolatedByOneClock) {
    const DramSetup ddr4("dramsim3-ddr4-open", {"ranks=2"}), gddr5("dramsim3-gddr5-open");
    const DramSetup long_ccd("dramsim3-ddr4-open", {"timing.ccd_s=6"}),
        short_ccd("dramsim3-gddr5-open", {"timing.ccd_s=1", "timing.ccd_l=1"});
    const DramSetup many_banks("dramsim3-gddr5-open", {"banks_per_group=64"});
    const DramSetup lpddr4("lpddr4-3200"), lpddr5("lpddr5-6400"), ddr5("ddr5-4800"), hbm3("hbm3-5238");
    // One round of refreshes of all banks, and the first of the next round.
    std::vector<DramCommand> refresh_round;
    refresh_round.reserve(33);
    for (int i = 0; i < 32; ++i) refresh_round.push_back({100 * i, RefPb, i});
    refresh_round.push_back({3100 + 262, RefPb, 0});
    std::vector<DramCommand> many_activates;
    many_activates.reserve(33);
    for (int i = 0; i < 32; ++i) many_activates.push_back({10 * i, Act, i});
    many_activates.push_back({360, Act, 32});

    const struct {
        std::string rule;
        const DramSetup& setup;
        std::vector<DramCommand> commands;
    } cases[] = {
        {"the command bus", ddr4, {{0, Act, 0}, {1, Act, 16}}},
        {"tRCD", gddr5, {{0, Act}, {24, Rd}}},
        {"tRCD", gddr5, {{0, Act}, {20, Wr}}},
        {"tRAS", gddr5, {{0, Act}, {56, Pre}}},
        {"tRC", gddr5, {{0, Act}, {24, Rda}, {80, Act}}},
        {"tRP", gddr5, {{0, Act}, {100, Pre}, {124, Act}}},
        {"tRP", gddr5, {{0, Act}, {100, Pre}, {124, Ref}}},
        {"tRP", gddr5, {{0, Act}, {100, Rda}, {129, Act}}},
        {"tRP", gddr5, {{0, Act}, {100, Wra}, {157, Act}}},
        {"tRP", gddr5, {{0, Act}, {24, Rda}, {80, Ref}}},
        {"tRP", ddr4, {{0, Act}, {100, Wra}, {166, Ref}}},
        {"tRTP", ddr4, {{0, Act}, {100, Rd}, {112, Pre}}},
        {"tWR", ddr4, {{0, Act}, {100, Wr}, {144, Pre}}},
        {"tPPD", gddr5, {{0, Act, 0}, {10, Act, 1}, {100, Pre, 0}, {105, Pre, 1}}},
        {"tRRD_S", ddr4, {{0, Act, 0}, {4, Act, 1}}},
        {"tRRD_L", ddr4, {{0, Act, 0}, {8, Act, 4}}},
        {"tFAW", ddr4, {{0, Act, 0}, {4, Act, 1}, {8, Act, 2}, {12, Act, 3}, {34, Act, 4}}},
        {"t32AW", many_banks, many_activates},
        {"tCCD_L", ddr4, {{0, Act, 0}, {10, Act, 4}, {100, Rd, 0}, {108, Rd, 4}}},
        {"tCCD_L", ddr4, {{0, Act}, {100, Wr}, {108, Wr}}},
        {"tCCD_S", long_ccd, {{0, Act, 0}, {10, Act, 1}, {100, Rd, 0}, {106, Rd, 1}}},
        {"tCCD_S", long_ccd, {{0, Act, 0}, {10, Act, 1}, {100, Wr, 0}, {106, Wr, 1}}},
        {"tCCDMW", lpddr4, {{0, Act}, {100, Wr}, {132, Wr, 0, 0, true}}},
        {"tCCDMW", lpddr4, {{0, Act}, {100, Wr, 0, 0, true}, {132, Wra, 0, 0, true}}},
        {"tCCD_L", lpddr4, {{0, Act}, {100, Wr, 0, 0, true}, {108, Wr}}},
        {"the data bus", short_ccd, {{0, Act}, {100, Rd}, {102, Rd}}},
        {"tWTR_L", ddr4, {{0, Act}, {100, Wr}, {132, Rd}}},
        {"tWTR_S", ddr4, {{0, Act, 0}, {10, Act, 1}, {100, Wr, 0}, {124, Rd, 1}}},
        {"tRTRS", gddr5, {{0, Act}, {100, Rd}, {120, Wr}}},
        {"tRTRS", ddr4, {{0, Act, 0}, {10, Act, 16}, {100, Rd, 0}, {105, Rd, 16}}},
        {"tRFC", ddr4, {{0, Ref}, {560, Act}}},
        {"tRFC", ddr4, {{0, Ref}, {560, Ref}}},
        {"the command bus", ddr5, {{0, Act, 0}, {100, Rd, 0}, {102, Act, 1}}},
        {"the command bus", lpddr4, {{0, Act, 0}, {100, Act, 1}, {104, Pre, 0}}},
        {"the command bus", lpddr4, {{0, Act, 0}, {100, Pre, 0}, {102, Act, 1}}},
        {"the row command bus", hbm3, {{0, Act, 0}, {2, Act, 32}}},
        {"the column command bus",
         hbm3,
         {{0, Act, 0}, {2, Act, 32}, {100, Rd, 0}, {100, Act, 1}, {101, Wr, 32}}},
        {"tCCDR", hbm3, {{0, Act, 0}, {10, Act, 16}, {100, Rd, 0}, {103, Rd, 16}}},
        {"tCCD_S", hbm3, {{0, Act, 0}, {10, Act, 16}, {100, Wr, 0}, {102, Wr, 16}}},
        {"tCCD_L_WR", ddr5, {{0, Act}, {100, Wr}, {124, Wr}}},
        {"tRFCpb", hbm3, {{0, RefPb, 3}, {262, Act, 3}}},
        {"tRFCpb", ddr5, {{0, RefPb, 8}, {312, Act, 15}}},
        {"tRFCpb", hbm3, refresh_round},
        {"tRREFD", hbm3, {{0, RefPb, 3}, {11, Act, 20}}},
        {"tpbR2pbR", lpddr5, {{0, RefPb, 0}, {72, RefPb, 2}}},
        {"tRP", lpddr5, {{0, Act, 1}, {100, Pre, 1}, {115, RefPb, 0}}},
        {"tRRD_L", ddr5, {{0, Act, 5}, {12, RefPb, 8}}},
        {"tFAW", hbm3, {{0, Act, 0}, {3, Act, 1}, {6, Act, 2}, {9, Act, 3}, {25, RefPb, 4}}},
    };
    for (auto [rule, setup, commands] : cases) {
        const CommandChecker checker("channel", setup.dram);
        EXPECT_EQ(find_first_violation(checker, commands), "") << rule;
        --commands.back().cycle;
        EXPECT_THAT(find_first_violation(checker, commands), HasSubstr(": " + rule + " allows"));
    }
}

TEST(CommandChecker, DetectsInvalidBankStatesAndLateRefreshes) {
    const DramSetup setup("dramsim3-gddr5-open");
    const CommandChecker checker("channel", setup.dram);
    EXPECT_THAT(find_first_violation(checker, {{0, Rd}}), HasSubstr("closed"));
    EXPECT_THAT(find_first_violation(checker, {{0, Pre}}), HasSubstr("closed"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act}, {100, Rda}, {200, Rd}}), HasSubstr("closed"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act}, {100, Act}}), HasSubstr("is open"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act, 3}, {100, Ref}}), HasSubstr("is open"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act, 0, 5}, {100, Wr, 0, 6}}), HasSubstr("another row"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act, 16}}), HasSubstr("no such bank"));
    EXPECT_THAT(find_first_violation(checker, {{0, Act, 0, 16384}}), HasSubstr("no such row"));
    EXPECT_EQ(find_first_violation(checker, {{9 * 3800, Ref}}), "");
    EXPECT_THAT(find_first_violation(checker, {{9 * 3800 + 1, Ref}}), HasSubstr("tREFI"));
}

TEST(CommandChecker, DetectsInvalidPerBankRefreshes) {
    const DramSetup setup("lpddr5-6400");
    const CommandChecker checker("channel", setup.dram);
    EXPECT_EQ(find_first_violation(checker, {{0, Act, 2}, {100, RefPb, 0}, {101, Rd, 2}}), "");
    EXPECT_THAT(find_first_violation(checker, {{0, Act, 1}, {100, RefPb, 0}}), HasSubstr("is open"));
    EXPECT_THAT(find_first_violation(checker, {{0, RefPb, 1}}), HasSubstr("not the first of a set"));
    EXPECT_THAT(find_first_violation(checker, {{0, RefPb, 0}, {500, RefPb, 0}}),
                HasSubstr("not been refreshed"));
    EXPECT_THAT(find_first_violation(checker, {{0, RefPb, 0}, {9 * 3125 + 1, RefPb, 2}}), HasSubstr("tREFI"));
}

// The two independent implementations must agree on the first legal clock of every command.
TEST(TimingRules, MatchCommandCheckerExactly) {
    std::mt19937 random(1);
    for (const std::string& device : dram_devices) {
        const DramSetup setup(
            device,
            {"timing.refi=0", "pseudo_channels=1", "ranks=2", "banks_per_group=2",
             "command_bus={split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}"});
        const int bank_count = setup.dram.get_bank_count(), set_size = setup.dram.get_refresh_set_size();
        const bool is_per_bank = setup.dram.refresh() == DramRefreshMode::PerBank;
        TimingRules rules(setup.dram);
        CommandChecker checker(device, setup.dram);
        std::vector<bool> is_bank_open(bank_count);
        Cycle min_cycle = 0, min_column_cycle = 0;
        const auto issue_command = [&](DramCommand::Kind kind, int bank) {
            const DramCommand::Kind base_kind = kind == Rda ? Rd : kind == Wra ? Wr : kind;
            Cycle cycle = min_cycle;
            for (int i = 0; i < (kind == RefPb ? set_size : 1); ++i)
                cycle = std::max(cycle, rules.get_constraint(base_kind, bank + i).get_earliest_cycle());
            // The controller keeps RD and WR a burst apart even where two ranks would allow less.
            const bool is_column_command = base_kind == Rd || base_kind == Wr;
            if (cycle > min_cycle && !(is_column_command && cycle == min_column_cycle)) {
                EXPECT_NE(find_first_violation(checker, {{cycle - 1, kind, bank}}), "")
                    << device << " " << DramCommand::names[kind];
            }
            checker.check({cycle, kind, bank});
            rules.record_command(base_kind, bank, cycle);
            if (base_kind != kind) rules.record_auto_precharge(bank);
            is_bank_open[bank] = kind == Act || kind == Rd || kind == Wr;
            min_cycle = cycle + 1;
            if (is_column_command) min_column_cycle = cycle + setup.dram.get_burst_clocks();
        };
        for (int i = 1; i <= 1500; ++i) {
            const int bank = static_cast<int>(random() % bank_count);
            issue_command(is_bank_open[bank] ? std::array{Rd, Rd, Wr, Wr, Rda, Wra, Pre}[random() % 7] : Act,
                          bank);
            if (i % 100 != 0) continue;
            // Two sets are refreshed in succession, in the same order in every round.
            for (int step = i / 100 * 2; step < i / 100 * 2 + 2; ++step) {
                const int first_bank = (step - 2) * set_size % bank_count;
                for (int other_bank = first_bank; other_bank < first_bank + set_size; ++other_bank)
                    if (is_bank_open[other_bank]) issue_command(Pre, other_bank);
                issue_command(is_per_bank ? RefPb : Ref, first_bank);
            }
        }
    }
}

}  // namespace
}  // namespace trilife
