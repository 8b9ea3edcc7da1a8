#include "analysis/frame_log.h"

#include <boost/json/value.hpp>

#include "analysis/config/system_config.h"
#include "analysis/energy/chip_estimates.h"
#include "model/gpu/gpu.h"

namespace trilife {

FrameLog::FrameLog(const std::filesystem::path& path, const SystemConfig& config, Gpu& gpu,
                   int warm_up_frame_count)
    : clock_(config.get_sm_clock()),
      statistics_(gpu.get_context()),
      energy_(config, statistics_.get_counters()),
      bottleneck_analyzer_(config, gpu, statistics_.get_counters()),
      file_(path, add_chip_estimates(
                      config, {{"clock_mhz", config.clock()}, {"warm_up_frames", warm_up_frame_count}})),
      remaining_warm_up_frames_(warm_up_frame_count) {
    gpu.front_end.on_frame_end = [this](Time time) { end_frame(time); };
}

void FrameLog::finish(boost::json::object trailer) {
    trailer["limits"] = bottleneck_analyzer_.describe_bottlenecks();
    trailer["counters"] = statistics_.describe_counters();
    file_.finish(trailer);
}

void FrameLog::end_frame(Time time) {
    frame_start_ = std::exchange(frame_end_, time);
    last_frame_ = {{"cycles", clock_.time_to_cycles(time) - clock_.time_to_cycles(frame_start_)},
                   {"microseconds", static_cast<double>(time - frame_start_) / 1e6}};
    energy_.report_interval(time - frame_start_, last_frame_);
    for (auto& member : statistics_.collect_interval()) last_frame_[member.key()] = std::move(member.value());
    bottleneck_analyzer_.end_frame(time, last_frame_);
    if (remaining_warm_up_frames_ == 0) return file_.add_frame(last_frame_);
    --remaining_warm_up_frames_;
    warm_up_end_ = time;
}

}  // namespace trilife
