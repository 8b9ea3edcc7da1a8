#pragma once

#include "analysis/bottleneck/bottleneck_analyzer.h"
#include "analysis/energy/energy.h"
#include "analysis/statistics/statistics.h"

namespace trilife {

/// Writes each frame's counters, bottleneck analysis and energy to `stats.json` when the frame ends. Must be
/// constructed before the simulation starts.
class FrameLog {
public:
    /// The first `warm_up_frame_count` frames are omitted from the file.
    FrameLog(const std::filesystem::path& path, const SystemConfig& config, Gpu& gpu,
             int warm_up_frame_count = 0);

    const boost::json::object& get_last_frame() const { return last_frame_; }
    Time get_last_frame_start() const { return frame_start_; }
    /// Returns the time at which the first reported frame started.
    Time get_warm_up_end() const { return warm_up_end_; }

    /// Appends `trailer` and the descriptions of the counters and bottlenecks, and closes the file.
    void finish(boost::json::object trailer);

private:
    void end_frame(Time time);

    Clock clock_;
    Statistics statistics_;
    EnergyEstimator energy_;
    BottleneckAnalyzer bottleneck_analyzer_;
    StatsFile file_;
    int remaining_warm_up_frames_;
    Time warm_up_end_ = 0, frame_start_ = 0, frame_end_ = 0;
    boost::json::object last_frame_;
};

}  // namespace trilife
