#pragma once

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "base/clock.h"

namespace trilife {

/// Records which events are due in each cycle, without a search over the events. An event that is scheduled
/// more than `slot_count` cycles ahead becomes due a multiple of `slot_count` cycles early, and the caller
/// must then reschedule it.
class ArrivalTimingWheel {
public:
    static constexpr unsigned slot_count = 256;

    explicit ArrivalTimingWheel(int event_count)
        : words_per_slot_(divide_round_up(event_count, 64)), event_masks_(slot_count * words_per_slot_) {}

    void schedule_event(Cycle cycle, unsigned event_id) {
        const std::size_t slot = static_cast<std::size_t>(cycle) % slot_count;
        event_masks_[slot * words_per_slot_ + event_id / 64] |= std::uint64_t{1} << event_id % 64;
        occupied_slots_[slot / 64] |= std::uint64_t{1} << slot % 64;
    }

    /// Removes the events that are due in `cycle`, and calls `visit` with each ID in ascending order.
    template <class Visitor>
    void process_due_events(Cycle cycle, Visitor visit) {
        const std::size_t slot = static_cast<std::size_t>(cycle) % slot_count;
        occupied_slots_[slot / 64] &= ~(std::uint64_t{1} << slot % 64);
        for (std::size_t word = 0; word < words_per_slot_; ++word)
            for (std::uint64_t bits = std::exchange(event_masks_[slot * words_per_slot_ + word], 0); bits;
                 bits &= bits - 1)
                visit(static_cast<int>(word * 64) + std::countr_zero(bits));
    }

    /// Returns the first cycle after `cycle` in which an event is due, or `never`.
    Cycle get_next_due_cycle(Cycle cycle) const {
        for (Cycle candidate_cycle = cycle + 1; candidate_cycle <= cycle + slot_count;) {
            const std::size_t slot = static_cast<std::size_t>(candidate_cycle) % slot_count;
            if (const std::uint64_t bits = occupied_slots_[slot / 64] >> slot % 64)
                return candidate_cycle + std::countr_zero(bits);
            candidate_cycle = (candidate_cycle | 63) + 1;
        }
        return never;
    }

private:
    std::size_t words_per_slot_;
    std::vector<std::uint64_t> event_masks_;
    std::array<std::uint64_t, slot_count / 64> occupied_slots_{};
};

}  // namespace trilife
