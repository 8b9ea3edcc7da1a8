#include "tb/common/waves/wave_signal.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "model/common/hierarchy.h"
#include "model/common/probe_text.h"
#include "model/common/unit.h"
#include "tb/common/name_patterns.h"

namespace trilife {
namespace {

/// SystemC allows almost any character in a name. Replaces each one that Verilog does not allow with an
/// underscore and its hex code.
std::string escape_identifiers(std::string_view dotted_name) {
    std::string name;
    for (const unsigned char byte : dotted_name) {
        if (std::isdigit(byte) && (name.empty() || name.back() == '.')) name += '_';
        if (byte < 128 && (std::isalnum(byte) || byte == '_' || byte == '.'))
            name += static_cast<char>(byte);
        else
            name += fmt::format("_{:02x}", byte);
    }
    return name;
}

}  // namespace

std::string WaveSignal::get_name_with_range() const {
    return bit_count > 1 ? fmt::format("{}[{}:0]", name, bit_count - 1) : name;
}

std::vector<WaveSignal> find_signals(bool use_numeric_values) {
    std::vector<WaveSignal> signals;
    for (Probe* probe : find_all<Probe>()) {
        const auto names = probe->get_value_names();
        const bool is_text = names.empty() && probe->get_bit_width() == text_bit_width;
        int bit_count = probe->get_bit_width();
        if (use_numeric_values && is_text) bit_count = 32;
        if (use_numeric_values && !names.empty())
            bit_count = std::max<int>(std::bit_width(names.size() - 1), 1);
        signals.push_back({escape_identifiers(probe->name()), probe, false, bit_count, names, is_text});
        const auto* unit = dynamic_cast<const Unit*>(probe->get_parent_object());
        if (unit && probe->basename() == std::string_view("state"))
            signals.push_back({escape_identifiers(unit->name()) + ".busy_percent", probe, true, 7});
    }
    return signals;
}

std::vector<int> match_signals(const std::vector<WaveSignal>& signals, const std::string& pattern) {
    std::vector<std::string_view> names;
    names.reserve(signals.size());
    for (const WaveSignal& signal : signals) names.emplace_back(signal.name);
    std::vector<int> matches = match_names(names, pattern);
    if (!matches.empty()) return matches;
    for (std::string_view& name : names) name = name.substr(0, name.rfind('.'));
    throw InputError({"--wave-units " + pattern},
                     fmt::format("the pattern matches no unit or signal; the nearest unit is '{}'",
                                 find_nearest_suffix(names, pattern)));
}

}  // namespace trilife
