#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/clock.h"
#include "model/common/hierarchy.h"

namespace trilife {

/// Receives timestamped probe changes. No timestamp is earlier than the kernel's time.
class ProbeListener {
public:
    virtual ~ProbeListener() = default;
    /// Sets the value from `time` on, and discards the values that were set for `time` or later.
    virtual void set_value(int track_index, Time time, std::int64_t value) = 0;
    virtual void add_delta(int track_index, Time time, std::int64_t delta) = 0;
};

struct ProbeDetails {
    const Clock* clock = nullptr;
    int track_index = 0;
    int bit_width = 0;
    std::span<const std::string_view> value_names;
    bool is_detail = false;
};

/// A waveform signal, declared in or below a Unit. Its initial value is 0. Units run ahead of the kernel, so
/// `sc_trace` would record their changes at the wrong times; a probe's changes carry their cycle, which may
/// be in the future.
class Probe : public HierarchyMember<Probe, ProbeDetails> {
public:
    Probe(const char* name, int bit_width);
    /// Displays value i as `value_names[i]`. The names are referenced, not copied.
    Probe(const char* name, std::span<const std::string_view> value_names);

    bool is_enabled() const { return listener_ != nullptr; }

    /// Sets the value from `cycle` on. It replaces the values that were set for that cycle or later.
    template <class Value>
    void set(Cycle cycle, Value value) {
        if (is_enabled()) [[unlikely]]
            notify_value(cycle, static_cast<std::int64_t>(value));
    }

    /// Adds `delta` to the value from `cycle` on. It suits occupancies, whose changes may be reported in any
    /// order.
    void add(Cycle cycle, std::int64_t delta) {
        if (is_enabled()) [[unlikely]]
            notify_delta(cycle, delta);
    }

    void set_listener(ProbeListener* listener, int track_index) {
        listener_ = listener;
        entry_->details.track_index = track_index;
    }

    int get_bit_width() const { return entry_->details.bit_width; }
    std::span<const std::string_view> get_value_names() const { return entry_->details.value_names; }
    bool is_detail() const { return entry_->details.is_detail; }

private:
    void notify_value(Cycle cycle, std::int64_t value) const;
    void notify_delta(Cycle cycle, std::int64_t delta) const;

    ProbeListener* listener_ = nullptr;
};

}  // namespace trilife
