#pragma once

#include <string>
#include <vector>

#include "model/common/probe.h"

namespace trilife {

/// A signal that can be recorded in a waveform.
struct WaveSignal {
    std::string name;  ///< Dot-separated path of VCD identifiers.
    Probe* probe = nullptr;
    bool is_utilization =
        false;  ///< If true, `probe` is a unit's state and the signal is its busy percentage.
    int bit_count = 0;
    std::span<const std::string_view> value_names;
    bool is_text = false;  ///< If true, the values are results of `intern_probe_text`.

    /// Returns the name with its bit range, in GTKWave's notation.
    std::string get_name_with_range() const;
};

/// Returns a signal for each Probe of the model and for each unit's `busy_percent`, in hierarchy order. With
/// `use_numeric_values`, signals with value names or texts also get a bit width.
std::vector<WaveSignal> find_signals(bool use_numeric_values);

/// Returns the indices of the signals that the glob `pattern` matches, directly or through an enclosing
/// module. The pattern may omit leading modules. Throws InputError if nothing matches.
std::vector<int> match_signals(const std::vector<WaveSignal>& signals, const std::string& pattern);

}  // namespace trilife
