#pragma once

#include <cstdint>
#include <vector>

namespace trilife {

/// Tileable value noise, which gives a scene textures without image files.
struct Noise {
    static constexpr std::int64_t max_texel_count = 1 << 26;

    std::uint32_t seed = 0;
    int cell_count = 4;  ///< Lattice cells per axis in the first octave; the count doubles with each octave.
    int octave_count = 4;
    float gain = 0.5f;  ///< Amplitude of each octave relative to the previous one.

    /// Returns RGBA values from 0 to 1, slice by slice. All channels and slices are independent.
    std::vector<float> generate_texels(int width, int height, int slice_count) const;
};

}  // namespace trilife
