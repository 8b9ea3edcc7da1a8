#pragma once

#include <cstdint>
#include <span>

namespace trilife {

/// A sample's offset from the bottom left corner of its pixel, in units of 1/16 pixel.
struct SamplePosition {
    std::uint8_t x, y;
};

/// Returns the standard multisample pattern for a `sample_count` of 1, 2, 4 or 8.
inline std::span<const SamplePosition> get_sample_positions(int sample_count) {
    static constexpr SamplePosition patterns[] = {{8, 8},  {12, 12}, {4, 4}, {6, 2},   {14, 6},
                                                  {2, 10}, {10, 14}, {9, 5}, {7, 11},  {13, 9},
                                                  {5, 3},  {3, 13},  {1, 7}, {11, 15}, {15, 1}};
    return {patterns + sample_count - 1, static_cast<std::size_t>(sample_count)};
}

}  // namespace trilife
