#pragma once

#include <list>
#include <map>

#include "tb/common/waves/wave_file.h"
#include "tb/common/waves/wave_signal.h"

namespace trilife {

/// Writes a value change dump as defined in clause 18 of IEEE 1364-2005. Signals without a bit width use
/// GTKWave's `string` variables.
class VcdWriter {
public:
    VcdWriter(const std::vector<WaveSignal>& signals, const std::vector<std::filesystem::path>& paths);

    /// Writes the initial value of every signal.
    void write_initial_values(Time time, std::span<const std::int64_t> values);
    /// Writes a value change. A `time` earlier than the last one written is clamped to it.
    void write_change(Time time, int signal_index, std::int64_t value) {
        if (value == variables_[signal_index].value) return;
        if (time > time_) append_time(time);
        append_value(variables_[signal_index], value);
    }
    void flush();
    void finish(Time time);

private:
    struct Variable {
        std::int64_t value = 0;
        const std::vector<std::string>* value_names = nullptr;
        std::array<char, 8> suffix{};  // The identifier code and the newline.
        int suffix_length = 0, bit_count = 0;
    };

    void declare_variable(const WaveSignal& signal, std::string_view name);
    char* reserve_buffer(std::size_t byte_count);
    void append_text(std::string_view text);
    void append_time(Time time);
    void load_probe_texts(std::int64_t max_value, bool is_numeric);
    void append_value(Variable& variable, std::int64_t value);

    std::list<WaveFile> files_;
    std::vector<Variable> variables_;
    std::map<std::pair<const std::string_view*, std::size_t>, std::vector<std::string>> value_name_tables_;
    std::vector<std::string> text_tokens_;  // The value names of all text signals.
    std::vector<char> buffer_;
    std::size_t used_bytes_ = 0;
    Time time_ = 0;
};

}  // namespace trilife
