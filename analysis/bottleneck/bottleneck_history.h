#pragma once

#include <optional>

#include "analysis/bottleneck/load_sampler.h"

namespace trilife {

/// Records the bottleneck of each sampling window of a frame, and derives from them the bottleneck of any
/// interval of the frame.
class BottleneckHistory {
public:
    /// The index of a `LoadSampler` group, or `get_driver_id()`, or `get_latency_id()`.
    using BottleneckId = std::size_t;

    struct Analysis {
        BottleneckId bottleneck;
        std::valarray<float> time_shares;  ///< Fraction of the interval, indexed by `BottleneckId`.
        LoadSampler::Loads overall_loads;
        LoadSampler::Loads bottleneck_loads;    ///< Mean loads of the windows attributed to `bottleneck`.
        std::vector<BottleneckId> co_limiters;  ///< Stages with about the same load in those windows.
        std::optional<BottleneckId> runner_up;  ///< The most loaded of the remaining stages.
        /// Indexed by `BottleneckId`. A window with tied candidates is attributed to the one with the most
        /// votes.
        std::valarray<float> votes;
        /// The other resources of the DRAM that have a time share, if `bottleneck` is one of them.
        std::vector<BottleneckId> related_limits;
    };

    struct Window {
        Time start, end;
        LoadSampler::Loads loads;
        std::vector<BottleneckId> candidates;  ///< More than one if they are tied.
        bool is_host_bound = false;            ///< A faster GPU would only have been idle longer.
    };

    struct HostState {
        bool is_starving_gpu;  ///< The GPU is out of work at the end of the window.
        bool has_waited;       ///< The host waited for the GPU during the window.
    };

    explicit BottleneckHistory(const LoadSampler& sampler) : sampler_(sampler) {}

    BottleneckId get_driver_id() const { return sampler_.get_groups().size(); }
    BottleneckId get_latency_id() const { return get_driver_id() + 1; }

    /// Appends a window. `start` must equal the previous window's `end`.
    void add_window(Time start, Time end, LoadSampler::Loads loads, HostState host);
    /// Must be called after a frame's last window is added and before the frame is analyzed.
    void end_frame();
    void clear_windows();
    const std::vector<Window>& get_windows() const { return windows_; }

    /// Returns the link or buffer that stalls the pipeline in a window with `loads`, if there is one.
    std::optional<BottleneckId> find_stall_cause(const LoadSampler::Loads& loads) const;

    /// Analyzes the interval from `start` to `end`, which must lie within the frame. If `frame_analysis` is
    /// given, its votes break ties, so that the intervals of a frame add up to the frame's shares.
    Analysis find_bottleneck(Time start, Time end, const Analysis* frame_analysis = nullptr) const;
    /// Analyzes the interval in which one draw was the oldest in flight. A slow host is not charged for that
    /// time.
    Analysis find_draw_bottleneck(Time start, Time end, Time geometry_end_time) const;

private:
    using CandidateFunction = std::function<std::vector<BottleneckId>(const Window&)>;

    Analysis find_bottleneck(Time start, Time end, const CandidateFunction& get_candidates,
                             const Analysis* frame_analysis = nullptr) const;
    bool has_saturated_stage(const LoadSampler::Loads& loads, BottleneckId first_group) const;
    std::vector<BottleneckId> find_most_loaded_stages(const LoadSampler::Loads& loads,
                                                      BottleneckId first_group) const;
    std::vector<BottleneckId> find_candidates(const LoadSampler::Loads& loads, bool is_starved) const;
    void select_bottleneck(Analysis& analysis) const;
    void attribute_to_driver(std::size_t first_window);
    void merge_windows();

    const LoadSampler& sampler_;
    std::vector<Window> windows_;
    std::size_t first_unattributed_window_ = 0;  // The host has not waited for the GPU since this window.
    bool is_starved_ = false;  // The GPU ran out of work in this frame, since the host last waited.
    // The value of `is_starved_` at the end of the previous frame, unless the host has waited since.
    bool was_starved_ = false;
};

}  // namespace trilife
