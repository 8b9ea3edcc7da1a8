#include "analysis/bottleneck/bottleneck_history.h"

#include <algorithm>
#include <span>
#include <utility>

namespace trilife {
namespace {

constexpr float mean_saturation_threshold = 0.7F, peak_saturation_threshold = 0.85F;
constexpr float buffer_full_threshold = 0.25F, link_underflow_threshold = 0.25F;
constexpr float min_bottleneck_load = 0.5F;
constexpr float tie_ratio = 0.9F;
constexpr std::size_t max_window_count = 1 << 14;

}  // namespace

bool BottleneckHistory::has_saturated_stage(const LoadSampler::Loads& loads, BottleneckId first_group) const {
    for (BottleneckId i = first_group; i < get_driver_id(); ++i)
        if (sampler_.get_groups()[i].is_stage() &&
            (loads.mean[i] >= mean_saturation_threshold || loads.peak[i] >= peak_saturation_threshold))
            return true;
    return false;
}

std::vector<BottleneckHistory::BottleneckId> BottleneckHistory::find_most_loaded_stages(
    const LoadSampler::Loads& loads, BottleneckId first_group) const {
    const auto& groups = sampler_.get_groups();
    float max_score = 0;
    for (BottleneckId i = first_group; i < groups.size(); ++i)
        if (groups[i].is_stage()) max_score = std::max(max_score, loads.compute_score(i));
    if (max_score < min_bottleneck_load && !has_saturated_stage(loads, first_group))
        return {get_latency_id()};
    std::vector<BottleneckId> candidates;
    for (BottleneckId i = first_group; i < groups.size(); ++i)
        if (groups[i].is_stage() && loads.compute_score(i) >= tie_ratio * max_score) candidates.push_back(i);
    return candidates;
}

std::vector<BottleneckHistory::BottleneckId> BottleneckHistory::find_candidates(
    const LoadSampler::Loads& loads, bool is_starved) const {
    if (has_saturated_stage(loads, 0)) return find_most_loaded_stages(loads, 0);
    if (is_starved) return {get_driver_id()};
    if (const auto cause = find_stall_cause(loads)) return {*cause};
    return find_most_loaded_stages(loads, 0);
}

std::optional<BottleneckHistory::BottleneckId> BottleneckHistory::find_stall_cause(
    const LoadSampler::Loads& loads) const {
    // Selects the last one, because those upstream of it stall through back-pressure.
    for (BottleneckId i = get_driver_id(); i-- > 0;) {
        const LoadSampler::GroupKind kind = sampler_.get_groups()[i].kind;
        if ((kind == LoadSampler::GroupKind::Buffer && loads.mean[i] >= buffer_full_threshold) ||
            (kind == LoadSampler::GroupKind::Link && loads.peak[i] >= link_underflow_threshold))
            return i;
    }
    return {};
}

// The DRAM's resources are symptoms of one limit, so they compete with the sum of their shares.
void BottleneckHistory::select_bottleneck(Analysis& analysis) const {
    const std::valarray<float>& shares = analysis.time_shares;
    analysis.bottleneck = std::ranges::max_element(shares) - std::begin(shares);
    std::vector<BottleneckId> dram_limits;
    float dram_share = 0;
    for (BottleneckId i = 0; i < get_driver_id(); ++i)
        if (shares[i] > 0 && sampler_.is_dram_group(i)) {
            dram_limits.push_back(i);
            dram_share += shares[i];
        }
    if (dram_limits.empty() || dram_share < shares[analysis.bottleneck]) return;
    analysis.bottleneck = std::ranges::max(dram_limits, {}, [&](BottleneckId i) { return shares[i]; });
    std::erase(dram_limits, analysis.bottleneck);
    analysis.related_limits = std::move(dram_limits);
}

// If the GPU runs out of work and the host has not waited for it, the windows are host-bound: a faster GPU
// would only have been idle longer.
void BottleneckHistory::add_window(Time start, Time end, LoadSampler::Loads loads, HostState host) {
    if (windows_.size() == max_window_count) merge_windows();
    if (host.has_waited) {
        first_unattributed_window_ = windows_.size();
        is_starved_ = was_starved_ = false;
    }
    std::vector<BottleneckId> candidates = find_candidates(loads, host.is_starving_gpu);
    windows_.push_back({start, end, std::move(loads), std::move(candidates)});
    if (!host.is_starving_gpu) return;
    is_starved_ = true;
    attribute_to_driver(std::exchange(first_unattributed_window_, windows_.size()));
}

// If the host starves the GPU in consecutive frames, a faster GPU ends each of them earlier by the same time,
// so the entire frame is host-bound.
void BottleneckHistory::end_frame() {
    if (is_starved_ && was_starved_) attribute_to_driver(0);
    was_starved_ = std::exchange(is_starved_, false);
}

void BottleneckHistory::clear_windows() {
    windows_.clear();
    first_unattributed_window_ = 0;
}

void BottleneckHistory::attribute_to_driver(std::size_t first_window) {
    for (std::size_t i = first_window; i < windows_.size(); ++i) windows_[i].is_host_bound = true;
}

void BottleneckHistory::merge_windows() {
    std::vector<Window> merged;
    for (std::size_t i = 0; i < windows_.size(); i += 2) {
        const Time start = windows_[i].start, end = windows_[i + 1].end;
        Analysis analysis = find_bottleneck(start, end, &Window::candidates);
        analysis.co_limiters.push_back(analysis.bottleneck);
        merged.push_back({start, end, std::move(analysis.overall_loads), std::move(analysis.co_limiters),
                          windows_[i].is_host_bound});
    }
    windows_ = std::move(merged);
    first_unattributed_window_ /= 2;
}

BottleneckHistory::Analysis BottleneckHistory::find_bottleneck(Time start, Time end,
                                                               const Analysis* frame_analysis) const {
    const auto get_candidates = [&](const Window& window) {
        return window.is_host_bound ? std::vector{get_driver_id()} : window.candidates;
    };
    return find_bottleneck(start, end, get_candidates, frame_analysis);
}

// After `geometry_end_time`, the stages upstream of the raster engines process later draws, so a saturated
// downstream stage takes precedence. The upstream stages still limit a stream of small draws, which saturates
// no downstream stage.
BottleneckHistory::Analysis BottleneckHistory::find_draw_bottleneck(Time start, Time end,
                                                                    Time geometry_end_time) const {
    const BottleneckId first_raster_group = sampler_.get_first_group_index("raster");
    return find_bottleneck(start, end, [&](const Window& window) {
        return window.start >= geometry_end_time && has_saturated_stage(window.loads, first_raster_group)
                   ? find_most_loaded_stages(window.loads, first_raster_group)
                   : window.candidates;
    });
}

BottleneckHistory::Analysis BottleneckHistory::find_bottleneck(Time start, Time end,
                                                               const CandidateFunction& get_candidates,
                                                               const Analysis* frame_analysis) const {
    const std::span<const Window> windows(std::ranges::upper_bound(windows_, start, {}, &Window::end),
                                          std::ranges::lower_bound(windows_, end, {}, &Window::start));
    const auto get_time_share = [&](const Window& window) {
        return static_cast<float>(std::min(window.end, end) - std::max(window.start, start)) /
               static_cast<float>(end - start);
    };
    Analysis analysis{get_latency_id(), std::valarray<float>(get_latency_id() + 1),
                      sampler_.make_zero_loads(), sampler_.make_zero_loads()};

    // Tied stages must not split their share, so each window is attributed to the candidate with the most
    // votes over all windows.
    analysis.votes.resize(get_latency_id() + 1);
    for (const Window& window : windows)
        for (const BottleneckId candidate : get_candidates(window))
            analysis.votes[candidate] +=
                get_time_share(window) *
                (candidate < get_driver_id() ? window.loads.compute_score(candidate) : 1);
    const std::valarray<float>& votes = frame_analysis ? frame_analysis->votes : analysis.votes;
    const auto select_candidate = [&](const Window& window) {
        return std::ranges::max(get_candidates(window), {},
                                [&](BottleneckId candidate) { return votes[candidate]; });
    };
    for (const Window& window : windows) {
        analysis.time_shares[select_candidate(window)] += get_time_share(window);
        analysis.overall_loads.add_weighted(window.loads, get_time_share(window));
    }
    select_bottleneck(analysis);
    for (const Window& window : windows)
        if (select_candidate(window) == analysis.bottleneck)
            analysis.bottleneck_loads.add_weighted(
                window.loads, get_time_share(window) / analysis.time_shares[analysis.bottleneck]);

    const auto& groups = sampler_.get_groups();
    const bool is_stage = analysis.bottleneck < get_driver_id() && groups[analysis.bottleneck].is_stage();
    for (BottleneckId i = 0; i < groups.size(); ++i) {
        if (!groups[i].is_stage() || i == analysis.bottleneck) continue;
        const float score = analysis.bottleneck_loads.compute_score(i);
        if (is_stage && score >= tie_ratio * analysis.bottleneck_loads.compute_score(analysis.bottleneck))
            analysis.co_limiters.push_back(i);
        else if (score >
                 (analysis.runner_up ? analysis.bottleneck_loads.compute_score(*analysis.runner_up) : 0))
            analysis.runner_up = i;
    }
    return analysis;
}

}  // namespace trilife
