#pragma once

#include <boost/json/object.hpp>
#include <span>
#include <vector>

#include "analysis/energy/breakdown.h"
#include "base/clock.h"

namespace trilife {

class Counter;
struct SystemConfig;

/// Estimates energy by multiplying the model's counters by the costs in the config's `energy` section, as
/// PowerModel scales them. The config must outlive the estimator.
class EnergyEstimator {
public:
    EnergyEstimator(const SystemConfig& config, std::span<Counter* const> counters);

    /// Adds to `frame` the energy and power since the previous call. `duration` is the time since that call.
    void report_interval(Time duration, boost::json::object& frame);

private:
    /// The counters of one name, in all modules whose path contains a substring.
    class CounterSum {
    public:
        CounterSum(std::span<Counter* const> counters, std::string_view module_substring,
                   std::string_view name);

        /// Returns the growth of the sum since the previous call.
        double take_increment();

    private:
        std::vector<const Counter*> counters_;
        std::uint64_t last_sum_ = 0;
    };

    struct Term {
        std::string_view unit, cost_key;
        CounterSum events;
        double picojoules_per_event;
        bool is_per_lane = false;
    };

    std::vector<Term> terms_;
    CounterSum thread_instructions_, warp_instructions_;
    Breakdown static_watts_by_unit_, static_watts_by_cost_;
};

}  // namespace trilife
