#pragma once

#include "model/common/sockets.h"
#include "model/functional/packets/rop_packets.h"

namespace trilife {

/// Builds a GPC's ROP requests and sends them to the pixel crossbar. The pre-ROP's stages share it.
class RopRequestPort {
public:
    /// The size of a triangle's depth plane in a request.
    static constexpr int depth_plane_bytes = 12;

    RopRequestPort(Output<RopRequest>& output, int gpc_index, int rop_count)
        : output_(output), rop_map_(rop_count), rop_count_(rop_count), gpc_index_(gpc_index) {}

    int get_rop_count() const { return rop_count_; }
    int get_owning_rop(int x, int y) const { return rop_map_.get_owner(x, y); }

    /// Returns a request for the ROP that owns the tile at (x, y). The reply carries the low 32 bits of
    /// `tag`.
    RopRequest make_request(RopRequest::Kind kind, int x, int y, std::uint64_t tag, int payload_bytes) const {
        return {.kind = kind,
                .source = static_cast<std::uint8_t>(gpc_index_),
                .destination = static_cast<std::uint16_t>(get_owning_rop(x, y)),
                .bytes = static_cast<std::uint16_t>(header_bytes + payload_bytes),
                .x = static_cast<std::uint16_t>(x),
                .y = static_cast<std::uint16_t>(y),
                .tag = static_cast<std::uint32_t>(tag)};
    }

    /// Returns true if a request can be sent in this cycle. Otherwise the unit wakes up when one can.
    bool poll_ready() { return output_.ready(); }
    /// Requires `poll_ready`. The crossbar models the transfer time.
    void send_request(RopRequest&& request) { output_.send(std::move(request), 0); }

private:
    static constexpr int header_bytes = 8;

    Output<RopRequest>& output_;
    const RopMap rop_map_;
    const int rop_count_, gpc_index_;
};

}  // namespace trilife
