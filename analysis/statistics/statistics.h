#pragma once

#include <boost/json/object.hpp>
#include <filesystem>
#include <span>
#include <vector>

#include "base/output_file.h"
#include "model/common/counter.h"
#include "model/common/simulation_context.h"

namespace trilife {

inline constexpr int stats_format_version = 1;

/// Collects the values of all counters of one context, per interval. Must be constructed after elaboration.
class Statistics {
public:
    explicit Statistics(const SimulationContext& context = SimulationContext::get_default());

    std::span<Counter* const> get_counters() const { return counters_; }

    /// Returns the counter increments since the previous call: the sums of the headline counters and, under
    /// "units", each counter by module. Call it from a `SimulationContext::schedule_observation` callback, or
    /// after `SimulationContext::finalize_counters`.
    boost::json::object collect_interval();

    /// Returns each counter's unit and description, keyed by module path without instance indices.
    boost::json::object describe_counters() const;

private:
    std::vector<Counter*> counters_;
    std::vector<std::uint64_t> last_values_;
};

/// Writes `stats.json` incrementally, so that memory use does not grow with the frame count.
class StatsFile {
public:
    /// Writes the format version and the members of `header`.
    StatsFile(const std::filesystem::path& path, const boost::json::object& header);

    /// Appends `frame` to the `frames` array.
    void add_frame(const boost::json::object& frame);
    /// Writes the `warnings` array, with all warnings reported so far, and the members of `trailer`, then
    /// closes the file.
    void finish(const boost::json::object& trailer = {});

private:
    void write_members(const boost::json::object& members, int indent, bool is_first_member);

    OutputFile file_;
    bool has_frames_ = false;
};

}  // namespace trilife
