#include "model/giga_thread_engine/workgroup_distributor.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "model/sm/sm_config.h"

namespace trilife {

WorkgroupDistributor::WorkgroupDistributor(const sc_core::sc_module_name& name, Stepper& stepper,
                                           const WorkgroupDistributorConfig& config,
                                           const SmConfig& sm_config, int sm_count)
    : Unit(name, stepper),
      dispatches("dispatches", config.dispatches),
      workgroups("workgroups", sm_count),
      finished("finished", sm_count, config.finished),
      config_(config),
      sm_config_(sm_config),
      capacity_{sm_config.workgroups, sm_config.warps,
                sm_config.get_rows_per_scheduler() * sm_config.schedulers, sm_config.shared_memory.size},
      rate_(config.rate),
      sms_(sm_count, {capacity_}) {
    for (int sm_index = 0; sm_index < sm_count; ++sm_index)
        finished[sm_index].divert([this, sm_index](Cycle cycle, Workgroup&& workgroup) {
            finished_queue_.add(cycle, sm_index, std::move(workgroup));
            schedule_wake_up(cycle);
        });
    Resources& resources = get_resources();
    resources.add_stage("workgroup_distribution", {&config.rate}, rate_);
    resources.add_buffer("workgroup_slots", {&sm_config.workgroups}, [this] { return is_limited_by(Slots); });
    resources.add_buffer("workgroup_warps", {&sm_config.warps}, [this] { return is_limited_by(Warps); });
    resources.add_buffer("workgroup_registers", {&sm_config.registers},
                         [this] { return is_limited_by(RegisterRows); });
    resources.add_buffer("workgroup_shared_memory", {&sm_config.shared_memory.size},
                         [this] { return is_limited_by(SharedBytes); });
    resources.add_buffer("concurrent_dispatches", {&config.concurrent_dispatches}, [this] {
        return !current_ && std::ssize(active_dispatches_) == config_.concurrent_dispatches;
    });
}

double WorkgroupDistributor::get_dispatch_progress() const {
    if (!current_) return static_cast<double>(newest_ordinal_);
    double fraction = 0;
    for (int axis = 0; axis < 3; ++axis)
        fraction = (fraction + next_offset_[axis]) / current_->call.count[axis];
    return static_cast<double>(newest_ordinal_ - 1) + fraction;
}

std::string WorkgroupDistributor::describe_pending_responses() const {
    for (const ActiveDispatch& active : active_dispatches_)
        if (active.resident_count > 0)
            return fmt::format("the SMs to finish {} workgroups of dispatch {}", active.resident_count,
                               active.dispatch->ordinal);
    return "";
}

void WorkgroupDistributor::step() {
    receive_finished_workgroups();
    send_completed_dispatches();
    while ((current_ || try_begin_dispatch()) && try_send_workgroup()) {
    }
}

void WorkgroupDistributor::receive_finished_workgroups() {
    while (!finished_queue_.empty() && reached(finished_queue_.front().cycle)) {
        const auto arrival = finished_queue_.pop();
        const auto active =
            std::ranges::find(active_dispatches_, arrival.packet.dispatch, &ActiveDispatch::dispatch);
        if (active == active_dispatches_.end() || active->resident_count == 0)
            throw SimulationError(fmt::format("{} received a workgroup from SM {} that is not in flight",
                                              name(), arrival.port));
        finished[arrival.port].release_credit();
        if (arrival.packet.events & Workgroup::completed) {
            --active->resident_count;
            resident_probe_.add(now(), -1);
        }
        if (!(arrival.packet.events & Workgroup::released)) continue;
        SmState& sm = sms_[arrival.port];
        for (int limit = 0; limit < limit_count; ++limit) sm.free[limit] += active->demand[limit];
        sm.current_workgroup_count -= active->dispatch == current_;
        if (current_) update_availability(arrival.port);
    }
}

void WorkgroupDistributor::send_completed_dispatches() {
    for (auto active = active_dispatches_.begin(); active != active_dispatches_.end();) {
        if (active->resident_count > 0 || active->dispatch == current_) {
            ++active;
            continue;
        }
        if (!completed.ready()) return;
        log_debug("dispatch {} is complete", active->dispatch->ordinal);
        completed.send(std::move(active->dispatch));
        active = active_dispatches_.erase(active);
    }
}

bool WorkgroupDistributor::try_begin_dispatch() {
    if (!dispatches.peek()) return false;
    if (std::ssize(active_dispatches_) == config_.concurrent_dispatches) {
        mark_blocked();
        return false;
    }
    DispatchRef dispatch = dispatches.pop();
    const ShaderHeader& header = dispatch->get_header(Stage::Compute);
    const int warp_count = header.get_workgroup_warp_count();
    const Amounts demand{1, warp_count, warp_count * sm_config_.get_rows_per_warp(header.register_count),
                         sm_config_.get_shared_allocation_bytes(header)};
    workgroup_limit_ = sm_config_.compute_workgroup_limit(header);
    // The register file is partitioned among the schedulers, so its limit can be below the quotient.
    tightest_limit_ = RegisterRows;
    for (const Limit limit : {Slots, SharedBytes, Warps})
        if (demand[limit] > 0 && capacity_[limit] / demand[limit] == workgroup_limit_)
            tightest_limit_ = limit;

    // On an idle chip, a repeated dispatch thus finds the caches and TLBs that it has warmed.
    if (active_dispatches_.empty()) next_sm_index_ = 0;
    current_ = dispatch.get();
    newest_ordinal_ = dispatch->ordinal;
    active_dispatches_.push_back({std::move(dispatch), demand});
    available_sms_.clear();
    for (int i = 0; i < workgroups.size(); ++i) {
        const int sm_index = (next_sm_index_ + i) % workgroups.size();
        sms_[sm_index].current_workgroup_count = 0;
        sms_[sm_index].is_available = false;
        update_availability(sm_index);
    }
    ++dispatch_count_;
    dispatch_probe_.set(now(), newest_ordinal_);
    return true;
}

bool WorkgroupDistributor::try_send_workgroup() {
    if (available_sms_.empty()) {
        mark_blocked();
        return false;
    }
    if (!reached(rate_.get_next_free_cycle())) return false;
    // A full rotation restores the order, so a step that sends nothing changes nothing.
    std::size_t untested_count = available_sms_.size();
    for (; untested_count > 0 && !workgroups[available_sms_.front()].ready(); --untested_count)
        available_sms_.push(available_sms_.pop());
    if (untested_count == 0) return false;

    const int sm_index = available_sms_.pop();
    ActiveDispatch& active = active_dispatches_.back();
    const DispatchCall& call = current_->call;
    workgroups[sm_index].send(
        {active.dispatch,
         {call.base[0] + next_offset_[0], call.base[1] + next_offset_[1], call.base[2] + next_offset_[2]}});
    busy_until(rate_.reserve_cycles(now()));
    ++workgroup_count_;
    ++active.resident_count;
    resident_probe_.add(now(), 1);

    SmState& sm = sms_[sm_index];
    for (int limit = 0; limit < limit_count; ++limit) sm.free[limit] -= active.demand[limit];
    ++sm.current_workgroup_count;
    sm.is_available = false;
    update_availability(sm_index);
    next_sm_index_ = sm_index + 1;

    for (int axis = 0; axis < 3; ++axis) {
        if (++next_offset_[axis] < call.count[axis]) return true;
        next_offset_[axis] = 0;
    }
    current_ = nullptr;
    dispatch_probe_.set(now() + 1, 0);
    return true;
}

void WorkgroupDistributor::update_availability(int sm_index) {
    SmState& sm = sms_[sm_index];
    if (sm.is_available || sm.current_workgroup_count >= workgroup_limit_) return;
    for (int limit = 0; limit < limit_count; ++limit)
        if (sm.free[limit] < active_dispatches_.back().demand[limit]) return;
    sm.is_available = true;
    available_sms_.push(sm_index);
}

bool WorkgroupDistributor::is_limited_by(Limit limit) const {
    return current_ && available_sms_.empty() && tightest_limit_ == limit;
}

}  // namespace trilife
