// Several GPUs in one process, each in its own simulation context.
#include <gmock/gmock.h>

#include <deque>

#include "analysis/frame_log.h"
#include "base/config/config_file.h"
#include "base/text.h"
#include "tb/system/system.h"
#include "tests/support/temporary_directory.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* scene_text = R"(target: {width: 64, height: 48}
meshes: {sphere: {sphere: [16, 8]}}
textures: {map: {noise: {seed: 1, cells: 8}, width: 32, height: 32}}
programs:
  textured:
    vertex: "#version 330\nin vec3 position; in vec2 uv; out vec2 st; void main() { st = uv; gl_Position = vec4(position, 1); }"
    fragment: "#version 330\nuniform sampler2D map; in vec2 st; out vec4 color; void main() { color = texture(map, st); }"
commands:
  - clear: {color: [0.1, 0.2, 0.3, 1], depth: 1}
  - draw: {program: textured, mesh: sphere, textures: {map: map}, depth: {test: less}}
)";

class MultipleGpus : public TemporaryDirectory {
protected:
    /// A GPU that has two frames of the scene submitted, and writes its statistics to a file.
    struct Instance {
        Instance(const std::string& prefix, const SystemConfig& config, const Scene& scene,
                 const std::filesystem::path& path)
            : system(prefix, config),
              stats_path(path),
              log(path, config, system.gpu),
              player(system.device, scene) {
            player.submit_frame(0);
            player.submit_frame(1);
        }

        /// Waits for the frames, and returns the statistics followed by the image.
        std::string wait_for_results() {
            const std::vector<std::uint8_t> image = player.read_picture().rgba;
            log.finish({});
            return read_file(stats_path).append(image.begin(), image.end());
        }

        System system;
        std::filesystem::path stats_path;
        FrameLog log;
        ScenePlayer player;
    };

    MultipleGpus() {
        load_config(small_config, "tegra-x1");
        large_config.gpcs = 2;
    }

    Instance& add_instance(const std::string& prefix, const SystemConfig& config) {
        return instances.emplace_back(prefix, config, scene, directory / (prefix + "stats.json"));
    }

    /// Returns the results of a GPU that is the only one in a child process, because SystemC elaborates only
    /// once.
    std::string run_single_gpu(const std::string& prefix, const SystemConfig& config) {
        const auto run_and_exit = [&] {
            write_file("results", add_instance(prefix, config).wait_for_results());
            std::_Exit(0);
        };
        EXPECT_EXIT(run_and_exit(), testing::ExitedWithCode(0), "");
        return read_file(directory / "results");
    }

    SystemConfig small_config, large_config;
    const Scene scene = load_scene(write_file("scene.yaml", scene_text));
    std::deque<Instance> instances;
};

TEST_F(MultipleGpus, StatisticsAndImageMatchSingleGpuRun) {
    const std::vector<std::pair<std::string, const SystemConfig*>> gpus{
        {"first_", &small_config}, {"second_", &large_config}, {"third_", &small_config}};
    std::vector<std::string> expected;
    expected.reserve(gpus.size());
    for (const auto& [prefix, config] : gpus) expected.push_back(run_single_gpu(prefix, *config));
    for (const auto& [prefix, config] : gpus) add_instance(prefix, *config);
    for (std::size_t i = 0; i < gpus.size(); ++i) {
        const std::string actual = instances[i].wait_for_results();
        EXPECT_THAT(actual, HasSubstr(gpus[i].first + "gpu.front_end"));
        EXPECT_THAT(actual, HasSubstr(gpus[i].first + "host.channel"));
        EXPECT_TRUE(actual == expected[i]) << gpus[i].first;
    }
}

TEST_F(MultipleGpus, DeadlockIsReportedOnlyForAffectedGpu) {
    Instance& healthy = add_instance("healthy_", small_config);
    Instance& deadlocked = add_instance("deadlocked_", small_config);
    deadlocked.system.gpu.gpcs[0].pre_rop.shaded[0].divert([](Cycle, auto&&) {});
    EXPECT_THAT([&] { deadlocked.wait_for_results(); },
                testing::ThrowsMessage<SimulationError>(HasSubstr("deadlocked_gpu.front_end waits")));
    EXPECT_THAT(format_deadlock_report(healthy.system.gpu.get_context()), Not(HasSubstr("deadlocked_")));
    EXPECT_THAT(healthy.wait_for_results(), HasSubstr("healthy_gpu.front_end"));
}

TEST_F(MultipleGpus, ExceptionInSecondGpuKeepsItsType) {
    Instance& first = add_instance("first_", small_config);
    add_instance("second_", small_config).system.gpu.front_end.on_frame_end = [](Time) {
        throw std::domain_error("test");
    };
    EXPECT_THROW(first.wait_for_results(), std::domain_error);
}

TEST_F(MultipleGpus, TopLevelModulesBelongToFirstGpu) {
    const Gpu &first = add_instance("first_", small_config).system.gpu,
              &second = add_instance("second_", small_config).system.gpu;
    const Stepper stepper("stepper", Clock(1000));
    EXPECT_EQ(&stepper.get_context(), &first.get_context());
    EXPECT_NE(&stepper.get_context(), &second.get_context());
}

TEST_F(MultipleGpus, RunAheadLimitChangesNoFrameCycleOrCounter) {
    struct Run {
        Time run_ahead;
        std::vector<std::uint64_t> values;  // The time and every counter at the end of each frame.
    };
    std::array<Run, 3> runs{{{Stepper::max_run_ahead_time}, {7000}, {0}}};
    for (Run& run : runs) {
        Gpu& gpu = add_instance(fmt::format("limit{}_", run.run_ahead), large_config).system.gpu;
        gpu.get_context().limit_run_ahead(run.run_ahead);
        gpu.front_end.on_frame_end = [&run, &gpu](Time time) {
            run.values.push_back(time);
            for (const Counter* counter : gpu.get_context().find_all<Counter>())
                run.values.push_back(counter->value());
        };
    }
    for (Instance& instance : instances) instance.system.device.wait_idle();
    ASSERT_FALSE(runs[0].values.empty());
    EXPECT_EQ(runs[1].values, runs[0].values);
    EXPECT_EQ(runs[2].values, runs[0].values);
}

}  // namespace
}  // namespace trilife
