#include "tb/trilife/run_command.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <boost/optional.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "analysis/inspection/png.h"
#include "analysis/statistics/warnings.h"
#include "base/config/config_file.h"
#include "base/text.h"
#include "tb/common/command_line.h"
#include "tb/common/debug_log.h"
#include "tb/common/progress.h"
#include "tb/common/waves/waves.h"
#include "tb/system/frame_options.h"
#include "tb/system/simulation.h"
#include "tb/system/system.h"
#include "tb/trilife/capture_replay.h"
#include "tb/trilife/follow_options.h"
#include "tb/trilife/inspection.h"
#include "tb/trilife/scene_description.h"
#include "tb/trilife/summary.h"
#include "workload/capture/capture_reader.h"
#include "workload/frame_history.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

void validate_wave_window(const WaveWindow& window, std::int64_t frame_count, std::int64_t draw_count) {
    const bool is_frame_window = window.kind == WaveWindow::Kind::Frame;
    if (const std::int64_t last = is_frame_window ? frame_count : draw_count;
        window.kind != WaveWindow::Kind::Time && window.first > last)
        throw InputError({"--wave-window"}, fmt::format("the run ends with {} {}; see --frames",
                                                        is_frame_window ? "frame" : "draw", last));
}

/// Returns the scene's query results, with timestamps counted from `time_origin`.
boost::json::object read_query_results(ScenePlayer& player, const Scene& scene, Time time_origin) {
    const std::map<std::string, std::uint64_t> values = player.read_queries();
    boost::json::object results(values.begin(), values.end());
    for (const Scene::Command& command : scene.commands)
        if (const auto* timestamp = std::get_if<Scene::Timestamp>(&command.action)) {
            const std::string& name = scene.queries[timestamp->query];
            results[name] = values.at(name) - time_origin;
        }
    return results;
}

void write_output_buffers(ScenePlayer& player, const Scene& scene, OutputFolder& output_directory) {
    for (const int buffer : scene.outputs) {
        const std::string& name = scene.buffers[buffer].name;
        const std::vector<std::uint8_t> bytes = player.read_buffer(name);
        output_directory.write_file(name + ".bin",
                                    {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
}

/// The frames that a run submits, and those that it reports.
struct FramePlan {
    int frame_count = 1;
    bool has_warm_up = false;  ///< True if an unreported run of frame 1 precedes it.
    FrameSelection reported;   ///< Its range is bounded, and does not count the warm-up.

    /// Returns the selection for the frames that the GPU sees. An open range saves a switch after the last.
    FrameSelection get_gpu_selection() const {
        return {reported.is_functional, reported.first + has_warm_up,
                reported.last < frame_count ? reported.last : FrameSelection::unbounded};
    }
};

FramePlan plan_frames(const boost::optional<std::string>& frames_text, const FrameOptions& options) {
    FramePlan plan{.reported = options.parse_selection()};
    FrameSelection& reported = plan.reported;
    const std::int64_t required_count =
        reported.last == FrameSelection::unbounded ? reported.first : reported.last;
    plan.frame_count = static_cast<int>(frames_text ? parse_integer(*frames_text, 1, INT32_MAX).value_or(0)
                                                    : required_count);
    if (plan.frame_count < 1) throw InputError("--frames must be an integer, 1 or more");
    if (plan.frame_count < required_count)
        throw InputError({"--timed-frames"}, fmt::format("there is no frame {}, because --frames is {}",
                                                         required_count, plan.frame_count));
    reported.last = std::min<std::int64_t>(reported.last, plan.frame_count);
    plan.has_warm_up = !frames_text && !reported.is_functional && !options.has_timed_frames();
    return plan;
}

}  // namespace

int execute_run_command(int argc, char** argv) {
    CommandLine command_line(
        "Usage: trilife run [INPUT] [OPTION]...\n\n"
        "Simulates the whole GPU. INPUT is a scene file, a 3D model, a capture, or a shipped scene such as\n"
        "highlands. Without it, a built-in scene runs. "
        "The default preset is gtx980.");
    boost::optional<std::string> frames_text;
    command_line.options.add_options()(
        "frames", boost::program_options::value(&frames_text)->value_name("N"),
        "Submit and report N frames, starting with cold caches. The default is one steady frame: the first "
        "frame, after an unreported warm-up run of it.");
    FrameOptions frame_options(command_line.options);
    bool is_check_only = false;
    command_line.options.add_options()("check", boost::program_options::bool_switch(&is_check_only),
                                       "Validate the config, the input and the options without drawing");
    command_line.add_output_options();
    Inspection inspection(command_line);
    FollowOptions follow_options(command_line);
    if (!command_line.parse(argc, argv)) return 0;
    const FramePlan plan = plan_frames(frames_text, frame_options);
    const FrameSelection gpu_frames = plan.get_gpu_selection();
    const std::int64_t reported_count = plan.reported.last - plan.reported.first + 1;
    for (const char* option : {command_line.find_timing_option(), inspection.find_used_option(),
                               follow_options.find_used_option()})
        frame_options.check_timing_option(option);
    SystemConfig config;
    const std::vector<std::string> scene_settings = command_line.extract_scene_settings();
    command_line.apply_to_config(config, default_preset_name);
    if (is_capture_file(command_line.input) || command_line.input.ends_with(".capture")) {
        if (!scene_settings.empty()) throw InputError({"--set"}, "a capture has no scene variables");
        replay_capture(command_line, config, frame_options.parse_selection(),
                       frames_text ? std::optional<std::int64_t>(plan.frame_count) : std::nullopt,
                       is_check_only, inspection, follow_options);
        return 0;
    }
    const Scene scene = command_line.input.empty() ? load_default_scene(scene_settings)
                                                   : load_scene(command_line.input, scene_settings);
    const boost::json::object scene_description = describe_scene(scene, command_line.input);
    const std::size_t draws_per_frame = scene_description.at("draws").as_array().size();
    validate_wave_window(command_line.wave_options.window, reported_count,
                         static_cast<std::int64_t>(draws_per_frame) * reported_count);

    Simulation simulation(config, gpu_frames);
    Device device("device", config.driver, config.compiler, simulation.get_limits(),
                  simulation.get_backend());
    Gpu* const gpu = simulation.get_gpu();
    enable_debug_logs(command_line.debug_log_patterns);
    OutputFolder output_directory(command_line.output_directory);
    if (scene.has_target()) output_directory.reserve_file("frame.png");
    for (const int buffer : scene.outputs) output_directory.reserve_file(scene.buffers[buffer].name + ".bin");
    output_directory.write_file("config.yaml", format_resolved_config(config));
    output_directory.write_file("scene.json", serialize(scene_description));
    if (gpu) follow_options.start_tracing(*gpu, config, output_directory);
    follow_options.check_draw_number(draws_per_frame, "scene");
    simulation.start_statistics(output_directory.reserve_file("stats.json"));
    const std::size_t warm_up_draw_count = draws_per_frame * gpu_frames.get_warm_up_count();
    command_line.wave_options.warm_up_frame_count = gpu_frames.get_warm_up_count();
    command_line.wave_options.warm_up_draw_count = static_cast<std::int64_t>(warm_up_draw_count);
    Waves waves(command_line.wave_options, output_directory);

    std::string analysis_summary;
    boost::json::object query_results;
    {
        const double draw_count =
            std::max(static_cast<double>(draws_per_frame) * (plan.frame_count + plan.has_warm_up), 1.0);
        ProgressMonitor progress([&] { return simulation.get_draw_progress() / draw_count; });
        simulation.set_functional_heartbeat([&] { progress.update(); });
        ScenePlayer player(device, scene);
        for (const std::string& warning : player.get_warnings()) report_warning(warning);
        for (const std::string& warning : analyze_frame_history(scene).warnings) report_warning(warning);
        if (gpu && config.display.enabled && plan.frame_count == 1 && !plan.has_warm_up)
            report_warning(
                "display.enabled has no effect with --frames 1, because scan-out starts after the first "
                "frame");
        if (gpu) inspection.start(*gpu, device, player, output_directory);
        follow_options.select_target_image(player);
        ProgressMonitor::throw_if_interrupted();
        if (is_check_only) return 0;
        inspection.exclude_warm_up(warm_up_draw_count);
        if (plan.has_warm_up) player.submit_warm_up_frame();
        std::uint64_t functional_draw_count = 0;  // The timed GPU does not number these draws.
        for (int frame = 0; frame < plan.frame_count; ++frame) {
            if (frame + 1 == plan.reported.last) {
                const std::uint64_t preceding_count =
                    device.get_submitted_draw_count() - functional_draw_count;
                inspection.begin_last_frame(preceding_count);
                follow_options.begin_last_frame(preceding_count);
            }
            player.submit_frame(frame);
            if (frame + 1 == gpu_frames.get_fast_forward_count())
                functional_draw_count = device.get_submitted_draw_count();
        }
        device.wait_idle();
        waves.finish();
        analysis_summary =
            follow_options.finish(config.get_sm_clock(), simulation.get_last_frame_start(), output_directory);
        if (scene.has_target()) output_directory.write_file("frame.png", encode_png(player.read_picture()));
        write_output_buffers(player, scene, output_directory);
        query_results = read_query_results(player, scene, simulation.get_first_frame_start());
        simulation.set_functional_heartbeat({});
    }
    ProgressMonitor::throw_if_interrupted();
    analysis_summary += inspection.finish();
    simulation.finish_statistics({{"queries", std::move(query_results)}});
    output_directory.commit();
    print_summary(config, simulation.get_last_frame(), static_cast<int>(plan.reported.last), plan.has_warm_up,
                  scene_description.at("draws").as_array(), true);
    fmt::print("{}", analysis_summary);
    print_result_location(command_line.output_directory, gpu != nullptr);
    return 0;
}

}  // namespace trilife
