#include "analysis/statistics/statistics.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "analysis/statistics/warnings.h"
#include "model/common/hierarchy.h"

namespace trilife {
namespace {

namespace json = boost::json;

json::object& get_or_create_object(json::object& parent, std::string_view key) {
    json::value& value = parent[key];
    return value.is_object() ? value.get_object() : value.emplace_object();
}

/// Returns the path of `module` without instance indices: gpu.gpc1.sm3.l1 becomes gpu.gpc.sm.l1. A numeric
/// suffix is an index if a sibling has the suffix 0.
std::string get_module_kind(const sc_core::sc_object& module) {
    const sc_core::sc_object* parent = module.get_parent_object();
    const std::string name = module.name(), stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::string& kind = sc_core::sc_find_object((stem + "0").c_str()) ? stem : name;
    return parent ? get_module_kind(*parent) + kind.substr(kind.rfind('.')) : kind;
}

}  // namespace

Statistics::Statistics(const SimulationContext& context)
    : counters_(context.find_all<Counter>()), last_values_(counters_.size()) {}

json::object Statistics::collect_interval() {
    json::object interval, units;
    const sc_core::sc_object* module = nullptr;
    json::object* counts = nullptr;
    for (std::size_t i = 0; i < counters_.size(); ++i) {
        const Counter& counter = *counters_[i];
        const std::uint64_t delta = counter.value() - std::exchange(last_values_[i], counter.value());
        if (std::exchange(module, counter.get_parent_object()) != counter.get_parent_object())
            counts = &get_or_create_object(units, module->name());
        (*counts)[counter.basename()] = delta;
        if (!counter.is_headline()) continue;
        json::value& sum = interval[counter.basename()];
        sum = (sum.is_null() ? 0 : sum.get_uint64()) + delta;
    }
    interval["units"] = std::move(units);
    return interval;
}

json::object Statistics::describe_counters() const {
    json::object kinds;
    const sc_core::sc_object* module = nullptr;
    std::string kind;
    for (const Counter* counter : counters_) {
        if (std::exchange(module, counter->get_parent_object()) != counter->get_parent_object())
            kind = get_module_kind(*module);
        if (json::value& entry = get_or_create_object(kinds, kind)[counter->basename()]; entry.is_null())
            entry = {{"unit", counter->get_unit()}, {"description", counter->get_description()}};
    }
    return kinds;
}

StatsFile::StatsFile(const std::filesystem::path& path, const json::object& header) : file_(path) {
    file_ << "{\n \"format_version\": " << stats_format_version;
    write_members(header, 1, false);
}

// Writes one line per unit, so that the file can be read and diffed as text.
void StatsFile::write_members(const json::object& members, int indent, bool is_first_member) {
    for (const auto& [key, value] : members) {
        file_ << (std::exchange(is_first_member, false) ? "\n" : ",\n") << std::string(indent, ' ')
              << json::serialize(key) << ": ";
        const json::object* nested = value.if_object();
        if (nested && !nested->empty() && nested->begin()->value().is_object()) {
            file_ << '{';
            write_members(*nested, indent + 1, true);
            file_ << '}';
        } else {
            file_ << json::serialize(value);
        }
    }
}

void StatsFile::add_frame(const json::object& frame) {
    file_ << (std::exchange(has_frames_, true) ? ", {" : ",\n \"frames\": [{");
    write_members(frame, 2, true);
    file_ << "\n }";
    file_.check_status();
}

void StatsFile::finish(const json::object& trailer) {
    if (has_frames_) file_ << ']';
    const std::vector<std::string>& warnings = get_warnings();
    write_members({{"warnings", json::array(warnings.begin(), warnings.end())}}, 1, false);
    write_members(trailer, 1, false);
    file_ << "\n}\n";
    file_.finish();
}

}  // namespace trilife
