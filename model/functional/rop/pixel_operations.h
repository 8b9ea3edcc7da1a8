#pragma once

#include <optional>

#include "model/functional/rop/color_write.h"
#include "model/functional/rop/depth_stencil.h"
#include "model/functional/rop/surface_splitter.h"

namespace trilife {

/// One bit per sample of a warp, padded for runs that start before its first sample or end after its last.
class WarpSampleMask {
public:
    void set_bits(int first_sample, SampleMask samples) {
        const unsigned bit = first_sample + 64;
        words_[bit / 64] |= samples << bit % 64;
        words_[bit / 64 + 1] |= samples >> 1 >> (63 - bit % 64);
    }

    SampleMask get_bits(int first_sample) const {
        const unsigned bit = first_sample + 64;
        return words_[bit / 64] >> bit % 64 | words_[bit / 64 + 1] << 1 << (63 - bit % 64);
    }

    int count_samples() const {
        int sample_count = 0;
        for (const std::uint64_t word : words_) sample_count += std::popcount(word);
        return sample_count;
    }

private:
    std::array<std::uint64_t, warp_size * max_samples / 64 + 2> words_{};
};

/// The tests and color writes of one draw. In each function, `data` points to the first element of `run`.
struct PixelOperations {
    struct ColorOutput {
        int target_index;
        int first_row;  ///< Index of the shader output row that holds the red channel.
        ColorWrite write;
    };

    PixelOperations() = default;
    explicit PixelOperations(const Draw& draw);

    /// Tests `run` of `triangle` in the tile at (`x`, `y`), and clears the failed samples in `coverage`.
    static DepthTestResult test_early(const DepthStencilTest& test, const Triangle& triangle, int x, int y,
                                      const SampleRun& run, std::uint8_t* data, TileCoverage& coverage) {
        const DepthTestResult result =
            test_depth_stencil(test,
                               {run.samples, run.first_tile_sample, triangle.is_front_facing,
                                triangle.depth.to_tile_plane(x, y)},
                               data);
        coverage.words[run.first_tile_sample / 64] ^= (run.samples ^ result.passed)
                                                      << run.first_tile_sample % 64;
        return result;
    }

    /// Tests `run` of a shaded `warp`, and adds the samples that pass to `passed`.
    DepthTestResult test_late(const DepthStencilTest& test, const PixelWarp& warp, const SampleRun& run,
                              std::uint8_t* data, WarpSampleMask& passed) const;

    /// Blends the samples of `run`, of which there is at least one, and returns the mask of written bytes.
    static ByteMask write_color(const ColorOutput& output, const Lanes* shader_outputs, const SampleRun& run,
                                std::uint8_t* data) {
        return write_colors(output.write, shader_outputs + output.first_row, run.first_warp_sample,
                            run.samples, data);
    }

    DepthStencilTest depth_stencil_test;
    int depth_row = ShaderHeader::no_row;  ///< The shader output that replaces the depth in a late test.
    boost::container::static_vector<ColorOutput, max_color_targets> color_outputs;
};

}  // namespace trilife
