#include "model/rop/rop_target.h"

namespace trilife {
namespace {

void append_access(const RopTarget& target, const SampleRun& run, bool is_first_in_stage,
                   Fifo<RopAccess>& accesses) {
    accesses.push({.line = {.address = run.address, .samples = run.samples},
                   .target = &target,
                   .first_tile_sample = static_cast<std::int16_t>(run.first_tile_sample),
                   .first_warp_sample = static_cast<std::int16_t>(run.first_warp_sample),
                   .is_first_in_stage = is_first_in_stage});
}

}  // namespace

RopTarget::RopTarget(Role target_role, const Surface& target_surface, bool needs_read,
                     double samples_per_cycle, unsigned line_bytes, ColorGroup group)
    : SurfaceSplitter(target_surface, line_bytes),
      role(target_role),
      usage{.client = is_depth_or_stencil(surface.format) ? Client::Depth : Client::Color,
            .element_shift = static_cast<std::uint8_t>(element_shift),
            .needs_read = needs_read} {
    const int samples_per_quad = quad_size * surface.samples;
    const int samples_per_group =
        std::min(group == ColorGroup::Quad ? samples_per_quad : 8, samples_per_access);
    has_quad_pairs = samples_per_group > samples_per_quad;
    group_end_mask = get_bit_run_mask(std::countr_zero(static_cast<unsigned>(samples_per_group)), 0)
                     << (samples_per_group - 1);
    ticks_per_group = static_cast<std::int64_t>(samples_per_group * rop_ticks_per_cycle / samples_per_cycle);
}

std::uint8_t RopTarget::make_plane_mask(bool has_depth, bool has_stencil, const RopConfig& config) const {
    if (!config.separate_stencil || surface.format != Format::D24S8) return 0;
    return (has_depth ? SurfaceUsage::depth_plane : 0) | (has_stencil ? SurfaceUsage::stencil_plane : 0);
}

void RopTarget::split_tile_into_accesses(int x, int y, int layer, const TileCoverage& coverage,
                                         Fifo<RopAccess>& accesses) const {
    bool is_first = true;
    split_tile(x, y, layer, coverage, [&](const SampleRun& run) {
        append_access(*this, run, std::exchange(is_first, false), accesses);
    });
}

void RopTarget::split_quads_into_accesses(const RopRequest& request, Fifo<RopAccess>& accesses) const {
    bool is_first = color_index == 0;
    split_quads(*request.warp, request.first_quad, request.first_quad + request.quad_count,
                role == Role::Depth || has_quad_pairs, [&](const SampleRun& run) {
                    append_access(*this, run, std::exchange(is_first, false), accesses);
                });
}

}  // namespace trilife
