#pragma once

#include <array>
#include <vector>

#include "driver/compiler/ir/function.h"

// Static estimates for an SM whose cores execute one fp32 value or one fp16 pair per cycle.
namespace trilife::compiler {

/// Returns the cycles from an instruction's issue to its result, as typical of the modelled chips.
int get_typical_latency(const Node& node);

/// Returns the cycles for which an instruction occupies a scheduler's share of `pipe`.
int get_occupancy_cycles(Pipe pipe);

/// Returns the scheduler cycles that an instruction in `pipe` adds to a shader's run time.
double get_issue_cost(Pipe pipe);

/// Trip counts and branch probabilities are unknown, so costs are estimated under several assumptions.
struct ExecutionProfile {
    double trip_count, branch_probability;
};
inline constexpr std::array<ExecutionProfile, 4> execution_profiles{
    {{4, 1}, {4, 0.125}, {32, 1}, {32, 0.125}}};

/// One number for each of `execution_profiles`.
using ProfileValues = std::array<double, execution_profiles.size()>;

/// Adds `scale` times `term` to `sum`.
void add_scaled(ProfileValues& sum, const ProfileValues& term, double scale);

/// Returns how often each block executes per shader invocation.
std::vector<ProfileValues> estimate_block_frequencies(const Function& function);

}  // namespace trilife::compiler
