#include "workload/noise.h"

#include <glm/common.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <random>
#include <span>

namespace trilife {
namespace {

/// The two lattice points that enclose a texel on one axis, and the interpolation weight of `high`.
struct LatticeSpan {
    int low, high;
    float weight;
};

std::vector<LatticeSpan> compute_lattice_spans(int texel_count, int cell_count) {
    std::vector<LatticeSpan> spans;
    for (int texel = 0; texel < texel_count; ++texel) {
        const int low = texel * cell_count / texel_count;
        const float fraction =
            static_cast<float>(texel * cell_count % texel_count) / static_cast<float>(texel_count);
        spans.push_back({low, (low + 1) % cell_count, fraction * fraction * (3 - 2 * fraction)});
    }
    return spans;
}

void add_octave(std::span<float> rgba, int width, int height, int cell_count, float amplitude,
                std::mt19937& generator) {
    const int column_count = std::min(cell_count, width), row_count = std::min(cell_count, height);
    const std::vector<LatticeSpan> horizontal_spans = compute_lattice_spans(width, column_count);
    std::vector<glm::vec4> lattice(static_cast<std::size_t>(column_count) * row_count),
        interpolated_row(column_count);
    for (glm::vec4& point : lattice) {
        const std::uint32_t bits = generator();
        point = glm::vec4(bits & 255, bits >> 8 & 255, bits >> 16 & 255, bits >> 24) * (amplitude / 255);
    }
    auto out = rgba.begin();
    for (const auto& [lower_row, upper_row, y_weight] : compute_lattice_spans(height, row_count)) {
        for (int x = 0; x < column_count; ++x)
            interpolated_row[x] = glm::mix(lattice[lower_row * column_count + x],
                                           lattice[upper_row * column_count + x], y_weight);
        for (const auto& [left, right, weight] : horizontal_spans) {
            const glm::vec4 value = glm::mix(interpolated_row[left], interpolated_row[right], weight);
            for (int channel = 0; channel < 4; ++channel) *out++ += value[channel];
        }
    }
}

}  // namespace

std::vector<float> Noise::generate_texels(int width, int height, int slice_count) const {
    const std::size_t values_per_slice = std::size_t{4} * width * height;
    std::vector<float> rgba(values_per_slice * slice_count);
    std::mt19937 generator(seed);
    float amplitude = 1, total_amplitude = 0;
    for (int octave = 0; octave < octave_count; ++octave, amplitude *= gain) {
        for (std::size_t start = 0; start < rgba.size(); start += values_per_slice)
            add_octave(std::span(rgba).subspan(start, values_per_slice), width, height, cell_count << octave,
                       amplitude, generator);
        total_amplitude += amplitude;
    }
    for (float& value : rgba) value /= total_amplitude;
    return rgba;
}

}  // namespace trilife
