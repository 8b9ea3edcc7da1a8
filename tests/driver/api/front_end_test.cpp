// Tests the front end's dispatches, indirect arguments, feedback counters and transfers, between stubs.
#include "tests/driver/api/driver_testbench.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::uint32_t>;

/// Matches `cycles` plus the time to decode a few methods and to write constants.
auto is_slightly_above(Cycle cycles) {
    return testing::AllOf(testing::Ge(cycles), testing::Lt(cycles + 300));
}

class FrontEndTest : public ZeroCpuTimeTest {
protected:
    void SetUp() override {
        testbench.emplace(config);
        graphics = testbench->create_pipeline();
        compute = testbench->device.create_pipeline({testbench->device.create_compute_program(
            make_glsl_source("layout(local_size_x = 8, local_size_y = 3) in; void main() {}"))});
        commands = testbench->begin_commands(graphics);
    }

    BufferRef create_buffer(const Words& words) { return testbench->device.create_buffer(bytes_of(words)); }

    void dispatch(const DispatchInfo& info = {}) {
        commands.bind_pipeline(compute);
        commands.dispatch(info);
        commands.bind_pipeline(graphics);
    }

    /// Returns the count, instances, first vertex, first instance and id of each draw that was launched.
    std::vector<Words> get_launched_calls() const {
        std::vector<Words> calls;
        for (const DrawRef& draw : testbench->draws.packets)
            calls.push_back({draw->call.count, draw->call.instances,
                             static_cast<std::uint32_t>(draw->call.first_vertex), draw->call.first_instance,
                             draw->call.draw_id});
        return calls;
    }

    std::optional<DriverTestbench> testbench;
    PipelineRef graphics, compute;
    CommandBuffer commands;
};

TEST_F(FrontEndTest, DispatchesOverlapDrawsAndEachOtherUntilBarrier) {
    dispatch();
    commands.draw({3});
    dispatch();
    commands.barrier();
    commands.draw({3});
    testbench->submit_and_wait(commands);
    const std::vector<Cycle>&dispatch_cycles = testbench->dispatches.cycles,
          &draw_cycles = testbench->draws.cycles;
    ASSERT_EQ(dispatch_cycles.size(), 2U);
    EXPECT_LT(draw_cycles.at(0), dispatch_cycles[1]);
    EXPECT_LT(dispatch_cycles[1], dispatch_cycles[0] + DriverTestbench::draw_latency);
    const Cycle barrier_end =
        dispatch_cycles[1] + DriverTestbench::dispatch_latency + config.front_end.dispatch_barrier_cycles;
    EXPECT_GT(draw_cycles.at(1), barrier_end);
    EXPECT_LT(draw_cycles[1], barrier_end + 300);
}

TEST_F(FrontEndTest, ClearWaitsForDrawsButNotForDispatches) {
    dispatch();
    commands.draw({3});
    commands.clear({.depth = 1});
    testbench->submit_and_wait(commands);
    const Cycle clear_cycle = testbench->rop_commands[0].cycles.at(0);
    EXPECT_GT(clear_cycle, testbench->draws.cycles.at(0) + DriverTestbench::draw_latency);
    EXPECT_LT(clear_cycle, testbench->dispatches.cycles.at(0) + DriverTestbench::dispatch_latency);
}

TEST_F(FrontEndTest, ReportFollowsTransferWithoutStallingDraws) {
    const QueryRef timestamp = testbench->device.create_query();
    commands.fill_buffer(create_buffer({0}), 7);
    commands.write_timestamp(timestamp);
    commands.draw({3});
    testbench->submit_and_wait(commands);
    const Cycle transfer_end = testbench->transfers.cycles.at(0) + DriverTestbench::transfer_latency;
    EXPECT_LT(testbench->draws.cycles.at(0), transfer_end);
    EXPECT_GT(testbench->device.result(timestamp),
              testbench->stepper.get_clock().cycles_to_time(transfer_end));
}

TEST_F(FrontEndTest, MultiDrawPrefetchesArgumentsAndStopsAtStoredCount) {
    constexpr std::uint32_t stored_count = 40, stride_words = 5;  // Some arguments cross a request boundary.
    Words arguments;
    std::vector<Words> expected;
    for (std::uint32_t i = 0; i < 2 * stored_count; ++i) {
        arguments.insert(arguments.end(), {3 + i, i % 7, 100 + i, 200 + i, ~0u});
        if (i < stored_count && i % 7 != 0) expected.push_back({3 + i, i % 7, 100 + i, 200 + i, i});
    }
    commands.draw_indirect(
        {create_buffer(arguments), 2 * stored_count, 4 * stride_words, create_buffer({stored_count})});
    testbench->submit_and_wait(commands);
    EXPECT_EQ(get_launched_calls(), expected);
    EXPECT_EQ(testbench->draws.packets.back()->ordinal, 1U);
    EXPECT_EQ(read_counter("front_end.argument_bytes"), 4 + 16 * stored_count);
    // The count and the first arguments each take one memory latency; prefetching hides the rest.
    EXPECT_GE(read_counter("front_end.argument_wait_cycles"), 2 * DriverTestbench::memory_latency);
    EXPECT_LT(read_counter("front_end.argument_wait_cycles"), 3 * DriverTestbench::memory_latency);
}

TEST_F(FrontEndTest, IndirectDispatchReadsGridAndSkipsEmptyGrid) {
    const BufferRef grids = create_buffer({5, 0, 2, 4, 3, 2});
    const QueryRef invocations = testbench->device.create_query();
    commands.begin_query(invocations, QueryCounter::ComputeInvocations);
    dispatch({.indirect = grids});
    dispatch({.indirect = {grids, 12}});
    commands.end_query(QueryCounter::ComputeInvocations);
    testbench->submit_and_wait(commands);
    ASSERT_EQ(testbench->dispatches.packets.size(), 1U);
    EXPECT_THAT(testbench->dispatches.packets[0]->call.count, ElementsAre(4, 3, 2));
    EXPECT_EQ(testbench->dispatches.packets[0]->ordinal, 2U);
    EXPECT_EQ(testbench->device.result(invocations), 4U * 3 * 2 * 8 * 3);
}

TEST_F(FrontEndTest, FeedbackCounterIsLoadedStoredAndDrawn) {
    const auto retire_draw = testbench->draws.on_packet;
    testbench->draws.on_packet = [&](DrawRef& draw) {
        if (draw->feedback) draw->feedback->write_offsets[0] += 48;
        retire_draw(draw);
    };
    const BufferRef counter = create_buffer({32, 0xAB});
    commands.begin_feedback({{create_buffer(Words(64)), counter, true}});
    commands.draw({3});
    commands.end_feedback();
    commands.draw_feedback({counter, 16});
    testbench->submit_and_wait(commands);
    EXPECT_EQ(get_launched_calls().at(1).front(), (32U + 48) / 16);
    EXPECT_THAT(testbench->device.read(counter), ElementsAre(80, 0, 0, 0, 0xAB, 0, 0, 0));
}

TEST_F(FrontEndTest, DrawAfterClearStartsBeforeEarlierDrawCompletes) {
    commands.draw({3});
    commands.clear({.depth = 1});
    commands.draw({3});
    testbench->submit_and_wait(commands);
    const std::vector<Cycle>& draw_cycles = testbench->draws.cycles;
    EXPECT_LT(draw_cycles.at(1), draw_cycles[0] + DriverTestbench::draw_latency);
    EXPECT_THAT(testbench->rop_commands[0].cycles.at(0) - draw_cycles[0],
                is_slightly_above(DriverTestbench::draw_latency));
}

class IdleWaitTest : public FrontEndTest {
protected:
    static constexpr Cycle drain_cycles = DriverTestbench::draw_latency + DriverTestbench::rop_latency;

    IdleWaitTest() {
        config.front_end.barrier_cycles = 2000;
        config.front_end.target_switch_cycles = 3000;
        config.front_end.compute_switch_cycles = 7000;
        config.front_end.decode_ahead_cycles = 10'000;
    }
};

TEST_F(IdleWaitTest, TargetSwitchAndBarrierDrainAndOverlap) {
    const RenderTargets first_targets{{testbench->create_image()}},
        second_targets{{testbench->create_image()}};
    commands.set_targets(first_targets);
    commands.draw({3});
    commands.barrier();
    commands.draw({3});
    commands.set_targets(second_targets);
    commands.draw({3});
    commands.barrier();
    commands.set_targets(first_targets);
    commands.draw({3});
    testbench->submit_and_wait(commands);
    const std::vector<Cycle>& cycles = testbench->draws.cycles;
    ASSERT_EQ(cycles.size(), 4U);
    EXPECT_THAT(cycles[1] - cycles[0], is_slightly_above(drain_cycles + 2000));
    EXPECT_THAT(cycles[2] - cycles[1], is_slightly_above(drain_cycles + 3000));
    EXPECT_THAT(cycles[3] - cycles[2], is_slightly_above(drain_cycles + 3000));
    EXPECT_EQ(read_counter("front_end.target_switches"), 2U);
}

TEST_F(IdleWaitTest, GraphicsAndComputeDoNotOverlap) {
    commands.draw({3});
    dispatch();
    commands.draw({3});
    testbench->submit_and_wait(commands);
    const Cycle dispatch_cycle = testbench->dispatches.cycles.at(0);
    EXPECT_THAT(dispatch_cycle - testbench->draws.cycles.at(0), is_slightly_above(drain_cycles + 7000));
    EXPECT_THAT(
        testbench->draws.cycles.at(1) - dispatch_cycle,
        is_slightly_above(DriverTestbench::dispatch_latency + config.front_end.dispatch_barrier_cycles));
}

TEST_F(IdleWaitTest, DecodingHidesTheDrainButLaunchesStayInTheirFrame) {
    constexpr int draw_count = 20;
    config.front_end.draw_cycles = 200;
    for (int frame = 0; frame < 2; ++frame) {
        for (int i = 0; i < draw_count; ++i) commands.draw({3});
        commands.end_frame();
    }
    testbench->submit_and_wait(commands);
    const std::vector<Time>& end_times = testbench->frame_end_times;
    EXPECT_THAT((end_times.at(1) - end_times.at(0)) / 1000, is_slightly_above(draw_count * 200));
    EXPECT_GT(testbench->draws.cycles.at(draw_count), end_times[0] / 1000);
}

}  // namespace
}  // namespace trilife
