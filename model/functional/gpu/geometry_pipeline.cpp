#include "model/functional/gpu/geometry_pipeline.h"

#include "model/functional/geometry/stage_inputs.h"
#include "model/functional/geometry/vertex_inputs.h"

namespace trilife {

void GeometryPipeline::run_draw(const DrawRef& draw, std::span<std::uint8_t> memory,
                                const std::function<void(Batch&)>& consume_batch) {
    memory_ = memory;
    consume_batch_ = &consume_batch;
    builder_.begin_draw(*draw);
    for (bool is_finished = false; !is_finished;) {
        const Ref<Batch> batch = batch_pool_.allocate();
        batch->draw = draw;
        builder_.build_batch(*batch, memory.data() + draw->call.indices);
        is_finished = batch->is_last_in_draw;
        if (batch->vertex_ids.empty()) continue;
        batch->active_lanes = batch->live_lanes =
            make_low_lane_mask(static_cast<int>(batch->vertex_ids.size()));
        read_vertex_inputs(*batch, memory.data());
        shaders_.run_warp(*batch, memory);
        if (is_tessellated(*draw))
            run_tessellation(*batch);
        else
            run_geometry_shader(*batch);
    }
}

void GeometryPipeline::run_tessellation(const Batch& patches) {
    const Ref<PatchWarp> warp = patch_warp_pool_.allocate();
    warp->load_patches(patches);
    shaders_.run_warp(*warp, memory_);
    warp->tessellate(patterns_);
    for (PatchWarp::Cursor cursor; cursor != warp->get_end();) {
        const Ref<Batch> batch = batch_pool_.allocate();
        cursor = warp->build_batch(cursor, *batch);
        shaders_.run_warp(*batch, memory_);
        run_geometry_shader(*batch);
    }
}

// Without a geometry shader, `input` is output unchanged.
void GeometryPipeline::run_geometry_shader(Batch& input) {
    if (!input.draw->programs[Stage::Geometry]) return output_batch(input);
    const Ref<GeometryWarp> warp = geometry_warp_pool_.allocate();
    std::size_t next_invocation = 0;
    do {
        warp->load_invocations(input, next_invocation);
        next_invocation += warp->get_lane_count();
        shaders_.run_warp(*warp, memory_);
        warp->assemble_primitives();
        while (warp->has_next_batch()) {
            const Ref<Batch> batch = batch_pool_.allocate();
            warp->build_batch(*batch);
            if (!batch->primitives.empty()) output_batch(*batch);
        }
    } while (!warp->is_last_in_batch());
}

void GeometryPipeline::output_batch(Batch& batch) {
    count_generated_primitives(batch);
    if (batch.draw->feedback) {
        feedback_.capture_batch(batch);
        feedback_.apply_writes(memory_.data());
    }
    if (batch.is_rasterized()) (*consume_batch_)(batch);
}

}  // namespace trilife
