#include "model/gpu/gpc.h"

#include "model/common/optional_link.h"
#include "model/gpu/terminator.h"

namespace trilife {

Sm::Sm(const sc_core::sc_module_name& name, const GpuConfig& config, int index, bool can_draw)
    : Module(name),
      stepper_("stepper", config.get_sm_clock()),
      units_{config.replacement_configs},
      vertex_fetch(replaceable::vertex_fetch.make(units_, "vertex_fetch", stepper_, config.polymorph)),
      viewport(replaceable::viewport.make(units_, "viewport", stepper_, config.polymorph, index)),
      attribute_setup(
          replaceable::attribute_setup.make(units_, "attribute_setup", stepper_, config.polymorph)),
      core(replaceable::core.make(units_, "core", stepper_, config.sm, index, config.get_sm_count())),
      texture(replaceable::texture.make(units_, "texture", stepper_, config.texture)),
      l1(replaceable::l1.make(units_, "l1", stepper_, config.sm.l1)),
      tess_control(replaceable::tess_control.make(units_, "tess_control", stepper_, config.polymorph, index)),
      tessellator(replaceable::tessellator.make(units_, "tessellator", stepper_, config.polymorph)),
      geometry(replaceable::geometry.make(units_, "geometry", stepper_, config.polymorph)),
      shaded_pixels(config.polymorph.plane_bytes != 0 ? attribute_setup.released : core.shaded_pixels) {
    vertex_fetch.warps.bind(core.vertex_warps);
    vertex_fetch.launched.bind(viewport.launched);
    core.shaded_vertices.bind(viewport.shaded);
    viewport.tessellation_inputs.bind(tess_control.batches);
    tess_control.warps.bind(core.tess_control_warps);
    core.shaded_patches.bind(tess_control.shaded);
    tessellator.warps.bind(core.tess_evaluation_warps);
    core.shaded_domain_points.bind(tessellator.shaded);
    tessellator.batches.bind(geometry.tessellated_batches);
    viewport.geometry_inputs.bind(geometry.vertex_batches);
    geometry.warps.bind(core.geometry_warps);
    core.shaded_primitives.bind(geometry.shaded);
    geometry.batches.bind(viewport.generated);
    viewport.ring.bind(l1.attribute_writes);
    attribute_setup.rings.bind(l1.attribute_reads);
    attribute_setup.warps.bind(core.pixel_warps);
    if (config.polymorph.plane_bytes != 0) core.shaded_pixels.bind(attribute_setup.shaded);
    core.texture_requests.bind(texture.requests);
    texture.replies.bind(core.texture_replies);
    core.local_requests.bind(l1.local_requests);
    l1.local_replies.bind(core.local_replies);
    core.global_requests.bind(l1.global_requests);
    l1.global_replies.bind(core.global_replies);
    l1.share_data_array(core.get_data_array());
    if (!can_draw)
        terminator_ = std::make_unique<Terminator>("terminator", stepper_, vertex_fetch.batches,
                                                   viewport.batches, attribute_setup.quads, shaded_pixels);
}

void Sm::before_end_of_elaboration() {
    loop_back_if_unbound(tess_control.patches, tessellator.tasks);
}

std::vector<MemoryOutput*> Sm::list_memory_clients() {
    return {&vertex_fetch.memory, &core.instruction_memory, &core.constant_memory,
            &texture.memory,      &l1.local_memory,         &l1.attribute_memory,
            &l1.global_memory,    &tess_control.memory,     &tessellator.memory};
}

Gpc::Gpc(const sc_core::sc_module_name& name, const GpuConfig& config, const ScreenMap& screen, int index,
         int first_sm_index)
    : Module(name),
      stepper_("stepper", config.get_graphics_clock()),
      units_{config.replacement_configs},
      binner("binner", stepper_, config.binner,
             {.l2_bytes = std::int64_t{config.memory.l2.size} * config.memory.partitions,
              .attribute_ring_bytes =
                  std::int64_t{config.polymorph.ring_bytes} * config.get_graphics_sm_count()},
             index),
      raster(replaceable::raster.make(units_, "raster", stepper_, config.raster, screen, index)),
      pre_rop(replaceable::pre_rop.make(
          units_, "pre_rop", stepper_, config.pre_rop, screen, index,
          index < config.graphics_gpcs ? config.get_graphics_sm_counts_per_gpc()[index] : 0,
          config.rop.count)),
      batches(config.binner.enabled ? binner.batches : raster.batches) {
    binner.output.bind(config.binner.enabled ? raster.batches : binner.batches);
    raster.tiles.bind(pre_rop.tiles);
    pre_rop.depth_bounds.bind(raster.depth_bounds);
    const int sm_count = config.get_sm_counts_per_gpc()[index];
    for (int i = 0; i < sm_count; ++i) sms.add("sm", config, first_sm_index + i, i < pre_rop.warps.size());
    for (int i = 0; i < pre_rop.warps.size(); ++i) {
        Sm& sm = sms[i];
        pre_rop.warps[i].bind(sm.attribute_setup.quads);
        sm.shaded_pixels.bind(pre_rop.shaded[i]);
    }
    if (index >= config.graphics_gpcs)
        terminator_ = std::make_unique<Terminator>("terminator", stepper_, batches, pre_rop.requests,
                                                   pre_rop.replies, pre_rop.retired);
}

}  // namespace trilife
