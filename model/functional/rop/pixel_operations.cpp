#include "model/functional/rop/pixel_operations.h"

#include <cstring>

namespace trilife {

PixelOperations::PixelOperations(const Draw& draw) {
    const Targets& targets = draw.state.targets;
    if (targets.depth.is_present())
        depth_stencil_test = {draw.state.depth_stencil, targets.depth.format, targets.samples};
    if (draw.depth_timing == DepthTiming::Late && draw.programs[Stage::Pixel])
        depth_row = draw.get_header(Stage::Pixel).depth_row;
    for (int i = 0; i < max_color_targets; ++i) {
        if (!(draw.color_target_mask >> i & 1)) continue;
        const BlendState& blend = draw.state.blend;
        const ShaderHeader& shader = draw.get_header(Stage::Pixel);
        const ColorWrite write(blend.targets[i], blend.constant, targets.color[i].format, targets.samples,
                               blend.logic_enabled ? std::optional(blend.logic_operation) : std::nullopt,
                               shader.second_color_row == ShaderHeader::no_row
                                   ? 0
                                   : shader.second_color_row - shader.color_row[i]);
        if (write.mask.byte_mask) color_outputs.push_back({i, shader.color_row[i], write});
    }
}

DepthTestResult PixelOperations::test_late(const DepthStencilTest& test, const PixelWarp& warp,
                                           const SampleRun& run, std::uint8_t* data,
                                           WarpSampleMask& passed) const {
    const int sample_shift = std::countr_zero(static_cast<unsigned>(test.sample_count));
    const int first_sample = std::countr_zero(run.samples);
    const Quad& quad = warp.quads[((run.first_warp_sample + first_sample) >> sample_shift) / quad_size];
    DepthSamples samples{run.samples, run.first_tile_sample, quad.triangle->is_front_facing,
                         quad.triangle->depth.to_tile_plane(quad.x & -tile_size, quad.y & -tile_size)};
    std::array<float, max_samples_per_access> shader_depths;
    if (depth_row != ShaderHeader::no_row) {
        const Lanes& row = warp.outputs[depth_row];
        const int end_sample = static_cast<int>(std::bit_width(run.samples));
        shader_depths = {};
        if (sample_shift == 0)
            std::memcpy(&shader_depths[first_sample], &row.bits[run.first_warp_sample + first_sample],
                        (end_sample - first_sample) * sizeof(float));
        else
            for (int i = first_sample; i < end_sample; ++i)
                shader_depths[i] = row.get_float((run.first_warp_sample + i) >> sample_shift);
        samples.shader_depths = shader_depths.data();
    }
    const DepthTestResult result = test_depth_stencil(test, samples, data);
    passed.set_bits(run.first_warp_sample, result.passed);
    return result;
}

}  // namespace trilife
