#pragma once

#include "base/fifo.h"
#include "base/prefetch.h"
#include "model/functional/packets/pixels.h"

namespace trilife {

/// Holds one SM's pixel warps in API order from packing to export, while the SM completes them in any order.
/// The owner enforces the capacity.
class WarpReorderBuffer {
public:
    /// Identifies a warp of the GPC that must be exported first, because it may cover the same pixels.
    struct Predecessor {
        int sm_index = 0;
        std::uint64_t exported_count = 0;  ///< The count that the SM's buffer reaches with that warp.
    };

    bool empty() const { return entries_.empty(); }
    std::size_t size() const { return entries_.size(); }
    /// Returns the oldest warp.
    const Ref<PixelWarp>& front() const { return entries_.front().warp; }

    const Predecessor& get_front_predecessor() const { return entries_.front().predecessor; }
    std::uint64_t get_exported_count() const { return exported_count_; }

    /// Appends `warp`, and sets `warp->sequence_number`.
    void add_warp(Ref<PixelWarp> warp, const Predecessor& predecessor) {
        warp->sequence_number = exported_count_ + entries_.size();
        entries_.emplace(std::move(warp), predecessor);
    }

    bool has_unlaunched_warp() const { return launched_count_ < exported_count_ + entries_.size(); }
    /// Marks the oldest unlaunched warp as launched, and returns it.
    const Ref<PixelWarp>& launch_next_warp() { return entries_[launched_count_++ - exported_count_].warp; }

    /// Returns true if `warp` is the oldest, and can therefore be exported.
    bool mark_shaded(const PixelWarp& warp) {
        entries_[warp.sequence_number - exported_count_].is_shaded = true;
        return warp.sequence_number == exported_count_;
    }
    bool can_export() const { return !entries_.empty() && entries_.front().is_shaded; }

    void pop_warp() {
        entries_.pop_front();
        if (entries_.size() > 1) prefetch(entries_[1].warp.get(), sizeof(PixelWarp));
        ++exported_count_;
    }

private:
    struct Entry {
        Ref<PixelWarp> warp;
        Predecessor predecessor;
        bool is_shaded = false;
    };

    Fifo<Entry> entries_;
    std::uint64_t launched_count_ = 0, exported_count_ = 0;
};

}  // namespace trilife
