#include "model/rop/rop_draw_state.h"

namespace trilife {
namespace {

double compute_color_rate(const ColorWrite& write, int sample_count, const RopConfig& config) {
    const FormatInfo& format = get_format_info(write.format);
    const double bandwidth_limited_rate = config.color_width / format.bytes;
    if (!write.blend.enabled)
        return std::min<double>(config.color_rate, bandwidth_limited_rate) *
               std::min<int>(sample_count, config.samples_at_once);
    const int channel_bits = format.channels[0].bit_count;
    const double fp32_rate =
        config.fp32_blend_rate / divide_round_up(int{format.channel_count}, config.fp32_blend_channels());
    return std::min<double>(bandwidth_limited_rate, channel_bits == 32 ? fp32_rate
                                                    : channel_bits > 8 ? config.fp16_blend_rate()
                                                                       : config.blend_rate());
}

bool can_write_stencil(const StencilFace& face) {
    using enum StencilAction;
    return face.write_mask != 0 && (face.fail != Keep || face.depth_fail != Keep || face.pass != Keep);
}

/// Returns true if `face` gives a sample that passes the depth test a stencil value that is independent of
/// the old one.
bool overwrites_stencil(const StencilFace& face) {
    return face.test == Compare::Always && face.write_mask == 255 &&
           (face.pass == StencilAction::Replace || face.pass == StencilAction::Zero);
}

RopDrawState::DepthPath make_depth_path(const DepthStencilTest& test, const Surface& surface, double rate,
                                        const RopConfig& config) {
    const DepthStencilState& state = test.state;
    const bool passes_depth = state.depth_test == Compare::Always && !state.depth_bounds;
    const bool reads_depth = state.depth_bounds || (!passes_depth && state.depth_test != Compare::Never);
    if (reads_depth)
        rate = std::min(rate, config.depth_width * 8 / get_format_info(surface.format).channels[0].bit_count);
    RopTarget target(RopTarget::Role::Depth, surface, test.needs_destination_read(), rate,
                     static_cast<unsigned>(config.cache.line_bytes));
    const bool writes_stencil =
        state.stencil && (can_write_stencil(state.front) || can_write_stencil(state.back));
    if (target.make_plane_mask(true, true, config)) {
        const bool reads_stencil = state.stencil && !(passes_depth && overwrites_stencil(state.front) &&
                                                      overwrites_stencil(state.back));
        target.usage.needs_read = reads_depth || reads_stencil;
        target.usage.read_planes = target.make_plane_mask(reads_depth, reads_stencil, config);
        target.usage.written_planes = target.make_plane_mask(state.depth_write, writes_stencil, config);
    }
    // If the test reads the element anyway, all of its bytes are marked dirty, which avoids a partial write
    // in the L2.
    const bool needs_read = target.usage.needs_read;
    return {test, target,
            WriteMask::make_depth_stencil_mask(surface.format, needs_read || state.depth_write,
                                               needs_read || writes_stencil ? 255 : 0)
                .byte_mask};
}

}  // namespace

Ref<const RopDrawState> RopDrawState::create_for_draw(const Draw& draw, const RopConfig& config,
                                                      Pool<RopDrawState>& pool) {
    const Targets& targets = draw.state.targets;
    const auto line_bytes = static_cast<unsigned>(config.cache.line_bytes);
    const Ref<RopDrawState> result = pool.allocate();
    result->draw_number = draw.sequence_number;
    result->ordinal = draw.ordinal;
    result->sample_count = targets.samples;
    result->is_late_z = draw.depth_timing == DepthTiming::Late;
    const PixelOperations& operations = result->operations = PixelOperations(draw);

    for (const PixelOperations::ColorOutput& output : operations.color_outputs) {
        RopTarget target(
            RopTarget::Role::Color, targets.color[output.target_index], output.write.needs_destination_read(),
            compute_color_rate(output.write, targets.samples, config), line_bytes, config.color_group);
        target.color_index = static_cast<int>(result->color_targets.size());
        result->color_targets.push_back(target);
    }
    if (targets.depth.is_present()) {
        double rate = result->color_targets.empty() ? config.depth_only_rate : config.depth_rate;
        if (operations.depth_row != ShaderHeader::no_row)
            rate = std::min(rate, config.shaded_depth_rate * targets.samples);
        DepthStencilTest test = operations.depth_stencil_test;
        result->depth_path = make_depth_path(test, targets.depth, rate, config);
        if (const RopTarget& target = result->depth_path->target;
            result->is_late_z && targets.samples > 1 && target.usage.needs_read &&
            operations.depth_row == ShaderHeader::no_row)
            result->late_block_ticks = static_cast<std::int64_t>(
                target.samples_per_access * rop_ticks_per_cycle / config.late_multisample_rate);
        test.state.depth_test = Compare::Always;
        result->accepted_depth_path = make_depth_path(test, targets.depth, rate, config);
    }
    return result;
}

}  // namespace trilife
