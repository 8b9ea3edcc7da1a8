#include "model/mmu/shared_tlb.h"

namespace trilife {

SharedTlb::SharedTlb(const sc_core::sc_module_name& name, Stepper& stepper, const std::string& level_name,
                     const SharedTlbConfig& config, const MmuConfig& mmu_config,
                     const std::vector<Tlb*>& requesters, const TlbConfig& requester_config)
    : Unit(name, stepper),
      tlb("tlb", config, mmu_config),
      ports_(std::min<std::size_t>(config.ports, requesters.size()), Port{Throughput(config.rate)}) {
    for (Tlb* requester : requesters) {
        const int input_index = inputs_.size();
        MemoryInput& input = inputs_.add("input", Tlb::get_miss_link(requester_config));
        input.divert([this, input_index, &port = ports_[input_index % ports_.size()]](Cycle cycle,
                                                                                      Transaction&& request) {
            tlb.prefetch_tags(*request);
            port.requests.add(cycle, input_index, std::move(request));
            schedule_wake_up(std::max(cycle, port.look_ups.get_next_free_cycle()));
        });
        requester->next_level.bind(input);
    }
    tlb.on_fill = [this](Cycle cycle) {
        fill_cycles_.push(cycle);
        schedule_wake_up(cycle);
    };
    for (const Port& port : ports_)
        get_resources().add_stage(level_name + "_look_ups", {&config.rate}, port.look_ups);
    get_resources().add_stage(level_name + "_miss_rate", {&config.miss_rate}, tlb.get_miss_port());
    get_resources().add_buffer(level_name + "_misses", {&config.miss_registers},
                               [this] { return is_out_of_miss_registers_; });
}

void SharedTlb::step() {
    respond_to_waiters();
    while (Port* port = find_oldest_ready_port()) {
        const auto miss_id = tlb.look_up(*port->requests.front().packet);
        is_out_of_miss_registers_ = !miss_id;
        if (!miss_id) {
            schedule_wake_up(tlb.get_next_miss_cycle());
            return mark_blocked();
        }
        auto [arrival_cycle, input_index, request] = port->requests.pop();
        busy_until(port->look_ups.reserve_cycles(now()));
        inputs_[input_index].release_credit();
        if (tlb.get_fill_cycle(*miss_id) <= now())
            inputs_[input_index].send_response(std::move(request), now());
        else
            waiters_.push_back({*miss_id, input_index, std::move(request)});
    }
}

SharedTlb::Port* SharedTlb::find_oldest_ready_port() {
    Port* oldest = nullptr;
    for (Port& port : ports_)
        if (!port.requests.empty() &&
            reached(std::max(port.requests.front().cycle, port.look_ups.get_next_free_cycle())) &&
            (!oldest || port.requests.front().cycle < oldest->requests.front().cycle))
            oldest = &port;
    return oldest;
}

void SharedTlb::respond_to_waiters() {
    if (fill_cycles_.empty() || !reached(fill_cycles_.front())) return;
    while (!fill_cycles_.empty() && reached(fill_cycles_.front())) fill_cycles_.pop_front();
    for (Waiter& waiter : waiters_)
        if (tlb.get_fill_cycle(waiter.miss_id) <= now())
            inputs_[waiter.input_index].send_response(std::move(waiter.request), now());
    std::erase_if(waiters_, [](const Waiter& waiter) { return !waiter.request; });
}

}  // namespace trilife
