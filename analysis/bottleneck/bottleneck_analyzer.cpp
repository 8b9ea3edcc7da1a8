#include "analysis/bottleneck/bottleneck_analyzer.h"

#include <fmt/format.h>

#include <boost/json/value.hpp>
#include <numeric>

#include "analysis/config/system_config.h"
#include "model/gpu/gpu.h"
#include "model/sm/stall.h"

namespace trilife {
namespace {

namespace json = boost::json;

// Sampling window lengths, in SM cycles. The length is the frame's elapsed time over a divisor, so that a
// short frame has enough windows and a long frame is cheap to sample.
constexpr Cycle min_window_cycles = 256, max_window_cycles = 2048, short_frame_window_divisor = 16,
                long_frame_window_divisor = 4096;
constexpr Cycle long_draw_cycles = 1024;
constexpr Cycle max_timeline_point_count = 240;

const Counter& get_counter_by_name(std::string_view name, std::span<Counter* const> counters) {
    for (const Counter* counter : counters)
        if (counter->basename() == name) return *counter;
    throw std::logic_error(fmt::format("the model has no counter '{}'", name));
}

}  // namespace

BottleneckAnalyzer::BottleneckAnalyzer(const SystemConfig& config, Gpu& gpu,
                                       std::span<Counter* const> counters)
    : config_(config),
      clock_(config.get_sm_clock()),
      front_end_(gpu.front_end),
      sampler_(gpu.get_context(), counters, config.get_graphics_sm_count() < config.get_sm_count()),
      host_wait_time_(get_counter_by_name("wait_time", counters)) {
    gpu.front_end.draws.sent.add_listener(
        [this](const DrawRef&) { launch_times_.push(front_end_.get_current_time()); });
    gpu.front_end.dispatches.sent.add_listener(
        [this](const DispatchRef&) { launch_times_.push(front_end_.get_current_time()); });
    gpu.front_end.dispatch_retired.add_listener(
        [this](const Dispatch& dispatch) { on_dispatch_retired(dispatch); });
    gpu.work_crossbar.outputs[0].sent.add_listener(
        [this, &unit = gpu.work_crossbar](const Ref<const Batch>& batch) {
            if (batch->is_last_in_draw) geometry_end_times_.push(unit.get_current_time());
        });
    gpu.front_end.draw_retired.add_listener(
        [this](const Draw& draw, std::uint64_t samples) { on_draw_retired(draw, samples); });
    schedule_next_sample(0);
}

void BottleneckAnalyzer::on_draw_retired(const Draw& draw, std::uint64_t samples_passed) {
    add_record({.ordinal = draw.ordinal,
                .vertex_count = std::uint64_t{draw.call.count} * draw.call.instances,
                .samples_passed = samples_passed,
                .geometry_end_time = geometry_end_times_.pop()});
}

void BottleneckAnalyzer::on_dispatch_retired(const Dispatch& dispatch) {
    compute_invocation_count_ += dispatch.counts[QueryCounter::ComputeInvocations];
    const auto [x, y, z] = dispatch.call.count;
    add_record({.ordinal = dispatch.ordinal,
                .workgroup_count = std::uint64_t{x} * y * z,
                .geometry_end_time = front_end_.get_current_time()});
}

void BottleneckAnalyzer::add_record(DrawRecord record) {
    const Time now = record.retire_time = front_end_.get_current_time();
    record.launch_time = launch_times_.pop();
    const Time oldest_start_time = record.oldest_start_time =
        draws_.empty() ? record.launch_time : std::max(record.launch_time, draws_.back().retire_time);
    if (draws_.empty() || draws_.back().ordinal != record.ordinal) {
        draws_.push_back(record);
    } else {
        DrawRecord& merged = draws_.back();
        merged.vertex_count += record.vertex_count;
        merged.samples_passed += record.samples_passed;
        merged.geometry_end_time = record.geometry_end_time;
        merged.retire_time = now;
    }
    if (now - oldest_start_time < clock_.cycles_to_time(long_draw_cycles)) return;
    const Time sample_time = now + Stepper::max_run_ahead_time;
    front_end_.get_context().schedule_sample(sample_time,
                                             [this, sample_time] { record_sample(sample_time); });
}

// A sample callback may run late, by an amount that depends on waveform recording, so window boundaries are
// computed from `time` and not from the kernel time.
void BottleneckAnalyzer::schedule_next_sample(Time time) {
    const Time elapsed = time - frame_start_;
    const Time window_duration =
        std::max({std::clamp(elapsed / short_frame_window_divisor, clock_.cycles_to_time(min_window_cycles),
                             clock_.cycles_to_time(max_window_cycles)),
                  elapsed / long_frame_window_divisor, Stepper::max_run_ahead_time});
    front_end_.get_context().schedule_sample(time + window_duration,
                                             [this, window_duration, due_time = time + window_duration] {
                                                 if (due_time - last_sample_time_ >= window_duration / 2)
                                                     record_sample(due_time);
                                                 schedule_next_sample(due_time);
                                             });
}

void BottleneckAnalyzer::record_sample(Time time) {
    if (time <= last_sample_time_) return;
    const bool has_host_waited =
        std::exchange(last_host_wait_time_, host_wait_time_.value()) != host_wait_time_.value();
    history_.add_window(last_sample_time_, time, sampler_.sample_loads(last_sample_time_, time),
                        {front_end_.is_idle() && !config_.driver.queued_beforehand, has_host_waited});
    last_sample_time_ = time;
}

void BottleneckAnalyzer::end_frame(Time time, json::object& frame) {
    record_sample(time);
    history_.end_frame();
    const Analysis analysis = history_.find_bottleneck(frame_start_, time);
    json::object resources, blocks;
    for (BottleneckId i = 0; i < analysis.time_shares.size(); ++i) {
        json::object& entry = resources[get_bottleneck_name(i)].emplace_object();
        entry["share"] = to_percent(analysis.time_shares[i]);
        if (i >= history_.get_driver_id()) continue;
        entry["load"] = to_percent(analysis.overall_loads.mean[i]);
        entry["busiest"] = to_percent(analysis.overall_loads.peak[i]);
    }
    for (std::size_t i = 0; i < sampler_.get_blocks().size(); ++i)
        blocks[sampler_.get_blocks()[i].name] = {{"count", sampler_.get_blocks()[i].units.size()},
                                                 {"busy", to_percent(analysis.overall_loads.busy[i])},
                                                 {"starved", to_percent(analysis.overall_loads.starved[i])},
                                                 {"blocked", to_percent(analysis.overall_loads.blocked[i])}};
    frame["compute_invocations"] = std::exchange(compute_invocation_count_, 0);
    frame["limit"] = get_bottleneck_name(analysis.bottleneck);
    frame["verdict"] = make_frame_report(analysis);
    frame["suggestions"] = advisor_.make_suggestions(history_, analysis, time - frame_start_);
    frame["resources"] = std::move(resources);
    frame["blocks"] = std::move(blocks);
    frame["timeline"] = make_timeline(time, analysis);
    frame["draws"] = make_draw_reports();

    history_.clear_windows();
    draws_.clear();
    frame_start_ = time;
    preceding_draw_count_ = front_end_.get_last_ordinal();
}

std::string BottleneckAnalyzer::get_bottleneck_name(BottleneckId bottleneck) const {
    if (bottleneck < history_.get_driver_id()) return sampler_.get_groups()[bottleneck].get_name();
    return bottleneck == history_.get_driver_id() ? "driver" : "latency";
}

std::vector<const ParameterBase*> BottleneckAnalyzer::get_bottleneck_parameters(
    BottleneckId bottleneck) const {
    if (bottleneck < history_.get_driver_id())
        return sampler_.get_groups()[bottleneck].get_first_resource().parameters;
    if (bottleneck == history_.get_latency_id()) return {&config_.clock};
    return get_driver_parameters(config_);
}

// If no resource is the bottleneck, reports the front end (for the driver) or the shader cores (for latency),
// which best show the GPU's activity.
void BottleneckAnalyzer::add_bottleneck_metrics(const Analysis& analysis, json::object& record) const {
    const LoadSampler::Loads& loads = analysis.bottleneck_loads;
    const auto& blocks = sampler_.get_blocks();
    const bool is_resource = analysis.bottleneck < history_.get_driver_id();
    const std::size_t block_index =
        is_resource ? sampler_.get_groups()[analysis.bottleneck].block_index
                    : sampler_.get_block_index(analysis.bottleneck == history_.get_driver_id() ? "front_end"
                                                                                               : "core");
    record["limit"] = get_bottleneck_name(analysis.bottleneck);
    record["share"] = to_percent(analysis.time_shares[analysis.bottleneck]);
    record["load"] = is_resource ? json::value(to_percent(loads.mean[analysis.bottleneck])) : nullptr;
    record["block"] = blocks.at(block_index).name;
    record["busy"] = to_percent(loads.busy[block_index]);
    record["starved"] = to_percent(loads.starved[block_index]);
    record["blocked"] = to_percent(loads.blocked[block_index]);

    const std::span<const float> slots(std::begin(loads.issue_slots), std::end(loads.issue_slots));
    const auto stalls = slots.first(stall_count).subspan(static_cast<int>(Stall::NoWarp) + 1);
    const auto dominant_stall = std::ranges::max_element(stalls);
    const float occupied_slots = std::accumulate(stalls.begin(), stalls.end(), slots.back());
    record["stall"] =
        *dominant_stall > 0 ? json::value(stall_names[&*dominant_stall - slots.data()]) : nullptr;
    record["stall_share"] = *dominant_stall > 0 ? to_percent(*dominant_stall / occupied_slots) : 0;
}

json::object BottleneckAnalyzer::make_frame_report(const Analysis& analysis) {
    json::object record;
    add_bottleneck_metrics(analysis, record);
    record["busiest"] = analysis.bottleneck < history_.get_driver_id()
                            ? json::value(to_percent(analysis.bottleneck_loads.peak[analysis.bottleneck]))
                            : nullptr;
    json::array co_limiter_names, suggested_settings;
    std::vector<BottleneckId> bottlenecks{analysis.bottleneck};
    for (const BottleneckId bottleneck : analysis.co_limiters) {
        co_limiter_names.emplace_back(get_bottleneck_name(bottleneck));
        bottlenecks.push_back(bottleneck);
    }
    std::vector<const ParameterBase*> parameters;
    for (const BottleneckId bottleneck : bottlenecks)
        std::ranges::copy(get_bottleneck_parameters(bottleneck), std::back_inserter(parameters));
    for (const ParameterSetting& setting : setting_generator_.scale_parameters(parameters, 2))
        suggested_settings.emplace_back(setting.format());
    json::array related_names;
    float total_share = analysis.time_shares[analysis.bottleneck];
    for (const BottleneckId limit : analysis.related_limits) {
        related_names.emplace_back(get_bottleneck_name(limit));
        total_share += analysis.time_shares[limit];
    }
    record["related"] = std::move(related_names);
    record["total_share"] = to_percent(total_share);
    record["tied_with"] = std::move(co_limiter_names);
    record["next"] = analysis.runner_up ? json::value(get_bottleneck_name(*analysis.runner_up)) : nullptr;
    record["next_load"] =
        analysis.runner_up ? to_percent(analysis.bottleneck_loads.mean[*analysis.runner_up]) : 0;
    record["relief"] = std::move(suggested_settings);
    return record;
}

json::object BottleneckAnalyzer::make_timeline(Time end, const Analysis& frame_analysis) const {
    const Time duration = end - frame_start_;
    const Cycle point_count =
        std::clamp<Cycle>(duration / clock_.cycles_to_time(min_window_cycles), 1, max_timeline_point_count);
    const auto& groups = sampler_.get_groups();
    const auto& blocks = sampler_.get_blocks();
    json::array bottleneck_names;
    std::vector<json::array> loads(blocks.size());
    for (Cycle i = 0; i < point_count; ++i) {
        const Analysis analysis =
            history_.find_bottleneck(frame_start_ + duration * i / point_count,
                                     frame_start_ + duration * (i + 1) / point_count, &frame_analysis);
        bottleneck_names.emplace_back(get_bottleneck_name(analysis.bottleneck));
        std::vector<float> max_loads(blocks.size());
        for (std::size_t group_index = 0; group_index < groups.size(); ++group_index)
            if (groups[group_index].is_stage())
                max_loads[groups[group_index].block_index] = std::max(
                    max_loads[groups[group_index].block_index], analysis.overall_loads.mean[group_index]);
        for (std::size_t block_index = 0; block_index < blocks.size(); ++block_index)
            loads[block_index].emplace_back(to_percent(max_loads[block_index]));
    }
    json::object loads_by_block;
    for (std::size_t block_index = 0; block_index < blocks.size(); ++block_index)
        loads_by_block[blocks[block_index].name] = std::move(loads[block_index]);
    json::object result;
    result["load"] = std::move(loads_by_block);
    result["limit"] = std::move(bottleneck_names);
    return result;
}

json::array BottleneckAnalyzer::make_draw_reports() const {
    const auto to_frame_cycle = [&](Time time) {
        return clock_.time_to_cycles(time) - clock_.time_to_cycles(frame_start_);
    };
    json::array records;
    records.reserve(draws_.size());
    for (const DrawRecord& draw : draws_) {
        json::object& record = records.emplace_back(json::object_kind).get_object();
        record.reserve(16);
        record["draw"] = draw.ordinal - preceding_draw_count_;
        record["start"] = to_frame_cycle(draw.launch_time);
        record["end"] = to_frame_cycle(draw.retire_time);
        record["cycles"] = to_frame_cycle(draw.retire_time) - to_frame_cycle(draw.oldest_start_time);
        record["indices"] = draw.vertex_count;
        record["samples_passed"] = draw.samples_passed;
        if (draw.workgroup_count > 0) record["workgroups"] = draw.workgroup_count;
        add_bottleneck_metrics(
            history_.find_draw_bottleneck(std::min(draw.oldest_start_time, draw.retire_time - 1),
                                          draw.retire_time, draw.geometry_end_time),
            record);
    }
    return records;
}

json::object BottleneckAnalyzer::describe_bottlenecks() const {
    constexpr std::array kind_names{"stage", "buffer", "link"};
    json::object descriptions;
    for (BottleneckId i = 0; i <= history_.get_latency_id(); ++i) {
        json::object& entry = descriptions[get_bottleneck_name(i)].emplace_object();
        const bool is_resource = i < history_.get_driver_id();
        entry["kind"] = is_resource ? kind_names[static_cast<std::size_t>(sampler_.get_groups()[i].kind)]
                                    : get_bottleneck_name(i);
        entry["block"] = is_resource
                             ? json::value(sampler_.get_blocks()[sampler_.get_groups()[i].block_index].name)
                             : nullptr;
        json::array suggested_settings;
        for (const ParameterBase* parameter : get_bottleneck_parameters(i))
            suggested_settings.emplace_back(scale_parameter(*parameter, 2).format());
        entry["relief"] = std::move(suggested_settings);
    }
    return descriptions;
}

}  // namespace trilife
