#pragma once

#include "model/common/detail_probe.h"

namespace trilife {

/// A probe whose value for an interval is known only when the interval ends.
///
/// After `set_provisional(cycle, ...)`, the next `set` may name that cycle even if the kernel has passed it.
/// Until then, the listener buffers its output from that cycle on.
class ProvisionalProbe : public DetailProbe {
public:
    using DetailProbe::DetailProbe;

    /// Marks a provisional value in `ProbeListener::set_value`.
    static constexpr std::int64_t provisional_flag = std::int64_t{1} << 62;

    /// Sets the non-negative `value` from `cycle` on. It remains in the waveform only if the run ends before
    /// `set` replaces it.
    template <class Value>
    void set_provisional(Cycle cycle, Value value) {
        set(cycle, static_cast<std::int64_t>(value) | provisional_flag);
    }
};

}  // namespace trilife
