#pragma once

#include <boost/json/object.hpp>

#include "analysis/bottleneck/advisor.h"
#include "analysis/bottleneck/bottleneck_history.h"
#include "base/fifo.h"

namespace trilife {

class FrontEnd;
class Gpu;
struct Dispatch;
struct Draw;
struct SystemConfig;

/// Samples a simulation and reports the bottleneck of each frame, draw and dispatch. It keeps the records of
/// one frame at a time.
class BottleneckAnalyzer {
public:
    /// Must be constructed after elaboration and before the simulation starts.
    BottleneckAnalyzer(const SystemConfig& config, Gpu& gpu, std::span<Counter* const> counters);
    BottleneckAnalyzer(const BottleneckAnalyzer&) = delete;
    BottleneckAnalyzer& operator=(const BottleneckAnalyzer&) = delete;

    /// Adds the keys "limit", "verdict", "suggestions", "resources", "blocks", "timeline" and "draws" to
    /// `frame`. Call it from `FrontEnd::on_frame_end`.
    void end_frame(Time time, boost::json::object& frame);

    /// Returns the block, kind and parameters of each possible bottleneck.
    boost::json::object describe_bottlenecks() const;

private:
    using BottleneckId = BottleneckHistory::BottleneckId;
    using Analysis = BottleneckHistory::Analysis;

    /// A draw, the draws of one indirect call, or a dispatch.
    struct DrawRecord {
        std::uint64_t ordinal = 0, vertex_count = 0, samples_passed = 0;
        std::uint64_t workgroup_count = 0;  ///< 0 for a draw.
        Time geometry_end_time = 0, launch_time = 0, retire_time = 0;
        Time oldest_start_time = 0;  ///< The time at which the launch became the oldest in flight.
    };

    void on_draw_retired(const Draw& draw, std::uint64_t samples_passed);
    void on_dispatch_retired(const Dispatch& dispatch);
    void add_record(DrawRecord record);
    void schedule_next_sample(Time time);
    void record_sample(Time time);

    std::string get_bottleneck_name(BottleneckId bottleneck) const;
    std::vector<const ParameterBase*> get_bottleneck_parameters(BottleneckId bottleneck) const;
    void add_bottleneck_metrics(const Analysis& analysis, boost::json::object& record) const;
    boost::json::object make_frame_report(const Analysis& analysis);
    boost::json::object make_timeline(Time end, const Analysis& frame_analysis) const;
    boost::json::array make_draw_reports() const;

    const SystemConfig& config_;
    const Clock clock_;
    const FrontEnd& front_end_;
    LoadSampler sampler_;
    BottleneckHistory history_{sampler_};
    SettingGenerator setting_generator_{config_};
    Advisor advisor_{config_, sampler_, setting_generator_};
    const Counter& host_wait_time_;
    std::uint64_t last_host_wait_time_ = 0;
    Time frame_start_ = 0, last_sample_time_ = 0;
    std::uint64_t preceding_draw_count_ = 0, compute_invocation_count_ = 0;
    Fifo<Time> launch_times_, geometry_end_times_;
    std::vector<DrawRecord> draws_;
};

}  // namespace trilife
