#pragma once

#include <span>
#include <string_view>

#include "analysis/inspection/canvas.h"
#include "analysis/inspection/pixel_map.h"

namespace trilife {

/// A per-fragment quantity that a heat map can show.
struct HeatMapKind {
    std::string_view name, title;
    std::uint32_t default_threshold;
    std::uint32_t (*get_count)(const ShadedWarp& shaded_warp, int lane);
};

std::span<const HeatMapKind> get_heat_map_kinds();

/// A per-pixel count, summed over the fragments shaded at that pixel. Counts above `threshold` are shown in
/// `warning_color`.
class HeatMap {
public:
    static constexpr Rgb warning_color{255, 240, 0}, unshaded_color{0, 0, 0};

    struct Summary {
        std::uint64_t shaded_pixel_count = 0, total = 0, max = 0, above_threshold_pixel_count = 0;
    };

    HeatMap(const HeatMapKind& map_kind, std::uint32_t warning_threshold, int width, int height)
        : kind(map_kind), threshold(warning_threshold), counts_(width, height) {}

    void add_warp(const ShadedWarp& shaded_warp);

    Summary compute_summary() const;
    std::string format_summary() const;
    Canvas render_image() const;

    const HeatMapKind& kind;
    const std::uint32_t threshold;

private:
    PixelMap<std::optional<std::uint64_t>> counts_;
};

}  // namespace trilife
