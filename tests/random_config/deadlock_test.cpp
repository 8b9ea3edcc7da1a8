// Tests deadlock detection by dropping packets, as a faulty user-defined unit might.
#include "base/config/config_file.h"
#include "tb/system/system.h"
#include "tests/random_config/random_scene.h"
#include "tests/workload/scene_files.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Deadlock : public SceneFixture {
protected:
    template <class T>
    static void drop_packets(Inbox<T>& input) {
        input.divert([](Cycle, T&&) {});
    }

    std::string run_and_get_error(System& system) {
        const Scene scene = load_from_bytes(generate_random_scene(1));
        try {
            ScenePlayer player(system.device, scene);
            player.submit_frame(0);
            system.device.wait_idle();
        } catch (const SimulationError& error) {
            return error.what();
        }
        return "no error";
    }

    SystemConfig config;
};

TEST_F(Deadlock, ReportNamesSmOfDroppedWarp) {
    System system(config);
    drop_packets(system.gpu.gpcs[1].pre_rop.shaded[0]);
    EXPECT_THAT(
        run_and_get_error(system),
        AllOf(HasSubstr("deadlock at"), ContainsRegex("gpu.front_end waits for 1 GPCs to finish draw"),
              ContainsRegex("gpu.gpc1.pre_rop waits for a pixel warp of draw . from sm0")));
}

TEST_F(Deadlock, DroppedBatchIsDetectedWhileDisplayAndUserClockRun) {
    config.display.enabled = true;
    const sc_core::sc_clock clock("user_clock", 1, sc_core::SC_US);
    System system(config);
    drop_packets(system.gpu.work_crossbar.inputs[1]);
    EXPECT_THAT(run_and_get_error(system),
                AllOf(HasSubstr("deadlock at"), HasSubstr("work_crossbar.input1 holds")));
}

TEST_F(Deadlock, SlowMemoryIsNotReportedAsDeadlock) {
    config.clock = 25;
    config.memory.crossbar.clients.depth = 1;
    config.memory.crossbar.clients.latency = 4096;
    config.driver.timeout = 1e6;
    System system(config);
    EXPECT_EQ(run_and_get_error(system), "no error");
}

TEST_F(Deadlock, DramLatencyAboveTimeoutIsNotReportedAsDeadlock) {
    apply_setting(config, "dram.timing.refi=0");
    apply_setting(config, "dram.timing.cl=1000000");
    config.driver.timeout = 1e5;
    System system(config);
    EXPECT_EQ(run_and_get_error(system), "no error");
}

TEST_F(Deadlock, SlowChipIsNotReportedAsDeadlock) {
    config.driver.timeout = 1e5;
    config.clock = 25;
    config.raster.setup_rate = 0.001;
    config.raster.batches.latency = 4096;
    System system(config);
    EXPECT_EQ(run_and_get_error(system), "no error");
}

}  // namespace
}  // namespace trilife
