#include "model/gpu/gpu.h"

#include "model/common/hierarchy.h"

namespace trilife {
namespace {

ModuleArray<Gpc> make_gpcs(const GpuConfig& config, const ScreenMap& screen) {
    ModuleArray<Gpc> gpcs;
    for (int first_sm_index = 0; gpcs.size() < config.gpcs;)
        first_sm_index += gpcs.add("gpc", config, screen, gpcs.size(), first_sm_index).sms.size();
    return gpcs;
}

Gpu::Rops make_rops(OwnedUnits& owner, const RopConfig& config, const ModuleArray<Stepper>& steppers) {
    Gpu::Rops rops;
    for (int i = 0; i < steppers.size(); ++i)
        rops.push_back(&replaceable::rop.make(owner, "rop" + std::to_string(i), steppers[i], config, i));
    return rops;
}

std::vector<MemoryInput*> list_host_inputs(HostInterface& host_interface) {
    std::vector<MemoryInput*> inputs;
    for (MemoryInput& input : host_interface.l2_requests) inputs.push_back(&input);
    return inputs;
}

}  // namespace

Gpu::Gpu(const sc_core::sc_module_name& name, const GpuConfig& config, MemorySystem::Dram dram)
    : Module(name),
      screen_(config.screen, config.get_graphics_sm_counts_per_gpc()),
      front_stepper_("front_stepper", config.get_graphics_clock()),
      display_stepper_("display_stepper", config.get_memory_clock()),
      rop_steppers_("rop_stepper", config.rop.count, config.get_memory_clock()),
      units_{config.replacement_configs},
      host_interface("host_interface", front_stepper_, config.host, config.memory.partitions),
      front_end("front_end", front_stepper_, config.front_end, config.get_graphics_gpc_count(),
                config.rop.count),
      distributor(replaceable::distributor.make(units_, "distributor", front_stepper_, config.distributor,
                                                config.get_graphics_sm_count())),
      workgroup_distributor(replaceable::workgroup_distributor.make(
          units_, "workgroup_distributor", front_stepper_, config.workgroup_distributor, config.sm,
          config.get_sm_count())),
      gpcs(make_gpcs(config, screen_)),
      work_crossbar(replaceable::work_crossbar.make(
          units_, "work_crossbar", front_stepper_, config.work_crossbar, screen_,
          config.get_graphics_sm_count(), config.get_graphics_gpc_count())),
      task_distributor(replaceable::task_distributor.make(
          units_, "task_distributor", front_stepper_, config.distributor, config.get_graphics_sm_count())),
      stream_output(
          replaceable::stream_output.make(units_, "stream_output", front_stepper_, config.stream_output)),
      pixel_crossbar("pixel_crossbar", config.get_memory_clock(), config.pixel_crossbar,
                     config.get_graphics_gpc_count(), config.rop.count),
      rops(make_rops(units_, config.rop, rop_steppers_)),
      copy_engine("copy_engine", front_stepper_, config.copy_engine, config.memory.get_capacity_bytes()),
      display("display", display_stepper_, config.display),
      memory("memory", config.memory, config.get_memory_clock(), list_memory_ports(), dram,
             list_host_inputs(host_interface)) {
    for (Unit* unit : find_all<Unit>({&display, &memory})) unit->is_background = config.display.enabled;

    host_interface.commands.bind(front_end.commands);
    host_interface.copied.bind(front_end.copied);
    front_end.requests.bind(host_interface.requests);
    front_end.draws.bind(distributor.draws);
    front_end.dispatches.bind(workgroup_distributor.dispatches);
    workgroup_distributor.completed.bind(front_end.dispatches_done);
    front_end.transfers.bind(copy_engine.transfers);
    copy_engine.done.bind(front_end.transfers_done);
    distributor.drain_requests.bind(work_crossbar.drain_requests);
    work_crossbar.drain_replies.bind(distributor.drain_replies);
    work_crossbar.feedback.bind(stream_output.batches);
    stream_output.written_draws.bind(work_crossbar.written_draws);
    front_end.display.bind(display.surface);

    for (int sm_index = 0; const SmLocation location : interleave_sms(config.get_sm_counts_per_gpc())) {
        Sm& sm = gpcs[location.gpc].sms[location.sm];
        workgroup_distributor.workgroups[sm_index].bind(sm.core.workgroups);
        sm.core.finished_workgroups.bind(workgroup_distributor.finished[sm_index++]);
    }
    for (int sm_index = 0; const SmLocation location : screen_.get_sm_locations()) {
        Sm& sm = gpcs[location.gpc].sms[location.sm];
        distributor.batches[sm_index].bind(sm.vertex_fetch.batches);
        sm.tess_control.patches.bind(task_distributor.patches[sm_index]);
        task_distributor.tasks[sm_index].bind(sm.tessellator.tasks);
        sm.viewport.batches.bind(work_crossbar.inputs[sm_index++]);
    }
    for (int i = 0; i < config.get_graphics_gpc_count(); ++i) {
        work_crossbar.outputs[i].bind(gpcs[i].batches);
        gpcs[i].pre_rop.requests.bind(pixel_crossbar.requests.inputs[i]);
        pixel_crossbar.replies.outputs[i].bind(gpcs[i].pre_rop.replies);
        gpcs[i].pre_rop.retired.bind(front_end.retired[i]);
    }
    for (int i = 0; i < config.rop.count; ++i) {
        pixel_crossbar.requests.outputs[i].bind(rops[i].requests);
        rops[i].replies.bind(pixel_crossbar.replies.inputs[i]);
        front_end.rop_commands[i].bind(rops[i].commands);
        rops[i].done.bind(front_end.rop_done[i]);
    }
}

Gpu::~Gpu() = default;

std::vector<MemoryPort> Gpu::list_memory_ports() {
    std::vector<MemoryPort> ports{
        {.name = "display", .clients = {&display.memory}, .is_translated = false},
        {"front", {&host_interface.memory, &front_end.memory, &distributor.memory, &stream_output.memory}}};
    for (int i = 0; i < gpcs.size(); ++i)
        for (Sm& sm : gpcs[i].sms)
            ports.push_back({.name = std::string(gpcs[i].basename()) + "_" + sm.basename(),
                             .clients = sm.list_memory_clients(),
                             .gpc_index = i});
    for (Rop& rop : rops) ports.push_back({rop.basename(), {&rop.memory}});
    ports.push_back({"copy", {&copy_engine.memory}});
    return ports;
}

}  // namespace trilife
