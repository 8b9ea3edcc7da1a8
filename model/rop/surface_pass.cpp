#include "model/rop/surface_pass.h"

namespace trilife {
namespace {

RopTarget make_pass_target(RopTarget::Role role, const Surface& surface, const RopConfig& config) {
    return {role, surface, role == RopTarget::Role::Load,
            config.clear_width / get_format_info(surface.format).bytes,
            static_cast<unsigned>(config.cache.line_bytes)};
}

}  // namespace

SurfacePass::SurfacePass(const RopCommand& command, const RopConfig& config, int rop_index)
    : operation_(command),
      rop_map_(config.count),
      rop_index_(rop_index),
      store_target_(make_pass_target(RopTarget::Role::Store, operation_.get_destination(), config)),
      region_x_(area_.x / region_size * region_size),
      region_y_(area_.y / region_size * region_size) {
    if (command.kind == RopCommand::Kind::Resolve) {
        load_target_ = make_pass_target(RopTarget::Role::Load, command.surface, config);
    } else {
        const Format format = command.surface.format;
        const WriteMask& write_mask = operation_.get_write_mask();
        store_target_.usage.needs_read = write_mask.preserved_bits != 0;
        store_target_.usage.written_planes =
            store_target_.make_plane_mask(command.clears_depth, command.stencil_mask != 0, config);
        store_target_.usage.has_header_per_plane = true;
        is_fast_clear_allowed_ =
            write_mask.covers_entire_element(format) &&
            (is_depth_or_stencil(format) ? config.fast_depth_clear : config.fast_color_clear);
    }
    if (!is_finished() && rop_map_.get_owner(region_x_, region_y_) != rop_index_) advance_region();
}

void SurfacePass::advance_region() {
    do {
        region_x_ += region_size;
        if (region_x_ < area_.x + area_.width) continue;
        region_x_ = area_.x / region_size * region_size;
        region_y_ += region_size;
    } while (!is_finished() && rop_map_.get_owner(region_x_, region_y_) != rop_index_);
}

bool SurfacePass::can_fast_clear_region() const {
    return is_fast_clear_allowed_ && region_x_ >= area_.x && region_y_ >= area_.y &&
           region_x_ + region_size <= area_.x + area_.width &&
           region_y_ + region_size <= area_.y + area_.height;
}

void SurfacePass::split_region_into_accesses(Fifo<RopAccess>& accesses) const {
    for (int y = region_y_; y < region_y_ + region_size; y += tile_size)
        for (int x = region_x_; x < region_x_ + region_size; x += tile_size) {
            if (load_target_)
                load_target_->split_tile_into_accesses(
                    x, y, 0, compute_area_coverage(area_, x, y, load_target_->surface.samples), accesses);
            store_target_.split_tile_into_accesses(
                x, y, 0, compute_area_coverage(area_, x, y, store_target_.surface.samples), accesses);
        }
}

ByteMask SurfacePass::apply_access(const RopAccess& access, std::uint8_t* line_data) {
    if (access.target->role == RopTarget::Role::Load) {
        operation_.load_samples(access.first_tile_sample, load_target_->samples_per_access, line_data);
        return {};
    }
    if (load_target_ && access.is_first_in_stage) operation_.resolve_tile();
    return operation_.store_samples(access.get_run(), line_data);
}

}  // namespace trilife
