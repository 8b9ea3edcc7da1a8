#include "model/sm/shader_core.h"

#include "model/common/optional_link.h"
#include "model/sm/cache_port.h"
#include "model/sm/counted_input.h"
#include "model/sm/shared_memory.h"

namespace trilife {
namespace {

constexpr std::uint64_t no_sequence_limit = ~std::uint64_t{0};
/// The graphics stages that not every draw has, in the order of their launch priority.
constexpr std::array optional_stages{Stage::Geometry, Stage::TessEvaluation, Stage::TessControl};
constexpr std::array graphics_stages{Stage::Vertex, Stage::TessControl, Stage::TessEvaluation,
                                     Stage::Geometry, Stage::Pixel};

/// Returns one warp and its register rows for each stage of `draw` after `stage`.
RegisterFile::Usage compute_reservation(const LaunchContext& draw, Stage stage, const SmConfig& config) {
    RegisterFile::Usage reserved;
    for (const Stage later_stage : std::span(graphics_stages).subspan(static_cast<int>(stage) + 1)) {
        if (!draw.programs[later_stage]) continue;
        ++reserved.warp_count;
        reserved.row_count += config.get_rows_per_warp(draw.get_header(later_stage).register_count);
    }
    return reserved;
}

/// Programs are numbered in the order in which they are loaded, so this value can serve as a cache epoch.
std::uint32_t get_newest_program_id(const LaunchContext& launch) {
    std::uint64_t id = 0;
    for (const Stage stage : all_stages)
        if (launch.programs[stage]) id = std::max(id, launch.programs[stage]->unique_id);
    return static_cast<std::uint32_t>(id);
}

}  // namespace

struct ShaderCore::Impl {
    Impl(const SmConfig& sm_config, ShaderCore& core)
        : config(sm_config),
          launch_interval(config.launch_interval),
          programs(core.get_context().get_shared<ProgramLibraries>().acquire_library(config)),
          register_file(config),
          instruction_port("instruction_cache", config.instruction_cache, Client::Instruction,
                           queues.instructions),
          constant_port("constant_cache", config.constant_cache, Client::Constant, queues.constants),
          runner(config, core.texture_requests, core.global_requests),
          optional_inputs{{{core.geometry_warps, optional_warp_count},
                           {core.tess_evaluation_warps, optional_warp_count},
                           {core.tess_control_warps, optional_warp_count}}},
          workgroup_input(core.workgroups, workgroup_count),
          compute_tasks(core.get_context().get_shared<Pool<ComputeTask>>()) {
        for (int i = 0; i < config.schedulers; ++i) schedulers.add("scheduler", config, i, runner, queues);
    }

    const SmConfig& config;
    const Cycle launch_interval;
    Cycle next_launch_cycle = 0;
    // Per stage, true from a failed allocation until a warp or a workgroup retires.
    StageArray<bool> is_allocation_blocked{};
    // The workgroups and the warps of `optional_stages` that have arrived and have not been returned.
    int workgroup_count = 0, optional_warp_count = 0;
    int resident_warp_count = 0;
    Cycle resident_update_cycle = 0;
    std::uint64_t newest_draw_number = 0;
    CoreObserver* observer = nullptr;
    const std::shared_ptr<ProgramLibrary> programs;
    ModuleArray<WarpScheduler> schedulers;
    RegisterFile register_file;
    SharedQueues queues;
    CachePort instruction_port, constant_port;
    WarpRunner runner;
    std::array<CountedInput<Ref<WarpTask>>, optional_stages.size()> optional_inputs;
    CountedInput<Workgroup> workgroup_input;
    Pool<ComputeTask>& compute_tasks;
    L1DataArray data_array;
    WorkgroupTable workgroup_table{"workgroup_table", config, schedulers, data_array};
    SharedMemory shared_memory{"shared_memory", config, queues, schedulers, workgroup_table, data_array};
    // The workgroup whose warps are being launched, its program, and the slots of its remaining warps.
    WorkgroupSlot* launching_workgroup = nullptr;
    PreparedProgram* launching_program = nullptr;
    Fifo<WarpSlot> launching_warps;
    Fifo<WorkgroupSlot*> exited_workgroups, finished_workgroups;

    IssueCounters issue_counters;
    std::array<Counter, stage_count> launched_warps{{
        {"vertex_warps_launched", "warps", "Vertex warps launched"},
        {"tess_control_warps_launched", "warps", "Tessellation control warps launched"},
        {"tess_evaluation_warps_launched", "warps", "Tessellation evaluation warps launched"},
        {"geometry_warps_launched", "warps", "Geometry warps launched"},
        {"pixel_warps_launched", "warps", "Pixel warps launched"},
        {"compute_warps_launched", "warps", "Compute warps launched"},
    }};
    Counter helper_lanes{"helper_lanes", "threads",
                         "Helper lanes: launched only to provide derivatives for their quads"};
    Counter discarded_lanes{"discarded_lanes", "threads", "Pixels discarded by their shader"};
    Counter warp_cycles{
        "resident_warp_cycles", "cycles",
        "Resident warps summed over all cycles; divided by the cycle count, it gives the mean occupancy"};
    Probe draw_probe{"draw", 32};
    std::array<Probe, stage_count> resident_probes{{{"resident_vertex_warps", 11},
                                                    {"resident_tess_control_warps", 11},
                                                    {"resident_tess_evaluation_warps", 11},
                                                    {"resident_geometry_warps", 11},
                                                    {"resident_pixel_warps", 11},
                                                    {"resident_compute_warps", 11}}};
};

ShaderCore::ShaderCore(const sc_core::sc_module_name& name, Stepper& stepper, const SmConfig& config,
                       int sm_index, int sm_count)
    : Unit(name, stepper),
      vertex_warps("vertex_warps", config.tasks),
      pixel_warps("pixel_warps", config.tasks),
      tess_control_warps("tess_control_warps", config.tasks),
      tess_evaluation_warps("tess_evaluation_warps", config.tasks),
      geometry_warps("geometry_warps", config.tasks),
      workgroups("workgroups", config.workgroup_queue),
      texture_replies("texture_replies", config.replies),
      local_replies("local_replies", config.replies),
      global_replies("global_replies", config.replies),
      impl_(std::make_unique<Impl>(config, *this)),
      instruction_memory(impl_->instruction_port.cache.memory),
      constant_memory(impl_->constant_port.cache.memory) {
    for (int slot = 0; slot < config.warps; ++slot) {
        Warp& warp = impl_->schedulers[slot % config.schedulers].get_warp(slot / config.schedulers);
        impl_->runner.monitor_warp(warp);
        warp.state.location = {static_cast<std::uint32_t>(slot), static_cast<std::uint32_t>(sm_index),
                               static_cast<std::uint32_t>(config.warps),
                               static_cast<std::uint32_t>(sm_count)};
    }
    declare_resources();
}

Input<Ref<WarpTask>>& ShaderCore::get_warp_input(Stage stage) {
    return *std::array{&vertex_warps, &tess_control_warps, &tess_evaluation_warps, &geometry_warps,
                       &pixel_warps}
                .at(static_cast<int>(stage));
}

Output<Ref<WarpTask>>& ShaderCore::get_warp_output(Stage stage) {
    return *std::array{&shaded_vertices, &shaded_patches, &shaded_domain_points, &shaded_primitives,
                       &shaded_pixels}
                .at(static_cast<int>(stage));
}

void ShaderCore::before_end_of_elaboration() {
    for (const Stage stage : optional_stages)
        loop_back_if_unbound(get_warp_output(stage), get_warp_input(stage));
    loop_back_if_unbound(finished_workgroups, workgroups);
    loop_back_if_unbound(global_requests, global_replies);
}

void ShaderCore::declare_resources() {
    Impl& impl = *impl_;
    const SmConfig& config = impl.config;
    const IssueCounters& counters = impl.issue_counters;
    const auto get_count = [](const Counter& counter) { return static_cast<double>(counter.value()); };
    const auto compute_busy_cycles = [&, get_count](Pipe pipe) {
        const Counter& pass_counter = pipe == Pipe::Attribute ? impl.runner.get_attribute_row_counter()
                                      : pipe == Pipe::Double  ? impl.runner.get_fp64_pass_counter()
                                                              : counters.per_pipe[static_cast<int>(pipe)];
        return get_count(pass_counter) * warp_size / config.get_pipe_config(pipe).lanes;
    };
    const auto add_pipe = [&](const char* name, Pipe pipe) {
        get_resources().add_stage(name, {&config.get_pipe_config(pipe).lanes},
                                  [=] { return compute_busy_cycles(pipe); });
    };
    get_resources().add_stage("instruction_issue", {&config.schedulers}, [&, get_count] {
        return (get_count(counters.instructions) + get_count(counters.unpaired_slots) +
                get_count(counters.stalled_slots[static_cast<int>(Stall::BankConflict)])) /
               (config.schedulers * config.dispatch_units);
    });
    get_resources().add_stage(
        "cores", {&config.fp32.lanes, &config.integer.lanes, &config.multiply.lanes, &config.fp16.lanes},
        [&, compute_busy_cycles] {
            return compute_busy_cycles(Pipe::Float) +
                   (config.integer_on_cores
                        ? compute_busy_cycles(Pipe::Integer) + compute_busy_cycles(Pipe::Multiply)
                        : 0) +
                   (config.fp16_on_cores ? compute_busy_cycles(Pipe::Half) : 0);
        });
    if (!config.integer_on_cores) add_pipe("integer_units", Pipe::Integer);
    if (!config.integer_on_cores) add_pipe("multiply_units", Pipe::Multiply);
    add_pipe("uniform_units", Pipe::Uniform);
    if (!config.fp16_on_cores) add_pipe("fp16_units", Pipe::Half);
    add_pipe("fp64_units", Pipe::Double);
    const bool is_conversion_on_sfu = config.instructions.conversion_on_sfu;
    if (!is_conversion_on_sfu) add_pipe("conversion_units", Pipe::Conversion);
    get_resources().add_stage("special_function_units", {&config.sfu.lanes}, [=] {
        return compute_busy_cycles(Pipe::Sfu) +
               (is_conversion_on_sfu ? compute_busy_cycles(Pipe::Conversion) : 0);
    });
    add_pipe("interpolation", Pipe::Attribute);
    add_pipe("load_store_units", Pipe::LoadStore);
    add_pipe("texture_dispatch", Pipe::Texture);
    add_pipe("branch_units", Pipe::Control);
    get_resources().add_stage("warp_launch", {&config.launch_interval}, [&, get_count] {
        double warp_count = 0;
        for (const Counter& counter : impl.launched_warps) warp_count += get_count(counter);
        return warp_count * config.launch_interval;
    });

    using Entry = WarpScheduler::Entry;
    for (WarpScheduler& scheduler : impl.schedulers) {
        get_resources().add_buffer("textures_in_flight", {&config.textures_in_flight},
                                   [&] { return scheduler.is_exhausted(Entry::Texture); });
        get_resources().add_buffer("texture_queue", {&config.texture_queue}, [&] {
            return scheduler.is_exhausted(Entry::TextureQueue) && !texture_requests.is_waiting();
        });
        get_resources().add_buffer("loads_in_flight", {&config.loads_in_flight},
                                   [&] { return scheduler.is_exhausted(Entry::LoadStore); });
        get_resources().add_buffer("shared_accesses_in_flight", {&config.shared_memory.in_flight},
                                   [&] { return scheduler.is_exhausted(Entry::SharedMemory); });
    }
    const auto is_launch_blocked = [this] {
        return std::ranges::count(impl_->is_allocation_blocked, true) > 0 && !is_output_blocked();
    };
    // One warp slot is reserved for a pixel warp.
    const auto are_slots_exhausted = [&] { return impl.register_file.count_free_graphics_slots() <= 1; };
    get_resources().add_buffer(
        "warp_slots", {config.graphics_warps < config.warps ? &config.graphics_warps : &config.warps},
        [=] { return is_launch_blocked() && are_slots_exhausted(); });
    get_resources().add_buffer("registers", {&config.registers},
                               [=] { return is_launch_blocked() && !are_slots_exhausted(); });
}

ShaderCore::~ShaderCore() = default;

L1DataArray& ShaderCore::get_data_array() {
    return impl_->data_array;
}

void ShaderCore::set_observer(CoreObserver& observer) {
    impl_->observer = &observer;
    for (WarpScheduler& scheduler : impl_->schedulers) scheduler.set_observer(&observer);
}

void ShaderCore::disable_look_ahead() {
    for (WarpScheduler& scheduler : impl_->schedulers) scheduler.disable_look_ahead();
}

void ShaderCore::step() {
    if (impl_->queues.pending_request_count) serve_shared_units();
    retire_warps(Stage::Vertex, shaded_vertices);
    retire_warps(Stage::Pixel, shaded_pixels);
    if (impl_->workgroup_count || impl_->optional_warp_count) {
        step_all_stages();
    } else {
        // Vertex warps have priority, because there are few of them and the raster engines wait for them.
        launch_warps(Stage::Vertex, vertex_warps, no_sequence_limit);
        launch_warps(Stage::Pixel, pixel_warps, no_sequence_limit);
    }
    // All schedulers advance together, so that they are next due in the same step.
    Cycle& due_cycle = impl_->queues.next_scheduler_cycle;
    if (due_cycle <= now()) {
        due_cycle = never;
        for (WarpScheduler& scheduler : impl_->schedulers)
            due_cycle = std::min(due_cycle, scheduler.advance());
    }
    schedule_wake_up(due_cycle);
}

void ShaderCore::serve_shared_units() {
    SharedQueues& queues = impl_->queues;
    const auto send_due_packets = [this](auto& queue, auto& output) {
        while (!queue.empty() && reached(queue.front().cycle) && output.ready())
            output.send(queue.pop().packet);
    };
    const auto deliver_completion = [this](const Completion& completion) {
        impl_->schedulers[completion.scheduler].enqueue_completion(completion);
    };
    if (queues.shared_request_count) impl_->shared_memory.serve_requests();
    send_due_packets(queues.global, global_requests);
    while (!queues.textures.empty() && reached(queues.textures.front().cycle) && texture_requests.ready()) {
        impl_->schedulers[queues.textures.front().port].notify_texture_accepted();
        texture_requests.send(queues.textures.pop().packet);
    }
    send_due_packets(queues.local, local_requests);
    while (texture_replies.peek()) deliver_completion(Completion::from_tag(texture_replies.pop()->tag));
    while (local_replies.peek()) deliver_completion(Completion::from_tag(local_replies.pop().tag));
    while (global_replies.peek()) {
        Ref<GlobalAccess> access = global_replies.pop();
        Completion completion = Completion::from_tag(access->tag);
        if (access->kind == GlobalAccess::Kind::Invalidate) completion.kind = Completion::Kind::Release;
        impl_->schedulers[completion.scheduler].enqueue_completion(completion, std::move(access));
    }
    for (CachePort* port : {&impl_->instruction_port, &impl_->constant_port})
        if (!port->is_idle()) port->step(*this, deliver_completion);
}

[[gnu::always_inline]] inline void ShaderCore::retire_warps(Stage stage, Output<Ref<WarpTask>>& output) {
    const ArrivalQueue<int>& finished_warps = impl_->queues.finished_warps[static_cast<int>(stage)];
    while (!finished_warps.empty() && reached(finished_warps.front().cycle) && output.ready()) {
        output.send(retire_warp(stage));
        if (stage != Stage::Vertex && stage != Stage::Pixel) --impl_->optional_warp_count;
    }
}

void ShaderCore::retire_compute_warps() {
    Impl& impl = *impl_;
    ArrivalQueue<WorkgroupSlot*>& exited_warps = impl.queues.exited_warps;
    while (!exited_warps.empty() && reached(exited_warps.front().cycle))
        if (WorkgroupSlot* slot = exited_warps.pop().packet; --slot->executing_warp_count == 0)
            impl.exited_workgroups.push(slot);
    const ArrivalQueue<int>& finished_warps = impl.queues.finished_warps[static_cast<int>(Stage::Compute)];
    while (!finished_warps.empty() && reached(finished_warps.front().cycle)) {
        const Arrival<int>& entry = finished_warps.front();
        WorkgroupSlot* workgroup = impl.schedulers[entry.port].get_warp(entry.packet).workgroup;
        retire_warp(Stage::Compute);
        if (impl.workgroup_table.retire_warp(*workgroup)) impl.finished_workgroups.push(workgroup);
    }
}

void ShaderCore::report_workgroups() {
    Impl& impl = *impl_;
    for (; !impl.exited_workgroups.empty(); impl.exited_workgroups.pop_front()) {
        WorkgroupSlot& slot = *impl.exited_workgroups.front();
        if (slot.running_warp_count == 0) continue;  // One packet reports both events.
        if (!finished_workgroups.ready()) return;
        finished_workgroups.send({slot.workgroup.dispatch, slot.workgroup.id, Workgroup::released});
        slot.workgroup.events = Workgroup::completed;
    }
    while (!impl.finished_workgroups.empty() && finished_workgroups.ready()) {
        finished_workgroups.send(impl.workgroup_table.release_slot(*impl.finished_workgroups.pop()));
        --impl.workgroup_count;
    }
}

/// Frees the slot of the first finished warp of `stage`, and returns its task.
inline Ref<WarpTask> ShaderCore::retire_warp(Stage stage) {
    Impl& impl = *impl_;
    const Arrival<int> entry = impl.queues.finished_warps[static_cast<int>(stage)].pop();
    Warp& warp = impl.schedulers[entry.port].get_warp(entry.packet);
    WarpTask& task = *warp.task;
    if (task.live_lanes != warp.state.live_lanes)
        impl.discarded_lanes += std::popcount(task.live_lanes & ~warp.state.live_lanes);
    task.live_lanes = warp.state.live_lanes;
    if (impl.observer) [[unlikely]]
        impl.observer->on_finish(task, static_cast<int>(warp.state.location.sm), *warp.lane_counts);
    impl.register_file.release_warp({entry.port, entry.packet}, stage, warp.program->register_row_count);
    impl.is_allocation_blocked = {};
    impl.runner.record_retirement();
    update_resident_count(now(), -1);
    impl.resident_probes[static_cast<int>(stage)].add(now(), -1);
    if (impl.resident_warp_count == 0) impl.draw_probe.set(now(), 0);
    log_debug("retire the warp in slot {} of scheduler {}", entry.packet, entry.port);
    return std::move(warp.task);
}

/// A workgroup needs many slots at once, so a draw and a dispatch that compete for them launch in API order.
/// Within a draw, a later geometry stage has priority, because it frees the buffers of the earlier ones.
void ShaderCore::step_all_stages() {
    Impl& impl = *impl_;
    if (impl.optional_warp_count)
        for (const Stage stage : optional_stages) retire_warps(stage, get_warp_output(stage));
    retire_compute_warps();
    report_workgroups();
    const bool has_workgroup = impl.workgroup_input.peek() || !impl.launching_warps.empty();
    if (!impl.optional_warp_count && !vertex_warps.peek() && !pixel_warps.peek()) {
        if (has_workgroup) launch_workgroups(no_sequence_limit);
        return;
    }

    std::uint64_t oldest_draw_number = no_sequence_limit;
    const auto find_oldest_draw = [&](auto& input) {
        if (const Ref<WarpTask>* task = input.peek())
            oldest_draw_number = std::min(oldest_draw_number, (*task)->get_context().sequence_number);
    };
    const auto launch_all_warps = [&](std::uint64_t end_sequence_number) {
        for (std::size_t i = 0; i < optional_stages.size(); ++i)
            launch_warps(optional_stages[i], impl.optional_inputs[i], end_sequence_number);
        launch_warps(Stage::Vertex, vertex_warps, end_sequence_number);
        launch_warps(Stage::Pixel, pixel_warps, end_sequence_number);
    };
    if (!has_workgroup) return launch_all_warps(no_sequence_limit);
    for (auto& input : impl.optional_inputs) find_oldest_draw(input);
    find_oldest_draw(vertex_warps);
    find_oldest_draw(pixel_warps);
    launch_workgroups(oldest_draw_number);

    // Warps that cannot leave the core may be waiting for younger ones, which must then not be held back.
    const Workgroup* next = impl.workgroup_input.peek();
    const bool has_priority = next && !is_output_blocked() &&
                              impl.workgroup_table.can_allocate(next->dispatch->get_header(Stage::Compute));
    const Cycle previous_launch_cycle = impl.next_launch_cycle;
    launch_all_warps(has_priority ? next->dispatch->sequence_number : no_sequence_limit);
    // The launch may have removed the warp that held the workgroup back.
    if (next && impl.next_launch_cycle != previous_launch_cycle) schedule_wake_up(impl.next_launch_cycle);
}

bool ShaderCore::is_output_blocked() {
    return std::ranges::any_of(graphics_stages,
                               [this](Stage stage) { return get_warp_output(stage).is_waiting(); });
}

/// Launches the warps of draws whose sequence number is below `end_sequence_number`.
template <class TaskInput>
inline void ShaderCore::launch_warps(Stage stage, TaskInput& input, std::uint64_t end_sequence_number) {
    Impl& impl = *impl_;
    if (impl.is_allocation_blocked[stage]) return;
    while (const Ref<WarpTask>* next_task = input.peek()) {
        if (!reached(impl.next_launch_cycle)) return;
        const LaunchContext& draw = (*next_task)->get_context();
        if (draw.sequence_number >= end_sequence_number) return;
        PreparedProgram& program = impl.programs->get_prepared_program(draw.programs[stage]);
        const auto slot = impl.register_file.allocate_warp(stage, program.register_row_count,
                                                           compute_reservation(draw, stage, impl.config));
        impl.is_allocation_blocked[stage] = !slot;
        if (!slot) return;
        launch_warp(*slot, program, input.pop());
    }
}

/// A workgroup is allocated all of its resources at once, so its warps always reach their barriers.
void ShaderCore::launch_workgroups(std::uint64_t end_sequence_number) {
    Impl& impl = *impl_;
    while (reached(impl.next_launch_cycle)) {
        if (impl.launching_warps.empty()) {
            const Workgroup* next = impl.workgroup_input.peek();
            if (!next || next->dispatch->sequence_number > end_sequence_number ||
                impl.is_allocation_blocked[Stage::Compute])
                return;
            PreparedProgram& program =
                impl.programs->get_prepared_program(next->dispatch->programs[Stage::Compute]);
            const ShaderHeader& header = program.program->header;
            if (!impl.workgroup_table.can_allocate(header)) return;
            const int warp_count = header.get_workgroup_warp_count(), row_count = program.register_row_count;
            impl.is_allocation_blocked[Stage::Compute] =
                impl.register_file.count_free_warps(row_count) < warp_count;
            if (impl.is_allocation_blocked[Stage::Compute]) return;
            for (int i = 0; i < warp_count; ++i)
                impl.launching_warps.push(
                    impl.register_file.allocate_warp(Stage::Compute, row_count, {}).value());
            impl.register_file.end_workgroup(warp_count);
            impl.launching_workgroup = &impl.workgroup_table.allocate_slot(impl.workgroup_input.pop());
            impl.launching_program = &program;
        }
        const Workgroup& workgroup = impl.launching_workgroup->workgroup;
        const int warp_count = impl.launching_program->program->header.get_workgroup_warp_count();
        Ref<ComputeTask> task = impl.compute_tasks.allocate();
        task->assign_warp(*workgroup.dispatch, workgroup.id,
                          warp_count - static_cast<int>(impl.launching_warps.size()));
        const WarpSlot slot = impl.launching_warps.pop();
        impl.schedulers[slot.scheduler].get_warp(slot.warp).workgroup = impl.launching_workgroup;
        launch_warp(slot, *impl.launching_program, std::move(task));
    }
}

inline void ShaderCore::launch_warp(WarpSlot slot, PreparedProgram& program, Ref<WarpTask> task) {
    Impl& impl = *impl_;
    const LaunchContext& context = task->get_context();
    if (context.sequence_number > impl.newest_draw_number) begin_draw(context);
    WarpScheduler& scheduler = impl.schedulers[slot.scheduler];
    Warp& warp = scheduler.get_warp(slot.warp);
    warp.task = std::move(task);
    warp.program = &program;
    impl.runner.start_warp(warp);
    warp_launched(*warp.task, slot.scheduler, slot.warp);
    scheduler.enqueue_launch(slot.warp);
    impl.next_launch_cycle = now() + impl.launch_interval;

    ++impl.launched_warps[static_cast<int>(warp.stage)];
    log_debug("launch a {} warp of {} {} in slot {} of scheduler {}", get_stage_name(warp.stage),
              warp.stage == Stage::Compute ? "dispatch" : "draw", context.ordinal, slot.warp, slot.scheduler);
    if (warp.helper_lanes) impl.helper_lanes += std::popcount(warp.helper_lanes);
    update_resident_count(now(), 1);
    impl.resident_probes[static_cast<int>(warp.stage)].add(now(), 1);
    impl.draw_probe.set(now(), context.ordinal);
}

void ShaderCore::begin_draw(const LaunchContext& draw) {
    Impl& impl = *impl_;
    impl.newest_draw_number = draw.sequence_number;
    for (WarpScheduler& scheduler : impl.schedulers) scheduler.update_tracing_flag();
    impl.shared_memory.update_tracing_flag();
    const bool has_stale_instructions = impl.instruction_port.cache.advance_epoch(
        impl.config.retain_instructions ? get_newest_program_id(draw) : draw.cache_epoch);
    const bool has_stale_constants = impl.constant_port.cache.advance_epoch(draw.cache_epoch);
    for (WarpScheduler& scheduler : impl.schedulers)
        scheduler.mark_stale(has_stale_instructions, has_stale_constants);
}

void ShaderCore::update_resident_count(Cycle cycle, int delta) {
    impl_->warp_cycles +=
        impl_->resident_warp_count * (cycle - std::exchange(impl_->resident_update_cycle, cycle));
    impl_->resident_warp_count += delta;
}

// Stalls in progress are not counted yet, because a stall is attributed to the instruction that ends it.
void ShaderCore::publish_counts() {
    for (WarpScheduler& scheduler : impl_->schedulers) scheduler.update_counters(0, impl_->issue_counters);
}

void ShaderCore::update_lazy_counters(Cycle cycle) {
    update_resident_count(cycle, 0);
    impl_->workgroup_table.update_resident_cycles(cycle);
    for (WarpScheduler& scheduler : impl_->schedulers)
        scheduler.update_counters(cycle, impl_->issue_counters);
}

}  // namespace trilife
