#pragma once

#include <bitset>

#include "model/common/memory_sockets.h"
#include "model/common/sockets.h"
#include "model/functional/packets/pixels.h"
#include "model/polymorph/polymorph_config.h"

namespace trilife {

/// Holds each pixel warp until its triangles' varyings have been read from the attribute rings and converted
/// to plane equations. It caches the lines read for the last batch and the planes of the last triangle.
class AttributeSetup : public Unit {
public:
    Input<Ref<PixelWarp>> quads;
    Output<Ref<WarpTask>> warps{"warps"};
    MemoryOutput rings{"rings"};
    /// If `plane_bytes` is not 0, shaded warps pass through these sockets, and release their planes.
    Input<Ref<WarpTask>> shaded;
    Output<Ref<WarpTask>> released{"released"};

    AttributeSetup(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config);

protected:
    void step() override;

private:
    struct PendingWarp {
        Ref<PixelWarp> warp;
        int plane_count = 0, plane_bytes = 0, pending_read_count = 0;
        std::int64_t gather_ticks = 0;
    };
    struct RunningWarp {
        const WarpTask* task;  // Null once the warp is shaded.
        int plane_bytes;
    };
    struct ReadRequest {
        Address address;
        unsigned bytes;
    };

    bool try_accept_warp();
    void before_end_of_elaboration() override;
    void release_planes();
    bool has_plane_space() const;
    double compute_gather_cycles(const Triangle& triangle) const;
    void enqueue_reads(const Triangle& triangle);
    bool try_send_reads();
    bool try_launch_warp();

    const PolymorphConfig& config_;
    const int max_pending_warps_;
    Throughput gather_stage_, setup_stage_;
    Fifo<PendingWarp> pending_warps_;
    std::uint64_t launched_warp_count_ = 0;
    Fifo<ReadRequest> unsent_reads_;  // All of these belong to the newest warp.
    Fifo<RunningWarp> running_warps_;
    int used_plane_bytes_ = 0;
    Ref<const Triangle> last_triangle_;
    bool has_flat_varyings_ = false;  // Refers to the batch of `last_triangle_`.
    std::bitset<max_shader_inputs * sizeof(Lanes) / max_request_bytes + 1> requested_lines_;

    Counter triangles_{
        "triangles", "triangles",
        "Number of triangles set up; a triangle that covers tiles of several SMs counts once in each"};
    Counter varying_bytes_{"varying_bytes", "bytes", "Varying bytes read from the attribute rings"};
    Probe draw_probe_{"draw", 32};
    Probe plane_probe_{"plane_bytes", 25};
};

}  // namespace trilife
