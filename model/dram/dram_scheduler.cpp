#include "model/dram/dram_scheduler.h"

namespace trilife {
namespace {

/// First come, first served: serves accesses in arrival order.
class FcfsScheduler : public DramScheduler {
    DramAccess& select_access(BankQueue& queue, int /*open_row*/) const override { return queue.front(); }
    bool can_bypass(int /*bypass_count*/) const override { return false; }
};

/// First ready, first come, first served: serves the oldest row hit, or the oldest access if there is none.
class FrFcfsScheduler : public DramScheduler {
public:
    explicit FrFcfsScheduler(const DramConfig& config) : max_bypass_count_(config.overtake_limit) {}

private:
    DramAccess& select_access(BankQueue& queue, int open_row) const override {
        for (DramAccess& access : queue)
            if (access.row == open_row) return access;
        return queue.front();
    }
    bool can_bypass(int bypass_count) const override { return bypass_count < max_bypass_count_; }

    int max_bypass_count_;
};

}  // namespace

PlugIns<DramScheduler, DramConfig>& dram_schedulers() {
    // The registration order matches DramSchedulerKind.
    static auto registry =
        PlugIns<DramScheduler, DramConfig>().add<FcfsScheduler>("fcfs").add<FrFcfsScheduler>("fr-fcfs");
    return registry;
}

const PlugInList& get_dram_scheduler_list() {
    return dram_schedulers();
}

std::unique_ptr<DramScheduler> DramScheduler::make(const DramConfig& config) {
    return dram_schedulers().make(config.scheduler.get_selection(), config);
}

}  // namespace trilife
