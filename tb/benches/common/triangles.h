#pragma once

#include "model/functional/packets/pixels.h"
#include "tb/benches/common/unit_bench.h"

namespace trilife {

/// A stimulus of triangles on a square render target.
struct TriangleStimulus : Stimulus {
    static constexpr int target_size = 1024;

    explicit TriangleStimulus(ConfigGroup& config);

    Parameter<int> triangles;
    Parameter<double> size, back_share;
    IntegerList corners;

    /// Sets the targets, viewport and cull mode of `draw`.
    static void configure_draw(Draw& draw, int samples_per_pixel);

private:
    void check() const override;
};

/// A triangle whose coverage is computed per sample, as the OpenGL specification defines it. It shares no
/// code with the raster engine.
class ReferenceTriangle {
public:
    struct Vertex {
        std::int64_t x, y;  ///< In units of 1/256 pixel.
    };

    /// Returns the triangles that `stimulus` lists, or random triangles if it lists none.
    static std::vector<ReferenceTriangle> generate_triangles(const TriangleStimulus& stimulus);

    std::array<Vertex, 3> vertices;

    /// Returns the bounding box in pixels.
    Rectangle get_bounding_box() const;
    /// A back-facing triangle covers no samples.
    bool covers_sample(int x, int y, int sample_index, int samples_per_pixel) const;
    std::int64_t count_covered_samples(int samples_per_pixel) const;
};

}  // namespace trilife
