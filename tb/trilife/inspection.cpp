#include "tb/trilife/inspection.h"

#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "analysis/inspection/heat_map.h"
#include "analysis/inspection/owner_map.h"
#include "analysis/inspection/shader_listing.h"
#include "analysis/inspection/source_profile.h"
#include "analysis/statistics/warnings.h"
#include "base/text.h"
#include "driver/vulkan/server/session.h"
#include "tb/common/command_line.h"
#include "tb/common/output_folder.h"
#include "tb/system/system.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

constexpr std::size_t printed_line_count = 5;

template <class Kind>
std::string format_kind_names(std::span<const Kind> kinds) {
    std::string names;
    for (const Kind& kind : kinds) names += fmt::format("{}, ", kind.name);
    return names + "or all";
}

template <class Kind>
std::span<const Kind> select_kinds(std::span<const Kind> kinds, const std::string& name,
                                   const Origin& option) {
    if (is_same_name(name, "all")) return kinds;
    for (const Kind& kind : kinds)
        if (is_same_name(kind.name, name)) return {&kind, 1};
    throw InputError(option, fmt::format("'{}' is not one of {}", name, format_kind_names(kinds)));
}

std::uint32_t parse_threshold(const std::string& text, const Origin& option) {
    if (const auto value = parse_integer(text, 0, 1'000'000'000)) return static_cast<std::uint32_t>(*value);
    throw InputError(option, fmt::format("a threshold is an integer from 0 to 1e9, not {}", text));
}

/// Returns the threshold of each selected kind. An explicit threshold overrides the default, regardless of
/// the position of `all`.
std::map<const HeatMapKind*, std::uint32_t> parse_heat_maps(const std::vector<std::string>& values) {
    const Origin option{"--heat-map"};
    std::map<const HeatMapKind*, std::uint32_t> thresholds;
    for (const std::string& item : split_list_options(values)) {
        const std::size_t equals_position = item.find('=');
        for (const HeatMapKind& kind :
             select_kinds(get_heat_map_kinds(), boost::trim_copy(item.substr(0, equals_position)), option)) {
            thresholds.try_emplace(&kind, kind.default_threshold);
            if (equals_position != std::string::npos)
                thresholds[&kind] = parse_threshold(item.substr(equals_position + 1), option);
        }
    }
    return thresholds;
}

std::string get_file_name(const HeatMapKind& kind) {
    return fmt::format("heat-{}.png", kind.name);
}

std::string get_file_name(const OwnerKind& kind) {
    return fmt::format("by-{}.png", kind.name);
}

/// The width and height of a render target.
using TargetSize = std::pair<int, int>;

/// The maps of the render targets of one size.
struct MapSet {
    std::vector<HeatMap> heat_maps;
    std::vector<OwnerMap> owner_maps;
    std::uint64_t last_draw_number = 0;
};

bool has_surface_at(const Targets& targets, Address address) {
    const auto is_at_address = [&](const Surface& surface) {
        return surface.is_present() && surface.address == address;
    };
    return is_at_address(targets.depth) || std::ranges::any_of(targets.color, is_at_address);
}

}  // namespace

class Inspection::ShaderObserver : public CoreObserver {
public:
    void on_issue(const WarpTask& task, std::uint32_t instruction, LaneMask lanes,
                  bool is_dual_issued) override {
        if (is_profiled(task)) profile->record_issue(task, instruction, lanes, is_dual_issued);
    }

    void on_stall(const WarpTask& task, std::uint32_t instruction, Stall cause, Cycle cycles) override {
        if (is_profiled(task)) profile->record_stall(task, instruction, cause, cycles);
    }

    void on_finish(const WarpTask& task, int sm, const LaneCounts& counts) override {
        const auto* warp = dynamic_cast<const PixelWarp*>(&task);
        if (!warp || !select_target || task.get_context().ordinal <= preceding_draw_count) return;
        const std::uint64_t draw_number = task.get_context().ordinal - preceding_draw_count;
        const std::optional<TargetSize> size = select_target(*warp->draw, draw_number);
        if (!size) return;
        const ShadedWarp shaded_warp{*warp, counts, sm_to_gpc_.at(sm), sm, draw_number, is_origin_at_top};
        MapSet& maps = get_or_create_maps(*size);
        maps.last_draw_number = std::max(maps.last_draw_number, draw_number);
        for (HeatMap& map : maps.heat_maps) map.add_warp(shaded_warp);
        for (OwnerMap& map : maps.owner_maps) map.add_warp(shaded_warp);
    }

    MapSet& get_or_create_maps(TargetSize size) {
        const auto [it, is_new] = maps_by_size.try_emplace(size);
        MapSet& maps = it->second;
        if (!is_new) return maps;
        for (const auto& [kind, threshold] : heat_map_thresholds)
            maps.heat_maps.emplace_back(*kind, threshold, size.first, size.second);
        for (const OwnerKind* kind : owner_kinds)
            maps.owner_maps.emplace_back(*kind, size.first, size.second);
        return maps;
    }

    void observe_cores(Gpu& gpu) {
        for (int gpc = 0; gpc < gpu.gpcs.size(); ++gpc)
            for (Sm& sm : gpu.gpcs[gpc].sms) {
                sm_to_gpc_.push_back(gpc);
                sm.core.set_observer(*this);
            }
    }

    // Returns the size of the maps that a draw belongs to, if any, given the draw and its number in the
    // frame.
    std::function<std::optional<TargetSize>(const Draw&, std::uint64_t)> select_target;
    bool is_origin_at_top = false;
    std::uint64_t warm_up_draw_count = 0, preceding_draw_count = UINT64_MAX;
    std::optional<SourceProfile> profile;
    std::map<const HeatMapKind*, std::uint32_t> heat_map_thresholds;
    std::set<const OwnerKind*> owner_kinds;
    std::map<TargetSize, MapSet> maps_by_size;
    MapSet completed_maps;     // The maps of a Vulkan program's last complete frame.
    MapSet* result = nullptr;  // The maps that are written.

private:
    bool is_profiled(const WarpTask& task) const {
        return profile && task.get_context().ordinal > warm_up_draw_count;
    }

    std::vector<int> sm_to_gpc_;
};

Inspection::Inspection(CommandLine& command_line) : wave_options_(command_line.wave_options) {
    namespace po = boost::program_options;
    auto add_option = command_line.options.add_options();
    add_option("profile", po::bool_switch(&is_profiling_enabled_),
               "Write the shaders' cycles and stalls by source line");
    add_option(
        "heat-map", po::value(&heat_map_options_)->value_name("KIND[=N]"),
        ("Write an image of a per-pixel count, and warn above N: " + format_kind_names(get_heat_map_kinds()))
            .c_str());
    add_option("color-by", po::value(&color_by_options_)->value_name("KIND"),
               ("Write an image colored by what shaded each pixel: " + format_kind_names(get_owner_kinds()))
                   .c_str());
    add_option("map-image", po::value(&image_name_)->value_name("NAME"),
               "The scene image for --heat-map and --color-by (default: the scene's target)");
    add_option("map-pass", po::value(&pass_option_)->value_name("N"),
               "The render pass of a program or capture for the maps and --follow-pixel (default: the passes "
               "with the presented image's size)");
}

Inspection::~Inspection() = default;

const char* Inspection::find_used_option() const {
    return is_profiling_enabled_        ? "--profile"
           : !heat_map_options_.empty() ? "--heat-map"
           : !color_by_options_.empty() ? "--color-by"
           : !image_name_.empty()       ? "--map-image"
           : !pass_option_.empty()      ? "--map-pass"
                                        : nullptr;
}

void Inspection::start(Gpu& gpu, const Device& device, const ScenePlayer& player,
                       OutputFolder& output_directory) {
    if (!pass_option_.empty())
        throw InputError({"--map-pass"}, "a scene has no render passes; use --map-image");
    if (!has_maps() && !image_name_.empty()) throw InputError("--map-image needs --heat-map or --color-by");
    create_observer(gpu, output_directory,
                    [&device](Address address) { return device.find_shader(address); });
    if (!has_maps()) return;
    const Surface surface = get_surface(player.get_image(image_name_));
    const TargetSize size(surface.width, surface.height);
    observer_->select_target = [size, address = surface.address](const Draw& draw, std::uint64_t) {
        return has_surface_at(draw.state.targets, address) ? std::optional(size) : std::nullopt;
    };
    observer_->result = &observer_->get_or_create_maps(size);
}

void Inspection::start(Gpu& gpu, const vulkan::Session& session, OutputFolder& output_directory) {
    if (!image_name_.empty())
        throw InputError({"--map-image"}, "only a scene has named images; use --map-pass");
    create_observer(gpu, output_directory,
                    [&session](Address address) { return session.find_shader(address); });
    if (!has_maps()) return;
    observer_->is_origin_at_top = true;
    observer_->select_target = [&session, pass_number = parse_pass_number()](
                                   const Draw&, std::uint64_t draw_number) -> std::optional<TargetSize> {
        const vulkan::LaunchDescription& launch = session.get_current_frame_launches().at(draw_number - 1);
        if (pass_number > 0 && launch.pass_number != pass_number) return std::nullopt;
        return TargetSize(launch.width, launch.height);
    };
}

int Inspection::parse_pass_number() const {
    if (pass_option_.empty()) return 0;
    if (const auto number = parse_integer(pass_option_, 1, INT32_MAX)) return static_cast<int>(*number);
    throw InputError({"--map-pass"}, fmt::format("expected an integer, 1 or more, not '{}'", pass_option_));
}

void Inspection::create_observer(Gpu& gpu, OutputFolder& output_directory,
                                 std::function<ShaderRef(Address)> find_shader) {
    output_directory_ = &output_directory;
    if (wave_options_.vcd || wave_options_.fst) {
        listing_ = std::make_unique<ShaderListing>(gpu, find_shader);
        output_directory.check_replaceable("shaders.txt");
    }
    if (!has_maps() && !is_profiling_enabled_) return;
    observer_ = std::make_unique<ShaderObserver>();
    ShaderObserver& observer = *observer_;
    observer.heat_map_thresholds = parse_heat_maps(heat_map_options_);
    for (const auto& [kind, threshold] : observer.heat_map_thresholds)
        output_directory.check_replaceable(get_file_name(*kind));
    for (const std::string& item : split_list_options(color_by_options_))
        for (const OwnerKind& kind : select_kinds(get_owner_kinds(), item, {"--color-by"})) {
            observer.owner_kinds.insert(&kind);
            output_directory.check_replaceable(get_file_name(kind));
        }
    if (!heat_map_options_.empty()) output_directory.check_replaceable("heat-maps.csv");
    if (is_profiling_enabled_) {
        observer.profile.emplace(std::move(find_shader));
        output_directory.reserve_file("profile.txt");
        output_directory.reserve_file("profile.csv");
    }
    observer.observe_cores(gpu);
}

void Inspection::exclude_warm_up(std::uint64_t draw_count) {
    if (observer_) observer_->warm_up_draw_count = draw_count;
}

void Inspection::begin_last_frame(std::uint64_t preceding_draw_count) {
    if (observer_) observer_->preceding_draw_count = preceding_draw_count;
}

void Inspection::end_vulkan_frame(TargetSize presented_size) {
    if (!observer_) return;
    std::map<TargetSize, MapSet> maps = std::exchange(observer_->maps_by_size, {});
    // If no draw has the presented size, the size of the last draw is selected.
    auto selected = maps.find(presented_size);
    if (selected == maps.end())
        selected = std::ranges::max_element(maps, {},
                                            [](const auto& entry) { return entry.second.last_draw_number; });
    observer_->result = nullptr;
    if (selected == maps.end()) return;
    observer_->completed_maps = std::move(selected->second);
    observer_->result = &observer_->completed_maps;
}

std::string Inspection::finish() {
    if (listing_) output_directory_->write_file("shaders.txt", listing_->format_text());
    if (!observer_) return {};
    OutputFolder& output_directory = *output_directory_;
    std::string report;
    if (const std::optional<SourceProfile>& profile = observer_->profile) {
        output_directory.write_file("profile.txt", profile->format_listing());
        output_directory.write_file("profile.csv", profile->format_csv());
        report = "Source lines with the most cycles (see profile.txt):\n" +
                 profile->format_hottest_lines(printed_line_count);
    }
    if (!observer_->result) {
        if (has_maps())
            report_warning(
                pass_option_.empty()
                    ? "the last frame shaded no pixel, so there are no maps"
                    : fmt::format(
                          "pass {} of the last frame does not exist or shaded no pixel, so there are no maps",
                          parse_pass_number()));
        return report;
    }
    std::string table = "kind,threshold,shaded_pixels,total,most,pixels_above_threshold\n";
    for (const HeatMap& map : observer_->result->heat_maps) {
        output_directory.write_file(get_file_name(map.kind), map.render_image().to_png());
        const HeatMap::Summary summary = map.compute_summary();
        table += fmt::format("{},{},{},{},{},{}\n", map.kind.name, map.threshold, summary.shaded_pixel_count,
                             summary.total, summary.max, summary.above_threshold_pixel_count);
        report += fmt::format("{:22} {}\n", get_file_name(map.kind), map.format_summary());
        if (summary.above_threshold_pixel_count > 0)
            report_warning(fmt::format("heat map '{}' ({}): {} pixels exceed the threshold of {}",
                                       map.kind.name, map.kind.title, summary.above_threshold_pixel_count,
                                       map.threshold));
    }
    if (!heat_map_options_.empty()) output_directory.write_file("heat-maps.csv", table);
    for (const OwnerMap& map : observer_->result->owner_maps)
        output_directory.write_file(get_file_name(map.kind), map.render_image().to_png());
    return report;
}

}  // namespace trilife
