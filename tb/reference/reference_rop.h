#pragma once

#include <vector>

#include "model/functional/packets/rop_packets.h"

// Reference implementation of chapter 17 of the OpenGL 4.6 specification, one sample at a time. It shares no
// code with the ROP model.
namespace trilife::reference {

using Color = std::array<float, 4>;

Color read_color(Format format, const std::uint8_t* element);
void write_color(Format format, const Color& color, unsigned channel_mask, std::uint8_t* element);
void blend_color(Format format, const TargetBlend& state, Color constant, Color source,
                 std::uint8_t* element);

double read_depth(Format format, const std::uint8_t* element);
/// Applies the stencil and depth tests to `element` and updates it. Returns true if the sample passes.
bool test_sample(Format format, const DepthStencilState& state, bool is_front_facing, float depth,
                 std::uint8_t* element);
float compute_sample_depth(const DepthPlane& plane, int x, int y, int sample, int sample_count);

struct Rop {
    std::vector<std::uint8_t> memory;

    /// Executes `request` on `memory`. The depth bounds in the reply are exact.
    RopReply execute_request(const RopRequest& request);
    void execute_command(const RopCommand& command);

    std::uint8_t* get_sample_data(const Surface& surface, int x, int y, int sample) {
        return &memory[surface.get_pixel_address(x, y) +
                       std::size_t{get_format_info(surface.format).bytes} * sample];
    }
};

}  // namespace trilife::reference
