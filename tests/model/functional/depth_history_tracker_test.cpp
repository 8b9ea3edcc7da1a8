#include "model/functional/commands/depth_history_tracker.h"

#include <gtest/gtest.h>

namespace trilife {
namespace {

TEST(DepthHistoryTracker, ClearValueIsKnownOnlyAfterFullClearOfCurrentTarget) {
    const Surface first_target{4096, 32, 32, Format::D32F}, second_target{8192, 32, 32, Format::D32F};
    RopCommand clear{
        .kind = RopCommand::Kind::Clear, .surface = first_target, .clears_depth = true, .depth = 0.5};
    DepthHistoryTracker tracker;
    std::uint32_t last_generation = 0;
    const auto poll_history_change = [&](const Surface& target) {
        return std::exchange(last_generation, tracker.select_target(target).generation) !=
               tracker.select_target(target).generation;
    };
    tracker.record_clear(clear);
    EXPECT_TRUE(poll_history_change(first_target));
    tracker.invalidate_range(8192, 100);
    EXPECT_FALSE(poll_history_change(first_target));
    EXPECT_EQ(tracker.select_target(first_target).clear_depth, 0.5);
    tracker.invalidate_range(8191, 100);
    EXPECT_TRUE(poll_history_change(first_target));
    EXPECT_FALSE(tracker.select_target(first_target).clear_depth);

    clear.area.height = 31;
    tracker.record_clear(clear);
    EXPECT_TRUE(poll_history_change(first_target));
    EXPECT_FALSE(tracker.select_target(first_target).clear_depth);
    clear.area.height = 32;
    tracker.record_clear(clear);
    EXPECT_FALSE(tracker.select_target(second_target).clear_depth);
    EXPECT_FALSE(tracker.select_target(first_target).clear_depth);
}

}  // namespace
}  // namespace trilife
