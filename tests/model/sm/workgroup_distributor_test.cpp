#include "model/giga_thread_engine/workgroup_distributor.h"

#include <gmock/gmock.h>

#include "model/sm/sm_config.h"
#include "tests/support/harness.h"

namespace trilife {
namespace {

using testing::ElementsAre;

/// Each SM stub holds a workgroup for `workgroup_cycles`.
class WorkgroupDistributorTest : public testing::Test {
protected:
    static constexpr int sm_count = 3;
    static constexpr Cycle workgroup_cycles = 10'000;

    struct Config : ConfigGroup {
        WorkgroupDistributorConfig distributor{this, "distributor"};
        SmConfig sm{this, "sm"};
    };

    void add_dispatch(std::array<std::uint32_t, 3> count, const ShaderHeader& header) {
        const Ref<Dispatch> dispatch = Dispatch::make();
        dispatch->sequence_number = dispatch->ordinal = ++dispatch_count;
        dispatch->call.count = count;
        dispatch->programs[Stage::Compute] = std::make_shared<LoadedProgram>(LoadedProgram{{header}});
        source.enqueue(dispatch);
    }

    void run_distributor() {
        distributor.emplace("distributor", stepper, config.distributor, config.sm, sm_count);
        source.output.bind(distributor->dispatches);
        distributor->completed.bind(completed.input);
        for (int sm = 0; sm < sm_count; ++sm) {
            distributor->workgroups[sm].bind(sms[sm].input);
            completions[sm].output.bind(distributor->finished[sm]);
            sms[sm].on_packet = [this, sm](const Workgroup& workgroup) {
                if (store_cycles == 0)
                    return completions[sm].enqueue(workgroup, source.now() + workgroup_cycles);
                const Cycle exit_cycle = source.now() + workgroup_cycles;
                completions[sm].enqueue({workgroup.dispatch, workgroup.id, Workgroup::released}, exit_cycle);
                completions[sm].enqueue({workgroup.dispatch, workgroup.id, Workgroup::completed},
                                        exit_cycle + store_cycles);
            };
        }
        simulate();
    }

    /// Returns the number of workgroups that each SM received before any had finished.
    std::vector<std::ptrdiff_t> count_first_workgroups() {
        std::vector<std::ptrdiff_t> counts;
        for (auto& sm : sms)
            counts.push_back(
                std::ranges::count_if(sm.cycles, [](Cycle cycle) { return cycle < workgroup_cycles; }));
        return counts;
    }

    Config config;
    Stepper stepper{"stepper", Clock(1000)};
    PacketSource<DispatchRef> source{"source", stepper};
    PacketSink<DispatchRef> completed{"completed", stepper};
    ModuleArray<PacketSink<Workgroup>> sms{"sm", sm_count, stepper};
    ModuleArray<PacketSource<Workgroup>> completions{"completion", sm_count, stepper};
    std::optional<WorkgroupDistributor> distributor;
    std::uint64_t dispatch_count = 0;
    Cycle store_cycles = 0;  ///< If not 0, a workgroup completes this long after its release.
};

struct OccupancyCase {
    std::uint16_t invocation_count, register_count;
    std::uint32_t shared_bytes;
    int expected_count;
};

class WorkgroupOccupancy : public WorkgroupDistributorTest,
                           public testing::WithParamInterface<OccupancyCase> {};
// The default SM has 32 workgroup slots, 64 warps, 65,536 registers and 96 KiB of shared memory.
INSTANTIATE_TEST_SUITE_P(EachLimit, WorkgroupOccupancy,
                         testing::Values(OccupancyCase{32, 8, 0, 32}, OccupancyCase{200, 8, 0, 64 / 7},
                                         OccupancyCase{128, 128, 0, 65536 / 128 / 128},
                                         OccupancyCase{32, 8, 20'000, 4}));

TEST_P(WorkgroupOccupancy, LimitsResidentWorkgroups) {
    const auto [invocation_count, register_count, shared_bytes, expected_count] = GetParam();
    add_dispatch({200, 1, 1}, {.register_count = register_count,
                               .workgroup_size = {invocation_count, 1, 1},
                               .shared_memory_bytes = shared_bytes});
    run_distributor();
    EXPECT_THAT(count_first_workgroups(), testing::Each(expected_count));
    EXPECT_EQ(completed.packets.size(), 1U);
}

TEST_F(WorkgroupDistributorTest, SecondDispatchUsesRemainingResources) {
    add_dispatch({sm_count, 1, 1}, {.workgroup_size = {1024, 1, 1}});
    add_dispatch({100, 1, 1}, {.workgroup_size = {256, 1, 1}});
    run_distributor();
    EXPECT_THAT(count_first_workgroups(), testing::Each(1 + (64 - 32) / 8));
    EXPECT_EQ(completed.packets.size(), 2U);
}

TEST_F(WorkgroupDistributorTest, ReleaseAdmitsASuccessorAndOnlyCompletionEndsTheDispatch) {
    config.sm.workgroups = 1;
    store_cycles = 3000;
    add_dispatch({2 * sm_count, 1, 1},
                 {.stage = Stage::Compute, .register_count = 8, .workgroup_size = {32, 1, 1}});
    run_distributor();
    EXPECT_NEAR(sms[0].cycles.at(1), workgroup_cycles, 200);
    EXPECT_NEAR(completed.cycles.at(0), 2 * workgroup_cycles + store_cycles, 200);
}

TEST_F(WorkgroupDistributorTest, ConcurrentDispatchLimitSerializesDispatches) {
    config.distributor.concurrent_dispatches = 2;
    for (int i = 0; i < 3; ++i) add_dispatch({1, 1, 1}, {});
    run_distributor();
    EXPECT_THAT(count_first_workgroups(), ElementsAre(1, 1, 0));
    EXPECT_EQ(completed.packets.size(), 3U);
}

TEST_F(WorkgroupDistributorTest, SendsGridInOrderAtConfiguredRate) {
    config.distributor.rate = 0.25;
    add_dispatch({2, 3, 2}, {});
    run_distributor();
    for (std::uint32_t i = 0; i < 12; ++i) {
        const auto& sm = sms[static_cast<int>(i % sm_count)];
        EXPECT_THAT(sm.packets.at(i / sm_count).id, ElementsAre(i % 2, i / 2 % 3, i / 6));
        EXPECT_EQ(sm.cycles[i / sm_count] - sms[0].cycles[0], 4 * i);
    }
}

}  // namespace
}  // namespace trilife
