#pragma once

#include <boost/json/array.hpp>
#include <deque>

#include "analysis/bottleneck/cache_monitor.h"
#include "analysis/bottleneck/gain_estimator.h"
#include "analysis/bottleneck/setting_generator.h"

namespace trilife {

/// Suggests changes to the config from the resources, links and caches that the units declare, and ranks them
/// by their estimated gain. `trilife sensitivity` simulates them.
class Advisor {
public:
    /// Must be constructed before the simulation starts.
    Advisor(const SystemConfig& config, const LoadSampler& sampler, SettingGenerator& generator);

    /// Returns the suggestions for the frame that `history` holds, with the most promising first. `analysis`
    /// covers the whole frame. It must be called once per frame.
    boost::json::array make_suggestions(const BottleneckHistory& history,
                                        const BottleneckHistory::Analysis& analysis, Time frame_duration);

private:
    struct Suggestion {
        std::string_view kind;
        std::string cause, evidence;
        std::vector<ParameterSetting> settings;
        std::optional<float> gain;  ///< Empty if the frame's counters give no estimate.
        float min_priority = 0;     ///< The rank of the suggestion, on the scale of `gain`, if that is lower.

        float get_priority() const { return std::max(gain.value_or(0), min_priority); }
    };

    /// All caches whose capacity one parameter sets.
    struct CacheGroup {
        CacheGroup(const std::vector<CacheResource>& caches, std::size_t owner_block_index);

        const ParameterBase& size;
        double total_line_bytes;  ///< The line size times the number of caches.
        std::size_t block_index;
        CacheMonitor monitor;
    };

    struct Frame {
        const BottleneckHistory& history;
        const BottleneckHistory::Analysis& analysis;
        Time duration;
        GainEstimator estimator;
    };

    void suggest_stages(const Frame& frame);
    void suggest_buffers_and_links(const Frame& frame);
    void suggest_caches(const Frame& frame);
    void suggest_unit_counts(const Frame& frame);
    void suggest_dram_changes(const Frame& frame);
    void suggest_driver_and_clock(const Frame& frame);
    void suggest_default_values(const Frame& frame);
    void suggest_policies();

    /// Returns, for each resource group, whether it must grow with `stage`. `loads` cover the time in which
    /// `stage` is the limit.
    std::vector<bool> select_co_limiters(const Frame& frame, std::size_t stage,
                                         const std::valarray<float>& loads) const;
    /// Adds `suggestion` if its settings are valid and no other suggestion has the same ones.
    void add_suggestion(Suggestion suggestion);
    bool is_drawing(const Frame& frame) const;
    bool is_suggested(const ParameterBase& parameter) const;
    /// Returns the parameters that set the numbers of SMs, GPCs, ROP groups and memory partitions.
    std::array<const ParameterBase*, 4> get_count_parameters() const;
    /// Returns the parameter that sets how many units like `unit` there are, or null.
    const ParameterBase* find_count_parameter(const Unit& unit) const;
    std::vector<ParameterSetting> scale_unit_count(const ParameterBase& count, double factor,
                                                   bool has_draws) const;

    const SystemConfig& config_;
    const LoadSampler& sampler_;
    SettingGenerator& generator_;
    std::deque<CacheGroup> cache_groups_;
    std::vector<const ParameterBase*> count_parameters_;  // For each resource group.
    std::vector<Cycle> last_credit_stall_cycles_;         // For each resource group.
    std::vector<const ParameterBase*> policy_parameters_;
    // The chip's parameters that are far from the default chip's values, or disable one of its features.
    std::vector<const ParameterBase*> atypical_parameters_;
    std::vector<Suggestion> suggestions_;
};

/// Returns the parameters that set the host CPU's time.
std::vector<const ParameterBase*> get_driver_parameters(const SystemConfig& config);

}  // namespace trilife
