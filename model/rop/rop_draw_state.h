#pragma once

#include <optional>

#include "model/functional/rop/pixel_operations.h"
#include "model/rop/rop_config.h"
#include "model/rop/rop_target.h"

namespace trilife {

/// State that a ROP derives once per draw.
struct RopDrawState : Pooled<RopDrawState> {
    /// How a request tests and updates the depth target.
    struct DepthPath {
        DepthStencilTest test;
        RopTarget target;
        std::uint32_t byte_mask = 0;  ///< Bytes of a depth element that a write marks as dirty.
    };

    static Ref<const RopDrawState> create_for_draw(const Draw& draw, const RopConfig& config,
                                                   Pool<RopDrawState>& pool);

    std::uint64_t draw_number = 0, ordinal = 0;
    int sample_count = 1;
    /// If true, shaded quads are depth-tested before blending, and the ROP replies to them.
    bool is_late_z = false;
    /// Depth stage occupancy of a write to a block, or 0 unless `late_multisample_rate` applies.
    std::int64_t late_block_ticks = 0;

    PixelOperations operations;
    /// Both are empty without a depth target. The second is for samples that Z-cull has accepted.
    std::optional<DepthPath> depth_path, accepted_depth_path;

    /// One target per element of `operations.color_outputs`.
    boost::container::static_vector<RopTarget, max_color_targets> color_targets;

    const DepthPath* get_depth_path(bool is_accepted) const {
        const std::optional<DepthPath>& path = is_accepted ? accepted_depth_path : depth_path;
        return path ? &*path : nullptr;
    }

    void clear() {
        late_block_ticks = 0;
        depth_path.reset();
        accepted_depth_path.reset();
        color_targets.clear();
    }
};

}  // namespace trilife
