#pragma once

#include <filesystem>
#include <optional>

#include "tb/common/waves/wave_signal.h"

namespace trilife {

/// A GTKWave save file. As in GTKWave, a signal line that contains `*` is a basic regular expression, so one
/// layout works for any number of units.
class Layout {
public:
    /// Returns the paths of the layouts in `waves/`.
    static std::vector<std::filesystem::path> list_builtin_paths();
    /// Returns the path of the built-in layout `name`, or else of the file `name`. Throws InputError if
    /// neither exists.
    static std::filesystem::path find_path(const std::string& name);

    /// Parses the file at `path` and matches its lines against `signals`. Throws InputError.
    Layout(const std::filesystem::path& path, const std::vector<WaveSignal>& signals);

    /// Returns the indices of the displayed signals, from the top row down.
    std::vector<int> get_signal_indices() const;
    /// Returns true if every signal line matches at least one signal that is set in `is_recorded`.
    bool is_covered_by(const std::vector<bool>& is_recorded) const;
    /// Returns true if the layout sets a zoom level. Otherwise it shows the entire recording.
    bool has_zoom() const { return zoom_.has_value(); }

    /// Returns a save file for `dump_file_name`, which must be in the same directory. Patterns are expanded
    /// to the signals that are set in `is_recorded`.
    std::string format_save_file(const std::vector<WaveSignal>& signals, const std::vector<bool>& is_recorded,
                                 const std::string& dump_file_name, Time start_time, Time end_time) const;

private:
    struct Line {
        std::string text;
        std::optional<std::vector<int>> signal_indices;
    };

    std::vector<Line> lines_;
    std::optional<std::string> zoom_;
};

/// Writes a GTKWave translate filter file that assigns a color to each value from 1 to `max_value`.
void write_color_filter(const std::filesystem::path& path, std::int64_t max_value);

}  // namespace trilife
