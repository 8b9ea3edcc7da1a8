#pragma once

#include "model/hw/state/graphics_state.h"

namespace trilife {

/// The registers of a texture instruction.
struct TestWarp {
    std::array<Lanes, 3> coordinate{}, dx{}, dy{};
    Lanes lod{}, reference{}, offset{};
    std::array<Lanes, 4> result{};

    TextureOperands make_operands(TextureOp::Kind kind = TextureOp::Kind::Sample) {
        TextureOperands texture_operands{.op = {.kind = kind}, .lod = &lod, .reference = &reference};
        for (std::size_t i = 0; i < 3; ++i) {
            texture_operands.coordinate[i] = &coordinate[i];
            texture_operands.dx[i] = &dx[i];
            texture_operands.dy[i] = &dy[i];
        }
        for (std::size_t i = 0; i < 4; ++i) texture_operands.result[i] = &result[i];
        return texture_operands;
    }

    /// Maps the 4x8 pixels onto `image`, with the first at texel position (`u`, `v`) and the others `x_step`
    /// and `y_step` texels apart.
    void set_grid_coordinates(const ImageLayout& image, double u, double v, double x_step, double y_step) {
        for (int lane = 0; lane < warp_size; ++lane) {
            coordinate[0].set_float(lane,
                                    static_cast<float>((u + x_step * tile_index_to_x(lane)) / image.width));
            coordinate[1].set_float(lane,
                                    static_cast<float>((v + y_step * tile_index_to_y(lane)) / image.height));
        }
    }
};

}  // namespace trilife
