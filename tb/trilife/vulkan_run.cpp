#include "tb/trilife/vulkan_run.h"

#include <boost/json/value.hpp>

#include "analysis/inspection/png.h"
#include "analysis/statistics/warnings.h"
#include "base/config/config_file.h"
#include "model/gpu/gpu.h"
#include "tb/common/debug_log.h"
#include "tb/trilife/summary.h"

namespace trilife {
namespace {

WaveOptions exclude_warm_up_frames(WaveOptions options, const FrameSelection& frames) {
    options.warm_up_frame_count = frames.get_warm_up_count();
    options.warm_up_draw_count = WaveWindow::unbounded;
    return options;
}

}  // namespace

VulkanRun::VulkanRun(const CommandLine& command_line, const SystemConfig& config,
                     const FrameSelection& frames, vulkan::ProgramLink& link, const std::string& name,
                     Inspection& inspection, FollowOptions* follow_options, std::int64_t followed_frame)
    : command_line_(command_line),
      config_(config),
      frames_(frames),
      inspection_(inspection),
      follow_options_(follow_options),
      followed_frame_(followed_frame),
      pass_number_(inspection.parse_pass_number()),
      simulation_(config, frames),
      output_directory_(command_line.output_directory),
      waves_(exclude_warm_up_frames(command_line.wave_options, frames), output_directory_),
      session_(config.driver, config.compiler, simulation_.get_limits(), simulation_.get_backend(), link),
      description_(output_directory_.reserve_file("scene.json"), name, frames.first) {
    enable_debug_logs(command_line.debug_log_patterns);
    output_directory_.check_replaceable("frame.png");
    output_directory_.write_file("config.yaml", format_resolved_config(config));
    simulation_.start_statistics(output_directory_.reserve_file("stats.json"));
    Gpu* const gpu = simulation_.get_gpu();
    if (!gpu) return;
    if (pass_number_ > 0 && !inspection.has_maps() &&
        !(follow_options && follow_options->is_following_pixel()))
        throw InputError("--map-pass needs --heat-map, --color-by or --follow-pixel");
    inspection.start(*gpu, session_, output_directory_);
    inspection.exclude_warm_up(UINT64_MAX);
    if (follow_options) {
        follow_options->start_tracing(*gpu, config, output_directory_);
        follow_options->select_draws([this](std::uint64_t number) { return is_pixel_followed_in(number); });
    }
    begin_frame(1);
}

// Before the first present, the size of the picture is unknown, so all passes are selected.
bool VulkanRun::is_pixel_followed_in(std::uint64_t draw_number) const {
    const vulkan::LaunchDescription& launch = session_.get_current_frame_launches().at(draw_number - 1);
    if (pass_number_ > 0) return launch.pass_number == pass_number_;
    const std::pair<int, int> size = session_.get_presented_size();
    return size.first == 0 || size == std::pair(launch.width, launch.height);
}

// The GPU is idle between calls, so its last ordinal is the number of launches before the frame.
void VulkanRun::begin_frame(std::int64_t frame) {
    if (frame < frames_.first || frame > frames_.last) return;
    const std::uint64_t launch_count = simulation_.get_gpu()->front_end.get_last_ordinal();
    if (frame == frames_.first) {
        inspection_.exclude_warm_up(launch_count);
        waves_.set_warm_up_draw_count(static_cast<std::int64_t>(launch_count));
    }
    inspection_.begin_last_frame(launch_count);
    if (follow_options_ && frame == followed_frame_) follow_options_->begin_last_frame(launch_count);
}

void VulkanRun::execute_call(const vulkan::EncodedCall& call) {
    session_.execute_call(call);
    for (const std::string& warning : session_.take_warnings()) report_warning(warning);
    record_ended_frame();
}

void VulkanRun::end_calls() {
    session_.finish();
    record_ended_frame();
}

void VulkanRun::record_ended_frame() {
    const std::int64_t frame = session_.get_frame_count();
    if (std::exchange(recorded_frame_count_, frame) == frame || frames_.is_functional) return;
    if (frame >= frames_.first && frame <= frames_.last) {
        description_.add_frame(session_.get_last_frame_launches());
        inspection_.end_vulkan_frame(session_.get_presented_size());
    }
    begin_frame(frame + 1);
}

void VulkanRun::write_results() {
    const std::int64_t frame_count = session_.get_frame_count();
    if (frame_count < frames_.first)
        report_warning(
            fmt::format("the program ended after {} frames, before frame {}, so no frame is reported",
                        frame_count, frames_.first));
    waves_.finish();
    std::string analysis_summary;
    if (follow_options_) {
        follow_options_->check_draw_number(description_.get_last_launches().size(), "frame");
        analysis_summary = follow_options_->finish(config_.get_sm_clock(), simulation_.get_last_frame_start(),
                                                   output_directory_);
    }
    analysis_summary += inspection_.finish();
    std::optional<vulkan::PresentedImage> image = session_.get_last_presented_image();
    description_.finish(image.has_value());
    if (image)
        output_directory_.write_file("frame.png",
                                     encode_png({image->width, image->height, std::move(image->rgba)}));
    simulation_.finish_statistics({{"queries", boost::json::object()}});
    output_directory_.commit();
    if (frame_count >= frames_.first)
        print_summary(config_, simulation_.get_last_frame(),
                      static_cast<int>(std::min(frame_count, frames_.last)), false,
                      description_.get_last_launches(), false);
    fmt::print("{}", analysis_summary);
    print_result_location(command_line_.output_directory, simulation_.get_gpu() != nullptr);
}

}  // namespace trilife
