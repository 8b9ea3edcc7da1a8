#include <gmock/gmock.h>

#include <random>

#include "base/clock.h"
#include "base/divider.h"

namespace trilife {
namespace {

TEST(Divider, MatchesIntegerDivision) {
    std::mt19937_64 random(2);
    for (int i = 0; i < 100'000; ++i) {
        const std::uint64_t divisor = 1 + (random() >> (39 + i % 25)), dividend = random() >> (27 + i % 30);
        ASSERT_EQ(Divider(divisor).compute_quotient(dividend), dividend / divisor);
    }
}

TEST(Clock, EdgesDoNotDriftAndTimesRoundUpToNextEdge) {
    std::mt19937_64 random(3);
    for (int i = 0; i < 100'000; ++i) {
        const auto megahertz = static_cast<std::int64_t>(10 + random() % 20'000);
        const auto cycle = static_cast<Cycle>(random() >> (26 + i % 38));
        const Clock clock(static_cast<double>(megahertz));
        const Time edge = clock.cycles_to_time(cycle);
        ASSERT_LE(std::abs(edge - cycle * 1'000'000 / megahertz), 1);
        ASSERT_EQ(clock.time_to_cycles(edge - 1), cycle);
        ASSERT_EQ(clock.time_to_cycles(edge), cycle);
        ASSERT_EQ(clock.time_to_cycles(edge + 1), cycle + 1);
    }
}

}  // namespace
}  // namespace trilife
