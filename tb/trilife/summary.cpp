#include "tb/trilife/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/value.hpp>
#include <cstring>
#include <map>

#include "analysis/area/area.h"

namespace trilife {
namespace {

namespace json = boost::json;

constexpr int min_printed_share_percent = 5;
constexpr std::size_t printed_draw_count = 3, printed_suggestion_count = 3;

std::string_view get_string(const json::value& value) {
    return value.as_string();
}

std::int64_t get_integer(const json::value& record, std::string_view key) {
    return record.at(key).to_number<std::int64_t>();
}

std::string join_with_prefix(const json::value& list, std::string_view prefix) {
    std::string text;
    for (const json::value& item : list.as_array()) text += fmt::format("{}{}", prefix, get_string(item));
    return text;
}

/// Returns an explanatory suffix if the load of `stage` is not a fraction of its peak throughput, and
/// otherwise an empty string.
std::string_view describe_load(std::string_view stage) {
    return stage == "dram_bandwidth" ? " (bus occupancy: data, turnarounds, tCCD and refresh)" : "";
}

std::uint64_t get_count_or_zero(const json::object& frame, std::string_view name) {
    const json::value* value = frame.if_contains(name);
    return value ? value->to_number<std::uint64_t>() : 0;
}

/// Omits the graphics counts of a frame that only computes, and the compute count of one that only draws.
void print_work_counts(const json::object& frame) {
    const bool has_compute = get_count_or_zero(frame, "compute_invocations") > 0;
    const bool has_graphics = !has_compute || get_count_or_zero(frame, "vertex_invocations") > 0;
    const auto print_count = [&](const char* name, bool is_relevant) {
        if (is_relevant && frame.contains(name))
            fmt::print("  {:22}{:>14}\n", name, fmt::group_digits(get_count_or_zero(frame, name)));
    };
    for (const char* name : {"triangles", "vertex_invocations", "fragment_invocations"})
        print_count(name, has_graphics);
    print_count("compute_invocations", has_compute);
    print_count("samples_passed", has_graphics);
    for (const char* name : {"warp_instructions", "dram_read_bytes", "dram_write_bytes"})
        print_count(name, true);
}

void print_bottleneck(const json::object& frame) {
    const json::value& analysis = frame.at("verdict");
    const std::string_view bottleneck = get_string(analysis.at("limit"));
    const auto print_line = [](std::string_view label, const std::string& text) {
        fmt::print("  {:10}{}\n", label, text);
    };
    fmt::print("Limited by {}{}{} for {}% of the frame\n", bottleneck,
               join_with_prefix(analysis.at("tied_with"), " + "),
               join_with_prefix(analysis.at("related"), " or "), get_integer(analysis, "total_share"));
    if (bottleneck == "driver")
        print_line("cause", "the GPU was idle while the host CPU prepared commands");
    else if (bottleneck == "latency")
        print_line("cause",
                   "nothing was saturated or full: too little work was in flight to hide the latencies");
    else
        print_line("load", fmt::format("{}% over all units and {}% in the busiest, during that time{}",
                                       get_integer(analysis, "load"), get_integer(analysis, "busiest"),
                                       describe_load(bottleneck)));
    print_line("evidence", fmt::format("{} was {}% busy, {}% starved and {}% blocked, during that time",
                                       get_string(analysis.at("block")), get_integer(analysis, "busy"),
                                       get_integer(analysis, "starved"), get_integer(analysis, "blocked")));
    if (!analysis.at("stall").is_null())
        print_line("shaders",
                   fmt::format("stalled most on {}, in {}% of the issue slots of schedulers with warps",
                               get_string(analysis.at("stall")), get_integer(analysis, "stall_share")));
    if (!analysis.at("next").is_null())
        print_line("next", fmt::format("{}, at {}% load during that time{}", get_string(analysis.at("next")),
                                       get_integer(analysis, "next_load"),
                                       describe_load(get_string(analysis.at("next")))));

    std::vector<std::pair<std::int64_t, std::string_view>> other_bottlenecks;
    for (const auto& [name, resource] : frame.at("resources").as_object())
        if (name != bottleneck && !std::ranges::count(analysis.at("related").as_array(), json::value(name)) &&
            get_integer(resource, "share") >= min_printed_share_percent)
            other_bottlenecks.emplace_back(get_integer(resource, "share"), name);
    std::ranges::sort(other_bottlenecks, std::greater());
    std::string text;
    for (const auto& [share, name] : other_bottlenecks) text += fmt::format(", {} {}%", name, share);
    if (!text.empty()) print_line("others", text.substr(2) + " of the frame");
}

/// Omits the suggestions without an estimated gain, which only a simulation can assess.
void print_suggestions(const json::array& suggestions) {
    std::size_t printed_count = 0;
    for (const json::value& suggestion : suggestions) {
        if (suggestion.at("gain").is_null() || get_integer(suggestion, "gain") == 0) continue;
        if (printed_count == 0)
            fmt::print(
                "Suggestions, by estimated saving of frame time; `trilife sensitivity` simulates them\n");
        fmt::print("  {:>3}%  {} ({}): {}\n       {}\n", get_integer(suggestion, "gain"),
                   get_string(suggestion.at("cause")), get_string(suggestion.at("kind")),
                   get_string(suggestion.at("evidence")),
                   join_with_prefix(suggestion.at("settings"), " --set "));
        if (++printed_count == printed_suggestion_count) return;
    }
}

/// A pass costs the cycles of its draws. Only a Vulkan program has passes.
void print_slowest_passes(const json::array& draws, const json::array& sources) {
    struct Pass {
        std::int64_t cycles = 0, draw_count = 0;
        const json::value* first_source = nullptr;
    };
    std::map<std::int64_t, Pass> passes;
    for (const json::value& draw : draws) {
        const json::value& source = sources.at(get_integer(draw, "draw") - 1);
        if (!source.as_object().contains("pass") || get_integer(source, "pass") == 0) continue;
        Pass& pass =
            passes.try_emplace(get_integer(source, "pass"), Pass{.first_source = &source}).first->second;
        pass.cycles += get_integer(draw, "cycles");
        ++pass.draw_count;
    }
    if (passes.size() < 2) return;
    std::vector<std::pair<std::int64_t, Pass>> sorted(passes.begin(), passes.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.cycles; });
    sorted.resize(std::min(sorted.size(), printed_draw_count));
    fmt::print("Slowest of {} render passes with draws\n", passes.size());
    for (const auto& [number, pass] : sorted) {
        const std::string_view label = get_string(pass.first_source->at("label"));
        fmt::print("  pass {:<6}{:>12} cycles  {:24}{:.48}{}{:.48}\n", number,
                   fmt::group_digits(static_cast<std::uint64_t>(pass.cycles)),
                   fmt::format("{} draw{}", pass.draw_count, pass.draw_count == 1 ? "" : "s"),
                   get_string(pass.first_source->at("mesh")), label.empty() ? "" : ", ", label);
    }
}

void print_slowest_draws(const json::array& draws, const json::array& sources) {
    if (draws.size() < 2) return;
    std::vector<const json::value*> sorted;
    for (const json::value& draw : draws) sorted.push_back(&draw);
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const json::value* draw) { return get_integer(*draw, "cycles"); });
    sorted.resize(std::min(sorted.size(), printed_draw_count));
    const auto get_source = [&](const json::value& draw) -> const json::value& {
        return sources.at(get_integer(draw, "draw") - 1);
    };
    const auto is_dispatch = [&](const json::value& draw) {
        return get_source(draw).at("is_dispatch").as_bool();
    };
    fmt::print("Slowest of {} {}\n", draws.size(),
               std::ranges::none_of(draws, is_dispatch)  ? "draws"
               : std::ranges::all_of(draws, is_dispatch) ? "dispatches"
                                                         : "draws and dispatches");
    for (const json::value* draw : sorted) {
        const json::value& source = get_source(*draw);
        fmt::print("  {:11}{:>12} cycles  {:24}{:.24} on {:.24}\n",
                   fmt::format("{} {}", is_dispatch(*draw) ? "dispatch" : "draw", get_integer(*draw, "draw")),
                   fmt::group_digits(static_cast<std::uint64_t>(get_integer(*draw, "cycles"))),
                   get_string(draw->at("limit")), get_string(source.at("program")),
                   get_string(source.at("mesh")));
    }
}

std::string quote_for_shell(std::string text) {
    const auto is_safe_character = [](unsigned char character) {
        return std::isalnum(character) || std::strchr("_-+./", character);
    };
    if (text.starts_with('-')) text.insert(0, "./");
    return std::ranges::all_of(text, is_safe_character)
               ? text
               : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace

void print_result_location(const std::string& output_directory, bool is_timed) {
    fmt::print("Results are in {}", output_directory);
    if (is_timed)
        fmt::print("; `trilife report {}` generates an HTML report", quote_for_shell(output_directory));
    fmt::print("\n");
}

void print_summary(const SystemConfig& config, const json::object& frame, int frame_number, bool has_warm_up,
                   const json::array& launches, bool is_scene) {
    if (!frame.contains("cycles")) {
        fmt::print("Frame {} ran functionally, so it has no timing\n", frame_number);
        return print_work_counts(frame);
    }
    const double microseconds = frame.at("microseconds").as_double();
    fmt::print("{} took {} cycles: {:.1f} us, or {:.0f} frames per second\n",
               has_warm_up ? "The steady frame" : fmt::format("Frame {}", frame_number),
               fmt::group_digits(frame.at("cycles").to_number<std::uint64_t>()), microseconds,
               1e6 / microseconds);
    print_work_counts(frame);
    fmt::print("  {:22}{:>14.0f} uJ, or {:.1f} W\n", "estimated energy",
               frame.at("estimated_energy_uj").as_double(), frame.at("estimated_power_w").as_double());
    fmt::print("  {:22}{:>14.1f} mm2\n", "estimated area", estimate_area(config).get_total_mm2());
    print_bottleneck(frame);
    print_suggestions(frame.at("suggestions").as_array());
    print_slowest_passes(frame.at("draws").as_array(), launches);
    print_slowest_draws(frame.at("draws").as_array(), launches);
    if (frame_number == 1 && !has_warm_up)
        fmt::print("This frame includes the uploads and cold caches. {} for a steady frame.\n",
                   is_scene ? "Omit --frames" : "Time a later one");
}

}  // namespace trilife
