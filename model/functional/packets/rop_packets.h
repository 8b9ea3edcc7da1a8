#pragma once

#include "model/functional/packets/pixels.h"
#include "model/hw/state/rop_command.h"

namespace trilife {

/// Maps pixels to ROPs. The screen is divided into regions of 16x16 pixels, which are interleaved so that
/// adjacent regions belong to different ROPs, for any number of ROPs.
class RopMap {
public:
    static constexpr int region_size = 16;

    explicit RopMap(int rop_count) : rop_count_(static_cast<unsigned>(rop_count)) {}

    int get_owner(unsigned x, unsigned y) const {
        const unsigned row = y / region_size;
        // The `row / 4` term prevents this pattern from aliasing with the mapping of screen tiles to SMs.
        return static_cast<int>((x / region_size + row * (rop_count_ / 2 | 1) + row / 4) % rop_count_);
    }

private:
    unsigned rop_count_;
};

/// Request from a GPC to a ROP for one 8x8 tile. A ROP executes each GPC's requests, and replies to them, in
/// order.
struct RopRequest {
    enum class Kind : std::uint8_t {
        /// Early Z: tests and writes depth and stencil for `coverage` of `triangle`, and sends a reply.
        TestDepth,
        /// Blends the quads. In a late-Z draw the ROP tests them first and sends a reply; otherwise it sends
        /// none.
        Shaded,
        Fence,  ///< Sends a reply once all earlier requests are complete.
    };

    Kind kind = Kind::Fence;
    /// Range of quads in `warp`. Their coverage is final, and may be empty.
    std::uint8_t first_quad = 0, quad_count = 0;
    std::uint8_t source = 0;        ///< Index of the sending GPC.
    std::uint16_t destination = 0;  ///< Index of the receiving ROP.
    std::uint16_t bytes = 0;        ///< Packet size on the crossbar.
    std::uint16_t x = 0, y = 0;     ///< Bottom-left pixel of the tile.
    std::uint32_t tag = 0;          ///< Copied into the reply.
    Ref<const Triangle> triangle;
    Ref<const PixelWarp> warp;
    TileCoverage coverage;
    /// True if Z-cull has proved that every sample passes the depth test, which then needs no stored depth.
    bool is_accepted = false;
};

struct RopReply {
    RopRequest::Kind kind = RopRequest::Kind::Fence;
    std::uint16_t destination = 0;  ///< Index of the receiving GPC.
    std::uint16_t bytes = 0;        ///< Packet size on the crossbar.
    std::uint16_t x = 0, y = 0;
    std::uint32_t tag = 0;
    std::uint32_t samples_passed = 0;
    /// Bounds of the tile's stored depths for Z-cull, excluding pixels outside the target. They are 0 and 1
    /// if the ROP has not read the entire tile.
    float min_depth = 0, max_depth = 1;
    TileCoverage coverage;  ///< Samples that passed a `TestDepth` request.
};

/// Signals that a ROP has completed its oldest command. After a `Flush`, all of its writes have reached the
/// L2.
struct RopDone {};

}  // namespace trilife
