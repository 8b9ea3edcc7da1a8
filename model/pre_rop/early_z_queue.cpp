#include "model/pre_rop/early_z_queue.h"

#include <fmt/format.h>

#include "base/prefetch.h"

namespace trilife {

void EarlyZQueue::accept_tiles() {
    while (!is_full()) {
        QuadTile* tile = input_.peek();
        if (!tile) return;
        const Draw& draw = tile->triangle ? tile->triangle->get_draw() : *tile->draw;
        const int sample_count = draw.state.targets.samples;
        const bool needs_test = tile->triangle && draw.depth_timing == DepthTiming::Early;
        draw_tracker_.track_draw(draw);
        if (tile->triangle && !draw_tracker_.try_drain_rop_commands(tile->triangle)) break;
        if (needs_test) {
            // An early test must not overtake the late tests of warps that are still being shaded.
            if (!draw_tracker_.has_sent_all_requests(last_late_z_draw_)) break;
            if (!rop_port_.poll_ready()) return;
            send_test(*tile, sample_count);
        } else if (tile->triangle && draw.depth_timing == DepthTiming::Late) {
            last_late_z_draw_ = std::max(last_late_z_draw_, draw.sequence_number);
        }
        entries_.emplace(std::move(*tile), draw.sequence_number, tile->coverage.count_samples(sample_count),
                         !needs_test);
        input_.discard_packet();
        occupancy_probe_.add(unit_.now(), 1);
        unit_.busy_until(unit_.now() + 1);
    }
    unit_.mark_blocked();
}

void EarlyZQueue::send_test(const QuadTile& tile, int sample_count) {
    RopRequest request =
        rop_port_.make_request(RopRequest::Kind::TestDepth, tile.x, tile.y, popped_count_ + entries_.size(),
                               RopRequestPort::depth_plane_bytes + tile_pixels * sample_count / 8);
    request.triangle = tile.triangle;
    request.coverage = tile.coverage;
    request.is_accepted = tile.is_accepted;
    rop_port_.send_request(std::move(request));
    ++counters_.early_z_tiles;
}

std::uint64_t EarlyZQueue::apply_test_result(const RopReply& reply) {
    Entry& entry = entries_[static_cast<std::uint32_t>(reply.tag - popped_count_)];
    counters_.early_z_rejected += entry.input_sample_count - reply.samples_passed;
    entry.tile.coverage = reply.coverage;
    entry.is_ready = true;
    return entry.draw_number;
}

void EarlyZQueue::pop_entry() {
    entries_.pop_front();
    if (entries_.size() > 2) prefetch(entries_[2].tile.triangle.get(), sizeof(Triangle));
    ++popped_count_;
    occupancy_probe_.add(unit_.now(), -1);
}

std::string EarlyZQueue::describe_wait() const {
    if (entries_.empty() || entries_.front().is_ready) return "";
    const QuadTile& tile = entries_.front().tile;
    return fmt::format("early Z at ({}, {}) from rop{}", tile.x, tile.y,
                       rop_port_.get_owning_rop(tile.x, tile.y));
}

}  // namespace trilife
