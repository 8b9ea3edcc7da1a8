#include "model/sm/shared_memory.h"

#include <limits>

#include "model/functional/memory/global_memory.h"

namespace trilife {
namespace {

/// Returns true if every lane of `atomic` adds 1 and ignores the old value.
bool is_increment(const GlobalAccess& atomic) {
    if (atomic.operation != AtomicOperation::Add || atomic.returns_value) return false;
    for (LaneMask lanes = atomic.lanes; lanes; lanes &= lanes - 1)
        if (atomic.data[0].bits[std::countr_zero(lanes)] != 1) return false;
    return true;
}

}  // namespace

SharedMemory::SharedMemory(const sc_core::sc_module_name& name, const SmConfig& config, SharedQueues& queues,
                           ModuleArray<WarpScheduler>& schedulers, WorkgroupTable& workgroups,
                           L1DataArray& data_array)
    : Module(name),
      config_(config.shared_memory),
      pass_cycles_(config.shared_memory.pass_cycles),
      barrier_interval_(config.barrier_interval),
      result_latency_(config.load_store.latency + config.shared_memory.latency + config.return_latency),
      return_latency_(config.return_latency),
      port_free_cycles_(config.shared_memory.ports),
      data_array_(data_array),
      core_(Unit::get_enclosing_unit(*this)),
      queues_(queues),
      schedulers_(schedulers),
      workgroups_(workgroups) {
    queues.shared_memory.resize(config.schedulers);
    for (int i = 0; i < config.schedulers; ++i)
        scheduler_ports_.push_back(&port_free_cycles_[i % config_.ports]);
    data_array.serve_shared_requests = [this] {
        if (queues_.shared_request_count) serve_requests();
    };
    core_.get_resources().add_stage(
        "shared_memory_banks",
        {&config.shared_memory.banks, &config.shared_memory.pass_cycles, &config.shared_memory.atomic_cycles},
        [this] { return static_cast<double>(busy_cycles_.value()); });
    core_.get_resources().add_stage("barrier_unit", {&config.barrier_interval},
                                    [this] { return static_cast<double>(barrier_cycles_.value()); });
}

// A probe cannot change in the past, so traced requests are served without delay.
void SharedMemory::update_tracing_flag() {
    queues_.shared_service_cycles =
        passes_probe_.is_enabled() || workgroups_.is_traced() ? 1 : return_latency_;
}

[[gnu::flatten]] void SharedMemory::serve_requests() {
    // The minimum key identifies the oldest request without a branch, which the host would often mispredict.
    constexpr int index_bits = 4;
    constexpr Cycle no_request = std::numeric_limits<Cycle>::max();
    const auto make_key = [](const SharedPort& port, int index) {
        return port.requests.empty() ? no_request : port.requests.front().issue_cycle << index_bits | index;
    };
    const std::span ports(queues_.shared_memory);
    std::array<Cycle, 1 << index_bits> keys;
    keys.fill(no_request);
    for (int i = 0; i < std::ssize(ports); ++i) keys[i] = make_key(ports[i], i);
    for (; queues_.shared_request_count; --queues_.shared_request_count) {
        Cycle key = no_request;
        for (std::size_t i = 0; i < ports.size(); i += 4)
            key = std::min(std::min(std::min(keys[i], keys[i + 1]), std::min(keys[i + 2], keys[i + 3])), key);
        const Cycle issue_cycle = key >> index_bits;
        if (issue_cycle >= core_.now())
            return core_.schedule_wake_up(issue_cycle + queues_.shared_service_cycles);
        const auto index = static_cast<int>(key & ((1 << index_bits) - 1));
        const SharedRequest request = ports[index].requests.pop();
        keys[index] = make_key(ports[index], index);
        serve_request(index, request);
    }
}

inline void SharedMemory::serve_request(int scheduler_index, const SharedRequest& request) {
    if (request.opcode == Opcode::Barrier || request.opcode == Opcode::MemoryFence)
        return serve_synchronization(scheduler_index, request);
    if (request.opcode == Opcode::AtomicShared) return serve_atomic(scheduler_index, request);
    ++(is_shuffle(request.opcode) ? shuffles_ : request.opcode == Opcode::LoadShared ? loads_ : stores_);
    schedulers_[scheduler_index].enqueue_shared_result(
        request, reserve_passes(scheduler_index, request.issue_cycle, request.passes, pass_cycles_));
}

/// Returns the cycle in which the result reaches the scheduler.
inline Cycle SharedMemory::reserve_passes(int scheduler_index, Cycle issue_cycle, BankPasses passes,
                                          Cycle pass_cycles) {
    const Cycle cycles = passes.count * pass_cycles;
    const Cycle start_cycle = data_array_.reserve_cycles(issue_cycle, cycles);
    Cycle& port_free_cycle = *scheduler_ports_[scheduler_index];
    port_free_cycle = std::max(start_cycle, port_free_cycle) + cycles * std::ssize(port_free_cycles_);
    passes_ += passes.count;
    conflicts_ += passes.conflict_count;
    busy_cycles_ += cycles;
    if (passes_probe_.is_enabled() && start_cycle + 1 >= core_.now()) [[unlikely]] {
        passes_probe_.set(start_cycle + 1, passes.count);
        passes_probe_.set(start_cycle + cycles + 1, 0);
    }
    return port_free_cycle + result_latency_;
}

inline void SharedMemory::serve_synchronization(int scheduler_index, const SharedRequest& request) {
    const Cycle start_cycle =
        std::max({request.issue_cycle, *scheduler_ports_[scheduler_index], barrier_free_cycle_});
    barrier_free_cycle_ = start_cycle + barrier_interval_;
    barrier_cycles_ += barrier_interval_;
    if (request.opcode == Opcode::Barrier)
        workgroups_.arrive_at_barrier({scheduler_index, request.warp}, start_cycle);
    else
        schedulers_[scheduler_index].enqueue_release(request.warp, start_cycle + return_latency_);
}

[[gnu::noinline]] void SharedMemory::serve_atomic(int scheduler_index, const SharedRequest& request) {
    WarpScheduler& scheduler = schedulers_[scheduler_index];
    Ref<GlobalAccess> atomic = queues_.shared_memory[scheduler_index].atomics.pop();
    ++atomics_;
    const BankPasses passes = config_.merge_increments && is_increment(*atomic)
                                  ? count_merged_passes(*atomic, config_)
                                  : request.passes;
    const int operand_count = atomic->operation == AtomicOperation::CompareExchange ? 2 : 1;
    const Cycle result_cycle = reserve_passes(scheduler_index, request.issue_cycle, passes,
                                              Cycle{config_.atomic_cycles} * operand_count);
    apply_global_access(*atomic, scheduler.get_warp(request.warp).state.get_shared_bytes());
    scheduler.enqueue_atomic_result(request.warp, std::move(atomic), result_cycle);
}

}  // namespace trilife
