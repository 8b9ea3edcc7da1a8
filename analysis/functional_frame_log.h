#pragma once

#include "analysis/statistics/statistics.h"

namespace trilife {

class FunctionalGpu;
struct SystemConfig;

/// Writes the counts of work of each functional frame to `stats.json` when the frame ends.
class FunctionalFrameLog {
public:
    FunctionalFrameLog(const std::filesystem::path& path, const SystemConfig& config, FunctionalGpu& gpu);

    const boost::json::object& get_last_frame() const { return last_frame_; }
    /// Appends `trailer` and closes the file.
    void finish(const boost::json::object& trailer) { file_.finish(trailer); }

private:
    StatsFile file_;
    boost::json::object last_frame_;
};

}  // namespace trilife
