// The example unit of docs/architecture.md, and its tests.
#include <gmock/gmock.h>

#include <cstdint>

#include "model/common/link_config.h"
#include "model/common/sockets.h"
#include "tests/support/harness.h"
#include "tests/support/statistics.h"

namespace trilife {
namespace {

using testing::ElementsAre;

using CoverageMask = std::uint32_t;

struct CoverageFilterConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> interval{this, "interval", 2, {1, 64}, "cycles", "Initiation interval of the filter"};
    LinkConfig link{this, "link", {.depth = 4, .latency = 1}, "coverage masks"};
};

/// Processes one coverage mask per `interval` cycles. It discards empty masks and forwards the others.
class CoverageFilter : public Unit {
public:
    Input<CoverageMask> input;
    Output<CoverageMask> output{"output"};

    CoverageFilter(const sc_core::sc_module_name& name, Stepper& stepper, const CoverageFilterConfig& config)
        : Unit(name, stepper), input("input", config.link), config_(config) {}

private:
    void step() override {
        // Each failed wait schedules the next step.
        while (input.peek() && reached(next_free_cycle_) && output.ready()) {
            const CoverageMask mask = input.pop();
            if (mask == 0)
                ++discarded_masks_;
            else
                output.send(mask);
            next_free_cycle_ = now() + config_.interval();
            busy_until(next_free_cycle_);
        }
    }

    const CoverageFilterConfig& config_;
    Cycle next_free_cycle_ = 0;
    Counter discarded_masks_{"discarded_masks", "masks", "Number of masks without a covered sample"};
};

TEST(ExampleUnit, DiscardsEmptyMasksAtConfiguredInterval) {
    CoverageFilterConfig config;
    config.interval = 3;
    Stepper stepper("stepper", Clock(1000));
    PacketSource<CoverageMask> source("source", stepper);
    CoverageFilter filter("filter", stepper, config);
    PacketSink<CoverageMask> sink("sink", stepper);
    source.output.bind(filter.input);
    filter.output.bind(sink.input);

    for (const CoverageMask mask : {0xFU, 0x0U, 0x3U, 0x8U}) source.enqueue(mask);
    simulate();

    // The filter processes the masks in cycles 1, 4, 7 and 10. Each link has a latency of one cycle.
    EXPECT_THAT(sink.packets, ElementsAre(0xFU, 0x3U, 0x8U));
    EXPECT_THAT(sink.cycles, ElementsAre(2, 8, 11));
    EXPECT_EQ(sum_counters("discarded_masks"), 1U);
}

TEST(ExampleUnit, StallsUnderBackPressure) {
    const CoverageFilterConfig config;
    Stepper stepper("stepper", Clock(1000));
    PacketSource<CoverageMask> source("source", stepper);
    CoverageFilter filter("filter", stepper, config);
    PacketSink<CoverageMask> sink("sink", stepper, Link{.depth = 1, .latency = 1});
    source.output.bind(filter.input);
    filter.output.bind(sink.input);
    sink.next_accept_cycle = 20;

    for (const CoverageMask mask : {0x1U, 0x2U, 0x3U}) source.enqueue(mask);
    simulate();

    // The sink's only credit has a round trip of two cycles.
    EXPECT_THAT(sink.packets, ElementsAre(0x1U, 0x2U, 0x3U));
    EXPECT_THAT(sink.cycles, ElementsAre(20, 22, 24));
    EXPECT_GT(sum_counters("filter.blocked_cycles"), 0U);
}

}  // namespace
}  // namespace trilife
