#include "model/memory/memory_crossbar.h"

#include <cstring>

#include "base/errors.h"
#include "base/prefetch.h"
#include "model/common/atomic_extension.h"
#include "model/functional/rop/byte_mask.h"
#include "model/memory/crossbar_requests.h"

namespace trilife {
namespace {

void prefetch_next_request(const ArrivalQueue<Transaction>& queue) {
    if (!queue.empty()) prefetch_request(queue[queue.size() > 1 ? 1 : 0].packet.get());
}

// Returns a rate limiter for `limit`, of which 0 means no limit.
Throughput make_optional_limit(int limit) {
    return Throughput(limit > 0 ? limit : 1 << 22);
}

}  // namespace

MemoryCrossbar::Port::Port(const sc_core::sc_module_name& name, const MemoryConfig& config,
                           const PortSpec& spec)
    : Module(name),
      inputs("client", spec.client_count, Link(config.crossbar.clients)),
      requests(Throughput(spec.gpc_index && config.crossbar.sm_request_width > 0
                              ? config.crossbar.sm_request_width()
                              : config.crossbar.port_width())),
      responses(Throughput(spec.gpc_index && config.crossbar.sm_response_width > 0
                               ? config.crossbar.sm_response_width()
                               : config.crossbar.port_width())) {
    if (config.mmu.enabled && spec.is_translated) translator = std::make_unique<PortTranslator>(config.mmu);
    if (config.l2.halves.enabled && spec.gpc_index) l2_half = *spec.gpc_index % 2;
}

MemoryCrossbar::GpcLink::GpcLink(const MemoryCrossbarConfig& config, int event_id)
    : request_event_id(event_id),
      request_rate(make_optional_limit(config.gpc_request_rate)),
      write_bandwidth(make_optional_limit(config.gpc_write_width)),
      responses(make_optional_limit(config.gpc_response_width)) {}

MemoryCrossbar::MemoryCrossbar(const sc_core::sc_module_name& name, Stepper& stepper,
                               const MemoryConfig& config, const Interleave& interleave,
                               ClientTraffic& traffic, const std::vector<PortSpec>& ports)
    : Unit(name, stepper),
      partitions("partition", config.partitions),
      interleave_(interleave),
      capacity_bytes_(config.get_capacity_bytes()),
      flit_bytes_(config.crossbar.flit_bytes),
      arbiter_(crossbar_arbiters().make(config.crossbar.arbitration.get_selection(),
                                        static_cast<int>(ports.size()), config.partitions)),
      response_lookahead_cycles_(config.l2.compute_hit_latency() + Link(config.crossbar.slices).latency),
      traffic_(traffic),
      timing_wheel_(2 * static_cast<int>(ports.size() + count_gpcs(ports))),
      wait_queues_(config.partitions) {
    add_gpc_links(config.crossbar, count_gpcs(ports), 2 * static_cast<int>(ports.size()));
    for (const PortSpec& spec : ports) add_port(config, spec);
    for (int i = 0; i < partitions.size(); ++i)
        partitions[i].divert([this, i](Cycle cycle, Transaction&& response) {
            handle_response(i, cycle, std::move(response));
        });
}

int MemoryCrossbar::count_gpcs(const std::vector<PortSpec>& ports) {
    int count = 0;
    for (const PortSpec& spec : ports) count = std::max(count, spec.gpc_index.value_or(-1) + 1);
    return count;
}

void MemoryCrossbar::add_gpc_links(const MemoryCrossbarConfig& config, int gpc_count, int first_event_id) {
    if (!config.gpc_request_rate && !config.gpc_write_width && !config.gpc_response_width) return;
    const auto add_stage = [this](const char* stage_name, const Parameter<int>& limit,
                                  const Throughput& stage) {
        if (limit > 0) get_resources().add_stage(stage_name, {&limit}, stage);
    };
    for (int i = 0; i < gpc_count; ++i) {
        const GpcLink& link =
            *gpc_links_.emplace_back(std::make_unique<GpcLink>(config, first_event_id + 2 * i));
        add_stage("gpc_requests", config.gpc_request_rate, link.request_rate);
        add_stage("gpc_writes", config.gpc_write_width, link.write_bandwidth);
        add_stage("gpc_responses", config.gpc_response_width, link.responses.bandwidth);
    }
}

void MemoryCrossbar::add_port(const MemoryConfig& config, const PortSpec& spec) {
    const auto port_index = static_cast<int>(ports_.size());
    std::string port_name = spec.name;
    std::ranges::replace(port_name, '.', '_');
    Port& port = *ports_.emplace_back(std::make_unique<Port>(port_name.c_str(), config, spec));
    if (spec.gpc_index && !gpc_links_.empty()) port.gpc_link = gpc_links_[*spec.gpc_index].get();

    const auto add_stage = [&](const std::string& direction, const Parameter<int>& sm_width,
                               Channel& channel) {
        if (spec.gpc_index && sm_width > 0)
            get_resources().add_stage("sm_port_" + direction, {&sm_width}, channel.bandwidth);
        else
            get_resources().add_stage("memory_" + direction, {&config.crossbar.port_width},
                                      channel.bandwidth);
    };
    add_stage("requests", config.crossbar.sm_request_width, port.requests);
    add_stage("responses", config.crossbar.sm_response_width, port.responses);
    if (port.translator) {
        port.translator->tlb.on_fill = [this, port_index](Cycle cycle) {
            schedule_event(2 * port_index, cycle);
        };
        get_resources().add_stage("l1_tlb_miss_rate", {&config.mmu.l1_tlb.miss_rate},
                                  port.translator->tlb.get_miss_port());
        get_resources().add_buffer("l1_tlb_misses", {&config.mmu.l1_tlb.miss_registers},
                                   [&port] { return port.translator->is_waiting(); });
    }
    for (MemoryInput& input : port.inputs) {
        input.divert([this, &port, port_index, source = static_cast<int>(sources_.size())](
                         Cycle cycle, Transaction&& request) {
            if (port.translator && port.translator->is_waiting()) schedule_event(2 * port_index, cycle);
            enqueue(port.requests, 2 * port_index, cycle, source, std::move(request));
        });
        sources_.push_back({&input, port_index});
    }
}

void MemoryCrossbar::step() {
    for (std::size_t i = 0; i < contended_partitions_.size();) {
        const int partition = contended_partitions_[i];
        WaitQueue& wait_queue = wait_queues_[partition];
        while (!wait_queue.requests.empty() && partitions[partition].ready()) grant_partition(partition);
        wait_queue.is_contended = !wait_queue.requests.empty();
        if (wait_queue.is_contended)
            ++i;
        else
            contended_partitions_.erase(contended_partitions_.begin() + static_cast<std::ptrdiff_t>(i));
    }
    timing_wheel_.process_due_events(now(), [this](int event_id) {
        const int index = event_id / 2, gpc_index = index - static_cast<int>(ports_.size());
        if (event_id % 2)
            send_responses(gpc_index < 0 ? ports_[index]->responses : gpc_links_[gpc_index]->responses,
                           event_id);
        else if (gpc_index < 0)
            send_requests(index, Grant::None);
        else
            grant_gpc_link(*gpc_links_[gpc_index]);
    });
    schedule_wake_up(timing_wheel_.get_next_due_cycle(now()));
}

void MemoryCrossbar::grant_partition(int partition) {
    std::vector<WaitingRequest>& requests = wait_queues_[partition].requests;
    const std::size_t index = arbiter_->select_request(partition, requests);
    if (index >= requests.size())
        throw SimulationError(
            fmt::format("{}: the arbiter selected request {} of {}", name(), index, requests.size()));
    const int port_index = requests[index].port_index;
    requests.erase(requests.begin() + static_cast<std::ptrdiff_t>(index));
    wait_queue_probes_[partition].add(now(), -1);
    resume_port(port_index, Grant::Partition);
}

void MemoryCrossbar::grant_gpc_link(GpcLink& link) {
    while (!link.waiting_ports.empty() && link.get_next_free_cycle() <= now())
        resume_port(link.waiting_ports.pop(), Grant::GpcLink);
    if (!link.waiting_ports.empty())
        timing_wheel_.schedule_event(link.get_next_free_cycle(), link.request_event_id);
}

void MemoryCrossbar::stall_port(Port& port) {
    port.is_stalled = true;
    port.stall_probe.set(now(), 1);
}

void MemoryCrossbar::resume_port(int port_index, Grant grant) {
    ports_[port_index]->is_stalled = false;
    ports_[port_index]->stall_probe.set(now(), 0);
    send_requests(port_index, grant);
}

void MemoryCrossbar::schedule_event(int event_id, Cycle cycle) {
    timing_wheel_.schedule_event(cycle, event_id);
    schedule_wake_up(cycle);
}

void MemoryCrossbar::enqueue(Channel& channel, int event_id, Cycle cycle, int tie_break_index,
                             Transaction&& packet) {
    if (channel.queue.empty() || cycle < channel.queue.front().cycle)
        schedule_event(event_id, std::max(cycle, channel.bandwidth.get_next_free_cycle()));
    channel.queue.add(cycle, tie_break_index, std::move(packet));
}

// Returns true if the first packet of `channel` can be sent now. Otherwise it schedules `event_id` for the
// cycle in which that packet can be sent.
bool MemoryCrossbar::poll_channel(Channel& channel, int event_id) {
    if (channel.queue.empty()) return false;
    const Cycle cycle = std::max(channel.queue.front().cycle, channel.bandwidth.get_next_free_cycle());
    if (cycle > now()) timing_wheel_.schedule_event(cycle, event_id);
    return cycle <= now();
}

void MemoryCrossbar::send_requests(int port_index, Grant grant) {
    Port& port = *ports_[port_index];
    for (; !port.is_stalled && poll_channel(port.requests, 2 * port_index); grant = Grant::None) {
        if (grant == Grant::None &&
            !(poll_translation(port, port_index) && try_acquire_gpc_link(port, port_index)))
            return;
        const bool has_grant = grant == Grant::Partition;
        Arrival<Transaction>& head = port.requests.queue.front();
        tlm::tlm_generic_payload& request = *head.packet;
        MemoryInput& input = *sources_[head.port].input;
        Traffic* traffic = find_traffic(request);
        if (const auto status = validate_request(request, capacity_bytes_);
            status != tlm::TLM_INCOMPLETE_RESPONSE) [[unlikely]] {
            request.set_response_status(status);
            send_response(head.port, head.packet, now());
        } else if (is_single_line_request(request, traffic)) {
            const int partition =
                get_entry_partition(port_index, interleave_.get_partition_index(request.get_address()));
            if (!try_acquire_partition(port_index, partition, traffic->client, has_grant)) return;
            forward_request(port, partition, std::move(head.packet), *traffic, head.port);
        } else if (!send_next_chunk(port, port_index, has_grant)) {
            continue;
        }
        port.requests.queue.pop_front();
        if (port.translator) port.translator->pop_request();
        prefetch_next_request(port.requests.queue);
        input.release_credit();
    }
}

bool MemoryCrossbar::poll_translation(Port& port, int port_index) {
    if (!port.translator) return true;
    const Cycle cycle = port.translator->poll(port.requests.queue, now());
    if (cycle > now() && cycle != never) timing_wheel_.schedule_event(cycle, 2 * port_index);
    return cycle <= now();
}

bool MemoryCrossbar::try_acquire_gpc_link(Port& port, int port_index) {
    GpcLink* link = port.gpc_link;
    if (!link || (link->waiting_ports.empty() && link->get_next_free_cycle() <= now())) return true;
    if (link->waiting_ports.empty())
        timing_wheel_.schedule_event(link->get_next_free_cycle(), link->request_event_id);
    link->waiting_ports.push(port_index);
    stall_port(port);
    ++gpc_waits_;
    return false;
}

// Sends the next chunk of the port's head request. Returns true if it sent the last chunk.
bool MemoryCrossbar::send_next_chunk(Port& port, int port_index, bool has_grant) {
    if (port.split_index < 0) {
        if (free_splits_.empty()) {
            free_splits_.push_back(static_cast<int>(splits_.size()));
            splits_.emplace_back();
        }
        port.split_index = free_splits_.back();
        free_splits_.pop_back();
        const Arrival<Transaction>& head = port.requests.queue.front();
        splits_[port.split_index] = {.original = head.packet, .source = head.port, .pending_count = 1};
    }
    SplitRequest& split = splits_[port.split_index];
    const tlm::tlm_generic_payload& original = *split.original;
    const unsigned length = original.get_data_length();
    // A clear bypasses the peer slices, so it could overtake the port's earlier writes.
    const bool is_clear = is_fast_clear(original) && !port.l2_half;
    // A long clear is broadcast to every partition; a short one is sent in chunks to the partitions that it
    // touches.
    const bool is_broadcast = is_clear && length >= interleave_.get_chunk_bytes() * partitions.size();
    const Address address = original.get_address() + (is_broadcast ? 0 : split.sent_count);
    const int partition = is_broadcast
                              ? static_cast<int>(split.sent_count)
                              : get_entry_partition(port_index, interleave_.get_partition_index(address));
    if (!try_acquire_partition(port_index, partition, get_traffic_extension(original).client, has_grant))
        return false;
    MemoryOutput& output = partitions[partition];
    const Ref<MemoryRequest> chunk =
        is_broadcast ? make_clear_chunk(output, original, 0, length)
        : is_clear   ? make_clear_chunk(
                           output, original, split.sent_count,
                           clip_to_line(address, length - split.sent_count, interleave_.get_chunk_bytes()))
                   : make_chunk(output, original, split.sent_count);
    split.sent_count += is_broadcast ? 1 : chunk->get_data_length();
    ++split.pending_count;
    forward_request(port, partition, chunk, chunk->traffic,
                    static_cast<unsigned>(sources_.size()) + port.split_index);
    if (split.sent_count < (is_broadcast ? static_cast<unsigned>(partitions.size()) : length)) return false;
    complete_chunk(std::exchange(port.split_index, -1), nullptr, now());
    return true;
}

bool MemoryCrossbar::try_acquire_partition(int port_index, int partition, Client client, bool has_grant) {
    WaitQueue& wait_queue = wait_queues_[partition];
    if (has_grant || (wait_queue.requests.empty() && partitions[partition].ready())) return true;
    if (!std::exchange(wait_queue.is_contended, true)) contended_partitions_.push_back(partition);
    Port& port = *ports_[port_index];
    const Arrival<Transaction>& head = port.requests.queue.front();
    wait_queue.requests.push_back({port_index, client, head.cycle, head.packet.get()});
    stall_port(port);
    wait_queue_probes_[partition].add(now(), 1);
    ++stalled_requests_;
    log_debug("port {} waits for partition {}", port_index, partition);
    return false;
}

void MemoryCrossbar::forward_request(Port& port, int partition, Transaction request, Traffic& traffic,
                                     unsigned route) {
    const unsigned offset = request->get_address() % max_request_bytes;
    const unsigned length = get_transferred_bytes(*request, traffic);
    unsigned bytes = ((offset + length - 1) | (flit_bytes_ - 1)) + 1 - (offset & -flit_bytes_);
    if (const std::uint8_t* enables = request->get_byte_enable_ptr())
        bytes = std::max(ByteMask::from_access(offset, length, enables).count_groups(flit_bytes_), 1U) *
                flit_bytes_;
    if (traffic.plane_bytes) bytes = round_up(unsigned{traffic.plane_bytes}, flit_bytes_);
    traffic.route = route;
    traffic.flit_bytes = static_cast<std::uint16_t>(bytes);
    ClientCounters& client = traffic_[traffic.client];
    (request->is_read() ? client.useful_read_bytes : client.useful_write_bytes) += traffic.useful_bytes;
    if (const AtomicExtension* atomic = AtomicExtension::find(*request)) {
        bytes = round_up(atomic->operations.get_request_bytes(), flit_bytes_);
        traffic.flit_bytes =
            static_cast<std::uint16_t>(round_up(atomic->operations.get_response_bytes(), flit_bytes_));
        client.crossbar_bytes += traffic.flit_bytes;
    }
    client.crossbar_bytes += bytes;
    if (port.gpc_link) {
        port.gpc_link->request_rate.reserve_cycles(now());
        if (!request->is_read()) port.gpc_link->write_bandwidth.reserve_cycles(now(), bytes);
    }
    if (request->is_read()) bytes = flit_bytes_;
    port.request_bytes += bytes;
    busy_until(port.requests.bandwidth.reserve_cycles(now(), bytes));
    ++requests_;
    port.partition.set(now(), partition);
    partitions[partition].send(std::move(request), 0);
}

int MemoryCrossbar::get_port_index(std::size_t route) const {
    return sources_[route < sources_.size() ? route : splits_[route - sources_.size()].source].port;
}

void MemoryCrossbar::handle_response(int partition, Cycle cycle, Transaction&& response) {
    const std::size_t route = get_traffic_extension(*response).route;
    const int port_index = get_port_index(route);
    GpcLink* link = ports_[port_index]->gpc_link;
    Channel& channel = link ? link->responses : ports_[port_index]->responses;
    // A write acknowledgement uses no bandwidth, so its time is known if no response is ahead of it.
    if (route < sources_.size() && response->is_write() && channel.queue.empty())
        return send_response(route, std::move(response), cycle);
    enqueue(channel, (link ? link->request_event_id : 2 * port_index) + 1, cycle, partition,
            std::move(response));
}

// Channels do not contend on the response path, so one step sends every response that arrives within
// `response_lookahead_cycles_`. No response that is enqueued later can arrive before those.
void MemoryCrossbar::send_responses(Channel& channel, int event_id) {
    if (!poll_channel(channel, event_id)) return;
    busy_until(now() + 1);
    while (!channel.queue.empty() && channel.queue.front().cycle < now() + response_lookahead_cycles_) {
        auto [arrival, partition, response] = channel.queue.pop();
        prefetch_next_request(channel.queue);
        const Traffic& traffic = get_traffic_extension(*response);
        const Cycle start_cycle = std::max(arrival, channel.bandwidth.get_next_free_cycle());
        Cycle completion_cycle = start_cycle;
        if (!response->is_write() && traffic.flit_bytes > 0) {
            Port& port = *ports_[get_port_index(traffic.route)];
            port.response_bytes += traffic.flit_bytes;
            completion_cycle = channel.bandwidth.reserve_cycles(arrival, traffic.flit_bytes);
            if (port.gpc_link)
                completion_cycle = std::max(completion_cycle, port.responses.bandwidth.reserve_cycles(
                                                                  start_cycle, traffic.flit_bytes));
            port.responses_waiting.add(arrival, 1);
            port.responses_waiting.add(completion_cycle, -1);
        }
        if (traffic.route < sources_.size())
            send_response(traffic.route, std::move(response), completion_cycle);
        else
            complete_chunk(static_cast<int>(traffic.route - sources_.size()), response.get(),
                           completion_cycle);
    }
    poll_channel(channel, event_id);
}

// The base protocol requires the responses of a socket to be in time order.
void MemoryCrossbar::send_response(std::size_t source_index, Transaction response, Cycle cycle) {
    Source& source = sources_[source_index];
    source.last_response_cycle = std::max(source.last_response_cycle, cycle);
    source.input->send_response(std::move(response), source.last_response_cycle);
}

void MemoryCrossbar::complete_chunk(int split_index, const tlm::tlm_generic_payload* chunk, Cycle cycle) {
    SplitRequest& split = splits_[split_index];
    if (chunk && chunk->is_read()) {
        std::uint8_t* data = split.original->get_data_ptr() + get_traffic_extension(*chunk).tag;
        if (const std::uint8_t* enables = chunk->get_byte_enable_ptr())
            copy_enabled_bytes(data, chunk->get_data_ptr(), enables, chunk->get_data_length());
        else
            std::memcpy(data, chunk->get_data_ptr(), chunk->get_data_length());
    }
    if (--split.pending_count > 0) return;
    send_response(split.source, std::move(split.original), cycle);
    free_splits_.push_back(split_index);
}

}  // namespace trilife
