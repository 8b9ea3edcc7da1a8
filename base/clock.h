#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "base/integer_math.h"

namespace trilife {

using Cycle = std::int64_t;
using Time = std::int64_t;  ///< A time or duration in picoseconds.

/// A cycle or time later than every event. Adding a latency to it does not overflow.
inline constexpr Cycle never = std::numeric_limits<Cycle>::max() / 2;

/// Converts between cycles and time. Each clock edge is rounded separately, so rounding errors do not
/// accumulate.
class Clock {
public:
    explicit Clock(double megahertz)
        : megahertz_(megahertz),
          period_(std::llround(std::ldexp(1e6L / megahertz, fraction_bits))),
          reciprocal_period_(static_cast<std::uint64_t>((Uint128{1} << (64 + fraction_bits)) / period_)) {}

    double get_megahertz() const { return megahertz_; }

    Time cycles_to_time(Cycle cycle) const {
        const Uint128 half = Uint128{1} << (fraction_bits - 1);
        return static_cast<Time>((Uint128{period_} * static_cast<std::uint64_t>(cycle) + half) >>
                                 fraction_bits);
    }

    /// Returns the first cycle that starts at or after `time`.
    Cycle time_to_cycles(Time time) const {
        if (time <= 0) return 0;
        // Starting from `time - 1` makes the estimate exact for a time on a clock edge, whether the edge was
        // rounded up or down.
        auto cycle =
            static_cast<Cycle>(Uint128{reciprocal_period_} * static_cast<std::uint64_t>(time - 1) >> 64) + 1;
        while (cycles_to_time(cycle) < time) [[unlikely]]++ cycle;
        return cycle;
    }

    /// Converts a duration in `nanoseconds` to cycles, rounding up.
    Cycle nanoseconds_to_cycles(double nanoseconds) const {
        return time_to_cycles(std::llround(nanoseconds * 1000));
    }

private:
    using Uint128 = __uint128_t;
    static constexpr int fraction_bits = 40;

    double megahertz_;
    std::uint64_t period_;             // The clock period in picoseconds, in fixed point.
    std::uint64_t reciprocal_period_;  // The reciprocal of `period_`, which avoids a division per packet.
};

/// A rate limiter for a stage that processes `items_per_cycle` items per cycle. Several items share a cycle
/// if the rate allows.
class Throughput {
public:
    explicit Throughput(double items_per_cycle)
        : cycles_per_item_(std::llround(one_cycle / items_per_cycle)) {}

    /// Returns the first cycle in which the stage can accept another item.
    Cycle get_next_free_cycle() const { return (next_free_cycle_ + rounding_tolerance) >> fraction_bits; }

    /// Occupies the stage with `item_count` items, starting no earlier than cycle `now`. Returns the first
    /// cycle after they complete.
    Cycle reserve_cycles(Cycle now, std::int64_t item_count = 1) {
        if (next_free_cycle_ < now * one_cycle) next_free_cycle_ = now * one_cycle;
        next_free_cycle_ += item_count * cycles_per_item_;
        busy_cycles_ += item_count * cycles_per_item_;
        return (next_free_cycle_ - rounding_tolerance + one_cycle - 1) >> fraction_bits;
    }

    /// Returns the total number of cycles reserved so far.
    double get_busy_cycles() const { return static_cast<double>(busy_cycles_) / one_cycle; }

private:
    static constexpr int fraction_bits = 22;
    static constexpr std::int64_t one_cycle = 1 << fraction_bits;
    // Absorbs fixed-point error, so that 3 items of 1/3 cycle take 1 cycle.
    static constexpr std::int64_t rounding_tolerance = 256;

    /// These members are in cycles, in fixed point with `fraction_bits` fractional bits.
    std::int64_t cycles_per_item_;
    std::int64_t next_free_cycle_ = 0, busy_cycles_ = 0;
};

}  // namespace trilife
