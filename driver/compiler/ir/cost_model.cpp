#include "driver/compiler/ir/cost_model.h"

#include <algorithm>

#include "driver/compiler/ir/flow_graph.h"

namespace trilife::compiler {

int get_typical_latency(const Node& node) {
    if (node.get_memory_space() == MemorySpace::Global && node.has_result()) return 300;
    switch (node.get_pipe()) {
        case Pipe::Texture: return 120;
        case Pipe::LoadStore: return node.has_result() ? 40 : 1;
        case Pipe::Attribute: return node.has_result() ? 24 : 1;
        case Pipe::Double:
        case Pipe::Sfu:
        case Pipe::Conversion: return 18;
        default: return 6;
    }
}

int get_occupancy_cycles(Pipe pipe) {
    switch (pipe) {
        case Pipe::Texture: return 16;
        case Pipe::LoadStore:
        case Pipe::Attribute:
        case Pipe::Double:
        case Pipe::Sfu:
        case Pipe::Conversion: return 4;
        default: return 1;
    }
}

double get_issue_cost(Pipe pipe) {
    // These pipes run in parallel with the cores, which hides most of their occupancy. The value is fitted
    // to simulations of random shaders on a Tegra X1; a cost of 1 chose fp16 for a shader that it slowed.
    return pipe == Pipe::Conversion || pipe == Pipe::Sfu ? 1.5 : get_occupancy_cycles(pipe);
}

void add_scaled(ProfileValues& sum, const ProfileValues& term, double scale) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term[i] * scale;
}

std::vector<ProfileValues> estimate_block_frequencies(const Function& function) {
    constexpr double max_frequency = 1e9;  // Keeps deeply nested loops within the precision of a double.
    const FlowGraph graph(function);
    const int block_count = static_cast<int>(function.blocks.size());
    std::vector<ProfileValues> frequencies(block_count);
    frequencies[0].fill(1);
    for (int b = 1; b < block_count; ++b) {
        const int loop = graph.get_loop_header(b);
        const bool is_conditional =
            !graph.dominates(b, loop == no_block ? block_count - 1 : graph.get_latch(loop));
        const int parent = loop == b ? function.blocks[b].predecessors[0] : std::max(loop, 0);
        for (std::size_t i = 0; i < execution_profiles.size(); ++i) {
            const ExecutionProfile& profile = execution_profiles[i];
            const double factor = loop == b        ? profile.trip_count
                                  : is_conditional ? profile.branch_probability
                                                   : 1;
            frequencies[b][i] = std::min(frequencies[parent][i] * factor, max_frequency);
        }
    }
    return frequencies;
}

}  // namespace trilife::compiler
