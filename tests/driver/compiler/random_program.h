#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

namespace trilife {

/// A random GLSL pixel shader and a C++ reference function that computes its outputs for one pixel. All
/// floats and halves hold small integers, so that fusion and rounding cannot change the results.
struct RandomProgram {
    static constexpr int input_count = 4, uniform_count = 8, output_count = 32;

    struct Result {
        bool is_discarded = false;
        std::array<std::uint32_t, output_count> words{};
    };

    /// The GLSL source. It declares `flat in uvec4 seed`, `uint table[8]` in a uniform block, and 8 color
    /// outputs that hold raw words.
    std::string text;
    std::function<Result(const std::array<std::uint32_t, input_count>&,
                         const std::array<std::uint32_t, uniform_count>&)>
        evaluate;
};

RandomProgram make_random_program(std::uint32_t seed);

}  // namespace trilife
