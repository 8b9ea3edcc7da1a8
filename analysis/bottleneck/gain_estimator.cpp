#include "analysis/bottleneck/gain_estimator.h"

#include <algorithm>

namespace trilife {
namespace {

constexpr float min_stage_load = 0.01F;
// A buffer that is not the window's cause of stalls is usually full through back-pressure.
constexpr float back_pressure_weight = 0.3F;

}  // namespace

GainEstimator::GainEstimator(const LoadSampler& sampler, const BottleneckHistory& history,
                             Time frame_duration)
    : stall_gains_(sampler.get_groups().size()) {
    const auto& groups = sampler.get_groups();
    for (const BottleneckHistory::Window& source : history.get_windows()) {
        if (source.is_host_bound) continue;
        const LoadSampler::Loads& loads = source.loads;
        Window& window = windows_.emplace_back();
        window.weight = static_cast<float>(source.end - source.start) / static_cast<float>(frame_duration);
        float dram_load = 0, max_other_load = 0;
        for (std::size_t i = 0; i < groups.size(); ++i) {
            if (!groups[i].is_stage()) continue;
            const bool is_dram = sampler.is_dram_group(i);
            // The data bus is unavailable while it waits for a row.
            const float load = std::min(loads.compute_score(i) + (is_dram ? loads.dram_row_wait : 0), 1.0F);
            if (load >= min_stage_load) window.stages.push_back({load, i});
            float& max_load = is_dram ? dram_load : max_other_load;
            max_load = std::max(max_load, load);
        }
        std::ranges::stable_sort(window.stages, std::greater(), &StageLoad::load);
        row_wait_gain_ += window.weight * std::min(loads.dram_row_wait, 1 - max_other_load) * dram_load;

        const float headroom = 1 - std::max(dram_load, max_other_load);
        const auto stall_cause = history.find_stall_cause(loads);
        const bool is_link_limited = stall_cause && groups[*stall_cause].kind == LoadSampler::GroupKind::Link;
        headroom_ +=
            window.weight * std::max(headroom - (is_link_limited ? loads.peak[*stall_cause] : 0), 0.0F);
        for (std::size_t i = 0; i < groups.size(); ++i) {
            if (groups[i].kind == LoadSampler::GroupKind::Link)
                stall_gains_[i] += window.weight * std::min(headroom, loads.peak[i]);
            else if (groups[i].kind == LoadSampler::GroupKind::Buffer)
                stall_gains_[i] += window.weight * headroom * loads.compute_score(i) *
                                   (i == stall_cause ? 1 : back_pressure_weight);
        }
    }
}

float GainEstimator::estimate_stage_gain(const GroupFilter& is_selected, float factor) const {
    float gain = 0;
    for (const auto& [weight, stages] : windows_) {
        if (stages.empty()) continue;
        const auto bound = std::ranges::find_if_not(stages, is_selected, &StageLoad::group_index);
        const float load = stages.front().load;
        gain += weight * (load - std::max(load / factor, bound == stages.end() ? 0 : bound->load));
    }
    return gain;
}

std::valarray<float> GainEstimator::compute_loads_while_limiting(std::size_t group_index) const {
    std::valarray<float> loads(stall_gains_.size());
    float total_weight = 0;
    for (const auto& [weight, stages] : windows_) {
        if (stages.empty() || stages.front().group_index != group_index) continue;
        total_weight += weight;
        for (const StageLoad& stage : stages) loads[stage.group_index] += weight * stage.load;
    }
    if (total_weight == 0) return {};
    return loads / total_weight;
}

}  // namespace trilife
