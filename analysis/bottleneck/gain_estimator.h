#pragma once

#include <functional>

#include "analysis/bottleneck/bottleneck_history.h"

namespace trilife {

/// Estimates the *gain* of a change, which is the fraction of a frame's time that it removes.
///
/// In each sampling window, the most loaded stage bounds the throughput. Faster stages gain until another
/// stage is the bound. The rest of the window is *headroom*, in which a full buffer or a shallow link keeps
/// that stage idle.
class GainEstimator {
public:
    using GroupFilter = std::function<bool(std::size_t group_index)>;

    /// Analyzes the windows of `history`, which cover `frame_duration`. Host-bound windows gain nothing.
    GainEstimator(const LoadSampler& sampler, const BottleneckHistory& history, Time frame_duration);

    /// Returns the gain if the stages that `is_selected` accepts are `factor` times as fast.
    float estimate_stage_gain(const GroupFilter& is_selected, float factor) const;
    /// Returns the gain if a buffer or link never stalls.
    float get_stall_gain(std::size_t group_index) const { return stall_gains_[group_index]; }
    /// Returns the gain if the DRAM's data bus never waits for a row activation.
    float get_row_wait_gain() const { return row_wait_gain_; }
    /// Returns the headroom that no shallow link explains.
    float get_headroom() const { return headroom_; }

    /// Returns the mean load of each stage in the windows in which the stage `group_index` has the highest
    /// load, or an empty array if there is no such window.
    std::valarray<float> compute_loads_while_limiting(std::size_t group_index) const;

private:
    struct StageLoad {
        float load;
        std::size_t group_index;
    };
    struct Window {
        float weight;
        std::vector<StageLoad> stages;  // The loaded stages, in descending order of load.
    };

    std::vector<Window> windows_;
    std::valarray<float> stall_gains_;
    float row_wait_gain_ = 0, headroom_ = 0;
};

}  // namespace trilife
