#pragma once

#include <algorithm>

#include "model/sm/scheduling_policy.h"

namespace trilife {

/// Holds sleeping warps, indexed by wake-up cycle. The owner must call `pop_due_warps` for every cycle that
/// `get_next_wake_cycle` returns.
class TimingWheel {
public:
    /// Schedules `warps` for `wake_cycle`. If that is `slot_count` or more cycles after `now`, they wake
    /// early.
    void add_warps(WarpMask warps, Cycle now, Cycle wake_cycle) {
        const int slot = get_slot_index(std::min(wake_cycle, now + slot_count - 1));
        warps_[slot] |= warps;
        occupied_slots_ |= std::uint64_t{1} << slot;
    }

    WarpMask pop_due_warps(Cycle now) {
        occupied_slots_ &= ~(std::uint64_t{1} << get_slot_index(now));
        return std::exchange(warps_[get_slot_index(now)], 0);
    }

    Cycle get_next_wake_cycle(Cycle now) const {
        return occupied_slots_
                   ? now + 1 + std::countr_zero(std::rotr(occupied_slots_, get_slot_index(now + 1)))
                   : never;
    }

private:
    static constexpr int slot_count = 64;

    static int get_slot_index(Cycle cycle) { return static_cast<int>(cycle & (slot_count - 1)); }

    std::uint64_t occupied_slots_ = 0;
    std::array<WarpMask, slot_count> warps_{};
};

}  // namespace trilife
