#pragma once

#include "model/pre_rop/draw_tracker.h"

namespace trilife {

/// The first stage of the pre-ROP. It queues rasterised tiles in order, and sends each tile of an early-Z
/// draw to its ROP for the depth and stencil tests.
class EarlyZQueue {
public:
    struct Entry {
        QuadTile tile;
        std::uint64_t draw_number = 0;
        int input_sample_count = 0;  ///< Number of covered samples before the test.
        bool is_ready = false;       ///< True if the test result has arrived, or if there is no early test.
    };

    EarlyZQueue(Unit& unit, int capacity, Input<QuadTile>& input, RopRequestPort& rop_port,
                DrawTracker& draw_tracker, PreRopCounters& counters)
        : unit_(unit),
          capacity_(capacity),
          input_(input),
          rop_port_(rop_port),
          draw_tracker_(draw_tracker),
          counters_(counters) {}

    /// Moves tiles from the input to the queue, until it is full or a test cannot be sent.
    void accept_tiles();
    /// Applies the reply to a TestDepth request, and returns the number of the tile's draw.
    std::uint64_t apply_test_result(const RopReply& reply);

    /// Returns the oldest entry if it is ready, or null.
    const Entry* peek_ready_entry() const {
        return !entries_.empty() && entries_.front().is_ready ? &entries_.front() : nullptr;
    }
    void pop_entry();

    /// Returns true if the queue is full and its oldest tile is waiting for a test result.
    bool is_latency_bound() const { return is_full() && !entries_.front().is_ready; }
    /// Describes the test that the oldest tile is waiting for, or returns an empty string.
    std::string describe_wait() const;

private:
    bool is_full() const { return std::ssize(entries_) >= capacity_; }
    void send_test(const QuadTile& tile, int sample_count);

    Unit& unit_;
    const int capacity_;
    Input<QuadTile>& input_;
    RopRequestPort& rop_port_;
    DrawTracker& draw_tracker_;
    PreRopCounters& counters_;
    Fifo<Entry> entries_;
    std::uint64_t popped_count_ =
        0;  // Sequence number of the oldest entry. A test request's tag is the sequence number of its tile.
    std::uint64_t last_late_z_draw_ = 0;
    Probe occupancy_probe_{"held_tiles", 13};
};

}  // namespace trilife
