#include "tb/common/waves/wave_options.h"

#include <cmath>

#include "base/errors.h"
#include "base/text.h"

namespace trilife {

WaveWindow WaveWindow::parse(const std::string& text) try {
    std::string range = text;
    std::erase(range, ' ');
    const std::size_t equals_position = range.find('=');
    std::string name = range.substr(0, equals_position);
    if (name.ends_with('s') || name.ends_with('S')) name.pop_back();
    range.erase(0, equals_position + 1);
    const bool is_time = is_same_name(name, "time"), is_frame = is_same_name(name, "frame");
    if (equals_position == std::string::npos || range.empty() ||
        !(is_time || is_frame || is_same_name(name, "draw")))
        throw InputError("expected time=FROM..TO, frame=FIRST..LAST or draw=FIRST..LAST");

    const auto parse_bound = [&](const std::string& bound_text, std::int64_t default_value) -> std::int64_t {
        if (bound_text.empty()) return default_value;
        const double value = is_time ? 1000 * parse_number(bound_text, "ns") : parse_number(bound_text);
        if (!is_time && !(value >= 1 && value == std::floor(value)))
            throw InputError("frame and draw numbers must be integers from 1");
        if (!(value >= 0)) throw InputError("time starts at 0");
        return std::llround(std::min<double>(value, unbounded));
    };
    const std::size_t dots_position = range.find("..");
    if (is_time && dots_position == std::string::npos) throw InputError("expected time=FROM..TO");
    const WaveWindow window{
        is_time    ? Kind::Time
        : is_frame ? Kind::Frame
                   : Kind::Draw,
        parse_bound(range.substr(0, dots_position), is_time ? 0 : 1),
        parse_bound(dots_position == std::string::npos ? range : range.substr(dots_position + 2), unbounded)};
    if (window.last < window.first) throw InputError("the window ends before it starts");
    return window;
} catch (const InputError& error) {
    throw InputError({"--wave-window " + text}, error.what());
}

}  // namespace trilife
