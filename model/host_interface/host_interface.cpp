#include "model/host_interface/host_interface.h"

#include <cstring>

#include "base/errors.h"
#include "model/common/host_range_extension.h"

namespace trilife {
namespace {

constexpr unsigned memory_port_bytes = 32;

}  // namespace

HostInterface::HostInterface(const sc_core::sc_module_name& name, Stepper& stepper, const HostConfig& config,
                             int l2_slice_count)
    : Unit(name, stepper),
      requests("requests", config.requests),
      l2_requests("l2_requests", l2_slice_count, Link(config.l2_requests)),
      config_(config),
      latency_cycles_(get_clock().nanoseconds_to_cycles(config.latency)),
      link_to_gpu_(config.rate * 1000 / get_clock().get_megahertz()),
      full_duplex_link_to_host_(link_to_gpu_),
      link_to_host_(config.bus == HostBus::Agp ? link_to_gpu_ : full_duplex_link_to_host_) {
    doorbell.register_b_transport(this, &HostInterface::receive_doorbell);
    SC_HAS_PROCESS(HostInterface);
    SC_THREAD(execute_host_accesses);
    stepper.limit_run_ahead(latency_cycles_);
    get_resources().add_stage("host_link", {&config.rate}, link_to_gpu_);
    get_resources().add_stage("host_link", {&config.rate}, link_to_host_);
    get_resources().add_buffer("host_round_trip", {&config.latency}, [this] {
        return copying_bytes_ > 0 || (!fetches_.empty() && !commands.is_waiting());
    });
    get_resources().add_buffer("host_memory_reads", {&config.l2_reads}, [this] {
        return static_cast<int>(l2_read_end_cycles_.size()) == config_.l2_reads &&
               l2_read_end_cycles_.front() > now();
    });
    for (int i = 0; i < l2_requests.size(); ++i)
        l2_requests[i].divert([this, i](Cycle cycle, Transaction&& request) {
            l2_request_queue_.add(cycle, i, std::move(request));
            schedule_wake_up(cycle);
        });
}

void HostInterface::set_host_memory_range(Address address, std::uint64_t byte_count, bool is_host_memory) {
    tlm::tlm_generic_payload payload;
    payload.set_address(address);
    auto* range = new HostRangeExtension;
    payload.set_extension(range);  // The payload's destructor frees it.
    range->byte_count = byte_count;
    range->is_host_memory = is_host_memory;
    memory->transport_dbg(payload);
}

bool HostInterface::try_map_gpu_memory(Address end) {
    if (!memory.get_base_port().get_interface()) return false;
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_address(end - 1);
    tlm::tlm_dmi dmi;
    memory->get_direct_mem_ptr(payload, dmi);
    return true;
}

void HostInterface::receive_doorbell(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    Submission submission;
    if (!payload.is_write() || payload.get_data_length() != sizeof submission)
        return payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    std::memcpy(&submission, payload.get_data_ptr(), sizeof submission);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (submission.bytes == 0) return;
    const Cycle arrival_cycle = get_clock().time_to_cycles(delay_to_time(delay)) + latency_cycles_;
    submissions_.push({arrival_cycle, 0, submission});
    pushbuffers_probe_.add(arrival_cycle, 1);
    schedule_wake_up(arrival_cycle);
}

void HostInterface::step() {
    fetch_commands();
    receive_responses();
    receive_requests();
    write_uploads();
    serve_l2_requests();
    if (issued_copy_count_ > 0 && copying_bytes_ == 0 && copied.ready())
        copied.send({std::exchange(issued_copy_count_, 0)});
    copying_bytes_probe_.set(now(), copying_bytes_);
}

void HostInterface::fetch_commands() {
    while (true) {
        const bool has_buffer_space = fetching_bytes_ + max_request_bytes <= config_.fetch_bytes;
        if (has_buffer_space && !submissions_.empty() && reached(submissions_.front().cycle)) {
            Submission& remaining = submissions_.front().packet;
            const unsigned byte_count = clip_to_line(remaining.address, remaining.bytes, max_request_bytes);
            read_host(remaining.address, memory.make_read(0, byte_count, Client::Command), fetches_);
            fetching_bytes_ += byte_count;
            pushbuffer_bytes_ += byte_count;
            remaining = {remaining.address + byte_count, remaining.bytes - byte_count};
            if (remaining.bytes > 0) continue;
            submissions_.pop_front();
            pushbuffers_probe_.add(now(), -1);
            ++doorbells_;
            log_debug("requested the last bytes of pushbuffer {}", doorbells_.value());
        } else if (!fetches_.empty() && reached(fetches_.front().arrival_cycle) && commands.ready()) {
            fetching_bytes_ -= fetches_.front().request->get_data_length();
            HostRead fetch = fetches_.pop();
            commands.send({std::move(fetch.request), fetch.arrival_cycle});
        } else {
            return;
        }
    }
}

void HostInterface::receive_responses() {
    // Read-back data stays in the copy buffer until the link is free.
    while (copying_bytes_ > 0 &&
           (direction_ == Copy::Direction::Upload || reached(link_to_host_.get_next_free_cycle()))) {
        const Transaction response = memory.receive();
        if (!response) return;
        const unsigned byte_count = response->get_data_length();
        copying_bytes_ -= byte_count;
        (response->is_read() ? read_back_bytes_ : upload_bytes_) += byte_count;
        if (response->is_read())
            write_host(get_traffic_extension(*response).tag, {response->get_data_ptr(), byte_count});
    }
}

void HostInterface::receive_requests() {
    while (HostRequest* request = requests.peek()) {
        if (auto* write = std::get_if<HostWrite>(request)) {
            write_host(write->address, {reinterpret_cast<std::uint8_t*>(&write->value), sizeof write->value});
            ++reports_;
            log_debug("write report {} to host address {:#x}", write->value, write->address);
        } else if (try_issue_copy(std::get<Copy>(*request))) {
            ++issued_copy_count_;
        } else {
            return;
        }
        requests.pop();
    }
}

bool HostInterface::try_issue_copy(Copy& copy) {
    if (copy.direction != direction_ && copying_bytes_ > 0) return false;
    direction_ = copy.direction;
    while (copy.bytes > 0) {
        const unsigned byte_count = clip_to_line(copy.gpu, copy.bytes, max_request_bytes);
        if (copying_bytes_ + byte_count > config_.copy_bytes) return false;
        if (direction_ == Copy::Direction::Upload)
            read_host(copy.host, memory.make_write(copy.gpu, byte_count, Client::Host), uploads_);
        else if (memory.ready())
            memory.send(memory.make_read(copy.gpu, byte_count, Client::Host, copy.host));
        else
            return false;
        copying_bytes_ += byte_count;
        copy.host += byte_count;
        copy.gpu += byte_count;
        copy.bytes -= byte_count;
    }
    return true;
}

void HostInterface::write_uploads() {
    while (!uploads_.empty() && reached(uploads_.front().arrival_cycle) && memory.ready()) {
        const Cycle beats = divide_round_up(uploads_.front().request->get_data_length(), memory_port_bytes);
        memory.send(uploads_.pop().request, beats);
    }
}

// A read waits for one of the `l2_reads` tags. A write is posted, and waits for the link.
void HostInterface::serve_l2_requests() {
    while (!l2_request_queue_.empty() && reached(l2_request_queue_.front().cycle)) {
        const tlm::tlm_generic_payload& request = *l2_request_queue_.front().packet;
        const unsigned byte_count = request.get_data_length();
        if (request.is_read()) {
            if (static_cast<int>(l2_read_end_cycles_.size()) == config_.l2_reads) {
                if (!reached(l2_read_end_cycles_.front())) return;
                l2_read_end_cycles_.pop_front();
            }
            last_l2_response_cycle_ = reserve_link(link_to_gpu_, byte_count) + 2 * latency_cycles_;
            l2_read_end_cycles_.push(last_l2_response_cycle_);
            l2_reads_probe_.add(now(), 1);
            l2_reads_probe_.add(last_l2_response_cycle_, -1);
            l2_read_bytes_ += byte_count;
        } else {
            if (!reached(link_to_host_.get_next_free_cycle())) return;
            reserve_link(link_to_host_, byte_count);
            l2_write_bytes_ += byte_count;
        }
        // The responses of a socket must be in time order.
        auto [cycle, slice_index, response] = l2_request_queue_.pop();
        l2_requests[slice_index].send_response(std::move(response), std::max(now(), last_l2_response_cycle_));
        l2_requests[slice_index].release_credit();
    }
}

// The latency applies twice: to the request and to the returning data.
void HostInterface::read_host(Address address, Ref<MemoryRequest> request, Fifo<HostRead>& destination) {
    const Cycle arrival_cycle = reserve_link(link_to_gpu_, request->get_data_length()) + 2 * latency_cycles_;
    enqueue_host_access({tlm::TLM_READ_COMMAND, address, std::move(request), now() + latency_cycles_,
                         arrival_cycle, &destination});
}

void HostInterface::write_host(Address address, std::span<std::uint8_t> data) {
    Ref<MemoryRequest> buffer = memory.make_write(address, data.size(), Client::Host);
    std::ranges::copy(data, buffer->data.begin());
    enqueue_host_access({tlm::TLM_WRITE_COMMAND, address, std::move(buffer),
                         reserve_link(link_to_host_, data.size()) + latency_cycles_});
}

Cycle HostInterface::reserve_link(Throughput& link, std::size_t byte_count) {
    const auto packet_bytes = static_cast<std::int64_t>(byte_count) + config_.packet_overhead;
    link_bytes_ += packet_bytes;
    const Cycle end_cycle = link.reserve_cycles(now(), packet_bytes);
    busy_until(end_cycle);
    return end_cycle;
}

// The thread runs when the stepper returns, at the same kernel time. The stepper is then less than
// `latency_cycles_` ahead, so no read is due yet.
void HostInterface::enqueue_host_access(HostAccess access) {
    if (host_accesses_.empty()) host_access_enqueued_.notify();
    host_accesses_.push(std::move(access));
}

void HostInterface::execute_host_accesses() {
    tlm::tlm_generic_payload payload;
    while (true) {
        while (host_accesses_.empty()) sc_core::wait(host_access_enqueued_);
        HostAccess access = host_accesses_.pop();
        payload.set_command(access.command);
        payload.set_address(access.address);
        payload.set_data_ptr(access.buffer->data.data());
        payload.set_data_length(access.buffer->get_data_length());
        payload.set_streaming_width(access.buffer->get_data_length());
        payload.set_dmi_allowed(false);
        payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
        sc_core::sc_time delay = time_to_delay(get_clock().cycles_to_time(access.cycle));
        try {
            host_memory->b_transport(payload, delay);
            memory.check_response(payload);
        } catch (const SimulationError&) {
            get_context().record_failure();
            throw;
        }
        if (!access.destination) continue;
        const Cycle arrival_cycle =
            std::max(access.earliest_arrival_cycle,
                     get_clock().time_to_cycles(delay_to_time(delay)) + latency_cycles_);
        if (access.destination->empty()) schedule_wake_up(arrival_cycle);
        access.destination->push({arrival_cycle, std::move(access.buffer)});
    }
}

}  // namespace trilife
