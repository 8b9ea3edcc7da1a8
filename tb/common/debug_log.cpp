#include "tb/common/debug_log.h"

#include "base/errors.h"
#include "model/common/hierarchy.h"
#include "model/common/module.h"
#include "tb/common/name_patterns.h"

namespace trilife {
namespace {

sc_core::sc_report_handler_proc previous_handler = nullptr;

void handle_report(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
    if (report.get_msg_type() != std::string_view(debug_message_type))
        previous_handler(report, actions);
    else if (actions & sc_core::SC_DISPLAY)
        fmt::print(stderr, "{}\n", report.get_msg());
}

}  // namespace

void enable_debug_logs(const std::vector<std::string>& patterns) {
    if (patterns.empty()) return;
    const std::vector<Module*> modules = find_all<Module>();
    std::vector<std::string_view> names;
    names.reserve(modules.size());
    for (const Module* module : modules) names.emplace_back(module->name());
    for (const std::string& pattern : patterns) {
        const std::vector<int> matches = match_names(names, pattern);
        if (matches.empty())
            throw InputError({"--debug-log " + pattern},
                             fmt::format("the pattern matches no module; the nearest is '{}'",
                                         find_nearest_suffix(names, pattern)));
        for (const int index : matches) modules[index]->enable_debug_log();
    }
    if (!previous_handler) previous_handler = sc_core::sc_report_handler::set_handler(handle_report);
}

}  // namespace trilife
