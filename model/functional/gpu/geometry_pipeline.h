#pragma once

#include <functional>

#include "model/functional/compute/shader_runner.h"
#include "model/functional/geometry/batch_builder.h"
#include "model/functional/geometry/geometry_warp.h"
#include "model/functional/geometry/transform_feedback.h"
#include "model/functional/gpu/functional_gpu_config.h"
#include "model/functional/tessellation/patch_warp.h"

namespace trilife {

/// The untimed pipeline from a draw to the output of its last geometry stage. It forms the same warps as the
/// timed units.
class GeometryPipeline {
public:
    GeometryPipeline(const FunctionalGpuConfig& config, ShaderRunner& shaders)
        : shaders_(shaders), builder_(config.batch_limits) {}

    /// Writes the transform feedback of `draw`, and calls `consume_batch` in API order with each batch of the
    /// rasterized stream that has a primitive.
    void run_draw(const DrawRef& draw, std::span<std::uint8_t> memory,
                  const std::function<void(Batch&)>& consume_batch);

private:
    void run_tessellation(const Batch& patches);
    void run_geometry_shader(Batch& input);
    void output_batch(Batch& batch);

    ShaderRunner& shaders_;
    BatchBuilder builder_;
    PatternCache patterns_;
    FeedbackCapture feedback_;
    Pool<Batch> batch_pool_;
    Pool<PatchWarp> patch_warp_pool_;
    Pool<GeometryWarp> geometry_warp_pool_;
    // The arguments of the current call of `run_draw`.
    std::span<std::uint8_t> memory_;
    const std::function<void(Batch&)>* consume_batch_ = nullptr;
};

}  // namespace trilife
