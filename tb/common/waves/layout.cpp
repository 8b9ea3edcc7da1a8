#include "tb/common/waves/layout.h"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "base/data_directory.h"
#include "base/errors.h"
#include "base/text.h"
#include "tb/common/output_folder.h"

namespace trilife {
namespace {

namespace fs = std::filesystem;

std::vector<int> find_matching_signals(const std::string& line, const std::vector<std::string>& names,
                                       const Origin& origin) {
    std::vector<int> result;
    const bool is_pattern = line.find('*') != std::string::npos;
    regex_t expression;
    if (is_pattern && regcomp(&expression, line.c_str(), REG_NOSUB) != 0)
        throw InputError(origin, "invalid basic regular expression");
    for (int i = 0; i < std::ssize(names); ++i)
        if (is_pattern ? regexec(&expression, names[i].c_str(), 0, nullptr, 0) == 0 : names[i] == line)
            result.push_back(i);
    if (is_pattern) regfree(&expression);
    return result;
}

}  // namespace

std::vector<fs::path> Layout::list_builtin_paths() {
    std::vector<fs::path> paths;
    for (const fs::path& path : fs::directory_iterator(get_data_directory() / "waves"))
        if (path.extension() == ".gtkw") paths.push_back(path);
    std::ranges::sort(paths);
    return paths;
}

fs::path Layout::find_path(const std::string& name) {
    std::vector<std::string> names;
    for (const fs::path& path : list_builtin_paths())
        if (is_same_name(names.emplace_back(path.stem()), name)) return path;
    if (std::error_code ignored; fs::exists(name, ignored)) return name;
    throw InputError({"--wave-view"}, fmt::format("'{}' is neither a file nor a layout; the layouts are {}",
                                                  name, fmt::join(names, ", ")));
}

Layout::Layout(const fs::path& path, const std::vector<WaveSignal>& signals) {
    std::vector<std::string> names;
    std::ranges::transform(signals, std::back_inserter(names), &WaveSignal::get_name_with_range);
    const std::string text = read_file(path, 16 << 20);
    std::istringstream lines{std::string(strip_bom(text))};
    Origin origin{path.string()};
    for (std::string line; std::getline(lines, line);) {
        ++origin.line;
        line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t"));
        if (line.empty() || (line.starts_with('[') && !line.starts_with("[color]"))) continue;
        if (line.starts_with('*')) {
            zoom_ = line;
        } else if (line.find_first_of("[@-^>#:(") == 0) {
            lines_.push_back({line});
        } else {
            if (line.starts_with('+')) line.erase(0, line.rfind(' ') + 1);  // Strips an alias.
            lines_.push_back({line, find_matching_signals(line, names, origin)});
        }
    }
}

std::vector<int> Layout::get_signal_indices() const {
    std::vector<int> result;
    for (const Line& line : lines_)
        if (line.signal_indices)
            result.insert(result.end(), line.signal_indices->begin(), line.signal_indices->end());
    return result;
}

bool Layout::is_covered_by(const std::vector<bool>& is_recorded) const {
    return std::ranges::all_of(lines_, [&](const Line& line) {
        return !line.signal_indices ||
               std::ranges::any_of(*line.signal_indices, [&](int signal) { return is_recorded[signal]; });
    });
}

std::string Layout::format_save_file(const std::vector<WaveSignal>& signals,
                                     const std::vector<bool>& is_recorded, const std::string& dump_file_name,
                                     Time start_time, Time end_time) const {
    // GTKWave draws 2^-zoom time units over 200 pixels. The waveform pane is 730 pixels wide.
    const double zoom = -std::log2(std::max(static_cast<double>(end_time - start_time) * 200 / 730, 1.0));
    std::string result = fmt::format(
        "[dumpfile] \"{}\"\n[savefile] \"waves.gtkw\"\n[timestart] {}\n[size] 1440 900\n{}\n"
        "[sst_width] 190\n[signals_width] 400\n",
        dump_file_name, start_time, zoom_.value_or(fmt::format("*{:.6f} -1", zoom)));
    std::string heading, format;
    for (const Line& line : lines_) {
        if (line.text.starts_with('-'))
            heading = fmt::format("@200\n{}\n", line.text);  // Omitted if no signal follows.
        else if (line.text.starts_with('@'))
            format = line.text + "\n";
        else if (!line.signal_indices)
            result += line.text + "\n";
        for (const int index : line.signal_indices.value_or(std::vector<int>())) {
            if (!is_recorded[index]) continue;
            // GTKWave shows only the part of a name after its last dot, so the alias uses spaces.
            std::string name = signals[index].name;
            std::ranges::replace(name, '.', ' ');
            result += fmt::format("{}{}+{{{}}} {}\n", std::exchange(heading, ""), format,
                                  name.substr(name.starts_with("gpu ") ? 4 : 0),
                                  signals[index].get_name_with_range());
        }
    }
    return result;
}

void write_color_filter(const fs::path& path, std::int64_t max_value) {
    constexpr std::array colors{"RoyalBlue3",  "firebrick",  "ForestGreen", "DarkOrange3",
                                "DarkOrchid3", "turquoise4", "DeepPink3",   "gold4",
                                "SlateGray4",  "sienna",     "navy"};
    OutputFile file(path);
    for (std::int64_t number = 1; number <= max_value; ++number)
        file << fmt::format("{0} ?{1}?{0}\n", number, colors[(number - 1) % colors.size()]);
    file.finish();
}

}  // namespace trilife
