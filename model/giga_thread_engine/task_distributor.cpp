#include "model/giga_thread_engine/task_distributor.h"

namespace trilife {

TaskDistributor::TaskDistributor(const sc_core::sc_module_name& name, Stepper& stepper,
                                 const DistributorConfig& config, int sm_count)
    : Unit(name, stepper),
      patches("patches", sm_count, config.patches),
      tasks("tasks", sm_count),
      config_(config),
      rate_(config.task_rate),
      patch_rate_(config.patch_rate) {
    get_resources().add_stage("task_distribution", {&config.task_rate}, rate_);
    get_resources().add_stage("patch_distribution", {&config.patch_rate}, patch_rate_);
}

std::string TaskDistributor::describe_pending_responses() const {
    const auto has_packets = [](const auto& input) { return !input.describe_pending_work().empty(); };
    return std::ranges::any_of(patches, has_packets) && !has_packets(patches[next_input_index_])
               ? std::string("the next patches in API order, on ") + patches[next_input_index_].name()
               : "";
}

void TaskDistributor::step() {
    while (TessellationTask* remainder = patches[next_input_index_].peek()) {
        const PatchWarp& warp = *remainder->patches;
        // The end of a draw needs a task even if all its last patches were discarded.
        if ((remainder->first != remainder->end || warp.is_last_in_draw) && !try_dispatch_task(*remainder))
            return;
        if (remainder->first != remainder->end) continue;
        patches[next_input_index_].discard_packet();
        next_input_index_ = (next_input_index_ + 1) % patches.size();
    }
}

// Splits the next task off the beginning of `remainder`.
bool TaskDistributor::try_dispatch_task(TessellationTask& remainder) {
    const auto sm_index = static_cast<int>(next_sequence_number_ % tasks.size());
    if (!reached(std::max(rate_.get_next_free_cycle(), patch_rate_.get_next_free_cycle())) ||
        !tasks[sm_index].ready())
        return false;
    const Ref<const PatchWarp>& warp = remainder.patches;
    const PatchWarp::Cursor first = remainder.first;
    for (int i = 0; i < config_.task_warps && remainder.first != remainder.end; ++i)
        remainder.first = warp->skip_batch(remainder.first);
    log_debug("dispatch task {} of draw {} to SM {}", next_sequence_number_, warp->draw->ordinal, sm_index);
    tasks[sm_index].send({warp, first, remainder.first, next_sequence_number_++});

    const Cycle done_cycle = std::max(rate_.reserve_cycles(now()),
                                      patch_rate_.reserve_cycles(now(), remainder.first.patch - first.patch));
    busy_until(done_cycle);
    ++tasks_;
    moved_tasks_ += sm_index != next_input_index_;
    draw_probe_.set(now(), warp->draw->ordinal);
    draw_probe_.set(done_cycle, 0);
    return true;
}

}  // namespace trilife
