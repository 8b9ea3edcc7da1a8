#pragma once

#include "base/fifo.h"
#include "model/functional/packets/rop_packets.h"
#include "model/functional/rop/surface_splitter.h"
#include "model/rop/line_access.h"
#include "model/rop/rop_config.h"

namespace trilife {

/// The ROP's stages measure time in ticks, which are fixed-point fractions of a cycle.
inline constexpr double rop_ticks_per_cycle = 1 << 16;

struct RopTarget;

/// The ROP's unit of work: the part of one request that falls in one cache line, limited to
/// `max_samples_per_access` samples.
struct RopAccess {
    LineAccess line;
    const RopTarget* target = nullptr;
    std::int16_t first_tile_sample = 0, first_warp_sample = 0;  ///< As in `SampleRun`.
    /// True for a request's first access in a stage, which waits until the stage is free.
    bool is_first_in_stage = false;

    SampleRun get_run() const { return {line.address, line.samples, first_tile_sample, first_warp_sample}; }
};

/// A surface as used by one draw or command. It splits the work on a tile into cache accesses.
struct RopTarget : SurfaceSplitter {
    enum class Role : std::uint8_t { Depth, Color, Load, Store };

    RopTarget(Role target_role, const Surface& target_surface, bool needs_read, double samples_per_cycle,
              unsigned line_bytes, ColorGroup group = ColorGroup::Quad);

    /// Returns the mask of the selected planes, or 0 unless the surface is D24S8 and the ROP has
    /// `separate_stencil`.
    std::uint8_t make_plane_mask(bool has_depth, bool has_stencil, const RopConfig& config) const;

    /// Both functions append to `accesses`. Each run of quads that is contiguous in both the warp and the
    /// cache line becomes one access.
    void split_tile_into_accesses(int x, int y, int layer, const TileCoverage& coverage,
                                  Fifo<RopAccess>& accesses) const;
    void split_quads_into_accesses(const RopRequest& request, Fifo<RopAccess>& accesses) const;

    /// Returns the stage occupancy for `samples`. A partially covered group costs as much as a fully covered
    /// one.
    std::int64_t compute_ticks(SampleMask samples) const {
        const SampleMask covered_groups =
            (((samples & ~group_end_mask) + ~group_end_mask) | samples) & group_end_mask;
        return std::popcount(covered_groups) * ticks_per_group;
    }

    Role role;
    int color_index = 0;  ///< Index among the draw's enabled color targets.
    SurfaceUsage usage;
    bool has_quad_pairs;        ///< True if a group of samples spans two quads.
    SampleMask group_end_mask;  ///< Mask in which the bit of each group's last sample is set.
    std::int64_t ticks_per_group;
};

}  // namespace trilife
