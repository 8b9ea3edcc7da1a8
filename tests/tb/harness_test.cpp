#include <gmock/gmock.h>
#include <unistd.h>

#include <random>

#include "base/text.h"
#include "tb/common/waves/change_log.h"
#include "tb/harness/bench.h"
#include "tb/harness/stubs.h"

namespace trilife {
namespace {

using testing::HasSubstr;

TEST(ChangeLog, MatchesReferenceMaps) {
    constexpr int absolute_track_count = 3, track_count = 5;
    std::mt19937_64 random(1);
    ChangeLog log(track_count);
    std::array<std::map<Time, std::int64_t>, track_count> expected, actual;
    Time now = 0, previous_time = 0;
    const auto drain_changes = [&](Time limit) {
        for (const ChangeLog::Change& change : log.extract_before(limit)) {
            EXPECT_LE(std::exchange(previous_time, change.time), change.time);
            actual[change.track][change.time] += change.value;
        }
    };
    for (int i = 0; i < 20'000; ++i) {
        now += static_cast<Time>(random() % 500 ? random() % 3 : random() >> 24);
        const auto track = static_cast<int>(random() % track_count), value = static_cast<int>(random() % 3);
        const Time time = now + static_cast<Time>(random() % 12);
        if (track < absolute_track_count) {
            log.set_value(track, time, value);
            expected[track].erase(expected[track].lower_bound(time), expected[track].end());
        } else {
            log.add_delta(track, time, value);
        }
        expected[track][time] += value;
        if (random() % 50 == 0) drain_changes(now);
    }
    drain_changes(never);
    for (int track = 0; track < absolute_track_count; ++track) {
        std::int64_t value = 0;
        for (auto change = expected[track].begin(); change != expected[track].end();)
            change = std::exchange(value, change->second) == change->second ? expected[track].erase(change)
                                                                            : ++change;
    }
    EXPECT_EQ(actual, expected);
    EXPECT_EQ(log.size(), 0);
}

constexpr std::array<std::string_view, 4> special_character_values{"", "two words\n$end", "?red?é",
                                                                   "back\\slash"};

struct SpecialCharacterUnit : stub::Sink<int> {
    using Sink::Sink;

    Probe probe{"$end[0]", special_character_values};
};

/// A bench that expects to receive the numbers 1, 2 and 3 in order.
struct CountingBench : Bench {
    explicit CountingBench(const std::vector<int>& numbers) : Bench(Clock(1000), "numbers") {
        source.output.bind(sink.input);
        for (const int number : numbers) source.enqueue(number);
        add_expected_items(3);
        sink.on_packet = [this, next = 1](int number) mutable {
            sink.probe.set(sink.now(), number);
            expect(number == next++, "number {} arrived out of order", number);
            complete_item(0, sink.now());
        };
    }

    stub::Source<int> source{"source", stepper};
    SpecialCharacterUnit sink{"1st}*größe", stepper};
};

class Harness : public testing::Test {
protected:
    ~Harness() override { std::filesystem::remove_all(output_directory_); }

    int run_counting_bench(const std::vector<int>& numbers) {
        std::array<const char*, 4> arguments{"", "--vcd", "--out", output_directory_.c_str()};
        ConfigGroup config;
        return run_bench(arguments.size(), const_cast<char**>(arguments.data()), {"counting"}, config,
                         [&](const std::string&) { return std::make_unique<CountingBench>(numbers); });
    }

    const std::filesystem::path output_directory_ = fmt::format("{}harness-{}", testing::TempDir(), getpid());
};

TEST_F(Harness, ReportsLatenciesAndEscapesVcdNames) {
    ASSERT_EQ(run_counting_bench({1, 2, 3}), 0);
    EXPECT_THAT(read_file(output_directory_ / "stats.json"),
                HasSubstr("\"least_latency\": 1,\n \"mean_latency\": 2E0,\n \"most_latency\": 3,"));
    const std::string waves = read_file(output_directory_ / "waves.vcd");
    for (const char* text :
         {"$scope module _1st_7d_2agr_c3_b6_c3_9fe $end", " _24end_5b0_5d $end", "\ns\\040 ",
          "\nstwo\\040words\\012\\044end ", "\ns\\040?red?\\303\\251 ", "\nsback\\134slash "})
        EXPECT_THAT(waves, HasSubstr(text));
}

TEST_F(Harness, FailsOnWrongResult) {
    EXPECT_EQ(run_counting_bench({1, 3, 2}), 1);
    EXPECT_FALSE(exists(output_directory_ / "stats.json"));
}

TEST_F(Harness, FailsOnMissingResult) {
    EXPECT_EQ(run_counting_bench({1, 2}), 1);
}

}  // namespace
}  // namespace trilife
