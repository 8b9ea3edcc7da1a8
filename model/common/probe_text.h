#pragma once

#include <cstdint>
#include <string_view>

namespace trilife {

/// The bit width that declares a text-valued probe of any kind: `DetailProbe probe{"name", text_bit_width}`.
/// Such a probe's values are results of `intern_probe_text`.
inline constexpr int text_bit_width = 0;

/// Returns the probe value that stands for `text`. Equal texts have equal values, and the empty text has the
/// value 0. Each distinct text is stored until the program ends, so call this only for an enabled probe, and
/// only with texts from a bounded set.
std::int64_t intern_probe_text(std::string_view text);

/// Returns the text of `value`, which is a result of `intern_probe_text`.
std::string_view get_probe_text(std::int64_t value);

}  // namespace trilife
