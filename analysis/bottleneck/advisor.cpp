#include "analysis/bottleneck/advisor.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/value.hpp>
#include <cmath>

#include "analysis/config/system_config.h"
#include "model/common/link.h"

namespace trilife {
namespace {

constexpr std::size_t max_suggestion_count = 20, max_default_value_count = 6, max_policy_count = 4;
constexpr float min_suggestion_priority = 0.001F;
// A stage must grow with the limiting stage if its load, relative to that stage's, is at least this high.
constexpr float same_block_load_ratio = 0.6F, other_block_load_ratio = 0.9F;
constexpr float max_stage_factor = 16;
constexpr double link_factor = 4, dram_queue_factor = 4, clock_factor = 1.25, atypical_factor = 4;
// At this many misses per cycle, a cache's misses account for half of the unexplained headroom.
constexpr double half_exposure_miss_rate = 0.05;
constexpr float min_clock_latency_share = 0.1F;
// The priorities of changes that are worth simulating although they have no estimated gain.
constexpr float unit_count_priority = 0.01F, default_value_priority = 0.03F, exploration_weight = 0.02F;

template <class T>
std::span<T> get_first_elements(std::vector<T>& elements, std::size_t max_count) {
    return std::span(elements).first(std::min(elements.size(), max_count));
}

std::string_view get_key_group(const ParameterBase& parameter) {
    const std::string_view key = parameter.get_key();
    return key.substr(0, key.rfind('.'));
}

std::string_view get_key_section(const ParameterBase& parameter) {
    const std::string_view key = parameter.get_key();
    return key.substr(0, key.find('.'));
}

std::string format_cause(const ParameterBase& parameter) {
    return boost::replace_all_copy(parameter.get_key(), ".", "_");
}

/// Returns the other values of a parameter that selects by name, and otherwise nothing.
std::vector<std::string> list_alternatives(const ParameterBase& parameter) {
    if (!parameter.get_unit().empty() || dynamic_cast<const Flag*>(&parameter)) return {};
    const std::string range = parameter.format_range();
    std::vector<std::string> names;
    for (std::size_t start = 0; start < range.size(); start += names.back().size() + 2)
        names.push_back(range.substr(start, range.find(", ", start) - start));
    if (std::erase(names, parameter.format_value()) == 0) return {};
    return names;
}

}  // namespace

std::vector<const ParameterBase*> get_driver_parameters(const SystemConfig& config) {
    const DriverConfig& driver = config.driver;
    return {&driver.submit_time, &driver.draw_time, &driver.state_time, &driver.call_time,
            &driver.staging_rate};
}

Advisor::CacheGroup::CacheGroup(const std::vector<CacheResource>& caches, std::size_t owner_block_index)
    : size(*caches[0].size),
      total_line_bytes(get_numeric_value(size).value_or(0) / caches[0].line_count *
                       static_cast<double>(caches.size())),
      block_index(owner_block_index),
      monitor(caches) {}

Advisor::Advisor(const SystemConfig& config, const LoadSampler& sampler, SettingGenerator& generator)
    : config_(config),
      sampler_(sampler),
      generator_(generator),
      last_credit_stall_cycles_(sampler.get_groups().size()) {
    std::map<std::string, std::pair<std::size_t, std::vector<CacheResource>>> caches_by_key;
    for (std::size_t i = 0; i < sampler.get_blocks().size(); ++i)
        for (Unit* unit : sampler.get_blocks()[i].units)
            for (const CacheResource& cache : unit->get_resources().get_caches()) {
                auto& [block_index, caches] = caches_by_key[cache.size->get_key()];
                block_index = i;
                caches.push_back(cache);
            }
    for (const auto& [key, entry] : caches_by_key) cache_groups_.emplace_back(entry.second, entry.first);

    // The loads show reliably whether these parameters are limits.
    std::vector<const ParameterBase*> measured_parameters{&config.clock, &config.graphics_sms,
                                                          &config.graphics_gpcs};
    std::ranges::copy(get_count_parameters(), std::back_inserter(measured_parameters));
    for (const LoadSampler::ResourceGroup& group : sampler.get_groups()) {
        count_parameters_.push_back(find_count_parameter(*group.members.front().unit));
        if (group.is_stage())
            std::ranges::copy(group.get_first_resource().parameters, std::back_inserter(measured_parameters));
    }
    for (const ParameterBase* parameter :
         std::span(config.get_parameters()).first(GpuConfig().get_parameters().size())) {
        // A DRAM preset includes costs, which are not design choices.
        if (get_key_section(*parameter) == "energy" || get_key_section(*parameter) == "area") continue;
        const bool is_policy = !list_alternatives(*parameter).empty();
        if (is_policy) policy_parameters_.push_back(parameter);
        const std::string default_value = generator.get_default_setting(*parameter).value;
        if (default_value == parameter->format_value() || std::ranges::count(measured_parameters, parameter))
            continue;
        // The DRAM's numbers describe a device, whose parameters cannot change one at a time.
        if (!is_policy && get_key_group(*parameter) == "dram" && get_numeric_value(*parameter)) continue;
        // A granularity can be too large as well as too small.
        const double factor = generator.get_default_factor(*parameter);
        if (is_policy || default_value == "true" || factor >= atypical_factor ||
            (parameter->get_unit() == "pixels" && factor <= 1 / atypical_factor))
            atypical_parameters_.push_back(parameter);
    }
}

boost::json::array Advisor::make_suggestions(const BottleneckHistory& history,
                                             const BottleneckHistory::Analysis& analysis,
                                             Time frame_duration) {
    const Frame frame{history, analysis, frame_duration, GainEstimator(sampler_, history, frame_duration)};
    suggestions_.clear();
    suggest_stages(frame);
    suggest_buffers_and_links(frame);
    suggest_caches(frame);
    suggest_unit_counts(frame);
    suggest_dram_changes(frame);
    suggest_driver_and_clock(frame);
    suggest_default_values(frame);
    suggest_policies();
    std::ranges::stable_sort(suggestions_, std::greater(), &Suggestion::get_priority);

    boost::json::array records;
    for (const Suggestion& suggestion : get_first_elements(suggestions_, max_suggestion_count)) {
        boost::json::object& record = records.emplace_back(boost::json::object_kind).get_object();
        record["cause"] = suggestion.cause;
        record["kind"] = suggestion.kind;
        record["evidence"] = suggestion.evidence;
        record["gain"] = suggestion.gain ? boost::json::value(to_percent(*suggestion.gain)) : nullptr;
        boost::json::array& settings = record["settings"].emplace_array();
        for (const ParameterSetting& setting : suggestion.settings) settings.emplace_back(setting.format());
    }
    return records;
}

void Advisor::add_suggestion(Suggestion suggestion) {
    if (suggestion.get_priority() < min_suggestion_priority || suggestion.settings.empty() ||
        !generator_.are_valid(suggestion.settings))
        return;
    const auto duplicate = std::ranges::find_if(suggestions_, [&](const Suggestion& other) {
        return std::ranges::equal(other.settings, suggestion.settings, {}, &ParameterSetting::format,
                                  &ParameterSetting::format);
    });
    if (duplicate == suggestions_.end())
        suggestions_.push_back(std::move(suggestion));
    else if (suggestion.get_priority() > duplicate->get_priority())
        *duplicate = std::move(suggestion);
}

bool Advisor::is_drawing(const Frame& frame) const {
    return frame.analysis.overall_loads.busy[sampler_.get_block_index("distributor")] > 0;
}

bool Advisor::is_suggested(const ParameterBase& parameter) const {
    return std::ranges::any_of(suggestions_, [&](const Suggestion& suggestion) {
        return suggestion.get_priority() >= default_value_priority &&
               std::ranges::count(suggestion.settings, &parameter, &ParameterSetting::parameter);
    });
}

std::vector<bool> Advisor::select_co_limiters(const Frame& frame, std::size_t stage,
                                              const std::valarray<float>& loads) const {
    const auto& groups = sampler_.get_groups();
    const auto is_in_same_block = [&](std::size_t i) {
        return groups[i].block_index == groups[stage].block_index;
    };
    std::vector<bool> is_selected(groups.size());
    for (std::size_t i = 0; i < groups.size(); ++i)
        is_selected[i] =
            loads[i] >= loads[stage] * (is_in_same_block(i) ? same_block_load_ratio : other_block_load_ratio);
    const auto estimate_gain = [&](bool includes_same_block, bool includes_other_blocks) {
        return frame.estimator.estimate_stage_gain(
            [&](std::size_t i) {
                return is_selected[i] && (is_in_same_block(i) ? includes_same_block : includes_other_blocks);
            },
            2);
    };
    // The stages of other blocks are a separate change, unless neither part gains much without the other.
    if (std::max(estimate_gain(true, false), estimate_gain(false, true)) >= estimate_gain(true, true) / 2)
        for (std::size_t i = 0; i < groups.size(); ++i)
            is_selected[i] = is_selected[i] && is_in_same_block(i);
    return is_selected;
}

// A stage grows until it matches the next stage's load, but beyond a factor of 2 only up to its default.
void Advisor::suggest_stages(const Frame& frame) {
    const auto& groups = sampler_.get_groups();
    const LoadSampler::Loads& frame_loads = frame.analysis.overall_loads;
    std::vector<std::size_t> stages;
    for (std::size_t i = 0; i < groups.size(); ++i)
        if (groups[i].is_stage() && !groups[i].get_first_resource().parameters.empty()) stages.push_back(i);
    std::ranges::stable_sort(stages, std::greater(), [&](std::size_t i) {
        return std::pair(frame.analysis.time_shares[i], frame_loads.mean[i]);
    });

    std::vector<bool> is_covered(groups.size());
    for (const std::size_t stage : stages) {
        if (is_covered[stage]) continue;
        const std::valarray<float> loads = frame.estimator.compute_loads_while_limiting(stage);
        if (loads.size() == 0) continue;
        const std::vector<bool> is_scaled = select_co_limiters(frame, stage, loads);
        std::vector<const ParameterBase*> parameters = groups[stage].get_first_resource().parameters;
        std::string evidence = fmt::format("{}% load over the frame", to_percent(frame_loads.mean[stage]));
        float next_load = 0;
        for (const std::size_t other : stages) {
            if (!is_scaled[other]) next_load = std::max(next_load, loads[other]);
            if (!is_scaled[other] || other == stage) continue;
            is_covered[other] = is_covered[other] || groups[other].block_index == groups[stage].block_index;
            std::ranges::copy(groups[other].get_first_resource().parameters, std::back_inserter(parameters));
            evidence +=
                fmt::format("; {} {}%", groups[other].get_name(), to_percent(frame_loads.mean[other]));
        }
        float factor = 2;
        while (factor < max_stage_factor && loads[stage] / factor > next_load &&
               2 * factor <= generator_.get_default_factor(*parameters.front()))
            factor *= 2;
        float speedup = factor;
        // A higher data rate shortens only the transfers, and not the turnarounds or the waits for rows.
        if (sampler_.is_dram_group(stage) && frame_loads.dram_transfer > 0)
            speedup = 1 / (1 - (1 - 1 / factor) * frame_loads.dram_transfer /
                                   std::max(frame_loads.mean[stage] + frame_loads.dram_row_wait,
                                            frame_loads.dram_transfer));
        add_suggestion(
            {"stage", groups[stage].get_name(), std::move(evidence),
             generator_.scale_parameters(parameters, factor),
             frame.estimator.estimate_stage_gain([&](std::size_t i) { return is_scaled[i]; }, speedup),
             exploration_weight * frame_loads.mean[stage]});
    }
}

void Advisor::suggest_buffers_and_links(const Frame& frame) {
    const SmConfig& sm = config_.sm;
    const std::array<const ParameterBase*, 5> occupancy_limits{&sm.warps, &sm.graphics_warps, &sm.registers,
                                                               &sm.workgroups, &sm.shared_memory.size};
    const LoadSampler::Loads& loads = frame.analysis.overall_loads;
    for (std::size_t i = 0; i < sampler_.get_groups().size(); ++i) {
        const LoadSampler::ResourceGroup& group = sampler_.get_groups()[i];
        const auto& parameters = group.get_first_resource().parameters;
        if (group.is_stage() || parameters.empty()) continue;
        Suggestion suggestion{.cause = group.get_name(), .gain = frame.estimator.get_stall_gain(i)};
        double factor = std::max(generator_.get_default_factor(*parameters.front()), 2.0);
        if (group.kind == LoadSampler::GroupKind::Link) {
            Cycle stall_cycles = 0;
            for (const auto& member : group.members) stall_cycles += member.link->get_credit_stall_cycles();
            const Cycle frame_stall_cycles =
                stall_cycles - std::exchange(last_credit_stall_cycles_[i], stall_cycles);
            const float stall_fraction =
                static_cast<float>(
                    group.members.front().unit->get_clock().cycles_to_time(frame_stall_cycles)) /
                static_cast<float>(frame.duration) / static_cast<float>(group.members.size());
            suggestion.kind = "link";
            suggestion.evidence = fmt::format("out of credits with an empty queue for {}% of the frame",
                                              to_percent(loads.peak[i]));
            // Even under back-pressure, a deeper queue decouples the units that share a sender.
            suggestion.min_priority = exploration_weight * frame.estimator.get_headroom() * stall_fraction;
            factor = std::max(factor, link_factor);
        } else {
            suggestion.kind =
                std::ranges::count(occupancy_limits, parameters.front()) ? "occupancy" : "buffer";
            suggestion.evidence = fmt::format("full for {}% of the frame", to_percent(loads.mean[i]));
            suggestion.min_priority = exploration_weight * loads.mean[i];
        }
        if (suggestion.get_priority() < min_suggestion_priority) continue;
        suggestion.settings = generator_.scale_parameters(parameters, factor);
        add_suggestion(std::move(suggestion));
    }
}

// Fewer misses unload the stages behind a cache, and expose less latency.
void Advisor::suggest_caches(const Frame& frame) {
    const std::size_t crossbar_index = sampler_.get_block_index("crossbar"),
                      l2_index = sampler_.get_block_index("l2"),
                      dram_index = sampler_.get_block_index("dram");
    std::vector<CacheMonitor::Measurement> measurements;
    double client_bytes = 0;
    for (CacheGroup& group : cache_groups_) {
        measurements.push_back(group.monitor.collect_measurement());
        if (group.block_index != l2_index)
            client_bytes += measurements.back().allocation_count * group.total_line_bytes;
    }
    const auto frame_cycles = static_cast<double>(config_.get_sm_clock().time_to_cycles(frame.duration));
    for (std::size_t i = 0; i < cache_groups_.size(); ++i) {
        const CacheGroup& group = cache_groups_[i];
        const CacheMonitor::Measurement& measurement = measurements[i];
        if (measurement.avoidable_fraction == 0) continue;
        const bool is_l2 = group.block_index == l2_index;
        const double traffic_fraction =
            is_l2 ? 1 : measurement.allocation_count * group.total_line_bytes / std::max(client_bytes, 1.0);
        const auto is_unloaded = [&](std::size_t group_index) {
            const std::size_t block_index = sampler_.get_groups()[group_index].block_index;
            // The L2 serves most of the repeated misses of a client's cache.
            return is_l2 ? block_index == dram_index
                         : block_index >= crossbar_index && block_index <= l2_index;
        };
        const double remaining_traffic =
            std::max(1 - measurement.avoidable_fraction * traffic_fraction, 0.01);
        const double miss_rate = measurement.allocation_count / frame_cycles;
        const double miss_exposure = miss_rate / (miss_rate + half_exposure_miss_rate);
        const double gain =
            frame.estimator.estimate_stage_gain(is_unloaded, static_cast<float>(1 / remaining_traffic)) +
            frame.estimator.get_headroom() * measurement.avoidable_fraction * miss_exposure;
        const ParameterBase* size = &group.size;
        add_suggestion({"cache", format_cause(group.size),
                        fmt::format("{}% of its misses would hit at {} times the capacity",
                                    to_percent(static_cast<float>(measurement.avoidable_fraction)),
                                    measurement.size_factor),
                        generator_.scale_parameters({&size, 1}, measurement.size_factor),
                        static_cast<float>(gain)});
    }
}

std::array<const ParameterBase*, 4> Advisor::get_count_parameters() const {
    return {&config_.sms, &config_.gpcs, &config_.rop.count, &config_.memory.partitions};
}

const ParameterBase* Advisor::find_count_parameter(const Unit& unit) const {
    constexpr std::array<std::string_view, 4> module_names{"sm", "gpc", "rop", "partition"};
    for (const sc_core::sc_object* module = &unit; module; module = module->get_parent_object())
        for (std::size_t i = 0; i < module_names.size(); ++i)
            if (is_instance_name(module->basename(), module_names[i])) return get_count_parameters()[i];
    return nullptr;
}

std::vector<ParameterSetting> Advisor::scale_unit_count(const ParameterBase& count, double factor,
                                                        bool has_draws) const {
    const std::vector<int>& sm_counts = config_.sms;
    // Units that the chip excludes from graphics are cheaper than new ones, which it would exclude too.
    if (has_draws && &count == &config_.sms && config_.graphics_sms < sm_counts.front())
        return {scale_parameter(config_.graphics_sms, factor)};
    if (has_draws && &count == &config_.gpcs && config_.graphics_gpcs < config_.gpcs)
        return {scale_parameter(config_.graphics_gpcs, factor)};
    std::vector<ParameterSetting> settings{scale_parameter(count, factor)};
    if (&count != &config_.gpcs || sm_counts.size() == 1) return settings;
    // A list of SM counts needs an entry for each added GPC.
    std::string list;
    for (std::size_t i = 0; i < std::stoul(settings[0].value); ++i)
        list += fmt::format(",{}", sm_counts[i % sm_counts.size()]);
    settings.push_back({&config_.sms, "[" + list.substr(1) + "]"});
    return settings;
}

void Advisor::suggest_unit_counts(const Frame& frame) {
    const auto estimate_gain = [&](const GainEstimator::GroupFilter& is_replicated, float factor) {
        float stall_gain = 0;
        for (std::size_t i = 0; i < count_parameters_.size(); ++i)
            if (is_replicated(i)) stall_gain = std::max(stall_gain, frame.estimator.get_stall_gain(i));
        return frame.estimator.estimate_stage_gain(is_replicated, factor) + stall_gain * (1 - 1 / factor);
    };
    const auto is_in_sm = [&](std::size_t i) { return count_parameters_[i] == &config_.sms; };
    for (const ParameterBase* count : get_count_parameters())
        for (const float factor : {1.5F, 2.0F, 1.25F}) {
            std::vector<ParameterSetting> settings = scale_unit_count(*count, factor, is_drawing(frame));
            if (!generator_.are_valid(settings)) continue;
            const bool is_gpc_count = count == &config_.gpcs;
            const auto is_replicated = [&](std::size_t i) {
                return count_parameters_[i] == count || (is_gpc_count && is_in_sm(i));
            };
            const float gain = estimate_gain(is_replicated, factor);
            // More GPCs are an expensive way to add SMs, unless their other units are a limit too.
            if (is_gpc_count && gain <= 1.25F * estimate_gain(is_in_sm, factor)) break;
            float max_load = 0;
            for (std::size_t i = 0; i < count_parameters_.size(); ++i)
                if (is_replicated(i) && sampler_.get_groups()[i].is_stage())
                    max_load = std::max(max_load, frame.analysis.overall_loads.mean[i]);
            add_suggestion({"count", format_cause(*count),
                            fmt::format("{}% load in their busiest stage", to_percent(max_load)),
                            std::move(settings), gain, unit_count_priority});
            break;
        }
}

void Advisor::suggest_dram_changes(const Frame& frame) {
    // The fractions of the row waits that each change typically removes. With closed pages, even an access to
    // the previous row waits for an activation.
    constexpr float open_page_fraction = 0.9F, other_policy_fraction = 0.1F, queue_fraction = 0.3F;
    const DramConfig& dram = config_.memory.dram;
    const float gain = frame.estimator.get_row_wait_gain();
    const std::string evidence = fmt::format("the DRAM's data bus waited for a row for {}% of the frame",
                                             to_percent(frame.analysis.overall_loads.dram_row_wait));
    const bool is_closed = dram.page_policy.format_value() == "closed";
    for (const std::string& policy : list_alternatives(dram.page_policy))
        if (is_closed ? policy == "open" : policy != "closed")
            add_suggestion({"policy",
                            format_cause(dram.page_policy),
                            evidence,
                            {{&dram.page_policy, policy}},
                            gain * (is_closed ? open_page_fraction : other_policy_fraction)});
    // Tiled caching keeps a bin's colour and depth in the L2. The counters do not show how much that saves.
    if (is_drawing(frame)) {
        const float dram_gain = frame.estimator.estimate_stage_gain(
            [this](std::size_t group_index) { return sampler_.is_dram_group(group_index); }, 2);
        add_suggestion({"policy",
                        "binner",
                        "may reduce the DRAM traffic of the targets",
                        {{&config_.binner.enabled, "true"}},
                        {},
                        other_policy_fraction * dram_gain});
    }
    // A deeper queue lets the scheduler find more row hits, and reverse the bus less often.
    const std::array<const ParameterBase*, 2> queues{&dram.read_entries, &dram.write_entries};
    const double factor = std::max({dram_queue_factor, generator_.get_default_factor(*queues[0]),
                                    generator_.get_default_factor(*queues[1])});
    add_suggestion({"buffer", "dram_queues", evidence, generator_.scale_parameters(queues, factor),
                    gain * queue_fraction});
}

void Advisor::suggest_driver_and_clock(const Frame& frame) {
    const float driver_share = frame.analysis.time_shares[frame.history.get_driver_id()],
                latency_share = frame.analysis.time_shares[frame.history.get_latency_id()];
    if (driver_share > 0)
        add_suggestion({"driver", "driver",
                        fmt::format("the host CPU limited {}% of the frame", to_percent(driver_share)),
                        generator_.scale_parameters(get_driver_parameters(config_), 2), driver_share / 2});
    // A higher clock speeds up every unit, so it is suggested only for time that no unit accounts for.
    if (latency_share >= min_clock_latency_share)
        add_suggestion(
            {"clock",
             "latency",
             fmt::format("nothing was saturated or full for {}% of the frame", to_percent(latency_share)),
             {scale_parameter(config_.clock, clock_factor)},
             static_cast<float>(latency_share * (1 - 1 / clock_factor))});
}

// No resource measures a latency, an associativity or a disabled feature. Such a parameter is a candidate if
// its value is atypical, in the order of its deviation and of the load of its section's resources.
void Advisor::suggest_default_values(const Frame& frame) {
    std::vector<std::pair<double, const ParameterBase*>> candidates;
    for (const ParameterBase* parameter : atypical_parameters_) {
        std::optional<float> section_load;
        for (std::size_t i = 0; i < sampler_.get_groups().size(); ++i)
            for (const ParameterBase* other : sampler_.get_groups()[i].get_first_resource().parameters)
                if (get_key_section(*other) == get_key_section(*parameter))
                    section_load = std::max(section_load.value_or(0), frame.analysis.overall_loads.peak[i]);
        const double severity =
            std::log2(std::max(generator_.get_default_factor(*parameter), atypical_factor));
        if (section_load != 0.0F && !is_suggested(*parameter))
            candidates.emplace_back(section_load.value_or(1) * severity, parameter);
    }
    std::ranges::stable_sort(candidates, std::greater(), [](const auto& entry) { return entry.first; });
    for (const auto& [weight, parameter] : get_first_elements(candidates, max_default_value_count)) {
        const ParameterSetting setting = generator_.get_default_setting(*parameter);
        add_suggestion(
            {"parameter",
             format_cause(*parameter),
             fmt::format("{} here, and {} in the default chip", parameter->format_value(), setting.value),
             {setting},
             {},
             default_value_priority});
    }
}

// The policies of a config group are candidates if a change to its resources has a gain.
void Advisor::suggest_policies() {
    std::vector<Suggestion> candidates;
    for (const ParameterBase* policy : policy_parameters_) {
        if (policy == &config_.memory.dram.page_policy) continue;
        const Suggestion* related = nullptr;
        for (const Suggestion& suggestion : suggestions_)
            if (suggestion.kind != "count" && suggestion.gain > (related ? related->gain : 0.0F) &&
                get_key_group(*suggestion.settings.front().parameter) == get_key_group(*policy))
                related = &suggestion;
        if (!related) continue;
        for (const std::string& name : list_alternatives(*policy))
            candidates.push_back({"policy",
                                  format_cause(*policy),
                                  "may relieve " + related->cause,
                                  {{policy, name}},
                                  {},
                                  exploration_weight * related->gain.value_or(0)});
    }
    std::ranges::stable_sort(candidates, std::greater(), &Suggestion::min_priority);
    for (Suggestion& candidate : get_first_elements(candidates, max_policy_count))
        add_suggestion(std::move(candidate));
}

}  // namespace trilife
