#include "model/polymorph/tessellator.h"

#include "model/polymorph/ticks.h"

namespace trilife {

Tessellator::Tessellator(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config)
    : Unit(name, stepper),
      tasks("tasks", config.tessellation_tasks),
      shaded("shaded", config.stage_links),
      config_(config),
      rate_(config.tessellation_rate),
      output_stage_(ticks_per_cycle),
      reads_(tlm::TLM_READ_COMMAND, config.ring_bytes) {
    get_resources().add_stage("tessellation", {&config.tessellation_rate}, rate_);
    get_resources().add_stage("domain_points", {&config.domain_point_rate, &config.evaluation_warp_cycles},
                              output_stage_);
    get_resources().add_buffer("patch_prefetch", {&config.patch_prefetch}, [this] {
        return std::ssize(fetches_) == config_.patch_prefetch && fetches_.front().pending_read_count > 0;
    });
    get_resources().add_buffer("evaluation_warps", {&config.evaluation_warps}, [this] {
        return std::ssize(pending_batches_) == config_.evaluation_warps && !batches.is_waiting();
    });
}

std::string Tessellator::describe_pending_responses() const {
    return !pending_batches_.empty() && !pending_batches_.front()->is_shaded
               ? "a tessellation evaluation warp of task " +
                     std::to_string(pending_batches_.front()->sequence_number)
               : "";
}

void Tessellator::step() {
    while (shaded.peek()) static_cast<Batch&>(*shaded.pop()).is_shaded = true;
    while (const Transaction response = memory.receive())
        --fetches_[get_traffic_extension(*response).tag - finished_task_count_].pending_read_count;
    while (try_forward_batch() || try_accept_task() || try_generate_batch()) {
    }
}

bool Tessellator::try_accept_task() {
    if (!reads_.try_send_requests(memory) || std::ssize(fetches_) == config_.patch_prefetch || !tasks.peek())
        return false;
    PatchFetch& fetch = fetches_.push({tasks.pop()});
    const TessellationTask& task = fetch.task;
    const PatchWarp& patches = *task.patches;
    const Address bytes =
        (task.end.patch + (task.end.chunk > 0) - task.first.patch) * patches.get_record_bytes();
    fetch.pending_read_count = reads_.begin_access(
        patches.ring_address, patches.ring_offset + task.first.patch * patches.get_record_bytes(), bytes,
        finished_task_count_ + fetches_.size() - 1);
    patch_bytes_ += bytes;
    return true;
}

bool Tessellator::try_generate_batch() {
    if (fetches_.empty() || fetches_.front().pending_read_count > 0) return false;
    if (std::ssize(pending_batches_) == config_.evaluation_warps) {
        mark_blocked();
        return false;
    }
    if (!reached(std::max(rate_.get_next_free_cycle(), output_stage_.get_next_free_cycle())) ||
        !warps.ready())
        return false;
    TessellationTask& task = fetches_.front().task;
    const Ref<Batch>& batch = pending_batches_.push(batch_pool_.allocate());
    task.first = task.patches->build_batch(task.first, *batch);
    batch->sequence_number = task.sequence_number;
    batch->is_last_in_sequence = task.first == task.end;
    task_derived(*task.patches, *batch);
    if (batch->is_last_in_sequence) {
        fetches_.pop_front();
        ++finished_task_count_;
    }
    if (!batch->is_shaded) warps.send(batch);

    const auto point_count = static_cast<std::int64_t>(round_up(batch->vertex_ids.size(), warp_size / 2));
    const Cycle done_cycle =
        std::max(rate_.reserve_cycles(now(), std::ssize(batch->primitives)),
                 output_stage_.reserve_cycles(
                     now(), to_ticks(config_.evaluation_warp_cycles +
                                     static_cast<double>(point_count) / config_.domain_point_rate)));
    busy_until(done_cycle);
    primitives_ += batch->primitives.size();
    invocations_ += batch->vertex_ids.size();
    log_debug("generate {} primitives of task {}", batch->primitives.size(), batch->sequence_number);
    draw_probe_.set(now(), batch->draw->ordinal);
    draw_probe_.set(done_cycle, 0);
    return true;
}

bool Tessellator::try_forward_batch() {
    if (pending_batches_.empty() || !pending_batches_.front()->is_shaded || !batches.ready()) return false;
    batches.send(pending_batches_.pop());
    return true;
}

}  // namespace trilife
