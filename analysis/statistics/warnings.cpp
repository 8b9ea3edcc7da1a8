#include "analysis/statistics/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <systemc>

namespace trilife {
namespace {

/// Bounds the memory of a run in which a model warns on every transaction.
constexpr std::size_t max_warning_count = 1000;

std::vector<std::string> recorded_warnings;

void handle_systemc_report(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
    sc_core::sc_actions remaining_actions = actions;
    if (report.get_severity() == sc_core::SC_WARNING && (actions & sc_core::SC_DISPLAY)) {
        report_warning(fmt::format("{}: {}", report.get_msg_type(), report.get_msg()));
        remaining_actions &= ~sc_core::sc_actions{sc_core::SC_DISPLAY};
    }
    sc_core::sc_report_handler::default_handler(report, remaining_actions);
}

}  // namespace

void report_warning(const std::string& message) {
    if (recorded_warnings.size() > max_warning_count) return;
    std::string text = to_printable_text(message);
    if (std::ranges::find(recorded_warnings, text) != recorded_warnings.end()) return;
    if (recorded_warnings.size() == max_warning_count)
        text = fmt::format("warnings after the first {} are omitted", max_warning_count);
    fmt::print(stderr, "trilife: warning: {}\n", text);
    recorded_warnings.push_back(std::move(text));
}

const std::vector<std::string>& get_warnings() {
    return recorded_warnings;
}

void capture_systemc_warnings() {
    sc_core::sc_report_handler::set_handler(handle_systemc_report);
}

std::string to_printable_text(const std::string& text) {
    std::string printable = boost::locale::conv::utf_to_utf<char>(text);
    std::ranges::replace_if(
        printable, [](unsigned char byte) { return byte < ' ' || byte == 127; }, ' ');
    return printable;
}

}  // namespace trilife
