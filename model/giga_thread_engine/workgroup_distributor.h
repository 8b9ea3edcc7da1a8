#pragma once

#include "model/common/sockets.h"
#include "model/functional/packets/dispatch.h"
#include "model/giga_thread_engine/workgroup_distributor_config.h"

namespace trilife {

struct SmConfig;

/// The compute part of the Giga Thread Engine. It sends the workgroups of one dispatch after another, in x,
/// y, z order, to the SMs that have the resources for them, in round-robin order. A dispatch starts as soon
/// as the preceding one has no more workgroups to send.
///
/// It accounts only for compute work. A workgroup waits in its SM's queue while graphics warps hold the
/// resources, and no draw waits for this unit, so dispatches and draws cannot deadlock.
class WorkgroupDistributor : public Unit {
public:
    Input<DispatchRef> dispatches;
    ModuleArray<Output<Workgroup>> workgroups;
    ModuleArray<Input<Workgroup>> finished;
    /// Returns each dispatch when all of its workgroups have finished, in the order of completion.
    Output<DispatchRef> completed{"completed"};

    WorkgroupDistributor(const sc_core::sc_module_name& name, Stepper& stepper,
                         const WorkgroupDistributorConfig& config, const SmConfig& sm_config, int sm_count);

    /// Returns the number of launches before the newest dispatch, plus the fraction of its workgroups that
    /// have been sent.
    double get_dispatch_progress() const;
    std::string describe_pending_responses() const override;

protected:
    void step() override;

private:
    /// The resources of an SM that limit its resident workgroups.
    enum Limit : std::uint8_t { Slots, Warps, RegisterRows, SharedBytes, limit_count };
    using Amounts = std::array<int, limit_count>;

    struct ActiveDispatch {
        DispatchRef dispatch;
        Amounts demand{};  // The resources of one workgroup.
        int resident_count = 0;
    };

    struct SmState {
        Amounts free{};
        int current_workgroup_count = 0;  // Resident workgroups of `current_`.
        bool is_available = false;        // True if the SM is in `available_sms_`.
    };

    void receive_finished_workgroups();
    void send_completed_dispatches();
    bool try_begin_dispatch();
    bool try_send_workgroup();
    /// Appends the SM to `available_sms_` if it has the resources for a workgroup of `current_`.
    void update_availability(int sm_index);
    bool is_limited_by(Limit limit) const;

    const WorkgroupDistributorConfig& config_;
    const SmConfig& sm_config_;
    const Amounts capacity_;
    Throughput rate_;
    std::vector<SmState> sms_;
    Fifo<int> available_sms_;
    int next_sm_index_ = 0;
    ArrivalQueue<Workgroup> finished_queue_;
    std::vector<ActiveDispatch> active_dispatches_;  // In API order; `current_` is the last.

    const Dispatch* current_ = nullptr;  // The dispatch that has workgroups to send, or null.
    std::array<std::uint32_t, 3> next_offset_{};
    int workgroup_limit_ = 0;  // The workgroups of `current_` that an SM holds.
    Limit tightest_limit_ = Slots;
    std::uint64_t newest_ordinal_ = 0;

    Counter dispatch_count_{"distributed_dispatches", "dispatches",
                            "Dispatches whose distribution has started"};
    Counter workgroup_count_{"distributed_workgroups", "workgroups", "Workgroups sent to the SMs"};
    Probe dispatch_probe_{"draw", 32};
    Probe resident_probe_{"resident_workgroups", 21};
};

}  // namespace trilife
