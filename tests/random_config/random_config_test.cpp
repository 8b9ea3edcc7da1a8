// Renders random scenes on random configs. TRILIFE_MACHINES=FIRST-LAST overrides the range of seeds.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "base/config/config_file.h"
#include "tb/system/system.h"
#include "tests/random_config/random_config.h"
#include "tests/random_config/random_scene.h"
#include "tests/support/statistics.h"
#include "tests/support/subprocess.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

using Strings = std::vector<std::string>;

enum class SteppingMode : std::uint8_t { RunAhead, Lockstep, Functional };

struct RunResult {
    std::string
        error_message;    ///< Error message. Empty if the run finished and every request received a response.
    std::string buffers;  ///< The passed-sample count, followed by the color and depth-stencil buffers.
    std::string counters;
};

/// Renders one frame, and returns the contents of `RunResult::buffers`.
std::string render_frame(ScenePlayer& player) {
    player.submit_frame(0);
    const auto image = player.read_picture().rgba, depth = player.read_image("target_depth");
    std::uint64_t sample_count = 0;
    for (const auto& [name, passed] : player.read_queries()) sample_count += passed;
    std::string buffers = fmt::format("{} ", sample_count);
    return buffers.append(image.begin(), image.end()).append(depth.begin(), depth.end());
}

RunResult simulate_scene(const std::string& file, const Strings& settings, SteppingMode stepping) try {
    Stepper::forbid_run_ahead(stepping == SteppingMode::Lockstep);
    SystemConfig config;
    load_config(config, "gtx980");
    for (const std::string& setting : settings) apply_setting(config, setting);
    config.memory.dram.checked = true;
    config.memory.check_stale_reads = true;
    const Scene scene = load_scene(file);
    if (stepping == SteppingMode::Functional) {
        FunctionalSystem system(config);
        ScenePlayer player(system.device, scene);
        return {.buffers = render_frame(player)};
    }
    System system(config);
    std::string counters;
    system.gpu.front_end.on_frame_end = [&](Time time) {
        counters = fmt::format("time {}\n", time);
        for (const Counter* counter : find_all<Counter>())
            counters += fmt::format("{} {}\n", counter->name(), counter->value());
    };
    ScenePlayer player(system.device, scene);
    const std::string buffers = render_frame(player);
    if (config.display.enabled) return {"", buffers, counters};  // The display never stops sending requests.
    simulate();                                                  // Drains the packets in flight.
    return {format_deadlock_report(), buffers, counters};
} catch (const std::exception& error) {
    return {error.what(), "", ""};
}

std::string write_scene(const std::string& name, const std::string& text) {
    std::string file = testing::TempDir() + name + ".yaml";
    std::ofstream(file) << text;
    return file;
}

std::string write_random_scene(unsigned seed) {
    return write_scene(fmt::format("random-scene-{}", seed), generate_random_scene(seed));
}

// Runs `simulate_scene` in a subprocess, because SystemC elaborates only once per process.
RunResult simulate_in_subprocess(const std::string& file, const Strings& settings,
                                 SteppingMode stepping = SteppingMode::RunAhead) {
    const auto [error, output] = run_in_subprocess(
        [&] {
            const RunResult result = simulate_scene(file, settings, stepping);
            return result.error_message + '\0' + result.counters + '\0' + result.buffers;
        },
        /*cpu_seconds=*/100);
    if (!error.empty()) return {.error_message = error};
    const std::size_t error_message_end = output.find('\0'),
                      counters_end = output.find('\0', error_message_end + 1);
    return {.error_message = output.substr(0, error_message_end),
            .buffers = output.substr(counters_end + 1),
            .counters = output.substr(error_message_end + 1, counters_end - error_message_end - 1)};
}

TEST(RandomConfig, AllConfigsRenderSamePicture) {
    constexpr unsigned configs_per_scene = 8;
    const auto [first_seed, last_seed] = get_seed_range(0, 47);
    RunResult reference;
    unsigned rejected_count = 0, out_of_memory_count = 0, setting_count = 0;
    for (unsigned seed = first_seed; seed <= last_seed; ++seed) {
        if (seed == first_seed || seed % configs_per_scene == 0)
            reference = simulate_in_subprocess(write_random_scene(seed / configs_per_scene), {});
        ASSERT_EQ(reference.error_message, "");
        ASSERT_GT(std::stoi(reference.buffers), 0) << "nothing was drawn";
        const RandomSettings config = generate_random_config(seed);
        const RunResult result =
            simulate_in_subprocess(write_random_scene(seed / configs_per_scene), config.settings);
        if (result.error_message.starts_with(
                "out of GPU memory")) {  // This is detected before the first draw.
            ++out_of_memory_count;
            continue;
        }
        EXPECT_TRUE(result.error_message.empty() && result.buffers == reference.buffers)
            << (result.error_message.empty() ? "the image differs from the reference" : result.error_message)
            << "\n"
            << save_config(seed, config);
        rejected_count += config.rejected_count;
        setting_count += config.settings.size();
    }
    fmt::print("{} configs, {} with too little GPU memory for their scene; {} settings were rejected\n",
               last_seed - first_seed + 1, out_of_memory_count, rejected_count);
    EXPECT_LE(out_of_memory_count, (last_seed - first_seed + 1) / 10)
        << "too many configs were skipped for lack of GPU memory";
    EXPECT_GE(setting_count, rejected_count)
        << "most random settings were rejected, so the configs hardly vary";
}

TEST(RandomConfig, FunctionalModeRendersSameBytes) {
    const auto [first_seed, last_seed] = get_seed_range(200, 215);
    for (unsigned seed = first_seed; seed <= last_seed; ++seed) {
        const RunResult timed = simulate_in_subprocess(write_random_scene(seed), {});
        const RunResult functional =
            simulate_in_subprocess(write_random_scene(seed), {}, SteppingMode::Functional);
        ASSERT_EQ(timed.error_message + functional.error_message, "");
        EXPECT_TRUE(functional.buffers == timed.buffers) << "scene seed " << seed;
    }
}

TEST(RandomConfig, GreatestAmplificationWithMinimalQueuesMatchesFunctionalMode) {
    const std::string file = write_scene("amplifying-scene", get_amplifying_scene());
    const RunResult reference = simulate_in_subprocess(file, {}, SteppingMode::Functional);
    ASSERT_EQ(reference.error_message, "");
    ASSERT_GT(std::stoi(reference.buffers), 0) << "nothing was drawn";
    const auto [first_seed, last_seed] = get_seed_range(200, 203);
    unsigned rendered_count = 0;
    for (unsigned seed = first_seed; seed <= last_seed; ++seed) {
        RandomSettings config = generate_random_config(seed);
        for (const std::string& setting : list_minimal_queue_settings()) {
            std::erase_if(config.settings, [&](const std::string& other) {
                return other.starts_with(setting.substr(0, setting.find('=') + 1));
            });
            config.settings.push_back(setting);
        }
        const RunResult result = simulate_in_subprocess(file, config.settings);
        if (result.error_message.starts_with("out of GPU memory")) continue;
        ++rendered_count;
        EXPECT_TRUE(result.error_message.empty() && result.buffers == reference.buffers)
            << (result.error_message.empty() ? "the image differs from functional mode"
                                             : result.error_message)
            << "\n"
            << save_config(seed, config);
    }
    EXPECT_GT(rendered_count, (last_seed - first_seed) / 2);
}

TEST(RandomConfig, BinnerKeepsPictureAndIsIndependentOfRunAhead) {
    const auto [first_seed, last_seed] = get_seed_range(300, 305);
    for (unsigned seed = first_seed; seed <= last_seed; ++seed) {
        const std::string file = seed == first_seed ? write_scene("amplifying-binned", get_amplifying_scene())
                                                    : write_random_scene(seed);
        Strings settings = seed % 2 ? list_minimal_queue_settings() : Strings();
        settings.insert(settings.end(), {"binner.enabled=true", "binner.l2_share=0.001",
                                         seed % 3 ? "binner.triangles=4096" : "binner.triangles=50"});
        const RunResult functional = simulate_in_subprocess(file, settings, SteppingMode::Functional);
        const RunResult run_ahead = simulate_in_subprocess(file, settings);
        const RunResult lockstep = simulate_in_subprocess(file, settings, SteppingMode::Lockstep);
        ASSERT_EQ(functional.error_message + run_ahead.error_message + lockstep.error_message, "");
        EXPECT_TRUE(run_ahead.buffers == functional.buffers) << "scene seed " << seed;
        EXPECT_TRUE(run_ahead.counters == lockstep.counters) << "scene seed " << seed;
    }
}

TEST(RandomConfig, RunAheadDoesNotChangeCyclesOrCounters) {
    const auto [first_seed, last_seed] = get_seed_range(100, 111);
    for (unsigned seed = first_seed; seed <= last_seed; ++seed) {
        const RandomSettings config = generate_random_config(seed);
        const std::string file = seed % 12 == 3 ? write_scene("amplifying-run-ahead", get_amplifying_scene())
                                                : write_random_scene(seed);
        const RunResult run_ahead = simulate_in_subprocess(file, config.settings);
        const RunResult lockstep = simulate_in_subprocess(file, config.settings, SteppingMode::Lockstep);
        ASSERT_THAT(run_ahead.counters, testing::HasSubstr("busy_cycles")) << run_ahead.error_message;
        const auto mismatch_offset =
            std::ranges::mismatch(run_ahead.counters, lockstep.counters).in1 - run_ahead.counters.begin();
        const std::size_t line_start = run_ahead.counters.rfind('\n', mismatch_offset) + 1;
        EXPECT_TRUE(run_ahead.counters == lockstep.counters && run_ahead.buffers == lockstep.buffers)
            << run_ahead.counters.substr(line_start, 100) << "\nversus\n"
            << lockstep.counters.substr(line_start, 100) << "\n"
            << save_config(seed, config);
    }
}

}  // namespace
}  // namespace trilife
