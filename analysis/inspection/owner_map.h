#pragma once

#include <span>
#include <string_view>

#include "analysis/inspection/canvas.h"
#include "analysis/inspection/pixel_map.h"

namespace trilife {

/// A kind of entity that a fragment is attributed to, such as a GPC or a draw.
struct OwnerKind {
    std::string_view name, title;
    std::uint64_t (*get_owner)(const ShadedWarp& shaded_warp);
    bool has_meaningful_ids = true;  ///< If false, the IDs only distinguish owners and the legend omits them.
};

std::span<const OwnerKind> get_owner_kinds();

/// Records for each pixel the owner of the last fragment, in API order, that was shaded there and not
/// discarded.
class OwnerMap {
public:
    OwnerMap(const OwnerKind& map_kind, int width, int height) : kind(map_kind), pixels_(width, height) {}

    void add_warp(const ShadedWarp& shaded_warp);
    Canvas render_image() const;

    /// Returns a color for `owner`. Adjacent IDs get contrasting colors.
    static Rgb get_owner_color(std::uint64_t owner);

    const OwnerKind& kind;

private:
    struct Pixel {
        // Draw number and warp sequence number. Draw number 0 means that the pixel was not shaded.
        std::pair<std::uint64_t, std::uint64_t> order;
        std::uint64_t owner = 0;
    };

    PixelMap<Pixel> pixels_;
};

}  // namespace trilife
