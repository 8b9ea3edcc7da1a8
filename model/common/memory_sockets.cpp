#include "model/common/memory_sockets.h"

#include <fmt/format.h>
#include <sysc/kernel/sc_spawn.h>

#include "base/errors.h"

namespace trilife {

MemoryOutput::MemoryOutput(const char* name)
    : tlm_initiator_socket(name), Outbox(static_cast<tlm_initiator_socket&>(*this)) {
    get_base_export().bind(*this);
}

void MemoryOutput::send(Transaction request, Cycle beats) {
    sc_core::sc_time delay = begin_send(beats);
    tlm::tlm_generic_payload& payload = *request.detach();  // The response takes over this reference.
    sent(payload);
    unaccepted_request_ = &payload;
    ++outstanding_count_;
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    const tlm::tlm_sync_enum status = (*this)->nb_transport_fw(payload, phase, delay);
    if (status == tlm::TLM_ACCEPTED) return;
    unaccepted_request_ = nullptr;
    handle_acceptance(delay);
    if (status == tlm::TLM_UPDATED) {
        if (phase == tlm::END_REQ) return;
        sc_core::sc_time end_delay = delay;
        phase = tlm::END_RESP;
        (*this)->nb_transport_fw(payload, phase, end_delay);
    }
    handle_response(payload, delay);
}

tlm::tlm_sync_enum MemoryOutput::nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                                 sc_core::sc_time& delay) {
    // BEGIN_RESP implies END_REQ. Third-party extended phases are ignorable.
    if (&payload == unaccepted_request_ && (phase == tlm::END_REQ || phase == tlm::BEGIN_RESP)) {
        unaccepted_request_ = nullptr;
        handle_acceptance(delay);
    }
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    handle_response(payload, delay);
    // TLM_COMPLETED would be equivalent, but DRAMSys before 5.6 ignores it and waits for END_RESP forever.
    phase = tlm::END_RESP;
    return tlm::TLM_UPDATED;
}

void MemoryOutput::handle_response(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay) {
    --outstanding_count_;
    const Cycle cycle = get_clock().time_to_cycles(delay_to_time(delay));
    Transaction response(&payload, false);
    if (receive_callback_) return receive_callback_(cycle, std::move(response));
    responses_.add(cycle, 0, std::move(response));
    get_owner().schedule_wake_up(cycle);
}

void MemoryOutput::acquire_dmi_pointer() {
    tlm::tlm_generic_payload payload;
    payload.set_read();
    tlm::tlm_dmi dmi;
    if (!(*this)->get_direct_mem_ptr(payload, dmi) || !dmi.is_read_allowed() || dmi.get_start_address() != 0)
        throw SimulationError(
            fmt::format("{} requires a DMI region that is readable and starts at address 0, but its target "
                        "did not grant one",
                        name()));
    memory_image_ = {dmi.get_dmi_ptr(), static_cast<std::size_t>(dmi.get_end_address() + 1)};
}

void MemoryOutput::throw_response_error(const tlm::tlm_generic_payload& response) const {
    throw SimulationError(fmt::format("{}: the access of {} bytes at {:#x} ended in {}", name(),
                                      response.get_data_length(), response.get_address(),
                                      response.get_response_string()));
}

std::string MemoryOutput::describe_pending_work() const {
    if (outstanding_count_ == 0 || unaccepted_request_) return Outbox::describe_pending_work();
    return fmt::format("{} waits for {} responses from {}", name(), outstanding_count_, get_receiver_name());
}

struct MemoryInput::BlockingCall {
    const tlm::tlm_generic_payload* payload;
    sc_core::sc_event done_event;
};

MemoryInput::MemoryInput(const char* name, Link link)
    : tlm_target_socket(name), Inbox(static_cast<tlm_target_socket&>(*this), link) {
    get_base_export().bind(*this);
}

tlm::tlm_sync_enum MemoryInput::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                                sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
        end_response(delay);
        return tlm::TLM_COMPLETED;
    }
    if (phase != tlm::BEGIN_REQ || !try_accept(&payload, delay)) return tlm::TLM_ACCEPTED;
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
}

void MemoryInput::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    if (!request_accepted_event_) request_accepted_event_ = std::make_unique<sc_core::sc_event>();
    sc_core::wait(delay);
    while (has_held_packet()) sc_core::wait(*request_accepted_event_);
    BlockingCall call{&payload};
    blocking_calls_.push_back(&call);
    delay = sc_core::SC_ZERO_TIME;
    try_accept(&payload, delay);
    sc_core::wait(call.done_event);
    std::erase(blocking_calls_, &call);
    delay = sc_core::SC_ZERO_TIME;
}

MemoryInput::BlockingCall* MemoryInput::find_blocking_call(const tlm::tlm_generic_payload& payload) const {
    for (BlockingCall* call : blocking_calls_)
        if (call->payload == &payload) return call;
    return nullptr;
}

void MemoryInput::notify_deferred_acceptance(Transaction& request, sc_core::sc_time delay) {
    if (request_accepted_event_) request_accepted_event_->notify(delay);
    if (find_blocking_call(*request)) return;
    tlm::tlm_phase phase = tlm::END_REQ;
    (*this)->nb_transport_bw(*request, phase, delay);
}

void MemoryInput::send_response(Transaction request, Cycle cycle) {
    if (request->get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE)
        request->set_response_status(tlm::TLM_OK_RESPONSE);
    const Time time = get_clock().cycles_to_time(cycle + link_.latency);
    if (BlockingCall* call = find_blocking_call(*request))
        call->done_event.notify(time_to_delay(time));
    else if (is_response_in_progress_)
        queued_responses_.push({time, std::move(request)});
    else
        begin_response(*request, time);
}

void MemoryInput::begin_response(tlm::tlm_generic_payload& payload, Time time) {
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    const sc_core::sc_time begin_delay = time_to_delay(time);
    sc_core::sc_time delay = begin_delay;
    const tlm::tlm_sync_enum status = (*this)->nb_transport_bw(payload, phase, delay);
    is_response_in_progress_ = status == tlm::TLM_ACCEPTED || delay > begin_delay;
    if (is_response_in_progress_ && status != tlm::TLM_ACCEPTED) end_response(delay);
}

// The base protocol forbids a backward call from within a forward call, so a separate process sends the
// queued responses.
void MemoryInput::end_response(const sc_core::sc_time& delay) {
    if (!response_ended_event_) {
        response_ended_event_ = std::make_unique<sc_core::sc_event>();
        sc_core::sc_spawn_options options;
        options.spawn_method();
        options.dont_initialize();
        options.set_sensitivity(response_ended_event_.get());
        const auto send_queued_responses = [this] {
            is_response_in_progress_ = false;
            while (!is_response_in_progress_ && !queued_responses_.empty()) {
                const auto [time, response] = queued_responses_.pop();
                begin_response(*response, time);
            }
        };
        sc_core::sc_spawn(send_queued_responses, sc_core::sc_gen_unique_name("responses"), &options);
    }
    response_ended_event_->notify(delay);
}

}  // namespace trilife
