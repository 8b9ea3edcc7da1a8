#pragma once

#include "model/pre_rop/draw_tracker.h"
#include "model/pre_rop/pre_rop_config.h"
#include "model/pre_rop/warp_reorder_buffer.h"

namespace trilife {

/// The last stage of the pre-ROP. It receives shaded warps, applies their final coverage, and sends each SM's
/// quads to the ROPs in API order.
class WarpExporter {
public:
    /// `inputs` and `reorder_buffers` have one element per SM.
    WarpExporter(Unit& unit, const PreRopConfig& config, ModuleArray<Input<Ref<WarpTask>>>& inputs,
                 std::span<WarpReorderBuffer> reorder_buffers, RopRequestPort& rop_port,
                 DrawTracker& draw_tracker);
    WarpExporter(const WarpExporter&) = delete;
    WarpExporter& operator=(const WarpExporter&) = delete;

    void receive_shaded_warps();
    /// Arbitrates round-robin among the SMs whose oldest warp is shaded, and has no unexported predecessor.
    void export_warps();

    const Throughput& get_pixel_throughput() const { return pixel_throughput_; }
    const Throughput& get_shared_bandwidth() const { return shared_bandwidth_; }
    const Throughput& get_sm_bandwidth(int sm_index) const { return sm_ports_[sm_index].bandwidth; }
    /// Describes an SM's oldest warp that is still being shaded, or returns an empty string if there is none.
    std::string describe_wait() const;

private:
    struct SmPort {
        Throughput bandwidth;
        std::size_t next_quad_index = 0;  // The index of the next quad to export from the SM's oldest warp.
    };

    /// Exports the next run of quads that share a tile. Returns false if the ROP port is not ready.
    bool try_export_quads(int sm_index);

    Unit& unit_;
    ModuleArray<Input<Ref<WarpTask>>>& inputs_;
    const std::span<WarpReorderBuffer> reorder_buffers_;
    RopRequestPort& rop_port_;
    DrawTracker& draw_tracker_;
    Throughput pixel_throughput_, shared_bandwidth_;
    std::vector<SmPort> sm_ports_;
    ArrivalQueue<Ref<WarpTask>> arrivals_;
    std::uint64_t export_mask_ = 0;  // Bit i is set when SM i's oldest warp is shaded.
    int priority_sm_index_ = 0;
};

}  // namespace trilife
