#pragma once

#include "model/pre_rop/pre_rop_counters.h"
#include "model/pre_rop/rop_request_port.h"

namespace trilife {

/// The state of one draw in one GPC's pre-ROP.
struct DrawProgress {
    std::uint64_t draw_number = 0;
    std::uint64_t samples_passed = 0;
    int unexported_warp_count = 0, pending_reply_count = 0;
    int export_bytes_per_pixel = 0;
    bool is_fully_packed = false;
    /// Bit i is set if ROP i has been sent shaded quads of this draw, but no fence yet.
    std::array<std::uint64_t, 4> unfenced_rops{};
};

/// Tracks a GPC's draws in API order. After a draw's last export, it sends a fence to each ROP that the draw
/// used, and reports the draw to the front end when all replies have arrived.
class DrawTracker {
public:
    DrawTracker(Unit& unit, RopRequestPort& rop_port, Output<DrawRetired>& retired, PreRopCounters& counters)
        : unit_(unit), rop_port_(rop_port), retired_(retired), counters_(counters) {}

    /// Starts tracking `draw`, unless it is tracked already. Behind a binner, the tiles of several draws are
    /// interleaved, and only their ends arrive in API order.
    void track_draw(const Draw& draw) {
        if (draw.sequence_number != current_draw_) switch_draw(draw);
    }
    DrawProgress& get_progress(std::uint64_t draw_number) {
        // Dispatches leave gaps in the numbers, so the difference is an upper bound of the index.
        std::size_t index =
            std::min<std::size_t>(draw_number - draws_.front().draw_number, draws_.size() - 1);
        while (draws_[index].draw_number > draw_number) --index;
        return draws_[index];
    }
    /// Returns the number of the tracked draw whose low 32 bits are `tag`.
    std::uint64_t tag_to_draw_number(std::uint32_t tag) const {
        return last_added_draw_ - static_cast<std::uint32_t>(last_added_draw_ - tag);
    }
    /// Returns true if all ROP requests of this draw and of earlier draws have been sent.
    bool has_sent_all_requests(std::uint64_t draw_number) const {
        return fenced_draw_count_ < draws_.size() ? draw_number < draws_[fenced_draw_count_].draw_number
                                                  : draw_number <= last_added_draw_;
    }

    /// Returns true once every ROP has completed the clears, resolves and flushes that precede the draw of
    /// `triangle`, which must be tracked. Until then, the caller must repeat the call with the same draw.
    bool try_drain_rop_commands(const Ref<const Triangle>& triangle) {
        return triangle->get_draw().preceding_rop_command_count == completed_command_count_ ||
               poll_rop_commands(triangle);
    }

    void fence_and_retire_draws();

    /// Describes what the oldest draw is waiting for, or returns an empty string.
    std::string describe_wait() const;

private:
    void switch_draw(const Draw& draw);
    bool poll_rop_commands(const Ref<const Triangle>& triangle);
    bool try_send_fences(DrawProgress& progress);

    Unit& unit_;
    RopRequestPort& rop_port_;
    Output<DrawRetired>& retired_;
    PreRopCounters& counters_;
    Fifo<DrawProgress> draws_;
    std::size_t fenced_draw_count_ = 0;  // The number of oldest `draws_` whose fences have been sent.
    std::uint64_t last_added_draw_ = 0, current_draw_ = 0;  // The highest number so far, and the latest one.
    std::uint32_t completed_command_count_ = 0;
    int command_fence_count_ = 0;  // The number of ROPs that `poll_rop_commands` has sent a fence to.
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
